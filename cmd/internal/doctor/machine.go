package doctor

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/tap/diagnostics"
	"tap-workday-raas/tap/fault"
)

// mostSkew leaves room for a slow answer, and is well inside the five minutes that a JWT lasts.
const mostSkew = 2 * time.Minute

// checkRoom compares the temporary folder with the largest reports that may be held at once.
func checkRoom(exams []*exam, concurrency int) []Result {
	const check = "room"
	free, err := diagnostics.CheckSpoolDirectory()
	if err != nil {
		return []Result{failed(check, fault.From(err))}
	}
	var sizes []uint64
	for _, e := range exams {
		sizes = append(sizes, uint64(e.held))
	}
	slices.Sort(sizes)
	var need uint64
	for _, size := range sizes[max(0, len(sizes)-concurrency):] {
		need += size
	}
	detail := fmt.Sprintf("%s free in %s", humanize.Bytes(free), os.TempDir())
	if need > 0 {
		detail += ", and a sync holds up to " + humanize.Bytes(need)
	}
	if need > free {
		return []Result{failed(check, fault.Disk.Errorf("%s", detail))}
	}
	return []Result{{Check: check, Status: Pass, Detail: detail}}
}

// checkClock has no result if no tenant has told its time.
func checkClock(exams []*exam) []Result {
	const check = "clock"
	at := slices.IndexFunc(exams, func(e *exam) bool { return e.Ahead != nil })
	if at < 0 {
		return nil
	}
	ahead, side := exams[at].Ahead.Truncate(time.Second), "ahead of"
	if ahead.Abs() <= mostSkew {
		return []Result{{Check: check, Status: Pass, Detail: fmt.Sprintf("within %s of the tenant's", ahead.Abs()+time.Second)}}
	}
	if ahead < 0 {
		side = "behind"
	}
	return []Result{{
		Check: check, Status: Warn,
		Detail: fmt.Sprintf("this machine's clock is %s %s the tenant's, which can hold back recent changes and spoil a JWT login", ahead.Abs(), side),
		Fix:    "turn on time synchronisation (NTP) on this machine",
	}}
}
