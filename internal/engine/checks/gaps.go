package checks

import (
	"cmp"
	"iter"
	"maps"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/paging"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A gap is a page that this run could not read, or not trust.
type gap struct {
	url, why string
	// age is that of the youngest item that can be behind it. Items that were
	// seen while it was a gap already are not.
	age     int
	excused bool // by a limit that the job has always had, or by the user
	suspect bool // it was read, but has lost all that it had
}

// worse returns the gap that hides more. Either may be nil.
func worse(a, b *gap) *gap {
	if a == nil || b != nil && b.hidesMore(a) {
		return b
	}
	return a
}

func (g *gap) hidesMore(other *gap) bool {
	switch {
	case g.age != other.age:
		return g.age < other.age
	case g.excused != other.excused:
		return other.excused
	}
	return g.url < other.url
}

// gaps sums up where a run may have missed items. Its size grows with the
// trouble that the run had, and not with the run.
type gaps struct {
	// isUsualSkip reports whether the job has always had the rule behind a skip.
	isUsualSkip func(reason string) bool

	anywhere     *gap               // seeds of any site may be missing
	sites        map[string]*gap    // the worst that may have led to other pages
	skippedSeeds map[string]*gap    // a skipped seed, by site
	listings     map[[2]string]*gap // the worst, by site and listing

	lostReferers map[digest]bool    // pages that led to others, and were not read
	lostSeeds    map[digest]bool    // seeds that the run did not have
	ended        map[[2]string]bool // listings whose last page links to one that is missing
	cutBy        map[[2]string]bool // by site and reason: the last good run skipped a listing's next page so
	// missedSeeds holds, by host, the gaps among the seeds, until it is known
	// whether that host is one of the job's sites.
	missedSeeds map[string]*gap

	anyChange    bool // some page is a gap, or gives no items any more
	suspects     int
	firstSuspect *gap
}

func newGaps(isUsualSkip func(string) bool) *gaps {
	return &gaps{
		isUsualSkip: isUsualSkip, sites: map[string]*gap{}, listings: map[[2]string]*gap{}, ended: map[[2]string]bool{},
		cutBy:        map[[2]string]bool{},
		skippedSeeds: map[string]*gap{}, lostReferers: map[digest]bool{}, lostSeeds: map[digest]bool{}, missedSeeds: map[string]*gap{},
	}
}

// notePast learns from the last good run's log how listings always end: in a
// link to a page that is missing, or to one that a rule skips.
func (g *gaps) notePast(e *store.Entry) {
	switch {
	case e.Outcome == store.Broken && isNext(e):
		g.ended[listingOf(e.Task.Site, e.Task.Request.URL)] = true
	case e.Outcome == store.Skipped && isNext(e):
		g.cutBy[[2]string{e.Task.Site, e.Reason}] = true
	}
}

// noteSkippedSeed is given each entry of this run's log.
func (g *gaps) noteSkippedSeed(e *store.Entry) {
	if e.Outcome == store.Skipped && e.Task.Request.Depth == 0 && !isLimit(e.Reason) && !isMissedSeed(e.Reason) && g.skippedSeeds[e.Task.Site] == nil {
		g.skippedSeeds[e.Task.Site] = &gap{url: e.Task.Request.URL, why: "was skipped (" + e.Reason + ")"}
	}
}

// addUnreadSites makes a gap of each site where seeds were skipped and nothing was read.
func (g *gaps) addUnreadSites(log iter.Seq2[*store.Entry, error]) error {
	if len(g.skippedSeeds) == 0 {
		return nil
	}
	for e, err := range log {
		if err != nil {
			return err
		}
		if e.Outcome == store.Done {
			delete(g.skippedSeeds, e.Task.Site)
		}
	}
	maps.Copy(g.sites, g.skippedSeeds)
	return nil
}

func listingOf(site, url string) [2]string { return [2]string{site, paging.Listing(url)} }

// at returns the gap that a page is, or nil if it was read soundly or nothing is
// known to depend on it.
func (g *gaps) at(p *page) *gap {
	found := func(why string) *gap {
		return &gap{url: p.url, why: why, age: p.past.Age, excused: p.past.Excused}
	}
	switch now := &p.now; now.Status {
	case failed:
		return found("failed (" + now.Reason + ")")
	case partlyRead:
		return found("had items that failed")
	case cutShort:
		return found("cut its listing short")
	case skipped:
		if p.past.productive() || isLimit(now.Reason) || isMissedSeed(now.Reason) || now.IsNext && !p.known {
			skip := found("was skipped (" + now.Reason + ")")
			if now.Moved {
				skip.why = "redirects to a page that was skipped (" + now.Reason + ")"
			}
			alwaysCut := now.IsNext && !p.known && !isLimit(now.Reason) && g.cutBy[[2]string{now.Site, now.Reason}]
			skip.excused = skip.excused || g.isUsualSkip(now.Reason) || alwaysCut
			return skip
		}
	case redirected:
		leavesListing := paging.Listing(p.url) != paging.Listing(now.Reason) // a page past the end may redirect within it
		if p.past.productive() && (p.past.HasNext && leavesListing || paging.IsGate(now.Reason)) {
			return found("redirects to " + weburl.Redact(now.Reason))
		}
	case missing:
		if p.past.HasNext && p.past.Found != 1 && !g.ended[listingOf(p.past.Site, p.url)] {
			return found("is missing, but is not the last of its listing")
		}
	case read:
		if why := suspicion(p); why != "" {
			suspect := found(why)
			suspect.suspect = true
			return suspect
		}
	}
	return nil
}

// suspicion says why a page that was read cannot be trusted, if so. The pipeline
// has failed most such pages already, but it knows only a part of the last run.
func suspicion(p *page) string {
	if p.now.Found > 0 || !p.past.productive() {
		return ""
	}
	switch blank := p.now.Blank; {
	case blank == store.Foreign && (p.past.Found > 0 || p.now.Bytes < p.past.Bytes/2):
		return "has lost all that it had, and does not look like the site's pages"
	case blank == store.Framed && p.past.Found > 0 && !p.now.Moved && !store.Shrunk(p.past.Bytes, p.now.Bytes, p.past.Found):
		return "gives no items any more, but does not look empty"
	}
	return ""
}

func isLimit(reason string) bool {
	switch reason {
	case crawl.SkipMaxPages, crawl.SkipMaxSitePages, crawl.SkipMaxItems, crawl.SkipMaxTime, crawl.SkipFinished:
		return true
	}
	return false
}

// isMissedSeed reports whether the reason stands for seeds that could not be read.
func isMissedSeed(reason string) bool {
	return reason == store.ReasonBadSeed || reason == crawl.SkipEmptySource
}

// add takes note of a page.
func (g *gaps) add(p *page) {
	if p.wasSeed && !p.isSeed {
		g.lostSeeds[digestOf(p.url)] = true
	}
	found := g.at(p)
	if found != nil || p.past.Found > 0 && p.now.Found == 0 {
		g.anyChange = true
	}
	if p.past.Leads && (found != nil || p.now.Status < missing) {
		g.lostReferers[digestOf(p.url)] = true
	}
	if found == nil {
		return
	}
	if found.suspect && !found.excused {
		g.suspects++
		g.firstSuspect = worse(g.firstSuspect, found)
	}
	site := cmp.Or(p.now.Site, p.past.Site)
	if isMissedSeed(p.now.Reason) {
		g.addMissedSeeds(found)
		return
	}
	if isLimit(p.now.Reason) && p.now.Reason != crawl.SkipMaxSitePages {
		g.anywhere = worse(g.anywhere, &gap{url: found.url, why: found.why, excused: found.excused})
	}
	switch {
	case p.now.Detail:
	case p.lists() || isLimit(p.now.Reason):
		found.age = 0 // items move, so any may be there now
		g.sites[site] = worse(g.sites[site], found)
		g.listings[listingOf(site, p.url)] = worse(g.listings[listingOf(site, p.url)], found)
	case !p.past.Read || p.past.Leads:
		g.sites[site] = worse(g.sites[site], found)
	}
}

func (g *gaps) addMissedSeeds(found *gap) {
	var host string
	if u, err := weburl.Parse(found.url); err == nil {
		host = u.SitePort()
	}
	g.missedSeeds[host] = worse(g.missedSeeds[host], found)
}

// placeMissedSeeds assigns each gap among the seeds to its site, or if it has none, to all.
func (g *gaps) placeMissedSeeds(isSite func(string) bool) {
	for host, found := range g.missedSeeds {
		if isSite(host) {
			g.sites[host] = worse(g.sites[host], found)
		} else {
			g.anywhere = worse(g.anywhere, found)
		}
	}
}
