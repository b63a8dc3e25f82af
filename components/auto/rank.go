package auto

import (
	"cmp"
	"math"
	"slices"
)

// lists returns the page's groups that could be its main list, the likeliest first.
func (d *document) lists() []*group {
	const examined, refined = 40, 8
	var groups []*group
	for _, set := range d.repeats() {
		if canBeBlocks(set) {
			g := newGroup(set)
			g.score = g.bulk()
			groups = append(groups, g)
		}
	}
	groups = highest(groups, examined)
	for _, g := range groups {
		g.score *= g.quality()
	}
	groups = highest(groups, examined)
	var likeliest []*group
	for _, g := range groups[:min(len(groups), refined)] {
		g = g.refined()
		// The records of a list in sections are as likely as the sections seemed.
		if i := slices.IndexFunc(groups, g.areSectionsOf); i >= 0 {
			records := *groups[i].refined()
			records.score = max(records.score, g.score)
			g = &records
		}
		g.score *= g.shownOnce()
		likeliest = append(likeliest, g)
	}
	return slices.CompactFunc(highest(likeliest, refined), func(a, b *group) bool { return slices.Equal(a.blocks, b.blocks) })
}

// refined returns the group without its strays, and with the records that it had missed.
func (g *group) refined() *group {
	blocks := withoutEnds(withoutAdverts(lookalikes(g.blocks)))
	if blocks = withReplies(withinDays(blocks)); len(blocks) > 1 && !slices.Equal(blocks, g.blocks) {
		g = newGroup(blocks)
		g.score = g.bulk() * g.quality()
	}
	if headings := g.ownHeadings(); headings != nil {
		score := g.score
		g = newGroup(headings)
		g.score = score
	}
	return g
}

// shownOnce returns a factor below 1 if many records are there twice, as when a
// page has its list both as a grid and as rows. A sample would not show that.
func (g *group) shownOnce() float64 {
	const mostBlocks = 500
	blocks := g.blocks[:min(len(g.blocks), mostBlocks)]
	seen, again := map[string]bool{}, 0
	for _, block := range blocks {
		known, links := len(seen), 0
		for _, e := range block.firstElements() {
			if e.isLink() && isAddress(e.attr("href")) {
				seen[e.attr("href")] = true
				links++
			}
		}
		if links > 0 && len(seen) == known {
			again++
		}
	}
	if 3*again < len(blocks) {
		return 1
	}
	return 0.25
}

// canBeBlocks reports whether a set's elements may each hold a record. A table's
// cells do only if they are made of parts.
func canBeBlocks(set []*element) bool {
	if set[0].tag == "td" {
		isCard := func(e *element) bool { return e.links > 0 && e.linkSize < e.size() && len(e.children) > 1 }
		return len(set[0].descendants()) > 3 || every(set, isCard)
	}
	return !set[0].is("th", "option", "head", "body", "img")
}

func highest(groups []*group, n int) []*group {
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.score, a.score) })
	return groups[:min(len(groups), n)]
}

// bulk measures how much of the page a group is. A block far above the usual
// size counts for no more than twice that, since it is likely layout.
func (g *group) bulk() float64 {
	const imageSize, mostSize = 30, 600
	n := len(g.blocks)
	usual := slices.Sorted(slices.Values(g.sizes))[(n-1)/2]
	total := 0.0
	for i, block := range g.blocks {
		size := float64(min(g.sizes[i], 2*usual, mostSize) + imageSize*min(block.images, 1))
		if block.boilerplate {
			size *= 0.1
		}
		if block.hidden {
			size *= 0.2
		}
		if block.size() == 0 && len(g.tails[i]) > 0 {
			size *= 0.3 // a bullet or a rule, rather than the start of a record
		}
		total += size
	}
	return total * math.Sqrt(float64(min(n-1, 20)))
}
