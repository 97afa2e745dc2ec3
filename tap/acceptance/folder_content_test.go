package acceptance

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

func TestDropFileWithNoHeaderShowsNoCellAnywhere(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "replace"} {
		t.Run(mode, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				in := newInbox(p, mode, false)
				delete(in.report, "key_properties")
				const rows = "E1001,secret,2020-01-01,5\nE1002,secret,2020-01-02,6\n"
				hidesCells := func(r *result) {
					t.Helper()
					r.fails(fault.Response, "skip_rows").sendsNothing("pay")
					if all := r.stdout + r.log() + fmt.Sprint(r.err); strings.Contains(all, "secret") || strings.Contains(all, "E1001") {
						t.Errorf("a cell shows in:\n%s", all)
					}
				}
				in.deliver("pay", rows)
				_, err := in.tap(nil).Discover(t.Context())
				hidesCells(&result{t: t, err: err})

				in.deliver("pay", "ID,Name,Hired,Pay\n"+rows)
				in.sync().succeeds()
				in.deliver("pay", rows)
				hidesCells(in.sync())
				in.files["skip_rows"] = 0
				hidesCells(in.sync())
			})
		})
	}
}

func TestDropWorkdayExportLoadsAsItIs(t *testing.T) {
	inEveryInbox(t, "latest", func(_ *testing.T, in *inbox) {
		in.deliver("pay", "Pay by worker,,,\n,Worker,,Manager\n,ID,Name,Name\nActive,1,Ada,Bo\nOn leave,2,Cy,Dee\nTotal,2,,\n")
		in.sync().fails(fault.Response, "line 6", "skip_last_rows").sendsNothing("pay")
		in.files["skip_last_rows"] = 1
		in.sync().succeeds()
		in.holds("column_1|ID|Name|Name_2", "Active|1|Ada|Bo", "On leave|2|Cy|Dee")
	})
}

func TestDropTimesWithNoOffsetAreInTheTimezone(t *testing.T) {
	inEveryInbox(t, "replace", func(_ *testing.T, in *inbox) {
		in.config["timezone"], in.files["types"] = "Europe/London", []object{{"column": "At", "type": "datetime"}}
		in.deliver("pay_1", "ID,At\n1,2024-01-31 09:00:00\n2,2024-07-31T09:00:00\n3,2024-01-31 09:00:00-08:00\n")
		in.deliver("pay_2", entriesOf(`{"ID":"4","At":"2024-07-31 09:00:00"}`, `{"ID":"5","At":"9999-12-31T23:59:59.000-08:00"}`))
		in.sync().succeeds()
		in.holds("ID|At", "1|2024-01-31T09:00:00Z", "2|2024-07-31T08:00:00Z", "3|2024-01-31T17:00:00Z", "4|2024-07-31T08:00:00Z", "5|9999-12-31T23:59:59.000-08:00")
	})
}

func TestDropJSONObeysItsEncodingAndRefusesCSVSettings(t *testing.T) {
	in := inSingerInbox(t, "latest")
	in.deliver("pay", entriesOf("{\"ID\":\"Jos\xe9\"}"))
	in.sync().fails(fault.Response, "encoding").sendsNothing("pay")
	in.files["encoding"] = "windows-1252"
	in.sync().succeeds()
	in.holds("ID", "José")
	for name, value := range (object{"date_format": "DD/MM/YYYY", "delimiter": ";", "decimal_separator": ",", "skip_rows": 1, "skip_last_rows": 1}) {
		in.files[name] = value
		in.sync().fails(fault.Config, name, "JSON").sendsNothing("pay")
		delete(in.files, name)
	}
}

func TestDropWrongSettingsAreAllNamed(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.files["delimiter"], in.files["encoding"], in.files["date_format"] = "ab", "klingon", "MM"
	in.sync().fails(fault.Config, "delimiter", "encoding", "date_format")

	in.report["min_rows"], in.report["control"] = 5, object{"report_url": "https://wd.example.com/ccx/service/customreport2/acme/isu/Count"}
	doc, err := json.Marshal(in.config)
	in.must(err)
	_, err = config.Parse(doc)
	(&result{t: t, err: err}).fails(fault.Config, "min_rows does not apply to a report in the mode append", "control does not apply")
}

func TestDropMisspeltTypeStops(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"csv": "ID,Count\n1,2\n", "json": entriesOf(`{"ID":"1","Count":"2"}`)} {
		t.Run(name, func(t *testing.T) {
			in := inSingerInbox(t, "append")
			in.deliver("pay", content)
			in.files["types"] = []object{{"column": "Cout", "type": "decimal"}}
			in.sync().fails(fault.Config, "types", `did you mean "Count"`, "add_columns").sendsNothing("pay")
			in.report["add_columns"] = []string{"Cout"}
			in.sync().succeeds()
		})
	}
}

func TestDropPatternThatMatchesNoneOfTheFilesWarns(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.files["pattern"] = `workers_.*\.csv`
	if log := in.sync().succeeds().log(); strings.Contains(log, "none matches") {
		t.Errorf("an empty folder gave a warning:\n%s", log)
	}
	in.deliver("workers_1.csv", "ID\n1\n")
	in.sync().succeeds().says("none matches", "* and ?")
}

