package fetch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tap-workday-raas/tap/internal/spool"
	"tap-workday-raas/tap/row"
)

// A job is a letter and then the seconds that it takes. One that ends in "!" fails.
func TestQueue(t *testing.T) {
	halve := func(r *Result[string]) []string {
		if r.Err == nil {
			return nil
		}
		return []string{"x2", "y1"}
	}
	forgive := func(r *Result[string]) []string { r.Err = nil; return nil }
	for name, test := range map[string]struct {
		jobs          string
		atOnce, ahead int
		done          func(*Result[string]) []string
		stopAt        string

		yielded, started string
		seconds          time.Duration
	}{
		"results come in order, whichever ends first": {
			jobs: "a3 b2 c1", atOnce: 3, ahead: 3, yielded: "a3 b2 c1", started: "abc", seconds: 3},
		"only so many run at once": {
			jobs: "a1 b1 c1 d1 e1", atOnce: 2, ahead: 9, yielded: "a1 b1 c1 d1 e1", started: "abcde", seconds: 3},
		"jobs go on behind a slow one": {
			jobs: "a5 b1 c1 d1", atOnce: 2, ahead: 4, yielded: "a5 b1 c1 d1", started: "abcd", seconds: 5},
		"but only so far ahead": {
			jobs: "a5 b1 c1 d1", atOnce: 2, ahead: 3, yielded: "a5 b1 c1 d1", started: "abcd", seconds: 6},
		"a failure comes last, and nothing starts behind it": {
			jobs: "a3 b1! c1", atOnce: 2, ahead: 9, yielded: "a3 b1!", started: "ab", seconds: 3},
		"a failure cancels the jobs behind it": {
			jobs: "a2! b1 c9", atOnce: 3, ahead: 3, yielded: "a2!", started: "abc", seconds: 2},
		"replacements take the place of their job": {
			jobs: "a1 b1! c1", atOnce: 3, ahead: 9, done: halve, yielded: "a1 x2 y1 c1", started: "abcxy", seconds: 3},
		"Done may clear a failure": {
			jobs: "a1! b1", atOnce: 1, ahead: 1, done: forgive, yielded: "a1! b1", started: "ab", seconds: 2},
		"a break cancels the running jobs": {
			jobs: "a2 b1 c9 d1", atOnce: 3, ahead: 3, stopAt: "a2", yielded: "a2", started: "abc", seconds: 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, began := spool.NewStore(), time.Now()
				var mu sync.Mutex
				var started, yielded []string
				var made Extracts
				queue := NewQueue(strings.Fields(test.jobs), test.atOnce, func(ctx context.Context, job string) (_ Extracts, err error) {
					e := &Extract{rows: store.New(), digests: store.New()}
					mu.Lock()
					started, made = append(started, job[:1]), append(made, e)
					mu.Unlock()
					select {
					case <-time.After(time.Duration(job[1]-'0') * time.Second):
					case <-ctx.Done():
					}
					if strings.HasSuffix(job, "!") {
						err = errors.New(job)
					}
					return Extracts{e}, err
				})
				queue.Ahead, queue.Done = test.ahead, test.done
				for result := range queue.Results(t.Context()) {
					if isClosed(result.Extracts[0]) {
						t.Errorf("%s was closed before its turn", result.Job)
					}
					result.Extracts.Close()
					if yielded = append(yielded, result.Job); result.Job == test.stopAt {
						break
					}
				}

				slices.Sort(started)
				if strings.Join(yielded, " ") != test.yielded || strings.Join(started, "") != test.started || time.Since(began) != test.seconds*time.Second {
					t.Errorf("started %v and yielded %v in %s, want %s and %s in %ds", started, yielded, time.Since(began), test.started, test.yielded, test.seconds)
				}
				if slices.ContainsFunc(made, func(e *Extract) bool { return !isClosed(e) }) {
					t.Error("an extract that was not yielded is still open")
				}
			})
		})
	}
}

func isClosed(e *Extract) bool {
	return e.EachBatch(false, func([]byte, []row.Key) error { return nil }) != nil
}
