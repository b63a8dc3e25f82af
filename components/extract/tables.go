package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/naming"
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

func allTables(resp *components.Response) (any, error) {
	all, err := tables(resp)
	if len(all) == 0 {
		return nil, err
	}
	return rawJSON(all)
}

func tables(resp *components.Response) (all [][]components.Record, err error) {
	doc, err := resp.HTML()
	if err != nil {
		return nil, err
	}
	budget := dom.NewBudget(len(resp.Body))
	for table := range dom.All(doc, atom.Table) {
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
		rows, err := records(grid, budget)
		if err != nil {
			return nil, err
		}
		all = append(all, rows)
	}
	return all, nil
}

func records(grid dom.Grid, budget *dom.Budget) ([]components.Record, error) {
	names := columnNames(grid)
	var rows []components.Record
	for _, slots := range grid.Rows[grid.Headers:] {
		row := make(components.Record, len(names))
		for i, name := range names {
			if err := budget.Spend(name); err != nil {
				return nil, err
			}
			row[i] = components.Field{Name: name, Kind: components.Text}
			row[i].Value, _ = optional(slots[i].Text)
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
