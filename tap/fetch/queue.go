package fetch

import (
	"context"
	"iter"
	"slices"
)

// Queue reads jobs in parallel, ahead of their turn, and yields them in order.
type Queue[J any] struct {
	AtOnce int // how many jobs may be running
	Spare  int // how many fewer may run until the first has ended, to leave room for other requests
	Ahead  int // how many may be running or waiting in the spool

	Next func() (J, bool)                           // gives the next job, until there is none
	Read func(context.Context, J) (Extracts, error) // runs on a goroutine of its own
	// Done, if set, sees each job as soon as it has ended. It may change the
	// result's error, or return jobs to read in its place.
	Done func(*Result[J]) (instead []J)
}

// NewQueue makes a queue of jobs that are all known.
func NewQueue[J any](jobs []J, atOnce int, read func(context.Context, J) (Extracts, error)) Queue[J] {
	return Queue[J]{AtOnce: atOnce, Ahead: atOnce, Read: read, Next: func() (job J, ok bool) {
		if ok = len(jobs) > 0; ok {
			job, jobs = jobs[0], jobs[1:]
		}
		return job, ok
	}}
}

// Result is a job that has been read.
type Result[J any] struct {
	Job      J
	Extracts Extracts
	Err      error

	started, done bool
}

// Results yields each job's result, whose extracts the caller must close. A failed job is the last.
func (q Queue[J]) Results(ctx context.Context) iter.Seq[*Result[J]] {
	return func(yield func(*Result[J]) bool) {
		ctx, cancel := context.WithCancel(ctx)
		r := &running[J]{Queue: q, ended: make(chan *Result[J])}
		defer r.abandon(cancel)
		for r.start(ctx); len(r.waiting) > 0; r.start(ctx) {
			first := r.waiting[0]
			if !first.done {
				r.finish(<-r.ended)
				continue
			}
			if r.waiting = r.waiting[1:]; !yield(first) || first.Err != nil {
				return
			}
			r.finishEnded()
		}
	}
}

type running[J any] struct {
	Queue[J]
	waiting []*Result[J] // not yet yielded, in order
	busy    int
	ended   chan *Result[J]
}

// start starts the first jobs that are waiting, but none that comes after a failed one.
func (r *running[J]) start(ctx context.Context) {
	for i := 0; r.busy < max(1, r.AtOnce-r.Spare) && i < r.Ahead; i++ {
		if i == len(r.waiting) {
			job, ok := r.Next()
			if !ok {
				return
			}
			r.waiting = append(r.waiting, &Result[J]{Job: job})
		}
		switch result := r.waiting[i]; {
		case result.done && result.Err != nil:
			return
		case !result.started:
			result.started = true
			r.busy++
			go func() {
				result.Extracts, result.Err = r.Read(ctx, result.Job)
				r.ended <- result
			}()
		}
	}
}

func (r *running[J]) finish(result *Result[J]) {
	r.busy, r.Spare = r.busy-1, 0
	if result.done = true; r.Done == nil {
		return
	}
	var instead []*Result[J]
	for _, job := range r.Done(result) {
		instead = append(instead, &Result[J]{Job: job})
	}
	if instead != nil {
		result.Extracts.Close()
		at := slices.Index(r.waiting, result)
		r.waiting = slices.Replace(r.waiting, at, at+1, instead...)
	}
}

// finishEnded takes in the jobs that ended while the caller was busy.
func (r *running[J]) finishEnded() {
	for {
		select {
		case result := <-r.ended:
			r.finish(result)
		default:
			return
		}
	}
}

func (r *running[J]) abandon(cancel context.CancelFunc) {
	cancel()
	for range r.busy {
		<-r.ended
	}
	for _, result := range r.waiting {
		result.Extracts.Close()
	}
}
