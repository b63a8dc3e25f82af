package auto

import (
	"cmp"
	"math"
	"slices"
)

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
			to, hasDestination := destinationOf(e)
			if !hasDestination && !e.isLink() {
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
	hasHeader := headersOf(g.blocks[0]) != nil
	switch {
	case hasHeader:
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
	switch sameClass := g.sameClass(); {
	case first.tag == "tr" && len(first.children) > 1: // a row's class is often only its stripe
	case sameClass <= 0.6 && len(g.blocks) > 5 && 3*len(parents(g.blocks)) >= len(g.blocks):
		q *= sameClass / 2 // the parts of records
	default:
		q *= math.Sqrt(sameClass)
	}
	if first.is("ul", "ol") && !every(g.blocks, func(e *element) bool { return len(e.children) == len(first.children) }) {
		q *= 0.3 // sections of a list, whose items are the records
	}
	areDocuments := share(s.documents) > 0.8
	if median(s.values) < 2 && !areDocuments {
		q *= 0.3
	}
	// A box with many links is likelier layout, unless it has far more text, as a forum's post does.
	if links := median(s.links); links > 8 && (median(s.linked) > 25 || first.mainClass() == "" || g.sameClass() < 0.8) {
		q *= 8 / float64(links)
	}
	if !areDocuments && !hasHeader {
		q *= g.unlikeMenu(s)
	}
	if first.closest(isNamedBoilerplate) != nil {
		q *= 0.4
	}
	return q
}

// unlikeMenu returns a factor below 1 for records that are all links, and short
// ones, unless those are most of what the page says.
func (g *group) unlikeMenu(s survey) float64 {
	const headline = 40 // a caption this long is no entry of a menu
	first := g.blocks[0]
	size := 0
	for _, own := range g.sizes {
		size += own
	}
	isIndex := !first.boilerplate && median(s.links) == 1 && 2*size > len(first.doc.text)
	if median(s.linked) <= 80 || s.priced > 0 || isIndex {
		return 1
	}
	factor := 1.0
	if caption := median(s.captions); caption < headline {
		factor = float64(caption) / headline / math.Sqrt(float64(max(median(s.links), 1)))
	}
	if first.tag == "li" && first.images == 0 {
		factor *= 0.4
	}
	return factor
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
	return startsBare(e) && 4*e.linkSize <= e.size() || e.links == 0 && e.ownSize > e.size()*3/4
}

// startsBare reports whether e's first words are in no child.
func startsBare(e *element) bool { return len(e.children) == 0 || e.children[0].from-e.from > 8 }

// isMenu reports whether the blocks are little but links, in a page's navigation or footer.
func (g *group) isMenu() bool {
	e := g.blocks[0]
	if e.boilerplate && e.linkSize == e.size() {
		return true
	}
	isNavigation := func(e *element) bool {
		return e.is("nav", "footer") || isNamedBoilerplate(e) && hasAny(e.names(), "nav", "navbar", "menu", "submenu", "megamenu", "footer")
	}
	return 4*e.linkSize >= 3*e.size() && e.images == 0 && !hasPrice(e.squashed()) && e.closest(isNavigation) != nil
}

// isSuggested reports whether the blocks are the related products on the page of one.
func (g *group) isSuggested() bool {
	isRelated := func(e *element) bool { return isNamedBoilerplate(e) && hasAny(e.names(), "related") }
	return g.blocks[0].closest(isRelated) != nil && readyMade(g.blocks[0].doc.resp, "price") != nil
}

func isNamedBoilerplate(e *element) bool {
	if e.depth < 3 || e.size() > len(e.doc.text)*2/3 {
		return false // a page's wrapper may be named for the menu that it has
	}
	return hasAny(e.names(), "nav", "navbar", "navigation", "menu", "submenu", "megamenu", "footer", "sidebar", "filter", "filters", "facet", "facets",
		"related", "recommendations", "carousel", "slider", "swiper", "faq", "cookie", "dropdown", "breadcrumb", "pagination", "sponsored", "ads")
}

// hasPrice reports whether a text of any length has a digit and a currency's sign.
func hasPrice(text string) bool { return hasDigit(text) && currencySign(text) != "" }
