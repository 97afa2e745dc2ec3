package acceptance

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap"
	"tap-workday-raas/tap/fault"
)

func TestDropFileIsDeletedOnlyOnceTheTargetHasIt(t *testing.T) {
	inEveryInbox(t, "append", func(t *testing.T, in *inbox) {
		in.files["delete_after_load"] = true
		in.deliver("other", "ID\n9\n")
		in.deliver("pay_1", "ID\n1\n")
		in.deliver("pay_2", "ID\n2\n")
		in.extract(t.Context(), nil).succeeds() // the target stores nothing
		in.sync().succeeds()
		in.leaves("other", "pay_1", "pay_2")

		var job tap.Job
		sink := in.connect(protocol.NewWriter(t.Context(), io.Discard), &job)
		in.discover()
		in.must(in.tap(nil).Check(t.Context()))
		in.must(in.tap(nil).Preview(t.Context(), job, 5, sink))
		_, err := in.tap(nil).DryRun(t.Context(), job)
		in.must(err)
		in.must(sink.Close())
		in.resync().succeeds()
		in.leaves("other", "pay_1", "pay_2")

		in.deliver("pay_2", "ID\n3\n")
		in.sync().succeeds().says("deleted 1 file ")
		in.leaves("other", "pay_2")
		in.sync().succeeds()
		in.leaves("other")
		in.sync().succeeds()
		in.holds("ID", "1", "2", "3")
	})
}

func TestDropSnapshotStaysUntilANewerOneIsStored(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"replace", "latest"} {
		t.Run(mode, func(t *testing.T) {
			in := inSingerInbox(t, mode)
			in.files["delete_after_load"] = true
			in.deliver("pay_1", "ID\n1\n")
			for range 3 {
				in.sync().succeeds()
			}
			in.deliver("pay_2", "ID\n2,ragged\n")
			in.sync().fails(fault.Response)
			in.deliver("pay_2", "ID\n2\n")
			in.extract(t.Context(), nil).succeeds()
			in.sync().succeeds()
			in.holds("ID", "2")
			in.leaves("pay_1", "pay_2")

			in.server.RefuseDeletes(true)
			in.sync().fails(fault.Access, "pay_1")
			in.holds("ID", "2")
			in.server.RefuseDeletes(false)
			in.sync().succeeds()
			in.holds("ID", "2")
			in.leaves("pay_2")
		})
	}
}

func TestDropWithdrawnSnapshotLeavesTheOneBeforeIt(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"replace", "latest"} {
		t.Run(mode, func(t *testing.T) {
			in := inSingerInbox(t, mode)
			in.files["delete_after_load"] = true
			in.deliver("pay_0", "ID\n0\n")
			in.deliver("pay_1", "ID\n1\n")
			in.sync().succeeds()
			in.deliver("pay_2", "ID\n2\n")
			in.sync().succeeds()
			in.take("pay_2")
			if r := in.sync(); mode == "latest" {
				r.fails(fault.NotFound, "pay_1", "is older").sendsNothing("pay")
				in.resync().succeeds()
				in.holds("ID", "1")
			} else {
				r.fails(fault.NotFound, "those that it replaced")
			}
			in.leaves("pay_0", "pay_1")
		})
	}
}

func TestDropTwoDeliveriesAreNotOneSnapshot(t *testing.T) {
	in := inSingerInbox(t, "replace")
	in.files["delete_after_load"] = true
	day := func(n int) time.Time { return in.delivered.AddDate(0, 0, n-9) }
	in.deliverAt("pay_1", "ID\n1\n2\n", day(1))
	in.sync().succeeds()
	in.deliverAt("pay_2", "ID\n1\n2\n", day(2))
	in.deliverAt("pay_3a", "ID\n1\n", day(3))
	in.deliverAt("pay_3b", "ID\n3\n", day(3).Add(2*time.Hour))
	in.sync().fails(fault.Key, "pay_2", "pay_3b", "remove the files of the older one").sendsNothing("pay")
	in.take("pay_2")
	in.sync().succeeds()
	in.holds("ID", "1", "3")

	in.deliverAt("pay_4a", "ID\n4\n", day(4))
	in.deliverAt("pay_4b", "ID\n5\n", day(5))
	in.sync().fails(fault.Key, "--resync pay")
	in.resync().succeeds()
	in.sync().succeeds()
	in.holds("ID", "4", "5")
}

