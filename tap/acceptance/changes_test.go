package acceptance

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

// feed is a timesheet of the rows T1 to T30 that sends only its changes. It is read whole in every run.
type feed struct {
	*timesheet
	store string
}

func (p *pipeline) addChangeStore() (folder string) {
	folder = filepath.Join(p.dir, "changes")
	p.config["change_store"], p.config["hash_key"] = object{"url": folder}, "a secret of the test"
	return folder
}

func newFeed(p *pipeline) *feed {
	f := &feed{newTimesheet(p, sim.DateTime), p.addChangeStore()}
	f.set(object{"send": "changes", "start_prompt": nil, "end_prompt": nil, "start_date": nil})
	f.fill(30, oneDay)
	return f
}

func onFeed(t *testing.T, test func(t *testing.T, f *feed)) {
	t.Helper()
	inBothProtocols(t, func(t *testing.T, p *pipeline) { test(t, newFeed(p)) })
}

// skew sets the tap's clock apart from the tenant's.
func (f *feed) skew(by time.Duration) { f.now = func() time.Time { return f.tenant.Now().Add(by) } }

// refuseWholeReads has the tenant answer only the requests of an increment, or all again.
func (f *feed) refuseWholeReads(refuse bool) {
	f.tenant.OnRequest(func(r sim.Request) sim.Fault {
		if refuse && r.Kind == sim.Data && r.Prompts["From"] < "2026-02-15" {
			return sim.Status(400)
		}
		return nil
	})
}

// sendsIncrementInstead requires a run whose whole read fails, and which then sends a row that has just changed.
func (f *feed) sendsIncrementInstead() {
	f.t.Helper()
	f.later(time.Hour)
	f.put("T1", 1000, f.tenant.Now())
	f.refuseWholeReads(true)
	defer f.refuseWholeReads(false)
	if r := f.sync().says("the snapshot failed"); !slices.Contains(f.table("hours", "ID", "Hours"), "T1|1000") {
		f.t.Fatalf("the warehouse lacks the increment, which held %v\n%s", r.feedOf("hours", "ID"), r.log())
	}
}

func (f *feed) byDate() { f.set(object{"start_prompt": "From", "end_prompt": "To"}) }

// change gives a row new hours, and leaves its date.
func (f *feed) change(id string, hours int) {
	f.edit(func(r *sim.Report) {
		r.Rows[slices.IndexFunc(r.Rows, func(row sim.Row) bool { return row["ID"] == id })]["Hours"] = hours
	})
}

// feedOf lists a run's records by one column, in order. A delete record has a minus before it.
func (r *result) feedOf(stream, column string) (records []string) {
	for _, m := range r.of("RECORD", stream) {
		if id := m.record.Get(column).String(); m.deletes() {
			records = append(records, "-"+id)
		} else {
			records = append(records, id)
		}
	}
	slices.Sort(records)
	return records
}

// sends requires a run an hour later that succeeds with exactly these records.
func (f *feed) sends(records ...string) *result {
	f.t.Helper()
	f.later(time.Hour)
	r := f.sync().succeeds()
	if got := r.feedOf("hours", "ID"); !slices.Equal(got, records) {
		f.t.Fatalf("sent %v, want %v\n%s", got, records, r.log())
	}
	return r
}

// sendsAll requires a run that sends every row and these deletes, and leaves the table right.
func (f *feed) sendsAll(job tap.Job, deletes ...string) *result {
	f.t.Helper()
	f.later(time.Hour)
	r := f.sync(job).succeeds()
	want := slices.Clone(deletes)
	for _, row := range f.tenant.Report("Hours").Rows {
		want = append(want, fmt.Sprint(row["ID"]))
	}
	if slices.Sort(want); !slices.Equal(r.feedOf("hours", "ID"), want) {
		f.t.Fatalf("sent %v, want %v\n%s", r.feedOf("hours", "ID"), want, r.log())
	}
	f.holds(f.source()...)
	return r
}

func (f *feed) files() []string {
	paths, err := filepath.Glob(filepath.Join(f.store, "*", "0*"))
	f.must(err)
	return paths
}

