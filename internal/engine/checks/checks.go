// Package checks judges the data of a finished run.
package checks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

// Config is the checks that a user has asked for, as trawl.Options describes them.
type Config struct {
	Require  []string
	MinItems int
	Accept   bool
	Job      string
}

// CanFail reports whether the run could fail a check.
func (c Config) CanFail(run *store.Run) bool {
	return len(c.Require) > 0 || c.MinItems > 0 || run.Last != nil && !c.Accept
}

// Failures says what is wrong with a finished run's data, a line each.
func (c Config) Failures(run *store.Run) (failed []string) {
	now := run.Tally
	if now.Items < int64(c.MinItems) {
		failed = append(failed, fmt.Sprintf("at least %d items are required, but the run has %d", c.MinItems, now.Items))
	}
	for _, name := range c.Require {
		all := store.FieldTally{}
		for _, route := range now.Routes {
			f, _ := field(route, name)
			all.Filled += f.Filled
			all.EmptyAt = max(all.EmptyAt, f.EmptyAt)
		}
		if now.Items == 0 {
			failed = append(failed, fmt.Sprintf("field %s is required, but there are no items", name))
		} else if all.Filled < now.Items {
			failed = append(failed, fmt.Sprintf("field %s is required, but is empty in %d of %d items%s",
				name, now.Items-all.Filled, now.Items, asAt(all.EmptyAt)))
		}
	}
	if run.Last == nil || c.Accept {
		return failed
	}
	// Other seeds may rightly give fewer items, but hardly emptier ones.
	sameJob := now.SameJob(c.Job, run.Last, run.LastName)
	if sameJob && countCollapsed(run.Last.Items, now.Items) {
		failed = append(failed, fmt.Sprintf("the items fell from %d to %d", run.Last.Items, now.Items))
		sameJob = false // that says it for the routes too
	}
	for _, name := range slices.Sorted(maps.Keys(run.Last.Routes)) {
		failed = append(failed, collapses(name, run.Last.Routes[name], cmp.Or(now.Routes[name], &store.RouteTally{}), sameJob)...)
	}
	return failed
}

// collapses compares one route's items with those of the last good run.
func collapses(route string, last, now *store.RouteTally, count bool) (found []string) {
	if route != "" {
		route = " on route " + route
	}
	// A site that is down is reported as failures, and does not hold back the others.
	if count && now.Failed == 0 && countCollapsed(last.Items, now.Items) {
		found = append(found, fmt.Sprintf("the items%s fell from %d to %d", route, last.Items, now.Items))
	}
	for _, was := range last.Fields {
		if is, ok := field(now, was.Name); ok && rateCollapsed(was.Filled, last.Items, is.Filled, now.Items) {
			found = append(found, fmt.Sprintf("field %s%s was filled in %d of %d items and is now in %d of %d%s",
				was.Name, route, was.Filled, last.Items, is.Filled, now.Items, asAt(is.EmptyAt)))
		}
	}
	return found
}

// significant is how many standard deviations set a fall apart from chance,
// which is what spares small jobs.
const significant = 3

// countCollapsed reports a fall to nothing, or by more than half.
func countCollapsed(last, now int64) bool {
	return now == 0 && last > 0 || 2*now < last && float64(last-now) > significant*math.Sqrt(float64(last))
}

// rateCollapsed reports a fill rate that halved or lost 25 points, or that went
// from every item to none of at least three.
func rateCollapsed(lastFilled, lastItems, filled, items int64) bool {
	if lastFilled == lastItems && filled == 0 && min(lastItems, items) >= 3 {
		return true
	}
	was, is := float64(lastFilled)/float64(lastItems), float64(filled)/float64(items)
	pooled := float64(lastFilled+filled) / float64(lastItems+items)
	deviation := math.Sqrt(pooled * (1 - pooled) * (1/float64(lastItems) + 1/float64(items)))
	return (is < was/2 || was-is >= 0.25) && was-is > significant*deviation
}

func field(route *store.RouteTally, name string) (store.FieldTally, bool) {
	for _, f := range route.Fields {
		if f.Name == name {
			return f, true
		}
	}
	return store.FieldTally{}, false
}

func asAt(url string) string {
	if url == "" {
		return ""
	}
	return ", as at " + url
}
