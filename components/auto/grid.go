package auto

import (
	"fmt"
	"slices"

	"golang.org/x/net/html"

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

// gridColumn returns the column of a table that a column's cells are in, if its
// number is the way to find them, and else 0.
func (t *table) gridColumn(c *column) (number int) {
	isShort := func(row []*element) bool { return row[0].isShort }
	hasShortRows := slices.ContainsFunc(t.rows, isShort)
	if c.part > 0 || t.rows[0][0].tag != "tr" || !hasShortRows && t.headers == nil {
		return 0
	}
	for i, e := range c.cells {
		if e == nil {
			continue
		}
		cell := e.branchOf(t.rows[i][0])
		if cell == nil || !isCell(cell) || cell.column > readable.MaxColspan || number > 0 && cell.column != number || !hasShortRows && isNamedCell(cell) {
			return 0
		}
		number = cell.column
	}
	return number
}

// isNamedCell reports whether a cell has a class that no other in its row does.
func isNamedCell(cell *element) bool {
	class := cell.mainClass()
	return class != "" && count(cell.parent.children, func(o *element) bool { return o.hasClass(class) }) == 1
}

// cellsIn returns each row's own cell in a column, or nil.
func (t *table) cellsIn(number int) (cells []*element) {
	for _, row := range t.rows {
		i := slices.IndexFunc(row[0].children, func(cell *element) bool { return cell.column == number })
		if i < 0 {
			cells = append(cells, nil)
		} else {
			cells = append(cells, row[0].children[i])
		}
	}
	return cells
}

func cellPath(number int) string { return fmt.Sprintf(":cell(%d) ", number) }

// dataRowStep returns a test that tells a table's records from its header, and from a row
// of one wide cell, such as a subheading or a pager on a later page. It returns nil unless
// they are rows under a header, with no class in common.
func dataRowStep(rows []*element) *step {
	class := rows[0].mainClass()
	isNamed := class != "" && every(rows, func(row *element) bool { return row.hasClass(class) })
	if rows[0].tag != "tr" || isNamed || !every(rows, hasPlainCell) || headersOf(rows) == nil {
		return nil
	}
	s := step{css: ":has(> td:not([colspan]))", test: hasPlainCell}
	if first := rows[0].parent.children[0]; first != rows[0] && hasPlainCell(first) && every(rows, func(row *element) bool { return row.prev != nil }) {
		s.css += ":not(:first-child)" // a header that is made of ordinary cells
		s.test = func(row *element) bool { return row.prev != nil && hasPlainCell(row) }
	}
	return &s
}

func hasPlainCell(row *element) bool {
	return slices.ContainsFunc(row.children, func(cell *element) bool {
		return cell.tag == "td" && !slices.ContainsFunc(cell.node.Attr, func(a html.Attribute) bool { return a.Key == "colspan" })
	})
}
