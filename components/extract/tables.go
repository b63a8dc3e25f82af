package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/record/value"
)

// Tables returns the rows of the page's tables, in order, as text.
//
// Columns are named by the table's header rows, or else column_1, column_2 and
// so on. A cell that spans rows or columns is repeated in each, and an empty
// one is nil. Tables that only lay out the page are left out. It is an error
// if spans blow the rows up beyond 4 MiB plus 32 times the size of the page.
func Tables(resp *components.Response) ([]components.Record, error) {
	all, err := tables(resp)
	return slices.Concat(all...), err
}

// A Row is a row of a table, with the elements that it was read from.
type Row struct {
	Record  components.Record
	Element *html.Node   // the tr
	Cells   []*html.Node // one for each field; nil where no cell reaches
}

// Rows is like [Tables] for the tables that are, or lie in, some elements of the
// page. Those come in document order.
func Rows(resp *components.Response, within ...*html.Node) ([]Row, error) {
	all, err := readTables(resp, within)
	return slices.Concat(all...), err
}

func allTables(resp *components.Response) (any, error) {
	all, err := tables(resp)
	if len(all) == 0 {
		return nil, err
	}
	return value.Marshal(all)
}

func tables(resp *components.Response) ([][]components.Record, error) {
	doc, err := resp.HTML()
	if err != nil {
		return nil, err
	}
	read, err := readTables(resp, []*html.Node{doc})
	all := make([][]components.Record, len(read))
	for i, rows := range read {
		for _, row := range rows {
			all[i] = append(all[i], row.Record)
		}
	}
	return all, err
}

func readTables(resp *components.Response, within []*html.Node) (all [][]Row, err error) {
	budget := dom.NewBudget(len(resp.Body))
	for _, table := range tablesIn(within) {
		if dom.IsLayout(table) {
			continue
		}
		grid, err := dom.Spread(table, budget)
		if err != nil {
			return nil, err
		}
		if len(grid.Rows) == grid.Headers {
			continue
		}
		rows, err := gridRows(grid, budget)
		if err != nil {
			return nil, err
		}
		all = append(all, rows)
	}
	return all, nil
}

// tablesIn returns each table once, although one root may hold another.
func tablesIn(roots []*html.Node) (found []*html.Node) {
	var last *html.Node
	for _, root := range roots {
		if root == nil || slices.Contains(slices.Collect(root.Ancestors()), last) {
			continue
		}
		if root.DataAtom == atom.Table {
			found = append(found, root)
		}
		found, last = slices.AppendSeq(found, dom.All(root, atom.Table)), root
	}
	return found
}

func gridRows(grid dom.Grid, budget *dom.Budget) ([]Row, error) {
	names := columnNames(grid)
	var rows []Row
	for r := grid.Headers; r < len(grid.Rows); r++ {
		row := Row{make(components.Record, len(names)), grid.Elements[r], make([]*html.Node, len(names))}
		for i, slot := range grid.Rows[r] {
			if err := budget.Spend(names[i]); err != nil {
				return nil, err
			}
			row.Record[i] = components.Field{Name: names[i], Kind: components.Text}
			row.Record[i].Value, _ = optional(slot.Text)
			row.Cells[i] = slot.Cell
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// columnNames joins each column's headers from the top down, and numbers repeats.
func columnNames(grid dom.Grid) []string {
	head := grid.Rows[:grid.Headers]
	names := make([]string, len(grid.Rows[0]))
	if len(head) > 1 && head[0][0].Cell == head[0][len(names)-1].Cell {
		head = head[1:] // a title across the whole table
	}
	taken := naming.Columns{}
	for i := range names {
		var parts []string
		for _, row := range head {
			if row[i].Text != "" {
				parts = append(parts, row[i].Text)
			}
		}
		names[i] = taken.Next(strings.Join(slices.Compact(parts), " "))
	}
	return names
}
