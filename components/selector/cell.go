package selector

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A selector that starts with :cell() starts from the cell that a row has in one of
// its table's columns, which may reach down from a row above.

var errCell = errors.New(`:cell() needs a column from 1 to 1000, a header in quotes or both, must stand alone at the start, and be the same after each comma`)

// A column is one of a table's. The zero value is none.
type column struct {
	header string // its letters and digits, so that an arrow that shows the order does not count
	number int    // with a header, only for tables that have no headers
}

// cutCell takes a leading :cell() off a selector.
func cutCell(p piece) (c column, rest piece) {
	inside, after, ok := cutStart(p, ":cell")
	if !ok {
		return c, p
	}
	for _, argument := range pieceOf(inside, CSS).split(",") {
		n, _ := strconv.Atoi(argument.text)
		switch isQuoted := strings.HasPrefix(argument.text, `"`) || strings.HasPrefix(argument.text, "'"); {
		case isQuoted && c == (column{}):
			c.header = readable.LettersAndDigits(unescapeCSS(argument.text))
		case 1 <= n && n <= readable.MaxColspan && c.number == 0:
			c.number = n
		default:
			return column{}, p
		}
	}
	if c == (column{}) {
		return c, p
	}
	return c, pieceOf(":scope"+after.text, CSS)
}

// numberIn returns the column's number in a table, or 0 if that has other headers. A
// header is a th in one of the first few rows, or any cell of the first.
func (c column) numberIn(table *html.Node) int {
	const mostRows = 4
	if c.header == "" || table == nil {
		return c.number
	}
	isOrdinary := func(cell *html.Node) bool {
		return cell != nil && cell.DataAtom == atom.Td && cell.Parent.Parent.DataAtom != atom.Thead
	}
	rows, fallback := 0, c.number
	for section := range table.ChildNodes() {
		for _, slots := range readable.Slots(section, readable.MaxColspan) {
			for i, cell := range slots {
				canHead := cell != nil && (rows == 0 || !isOrdinary(cell)) && (i == 0 || cell != slots[i-1])
				if canHead && readable.LettersAndDigits(readable.Text(cell)) == c.header {
					return i + 1
				}
			}
			if len(slots) > 1 && slots[0] != slots[1] {
				isBoldFirstRow := rows == 0 && !slices.ContainsFunc(slots[1:], looksLikeData)
				if isBoldFirstRow || !slices.ContainsFunc(slots, isOrdinary) {
					fallback = 0
				}
			}
			if rows++; rows == mostRows {
				return fallback
			}
		}
	}
	return fallback
}

// looksLikeData reports whether a cell is other than a header's bold words: it is
// missing or empty, has a digit, or is not all in bold.
func looksLikeData(cell *html.Node) bool {
	if cell == nil {
		return true
	}
	text := readable.Text(cell)
	if text == "" || strings.ContainsAny(text, "0123456789") {
		return true
	}
	for n := range cell.Descendants() {
		if (n.DataAtom == atom.B || n.DataAtom == atom.Strong) && readable.Text(n) == text {
			return false
		}
	}
	return true
}

// A sectionColumn is a column within one section of a table, such as its tbody.
type sectionColumn struct {
	section *html.Node
	column
}

// cellOf returns a row's cell in a column, or nil. A cell that spans columns is in the first of them.
func (d *documentCache) cellOf(row *html.Node, c column) *html.Node {
	if row.Parent == nil {
		return nil
	}
	key := sectionColumn{row.Parent, c}
	if d.cells[key] == nil {
		if d.cells == nil {
			d.cells = map[sectionColumn]map[*html.Node]*html.Node{}
		}
		d.cells[key] = cellsByRow(row.Parent, c.numberIn(row.Parent.Parent))
	}
	return d.cells[key][row]
}

func cellsByRow(section *html.Node, number int) map[*html.Node]*html.Node {
	cells := map[*html.Node]*html.Node{}
	for row, slots := range readable.Slots(section, number) {
		if number > 0 && len(slots) == number && (number == 1 || slots[number-1] != slots[number-2]) {
			cells[row] = slots[number-1]
		}
	}
	return cells
}
