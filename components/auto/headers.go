package auto

import (
	"slices"
	"strconv"
	"strings"
)

// headersOf returns the texts of the header above a list's rows, or nil.
func headersOf(blocks []*element) []string {
	first := blocks[0]
	if len(first.children) < 2 || first.ownSize > 0 {
		return nil
	}
	for _, e := range slices.Backward(first.doc.elements[startOfGrid(first):first.index]) {
		if e.tag != first.tag || e.holds(first) || len(e.children) > len(first.children) || !isHeaderRow(e) && !isPlainHeader(e, first) {
			continue
		}
		if headers := captionsDownTo(e, len(first.children)); headers != nil {
			return headers
		}
	}
	return nil
}

// captionsDownTo returns what a header that ends in a given row says over each of so many
// columns, or nil if it has another number. Under a cell that spans columns, as
// "Staff" does "Paid" and "Unpaid", each has both captions.
func captionsDownTo(last *element, columns int) []string {
	const mostRows = 3
	rows := []*element{last}
	for above := last.prev; len(rows) < mostRows && above != nil && isUpperHeader(above); above = above.prev {
		rows = slices.Insert(rows, 0, above)
	}
	for ; len(rows) > 0; rows = rows[1:] {
		if captions := captionsOf(rows, columns); captions != nil {
			return captions
		}
	}
	return nil
}

// isUpperHeader reports whether a row of a header groups the columns of the next.
func isUpperHeader(row *element) bool {
	return row.tag == "tr" && len(row.children) > 1 && isHeaderRow(row) &&
		slices.ContainsFunc(row.children, func(cell *element) bool { return span(cell, "colspan") > 1 })
}

// captionsOf lays the cells of a header's rows out, and returns nil unless each
// row fills the columns exactly.
func captionsOf(rows []*element, columns int) []string {
	captions := make([]string, columns)
	freeFrom := make([]int, columns) // the first row that no cell above reaches into
	for i, row := range rows {
		at := 0
		for _, cell := range row.children {
			for at < columns && freeFrom[at] > i {
				at++
			}
			width := span(cell, "colspan")
			if len(rows) == 1 {
				width = 1 // the records' cells may span as the header's do
			}
			if width > columns-at {
				return nil
			}
			for range width {
				captions[at], freeFrom[at] = strings.TrimSpace(captions[at]+" "+cell.text()), i+span(cell, "rowspan")
				at++
			}
		}
		if slices.Min(freeFrom) <= i {
			return nil
		}
	}
	return captions
}

// span returns how many columns or rows a cell takes up, within the bound that HTML sets for columns.
func span(cell *element, attr string) int {
	const most = 1000
	n, _ := strconv.Atoi(strings.TrimSpace(cell.attr(attr)))
	return min(max(n, 1), most)
}

// startOfGrid returns the index from which on a row's header may stand. A grid
// that scrolls under its header has that in a table of its own, just before.
func startOfGrid(row *element) int {
	const mostWrappers = 3
	grid := row
	if row.tag == "tr" {
		grid = row.closest(func(e *element) bool { return e.tag == "table" || e.parent == nil })
	}
	outer := grid
	for range mostWrappers {
		if outer.prev == nil && outer.parent != nil {
			outer = outer.parent
		}
	}
	isHeader := func(e *element) bool { return e.size() == outer.prev.size() && isHeaderRow(e) }
	if outer.prev != nil && slices.ContainsFunc(outer.prev.firstElements(), isHeader) {
		return outer.prev.index
	}
	return grid.index
}

// isHeaderRow reports whether a row's cells are headers, or are all set in bold.
// It may be a row of a table, or of boxes that are laid out as one.
func isHeaderRow(row *element) bool {
	const longestCaption = 100
	isRow := row.tag == "tr" || row.tag == "div" && len(row.children) >= 3 && row.ownSize == 0
	if !isRow || row.size() == 0 || row.parent.tag != "thead" && row.size() > longestCaption*len(row.children) {
		return false
	}
	isPlain := func(cell *element) bool {
		isBold := func(e *element) bool {
			return (e.is("th", "b", "strong") || e.attr("role") == "columnheader") && e.size() == cell.size()
		}
		return cell.size() > 0 && !slices.ContainsFunc(cell.firstElements(), isBold)
	}
	isUnderAnother := row.prev != nil && every(row.children, isHeaderCell) && every(row.prev.children, isHeaderCell) // and may be years
	return row.parent.tag == "thead" || isUnderAnother || !strings.ContainsAny(row.squashed(), "0123456789") && !slices.ContainsFunc(row.children, isPlain)
}

func isHeaderCell(e *element) bool { return e.tag == "th" }

// isPlainHeader reports whether a row with no markup of a header is one: it starts
// the table, and has a few words in each cell where the records have links.
func isPlainHeader(row, record *element) bool {
	isCaption := func(cell *element) bool { return cell.size() > 0 && cell.size() < 30 }
	return row.tag == "tr" && row.prev == nil && row.next == record && row.links == 0 && record.links > 0 &&
		every(row.children, isCaption) && !strings.ContainsAny(row.squashed(), "0123456789")
}

// isDataRow reports whether e is a row of a table of data, header or no header.
func isDataRow(e *element) bool {
	isValue := func(cell *element) bool { return cell.size() > 0 && cell.links <= 1 && len(cell.descendants()) < 6 }
	return e.tag == "tr" && count(e.children, isValue) >= 3
}