func TestDropAirbyteFullRefreshNeverDeletes(t *testing.T) {
	t.Parallel()
	in := newInbox(newPipeline(t, true), "latest", false)
	in.files["delete_after_load"] = true
	for _, name := range []string{"pay_1", "pay_2", "pay_3"} {
		in.deliver(name, "ID\n1\n")
		in.sync().succeeds().says("deletes nothing")
	}
	in.leaves("pay_1", "pay_2", "pay_3")
}

func TestDropFailedDeleteFailsTheReportButHoldsBackNoRow(t *testing.T) {
	inBothProtocols(t, func(_ *testing.T, p *pipeline) {
		in := newInbox(p, "append", true)
		in.files["delete_after_load"] = true
		in.deliver("pay_1", "ID\n1\n")
		in.sync().succeeds()
		in.server.RefuseDeletes(true)
		in.deliver("pay_2", "ID\n2\n")
		in.sync().fails(fault.Access, "pay_1", "delete_after_load")
		in.holds("ID", "1", "2")
		in.server.RefuseDeletes(false)
		in.sync().succeeds().sendsNothing("pay")
		in.leaves()
	})
}

func TestDropFileThatTwoReportsReadIsNotDeleted(t *testing.T) {
	inEveryInbox(t, "append", func(_ *testing.T, in *inbox) {
		in.deliver("pay_1.csv", "ID\n1\n")
		other := maps.Clone(in.files)
		other["pattern"], other["directory"] = "*.csv", fmt.Sprint(other["directory"], "/")
		in.reads(in.report, object{"report_name": "other", "files": other})
		in.sync().succeeds()
		in.files["delete_after_load"] = true
		in.sync().fails(fault.Config, "pay_1.csv", "other")
		in.leaves("pay_1.csv")
		other["pattern"] = "time*.csv"
		in.sync().succeeds()
		in.leaves()
	})
}

// killed runs the tap to its end, deletes included, but lets the target store only some of its lines.
func (in *inbox) killed(dice *rand.Rand) {
	messages := in.slowly(6 * time.Second).succeeds().messages
	in.load(messages[:dice.IntN(len(messages)+1)], false)
}

func TestDropKilledAppendLosesNoRow(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		for seed := range uint64(8) {
			in, dice := newInbox(newPipeline(t, p.airbyte), "append", seed%4 == 0), rand.New(rand.NewPCG(seed, 0))
			in.files["delete_after_load"] = seed < 6
			var want []string
			for range 10 {
				for range 1 + dice.IntN(3) {
					id := fmt.Sprint(100 + len(want))
					in.deliver("pay_"+id, fmt.Sprintf("ID\n%sa\n%sb\n", id, id))
					want = append(want, id+"a", id+"b")
				}
				in.killed(dice)
			}
			in.sync().succeeds()
			in.holds("ID", want...)
		}
	})
}

func TestDropKilledResyncStillAcceptsADroppedColumn(t *testing.T) {
	in := inSingerInbox(t, "append")
	in.deliver("pay_1", "ID,Name\n1,Ada\n")
	in.deliver("pay_2", "ID\n2\n")
	in.sync().fails(fault.Drift)
	in.report["resync_id"] = "Name was removed"
	messages := in.slowly(time.Minute).succeeds().messages
	in.load(messages[:1+slices.IndexFunc(messages, func(m message) bool { return m.kind == "STATE" })], false)
	in.sync().succeeds()
	in.holds("ID|Name", "1|Ada", "2|")
}

func TestDropKilledSnapshotEndsAsTheNewestDelivery(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		in, dice := newInbox(newPipeline(t, false), []string{"replace", "latest"}[seed%2], false), rand.New(rand.NewPCG(seed, 0))
		in.files["delete_after_load"] = true
		for delivery := range 5 {
			id := fmt.Sprint(delivery)
			in.deliver("pay_"+id, fmt.Sprintf("ID\n%sa\n%sb\n", id, id))
			for range dice.IntN(3) {
				in.killed(dice)
			}
			in.sync().succeeds()
			in.holds("ID", id+"a", id+"b")
		}
		in.sync().succeeds()
		in.leaves("pay_4")
	}
}
