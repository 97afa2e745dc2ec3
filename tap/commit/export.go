package commit

import (
	"context"

	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/source"
)

// Publisher is the sink of an export. A file can neither gain a column nor take a row back,
// so it gets nothing until every unit has passed, and then one schema and the final rows.
type Publisher interface {
	Sink
	// Publish says that the stream is complete. It comes before End, and only if nothing has failed.
	Publish(stream, runID string, meter *event.Meter) error
}

// heldRows is an export's rows that have passed their checks, and wait in the spool.
type heldRows struct {
	extracts fetch.Extracts
	repeats  deduper
}

// hold takes over a unit's rows from its source, and does with them what a table would: a snapshot
// replaces all earlier rows, and a row of any other unit replaces an earlier one with its key.
func (c *Committer) hold(u source.Unit) error {
	whole, held := u.Kind == source.Snapshot, &c.held
	if whole {
		c.Discard()
		held.repeats.keys = c.deduper.keys
	} else if c.deduper.keys != nil && held.repeats.keys == nil {
		held.repeats.keys = &keySet{laterWins: true}
	}
	for _, e := range u.Extracts() {
		taken, keys := e.Take(), held.repeats.keys
		if held.extracts = append(held.extracts, taken); whole || keys == nil {
			held.repeats.first[taken] = c.deduper.first[e]
			continue
		}
		held.repeats.first[taken] = keys.begin(request{part: e.Part})
		if err := taken.EachDigest(keys.add); err != nil {
			return err
		}
	}
	return nil
}

// Publish sends the units of an export, once its plan has ended well.
func (c *Committer) Publish(ctx context.Context, to Publisher) error {
	held := &c.held
	if err := c.guard.check(source.Unit{Kind: source.Snapshot}, held.repeats.count(held.extracts, nil)); err != nil {
		return err
	}
	if err := c.sender.send(ctx, held.extracts, c.columns.shape, &held.repeats, nil, 0); err != nil {
		return err
	}
	defer c.meter.During(event.Sending)()
	return to.Publish(c.sender.out.stream, c.runID, c.meter)
}

// Discard gives back the room of an export's rows.
func (c *Committer) Discard() {
	c.held.extracts.Close()
	c.held = heldRows{repeats: deduper{first: map[*fetch.Extract]uint32{}}}
}
