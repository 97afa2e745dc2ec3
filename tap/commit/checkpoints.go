package commit

import (
	"time"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/state"
)

// checkpoints holds a stream's state, and writes it to the sink.
type checkpoints struct {
	out   Output
	meter *event.Meter
	now   func() time.Time

	incoming state.Stream
	resync   bool
	resyncID []string

	reached state.Stream // after the last unit that was sent
	every   time.Duration
	last    time.Time // of the last checkpoint, or of the plan's beginning
	moved   bool      // a unit has advanced the state
	unsaved bool      // the sink has not seen reached
}

func newCheckpoints(s Settings, out Output, meter *event.Meter) *checkpoints {
	return &checkpoints{out: out, meter: meter, now: s.Now, incoming: s.Incoming, resync: s.Resync, resyncID: s.ResyncID, reached: s.Incoming}
}

func (c *checkpoints) begin(plan source.Plan) {
	c.every, c.last = plan.CheckpointEvery, c.now()
	if plan.Begin != nil {
		c.reached = plan.Begin(c.reached)
	}
}

// advance takes the state after a unit, and writes it unless the last checkpoint is too recent.
func (c *checkpoints) advance(next state.Stream, urgent bool) error {
	c.reached, c.moved = next, true
	if c.unsaved = c.every > 0 && c.now().Sub(c.last) < c.every; c.unsaved {
		return nil
	}
	return c.write(next, urgent)
}

// flush writes a state that advance held back.
func (c *checkpoints) flush() error {
	if !c.unsaved {
		return nil
	}
	return c.write(c.reached, false)
}

// nothingSent ends a plan that had no unit.
func (c *checkpoints) nothingSent() error {
	switch quiet := c.reached.NothingSent(c.incoming); {
	case c.resync:
		return c.write(quiet.ResyncedEmpty(c.resyncID), false)
	case c.incoming.Origin != "":
		return c.write(quiet, false)
	}
	return nil
}

// rollBack takes back this run's checkpoints.
func (c *checkpoints) rollBack() error {
	if !c.moved {
		return nil
	}
	c.reached, c.moved = c.incoming, false
	return c.write(c.incoming, true)
}

// stop records what the guard found. It takes them back too, unless they are of earlier files.
func (c *checkpoints) stop(l *loss) error {
	if l.inFile && c.moved {
		return c.write(c.reached.GuardStopped(l.rows, l.columns, c.resyncID), false)
	}
	return c.write(c.incoming.GuardStopped(l.rows, l.columns, c.resyncID), c.moved)
}

func (c *checkpoints) write(s state.Stream, urgent bool) error {
	defer c.meter.During(event.Sending)()
	err := c.out.sink.Checkpoint(c.out.stream, s, urgent)
	c.last, c.unsaved = c.now(), false // a busy target may have taken long over it
	return err
}
