package auto

import (
	"cmp"
	"math"
	"slices"
	"strings"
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
		// The records of a list in sections are as likely as the sections seemed.
		if i := slices.IndexFunc(groups, g.areSectionsOf); i >= 0 {
			records := *groups[i].refined()
			records.score = max(records.score, g.score)
			g = &records
		} else {
			g = g.refined()
		}
		likeliest = append(likeliest, g)
	}
	return slices.CompactFunc(highest(likeliest, refined), func(a, b *group) bool { return slices.Equal(a.blocks, b.blocks) })
}

// refined returns the group without its strays, and with the records that it had missed.
func (g *group) refined() *group {
	if blocks := lookalikes(g.withoutAdverts()); len(blocks) > 1 && !slices.Equal(blocks, g.blocks) {
		g = newGroup(blocks)
		g.score = g.bulk() * g.quality()
	}
	return g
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
		if block.furniture {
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

// A survey counts what a sample of a group's records have.
type survey struct {
	shapes          []shape
	texts, targets  map[string]bool // the different ones
	priced, inProse int
	documents       int // that lead to a file
	// For each record: its values, its links, and the text of its longest link and of all of them.
	values, links, captions, linked []int
}

func (g *group) survey() survey {
	s := survey{texts: map[string]bool{}, targets: map[string]bool{}}
	for _, i := range spread(len(g.blocks), 16) {
		s.add(g, i)
	}
	return s
}

func (s *survey) add(g *group, i int) {
	block, parts := g.blocks[i], g.parts(i)
	values, links, caption, linked, leads, isDocument := 0, 0, 0, 0, false, false
	for _, part := range parts {
		linked += part.linkSize
		for _, e := range part.firstElements() {
			if e.ownSize > 0 && !isEmphasis(e) || e.tag == "img" {
				values++
			}
			to, isLead := leadOf(e)
			if !isLead && !e.isLink() {
				continue
			}
			links++
			isDocument = isDocument || leadsToFile(e)
			caption = max(caption, e.size())
			if href := cmp.Or(to.address, e.attr("href")); !leads && !s.targets[href] && href[0] != '#' {
				s.targets[href], leads = true, true
			}
		}
	}
	text := block.doc.text[block.from : block.from+g.sizes[i]]
	if len(text) > linked {
		values = max(values, 1+min(links, 1))
	}
	if hasPrice(text) && block.images > 0 {
		s.priced++
	}
	if isDocument {
		s.documents++
	} else if isProse(block) {
		s.inProse++
	}
	s.texts[text] = true
	s.shapes = append(s.shapes, shapeOf(parts...))
	s.values, s.links = append(s.values, values), append(s.links, links)
	s.captions, s.linked = append(s.captions, caption), append(s.linked, 100*linked/max(len(text), 1))
}

// quality says how much a group's blocks look like records: alike in structure,
// different in content, of several parts, and each leading somewhere.
func (g *group) quality() float64 {
	s := g.survey()
	share := func(n int) float64 { return float64(n) / float64(len(s.shapes)) }
	first := g.blocks[0]
	alike := likeness(s.shapes)
	if g.areTypedAlike() {
		alike = max(alike, 0.9)
	}
	q := alike * alike * share(len(s.texts)) * g.nearnessToHeading()
	switch {
	case headersOf(g.blocks) != nil:
		q *= 1 + share(len(s.targets))
	case isDataRow(first):
		q *= 0.5 + 0.5*share(len(s.targets))
	default:
		q *= 0.2 + 0.8*math.Pow(share(len(s.targets)), 2)
	}
	q *= 1 + 3*math.Pow(share(s.priced), 3)
	q *= 1 - 0.9*share(s.inProse)
	if len(g.tails[0]) > 1 {
		q *= 0.8 // an element that holds the whole record is the better block
	}
	if tail := g.tails[0]; len(tail) > 0 && len(g.tails[len(g.tails)-1]) <= len(tail) && startsLate(first, tail) {
		q *= 0.5
	}
	if first.tag != "tr" || len(first.children) < 2 { // a row's class is often only its stripe
		q *= math.Sqrt(g.sameClass())
	}
	if first.is("ul", "ol") && !every(g.blocks, func(e *element) bool { return len(e.children) == len(first.children) }) {
		q *= 0.3 // sections of a list, whose items are the records
	}
	areDocuments := share(s.documents) > 0.8
	if median(s.values) < 2 && !areDocuments {
		q *= 0.3
	}
	if links := median(s.links); links > 8 {
		q *= 8 / float64(links)
	}
	// A menu is all links, and short ones.
	if median(s.linked) > 80 && s.priced == 0 && !areDocuments {
		q *= min(float64(median(s.captions))/40, 1) / math.Sqrt(float64(max(median(s.links), 1)))
		if first.tag == "li" && first.images == 0 {
			q *= 0.4
		}
	}
	if first.closest(isNamedFurniture) != nil {
		q *= 0.4
	}
	return q
}

// nearnessToHeading returns a factor from 1 up for a list that shares a part of
// the page with its h1: the smaller that part, the greater.
func (g *group) nearnessToHeading() float64 {
	const most = 2
	first, last := g.blocks[0], g.blocks[len(g.blocks)-1]
	heading := first.doc.heading
	if heading == nil || heading.index >= first.end {
		return 1
	}
	part := last.closest(func(e *element) bool { return e.holds(heading) })
	return min(float64(len(first.doc.text))/float64(part.size()), most)
}

// sameClass returns the share of the blocks that have the commonest class, or none.
func (g *group) sameClass() float64 {
	places, counts, most := spread(len(g.blocks), maxRows), map[string]int{}, 0
	for _, i := range places {
		class := g.blocks[i].mainClass()
		counts[class]++
		most = max(most, counts[class])
	}
	return float64(most) / float64(len(places))
}

// startsLate reports whether what seems to be the tail of a list's first block
// also comes before it, so that it is rather the head of the next record.
func startsLate(first *element, tail []*element) bool {
	before, alike := first.prev, false
	for _, e := range slices.Backward(tail) {
		if before == nil || before.tag != e.tag || before.mainClass() != e.mainClass() || before.links != e.links {
			break
		}
		alike = alike || e.size() > 0 && before.size() > 0 && len(before.children) == len(e.children)
		before = before.prev
	}
	return alike
}

// isProse reports whether e is a paragraph of running text, or the heading of one.
func isProse(e *element) bool {
	if e.tag != "p" {
		return e.isHeading() && e.links == 0 && e.next != nil && e.next.tag == "p" && isProse(e.next)
	}
	if last := len(e.children) - 1; e.links == 1 && e.children[last].links == 1 && e.children[last].to == e.to {
		return false // a description, and then its link
	}
	startsBare := len(e.children) == 0 || e.children[0].from-e.from > 8
	return startsBare && 4*e.linkSize <= e.size() || e.links == 0 && e.ownSize > e.size()*3/4
}

func isNamedFurniture(e *element) bool {
	if e.depth < 3 || e.size() > len(e.doc.text)*2/3 {
		return false // a page's wrapper may be named for the menu that it has
	}
	return hasAny(e.names(), "nav", "navbar", "navigation", "menu", "submenu", "megamenu", "footer", "sidebar", "filter", "filters", "facet", "facets",
		"related", "recommendations", "carousel", "slider", "swiper", "faq", "cookie", "dropdown", "breadcrumb", "pagination", "sponsored", "ads")
}

// hasPrice reports whether squashed text has a digit beside a currency's sign.
func hasPrice(text string) bool {
	return strings.ContainsAny(text, "$€£¥₹₽₩₺") && strings.ContainsAny(text, "0123456789")
}
