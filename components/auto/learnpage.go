package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/record/convert"
)

// asPage returns the layout in which the page is one item.
func (l learner) asPage() (layout Layout, err error) {
	for i, e := range l.examples {
		if len(e.Values) > 1 && !e.isList() {
			return Layout{}, fmt.Errorf("example %s: its values are not from the items of one list; for several values in one item, write %[1]s:[]text", e.Name)
		}
		f, ok := l.asPrice(e)
		if !ok {
			f, ok = l.onPage(i)
		}
		if !ok {
			return Layout{}, fmt.Errorf("example %s: no one selector gives all of its values", e.Name)
		}
		layout.Fields = append(layout.Fields, f)
	}
	return layout, nil
}

// asPrice returns the ready-made field for an example that is the page's price.
// A selector would take the old price where a product is on sale, or none.
func (l learner) asPrice(e Example) (parser.Field, bool) {
	if e.Type != "float" || !isNamed(e.Name, "price") {
		return parser.Field{}, false
	}
	f := parser.Field{Name: e.Name}
	if e.Name != "price" {
		f.Selector = "extract:price"
	}
	want := convertTo(e.Type, e.Values[0], convert.Format{Decimal: '.'})
	return f, want != nil && readyMade(l.doc.resp, "price") == want
}

// onPage returns the best field for an example, over all the places of its first value.
func (l learner) onPage(i int) (parser.Field, bool) {
	e, values := l.examples[i], l.places[i]
	if !e.isList() {
		p, c, ok := cheapest(values[0], func(p place) choice {
			c := p.choose(false)
			c.cost += l.distanceCost(i, p)
			return c
		})
		return e.field(p, c.chain.String()+p.suffix()), ok
	}
	p, css, ok := listSelector(e.Values, values)
	if !ok {
		return parser.Field{}, false
	}
	f := e.field(p, css)
	// Writers space their text with blank paragraphs and headings. In a list that a
	// template makes, a blank keeps the place of a value.
	isWritten := p.element.tag == "p" && len(p.element.classes) == 0 || strings.Contains(css, ", ")
	if isWritten && e.elementType() == "text" && p.suffix() == "" && !p.partial {
		f.Pattern = ".+"
	}
	return f, true
}

// cheapest returns the place with the best selector, and whether any gives the value.
func cheapest(places []place, choose func(place) choice) (best place, chosen choice, ok bool) {
	least := 0
	for _, p := range places {
		if ok && p.cost() >= least {
			continue
		}
		c := choose(p)
		if cost := c.total() + p.cost(); c.loss < lossWrong && (!ok || cost < least) {
			best, chosen, least, ok = p, c, cost, true
		}
	}
	return best, chosen, ok
}

// distanceCost favours the places of a value that are beside the other examples,
// since those describe the same thing.
func (l learner) distanceCost(i int, p place) int {
	span := func(p place) (size int) {
		for other, values := range l.places {
			if other != i {
				beside := values[0][0].element
				size += p.element.closest(func(e *element) bool { return e.holds(beside) }).size()
			}
		}
		return size
	}
	own := span(p)
	if slices.ContainsFunc(l.places[i][0], func(o place) bool { return o.cost() == 0 && 3*span(o) < 2*own }) {
		return 8
	}
	return 0
}

// listSelector returns a selector for the list that has some values, given their
// places, with the place of the first.
func listSelector(texts []string, values [][]place) (first place, css string, ok bool) {
	var whole [][]place
	for _, places := range values {
		whole = append(whole, slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.partial }))
	}
	if p, c, ok := cheapest(whole[0], func(p place) choice { return p.chooseList(whole, nil) }); ok {
		return p, spellList(p, c, whole), true
	}
	if every(whole, func(places []place) bool { return len(places) > 0 }) {
		return mixedListSelector(whole)
	}
	p, c, ok := cheapest(values[0], func(p place) choice { return p.chooseList(values, nil) })
	for i, text := range texts {
		ok = ok && slices.ContainsFunc(values[i], func(o place) bool { return o.partial && o.pattern(text) == p.pattern(texts[0]) })
	}
	return p, c.chain.String() + p.suffix(), ok
}

// mixedListSelector is for a list whose values are of different kinds, such as
// headings and paragraphs. It joins a selector for each.
func mixedListSelector(values [][]place) (first place, css string, ok bool) {
	first, region := nearestPlaces(values[0], values[len(values)-1])
	var alternatives []string
	for _, places := range values {
		if inside := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !region.holds(p.element) }); len(inside) > 0 {
			places = inside
		}
		p, c, ok := cheapest(places, func(p place) choice { return p.chooseList([][]place{places}, region) })
		if !ok || p.suffix() != first.suffix() {
			return first, "", false
		}
		if css := c.chain.String() + p.suffix(); !slices.Contains(alternatives, css) {
			alternatives = append(alternatives, css)
		}
	}
	return first, strings.Join(alternatives, ", "), true
}

// nearestPlaces returns the place of a list's first value that is nearest to
// one of its last, and the element that holds both.
func nearestPlaces(firsts, lasts []place) (first place, region *element) {
	for _, p := range firsts {
		for _, last := range lasts {
			both := p.element.closest(func(e *element) bool { return e.holds(last.element) })
			if region == nil || p.suffix() == first.suffix() && both.size() < region.size() {
				first, region = p, both
			}
		}
	}
	return first, region
}

