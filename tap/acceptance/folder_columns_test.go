package acceptance

import (
	"path/filepath"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
)

func TestDropColumnsAreTypedByXSDAndTypes(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"csv":  "ID,paid on,Amount,Final\n007,2024-05-01,1.50,1\n",
		"json": entriesOf(`{"ID":"007","Paid_On":"2024-05-01-07:00","Amount":"1.50","Final":"1"}`),
	} {
		t.Run(name, func(t *testing.T) {
			inEveryInbox(t, "replace", func(t *testing.T, in *inbox) {
				in.savesXSD()
				in.files["types"] = []object{{"column": "FINAL", "type": "Boolean"}}
				in.deliver("pay", content)
				record := in.sync().succeeds().of("RECORD", "pay")[0].record
				if got, want := record.Get("[ID,Amount,Paid_On,Final]").Raw, `["007",1.50,"2024-05-01",true]`; got != want {
					t.Errorf("got %s, want %s", got, want)
				}
				if !record.Get("_extracted_at").Exists() {
					t.Errorf("%s lacks _extracted_at", record.Raw)
				}
			})
		})
	}
}

func TestDropTypesLeaveNamesAsTheFileHasThem(t *testing.T) {
	inEveryInbox(t, "latest", func(t *testing.T, in *inbox) {
		in.files["types"] = []object{{"column": "AMOUNT", "type": "decimal"}}
		in.deliver("pay_1", "ID,Amount,Count\n1,1.50,2\n")
		record := in.sync().succeeds().of("RECORD", "pay")[0].record
		if got, want := record.Get("[Amount,Count]").Raw, `[1.50,"2"]`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		in.deliver("pay_2", "ID,Amount,Count\n1,1.50,2\n2,secret,2\n")
		in.sync().fails(fault.Value, "pay_2", "line 3", "Amount").sendsNothing("pay")
	})
}

func TestDropColumnsAreHashedAndExcluded(t *testing.T) {
	inEveryInbox(t, "append", func(t *testing.T, in *inbox) {
		in.config["hash_key"] = strings.Repeat("k", 32)
		in.report["hash_columns"], in.report["exclude_columns"] = []string{"ssn"}, []string{"bank"}
		in.deliver("pay_1", "ID,SSN,Bank\n1,secret,secret\n")
		in.deliver("pay_2", "bank,ssn,id\nsecret,secret,2\n")
		in.deliver("pay_3", entriesOf(`{"ID":"3","SSN":"secret","Bank":"secret"}`))
		if r := in.sync().succeeds(); strings.Contains(r.stdout, "secret") {
			t.Errorf("a hidden value was sent:\n%s", r.stdout)
		}
		if hashes := in.table("pay", "SSN"); len(hashes) != 3 || hashes[0] == "" || hashes[0] != hashes[2] {
			t.Errorf("got the hashes %q, want three that are equal", hashes)
		}
		in.config["hash_key"] = strings.Repeat("j", 32)
		in.deliver("pay_4", "ID,SSN,Bank\n4,secret,secret\n")
		before := in.table("pay", "SSN")[0]
		in.sync().succeeds()
		if hashes := in.table("pay", "SSN"); len(hashes) != 4 || hashes[0] != hashes[3] || hashes[0] == before {
			t.Errorf("got the hashes %q, want four of the new key", hashes)
		}
	})
}

func TestDropNewColumnFollowsSchemaChanges(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "latest"} {
		for _, policy := range []string{"add", "block", "fail"} {
			t.Run(mode+" "+policy, func(t *testing.T) {
				in := inSingerInbox(t, mode)
				in.config["schema_changes"] = policy
				in.deliver("pay_1", "ID\n1\n")
				in.sync().succeeds()
				in.deliver("pay_2", "Name,ID\nAda,1\n")
				switch r := in.sync(); policy {
				case "add":
					r.succeeds().says("Name is new")
				case "block":
					r.succeeds().says("Name is new", "add_columns")
					in.holds("Name", "")
					in.report["add_columns"] = []string{"name"}
				case "fail":
					r.fails(fault.Drift, "Name").sendsNothing("pay")
					in.resync().succeeds()
				}
				in.deliver("pay_3", "Name,ID\nAnn,1\n")
				in.sync().succeeds()
				in.holds("ID|Name", "1|Ann")
			})
		}
	}
}

func TestDropDroppedColumnStopsUntilAResyncAndNotAfter(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"add", "block", "fail"} {
		t.Run(policy, func(t *testing.T) {
			inEveryInbox(t, "append", func(_ *testing.T, in *inbox) {
				in.config["schema_changes"] = policy
				in.deliver("pay_1", "ID,Name\n1,Ada\n")
				in.discover()
				in.sync().succeeds()
				in.deliver("pay_2", "ID\n2\n")
				in.sync().fails(fault.Drift, "pay_2", "Name", "resync").sendsNothing("pay")
				in.report["resync_id"] = "Name was removed"
				in.sync().succeeds()
				in.deliverAt("pay_late", "ID,Name\n0,Zed\n", in.delivered.AddDate(-1, 0, 0))
				for _, id := range []string{"3", "4"} {
					in.deliver("pay_"+id, "ID\n"+id+"\n")
					in.sync().succeeds()
				}
				in.holds("ID|Name", "0|Zed", "1|Ada", "2|", "3|", "4|")
			})
		})
	}
}

