package auto

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// A candidate is what a broken selector may have to match now.
type candidate struct {
	matches []match
	digest  string  // of all its values
	same    float64 // the share of the last good values that it has
	score   float64
	// If it is within blocks, the column that it is of their table.
	column *column
	table  *table
}

// filledShare returns the share of the blocks that have one of the values.
func (c *candidate) filledShare() float64 {
	if c.column == nil {
		return 1
	}
	return float64(len(c.column.filled())) / float64(len(c.column.cells))
}

// A search looks on one page for what a target used to match.
type search struct {
	view   *view
	target target
	trace  *trace
	before sighting
	// witnessed weighs, by fingerprint, the witnesses that give a value.
	witnessed map[string]float64
}

// statedWeight is that of a witness that states its value for programs.
const statedWeight = 2

func newSearch(v *view, t target, tr *trace, url string) *search {
	s := &search{view: v, target: t, trace: tr, before: tr.on(url), witnessed: map[string]float64{}}
	for _, css := range tr.Witnesses {
		if css == tr.Selector {
			continue
		}
		// A class may be put to another use. What is stated for programs is not.
		weight := 0.7
		if css == "h1" || strings.Contains(css, "[") && !strings.Contains(css, "[class") {
			weight = statedWeight
		}
		for _, digest := range t.fingerprints(v.matches(t.with(css))) {
			s.witnessed[digest] += weight
		}
	}
	return s
}

// attrs returns where in an element the value may now be: "" for its text.
func (s *search) attrs() []string {
	switch s.trace.Attr {
	case "", "href", "src":
		return []string{s.trace.Attr}
	}
	return []string{s.trace.Attr, ""}
}

// candidateOf scores the values of some elements. It returns nil if the field would not take them.
func (s *search) candidateOf(elements []*element, attr string) *candidate {
	var matches []match
	for _, e := range elements[:min(len(elements), maxMatches)] {
		if s.target.elementType() == "url" && attr == "" && !e.is("a", "img", "link") {
			return nil
		}
		if value := s.target.read(e, attr); value != "" {
			matches = append(matches, match{e, attr, value})
		}
	}
	return s.judge(matches)
}

// judge weighs the evidence that some values are the target's: that they are the
// last good ones, that witnesses give them, and that they have the old look.
func (s *search) judge(matches []match) *candidate {
	digests := s.target.fingerprints(matches)
	if len(matches) == 0 || 2*count(digests, func(d string) bool { return d == "" }) > len(digests) {
		return nil
	}
	c := &candidate{matches: matches, digest: strings.Join(digests, "")}
	c.same = float64(count(s.before.Values, func(d string) bool { return slices.Contains(digests, d) })) / float64(len(s.before.Values))
	first := matches[0].element
	if slices.Contains(elementsOf(matches), nil) { // values with no look, as in JSON
		c.score = 4 * c.same
		return c
	}
	old, now := s.trace.Look, s.target.lookOf(matches)
	if now.IsStruck && !old.IsStruck {
		return nil // a former price, even if it was the last good one
	}
	context, form := old.sameContext(now, s.view.doc), old.sameForm(now)
	c.score = 3*context*math.Sqrt(form) + form
	if slices.Contains(old.Tags, first.tag) {
		c.score += 0.3
	}
	if s.target.isList() || s.view.inBlocks(s.target) {
		counts := float64(min(len(matches), s.before.Count)) / float64(max(len(matches), s.before.Count))
		c.score += c.same*(1.5+1.5*counts) + 3*old.sameWords(now) + 0.3*math.Sqrt(counts)
		c.score -= 3 * float64(count(digests, func(d string) bool { return d == "" })) / float64(len(digests)) // values that fail their item
		c.score -= 1.5 * float64(max(now.Nested-old.Nested, 0)) / 100                                          // lists, where there were their items
	} else {
		c.score += s.evidenceFor(matches[0], digests[0], c.same)
		if old.IsSubject && now.IsSubject {
			c.score += 1.2
		}
		if first.closest(isAside) != nil && old.Context["comment"]+old.Context["menu"] == 0 {
			c.score -= 0.6
		}
	}
	return c
}

// isCalledSo reports whether the markup calls an element what the user calls the field.
func (s *search) isCalledSo(e *element) bool {
	names := e.names()
	if e.parent.size() == e.size() {
		names = append(names, e.parent.names()...)
	}
	return hasAny(names, words(s.target.field.Name)...)
}

// evidenceFor scores a single value by what is known of it, apart from its look.
func (s *search) evidenceFor(m match, digest string, same float64) float64 {
	// A short value, such as a small number, is often there by chance.
	telling := min(float64(len(m.value))/8, 1)
	// If the page states a new value, the old one is only a leftover, as in a link to what was here.
	isStated := slices.ContainsFunc(slices.Collect(maps.Values(s.witnessed)), func(weight float64) bool { return weight >= statedWeight })
	if isStated && s.witnessed[digest] == 0 && (m.element.boilerplate || m.element.isLink()) {
		telling /= 3
	}
	score := 2.6*same*telling + 1.4*math.Sqrt(min(s.witnessed[digest], 5))
	if score == 0 {
		score = -0.8 // a single value has little form to go by
		if !s.trace.Look.IsSubject && s.isCalledSo(m.element) {
			score += 0.6
		}
	}
	if isLabel(m.element) || m.element.tag == "meta" {
		score -= 0.6
	}
	if m.element.tag == "h1" && slices.Contains(s.trace.Look.Tags, "h1") {
		score++
	}
	return score
}

