package auto

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// A place is where a page has a value: an element's text, its own text, or an attribute.
type place struct {
	element *element
	attr    string
	ownText bool
	partial bool   // the value is only a part of what is there
	line    *line  // if set, the value is the bare text after a label in the element
	decimal rune   // the mark that the page's number has to be read with, if it leaves doubt
	slack   int    // the cost of what the element has around a number or a date
	field   string // the name that the user gives the value, if any
}

// maxPlaces bounds the places of each kind, where a value occurs many times.
const maxPlaces = 12

// addressOf returns the place of a link's or a picture's address.
func addressOf(e *element) place {
	if e.tag == "img" {
		return place{element: e, attr: "src"}
	}
	return place{element: e, attr: "href"}
}

// suffix is what picks the place out of its element.
func (p place) suffix() string {
	switch {
	case p.attr != "":
		return "::attr(" + p.attr + ")"
	case p.ownText:
		return "::text"
	}
	return ""
}

// textIn returns what the like of the place holds in an element.
func (p place) textIn(e *element) string {
	switch {
	case p.attr != "":
		return strings.TrimSpace(e.attr(p.attr))
	case p.ownText:
		return e.ownText()
	}
	return e.text()
}

func (p place) text() string { return p.textIn(p.element) }

// cost says how much less likely than plain text the place is to be the one meant.
func (p place) cost() (cost int) {
	switch {
	case p.attr == "content" || p.attr == "datetime" || p.attr == "href" || p.attr == "src":
		cost = 12
	case p.attr != "":
		cost = 20
	case p.ownText:
		cost = 3
	}
	if p.partial {
		cost += 30
	}
	if p.element.hidden || p.element.boilerplate {
		cost += 4
	}
	if p.element.closest(isAside) != nil {
		cost += 10
	}
	return cost + p.slack
}

// isAside reports whether e is a menu or a comment, which may repeat a page's
// value by chance.
func isAside(e *element) bool {
	return e.is("li", "nav") && (e.tag == "nav" || hasAny(e.names(), "menu", "comment"))
}

// places returns where the page has a value, case and white space aside: whole
// texts first, then whole attributes, then parts of either.
func (d *document) places(value string) []place {
	want := squash(value)
	if want == "" {
		return nil
	}
	var found [4][]place
	add := func(kind int, p place) {
		if len(found[kind]) < maxPlaces {
			found[kind] = append(found[kind], p)
		}
	}
	has := func(e *element) bool { return e.size() >= len(want) && strings.Contains(e.squashed(), want) }
	for _, e := range d.elements[1:] {
		switch {
		case e.squashed() == want:
			add(0, place{element: e})
		case e.ownSize == len(want) && squash(e.ownText()) == want:
			add(0, place{element: e, ownText: true})
		case e.size() < 50*len(want)+2000 && has(e) && !slices.ContainsFunc(e.children, has):
			add(2, place{element: e, partial: true})
		}
		for _, a := range e.node.Attr {
			if len(a.Val) < len(want) || isCodeAttr(a.Key) {
				continue
			}
			if text := squash(a.Val); text == want || d.isAddressOf(a.Key, a.Val, value) {
				add(1, place{element: e, attr: a.Key})
			} else if strings.Contains(text, want) {
				add(3, place{element: e, attr: a.Key, partial: true})
			}
		}
		if address, _ := readable.Address(e.node); e.is("a", "img") && len(address) < len(want) && d.isAddressOf("href", address, value) {
			add(1, addressOf(e))
		}
	}
	for _, list := range found {
		// Of elements around the same text, the innermost comes first.
		slices.SortStableFunc(list, func(a, b place) int { return cmp.Or(a.element.to-b.element.to, b.element.depth-a.element.depth) })
	}
	return slices.Concat(found[:]...)
}

func isCodeAttr(name string) bool {
	return name == "class" || name == "style" || strings.HasPrefix(name, "on") || slices.Contains(namingAttrs, name) || !isIdentifier(name)
}

// isAddressOf reports whether an attribute is a link that leads to url.
func (d *document) isAddressOf(name, href, url string) bool {
	if name != "href" && name != "src" || !strings.HasPrefix(url, "http") || href == "" {
		return false
	}
	resolved, err := d.resp.Resolve(href)
	return err == nil && resolved == url
}

