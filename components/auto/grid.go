package auto

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// Where a table's cells span rows or columns, a cell's place in its row is not its column.

// placeCells sets the column of each cell in a section of a table.
func placeCells(section *element) {
	rows := section.children
	if !slices.ContainsFunc(rows, func(row *element) bool { return slices.ContainsFunc(row.children, spans) }) {
		return
	}
	for node, slots := range readable.Slots(section.node, readable.MaxColspan) {
		rows = rows[slices.IndexFunc(rows, func(row *element) bool { return row.node == node }):]
		at := 0
		for _, cell := range rows[0].children {
			if i := slices.Index(slots[at:], cell.node); i >= 0 {
				at += i
				cell.column = at + 1
			}
		}
		rows[0].isShort = len(slots) > 0 && slices.ContainsFunc(slots, func(cell *html.Node) bool { return cell != nil && cell.Parent != node })
	}
}

func spans(cell *element) bool { return cell.attr("rowspan")+cell.attr("colspan") != "" }

// width returns how many columns a row reaches over.
func (e *element) width() int {
	last := e.children[len(e.children)-1]
	return last.column + readable.Colspan(last.node) - 1
}

// A caption is the header of a column, which is zero if another column has the same.
type caption struct{ text, squashed string }

// captionOver returns the caption of a cell's column in its own table.
func (t *table) captionOver(cell *element) caption {
	section := cell.parent.parent
	captions, known := t.captionsIn[section]
	if !known {
		headers, uses := headersOf(cell.parent), map[string]int{}
		for _, header := range headers {
			uses[header]++
		}
		captions = make([]caption, len(headers))
		for i, header := range headers {
			if uses[header] == 1 {
				captions[i] = caption{header, squash(header)}
			}
		}
		t.captionsIn[section] = captions
	}
	if cell.column > len(captions) {
		return caption{}
	}
	return captions[cell.column-1]
}

// columnKey returns what a cell shares with those under the same header, which
// another table may have in another place.
func (t *table) columnKey(cell *element) string {
	if t.headers != nil && t.captionOver(cell).squashed != "" {
		return t.captionOver(cell).squashed
	}
	return strconv.Itoa(cell.column)
}

// cellPath returns a :cell() that leads to a column's cells from their rows, and the
// cell that each row has there, or nil. It returns "" unless that is the way to find them.
func (t *table) cellPath(c *column, row int) (path string, cells []*element) {
	hasShortRows := slices.ContainsFunc(t.rows, func(parts []*element) bool { return parts[0].isShort })
	if c.part > 0 || t.rows[0][0].tag != "tr" || !hasShortRows && t.headers == nil {
		return "", nil
	}
	example := c.cells[row].branchOf(t.rows[row][0])
	if example == nil || !isCell(example) || !hasShortRows && isNamedCell(example) {
		return "", nil
	}
	cells = make([]*element, len(t.rows))
	key := t.columnKey(example)
	isNumbered, header := example.column <= readable.MaxColspan, t.captionOver(example).text
	for i, parts := range t.rows {
		if at := slices.IndexFunc(parts[0].children, func(cell *element) bool { return t.columnKey(cell) == key }); at >= 0 {
			cells[i] = parts[0].children[at]
			isNumbered = isNumbered && cells[i].column == example.column
		}
		if c.cells[i] != nil && (cells[i] == nil || !cells[i].holds(c.cells[i])) {
			return "", nil
		}
	}
	headed := `:cell("` + header + `")`
	if isNumbered && t.haveOneHeader() { // a later page may have no header, and then the number holds
		headed = fmt.Sprintf(`:cell("%s", %d)`, header, example.column)
	}
	if isLasting(header) && givesCells(headed, cells) {
		return headed + " ", cells
	}
	if isNumbered {
		return fmt.Sprintf(":cell(%d) ", example.column), cells
	}
	return "", nil
}

// haveOneHeader reports whether all the rows that are under captions are under the same.
func (t *table) haveOneHeader() bool {
	own := t.captionsIn[t.rows[0][0].parent]
	return every(t.rows, func(row []*element) bool {
		captions := t.captionsIn[row[0].parent]
		return len(captions) == 0 || slices.Equal(captions, own)
	})
}

// isLasting reports whether a header can be quoted, and has no number that other pages may change.
func isLasting(header string) bool {
	return header != "" && len(header) <= longestHeader && !strings.ContainsAny(header, `"\0123456789`)
}

// givesCells reports whether a path leads from the rows of some cells to them. One
// row is tried in each section.
func givesCells(path string, cells []*element) bool {
	var section *element
	for _, cell := range cells {
		if cell == nil || cell.parent.parent == section {
			continue
		}
		section = cell.parent.parent
		if found := findAll(path, selector.HTML(cell.parent.node)); len(found) != 1 || found[0].Element() != cell.node {
			return false
		}
	}
	return true
}

// isNamedCell reports whether a cell has a class that no other in its row does.
func isNamedCell(cell *element) bool {
	class := cell.mainClass()
	return class != "" && count(cell.parent.children, func(o *element) bool { return o.hasClass(class) }) == 1
}

// dataRowStep returns a test that tells a table's records from its header, and from a row
// of one wide cell, such as a subheading or a pager on a later page. It returns nil unless
// they are rows under a header, with no class in common.
func dataRowStep(rows []*element) *step {
	class := rows[0].mainClass()
	isNamed := class != "" && every(rows, func(row *element) bool { return row.hasClass(class) })
	if rows[0].tag != "tr" || isNamed || headersOf(rows[0]) == nil {
		return nil
	}
	s := step{css: ":has(> td:not([colspan]))", test: hasPlainCell}
	// A header of ordinary cells is known by one caption, since a later page may have further ones, or no header.
	if first := rows[0].parent.children[0]; first != rows[0] && hasPlainCell(first) {
		cell := first.children[max(slices.IndexFunc(first.children, func(cell *element) bool { return cell.size() > 0 }), 0)]
		if caption, ok := openingStep(cell); ok {
			s.css += ":not(:first-child:has(> " + caption.css + "))"
			s.test = func(row *element) bool {
				return hasPlainCell(row) && (row.prev != nil || !slices.ContainsFunc(row.children, caption.test))
			}
		}
	}
	if !every(rows, s.test) {
		return nil
	}
	return &s
}

func hasPlainCell(row *element) bool {
	return slices.ContainsFunc(row.children, func(cell *element) bool {
		return cell.tag == "td" && !slices.ContainsFunc(cell.node.Attr, func(a html.Attribute) bool { return a.Key == "colspan" })
	})
}
