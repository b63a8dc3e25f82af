package auto

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// The parts of a record are often siblings that are built alike. Their places then
// say little, since a record may lack one. This file has what does tell them apart.

// A mark is what an element says of which part it is. At most one field is set.
type mark struct {
	label   string // as in "Phone: 555 0100", squashed
	unit    string // as in "3 beds", squashed and singular
	variant string // a class that extends its main one, as in "field field-phone"
}

func (m mark) String() string { return m.label + m.unit + m.variant }

func markOf(e *element) mark {
	if label := ownLabel(e); label != "" {
		return mark{label: label}
	}
	if variant := variantClass(e); variant != "" {
		return mark{variant: variant}
	}
	return mark{unit: ownUnit(e)}
}

// ownLabel returns the squashed label that e starts with, or "".
func ownLabel(e *element) string {
	const longestLabel, longestText = 25, 300
	if e.size() > longestText || !e.is("p", "li", "div", "dd", "span") {
		return ""
	}
	label, value, _ := strings.Cut(e.squashed(), ":")
	if value == "" || len(label) > longestLabel || !canBeLabel(label) || strings.HasPrefix(value, "//") {
		return ""
	}
	if first := cmp.Or(e.children...); first != nil && first.from == e.from && (first.isLink() || first.size() > len(label)+1) {
		return "" // the label is that child's
	}
	return label + ":"
}

func variantClass(e *element) string {
	const mostWithin = 6                                                         // elements; a larger box is layout
	if len(e.classes) < 2 || len(e.descendants()) > mostWithin || e.tag == "a" { // a link's is likelier to be its tag's name
		return ""
	}
	main := e.mainClass()
	for _, class := range e.classes {
		if rest, ok := strings.CutPrefix(class, main); ok && main != "" && strings.HasPrefix(rest, "-") && e.doc.kindOfName(class) <= styling {
			return class
		}
	}
	return ""
}

var quantity = lazy.Regexp(`^\d[\d.,]*k?(\pL{2,12})$`)

func ownUnit(e *element) string {
	const longest = 25
	if e.size() == 0 || e.size() > longest || !strings.ContainsAny(e.doc.text[e.from:e.from+1], "0123456789") {
		return ""
	}
	m := quantity().FindStringSubmatch(e.squashed())
	if m == nil || strings.HasSuffix(m[1], "ago") || m[1] == "am" || m[1] == "pm" {
		return ""
	}
	return strings.TrimSuffix(m[1], "s")
}

// usualMarks returns the marks that are all that tells a part from its siblings,
// if a good share of the records have them.
func usualMarks(rows [][]*element) map[mark]bool {
	uses, usual := map[mark]int{}, map[mark]bool{}
	for _, parts := range rows {
		seen := map[mark]int{}
		for _, part := range parts {
			for _, e := range part.firstElements()[1:] {
				if isLike(e, e.prev) || isLike(e, e.next) {
					seen[markOf(e)]++
				}
			}
		}
		for m, n := range seen {
			if n == 1 && m != (mark{}) {
				uses[m]++
			}
		}
	}
	for m, n := range uses {
		if n > 1 && 4*n >= len(rows) {
			usual[m] = true
		}
	}
	return usual
}

func isLike(e, other *element) bool {
	return other != nil && e.tag == other.tag && e.mainClass() == other.mainClass()
}

// markOf returns an element's mark if the list goes by it, and else the zero mark.
func (t *table) markOf(e *element) mark {
	if len(t.marks) == 0 || !t.marks[markOf(e)] {
		return mark{}
	}
	return markOf(e)
}

// holderOf returns the nearest element around e, within a part of a row, that has a
// mark or a class of its own, or nil.
func (t *table) holderOf(e, top *element) *element {
	for up := e.parent; up != top && top.holds(up); up = up.parent {
		if name := t.nameOf(up); name != "" && name != e.mainClass() {
			return up
		}
	}
	return nil
}

func (t *table) nameOf(e *element) string {
	if e == nil {
		return ""
	}
	return cmp.Or(t.markOf(e).String(), e.mainClass())
}