func (r *result) counted(want string) {
	r.t.Helper()
	at := slices.IndexFunc(r.events, func(e event.Event) bool { return e.Name == event.ReportCompleted })
	if got := r.events[at].Changes.String(); got != want {
		r.t.Errorf("the counts are %q, want %q", got, want)
	}
}

func TestOnlyNewChangedAndDeletedRowsAreSent(t *testing.T) {
	onFeed(t, func(t *testing.T, f *feed) {
		first := f.sendsAll(tap.Job{})
		f.activates(first, true)
		f.activates(f.sends(), false)

		f.change("T1", 100)
		f.put("T31", 31, f.tenant.Now())
		f.remove("T2")
		r := f.sends("-T2", "T1", "T31")
		r.counted("30 read, 1 new, 1 changed, 1 deleted, 28 unchanged")
		f.activates(r, false)
		f.holds(f.source()...)

		marker := map[bool]string{false: "_sdc_deleted_at", true: "_ab_cdc_deleted_at"}[f.airbyte]
		records := r.of("RECORD", "hours")
		gone := records[0].record // before the rows
		at := gone.Get("_extracted_at").Str
		if want := fmt.Sprintf(`{"ID":"T2","Hours":null,"Updated":null,"_extracted_at":%q,"_deleted_at":%[1]q,%q:%[1]q}`, at, marker); gone.Raw != want {
			t.Errorf("the delete record is %s, want %s", gone.Raw, want)
		}
		if live := first.of("RECORD", "hours")[1].record; at <= live.Get("_extracted_at").Str || !strings.HasSuffix(live.Raw, fmt.Sprintf(`"_deleted_at":null,%q:null}`, marker)) {
			t.Errorf("a live row is %s, and the delete is of %s", live.Raw, at)
		}

		f.sends()
		f.put("T2", 2, f.tenant.Now())
		f.sends("T2").counted("31 read, 1 new, 0 changed, 0 deleted, 30 unchanged")
		f.sends()
		f.holds(f.source()...)
		if files := f.files(); len(files) != 1 {
			t.Errorf("the store keeps %v, want only its last generation", files)
		}
	})
}

func TestRowsOfARunWhoseStateWasLostAreSentAgainEvenIfTheyChangeBack(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.sendsAll(tap.Job{})
		stored, row := maps.Clone(f.state), f.tenant.Report("Hours").Rows[1]
		f.change("T1", 100)
		f.remove("T2")
		f.put("T31", 31, f.tenant.Now())
		f.sends("-T2", "T1", "T31")

		f.state = stored
		f.change("T1", 1)
		f.edit(func(r *sim.Report) { r.Put("ID", row) })
		f.remove("T31")
		f.sends("-T31", "T1", "T2")
		f.holds(f.source()...)
		f.sends()
	})
}

func TestAKeyStaysUnknownUntilAReadHoldsOrRemovesIt(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.byDate()
		f.sendsAll(tap.Job{})
		f.later(time.Hour)
		f.sync(tap.Job{From: f.moment("2026-02-27"), To: f.moment("2026-02-28")}).succeeds().counted("2 read, 0 new, 2 changed, 0 deleted, 0 unchanged")
		f.remove("T2")
		f.put("T31", 31, f.tenant.Now())
		f.sends("T31")
		f.sends()
		f.later(oneDay)
		f.sends("-T2", "T3")
		f.holds(f.source()...)
	})
}

func TestWithoutAStateThatFitsEveryRowIsSentAndTheDeletesToo(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(f *feed) tap.Job{
		"no state": func(f *feed) tap.Job { clear(f.state); return tap.Job{} },
		"a resync": func(*feed) tap.Job { return resyncHours },
		"an old state": func(f *feed) tap.Job {
			old := maps.Clone(f.state)
			for hours := range 2 {
				f.put("T1", 100+hours, f.tenant.Now())
				f.sends("T1")
			}
			f.state = old
			return tap.Job{}
		},
		"a resync whose state was lost": func(f *feed) tap.Job {
			old := maps.Clone(f.state)
			f.sendsAll(resyncHours)
			f.state = old
			return tap.Job{}
		},
		"a state from send: all": func(f *feed) tap.Job {
			f.set(object{"send": "all"})
			f.sync().succeeds()
			f.set(object{"send": "changes"})
			return tap.Job{}
		},
	} {
		t.Run(name, func(t *testing.T) {
			onFeed(t, func(_ *testing.T, f *feed) {
				f.byDate()
				f.ignoresActivation = true
				f.sendsAll(tap.Job{})
				job := lose(f)
				f.remove("T2")
				f.activates(f.sendsAll(job, "-T2"), true)
				f.sends()
			})
		})
	}
}

