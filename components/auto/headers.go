package auto

import (
	"slices"
	"strings"
)

// headersOf returns the texts of the header above a list's rows, or nil.
func headersOf(blocks []*element) (headers []string) {
	if row := headerRow(blocks[0]); row != nil {
		for _, cell := range row.children {
			headers = append(headers, cell.text())
		}
	}
	return headers
}

// headerRow returns the nearest header before a row, with as many cells, or nil.
func headerRow(first *element) *element {
	if len(first.children) < 2 || first.ownSize > 0 {
		return nil
	}
	for _, e := range slices.Backward(first.doc.elements[startOfGrid(first):first.index]) {
		if e.tag == first.tag && len(e.children) == len(first.children) && !e.holds(first) && (isHeaderRow(e) || isPlainHeader(e, first)) {
			return e
		}
	}
	return nil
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
	return row.parent.tag == "thead" || !strings.ContainsAny(row.squashed(), "0123456789") && !slices.ContainsFunc(row.children, isPlain)
}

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