// sharedClasses returns the classes that most records have in several of their parts,
// as one for a user's name may be on the author and on the last to reply.
func (t *table) sharedClasses() map[string]bool {
	uses, shared := map[string]int{}, map[string]bool{}
	for _, parts := range t.rows {
		first, again := map[string]*element{}, map[string]bool{}
		top := slices.MaxFunc(parts, func(a, b *element) int { return a.size() - b.size() })
		for _, e := range top.firstElements()[1:] {
			switch class := e.mainClass(); {
			case class == "" || again[class] || e.size() == 0:
			case first[class] == nil:
				first[class] = e
			case t.nameOf(t.holderOf(first[class], top)) != t.nameOf(t.holderOf(e, top)):
				again[class] = true
				uses[class]++
				shared[class] = 2*uses[class] > len(t.rows)
			}
		}
	}
	return shared
}

// counterpart returns the element that is to other what e is to block, or nil.
func (t *table) counterpart(e, block, other *element) *element {
	if e == block {
		return other
	}
	own, m := block, t.markOf(e)
	goesByPlace := m == mark{} && e.mainClass() == ""
	switch {
	case goesByPlace && !block.isParentOf(e):
		own = e.parent
	case t.shared[e.mainClass()]:
		own = cmp.Or(t.holderOf(e, block), block)
	}
	around := t.counterpart(own, block, other)
	if around == nil {
		return nil
	}
	candidates, peers := around.descendants(), own.descendants()
	if goesByPlace {
		candidates, peers = around.children, own.children
	}
	isPeer := func(o *element) bool {
		switch {
		case goesByPlace && isCell(e):
			return isCell(o) && o.column == e.column
		case own.isStretch && goesByPlace && kindOfPart(o) != kindOfPart(e):
			return false
		}
		return isLike(e, o) && o.struck == e.struck && t.markOf(o) == m
	}
	skip := count(peers, func(o *element) bool { return o.index < e.index && isPeer(o) })
	for _, o := range candidates {
		if isPeer(o) {
			if skip == 0 {
				return o
			}
			skip--
		}
	}
	return nil
}

// markSteps returns the tests that tell a cell, and the elements around it, from their
// siblings: for a label or a unit of their own, or else for each sibling's being absent.
func (t *table) markSteps(cell, top *element) (steps []step) {
	add := func(s step) {
		if !slices.ContainsFunc(steps, func(known step) bool { return known.css == s.css }) {
			steps = append(steps, s)
		}
	}
	for e := cell; len(t.marks) > 0 && e != top && top.holds(e); e = e.parent {
		if own, ok := t.markStep(e); ok {
			add(own)
			continue
		}
		for _, sibling := range []*element{e.prev, e.next} {
			if !isLike(e, sibling) {
				continue
			}
			if other, ok := t.markStep(sibling); ok {
				add(notStep(other))
			}
		}
	}
	return steps
}

func (t *table) markStep(e *element) (step, bool) {
	switch m := t.markOf(e); {
	case m.label != "":
		caption, _, _ := strings.Cut(e.text(), ":")
		return containsStep(e, caption+":")
	case m.unit != "":
		return containsStep(e, strings.TrimSuffix(unitAsWritten(e), "s"))
	}
	return step{}, false
}

func unitAsWritten(e *element) string {
	if _, unit, ok := strings.Cut(e.text(), " "); ok {
		return unit
	}
	return strings.TrimLeft(e.text(), "0123456789.,")
}

// markedPart returns the element with a mark that a column's cell is, or nearly fills, or nil.
func (t *table) markedPart(c *column) *element {
	const longestMark = 25
	cell := typical(c.cells)
	for e := cell; c.kind == textCell && c.line == nil && e != nil && e.size() <= cell.size()+longestMark; e = e.parent {
		if t.markOf(e) != (mark{}) {
			return e
		}
	}
	return nil
}

// nameByMark returns the label or the unit of the part that a column is in, or "".
func (t *table) nameByMark(c *column) string {
	switch part := t.markedPart(c); {
	case part == nil:
	case markOf(part).label != "":
		caption, _, _ := strings.Cut(part.text(), ":")
		return fieldName(caption)
	case markOf(part).unit != "":
		return fieldName(unitAsWritten(part))
	}
	return ""
}

// classOfPart returns the class that tells a column from others of its own class, or "".
func (t *table) classOfPart(c *column, kept []*column) string {
	if part := t.markedPart(c); part != nil {
		return strings.TrimPrefix(markOf(part).variant, part.mainClass())
	}
	e := typical(c.cells)
	isTwin := func(o *column) bool { return o != c && o.kind == textCell && isLike(e, typical(o.cells)) }
	if c.line != nil || !t.shared[e.mainClass()] || !slices.ContainsFunc(kept, isTwin) {
		return ""
	}
	return t.nameOf(t.holderOf(e, t.rows[slices.Index(c.cells, e)][c.part]))
}
