package workdaytest

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var company = Company{Seed: 7, Workers: 1000, JournalLines: 200, To: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}

func render(t testing.TB, tenant *Tenant, report, query string) string {
	t.Helper()
	var body bytes.Buffer
	if err := tenant.Render(&body, report, query); err != nil {
		t.Fatal(err)
	}
	return body.String()
}

func entries(t testing.TB, body string) []map[string]any {
	t.Helper()
	var doc struct {
		Rows []map[string]any `json:"Report_Entry"`
	}
	if err := json.Unmarshal([]byte(body), &doc); err != nil {
		t.Fatalf("%v in %.200q", err, body)
	}
	return doc.Rows
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func near(t *testing.T, what string, got, want, margin int) {
	t.Helper()
	if got < want-margin || got > want+margin {
		t.Errorf("%s: got %d, want about %d", what, got, want)
	}
}

func TestWorkersHave40ColumnsAndAbout1080Bytes(t *testing.T) {
	body := render(t, New(company.Reports()...), Workers, "")
	columns, ids := map[string]bool{}, map[any]bool{}
	for _, row := range entries(t, body) {
		ids[row["Employee_ID"]] = true
		for name := range row {
			columns[name] = true
		}
	}
	same(t, len(columns), 40)
	same(t, len(ids), 1000)
	near(t, "bytes a row", len(body)/1000, 1080, 15)
}

func TestRowsFollowFromTheSeed(t *testing.T) {
	other := company
	other.Seed++
	for _, r := range company.Reports() {
		body := render(t, New(company.Reports()...), r.Name, "")
		same(t, len(entries(t, body)) > 0, true)
		same(t, body == render(t, New(company.Reports()...), r.Name, ""), true)
		same(t, body == render(t, New(other.Reports()...), r.Name, ""), false)
	}
}

func TestExpandingARowKeepsItsCells(t *testing.T) {
	tenant := New(company.Reports()...)
	before := entries(t, render(t, tenant, Workers, ""))
	tenant.Edit(Workers, func(r *Report) {
		for i := range 50 {
			r.Expand(i)
		}
	})
	same(t, entries(t, render(t, tenant, Workers, ""))[950:], before[:50])
}

func TestOrganizationsCoverEveryWorkerAndShareSome(t *testing.T) {
	tenant := New(company.Reports()...)
	ids, rows := map[any]bool{}, 0
	for _, organization := range entries(t, render(t, tenant, Organizations, "")) {
		for _, row := range entries(t, render(t, tenant, Workers, "Organization%21WID="+organization["workdayID"].(string))) {
			ids[row["Employee_ID"]] = true
			rows++
		}
	}
	same(t, len(ids), 1000)
	near(t, "rows over all organisations", rows, 1090, 40)
}

func TestRecentRowsFallInTheLastYear(t *testing.T) {
	for recent, want := range map[float64]int{0: 200, 0.8: 800} {
		skewed := company
		skewed.Recent = recent
		rows := entries(t, render(t, New(skewed.Reports()...), Workers, "Updated_From=2025-06-01T00:00:00Z"))
		near(t, "rows in the last year", len(rows), want, 40)
	}
}

func TestChangesShowInALaterRange(t *testing.T) {
	tenant := New(company.Reports()...)
	for days := 1; days <= 3; days++ {
		now := company.To.AddDate(0, 0, days)
		tenant.SetClock(now)
		company.Change(tenant, Changes{Promoted: 3, Hired: 2, Left: 1})
		same(t, len(entries(t, render(t, tenant, Workers, "Updated_From="+now.Format(time.RFC3339)))), 6)
	}
	ids := map[any]bool{}
	for _, row := range entries(t, render(t, tenant, Workers, "")) {
		ids[row["Employee_ID"]] = true
	}
	same(t, len(ids), 1006)
	same(t, entries(t, render(t, tenant, WorkersControl, ""))[0][CountColumn], any(strconv.Itoa(1006)))
}

func TestTrimmedConfigMissesWorkersThatItsControlCounts(t *testing.T) {
	tenant := start(t, company.Reports()...)
	var config struct {
		Username, Password string
		Reports            []struct {
			URL     string `json:"report_url"`
			Control struct{ Credentials Account }
		}
	}
	if err := json.Unmarshal(company.Config(tenant, TrimmedUsername), &config); err != nil {
		t.Fatal(err)
	}
	workers := config.Reports[1]
	got := fetch(t, workers.URL+"?format=json", basic(config.Username, config.Password))
	near(t, "rows", len(entries(t, got.Body)), 940, 25)
	same(t, workers.Control.Credentials, Account{Username: Username, Password: Password})
}

func TestGeneratedRowsAllocateNextToNothing(t *testing.T) {
	tenant := New(Company{Workers: 5000}.Reports()...)
	if allocations := testing.AllocsPerRun(1, func() { _ = tenant.Render(io.Discard, Workers, "") }); allocations > 2500 {
		t.Errorf("%v allocations for 5,000 rows", allocations)
	}
}

func BenchmarkWorkers(b *testing.B) {
	tenant := New(Company{Workers: 10_000}.Reports()...)
	for name, query := range map[string]string{"render": "", "filter": "Updated_To=1900-01-01"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(render(b, tenant, Workers, ""))))
			for b.Loop() {
				_ = tenant.Render(io.Discard, Workers, query)
			}
		})
	}
}
