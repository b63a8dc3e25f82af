package readable

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The most columns and rows that a cell spans, as in browsers.
const (
	MaxColspan = 1000
	maxRowspan = 65534
)

// Slots lays out a section of a table, such as its tbody, as a browser does. It yields
// each row with the cell that covers each of its first columns, or nil where none
// does. The slice is used again for the next row.
func Slots(section *html.Node, columns int) iter.Seq2[*html.Node, []*html.Node] {
	return func(yield func(*html.Node, []*html.Node) bool) {
		g := grid{columns: columns}
		for row := range section.ChildNodes() {
			if row.DataAtom != atom.Tr {
				continue
			}
			g.moveTo(row)
			if !yield(row, g.cells) {
				return
			}
		}
	}
}

// A grid is one row of a table at a time.
type grid struct {
	columns  int // the most that it has
	cells    []*html.Node
	rowsLeft []int // that each cell has yet to fill
}

// moveTo turns the row above into this one: its cells go into the columns that no
// span from above still holds.
func (g *grid) moveTo(row *html.Node) {
	for i := range g.cells {
		g.rowsLeft[i]--
		if g.rowsLeft[i] <= 0 {
			g.cells[i] = nil
		}
	}
	at := 0
	for cell := range row.ChildNodes() {
		if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
			continue
		}
		for at < len(g.cells) && g.cells[at] != nil {
			at++
		}
		rows := cmp.Or(span(cell, "rowspan", maxRowspan), maxRowspan) // 0 is to the end of the section
		for end := min(at+Colspan(cell), g.columns); at < end; at++ {
			if at == len(g.cells) {
				g.cells, g.rowsLeft = append(g.cells, nil), append(g.rowsLeft, 0)
			}
			g.cells[at], g.rowsLeft[at] = cell, rows
		}
	}
}

// Colspan returns how many columns a cell takes up.
func Colspan(cell *html.Node) int { return max(span(cell, "colspan", MaxColspan), 1) }

func span(cell *html.Node, name string, most int) int {
	if value := Attr(cell, name); value != "" {
		if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && n >= 0 {
			return min(n, most)
		}
	}
	return 1
}
