package acceptance

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
)

// looks holds every way to look at a report without loading it.
var looks = map[string]func(in *inbox) error{
	"discovery": func(in *inbox) error {
		_, err := in.tap(nil).Discover(in.t.Context())
		return err
	},
	"check": func(in *inbox) error { return in.tap(nil).Check(in.t.Context()) },
	"a dry run": func(in *inbox) error {
		_, err := in.tap(nil).DryRun(in.t.Context(), tap.Job{})
		return err
	},
	"preview": func(in *inbox) error {
		var job tap.Job
		sink := in.connect(protocol.NewWriter(in.t.Context(), io.Discard), &job)
		return in.tap(nil).Preview(in.t.Context(), job, 5, sink)
	},
	"an inspection": func(in *inbox) (failure error) {
		in.must(in.tap(nil).Inspect(in.t.Context(), tap.Job{}, func(_ int, i *tap.Inspection) {
			if failure = i.Err; failure == nil {
				_, failure = i.Try(in.t.Context())
			}
		}))
		return failure
	},
}

// withDeletingServer delivers three files to a server that deletes each one that is downloaded.
func withDeletingServer(t *testing.T, test func(in *inbox, look string)) {
	t.Parallel()
	for _, mode := range []string{"append", "replace"} {
		for look := range looks {
			t.Run(mode+"/"+look, func(t *testing.T) {
				in := inSingerInbox(t, mode)
				in.server.DeleteOnDownload()
				for _, id := range []string{"1", "2", "3"} {
					in.deliver("pay_"+id, "ID,Pay\n"+id+",7.5\n")
				}
				test(in, look)
			})
		}
	}
}

func TestDropOnlyASyncOpensFilesThatADownloadDeletes(t *testing.T) {
	withDeletingServer(t, func(in *inbox, look string) {
		in.files["deleted_on_download"] = true
		err := looks[look](in)
		if passes := look == "check" || look == "a dry run"; passes && err != nil || !passes && !errors.Is(err, fault.Config) {
			in.t.Errorf("got %v", err)
		}
		in.sync().succeeds()
		in.holds("ID", "1", "2", "3")
	})
}

func TestDropDiscoveryTakesTheColumnsFromXSDFileIfADownloadDeletes(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		in := newInbox(p, "append", true)
		in.server.DeleteOnDownload()
		in.files["deleted_on_download"] = true
		in.deliver("pay_1", "ID,Pay\n1,7.5\n")
		(&result{t: t, err: looks["discovery"](in)}).fails(fault.Config, "set files.xsd_file")
		in.files["xsd_file"] = filepath.Join(in.dir, "pay.xsd")
		in.must(os.WriteFile(in.files["xsd_file"].(string), []byte(`<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema">
			<xsd:complexType name="Report_EntryType"><xsd:sequence>
				<xsd:element name="ID" type="xsd:string"/><xsd:element name="Pay" type="xsd:decimal"/>
			</xsd:sequence></xsd:complexType></xsd:schema>`), 0o600))
		in.discover()
		in.sync().succeeds()
		in.holds("Pay", "7.5")
	})
}

func TestDropALookStopsAtTheFirstFileThatItsDownloadDeletes(t *testing.T) {
	withDeletingServer(t, func(in *inbox, look string) {
		if err := looks[look](in); !errors.Is(err, fault.Config) || !strings.Contains(err.Error(), "pay_1") || !strings.Contains(fault.From(err).Fix, "deleted_on_download") {
			in.t.Errorf("got %v", err)
		}
		in.leaves("pay_2", "pay_3")
	})
}
