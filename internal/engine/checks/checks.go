// Package checks judges a finished run, by the rules in docs/guarantees.md. It
// works on any [store.History], and sorts in temporary files what would not fit
// in memory.
//
// pages.go sets each page of the last good run beside what became of it now,
// and gaps.go collects the places that this run could not read. From those,
// fate.go decides whether an item that was not seen again is gone or unknown.
// figures.go compares counts and fill rates, for the job and for each site.
// notes.go holds what one good run tells the next.
package checks

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
)

// Config says what a run is judged by. Most of it is as trawl.Options describes.
type Config struct {
	Require    []string
	MinItems   int
	MaxUnknown int // in percent of the last good run's items; negative for no limit
	Accept     bool

	// Key names the fields that identify an item, if any do. FetchTimes are the
	// fields that are not compared.
	Key, FetchTimes []string
	ListChanges     bool

	// Version identifies how pages are read.
	Version string
	// Limits holds the limits that are set, by the reason of their skips.
	Limits map[string]int
	// Unordered says that timing decides which page comes first.
	Unordered bool

	// NeedsItems makes a run fail if it finds nothing.
	NeedsItems bool
	// Partial says that the run was not meant to meet every item again.
	Partial bool
	// Incremental says that every run is partial, so items need not be carried over.
	Incremental bool
	// BySite says that the output of one site can be kept while the rest is replaced.
	BySite bool
}

// CanFail reports whether a run that finds items could fail a check.
func (c *Config) CanFail(run *store.Run) bool {
	return len(c.Require) > 0 || c.MinItems > 0 || run.Last != nil && !c.Accept
}

// A Verdict is how a run was judged. It must be closed.
type Verdict struct {
	// Passed says that the outputs may be replaced, but for those of KeptSites.
	Passed bool
	// KeptSites are the sites whose earlier output must stay, if it is by site.
	KeptSites []string

	// FailedChecks says why an output may not be replaced, a line each, and
	// Doubts what is wrong but does not stand in its way.
	FailedChecks, Doubts []string
	// Unknown counts the last good run's items that were neither seen nor found to be gone.
	Unknown int

	// Replacements are to be applied to the run's items.
	Replacements *store.Replacements

	comparison *comparison // nil if the store keeps no history
}

// Judge judges a run whose queue is empty, and leaves its notes in the store.
// Judging it again gives the same verdict.
func Judge(ctx context.Context, config *Config, st store.Store, run *store.Run) (*Verdict, error) {
	v := &Verdict{}
	history, ok := st.(store.History)
	if !ok {
		v.FailedChecks = config.unmetRequirements(run.Tally, nil)
		v.Passed = len(v.FailedChecks) == 0
		return v, nil
	}
	current, last := history.Logs(ctx)
	v.comparison = newComparison(config, current, last)
	next := &summary{Version: config.Version, Limits: config.Limits, Unordered: config.Unordered}
	err := v.comparison.judge(v, next)
	if err == nil {
		err = history.SetNotes(ctx, v.comparison.nextNotes(next))
	}
	if err != nil {
		v.Close()
		return nil, fmt.Errorf("judge the run: %w", err)
	}
	return v, nil
}

// Changes yields a record for each item that was added or changed, and then for
// each that is gone. Both come in the order of their keys.
func (v *Verdict) Changes() iter.Seq2[components.Record, error] {
	return store.Sequence(v.comparison.listChanges)
}

// Gone yields the items of the last good run that are gone. Without a key,
// those are the items of the pages that are.
func (v *Verdict) Gone() iter.Seq2[store.Logged, error] {
	return store.Sequence(func(yield func(store.Logged) bool) error {
		if v.comparison == nil {
			return nil
		}
		return v.comparison.listGone(yield)
	})
}

// Close removes the temporary files.
func (v *Verdict) Close() {
	v.Replacements.Close()
	if v.comparison != nil {
		v.comparison.close()
	}
}

// unmetRequirements says which of the checks that need no earlier run have failed. best
// holds the figures of earlier runs, if there are any.
func (c *Config) unmetRequirements(now *store.Tally, best *figures) (failed []string) {
	switch {
	case now.Items < int64(c.MinItems):
		failed = append(failed, fmt.Sprintf("at least %d items are required, but the run has %d", c.MinItems, now.Items))
	case c.NeedsItems && best == nil && len(c.Require) == 0 && foundNothing(now):
		failed = append(failed, "at least one item is required, but no page gave any")
	}
	all := figuresOf(now, slices.Sorted(maps.Keys(now.Routes))...)
	for _, name := range c.Require {
		f, items := all.field(name), itemsThatNeed(now, name)
		switch {
		case now.Items == 0 && c.Partial:
		case now.Items == 0:
			failed = append(failed, fmt.Sprintf("field %s is required, but there are no items", name))
		case f.Filled < items:
			failed = append(failed, fmt.Sprintf("field %s is required, but is empty in %d of %d items%s", name, items-f.Filled, items, asAt(f.EmptyAt)))
		case f.Zeros == items || f.Zeros > 0 && best != nil && best.field(name).neverZero():
			failed = append(failed, fmt.Sprintf("field %s is required, but is 0 in %d of %d items%s", name, f.Zeros, items, asAt(f.ZeroAt)))
		}
	}
	return failed
}

// itemsThatNeed returns how many items must have a required field: all, or in
// a crawl of several types, those of the types that have it.
func itemsThatNeed(t *store.Tally, field string) (items int64) {
	for name, group := range t.Routes {
		has := slices.ContainsFunc(group.Fields, func(f store.FieldTally) bool { return f.Name == field })
		if has || !store.IsOfKind(name) {
			items += group.Items
		}
	}
	return cmp.Or(items, t.Items)
}

// foundNothing reports whether pages were read, and none had an item of any kind.
func foundNothing(t *store.Tally) bool {
	return t.Done > 0 && t.Items+t.Dropped+t.Duplicates+t.FailedItems == 0
}

func asAt(url string) string {
	if url == "" {
		return ""
	}
	return ", as at " + url
}
