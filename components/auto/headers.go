package auto

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/markup/readable"
)

// headersOf returns the texts of the header above a list's first row, or nil.
func headersOf(first *element) []string {
	if len(first.children) < 2 || first.ownSize > 0 {
		return nil
	}
	for _, e := range slices.Backward(first.doc.elements[startOfGrid(first):first.index]) {
		if e.tag != first.tag || e.holds(first) || len(e.children) < 2 || !isHeaderRow(e) && !isPlainHeader(e, first) {
			continue
		}
		if headers := captionsOver(first, e); headers != nil {
			return headers
		}
	}
	return nil
}

// headerOver returns the header of the column that an element is in, or "", and all of the table's.
func headerOver(e *element) (own string, all []string) {
	cell := e.closest(isCell)
	if cell == nil {
		return "", nil
	}
	if all = headersOf(cell.parent); cell.column <= len(all) {
		own = all[cell.column-1]
	}
	return own, all
}

// captionsOver returns what a header that ends in a given row says over each of a
// record's columns, or nil if it has other columns.
func captionsOver(record, last *element) []string {
	const mostRows = 3
	top := last
	for n := 1; n < mostRows && top.prev != nil && isUpperHeader(top.prev); n++ {
		top = top.prev
	}
	sameCells := len(last.children) == len(record.children)
	if last.tag == "tr" && (top != last || !sameCells) {
		if captions := stackedCaptions(top, last); len(captions) == record.width() {
			return captions
		}
	}
	if !sameCells {
		return nil
	}
	captions := make([]string, record.width())
	for i, cell := range record.children {
		captions[min(cell.column, len(captions))-1] = captionOf(last.children[i])
	}
	return captions
}

// isUpperHeader reports whether a row of a header groups the columns of the next.
func isUpperHeader(row *element) bool {
	return row.tag == "tr" && len(row.children) > 1 && isHeaderRow(row) &&
		slices.ContainsFunc(row.children, func(cell *element) bool { return readable.Colspan(cell.node) > 1 })
}

// stackedCaptions returns what some rows of a header say over each column. Under a cell
// that spans columns, as "Staff" does "Paid" and "Unpaid", each has both captions.
func stackedCaptions(top, last *element) (captions []string) {
	for row := top; row != last.next; row = row.next {
		for _, cell := range row.children {
			for i := range readable.Colspan(cell.node) {
				at := cell.column - 1 + i
				if at >= readable.MaxColspan {
					return nil
				}
				captions = append(captions, make([]string, max(at+1-len(captions), 0))...)
				captions[at] = strings.TrimSpace(captions[at] + " " + captionOf(cell))
			}
		}
	}
	return captions
}

// captionOf returns a header's text, less the marks of its footnotes.
func captionOf(cell *element) string {
	caption := cell.text()
	for _, e := range slices.Backward(cell.firstElements()) {
		if e.tag == "sup" && e.links > 0 {
			caption = strings.TrimSpace(strings.TrimSuffix(caption, e.text()))
		}
	}
	return caption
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
	isMarked := row.parent.tag == "thead" || len(row.children) > 1 && every(row.children, isHeaderCell)
	return isMarked || !hasDigit(row.squashed()) && !slices.ContainsFunc(row.children, isPlain)
}

func isHeaderCell(e *element) bool { return e.tag == "th" }

// isPlainHeader reports whether a row with no markup of a header is one: it starts
// the table, and has a few words in each cell where the records have links.
func isPlainHeader(row, record *element) bool {
	isCaption := func(cell *element) bool { return cell.size() > 0 && cell.size() < 30 }
	return row.tag == "tr" && row.prev == nil && row.next == record && row.links == 0 && record.links > 0 &&
		every(row.children, isCaption) && !hasDigit(row.squashed())
}

// isDataRow reports whether e is a row of a table of data, header or no header.
func isDataRow(e *element) bool {
	isValue := func(cell *element) bool { return cell.size() > 0 && cell.links <= 1 && len(cell.descendants()) < 6 }
	return e.tag == "tr" && count(e.children, isValue) >= 3
}
