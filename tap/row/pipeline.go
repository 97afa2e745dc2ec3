package row

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"tap-workday-raas/catalog"
)

const (
	// ReadSize is how much a format should ask for in one read of a body.
	ReadSize = 128 << 10
	// chunkSize keeps a chunk and its output in a core's cache.
	chunkSize = 192 << 10
	// eagerSize is how much of a body is emitted read by read, on the caller's goroutine.
	// A small body thus starts no worker, and a preview never waits for bytes it will not show.
	eagerSize = 1 << 20
	// maxWorkers is as many as the reading of one body can keep busy. More would only take memory.
	maxWorkers = 8
)

// Workers and jobs are shared by every body in the process. A body that finds no
// worker free encodes on its own goroutine, so none can starve another.
var (
	workers = semaphore.NewWeighted(maxWorkers)
	jobs    = sync.Pool{New: func() any { return new(job) }}
)

// Chunk is a run of whole rows, as the format added them.
type Chunk struct {
	Text      []byte
	FirstRow  int64 // counted from 1
	FirstLine int64 // if the format counts lines
}

// job is a chunk and the result of encoding it.
type job struct {
	Chunk
	growth int // the most that nulls and digests can add to the output

	out      Batch
	replaced int64
	filled   []int64
	found    []foundColumn
}

// foundColumn is a column that is in the rows but not in the layout, and how many rows sent a value in it.
type foundColumn struct {
	path   catalog.Path
	filled int64
}

func (j *job) clearOutput() {
	j.out, j.filled, j.found = Batch{Rows: j.out.Rows[:0], Digests: j.out.Digests[:0]}, j.filled[:0], nil
}

// oversized reports whether the job holds too much memory to be kept for reuse.
func (j *job) oversized() bool { return cap(j.Text)+cap(j.out.Rows) > 16*chunkSize }

// Pipeline takes the rows of one body, encodes them in chunks and emits them in order.
// A format sets Parse, reads the body through Read, calls Add for each row, and calls Finish.
type Pipeline struct {
	// Parse gives a chunk's rows to a builder. Calls may overlap.
	Parse func(*Builder, Chunk) error
	// Header becomes Stats.Header.
	Header []string
	// Zone is that of times with no offset. Nil means Workday's own.
	Zone *time.Location

	encoder *Encoder
	ctx     context.Context
	stop    context.CancelFunc
	body    io.Reader
	emit    func(Batch) error

	// The caller's goroutine owns these.
	read    int64
	readErr error
	rows    int64
	open    *job
	pending []chan struct{} // one for each chunk at a worker, closed once it has been emitted

	// The goroutine that is emitting a chunk owns these.
	err      error
	bad      []byte
	emitted  int64
	replaced int64
	filled   []int64
	found    map[string]foundColumn
}

// NewPipeline starts a body.
func (e *Encoder) NewPipeline(ctx context.Context, body io.Reader, emit func(Batch) error) *Pipeline {
	p := &Pipeline{encoder: e, body: body, emit: emit, filled: make([]int64, len(e.sent)), found: map[string]foundColumn{}}
	p.ctx, p.stop = context.WithCancel(ctx)
	return p
}

// Read reads the body, until a chunk fails or the context ends. A read may block, so
// near the start of the body it first emits the rows that have been added.
func (p *Pipeline) Read(buffer []byte) (n int, err error) {
	if p.read < eagerSize {
		p.flush(true)
	}
	if p.readErr == nil {
		p.readErr = p.ctx.Err()
	}
	if p.readErr == nil {
		n, p.readErr = p.body.Read(buffer)
		p.read += int64(n)
	}
	return n, p.readErr
}

// ReadErr returns the error that ended Read, if any.
func (p *Pipeline) ReadErr() error { return p.readErr }

// Added returns how many rows have been added.
func (p *Pipeline) Added() int64 { return p.rows }