func TestAClockThatIsSetBackLosesNoChange(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.dropsStale = true
		f.skew(30 * oneDay)
		f.sendsAll(tap.Job{})
		f.skew(0)
		f.change("T1", 100)
		f.remove("T2")
		f.sends("-T2", "T1")
		f.holds(f.source()...)

		clear(f.state)
		f.change("T1", 200)
		f.sendsAll(tap.Job{}, "-T2")
	})
}

func TestAnActivationIsMadeUpForIfItsReadFailed(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(f *feed){
		"the setting is turned on": func(f *feed) {
			f.set(object{"send": "all"})
			f.sync().succeeds()
			f.set(object{"send": "changes"})
		},
		"the state of a resync is lost": func(f *feed) {
			f.sendsAll(tap.Job{})
			old := maps.Clone(f.state)
			f.sendsAll(resyncHours)
			f.state = old
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFeed(newPipeline(t, false))
			f.byDate()
			f.dropsStale = true
			before(f)
			f.remove("T2")
			f.sendsIncrementInstead()
			f.activates(f.sync().succeeds(), true)
			f.holds(f.source()...)
			f.activates(f.sends(), false)
		})
	}
}

// Airbyte drops a column from the table as soon as it is deselected.
func TestAColumnThatComesBackIsSentForEveryRow(t *testing.T) {
	t.Parallel()
	for _, wholeReadFails := range []bool{false, true} {
		t.Run(fmt.Sprint(wholeReadFails), func(t *testing.T) {
			onFeed(t, func(_ *testing.T, f *feed) {
				f.byDate()
				f.discover()
				f.sendsAll(tap.Job{})
				f.deselect("hours", "Updated")
				f.sends()
				if f.discover(); wholeReadFails {
					f.sendsIncrementInstead()
					f.change("T1", 1)
				}
				f.sendsAll(tap.Job{})
				f.sends()
			})
		})
	}
}

func TestTwoPipelinesThatShareAStoreBothGetEveryDelete(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		first, second := f.warehouse, newWarehouse()
		f.sendsAll(tap.Job{})
		f.warehouse, second.ignoresActivation = second, true
		f.sendsAll(tap.Job{})

		f.remove("T2")
		f.warehouse = first
		f.sendsAll(tap.Job{}, "-T2").says("two pipelines share the store")
		f.sends()
		f.sends()
		f.warehouse = second
		f.sendsAll(tap.Job{}, "-T2")
	})
}

func TestAWholeReadCountsTheChangesThatIncrementsMissed(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.byDate()
		f.sendsAll(tap.Job{})
		f.change("T10", 100)
		f.remove("T11")
		f.sends()
		f.later(oneDay)
		f.put("T12", 100, f.tenant.Now())
		f.sends("-T11", "T10", "T12").counted("29 read, 0 new, 2 changed, 1 deleted, 27 unchanged; the date filter had missed 2 changes")
	})
}

func TestAReadOfSeveralRequestsDeletesAKeyOnlyWhenTheNextLacksItToo(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.set(object{"partition": object{"prompt": "Team!WID", "values": []string{"a", "b"}}})
		team := func(id string, teams ...string) { f.put(id, 1, rfc3339("2026-01-01T00:00:00Z"), teams...) }
		f.edit(func(r *sim.Report) { r.Rows = nil })
		for _, id := range []string{"A", "B", "C"} {
			team(id, "a")
		}
		f.sendsAll(tap.Job{})
		team("A")
		team("B")
		f.sends().says("2 rows that this read lacks")
		team("A", "b")
		f.sends("-B")
		team("A")
		f.sends()
		f.sends("-A")
	})
}