// choose returns the best selector whose first match on the page has the place's value.
// With byCaption, it may pick a link by what that says.
func (p place) choose(byCaption bool) choice {
	if p.line != nil {
		return p.line.choose(p.element.doc)
	}
	want := squash(p.text())
	isRight := func(e *element) bool {
		if p.suffix() == "" {
			return e.squashed() == want
		}
		return squash(p.textIn(e)) == want
	}
	byCaption = byCaption || p.attr == "href" && isNamed(p.element.text(), p.field)
	g := goal{example: p.element, name: p.field, pool: p.element.doc.within(nil), byCaption: byCaption && p.element.tag == "a"}
	g.loss = func(matches []*element) int {
		switch {
		case len(matches) == 0:
			return 1000
		case !isRight(matches[0]):
			return lossWrong + min(slices.IndexFunc(matches, isRight)+1, 20)
		case len(matches) > 1 && !every(matches[:min(len(matches), 20)], isRight):
			return lossLucky
		}
		return 0
	}
	if p.element.tag == "time" || isDate(p.element.text(), convert.Format{}) {
		return g.asDate(choose(g))
	}
	return choose(g)
}

// name returns what to call the value that a selector picks from the place.
func (p place) name(c chain) string {
	if p.attr != "" && p.attr != "content" {
		return fieldName(strings.TrimPrefix(p.attr, "data-"))
	}
	return fieldName(cmp.Or(c.name(), p.element.mainClass()))
}

// A record is one block of a list that has a place in it.
type record struct {
	table  *table
	row    int
	prices func() (current, old *column)
}

// blockOf returns the number of the record that holds an element, or -1.
func (g *group) blockOf(e *element) int {
	i, found := slices.BinarySearchFunc(g.blocks, e, byIndex)
	if !found {
		i--
	}
	if i < 0 || !slices.ContainsFunc(g.parts(i), func(part *element) bool { return part.holds(e) }) {
		return -1
	}
	return i
}

// record returns the i'th record, among a sample of the others.
func (g *group) record(i int) record {
	sample := append(spread(len(g.blocks), maxRows), i)
	slices.Sort(sample)
	sample = slices.Compact(sample)
	t := sampleOfRecords(g, sample)
	return record{t, slices.Index(sample, i), sync.OnceValues(t.prices)}
}

// columnAt returns the column of a place in the record. Prices have their own, which
// knows of sales.
func (r record) columnAt(p place) *column {
	if c := r.priceColumn(p.element); c != nil && p.attr == "" && !p.partial {
		return c
	}
	c := r.column(p.element)
	c.suffix = p.suffix()
	return c
}

// column returns the elements that stand in each record where e does in this one.
func (r record) column(e *element) *column {
	parts := r.table.rows[r.row]
	c := &column{cells: make([]*element, len(r.table.rows)), essential: true}
	c.part = slices.IndexFunc(parts, func(part *element) bool { return part.holds(e) })
	if c.part < 0 {
		return c
	}
	for i, row := range r.table.rows {
		c.cells[i] = r.table.counterpart(e, parts[c.part], row[c.part])
	}
	return c
}

// groupsAround returns the repeated structures that have e in one of their
// blocks, the nearest first.
func groupsAround(e *element) (groups []*group) {
	const maxLevels = 8
	paths := e.doc.paths(false)
	for block, level := e, 0; level < maxLevels && block.depth > 1 && !block.is("body", "head"); block, level = block.parent, level+1 {
		bare := block.mainClass() == ""
		if block.is("td", "th", "dd", "dt", "meta", "link") || bare && block == e && block.is("p", "span", "div", "a", "b", "i", "em", "strong", "code") {
			continue // parts of a record, not records
		}
		var blocks []*element
		for _, o := range e.doc.elements {
			cousin := !bare || block.is("li", "tr") && block.parent.mainClass() != "" && o.parent != nil && o.parent.mainClass() == block.parent.mainClass()
			if paths[o.index] == paths[block.index] && (cousin || o.parent == block.parent) && o.mainClass() == block.mainClass() && new(table).counterpart(e, block, o) != nil {
				blocks = append(blocks, o)
			}
		}
		if len(parents(blocks)) == len(blocks) {
			continue // each lies in a larger block of its own
		}
		// Two plain boxes are more often layout than data.
		if len(blocks) > 2 || len(blocks) == 2 && (!bare || !block.is("div", "span")) {
			groups = append(groups, newGroup(blocks))
		}
	}
	return groups
}
