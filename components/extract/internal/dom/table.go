package dom

import (
	"errors"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// IsLayout reports whether a table arranges the page rather than holds data:
// it says so, or it holds another table before any header.
func IsLayout(table *html.Node) bool {
	if role := readable.Attr(table, "role"); role == "presentation" || role == "none" {
		return true
	}
	for n := table.FirstChild; n != nil && n.DataAtom != atom.Th && n.DataAtom != atom.Thead; n = Next(n, table) {
		if n.DataAtom == atom.Table {
			return true
		}
	}
	return false
}

// A Budget is the bytes that a page's tables may still take when spread out.
// A few bytes of spans can ask for millions of cells.
type Budget int

const bytesPerCell = 24

// NewBudget returns the budget of a page of this many bytes.
func NewBudget(pageSize int) *Budget { return new(Budget(4<<20 + 32*pageSize)) }

// Spend pays for one cell that holds text, and fails once too much is spent.
func (b *Budget) Spend(text string) error {
	*b -= Budget(bytesPerCell + len(text))
	if *b < 0 {
		return errors.New("the page's tables span too many rows and columns to spread out; pick their cells with a selector")
	}
	return nil
}

// A Grid is a table with its spans spread out and its blank rows left out.
// All its rows are of one length.
type Grid struct {
	Rows     [][]Slot
	Elements []*html.Node // the tr of each row
	Headers  int          // how many of the first rows are headers
}

// A Slot is one place in a Grid. It is zero where no cell reaches.
type Slot struct {
	Cell *html.Node
	Text string
}

// Spread lays out a table's cells as a browser does.
func Spread(table *html.Node, budget *Budget) (g Grid, err error) {
	width := 0
	for section := range table.ChildNodes() {
		var above []Slot
		for tr, cells := range readable.Slots(section, int(*budget)/bytesPerCell+1) {
			if above, err = fill(above, cells, budget); err != nil {
				return Grid{}, err
			}
			if !slices.ContainsFunc(above, isFilled) {
				continue
			}
			if g.Headers == len(g.Rows) && (section.DataAtom == atom.Thead || isHeader(above, g.Rows)) {
				g.Headers++
			}
			g.Rows, width = append(g.Rows, slices.Clone(above)), max(width, len(above))
			g.Elements = append(g.Elements, tr)
		}
	}
	for i := range g.Rows {
		for len(g.Rows[i]) < width {
			if err := budget.Spend(""); err != nil {
				return Grid{}, err
			}
			g.Rows[i] = append(g.Rows[i], Slot{})
		}
	}
	if g.Headers == len(g.Rows) { // every cell is marked as a header
		g.Headers = min(g.Headers, 1)
	}
	return g, nil
}

func isFilled(s Slot) bool { return s.Text != "" || s.Cell != nil && First(s.Cell, atom.Img) != nil }

// isHeader reports whether a row outside thead names the columns, as those before it do.
func isHeader(row []Slot, before [][]Slot) bool {
	if slices.ContainsFunc(row, func(s Slot) bool { return s.Text != "" && s.Cell.DataAtom == atom.Td }) {
		return false
	}
	if len(before) == 0 || len(row) == 1 && len(before[0]) == 1 {
		return true
	}
	// A lone th in the first column names its row, or a group of rows.
	return slices.ContainsFunc(row, func(s Slot) bool { return s.Cell != nil && s.Cell != row[0].Cell && s.Cell.DataAtom == atom.Th })
}

// fill turns the slots of the row above into those of a row with these cells.
func fill(row []Slot, cells []*html.Node, budget *Budget) ([]Slot, error) {
	row = append(row, make([]Slot, len(cells)-len(row))...)
	for i, cell := range cells {
		switch {
		case cell == row[i].Cell:
		case i > 0 && cell == row[i-1].Cell:
			row[i] = row[i-1]
		default:
			row[i] = Slot{cell, readable.Text(cell)}
		}
		if err := budget.Spend(row[i].Text); err != nil {
			return nil, err
		}
	}
	return row, nil
}