func TestChangedColumnsOrHashingSendEveryRow(t *testing.T) {
	t.Parallel()
	f := newFeed(newPipeline(t, false))
	f.sendsAll(tap.Job{})
	f.edit(func(r *sim.Report) { r.Columns = append(r.Columns, sim.Column{Name: "Empty"}) })
	f.sendsAll(tap.Job{})
	f.set(object{"hash_columns": "Updated"})
	f.sendsAll(resyncHours)
	f.sends()

	f.set(object{"hash_columns": "ID"})
	f.remove("T17")
	if r := f.sync(resyncHours).succeeds(); strings.Contains(r.stdout, `"T1`) || len(f.tables["hours"]) != 29 {
		t.Errorf("a key that is now hashed left in clear, or the table has %d rows:\n%s", len(f.tables["hours"]), r.stdout)
	}
}

func TestKeysThatAWarehouseTakesAsEqualAreOneRow(t *testing.T) {
	onFeed(t, func(t *testing.T, f *feed) {
		f.set(object{"key_properties": []string{"ID", "Hours"}})
		f.edit(func(r *sim.Report) { r.Rows = []sim.Row{{"ID": "a\n\"b", "Hours": "1.50"}, {"ID": "c", "Hours": "2"}} })
		f.sync().succeeds()
		f.set(object{"key_properties": []string{"Hours", "ID"}})
		f.change("c", 2)
		f.edit(func(r *sim.Report) { r.Rows = []sim.Row{{"ID": "c", "Hours": "2.00"}} })
		r := f.sends("-a\n\"b", "c")
		if gone := r.of("RECORD", "hours")[0].record; gone.Get("Hours").Raw != "1.50" {
			t.Errorf("the delete record is %s, want the key as it was sent", gone.Raw)
		}
	})
}

func TestAReportWithNoKeyOfItsOwnSendsChangesByRowHash(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.set(object{"key_properties": nil})
		f.sync().fails(fault.KeyNeeded, "_row_hash").sendsNothing("hours")
		f.set(object{"key_properties": "_row_hash"})
		f.catalog = nil
		rows := func(ids ...string) {
			f.edit(func(r *sim.Report) {
				for r.Rows = nil; len(ids) > 0; ids = ids[1:] {
					r.Rows = append(r.Rows, sim.Row{"ID": ids[0], "Hours": 1})
				}
			})
		}
		rows("A", "A", "B")
		f.sends("A", "A", "B")
		rows("C", "A", "A", "A")
		f.sends("-", "A", "C")
		f.holds(f.source()...)
	})
}

func TestAFailedOrDoubtfulReadDeletesNothing(t *testing.T) {
	onFeed(t, func(_ *testing.T, f *feed) {
		f.sendsAll(tap.Job{})
		all := f.tenant.Report("Hours").Rows
		f.edit(func(r *sim.Report) { r.Rows = nil })
		f.set(object{"min_rows": nil})
		f.sync().fails(fault.Shrunk).sendsNothing("hours")
		f.edit(func(r *sim.Report) { r.Rows = all })
		f.sends()

		f.byDate()
		f.set(object{"full_refresh_every": "never"})
		f.remove("T2")
		f.sends().says("no row is removed")
	})
}

func TestAnUnusableStoreStopsTheReportUntilAResync(t *testing.T) {
	t.Parallel()
	damage := func(f *feed, at int, how func(content []byte) []byte) {
		content, err := os.ReadFile(f.files()[at])
		f.must(err)
		f.must(os.WriteFile(f.files()[at], how(content), 0o600))
	}
	for cause, spoil := range map[string]func(f *feed){
		"is empty":                func(f *feed) { f.must(os.RemoveAll(f.store)) },
		"is older than the state": func(f *feed) { f.must(os.Remove(f.files()[1])) },
		"another hash_key":        func(f *feed) { f.config["hash_key"] = "another secret" },
		"has a damaged file":      func(f *feed) { damage(f, 1, func(b []byte) []byte { b[len(b)-20]++; return b }) },
		"damaged":                 func(f *feed) { damage(f, 0, func(b []byte) []byte { return b[:len(b)/2] }) },
	} {
		t.Run(cause, func(t *testing.T) {
			onFeed(t, func(_ *testing.T, f *feed) {
				f.sendsAll(tap.Job{})
				spoil(f)
				f.change("T1", 100)
				f.sync().fails(fault.Store, cause, "resync").sendsNothing("hours")
				f.sendsAll(resyncHours)
				f.sends()
			})
		})
	}
}

