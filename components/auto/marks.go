package auto

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/record/convert"
)

// The parts of a record are often siblings that are built alike. Their places then
// say little, since a record may lack one. This file has what does tell them apart.

// A mark is what an element says of which part it is.
type mark struct {
	kind   markKind
	key    string // the same for all such parts
	bearer string // their tag and class, which a wrapper around one does not have
}

type markKind int

const (
	unmarked   markKind = iota
	byHeading           // a list under one such as "Fixed"
	byLabel             // as in "Phone: 555 0100"
	byVariant           // a second class, as in "field field-phone"
	byCaption           // a label with no colon, in an element of its own
	byIcon              // such as a bed before a number
	byCurrency          // as in "$12"
	byYear              // as in "May 3, 2025"
	byUnit              // as in "3 beds"
	byPrefix            // as in "Cited by 7"
	byFigure            // any other value that starts with a digit, as in "1h 10m"
	byWords             // all that a link in a table's cell says, such as "Minutes"
)

// markKeys has, for each kind in the order that they are tried, how to get an element's key, or "".
var markKeys = [...]func(*element) string{
	byHeading: listHeading, byLabel: ownLabel, byVariant: variantClass, byCaption: ownCaption, byIcon: ownIcon,
	byCurrency: ownCurrency, byYear: ownYear, byUnit: ownUnit, byPrefix: ownPrefix, byFigure: ownFigure, byWords: ownWords,
}

func markOf(e *element) mark {
	for kind := unmarked + 1; int(kind) < len(markKeys); kind++ {
		if key := markKeys[kind](e); key != "" {
			return mark{kind, key, e.tag + e.mainClass()}
		}
	}
	return mark{}
}

// wordsIn returns the mark as an element writes it, or "" if it is no words.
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
	case byPrefix:
		return strings.TrimSpace(text[:strings.IndexAny(text+"0", "0123456789")])
	case byIcon:
		if !year().MatchString(text) { // a date is better named for what it is than for a calendar
			return m.key
		}
	case byCaption:
		return e.children[0].text()
	case byWords:
		return text
	}
	return ""
}

// listHeading returns the squashed heading that stands right before a list, or "".
func listHeading(e *element) string {
	if !e.is("ul", "ol") || len(e.children) == 0 || e.prev == nil || !e.prev.isHeading() || !canBeLabel(e.prev.squashed()) {
		return ""
	}
	return e.prev.squashed()
}

