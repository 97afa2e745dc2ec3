package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"tap-workday-raas/tap/workdaytest"
)

type column = workdaytest.Column

// A shape makes a report's columns from a seed. The first one is unique.
type shape func(seed uint64) []column

func workers(seed uint64) []column {
	// A fixed day, so that a seed gives the same bytes on any day.
	company := workdaytest.Company{Seed: seed, Workers: headlineRows, To: lastDay}
	columns := company.Reports()[0].Columns
	for i, c := range columns {
		if c.Type == workdaytest.RichText {
			columns[i].Type = workdaytest.Text // the Python tap fails on rich text
		}
	}
	return columns
}

func narrow(seed uint64) []column  { return mix(seed, 5, word, decimal, date, boolean) }
func wide(seed uint64) []column    { return mix(seed, 500, word, word, decimal, date, boolean) }
func numeric(seed uint64) []column { return mix(seed, 40, decimal, date, decimal, dateTime) }
func prose(seed uint64) []column   { return mix(seed, 5, paragraph) }

// identifiers hardly compress, so that a large archive does not hold a vast report.
func identifiers(seed uint64) []column { return mix(seed, 12, workdayID) }

// byWorkdayID has a key that is long and hardly compresses.
func byWorkdayID(seed uint64) []column {
	return mix(seed, 6, workdayID, word, decimal, date, boolean)[1:]
}

func sparse(seed uint64) []column {
	return mix(seed, 200, rarely(word), rarely(word), rarely(decimal), rarely(date), rarely(boolean))
}

func grouped(seed uint64) []column {
	return append(narrow(seed), column{
		Name: "Lines", Type: workdaytest.Group, Children: narrow(^seed),
		Size: func(i int) int { return randomFor(seed, i).IntN(201) },
	})
}

// A kind is a type of column, and a way to fill it.
type kind struct {
	typ  workdaytest.Type
	cell func(dst []byte, r *rand.Rand) []byte
}

// mix returns an ID column, and then the kinds in turn.
func mix(seed uint64, width int, kinds ...kind) []column {
	columns := []column{{Name: "ID", Cell: func(dst []byte, i int) []byte { return fmt.Appendf(dst, "%07d", i) }}}
	for n := range width - 1 {
		k, own := kinds[n%len(kinds)], randomFor(seed, n).Uint64()
		columns = append(columns, column{
			Name: fmt.Sprintf("Field_%d", n+1), Type: k.typ,
			Cell: func(dst []byte, i int) []byte { return k.cell(dst, randomFor(own, i)) },
		})
	}
	return columns
}

func randomFor(seed uint64, i int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(i))) }

var (
	lastDay = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	words   = []string{"Finance", "Regular", "São Paulo", "Senior Analyst", "Approved", "North America", "0042", "Zürich"}
	phrases = []string{
		"年次評価の面談を実施しました。", "绩效目标已经完成", "인사 평가 완료", `said "well done"`, `C:\Reviews\Final`,
		"\n", "\t", "— €2,000 —", "“on track”", "<p>next steps</p>", "🎉",
	}

	word = kind{workdaytest.Text, func(dst []byte, r *rand.Rand) []byte {
		return append(dst, words[r.IntN(len(words))]...)
	}}
	paragraph = kind{workdaytest.Text, func(dst []byte, r *rand.Rand) []byte {
		for range 10 + r.IntN(50) {
			dst = append(dst, phrases[r.IntN(len(phrases))]...)
		}
		return dst
	}}
	workdayID = kind{workdaytest.Text, func(dst []byte, r *rand.Rand) []byte {
		return fmt.Appendf(dst, "%016x%016x", r.Uint64(), r.Uint64())
	}}
	decimal = kind{workdaytest.Decimal, func(dst []byte, r *rand.Rand) []byte {
		return strconv.AppendFloat(dst, (r.Float64()-0.2)*1e6, 'f', r.IntN(7), 64)
	}}
	boolean = kind{workdaytest.Boolean, func(dst []byte, r *rand.Rand) []byte {
		return append(dst, "01"[r.IntN(2)])
	}}
	date     = moment(workdaytest.Date, time.DateOnly)
	dateTime = moment(workdaytest.DateTime, "2006-01-02T15:04:05.000-07:00")
)

func moment(typ workdaytest.Type, layout string) kind {
	const span = 30 * 365 * 24 * time.Hour
	return kind{typ, func(dst []byte, r *rand.Rand) []byte {
		return lastDay.Add(-time.Duration(r.Int64N(int64(span)))).In(workdaytest.Pacific()).AppendFormat(dst, layout)
	}}
}

func rarely(k kind) kind {
	return kind{k.typ, func(dst []byte, r *rand.Rand) []byte {
		if r.IntN(20) > 0 {
			return dst
		}
		return k.cell(dst, r)
	}}
}