func TestAnOverlappingRunIsStoppedAndAKilledOneBlocksNothing(t *testing.T) {
	onFeed(t, func(t *testing.T, f *feed) {
		f.sendsAll(tap.Job{})
		f.change("T1", 100)
		ctx, kill := context.WithCancel(t.Context())
		var overlapping *result
		f.extract(ctx, targetFunc(func(line []byte) error {
			if overlapping == nil && strings.Contains(string(line), `"RECORD"`) {
				overlapping = f.extract(t.Context(), io.Discard)
				kill()
			}
			return nil
		}))
		overlapping.fails(fault.StoreUnavailable, "another run").sendsNothing("hours")
		f.sends("T1")
	})
}

func TestLookingAtAReportLeavesItsStoreAlone(t *testing.T) {
	onFeed(t, func(t *testing.T, f *feed) {
		f.sendsAll(tap.Job{})
		f.remove("T2")
		before := f.files()
		_, err := f.tap(nil).DryRun(t.Context(), tap.Job{Resync: []string{"hours"}})
		f.must(err)
		f.must(f.tap(nil).Check(t.Context()))
		if f.airbyte {
			entry := maps.Clone(f.entry("hours"))
			f.entry("hours")["sync_mode"], f.entry("hours")["destination_sync_mode"] = "full_refresh", "overwrite"
			if r := f.extract(t.Context(), nil).succeeds(); len(r.feedOf("hours", "ID")) != 29 {
				t.Errorf("a full refresh sent %v", r.feedOf("hours", "ID"))
			}
			maps.Copy(f.entry("hours"), entry)
		}
		if after, _ := filepath.Glob(filepath.Join(f.store, "*", "[^l]*")); !slices.Equal(after, before) {
			t.Errorf("the store had %v, and has %v", before, after)
		}
		f.sends("-T2")
	})
}

func TestTheStoreIsPrivateAndHoldsNoValueInClear(t *testing.T) {
	t.Parallel()
	f := newFeed(newPipeline(t, false))
	f.put("a key that must not show", 1, f.tenant.Now())
	f.sendsAll(tap.Job{})
	for _, path := range append(f.files(), f.store) {
		content, _ := os.ReadFile(path)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 || strings.Contains(string(content), "must not show") {
			t.Errorf("%s is open to others, or not encrypted (%v)", path, err)
		}
	}
}

func TestAirbyteNeedsTheDeleteMarkerInItsCatalog(t *testing.T) {
	t.Parallel()
	f := newFeed(newPipeline(t, true))
	f.discover()
	f.deselect("hours", "_ab_cdc_deleted_at")
	f.sync().fails(fault.Catalog, "_ab_cdc_deleted_at", "refresh").sendsNothing("hours")
}

func TestAnAirbyteStreamThatAppendsGetsDeletesByDefault(t *testing.T) {
	t.Parallel()
	f := newFeed(newPipeline(t, true))
	f.byDate()
	f.discover()
	f.entry("hours")["destination_sync_mode"] = "append"
	f.sendsAll(tap.Job{})
	f.remove("T2")
	f.later(oneDay)
	f.sends("-T2")
}

func TestASnapshotOfFilesSendsOnlyChanges(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"replace", "latest"} {
		t.Run(mode, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				in := newInbox(p, mode, false)
				in.report["send"] = "changes"
				p.addChangeStore()
				in.deliver("pay1.csv", "ID,Pay\nA,1\nB,2\nC,3\n")
				in.sync().succeeds()
				in.take("pay1.csv")
				in.deliver("pay2.csv", "ID,Pay\nA,1\nC,4\n")
				if got := in.sync().succeeds().feedOf("pay", "ID"); !slices.Equal(got, []string{"-B", "C"}) {
					t.Errorf("sent %v", got)
				}
			})
		})
	}
}
