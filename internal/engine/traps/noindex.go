package traps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxShapes        = 256  // of one site
	maxCountedParams = 1000 // of the crawl
)

// A pageCount counts pages, and those among them that are marked noindex.
type pageCount struct{ pages, noIndex int }

func (c pageCount) indexed() int { return c.pages - c.noIndex }

func (c *pageCount) add(noIndex bool) {
	c.pages++
	if noIndex {
		c.noIndex++
	}
}

// pageCounts are counts by name.
type pageCounts map[string]pageCount

// add counts a page, unless its name is new and there are as many as the limit.
func (counts pageCounts) add(name string, noIndex bool, limit int) {
	if c, known := counts[name]; known || len(counts) < limit {
		c.add(noIndex)
		counts[name] = c
	}
}

// shapeName is the same for addresses that have one folder, or a wiki's
// namespace, and the same parameters.
func shapeName(address string) string {
	path, _, _ := strings.Cut(address, "?")
	last := strings.LastIndexByte(path, '/')
	_, afterScheme, _ := strings.Cut(path, "://")
	if _, below, ok := strings.Cut(afterScheme, "/"); ok && strings.Contains(below, ":") {
		last = len(path) - len(below) + strings.IndexByte(below, ':')
	}
	name := path[:last+1]
	for param := range params(address) {
		name += "?" + param
	}
	return name
}

// looksLikeContent reports whether most pages with a link's shape were meant to be indexed.
func (s *site) looksLikeContent(link *store.Task) bool {
	counts := s.shapes[shapeName(link.Request.URL)]
	return counts.indexed() > counts.noIndex
}

// preferContent has the links wait that seem to lead to no content: those that
// name an action, and those shaped only like noindex pages.
func (s *site) preferContent(links []*store.Task) {
	for _, link := range links {
		namesAction := false
		for name := range params(link.Request.URL) {
			namesAction = namesAction || weburl.IsActionParam(name)
		}
		if !canWait(link) || !namesAction && (s.all.noIndex == 0 || s.all.indexed() == 0) {
			continue
		}
		if counts := s.shapes[shapeName(link.Request.URL)]; counts.indexed() == 0 && (namesAction || counts.noIndex > 0) {
			link.Request.Priority = latePriority
		}
	}
}

// count notes a page of a crawl that follows every link.
func (d *Detector) count(s *site, u weburl.URL, noIndex bool) {
	s.all.add(noIndex)
	s.shapes.add(shapeName(u.String()), noIndex, maxShapes)
	d.all.add(noIndex)
	if d.byParam == nil {
		d.byParam = pageCounts{}
	}
	for name := range params(u.String()) {
		d.byParam.add(name, noIndex, maxCountedParams)
	}
}

var plainName = lazy.Regexp(`^[\w-]{1,40}$`)

// Advice says, if much of the crawl was marked noindex or had one parameter,
// how to leave those pages out. It is "" otherwise.
func (d *Detector) Advice() string {
	const fewPages = 50
	d.mu.Lock()
	defer d.mu.Unlock()
	c := d.all
	var unindexed, common []string
	for _, name := range slices.Sorted(maps.Keys(d.byParam)) {
		count := d.byParam[name]
		switch {
		case !plainName().MatchString(name):
		case count.noIndex == count.pages && 10*count.noIndex >= c.noIndex && c.noIndex < c.pages:
			unindexed = append(unindexed, name)
		case 2*count.pages > c.pages && (10*count.pages < 9*c.pages || weburl.IsActionParam(name)):
			common = append(common, name)
		}
	}
	deny := func(names []string) string { return "trawl.Options.Deny '[?&](" + strings.Join(names, "|") + ")='" }
	switch {
	case c.pages < fewPages:
	case 3*c.noIndex > c.pages && c.noIndex < c.pages:
		advice := fmt.Sprintf("%d of %d pages are marked noindex; trawl.Options.SkipNoIndex leaves them out", c.noIndex, c.pages)
		if unindexed != nil {
			advice += ", and " + deny(unindexed) + " spares fetching many of them"
		}
		return advice
	case common != nil:
		return fmt.Sprintf("%d of %d pages have the parameter %s; if they are of no use, %s leaves them out",
			d.byParam[common[0]].pages, c.pages, common[0], deny(common[:1]))
	}
	return ""
}