// onPage returns the candidates for a target that is looked for in the whole page.
func (s *search) onPage() (all []*candidate) {
	doc := s.view.doc
	add := func(set []*element) {
		for _, attr := range s.attrs() {
			if c := s.candidateOf(set, attr); c != nil {
				all = append(all, c)
			}
		}
	}
	if !s.target.isList() {
		for i, e := range doc.elements[1:] {
			if e.size() <= 4*s.trace.Look.Length+100 || s.trace.Attr != "" {
				add(doc.elements[i+1 : i+2])
			}
		}
		return all
	}
	for _, set := range doc.likeElements() {
		add(set)
	}
	var sections []*candidate
	for _, c := range slices.Clone(all) {
		// If the old values are all here, what stands among them is not wanted.
		known := slices.DeleteFunc(slices.Clone(c.matches), func(m match) bool {
			digest := s.target.fingerprint(m)
			return !slices.Contains(s.before.Values, digest)
		})
		if len(known) == s.before.Count && len(c.matches) >= 2*len(known) {
			add(elementsOf(known))
		}
		if c.same < 0.5 && slices.ContainsFunc(all, c.isSectionOf) {
			sections = append(sections, c)
		}
	}
	for _, c := range sections {
		c.score -= 0.7
	}
	return all
}

// isSectionOf reports whether c is only some of a list, which may go on under another heading.
func (c *candidate) isSectionOf(whole *candidate) bool {
	first := c.matches[0].element
	if len(whole.matches) <= len(c.matches) || whole.score < c.score-0.7 {
		return false
	}
	elements := elementsOf(whole.matches)
	isLike := func(e *element) bool {
		if first.mainClass() != "" {
			return slices.Equal(e.classes, first.classes)
		}
		return e.mainClass() == "" && e.parent.tag == first.parent.tag && e.parent.parent == first.parent.parent
	}
	return hasElement(elements, first) && every(elements, isLike)
}

// likeElements returns the sets of elements that could be a list field's values.
func (d *document) likeElements() (sets [][]*element) {
	for _, set := range d.byPath() {
		sets = append(append(sets, set), largestParts(set)...)
	}
	return sets
}

// inBlocks returns the candidates for a target within a group's records: for each
// element of a few of them, its like in all.
func (s *search) inBlocks(g *group) (all []*candidate) {
	seen := map[*element]bool{}
	for _, i := range spread(len(g.blocks), 3) {
		r := g.record(i)
		for _, part := range g.parts(i) {
			for _, e := range part.firstElements() {
				if seen[e] {
					continue
				}
				if price := r.priceColumn(e); price != nil && s.trace.Attr == "" && !s.target.isList() && s.target.elementType() != "url" {
					if c := s.candidateOfPrices(price); c != nil && !seen[price.cells[r.row]] {
						c.column, c.table = price, r.table
						all = append(all, c)
					}
					for _, cell := range price.filled() {
						for _, piece := range cell.subtree() {
							seen[piece] = seen[piece] || piece == cell || price.suffix == ""
						}
					}
					continue
				}
				all = append(all, s.candidatesLike(r, e, seen)...)
			}
		}
	}
	return all
}

// candidatesLike returns the candidates in the column of an element, and notes its cells as seen.
func (s *search) candidatesLike(r record, e *element, seen map[*element]bool) (all []*candidate) {
	col := r.column(e)
	if s.target.isList() {
		col.addLike(r.table)
	}
	cells := append(col.filled(), col.others...)
	slices.SortFunc(cells, byIndex)
	for _, cell := range cells {
		seen[cell] = true
	}
	for _, attr := range s.attrs() {
		if c := s.candidateOf(cells, attr); c != nil {
			c.column, c.table = col, r.table
			all = append(all, c)
		}
	}
	return all
}

// candidateOfPrices scores a list's prices. Its former prices are no candidate for today's.
func (s *search) candidateOfPrices(prices *column) *candidate {
	switch {
	case prices.name == "old_price" && !s.trace.Look.IsStruck:
		return nil
	case prices.suffix == "":
		return s.candidateOf(prices.filled(), "")
	}
	var matches []match
	for _, e := range prices.filled() {
		matches = append(matches, match{e, "", e.ownText()})
	}
	return s.judge(matches)
}

// selector returns the best selector for any of some candidates that have the same values.
func (s *search) selector(same []*candidate) string {
	const most = 8
	css, least := "", math.MaxFloat64
	for _, c := range same[:min(len(same), most)] {
		p := place{element: c.matches[0].element, attr: c.matches[0].attr}
		var chosen choice
		switch {
		case c.column != nil:
			c.column.suffix = cmp.Or(p.suffix(), c.column.suffix)
			css, _ = c.table.selector(c.column)
			return css
		case s.target.isList():
			chosen = chooseAll(nil, elementsOf(c.matches))
		case s.target.elementType() == "url":
			chosen = addressOf(p.element).choose(s.target.part == Follow)
		default:
			chosen = p.choose(false)
		}
		// Values that only their look speaks for should be marked as something.
		if c.same == 0 && s.target.isList() && (chosen.loss > 0 || chosen.chain.isPositional() || chosen.chain.isBarePath()) {
			continue
		}
		// The next link's place in a pager changes from page to page.
		if s.target.part == Follow && (chosen.loss > 0 || chosen.chain.isPositional()) {
			continue
		}
		if p.element.tag != s.trace.Look.Tags[0] {
			chosen.cost += 2 * costTag // on other pages, a wrapper may hold more than the value
		}
		if cost := float64(chosen.total()+p.cost()) - 10*c.score; cost < least {
			css, least = chosen.chain.String()+p.suffix(), cost
		}
	}
	return css
}
