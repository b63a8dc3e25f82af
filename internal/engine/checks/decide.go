package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/trawl/trawl/internal/record/wire"
)

// maxSiteLines bounds the lines about single sites in a verdict.
const maxSiteLines = 10

// decide turns what the comparison has found into the verdict, and into the
// figures that the next run is compared with.
func (c *comparison) decide(v *Verdict, next *summary) {
	if c.last == nil {
		v.FailedChecks = c.config.unmetRequirements(c.current.Run.Tally, nil)
		v.Passed = len(v.FailedChecks) == 0
		return
	}
	if c.lastSummary.Job == nil {
		c.lastSummary.Job, c.lastSummary.Routes = c.firstFigures()
	}
	best := c.lastSummary.Job
	if c.config.Accept {
		best = &figures{}
	}
	v.FailedChecks = c.config.unmetRequirements(c.current.Run.Tally, best)
	requirementsMet := len(v.FailedChecks) == 0

	jobAlarms, sites := c.judgeJob(next), c.judgeSites()
	v.Unknown = int(c.unknown.all)
	if n := c.gaps.suspects; n > 0 && !c.config.Accept {
		v.Doubts = append(v.Doubts, fmt.Sprintf("%s suspect: %s", english.Plural(n, "page is", "pages are"), c.gaps.firstSuspect))
	}
	tooManyUnknown := c.exceeds(c.unknown.counted, c.earlier)
	if c.unknown.all > 0 {
		line := fmt.Sprintf("%d of the %d earlier items were not seen, and may still be there: %s", c.unknown.all, c.earlier, c.unknown.worst)
		if tooManyUnknown {
			v.FailedChecks = append(v.FailedChecks, line)
		} else {
			v.Doubts = append(v.Doubts, line)
		}
	}

	if c.config.BySite && sites.good > 0 && requirementsMet {
		v.FailedChecks = append(v.FailedChecks, sites.lines...)
		v.Passed, v.KeptSites = true, slices.Sorted(maps.Keys(c.held))
		return
	}
	v.FailedChecks = append(v.FailedChecks, jobAlarms...)
	// One site in ten is at the limit, and its wrong values must not replace right ones.
	heldTooMuch := sites.alarmed > 0 && c.exceeds(sites.heldItems+c.unknown.counted+1, c.earlier)
	switch {
	case sites.compared == 1 && len(jobAlarms) > 0: // they would say the same
	case heldTooMuch || sites.alarmed > 0 && sites.good == 0:
		v.FailedChecks = append(v.FailedChecks, sites.lines...)
	default:
		v.Doubts = append(v.Doubts, sites.lines...)
	}
	v.Passed = len(v.FailedChecks) == 0
}

// exceeds reports whether a part of some items is more than may be unknown.
func (c *comparison) exceeds(part, whole int64) bool {
	return c.config.MaxUnknown >= 0 && 100*part > int64(c.config.MaxUnknown)*whole
}

// firstFigures returns the figures of a last good run that left none.
func (c *comparison) firstFigures() (job *figures, routes map[string]*figures) {
	last := c.last.Run.Tally
	routes = map[string]*figures{}
	for name := range last.Routes {
		routes[name] = bestAfter(nil, figuresOf(last, name), loss{})
	}
	return bestAfter(nil, figuresOf(last, slices.Sorted(maps.Keys(last.Routes))...), loss{}), routes
}

// judgeJob compares the whole job, and each of its routes.
func (c *comparison) judgeJob(next *summary) (alarms []string) {
	var lost loss
	for _, at := range c.losses {
		lost.unknown += at.unknown
		lost.withdrawn += at.withdrawn
	}
	tally := c.current.Run.Tally
	names := slices.Concat(slices.Collect(maps.Keys(tally.Routes)), slices.Collect(maps.Keys(c.lastSummary.Routes)))
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	now := figuresOf(tally, names...)
	if !c.config.Partial {
		alarms = countAlarm(c.lastSummary.Job, now, lost, "")
		if expected := c.lastSummary.Job.Items - lost.withdrawn; alarms == nil && now.Items+lost.unknown == 0 && (expected > 0 || foundNothing(tally)) {
			alarms = []string{fmt.Sprintf("the items fell from %d to 0", c.last.Run.Tally.Items)}
		}
	}
	next.Job, next.Routes = c.nextBest(c.lastSummary.Job, now, lost), map[string]*figures{}

	// Items do not say which route they came by, so a route's are counted only if none is unknown.
	countRoutes := alarms == nil && !c.config.Partial && lost == loss{} && len(names) > 1
	for _, name := range names {
		best, now, where := c.lastSummary.Routes[name], figuresOf(tally, name), ""
		if name != "" {
			where = " on route " + name
		}
		if best != nil && countRoutes {
			alarms = append(alarms, countAlarm(best, now, loss{}, where)...)
		}
		if best != nil {
			alarms = append(alarms, fillAlarms(best, now, c.sameFields(), where)...)
		}
		next.Routes[name] = c.nextBest(best, now, loss{withdrawn: lost.withdrawn})
	}
	if c.config.Accept {
		return nil
	}
	return alarms
}

func (c *comparison) sameFields() bool { return c.lastSummary.Version == c.config.Version }

func (c *comparison) nextBest(best, now *figures, lost loss) *figures {
	if c.config.Accept {
		best, lost = nil, loss{}
	}
	return bestAfter(best, now, lost)
}

// siteVerdicts sums up how the sites were judged.
type siteVerdicts struct {
	compared  int   // sites that earlier runs had
	good      int   // sites with items, that are not held
	alarmed   int   // sites that failed a check
	heldItems int64 // their earlier items, apart from the unknown ones
	lines     []string
}

// judgeSites compares each site by itself, and holds those that fail.
func (c *comparison) judgeSites() (all siteVerdicts) {
	for site := range c.sites.all() {
		var lost loss
		if at := c.losses[site.name]; at != nil {
			lost = *at
		}
		next := c.nextBest(site.best, site.now, lost)
		if site.best != nil && !c.config.Accept {
			all.compared++
			alarms := c.siteAlarms(site, lost)
			if len(alarms) > 0 {
				all.alarmed++
				all.heldItems += max(site.best.Items-lost.unknown, 1)
			}
			if all.alarmed <= maxSiteLines {
				all.lines = append(all.lines, alarms...)
			}
			if len(alarms) > 0 || c.config.BySite && c.exceeds(lost.unknown, site.best.Items) {
				c.held[site.name], next = true, site.best
				c.addNote(noteHeldSite, wire.Text(wire.Int(nil, noteHeldSite), site.name))
			}
		}
		if site.now.Items > 0 && !c.held[site.name] {
			all.good++
		}
		if next.Items > 0 {
			c.addNote(noteSite, next.append(wire.Text(wire.Int(nil, noteSite), site.name)))
		}
	}
	if more := all.alarmed - maxSiteLines; more > 0 {
		all.lines = append(all.lines, fmt.Sprintf("%d more sites failed a check", more))
	}
	return all
}

func (c *comparison) siteAlarms(site siteFigures, lost loss) (alarms []string) {
	where := " of " + site.name
	// A limit on the whole job leaves each site another share in every run.
	if !c.config.Partial && c.gaps.anywhere == nil {
		alarms = countAlarm(site.best, site.now, lost, where)
	}
	return slices.Concat(alarms, fillAlarms(site.best, site.now, c.sameFields(), where), samenessAlarms(site.best, site.now, where))
}
