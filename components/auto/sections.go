package auto

import (
	"slices"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// Many lists come in sections, such as one for each day. The sections repeat as
// the records do, but are no records: each holds another number of those.

// isSectionHeading reports whether e is a short text with no link that is set
// apart, as a heading, in bold, or in a row of its own.
func isSectionHeading(e *element) bool {
	const longest = 80
	if e.size() == 0 || e.size() > longest || slices.ContainsFunc(e.firstElements(), leadsAway) {
		return false
	}
	return slices.ContainsFunc(e.firstElements(), func(d *element) bool {
		return d.size() == e.size() && (d.isHeading() || d.is("b", "strong", "dt", "summary", "caption") || readable.Colspan(d.node) > 1)
	})
}

// headingsAmong returns a test for the headings that stand between some of a
// list's blocks, like the one before the first.
func headingsAmong(blocks []*element) func(*element) bool {
	model := blocks[0].prev
	for model != nil && model.size() == 0 {
		model = model.prev
	}
	isLike := func(e *element) bool {
		return e != nil && e.tag == model.tag && e.mainClass() == model.mainClass() && isSectionHeading(e)
	}
	if model == nil || !isSectionHeading(model) || every(blocks[1:], func(block *element) bool { return isLike(block.prev) }) {
		return func(*element) bool { return false }
	}
	return isLike
}

// areSectionsOf reports whether g's records only hold another group's: under a
// heading each, or side by side as the cells of a row.
func (g *group) areSectionsOf(records *group) bool {
	if len(records.blocks) <= len(g.blocks) || records.sameClass() < 0.9 {
		return false
	}
	var total contents
	lengths, whole := map[int]bool{}, 0
	for i := range g.blocks {
		c, ok := records.contentsOf(g.parts(i))
		if !ok || c.otherValues > 1 {
			return false
		}
		total = contents{total.records + c.records, total.size + c.size, total.otherValues + c.otherValues}
		lengths[c.records], whole = true, whole+g.sizes[i]
	}
	underHeadings := 2*total.otherValues > len(g.blocks) && len(lengths) > 1
	sideBySide := total.otherValues == 0 && records.areCards()
	holdMost := total.records > len(g.blocks) && 5*total.records >= 4*len(records.blocks)
	return (underHeadings || sideBySide) && holdMost && 2*total.size > whole && records.leadApart()
}

// withinDays returns the one record under each of some dates, if the blocks are those
// dates or the boxes around them, and else the blocks. On a later page, a day may have several.
func withinDays(blocks []*element) (records []*element) {
	for _, day := range blocks {
		heading := day
		if !day.isHeading() && len(day.children) == 2 {
			heading = day.children[0]
		}
		record := heading.next
		if record == nil || !isDayHeading(heading) || record.links == 0 || record.next != nil && !isLike(heading, record.next) {
			return blocks
		}
		if len(record.children) == 1 && record.ownSize == 0 && !record.children[0].isLink() {
			record = record.children[0] // the day's list, with one entry
		} else if heading != day {
			return blocks
		}
		records = append(records, record)
	}
	return records
}

func isDayHeading(e *element) bool {
	return e.isHeading() && e.links == 0 && isDate(e.text(), convert.Format{})
}

// contents is what a section holds.
type contents struct {
	records     int
	size        int // of the records' text
	otherValues int // such as a heading
}

// contentsOf counts g's records in the parts of a section. It reports false
// if they are no section, since they are a record or have a link of their own.
func (g *group) contentsOf(parts []*element) (c contents, ok bool) {
	for _, part := range parts {
		for _, e := range part.firstElements() {
			switch at := g.blockOf(e); {
			case at >= 0 && e == parts[0], leadsAway(e) && (at < 0 || !g.blocks[at].holds(e)):
				return c, false
			case at >= 0 && e == g.blocks[at]:
				c.records++
				c.size += g.sizes[at]
			case at < 0 && e.ownSize > 0 && e.closest(isColumnHeaders) == nil && !slices.ContainsFunc(e.children, g.startsWith):
				c.otherValues++
			}
		}
	}
	return c, true
}

func (g *group) startsWith(e *element) bool { return hasElement(g.blocks, e) }

// leadApart reports whether nearly all records have a text and a link of their own.
func (g *group) leadApart() bool {
	s := g.survey()
	return 10*min(len(s.texts), len(s.targets)) >= 9*len(s.shapes) && likeness(s.shapes) > 0.6
}

// areCards reports whether cells or bullets are each like the next, rather than
// the parts of a record that their row is.
func (g *group) areCards() bool {
	const neighbours = 8
	first := g.blocks[0]
	var shapes []shape
	for _, block := range g.blocks[:min(len(g.blocks), neighbours)] {
		if block.links > 2*first.links || first.links > 2*block.links {
			return false
		}
		shapes = append(shapes, shapeOf(block))
	}
	return first.is("td", "li") && len(g.tails[0]) == 0 && likeness(shapes) > 0.8
}

// headings returns the heading that stands between each record and the one before, or nil.
func (g *group) headings() []*element {
	const farthest = 20 // elements between a heading and its first record
	all, from := make([]*element, len(g.blocks)), 0
	for i, block := range g.blocks {
		for _, e := range block.doc.elements[max(from, block.index-farthest, 1):block.index] {
			isInLast := all[i] != nil && all[i].holds(e)
			if !isInLast && !e.holds(block) && e.closest(isColumnHeaders) == nil && (isSectionHeading(e) || isHeadingCell(e, block)) {
				all[i] = e
			}
		}
		parts := g.parts(i)
		from = max(from, parts[len(parts)-1].end)
		from = min(from, g.blocks[min(i+1, len(g.blocks)-1)].index)
	}
	return all
}

// isHeadingCell reports whether e is the first of a row's two cells, and the other holds a block.
func isHeadingCell(e, block *element) bool {
	return e.tag == "td" && e.size() > 0 && e.links == 0 && len(e.parent.children) == 2 && e.next != nil && e.next.holds(block)
}

func isColumnHeaders(e *element) bool { return len(e.children) > 1 && isHeaderRow(e) }

// sectionColumn returns the column of the heading over each record, or nil if
// the list has no sections or no selector finds their headings.
func (g *group) sectionColumn() *column {
	over, sections := g.headings(), 0
	for i, heading := range over {
		switch {
		case over[0] == nil || heading != nil && heading.tag != over[0].tag:
			return nil
		case heading == nil:
			over[i] = over[i-1]
		default:
			sections++
		}
	}
	if sections < 2 || sections == len(over) && !isDayHeading(over[0]) {
		return nil
	}
	c := &column{name: "section"}
	for _, i := range spread(len(g.blocks), maxRows) {
		c.cells = append(c.cells, over[i])
	}
	c.readWith((*element).text)
	for _, test := range []string{"", "[not(.//a)]", "[not(.//a)][b or strong]", "[count(*)=1]"} {
		xpath := "./preceding::" + over[0].tag + test + "[1]"
		if c.distinct() > 1 && g.reaches(xpath, over) {
			c.line = &line{xpath: xpath}
			return c
		}
	}
	return nil
}

// reaches reports whether a path leads from each block to an element of its own.
// Of a long list, the first blocks and a sample of the rest are tried.
func (g *group) reaches(xpath string, wanted []*element) bool {
	tried := append(spread(min(len(g.blocks), maxRows), maxRows), spread(len(g.blocks), maxRows)...)
	return every(tried, func(i int) bool {
		found := findAll(xpath, selector.HTML(g.blocks[i].node))
		return len(found) == 1 && found[0].Element() == wanted[i].node
	})
}