func TestDropUploadThatHasPausedIsWaitedFor(t *testing.T) {
	t.Parallel()
	for name, upload := range map[string][2]string{
		"a part file":            {"pay_2.part", "ID,Pay\n2,10\n"},
		"CSV, in a cell":         {"pay_2", "ID,Pay\n2,1"},
		"CSV, before a cell":     {"pay_2", numberedCSV(20_000) + "2"},
		"JSON":                   {"pay_2", `{"Report_Entry":[{"ID":"2"}`},
		"a file with no content": {"pay_2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := inSingerInbox(t, "replace")
			in.deliver("pay_1", "ID,Pay\n1,10\n")
			in.deliverAt(upload[0], upload[1], time.Now().Add(-5*time.Second))
			if code := fault.ExitCode(in.sync().fails(fault.FileChanging, "pay_2").sendsNothing("pay").err); code != 75 {
				t.Errorf("the exit code is %d, want 75", code)
			}
		})
	}
	in := newInbox(newPipeline(t, false), "append", false)
	in.deliver("pay_1", "ID,Pay\n1,10")
	in.deliverAt("pay_2", "ID,Pay\n2,1", time.Now().Add(-3*time.Second))
	in.sync().succeeds().says("pay_2", "left for the next run")
	in.holds("ID|Pay", "1|10")
}

func TestDropSnapshotWithAFileThatLacksAColumnStops(t *testing.T) {
	inEveryInbox(t, "replace", func(_ *testing.T, in *inbox) {
		in.deliver("pay_1", "ID,Name\n1,Ada\n")
		in.deliver("pay_2", "ID\n2\n")
		in.sync().fails(fault.Drift, `"pay_2" lacks Name`, "exclude_columns").sendsNothing("pay")
		in.report["exclude_columns"] = []string{"Name"}
		in.discover()
		in.sync().succeeds()
	})
}

func TestDropJSONSnapshotThatRenamesAColumnStops(t *testing.T) {
	inEveryInbox(t, "latest", func(_ *testing.T, in *inbox) {
		in.deliver("pay_1", entriesOf(`{"ID":"1","Pay":"5"}`))
		in.sync().succeeds()
		in.deliver("pay_2", entriesOf(`{"ID":"1","Salary":"5"}`))
		in.sync().fails(fault.Drift, "lost Pay and gained Salary").sendsNothing("pay")
		in.discover()
		in.resync().succeeds()
		in.sync().succeeds()
		in.holds("Salary", "5")
	})
}

func TestDropAppendedFileWithAnEmptiedColumnStops(t *testing.T) {
	inEveryInbox(t, "append", func(t *testing.T, in *inbox) {
		in.deliver("pay_1", numberedCSV(200))
		in.deliver("pay_2", regexp.MustCompile("Worker.*").ReplaceAllString(numberedCSV(200), ""))
		if sent := len(in.sync().fails(fault.Shrunk, "pay_2", "Name").of("RECORD", "pay")); sent != 200 {
			t.Errorf("sent %d rows, want the first file's", sent)
		}
		in.sync().fails(fault.Shrunk, "--resync pay").sendsNothing("pay")
		in.resync().succeeds()
		in.deliver("pay_3", regexp.MustCompile("Worker.*").ReplaceAllString(numberedCSV(200), ""))
		in.sync().succeeds()
	})
}

func TestDropNewHashReachesTheRowsThatWereLoaded(t *testing.T) {
	inEveryInbox(t, "append", func(t *testing.T, in *inbox) {
		in.deliver("pay_1", "ID,SSN\n1,secret\n")
		in.deliver("pay_2", "ID,SSN,Name\n2,secret,Bo\n")
		in.sync().succeeds()
		in.config["hash_key"], in.report["hash_columns"] = strings.Repeat("k", 32), []string{"SSN"}
		in.sync().succeeds()
		if hashes := in.table("pay", "SSN"); len(hashes) != 2 || len(hashes[0]) != 64 || hashes[0] != hashes[1] {
			t.Errorf("the table holds %q, want two hashes", hashes)
		}
		in.sync().succeeds().sendsNothing("pay")
	})
}

func TestDropNewHashWithNoKeyInClearStops(t *testing.T) {
	t.Parallel()
	for name, key := range map[string][]string{"no key": nil, "a hashed key": {"ssn"}} {
		t.Run(name, func(t *testing.T) {
			in := inSingerInbox(t, "append")
			in.report["key_properties"] = key
			in.deliver("pay_1", "ID,SSN\n1,secret\n")
			in.sync().succeeds()
			in.config["hash_key"], in.report["hash_columns"] = strings.Repeat("k", 32), []string{"SSN"}
			in.sync().fails(fault.Drift, "_source_file", "--resync pay").sendsNothing("pay")
			in.resync().succeeds()
			in.sync().succeeds().sendsNothing("pay")
		})
	}
}
