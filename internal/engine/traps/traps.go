// Package traps ends the crawl of endless spaces, such as calendars, facets and
// paths that grow, and leaves finite ones whole.
//
// It judges by what pages bring, not by their addresses. A page that has no new
// item, text or address is stale, and its links are postponed: they go to the
// back of the queue. Addresses that are alike form a family, and once enough of
// a family's postponed pages in a row have been stale too, the rest are skipped.
// A link from a page that brought something is always followed.
package traps

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/recent"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	// patience is how many ordinary stale pages in a row cut a family off. It
	// lets a calendar of days, walked both ways, go eight months with no event.
	patience = 500
	// A family's first pages are taken on trust, and later only one in so many
	// is examined, for as long as those bring something.
	trusted     = 16
	maxInterval = 128

	maxFamilies = 32 // of one site; the rest are one more
	maxSites    = 10_000
)

// The priorities of links that can wait. They are stored with the tasks, so a
// resumed run still knows its postponed links.
const (
	latePriority      = -1 << 29
	postponedPriority = -1 << 30
	priorityBand      = 1 << 20 // room for depth and redirects
)

// A Detector watches the pages of one crawl. The zero value is ready to use,
// and it is safe for concurrent use.
type Detector struct {
	mu        sync.Mutex
	sites     recent.Map[string, *site]
	seen      recent.Map[uint64, bool] // texts, items and parts of addresses
	spellings recent.Map[uint64, bool] // the texts as they stand, with their dates and echoes
	copies    recent.Map[uint64, pageCopy]
	all       pageCount  // of the pages whose every link is followed
	byParam   pageCounts // of those
}

// A site is what is known of the pages that descend from one seed's host.
type site struct {
	families map[string]*family
	params   map[string]*param
	all      pageCount
	shapes   pageCounts // by shapeName
}

// A family is addresses that are alike.
type family struct {
	name string
	// Of its pages with new links, wait more pass before the next is examined.
	wait, interval int
	stale          int // since the last page that brought something, by cost
	newDepth       int // of that page
	staleDepth     int // of the deepest stale page
	reported       bool
}

// A Page is a page that was parsed, and what came of it.
type Page struct {
	URL      weburl.URL
	Response *components.Response
	Result   *store.Result
}

func (d *Detector) site(name string) *site {
	s, ok := d.sites.Get(name, maxSites)
	if !ok {
		s = &site{families: map[string]*family{}, params: map[string]*param{}, shapes: pageCounts{}}
		d.sites.Put(name, s, maxSites)
	}
	return s
}

func (s *site) familyOf(u weburl.URL) *family {
	name := familyName(u)
	if s.families[name] == nil && len(s.families) >= maxFamilies {
		name = "/…"
	}
	if s.families[name] == nil {
		s.families[name] = &family{name: name, wait: trusted, interval: 1}
	}
	return s.families[name]
}

// familyName keeps of an address its first folder, or else the page that takes its query.
func familyName(u weburl.URL) string {
	first, _, inFolder := strings.Cut(u.Path()[1:], "/")
	switch {
	case strings.ContainsAny(first, "0123456789"):
		return "/…"
	case inFolder:
		return u.Path()[:len(first)+2]
	case u.Query() != "":
		return u.RequestURI()[:len(first)+2]
	}
	return "/…"
}

func isPostponed(task *store.Task) bool {
	distance := task.Request.Priority - postponedPriority
	return distance >= 0 && distance < priorityBand && len(task.Request.Payload) == 0
}

