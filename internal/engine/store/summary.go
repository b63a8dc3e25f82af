package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/store/ledger"
)

// Summarise returns the totals of a run, which is unfinished if ended is zero.
func Summarise(id string, began, ended time.Time, good bool, t *Tally) ledger.Run {
	s := ledger.Run{
		ID: id, State: ledger.Unfinished, Began: began, Ended: ended,
		Seeds: t.Seeds, Queued: t.Queued, Done: t.Done, Broken: t.Broken,
		Items: t.Items, Dropped: t.Dropped, Duplicates: t.Duplicates,
		FailedItems: t.FailedItems, FailedDownloads: t.FailedFiles,
		Retries: t.Retries, Reused: t.Reused, Bytes: t.Bytes,
		Reasons: []ledger.Reason{}, Fields: []ledger.FieldFill{}, Unmatched: []string{},
	}
	if good {
		s.State = ledger.Good
	} else if !ended.IsZero() {
		s.State = ledger.Rejected
	}
	for reason, n := range t.Failed {
		s.Failed += n
		s.Reasons = append(s.Reasons, ledger.Reason{Outcome: "failed", Reason: reason, Count: n})
	}
	for reason, n := range t.Skipped {
		s.Skipped += n
		s.Reasons = append(s.Reasons, ledger.Reason{Outcome: "skipped", Reason: reason, Count: n, Example: t.Examples[reason]})
	}
	slices.SortFunc(s.Reasons, func(a, b ledger.Reason) int {
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Reason, b.Reason))
	})
	for _, name := range slices.Sorted(maps.Keys(t.Routes)) {
		route := t.Routes[name]
		for _, f := range route.Fields {
			s.Fields = append(s.Fields, ledger.FieldFill{
				Route: name, Name: f.Name, Filled: f.Filled, Items: route.Items, Rate: float64(f.Filled) / float64(route.Items), EmptyAt: f.EmptyAt,
			})
		}
	}
	s.Unmatched = append(s.Unmatched, t.Unmatched(nil)...)
	return s
}

// Unmatched returns the selectors that matched nothing. Pages that were unchanged
// or known are not parsed, and may be the ones where a selector matches; last,
// the tally of the last good run or nil, can rule that out for the former.
func (t *Tally) Unmatched(last *Tally) (selectors []string) {
	if t.Skipped[crawl.SkipKnown] > 0 {
		return nil
	}
	for _, selector := range slices.Sorted(maps.Keys(t.Matched)) {
		mayMatchUnparsed := t.Reused > 0 && (last == nil || last.Matched[selector])
		if !t.Matched[selector] && !mayMatchUnparsed {
			selectors = append(selectors, selector)
		}
	}
	return selectors
}
