package checks

import (
	"iter"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/extsort"
	"github.com/trawl/trawl/internal/record/wire"
)

// A siteTable holds the figures of any number of sites.
type siteTable struct {
	sorted  extsort.Sorter
	counted map[string]*figures // not yet in sorted
	period  period              // of those
}

// A period says which runs some figures are of.
type period uint8

const (
	recentBest period = iota
	lastRun
	thisRun
)

// count adds an item.
func (t *siteTable) count(when period, site, url string, item components.Record) {
	const maxInMemory = 5000
	if when != t.period || len(t.counted) == maxInMemory || t.counted == nil {
		t.flush()
		t.period = when
	}
	if t.counted[site] == nil {
		t.counted[site] = &figures{}
	}
	t.counted[site].count(item, url)
}

func (t *siteTable) flush() {
	for site, g := range t.counted {
		t.add(t.period, site, g)
	}
	t.counted = map[string]*figures{}
}

func (t *siteTable) add(when period, site string, g *figures) {
	t.sorted.Add([]byte(site), g.append(wire.Int(nil, when)))
}

// siteFigures are what is known of one site.
type siteFigures struct {
	name string
	best *figures // nil for a new site
	now  *figures
}

// all yields the sites in the order of their names.
func (t *siteTable) all() iter.Seq[siteFigures] {
	t.flush()
	return func(yield func(siteFigures) bool) {
		var site siteFigures
		var last figures
		done := func() bool {
			if site.best == nil && last.Items > 0 {
				site.best = bestAfter(nil, &last, loss{})
			}
			return site.now == nil || yield(site)
		}
		for name, value := range t.sorted.All() {
			if site.now == nil || string(name) != site.name {
				if !done() {
					return
				}
				site, last = siteFigures{name: string(name), now: &figures{}}, figures{}
			}
			r := wire.NewReader(value)
			switch when, g := period(r.Int()), readFigures(r); when {
			case recentBest:
				site.best = g
			case lastRun:
				last.merge(g)
			case thisRun:
				site.now.merge(g)
			}
		}
		done()
	}
}
