package raas

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/row"
	"tap-workday-raas/tap/source/raas/plan"
	"tap-workday-raas/tap/workday"
)

// requester turns a range into requests: one for each value of the partition.
type requester struct {
	prompts
	values      []string // of the partition; nil in a dry run if a report would have to list them
	url         config.ReportURL
	remote      workday.Report
	fetcher     *fetch.Fetcher
	encoder     *row.Encoder
	hasKey      bool // the encoder tells rows apart by a key, not by all their cells
	concurrency int
	now         time.Time

	answered func() // if set, is called as each response begins
}

func (s *raas) newRequester(ctx context.Context, encoder *row.Encoder, dryRun bool) (q requester, err error) {
	q = requester{
		url: s.report.URL, remote: s.settings.Client.Report(s.report.URL, s.in.Fetcher),
		fetcher: s.in.Fetcher, encoder: encoder, concurrency: s.settings.Concurrency, now: s.now(),
	}
	q.prompts, err = s.prompts()
	switch partition := s.report.Partition; {
	case err != nil || partition == nil:
	case partition.ValuesFrom == nil || dryRun:
		q.values = partition.Values
	default:
		q.values, err = readValues(ctx, s.settings.Client, *partition.ValuesFrom, s.in.Fetcher)
		err = fault.Within("values_from", err)
	}
	return q, err
}

// parallelRanges is how many ranges fill the config's concurrency.
func (q requester) parallelRanges() int {
	requests := max(1, len(q.values))
	return (q.concurrency + requests - 1) / requests
}

// only narrows the partition to the values at these places.
func (q requester) only(places ...int) requester {
	if q.values != nil {
		q.values = pick(q.values, places)
	}
	return q
}

// first narrows the partition to its first n values.
func (q requester) first(n int) requester {
	q.values = q.values[:min(n, len(q.values))]
	return q
}

func pick[S ~[]E, E any](all S, places []int) (some S) {
	for _, i := range places {
		some = append(some, all[i])
	}
	return some
}

// busiest gives the number of the partition value that has the most rows in an answer.
func busiest(all fetch.Extracts) (value int) {
	for i, e := range all {
		if e.Rows > all[value].Rows {
			value = i
		}
	}
	return value
}

// requests lists the prompts of each request for a range.
func (q requester) requests(r plan.Range) [][]config.Prompt {
	shared := slices.Concat(q.fixed, q.dates.Fill(r))
	if q.partition == "" {
		return [][]config.Prompt{shared}
	}
	values := q.values
	if values == nil {
		values = []string{"EACH_VALUE"}
	}
	var each [][]config.Prompt
	for _, value := range values {
		each = append(each, slices.Concat(shared, []config.Prompt{{Name: q.partition, Value: value}}))
	}
	return each
}

func (q requester) urls(ranges []plan.Range) (urls []string) {
	for _, r := range ranges {
		for _, prompts := range q.requests(r) {
			urls = append(urls, q.url.With(prompts))
		}
	}
	return urls
}

// parts names a partition's value by its number, since the value may be another report's cell.
func (q requester) parts(r plan.Range, label string, tries fetch.Tries) (parts []fetch.Part) {
	for i, prompts := range q.requests(r) {
		part := q.remote.Part(prompts)
		if part.Label, part.Tries = label, tries; q.partition != "" {
			part.Label = strings.TrimPrefix(fmt.Sprintf("%s, partition value %d", label, i+1), ", ")
		}
		if open := part.Open; q.answered != nil {
			part.Open = func(ctx context.Context) (body io.ReadCloser, err error) {
				if body, err = open(ctx); err == nil {
					q.answered()
				}
				return body, err
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func (q requester) all(ctx context.Context, parts []fetch.Part) (fetch.Extracts, error) {
	return q.fetcher.All(ctx, parts, q.encoder, q.concurrency)
}

// fetch reads a range. A divisible one, which the caller can cut or postpone, counts as
// too large if it keeps failing while the tenant answers a tiny request.
func (q requester) fetch(ctx context.Context, r plan.Range, label string, divisible bool) (fetch.Extracts, error) {
	if !divisible {
		return q.all(ctx, q.parts(r, label, fetch.Usual))
	}
	parts := q.parts(r, label, fetch.Few)
	all, err := q.all(ctx, parts)
	if !isPassingFault(err) || !q.fetcher.Retries() {
		return all, err
	}
	if _, err := q.first(1).hasRows(ctx, plan.Range{From: q.now, To: q.now}, fetch.Usual); err != nil {
		return nil, err
	}
	if all, err = q.all(ctx, parts); isPassingFault(err) {
		return nil, fault.TooLarge.Errorf("%s, again and again", fault.From(err).Cause)
	}
	return all, err
}

func isPassingFault(err error) bool { return errors.Is(err, fault.Server) || errors.Is(err, fault.Cut) }

// tooMuch says whether a smaller request might succeed.
func tooMuch(err error) bool { return errors.Is(err, fault.TooLarge) || errors.Is(err, fault.Timeout) }

// hasRows reads no more of a range than its first rows.
func (q requester) hasRows(ctx context.Context, r plan.Range, tries fetch.Tries) (bool, error) {
	parts := q.parts(r, "", tries)
	for i := range parts {
		parts[i].Enough = 1
	}
	all, err := q.fetcher.All(ctx, parts, row.NewEncoder(row.Layout{}), q.concurrency)
	if errors.Is(err, fault.TooLarge) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	defer all.Close()
	rows, _ := all.Size()
	return rows > 0, nil
}

// endsRun says whether the failure of a test is one that any other request would meet too.
func endsRun(err error) bool {
	return slices.ContainsFunc(
		[]error{context.Canceled, fault.Cancelled, fault.Login, fault.TokenNotSaved, fault.Maintenance, fault.Throttled, fault.Disk},
		func(fatal error) bool { return errors.Is(err, fatal) })
}