// isUnderSubheading reports whether e is a list under a lesser heading than its record's own.
func isUnderSubheading(e, block *element) bool {
	isGreater := func(o *element) bool { return o.isHeading() && o.index < e.index && o.tag < e.prev.tag }
	return listHeading(e) != "" && slices.ContainsFunc(block.firstElements(), isGreater)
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

func startsWithDigit(e *element) bool { return e.size() > 0 && hasDigit(e.doc.text[e.from:e.from+1]) }

var quantity = lazy.Regexp(`^\d[\d.,]*k?(\pL{2,12})$`)

// ownUnit returns the squashed singular of the words after the number that e starts with, or "".
func ownUnit(e *element) string {
	const longest = 25
	if e.size() > longest || !startsWithDigit(e) {
		return ""
	}
	m := quantity().FindStringSubmatch(e.squashed())
	if m == nil || strings.HasSuffix(m[1], "ago") || m[1] == "am" || m[1] == "pm" {
		return ""
	}
	return strings.TrimSuffix(m[1], "s")
}

var counted = lazy.Regexp(`^(\pL{3,15})\d{1,6}\pL{0,12}$`)

// ownPrefix returns the squashed words before the one number in a short text, or "".
func ownPrefix(e *element) string {
	const longest = 25
	if e.size() > longest || e.isHeading() {
		return ""
	}
	if m := counted().FindStringSubmatch(e.squashed()); m != nil {
		return m[1]
	}
	return ""
}

// ownCaption returns the squashed text of the first of e's two children, if that is set as a label.
func ownCaption(e *element) string {
	if len(e.children) != 2 || e.ownSize > 0 || e.is("tr", "a") {
		return ""
	}
	caption := e.children[0]
	if caption.size() > 25 || caption.links > 0 || e.children[1].size() == 0 || !canBeLabel(caption.squashed()) {
		return ""
	}
	if caption.is("b", "strong", "dt", "label") || hasAny(caption.names(), "label", "bold", "key", "term") {
		return caption.squashed()
	}
	return ""
}

func ownCurrency(e *element) string {
	if e.size() > 20 || !hasDigit(e.squashed()) {
		return ""
	}
	return currencySign(e.squashed())
}

const yearPattern = `\b(?:19|20)\d\d\b`

var year = lazy.Regexp(yearPattern)

// ownYear returns a key for any date that has a year, and for a bare year.
func ownYear(e *element) string {
	if e.size() > 24 || e.size() < 4 || !strings.Contains(e.squashed(), "20") && !strings.Contains(e.squashed(), "19") {
		return ""
	}
	if text := e.text(); year().MatchString(text) && (len(text) == 4 || isDate(text, convert.Format{})) {
		return "year"
	}
	return ""
}

func ownFigure(e *element) string {
	if e.size() > 25 || !startsWithDigit(e) {
		return ""
	}
	return "figure"
}

func ownWords(e *element) string {
	if !e.isLink() || !isCell(e.parent) || e.size() > 25 || !canBeLabel(e.squashed()) {
		return ""
	}
	return e.squashed()
}

// usualMarks returns the marks that are all that tells a part from its siblings,
// if a good share of the records have them.
func usualMarks(rows [][]*element) map[mark]bool {
	bearers := map[mark][]*element{}
	lengths, shifts := map[string]int{}, map[string]bool{} // by the kind of parent
	for _, parts := range rows {
		own := map[mark][]*element{}
		for _, part := range parts {
			for _, e := range part.firstElements()[1:] {
				if isLike(e, e.prev) || isLike(e, e.next) || isUnderSubheading(e, parts[0]) {
					m := markOf(e)
					own[m] = append(own[m], e)
					parent, length := markupOf(e.parent), len(e.parent.children)
					lengths[parent] = cmp.Or(lengths[parent], length)
					shifts[parent] = shifts[parent] || lengths[parent] != length
				}
			}
		}
		for m, all := range own {
			if len(all) == 1 {
				bearers[m] = append(bearers[m], all[0])
			}
		}
	}
	usual := map[mark]bool{}
	met := slices.Collect(maps.Keys(bearers))
	for m, all := range bearers {
		// A heading or an icon is a mark only if parts of the same build have another.
		isOnlyOne := (m.kind == byHeading || m.kind == byIcon) && count(met, func(o mark) bool { return o.kind == m.kind && o.bearer == m.bearer }) == 1
		if !isOnlyOne && m.isTelling(all, len(rows), shifts[markupOf(all[0].parent)]) {
			usual[m] = true
		}
	}
	return usual
}

// isTelling reports whether a mark that some of so many records have is one to go by. A
// value's form may change, as a date's does to "Yesterday", so it is one only if the
// places shift, since some records have more such siblings than others.
func (m mark) isTelling(bearers []*element, records int, shifts bool) bool {
	if m.kind == unmarked || len(bearers) < 2 || 4*len(bearers) < records && m.kind != byHeading {
		return false
	}
	// The month of "3 May" is neither a unit nor a prefix, though a whole page may have it.
	isDay := isDate(bearers[0].text()+" 2020", convert.Format{})
	switch m.kind {
	case byCaption, byWords:
		return 2*len(bearers) >= records // with fewer, it may be a value that they share
	case byUnit:
		return !isDay
	case byPrefix:
		return !isDay && shifts
	case byCurrency, byYear, byFigure:
		return shifts
	}
	return true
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
// siblings: for a mark of their own, and against those of the siblings that it leaves in.
func (t *table) markSteps(cell, top *element) (steps []step) {
	for e := cell; len(t.marks) > 0 && e != top && top.holds(e); e = e.parent {
		own, isMarked := t.markStep(e)
		if isMarked {
			steps = withStep(steps, own)
		}
		for _, sibling := range nearSiblings(e) {
			if sibling == e || !isLike(e, sibling) || !top.holds(sibling) || isMarked && !own.test(sibling) {
				continue
			}
			if other, ok := t.markStep(sibling); ok {
				steps = withStep(steps, notStep(other))
			}
		}
	}
	return steps
}

// nearSiblings returns e and a few siblings on each side.
func nearSiblings(e *element) []*element {
	const most = 6
	at, _ := slices.BinarySearchFunc(e.parent.children, e, byIndex)
	return e.parent.children[max(at-most, 0):min(at+most+1, len(e.parent.children))]
}

func (t *table) markStep(e *element) (step, bool) {
	switch m := t.markOf(e); m.kind {
	case unmarked:
		return step{}, false
	case byHeading:
		caption, ok := containsStep(e.prev, e.prev.text())
		under := chain{{steps: []step{tagStep("*")}}, {steps: []step{e.prev.ownSteps()[0], caption}, combinator: " + "}}
		return step{css: ":is(" + under.String() + ")", name: caption.name, cost: costName, test: under.matches}, ok
	case byVariant:
		return step{css: "." + m.key, name: m.key, cost: costName, test: func(o *element) bool { return o.hasClass(m.key) }}, true
	case byIcon:
		return iconStep(e), true
	case byCurrency:
		return currencyStep(m.key), true
	case byYear:
		test := func(o *element) bool { return o.size() < 200 && year().MatchString(rawText(o)) }
		return step{css: ":matches(" + yearPattern + ")", cost: costTag, test: test}, true
	case byFigure:
		return step{css: `:matches(^\s*\d)`, cost: costTag, test: startsWithDigit}, true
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
	if part := t.markedPart(c); part != nil && markOf(part).wordsIn(part) != "" {
		return fieldName(markOf(part).wordsIn(part))
	}
	return ""
}

// classOfPart returns the class that tells a column from others of its own class, or "".
func (t *table) classOfPart(c *column, kept []*column) string {
	if part := t.markedPart(c); part != nil && markOf(part).kind == byVariant {
		return strings.TrimPrefix(markOf(part).key, part.mainClass())
	}
	e := typical(c.cells)
	isTwin := func(o *column) bool { return o != c && o.kind == textCell && isLike(e, typical(o.cells)) }
	if c.line != nil || !t.shared[e.partName()] || !slices.ContainsFunc(kept, isTwin) {
		return ""
	}
	return t.holderName(e, t.rows[slices.Index(c.cells, e)][c.part])
}
