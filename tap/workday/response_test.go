package workday

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/gzip"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// endless answers with a gzip body that never stops expanding.
func endless(status int, start string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer(status, zipped(start), "Content-Encoding", "gzip")(w, r)
		blank := zipped(strings.Repeat(" ", 1<<20))
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, blank)
		}
	}
}

func TestRequestsArriveAsWorkdayWroteThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const path, query = "/ccx/service/customreport2/acme/a%40b.com/Pay_-_All", "A=1;B=2&Org%21WID=aa!bb&T=09:00%2B05:30"
		var got []string
		s := serve(t, settings(basicLogin), func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			got = append(got, fmt.Sprint(r.RequestURI, " ", user, " ", password, " ", r.Header.Get("Accept-Encoding")))
			answer(200, map[bool]string{true: rows, false: schemaDoc}[r.Form.Has("format")])(w, r)
		})
		s.url = mustURL(t, loopback+path+"?"+query+"&format=csv")
		schema, err := s.Schema(t.Context(), s.url, true)
		wantNone(t, err, s.schema(), s.read(config.Prompt{Name: "Team", Value: "R&D"}))
		for i, want := range []string{"xsd", "xsds", query + "&Team=R%26D&format=json"} {
			if want = path + "?" + want + " ISU_Warehouse MARKER-password gzip"; got[i] != want {
				t.Errorf("got  %s\nwant %s", got[i], want)
			}
		}
		if string(schema.XSD) != schemaDoc || !schema.Date.Equal(time.Date(2026, 3, 3, 20, 0, 0, 0, time.UTC)) {
			t.Errorf("got the schema %q of %v", schema.XSD, schema.Date)
		}
	})
}

func TestBodies(t *testing.T) {
	packed := zipped(rows)
	for encoding, body := range map[string]string{"identity": rows, "gzip": packed} {
		bubble(t, encoding+" may come a byte at a time", func(t *testing.T) {
			s := serve(t, settings(basicLogin), func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", encoding)
				for i := range len(body) {
					flush(w, body[i:i+1])
					time.Sleep(9 * time.Minute)
				}
			})
			if got, err := download(t.Context(), s.Client, s.url); got != rows || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		})
		bubble(t, encoding+" dropped at any byte is cut", func(t *testing.T) {
			for n := range len(body) + 1 {
				wantFault(t, serve(t, settings(basicLogin), func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Encoding", encoding)
					flush(w, body[:n])
					panic(http.ErrAbortHandler)
				}).read(), fault.Cut)
			}
		})
	}
	bubble(t, "gzip that is short or damaged is cut, though HTTP ends cleanly", func(t *testing.T) {
		bodies := []string{rows, packed[:len(packed)-8] + "12345678"}
		for n := range len(packed) {
			bodies = append(bodies, packed[:n])
		}
		for _, body := range bodies {
			wantFault(t, serve(t, settings(basicLogin), answer(200, body, "Content-Encoding", "gzip")).read(), fault.Cut)
		}
	})
	bubble(t, "gzip that expands without end is refused", func(t *testing.T) {
		s := serve(t, settings(basicLogin), endless(200, "{"))
		body, err := s.Open(t.Context(), s.url, nil)
		wantNone(t, err)
		defer body.Close()
		_, err = io.Copy(io.Discard, body)
		wantFault(t, err, fault.Limit)
	})
}

func TestTimeouts(t *testing.T) {
	stallAfter := func(status int, text string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			flush(w, text)
			<-r.Context().Done()
		}
	}
	for _, test := range []struct {
		name    string
		handler http.HandlerFunc
		code    *fault.Code
		elapsed time.Duration
	}{
		{"a report may take long to begin", after(119*time.Minute, answer(200, rows)), nil, 119 * time.Minute},
		{"silence ends at request_timeout", after(3*time.Hour, answer(200, rows)), fault.Timeout, 2 * time.Hour},
		{"headers are not the first byte", stallAfter(200, ""), fault.Timeout, 2 * time.Hour},
		{"a stall ends at idle_timeout", stallAfter(200, "{"), fault.Cut, 10 * time.Minute},
		{"a stalled error body is not waited for", stallAfter(502, ""), fault.Server, excerptTimeout},
	} {
		bubble(t, test.name, func(t *testing.T) {
			start := time.Now()
			wantFault(t, serve(t, settings(basicLogin), test.handler).read(), test.code)
			wantElapsed(t, start, test.elapsed)
		})
	}
	bubble(t, "neither a slow reader nor the queue behind it times out", func(t *testing.T) {
		cfg := settings(basicLogin)
		cfg.Concurrency = 1
		s := serve(t, cfg, answer(200, "{"+strings.Repeat(" ", 1<<20)))
		body, err := s.Open(t.Context(), s.url, nil)
		wantNone(t, err)
		queued := make(chan error)
		go func() { queued <- s.read() }()
		time.Sleep(3 * time.Hour)
		s.wantRequests(1)
		_, err = io.Copy(io.Discard, body)
		wantNone(t, err, body.Close(), body.Close(), <-queued)
	})
	for name, handler := range map[string]http.HandlerFunc{
		"before the answer": after(time.Hour, answer(200, rows)),
		"within the body":   stallAfter(200, "{"),
	} {
		bubble(t, "a context that ends "+name+" gives its own error", func(t *testing.T) {
			s := serve(t, settings(basicLogin), handler)
			ctx, cancel := context.WithCancelCause(t.Context())
			time.AfterFunc(time.Minute, func() { cancel(fault.Disk.Errorf("another failure")) })
			if _, err := download(ctx, s.Client, s.url); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	var report strings.Builder
	for i := 0; report.Len() < 64<<20; i++ {
		fmt.Fprintf(&report, `{"Employee_ID":"%d","Salary":"%d.50","City":"Łódź"},`, i, i*7919%200000)
	}
	for encoding, text := range map[string]string{"identity": report.String(), "gzip": zipped(report.String())} {
		b.Run(encoding, func(b *testing.B) {
			content := []byte(text)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", encoding)
				_, _ = w.Write(content)
			}))
			defer server.Close()
			client, u, buffer := mustClient(b, settings(basicLogin)), mustURL(b, server.URL+"/Workers"), make([]byte, 256<<10)
			b.SetBytes(int64(report.Len()))
			for b.Loop() {
				body, err := client.Open(b.Context(), u, nil)
				for err == nil {
					_, err = body.Read(buffer)
				}
				if !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
				_ = body.Close()
			}
		})
	}
}
