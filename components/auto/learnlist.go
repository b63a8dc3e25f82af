package auto

import (
	"cmp"
	"slices"

	"github.com/trawl/trawl/components/parser"
)

// asList returns the layout in which the examples are from a record of a list, if they are.
func (l learner) asList() (Layout, bool) {
	lead := slices.IndexFunc(l.examples, func(e Example) bool { return !e.isList() })
	if lead < 0 {
		return Layout{}, false
	}
	lists := l.doc.lists()
	var groups []*group
	for _, g := range lists {
		if g.score >= max(minListScore, lists[0].score/4) {
			groups = append(groups, g)
		}
	}
	// A lesser list is meant only if nothing else picks the value.
	p := l.places[lead][0][0]
	if !l.standsAlone(lead) || l.fromSeveralItems() {
		groups = append(groups, groupsAround(p.element)...)
	}
	for _, g := range groups {
		if r, chosen, ok := l.bestRecord(g); ok {
			if layout, ok := l.inRecord(r, chosen); ok {
				return layout, true
			}
		}
	}
	return Layout{}, false
}

// standsAlone reports whether a selector picks an example's value by name, and nothing else.
func (l learner) standsAlone(i int) bool {
	places := l.places[i][0]
	return slices.ContainsFunc(places, func(p place) bool {
		if p.cost() > places[0].cost() {
			return false
		}
		alone := p.choose(false)
		return alone.loss == 0 && !alone.chain.isPositional()
	})
}

func (l learner) fromSeveralItems() bool {
	return slices.ContainsFunc(l.examples, func(e Example) bool { return !e.isList() && len(e.Values) > 1 })
}

// bestRecord returns the record of a group that has the most examples, with the
// place of each in it, or nil for one that is about the whole page. It reports
// false if the examples do not seem to be about the group.
func (l learner) bestRecord(g *group) (best record, chosen []*place, ok bool) {
	most, onlyHere := 0, l.fromSeveralItems()
	for i, e := range l.examples {
		places := l.places[i][0]
		isElsewhere := func(p place) bool { return p.cost() <= max(3, places[0].cost()) && g.blockOf(p.element) < 0 }
		onlyHere = onlyHere || !e.isList() && !slices.ContainsFunc(places, isElsewhere) && g.blockOf(places[0].element) >= 0
		for _, p := range places {
			block := g.blockOf(p.element)
			if block < 0 {
				continue
			}
			inside := l.placesIn(g, block)
			if n := count(inside, func(p *place) bool { return p != nil }); n > most {
				best, chosen, most = g.record(block), inside, n
			}
		}
	}
	for i, p := range chosen {
		isListOutside := l.examples[i].isList() && (p == nil || !every(l.places[i], func(places []place) bool {
			return slices.ContainsFunc(places, func(o place) bool { return g.blockOf(o.element) == g.blockOf(p.element) })
		}))
		if isListOutside || p != nil && isDetailOfPage(best, *p) {
			return best, nil, false
		}
	}
	return best, chosen, onlyHere && 2*most >= len(l.examples)
}

// placesIn returns the best place of each example in one record, or nil.
func (l learner) placesIn(g *group, block int) []*place {
	inside := make([]*place, len(l.examples))
	for i := range l.examples {
		for _, p := range l.places[i][0] {
			// Of elements with the same text, the innermost has least else in other records.
			if g.blockOf(p.element) == block && (inside[i] == nil || p.cost() <= inside[i].cost() && inside[i].element.holds(p.element)) {
				inside[i] = &p
			}
		}
	}
	return inside
}

// isDetailOfPage reports whether a place is the page's heading, or a value in a table
// of properties, whose rows each have another label.
func isDetailOfPage(r record, p place) bool {
	if heading := p.element.closest(func(o *element) bool { return o.tag == "h1" }); heading != nil {
		return len(r.column(heading).filled()) < 2
	}
	label := p.label()
	if label == nil || !r.table.rows[r.row][0].holds(label) || r.priceColumn(p.element) != nil {
		return false
	}
	labels := r.column(label)
	labels.readWith((*element).text)
	return labels.distinct() > 1
}

// label returns the label that shares an element with the place and nothing else, or nil.
func (p place) label() *element {
	value, isItsLabel := p.element, func(e *element) bool { return e != nil && (isLabel(e) || namesField(e, p.field)) }
	if len(value.children) == 1 && value.ownSize > 0 && value.children[0].from == value.from && isItsLabel(value.children[0]) {
		return value.children[0]
	}
	pair := value.closest(func(e *element) bool { return isItsLabel(e.prev) })
	if pair == nil || len(pair.parent.children) != 2 {
		return nil
	}
	return pair.prev
}

func (l learner) inRecord(r record, chosen []*place) (Layout, bool) {
	layout := Layout{Each: r.table.group.selector()}
	usual := false // whether most records have the like of some example
	for i, e := range l.examples {
		p := chosen[i]
		if p == nil {
			f, ok := l.outside(r.table.group, i)
			if !ok {
				return Layout{}, false
			}
			layout.Fields = append(layout.Fields, f)
			continue
		}
		c := r.columnAt(*p)
		usual = usual || !e.isList() && len(c.filled()) > 1 && 3*len(c.filled()) >= 2*len(c.cells)
		if e.isList() {
			c.addLike(r.table)
		} else if c.name == "" {
			r.table.dropDoubtful(c, r.row)
		}
		css, _ := r.table.selector(c)
		f := e.field(*p, cmp.Or(css, ":scope"))
		if c.name == "price" && e.Type == "float" {
			var guessed parser.Field
			c.setType(&guessed)
			f.Pattern = guessed.Pattern // for ranges
		}
		layout.Fields = append(layout.Fields, f)
	}
	return layout, usual
}

// outside returns the field for an example that is in no record: the heading of the
// record's section, or else a value of the page.
func (l learner) outside(g *group, i int) (parser.Field, bool) {
	e := l.examples[i]
	if section := g.sectionColumn(); section != nil && !e.isList() {
		for _, p := range l.places[i][0] {
			isHeading := func(heading *element) bool { return heading.holds(p.element) && heading.size() == p.element.size() }
			if p.attr == "" && slices.ContainsFunc(section.cells, isHeading) {
				return e.field(p, section.line.xpath), true
			}
		}
	}
	f, ok := l.onPage(i)
	f.From = "page"
	return f, ok
}

// addLike makes a list of each cell and its like in the record, as tags or authors are.
func (c *column) addLike(t *table) {
	c.others = []*element{}
	for i, cell := range c.cells {
		if cell == nil {
			continue
		}
		for _, e := range t.rows[i][c.part].descendants() {
			isPeer := e != cell && isLike(cell, e) && e.parent.parent == cell.parent.parent && isLike(cell.parent, e.parent)
			if isPeer && t.markOf(e.parent) == t.markOf(cell.parent) {
				c.others = append(c.others, e)
			}
		}
	}
}
