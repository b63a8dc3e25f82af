package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/store/ledger"
)

// Summary returns the run's totals.
func (r *SavedRun) Summary() ledger.Run {
	t := r.Tally
	s := ledger.Run{
		ID: r.ID, State: ledger.Unfinished, Began: r.Began, Ended: r.Ended,
		Seeds: t.Seeds, Queued: t.Queued, Done: t.Done, Broken: t.Broken,
		Items: t.Items, Dropped: t.Dropped, Duplicates: t.Duplicates,
		FailedItems: t.FailedItems, FailedDownloads: t.FailedFiles,
		Retries: t.Retries, Reused: t.Reused, Bytes: t.Bytes,
		Reasons: []ledger.Reason{}, Fields: []ledger.FieldFill{}, Unmatched: []string{},
	}
	if r.Good {
		s.State = ledger.Good
	} else if r.Finished() {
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
