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
	lead    string // as in "Cited by 7", squashed
	variant string // a second class, as in "field field-phone"
}

func (m mark) String() string { return m.label + m.unit + m.lead + m.variant }

func markOf(e *element) mark {
	if label := ownLabel(e); label != "" {
		return mark{label: label}
	}
	if variant := variantClass(e); variant != "" {
		return mark{variant: variant}
	}
	return mark{unit: ownUnit(e), lead: ownLead(e)}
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
		kind := e.doc.kindOfName(class)
		if main != "" && class != main && (kind == meaningful || kind == styling && strings.HasPrefix(class, main+"-")) {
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

var counted = lazy.Regexp(`^(\pL{5,15})\d{1,6}$`)

// ownLead returns the words before the count in a link, or "".
func ownLead(e *element) string {
	const longest = 21
	if e.tag != "a" || e.size() > longest {
		return ""
	}
	if m := counted().FindStringSubmatch(e.squashed()); m != nil {
		return m[1]
	}
	return ""
}

func leadAsWritten(e *element) string { return strings.TrimRight(e.text(), "0123456789 ") }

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

// holderName returns the mark or the name of the nearest element around e that has one
// of its own, within a part of a row, or "".
func (t *table) holderName(e, top *element) string {
	for up := e.parent; up != top && top.holds(up); up = up.parent {
		if name := cmp.Or(t.markOf(up).String(), up.partName()); name != "" && name != e.partName() {
			return name
		}
	}
	return ""
}

// sharedClasses returns the classes that most records have in several of their parts,
// as one for a user's name may be on the author and on the last to reply.
func (t *table) sharedClasses() map[string]bool {
	uses, shared := map[string]int{}, map[string]bool{}
	for _, parts := range t.rows {
		first, again := map[string]*element{}, map[string]bool{}
		top := slices.MaxFunc(parts, func(a, b *element) int { return a.size() - b.size() })
		for _, e := range top.firstElements()[1:] {
			switch class := e.partName(); {
			case class == "" || again[class] || e.size() == 0:
			case first[class] == nil:
				first[class] = e
			case t.holderName(first[class], top) != t.holderName(e, top):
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
	goesByPlace := m == mark{} && e.partName() == ""
	if goesByPlace && !block.isParentOf(e) {
		own = e.parent
	}
	around := t.counterpart(own, block, other)
	if around == nil {
		return nil
	}
	candidates, peers := around.descendants(), own.descendants()
	if goesByPlace {
		candidates, peers = around.children, own.children
	}
	isPeer := func(o, top *element) bool {
		switch {
		case goesByPlace && isCell(e):
			return isCell(o) && o.column == e.column
		case own.isStretch && goesByPlace && kindOfPart(o) != kindOfPart(e):
			return false
		}
		return isLike(e, o) && o.partName() == e.partName() && o.struck == e.struck && t.markOf(o) == m &&
			(!t.shared[e.partName()] || t.holderName(o, top) == t.holderName(e, block))
	}
	skip := count(peers, func(o *element) bool { return o.index < e.index && isPeer(o, block) })
	for _, o := range candidates {
		if isPeer(o, other) {
			if skip == 0 {
				return o
			}
			skip--
		}
	}
	return nil
}

// markSteps returns the tests that tell a cell, and the elements around it, from their
// siblings: for a mark of their own, or else for each sibling's being absent.
func (t *table) markSteps(cell, top *element) (steps []step) {
	for e := cell; len(t.marks) > 0 && e != top && top.holds(e); e = e.parent {
		if own, ok := t.markStep(e); ok {
			steps = withStep(steps, own)
			continue
		}
		for _, sibling := range []*element{e.prev, e.next} {
			if !isLike(e, sibling) {
				continue
			}
			if other, ok := t.markStep(sibling); ok {
				steps = withStep(steps, notStep(other))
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
	case m.variant != "":
		return step{css: "." + m.variant, name: m.variant, cost: costName, test: func(o *element) bool { return o.hasClass(m.variant) }}, true
	case m.lead != "":
		return containsStep(e, leadAsWritten(e))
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
	case markOf(part).lead != "":
		return fieldName(leadAsWritten(part))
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
	if c.line != nil || !t.shared[e.partName()] || !slices.ContainsFunc(kept, isTwin) {
		return ""
	}
	return t.holderName(e, t.rows[slices.Index(c.cells, e)][c.part])
}