func TestDropSchemaFileThatIsNoSchemaSaysHowToSaveOne(t *testing.T) {
	in := inSingerInbox(t, "latest")
	in.deliver("page.xml", "<html/>")
	in.files["xsd_file"] = filepath.Join(in.folder, "page.xml")
	in.sync().fails(fault.Response, "xsd_file", "?xsds")
}

func TestDropWhoseFirstFileWasNoReportPointsToAResync(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "latest", "replace"} {
		t.Run(mode, func(t *testing.T) {
			in := inSingerInbox(t, mode)
			delete(in.report, "key_properties")
			if mode != "append" {
				in.report["min_rows"] = 0
			}
			in.deliver("pay_1", "The report failed\n500\n")
			in.sync().succeeds()
			in.take("pay_1")
			in.deliver("pay_2", "ID,Name\n1,Ada\n")
			if failed := in.sync(); failed.err == nil || !strings.Contains(fault.From(failed.err).Fix, "--resync pay") {
				t.Fatalf("got %#v, want a fix that names --resync", fault.From(failed.err))
			}
			in.resync().succeeds()
			in.deliver("pay_3", "ID,Name\n2,Bo\n")
			in.sync().succeeds()
		})
	}
}

func TestDropSnapshotThatLosesAColumnStopsUntilAResync(t *testing.T) {
	in := inSingerInbox(t, "replace")
	in.deliver("pay_1", "ID,Name\n1,Ada\n")
	in.deliver("pay_2", "ID\n2\n")
	in.discover()
	in.sync().fails(fault.Drift, `"pay_2" lacks Name`, "--resync").sendsNothing("pay")
	in.resync().succeeds()
	in.sync().succeeds()
	in.take("pay_1")
	in.sync().fails(fault.Drift, "Name").sendsNothing("pay")
	in.resync().succeeds()
	in.sync().succeeds()
	in.holds("ID", "2")
}

func TestDropSparseJSONColumnHasNotLeft(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "latest"} {
		for names, column := range map[string]string{"as_is": "EndDate", "snake_case": "end_date"} {
			t.Run(mode+" "+names, func(t *testing.T) {
				inBothProtocols(t, func(_ *testing.T, p *pipeline) {
					in := newInbox(p, mode, false)
					in.config["column_names"], in.config["schema_changes"] = names, "fail"
					in.deliver("pay_1", entriesOf(`{"ID":"1"}`, `{"ID":"2","EndDate":"May"}`))
					in.discover()
					in.sync().succeeds()
					in.deliver("pay_2", entriesOf(`{"ID":"1"}`))
					in.sync().succeeds()
					in.deliver("pay_3", entriesOf())
					in.sync()
					in.deliver("pay_4", entriesOf(`{"ID":"1","EndDate":"June"}`, `{"ID":"2"}`))
					in.sync().succeeds()
					in.holds(column, "", "June")
				})
			})
		}
	}
}

func TestDropEmptyFolderIsDiscoveredFromItsXSD(t *testing.T) {
	inEveryInbox(t, "append", func(_ *testing.T, in *inbox) {
		in.savesXSD()
		in.discover()
		in.sync().succeeds().sendsNothing("pay")
		in.deliver("pay_1", entriesOf(`{"ID":"1","Amount":"2.5"}`))
		in.sync().succeeds()
		in.holds("ID|Amount", "1|2.5")
	})
}

func TestDropCatalogFromAQuietDayLosesAndLeaksNothing(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.config["hash_key"], in.report["hash_columns"] = strings.Repeat("k", 32), []string{"bank"}
	in.discover()
	in.sync().succeeds().sendsNothing("pay")
	in.deliver("pay_1", "ID,Name,SSN,Bank\n1,Ada,secret,secret\n")
	in.sync().fails(fault.Catalog, "discovery again").sendsNothing("pay")
	in.discover()
	in.deselect("pay", "SSN")
	in.sync().succeeds()

	in.take("pay_1")
	in.discover()
	in.sync().succeeds().sendsNothing("pay")
	in.deliver("pay_2", "ID,Name,SSN,Bank\n2,Bo,secret,secret\n")
	if r := in.sync().succeeds(); strings.Contains(r.stdout, "secret") {
		t.Errorf("a hidden value was sent:\n%s", r.stdout)
	}
	in.holds("ID|Name", "1|Ada", "2|Bo")
}

func TestDropAirbyteIsNotToldThatAnEmptyFolderHasNoColumns(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, true), "append", false)
	in.must(in.tap(nil).Check(t.Context()))
	_, err := in.tap(nil).Discover(t.Context())
	(&result{t: t, err: err}).fails(fault.NotFound, "xsd_file")
}

func TestDropResyncOfAnEmptyFolderHolds(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliver("pay_1", "ID\n1\n")
	in.sync().succeeds()
	moved := newInbox(in.pipeline, "append", false)
	moved.sync().fails(fault.StateMismatch)
	moved.resync().succeeds()
	moved.deliver("pay_2", "ID\n2\n")
	moved.sync().succeeds()
	moved.holds("ID", "1", "2")
}