// Skips returns the reason not to fetch a task for u, or "".
func (d *Detector) Skips(task *store.Task, u weburl.URL, warn func(string)) string {
	if !isPostponed(task) && u.Query() == "" {
		return ""
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.site(task.Site)
	if d.isCopy(s, task, u) {
		return crawl.SkipCopy
	}
	f := s.familyOf(u)
	if !isPostponed(task) || !f.endsAt(task.Request.Depth) {
		return ""
	}
	if !f.reported {
		f.reported = true
		warn(fmt.Sprintf("stopped following links like %s…, such as %.200s, since those pages no longer bring anything new; "+
			"trawl.Options.NoTrapCheck follows them all", task.Site+strings.TrimSuffix(f.name, "…"), u))
	}
	return crawl.SkipTrap
}

// Observe judges a page, and postpones its links if it is stale. It reports
// whether the page is only a copy of another, and whether it may be in a trap,
// so that a later run must read it again.
func (d *Detector) Observe(p Page, warn func(string)) (isCopy, mayBeTrap bool) {
	task, links := p.Result.Task, newLinks(p.Result)
	followsAll := task.Request.Expect == components.PageContent || len(links) > 0 && links[0].Request.Expect == components.PageContent
	if len(task.Request.Payload) > 0 || !followsAll && len(links) == 0 && task.Request.Depth == 0 {
		return false, false
	}
	if d.learnParams(p, links, warn) {
		return true, true
	}
	noIndex := followsAll && p.Response.NoIndex()

	d.mu.Lock()
	s := d.site(task.Site)
	if followsAll {
		d.count(s, p.URL, noIndex)
		s.preferContent(links)
	}
	noIndex = noIndex && s.all.indexed() > 0 // a site that marks every page so means nothing by it
	f := s.familyOf(p.URL)
	examine := isPostponed(task) || len(links) > 0 && (noIndex || f.isDue())
	d.mu.Unlock()
	if !examine {
		return false, false
	}

	var c content
	if !noIndex {
		c = d.contentOf(p, links, followsAll)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.novelty(c)
	if found == somethingNew {
		f.noteNew(task.Request.Depth)
		if from, err := weburl.Parse(task.Request.Referer); err == nil && isPostponed(task) {
			s.familyOf(from).stale = 0 // its page was the way here
		}
		return false, isPostponed(task)
	}
	f.wait, f.interval = 0, 1
	if isPostponed(task) {
		f.stale += cost(p, found, noIndex)
		f.staleDepth = max(f.staleDepth, task.Request.Depth)
	}
	if noIndex { // it may still be the first to list the site's real pages
		links = slices.DeleteFunc(links, s.looksLikeContent)
	}
	postpone(p.URL, links)
	return false, true
}

// newLinks returns the requests of a page that are to be queued.
func newLinks(result *store.Result) (links []*store.Task) {
	for _, link := range result.Next {
		if link.Skip == "" {
			links = append(links, link)
		}
	}
	return links
}

// isDue counts a page with new links, and reports whether to examine it.
func (f *family) isDue() bool {
	f.wait--
	return f.wait < 0
}

// endsAt reports whether to cut off a postponed link of this depth. A calendar is walked
// forwards and backwards, and one way may use up the patience while the other waits for a
// slow page. So a link that is still near the last new page gets twice the patience.
func (f *family) endsAt(depth int) bool {
	hasLongChains := f.staleDepth >= patience/4
	if hasLongChains && depth < f.newDepth+patience/2 {
		return f.stale >= 2*patience
	}
	return f.stale >= patience
}

func (f *family) noteNew(depth int) {
	f.stale, f.wait, f.newDepth = 0, f.interval, depth
	f.interval = min(4*f.interval, maxInterval)
}

// postpone sends links to the back of the queue. Those that lead down from the page go first,
// the deepest first, since only the bottom tells a finite tree from an endless one.
func postpone(from weburl.URL, links []*store.Task) {
	for _, link := range links {
		if !canWait(link) {
			continue
		}
		link.Request.Priority = postponedPriority
		if to, err := weburl.Parse(link.Request.URL); err == nil && leadsDown(from, to) {
			link.Request.Priority += strings.Count(to.Path(), "/")
		}
	}
}

// canWait reports whether neither its parser nor an item says when a link is due.
func canWait(link *store.Task) bool {
	return len(link.Request.Payload) == 0 && (link.Request.Priority == 0 || link.Request.Priority == latePriority)
}

// leadsDown reports whether to is a named file or folder within from's folder.
// Numbers do not count, since calendars and pagers use them without end.
func leadsDown(from, to weburl.URL) bool {
	folder, _ := path.Split(from.Path())
	below, ok := strings.CutPrefix(to.Path(), folder)
	return ok && to.Query() == "" && strings.Trim(below, "0123456789-/") != "" &&
		(strings.Contains(below, "/") || folder == from.Path())
}

// cost says how much of its family's patience a stale page uses up.
func cost(p Page, found novelty, noIndex bool) int {
	const (
		deepFolder = 12  // below which no real tree is still empty
		longQuery  = 200 // bytes
	)
	from, _ := weburl.Parse(p.Result.Task.Request.Referer) // the zero URL leads nowhere
	switch {
	case found == sameItems:
		return patience / 10
	case strings.Count(p.URL.Path(), "/") > deepFolder, len(p.URL.Query()) > max(longQuery, len(from.Query())):
		return patience / 25
	case noIndex:
		return patience / 100
	case from.String() != "" && leadsDown(from, p.URL):
		return 0
	}
	return 1
}
