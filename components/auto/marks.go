package auto

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// The parts of a record are often siblings that are built alike. Their places then
// say little, since a record may lack one. This file has what does tell them apart.

// A mark is what an element says of which part it is.
type mark struct {
	kind markKind
	key  string // the same for all parts of the kind
}

type markKind int

const (
	unmarked  markKind = iota
	byLabel            // as in "Phone: 555 0100"
	byVariant          // a second class, as in "field field-phone"
	byUnit             // as in "3 beds"
	byLead             // as in "Cited by 7"
)

func markOf(e *element) mark {
	if label := ownLabel(e); label != "" {
		return mark{byLabel, label}
	}
	if class := variantClass(e); class != "" {
		return mark{byVariant, class}
	}
	if unit := ownUnit(e); unit != "" {
		return mark{byUnit, unit}
	}
	if lead := ownLead(e); lead != "" {
		return mark{byLead, lead}
	}
	return mark{}
}

// wordsIn returns the mark as an element writes it, or "" if it is a class.
func (m mark) wordsIn(e *element) string {
	switch text := e.text(); m.kind {
	case byLabel:
		label, _, _ := strings.Cut(text, ":")
		return label + ":"
	case byUnit:
		if _, unit, ok := strings.Cut(text, " "); ok {
			return unit
		}
		return strings.TrimLeft(text, "0123456789.,")
	case byLead:
		return strings.TrimRight(text, "0123456789 ")
	}
	return ""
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

// variantClass returns the class that says which kind of its main class e is, or "". That
// of a large box is for layout, and that of a link is likelier to name a tag.
func variantClass(e *element) string {
	const mostElements = 6
	if len(e.classes) < 2 || len(e.descendants()) > mostElements || e.tag == "a" {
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

// ownUnit returns the squashed singular of the words after the number that e starts with, or "".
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
	switch m := t.markOf(e); m.kind {
	case unmarked:
		return step{}, false
	case byVariant:
		return step{css: "." + m.key, name: m.key, cost: costName, test: func(o *element) bool { return o.hasClass(m.key) }}, true
	default:
		return containsStep(e, strings.TrimSuffix(m.wordsIn(e), "s"))
	}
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

// nameByMark returns a name made of the mark of the part that a column is in, or "" if that has no words.
func (t *table) nameByMark(c *column) string {
	if part := t.markedPart(c); part != nil && markOf(part).kind != byVariant {
		return fieldName(markOf(part).wordsIn(part))
	}
	return ""
}

// classOfPart returns the class that tells a column from others of its own class, or "".
func (t *table) classOfPart(c *column, kept []*column) string {
	if part := t.markedPart(c); part != nil {
		return strings.TrimPrefix(markOf(part).key, part.mainClass())
	}
	e := typical(c.cells)
	isTwin := func(o *column) bool { return o != c && o.kind == textCell && isLike(e, typical(o.cells)) }
	if c.line != nil || !t.shared[e.partName()] || !slices.ContainsFunc(kept, isTwin) {
		return ""
	}
	return t.holderName(e, t.rows[slices.Index(c.cells, e)][c.part])
}
