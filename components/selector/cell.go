package selector

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A selector that starts with :cell(N) starts from the cell that a row has in a
// table's N'th column, which may reach down from a row above.

var (
	cellStart = lazy.Regexp(`^:cell\((_+)\)(?:$|::|\s*>|\s+[^\s+~])`)
	errCell   = errors.New(":cell(N) needs a column from 1 to 1000, must stand alone at the start, and be the same after each comma")
)

// cutCell takes a leading :cell() off a selector, and returns its column, or 0.
func cutCell(p piece) (column int, rest piece) {
	m := cellStart().FindStringSubmatchIndex(p.masked)
	if m == nil {
		return 0, p
	}
	column, err := strconv.Atoi(strings.TrimSpace(p.text[m[2]:m[3]]))
	if err != nil || column < 1 || column > readable.MaxColspan {
		return 0, p
	}
	return column, pieceOf(":scope"+p.from(m[3]+len(")")).text, CSS)
}

// A tableColumn is one column of a section of a table.
type tableColumn struct {
	section *html.Node
	number  int
}

// cellOf returns a row's cell in a column, or nil. A cell that spans columns is in the first of them.
func (d *documentCache) cellOf(row *html.Node, number int) *html.Node {
	if row.Parent == nil {
		return nil
	}
	column := tableColumn{row.Parent, number}
	if d.cells[column] == nil {
		cells := map[*html.Node]*html.Node{}
		for r, slots := range readable.Slots(row.Parent, number) {
			if len(slots) == number && (number == 1 || slots[number-1] != slots[number-2]) {
				cells[r] = slots[number-1]
			}
		}
		if d.cells == nil {
			d.cells = map[tableColumn]map[*html.Node]*html.Node{}
		}
		d.cells[column] = cells
	}
	return d.cells[column][row]
}