// Add copies one row, which starts on the given line and has so many rows in its groups.
func (p *Pipeline) Add(row []byte, line int64, groupRows int) {
	if p.open == nil {
		p.open = jobs.Get().(*job)
		p.open.FirstRow, p.open.FirstLine = p.rows+1, line
	}
	p.rows++
	j := p.open
	j.Text = append(j.Text, row...)
	j.growth += len(p.encoder.nulls) + digestSize + groupRows*p.encoder.groupNulls
	if len(j.Text) >= chunkSize || j.growth >= 2*chunkSize {
		// Huge rows go one at a time, or every worker could be holding one.
		p.flush(p.read < eagerSize || len(j.Text)+j.growth > 8*chunkSize)
	}
}

// flush has the open chunk encoded and emitted: by a worker if one is free, unless wait is set.
func (p *Pipeline) flush(wait bool) {
	j := p.open
	if j == nil {
		return
	}
	p.open = nil
	free := !wait && p.claimWorker()
	var previous chan struct{}
	if len(p.pending) > 0 {
		previous = p.pending[len(p.pending)-1]
	}
	if !free {
		p.process(j, previous)
		return
	}
	done := make(chan struct{})
	p.pending = append(p.pending, done)
	go func() {
		defer close(done)
		defer workers.Release(1)
		p.process(j, previous)
	}()
}

// claimWorker waits for this body's own chunks to free a worker, and never for another's.
func (p *Pipeline) claimWorker() bool {
	for len(p.pending) == maxWorkers || !workers.TryAcquire(1) {
		if len(p.pending) == 0 {
			return false
		}
		<-p.pending[0]
		p.pending = slices.Delete(p.pending, 0, 1)
	}
	return true
}

// process encodes a chunk, and emits it once the previous chunk has been emitted.
func (p *Pipeline) process(j *job, previous <-chan struct{}) {
	b := p.encoder.builders.Get().(*Builder)
	b.job, b.zone, b.asOf = j, p.Zone, p.encoder.asOf
	err := p.Parse(b, j.Chunk)
	b.endChunk()
	if !j.oversized() {
		p.encoder.builders.Put(b)
	}
	if previous != nil {
		<-previous
	}
	if p.err == nil {
		if p.err = p.deliver(j, err); p.err != nil {
			p.stop()
		}
	}
	if !j.oversized() {
		j.Text, j.growth = j.Text[:0], 0
		j.clearOutput()
		jobs.Put(j)
	}
}

// deliver adds up a chunk's counts and emits its rows. If the chunk failed, the rows before the
// failure are emitted too, so that what a preview shows does not depend on where chunks end.
func (p *Pipeline) deliver(j *job, failure error) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	p.emitted += int64(j.out.Count)
	p.replaced += j.replaced
	for i, rows := range j.filled {
		p.filled[i] += rows
	}
	for _, column := range j.found {
		key := strings.Join(column.path, "\x00")
		column.filled += p.found[key].filled
		p.found[key] = column
	}
	if p.encoder.columns+len(p.found) > catalog.MaxColumns && len(p.found) > 0 {
		return TooManyColumns()
	}
	if j.out.Count > 0 {
		if err := p.emit(j.out); err != nil {
			return err
		}
	}
	p.bad = p.badRow(j, failure)
	return failure
}

// Finish waits for every chunk, and returns the first cause of failure. That is a chunk's error,
// which lies earlier in the body, or else a failed read, or else the format's own error.
func (p *Pipeline) Finish(formatErr error) (Stats, error) {
	p.flush(true)
	for _, done := range p.pending {
		<-done
	}
	p.stop()
	stats := Stats{Rows: p.emitted, Replaced: p.replaced, BadRow: p.bad, paths: slices.Clip(p.encoder.sent), filled: p.filled}
	if p.Header != nil {
		shared, _ := p.encoder.headers.LoadOrStore(strings.Join(p.Header, "\x00"), p.Header)
		stats.Header = shared.([]string)
	}
	for _, column := range p.found {
		stats.Found = append(stats.Found, column.path)
		if column.filled > 0 {
			stats.paths, stats.filled = append(stats.paths, column.path.String()), append(stats.filled, column.filled)
		}
	}
	slices.SortFunc(stats.Found, slices.Compare)
	switch {
	case p.err != nil:
		return stats, p.err
	case p.readErr != nil && p.readErr != io.EOF: //nolint:errorlint // a wrapped EOF is a broken connection
		return stats, p.readErr
	default:
		return stats, formatErr
	}
}
