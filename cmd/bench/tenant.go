package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/workdaytest"
)

type object = map[string]any

// A workload is what a tenant serves and what is asked of it.
type workload struct {
	shape       shape
	rows        int // in each report
	reports     int // 0 is one
	keyed       bool
	gzip, tls   bool
	wait        time.Duration // before each report's first byte
	selected    int           // how many columns, from the first; 0 is all
	pythonBytes int           // how much of a report the Python tap reads; 0 is the usual amount
	concurrency int           // 0 is the tap's default
}

// A tenant is a simulated tenant that answers data requests from prepared bytes.
type tenant struct {
	*workdaytest.Tenant
	workload
	columns []column
	block   *block
	names   []string // the workload's reports
	caFile  string
	answers sync.Map // a report's name to its http.HandlerFunc
}

// serve starts a tenant, which the caller closes.
func (b *bench) serve(l workload) (s *tenant, err error) {
	s = &tenant{Tenant: workdaytest.New(), workload: l, columns: l.shape(b.Seed)}
	if l.keyed {
		s.columns = withDistinctKeys(s.columns)
	}
	if s.block, err = newBlock(s.columns, l.rows); err != nil {
		return nil, err
	}
	s.names = s.addReports("report", cmp.Or(l.reports, 1), l.rows, l.wait)
	s.OnRequest(func(r workdaytest.Request) workdaytest.Fault {
		if answer, ok := s.answers.Load(r.Report); ok && r.Kind == workdaytest.Data {
			return workdaytest.Serve(answer.(http.HandlerFunc))
		}
		return nil
	})
	if !l.tls {
		return s, s.Listen(0)
	}
	if err := s.ListenTLS(0); err != nil {
		return nil, err
	}
	s.caFile, err = b.save("ca.pem", s.Certificate)
	return s, err
}

// addReports adds reports of the tenant's shape, and returns their names.
func (s *tenant) addReports(prefix string, reports, rows int, wait time.Duration) (names []string) {
	answer := s.answer(rows, wait)
	for n := range reports {
		name := fmt.Sprintf("%s_%d", prefix, n)
		s.Add(workdaytest.Report{Name: name, Columns: s.columns})
		s.answers.Store(name, answer)
		names = append(names, name)
	}
	return names
}

// answer ignores failed writes: the run that missed rows fails its count.
func (s *tenant) answer(rows int, wait time.Duration) http.HandlerFunc {
	var zipped bytes.Buffer
	if s.gzip {
		w := gzip.NewWriter(&zipped)
		_ = errors.Join(s.block.write(w, rows), w.Close())
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(wait)
		w.Header().Set("Content-Type", "application/json")
		if s.gzip {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(zipped.Bytes())
			return
		}
		_ = s.block.write(w, rows)
	}
}

// job asks for the whole workload.
func (s *tenant) job() job { return s.jobFor(s.names, s.rows) }

func (s *tenant) jobFor(names []string, rowsEach int) job {
	j := job{settings: login(), rows: len(names) * rowsEach, caFile: s.caFile}
	if s.tls {
		j.settings["ca_file"] = s.caFile
	}
	if s.concurrency > 0 {
		j.settings["concurrency"] = s.concurrency
	}
	for _, name := range names {
		report := object{"report_name": name, "report_url": s.ReportURL(name)}
		if s.keyed {
			report["key_properties"] = []string{s.columns[0].Name}
		}
		j.reports = append(j.reports, report)
	}
	for _, c := range s.columns[cmp.Or(s.selected, len(s.columns)):] {
		j.deselected = append(j.deselected, c.Name)
	}
	return j
}

func login() object {
	return object{"username": workdaytest.Username, "password": workdaytest.Password}
}

// A job is a config and a selection, which either tap can run.
type job struct {
	settings   object
	reports    []object
	deselected []string
	caFile     string
	rows       int // that must arrive
}

// config writes the reports as a string, the only form that both taps read.
func (j job) config() object {
	reports, _ := json.Marshal(j.reports) // plain values always encode
	config := object{"reports": string(reports)}
	maps.Copy(config, j.settings)
	return config
}