// spellList widens or narrows a list's selector for what other pages are likely to have.
func spellList(p place, c choice, values [][]place) string {
	css := c.chain.String()
	switch e := p.element; {
	case p.suffix() != "":
		return css + p.suffix()
	case e.tag == "tr" && every(values, func(places []place) bool { return slices.ContainsFunc(places, isRowOfValues) }):
		return css + ":has(td)" // and so no header
	case strings.HasSuffix(css, " li") && len(c.chain) == 2 && c.chain[1].example == e.parent.parent && !c.chain.isVague() && len(e.classes)+len(e.parent.classes) == 0:
		// Writers type a list with bullets on one page, and as paragraphs on the next.
		return css + ", " + strings.TrimSuffix(css, " li") + ":not(:has(li)) p"
	case strings.HasSuffix(css, " p") && len(c.chain) == 2 && c.chain[1].example == e.parent && !c.chain.isVague():
		// And the other way round.
		if every(c.matches, func(m *element) bool { return m.parent == e.parent }) && !slices.ContainsFunc(e.parent.descendants(), func(d *element) bool { return d.tag == "li" }) {
			holder := strings.TrimSuffix(c.chain[1:].String(), " >")
			return holder + " > p, " + holder + " li"
		}
	}
	return css
}

func isRowOfValues(p place) bool {
	return p.element.tag == "tr" && slices.ContainsFunc(p.element.children, func(cell *element) bool { return cell.tag == "td" })
}

const (
	lossLucky = 18  // of a selector whose first match of several is the example
	lossWrong = 100 // the least of one that does not give the example
)

// chooseList returns the best selector for a list that has the place, and one
// of the places of each other value. A region, if given, is known to hold the list.
func (p place) chooseList(values [][]place, region *element) choice {
	doc := p.element.doc
	g := goal{example: p.element, name: p.field, pool: doc.within(nil), isList: true}
	g.loss = func(matches []*element) (loss int) {
		var given []*element // the matches that are examples
		for _, places := range values {
			found := slices.DeleteFunc(slices.Clone(places), func(o place) bool {
				return o.suffix() != p.suffix() || o.partial != p.partial || !hasElement(matches, o.element)
			})
			if len(found) == 0 {
				return 1000
			}
			for _, o := range found {
				given = append(given, o.element)
			}
		}
		if region != nil {
			return 40 * min(count(matches, func(e *element) bool { return !region.holds(e) }), 1)
		}
		slices.SortFunc(given, byIndex)
		given = slices.Compact(given)
		return strayLoss(matches, given, len(given) >= 2*len(values))
	}
	c := choose(g)
	c.chain = c.withinSection()
	if e := p.element; e.mainClass() == "" && e.attr("itemprop") == "" && e.parent.size() == e.size() && p.suffix() == "" {
		c.cost += 14 // a bare wrapper, which other pages' items may lack
	}
	return c
}

// strayLoss says how likely it is that some matches are no part of the examples' list.
func strayLoss(matches, given []*element, twice bool) (loss int) {
	first, last := given[0], given[len(given)-1]
	list := first.closest(func(e *element) bool { return e.holds(last) && e != first })
	var before, after, unlike int
	for i, e := range matches {
		switch {
		case e.index < first.index && !inOneRun(e, first, list):
			before = 1
		case e.index > last.index && !inOneRun(e, last, list):
			after = 1
		}
		isLike := func(o *element) bool { return o.tag == e.tag && o.depth == e.depth }
		if !slices.ContainsFunc(given, isLike) || i > 0 && matches[i-1].holds(e) {
			unlike = 1
		}
	}
	if twice {
		loss = 20 // as when the page has the list once for phones and once for desks
	}
	if passesOverMost(matches, first, last) {
		loss += 20
	}
	return loss + 22*before + 22*after + 16*unlike
}

// passesOverMost reports whether most paragraphs between two are no matches, as
// when a text has its later parts in sections.
func passesOverMost(matches []*element, first, last *element) bool {
	if first.tag != "p" {
		return false
	}
	isPassedOver := func(e *element) bool {
		return e.tag == "p" && e.size() > 0 && slices.Equal(e.classes, first.classes) && !hasElement(matches, e)
	}
	return count(first.doc.elements[first.index:last.index], isPassedOver) > len(matches)
}

// inOneRun reports whether e continues the list that an example is in, with no
// heading between them.
func inOneRun(e, example, list *element) bool {
	if e.tag != example.tag || e.depth != example.depth || !list.holds(e) {
		return false
	}
	between := e.doc.elements[min(e.index, example.index):max(e.index, example.index)]
	isHeading := func(o *element) bool {
		return o.isHeading() || o.tag == "p" && o.next == example && isSectionHeading(o)
	}
	return !slices.ContainsFunc(between[:min(len(between), 50)], isHeading)
}

func byIndex(a, b *element) int { return a.index - b.index }

// hasElement looks in a list that is in document order.
func hasElement(list []*element, e *element) bool {
	_, found := slices.BinarySearchFunc(list, e, byIndex)
	return found
}
