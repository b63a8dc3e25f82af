package parser

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
)

// A rowSource reads the rows of a response.
type rowSource func(*components.Response) ([]match, error)

// rowReader returns the reader that follows "rows:" in Options.Each.
func rowReader(name string) (rowSource, error) {
	if text, ok := strings.CutPrefix(name, "table="); ok {
		return tableRows(text)
	}
	switch name {
	case "csv":
		return recordRows(csvRows), nil
	case "feed":
		return recordRows(newFeedReader().rows), nil
	case "table":
		return tableRows("table")
	}
	return nil, errors.New("the rows may be rows:csv, rows:feed, rows:table or rows:table=SELECTOR")
}

func recordRows(read func(*components.Response) ([]components.Record, error)) rowSource {
	return func(resp *components.Response) ([]match, error) {
		rows, err := read(resp)
		matches := make([]match, len(rows))
		for i, row := range rows {
			matches[i].value = row
		}
		return matches, err
	}
}

// tableRows reads the tables that are, or lie in, the matches of a selector.
func tableRows(text string) (rowSource, error) {
	tables, err := selector.Compile(text)
	return func(resp *components.Response) ([]match, error) {
		nodes, err := tables.Find(resp)
		if err != nil {
			return nil, err
		}
		elements := make([]*html.Node, len(nodes))
		for i, n := range nodes {
			elements[i] = n.Element()
		}
		rows, err := extract.Rows(resp, elements...)
		matches := make([]match, len(rows))
		for i, row := range rows {
			matches[i] = match{node: selector.HTML(row.Element), value: row}
		}
		return matches, err
	}, err
}

// row returns the record that m is, if it is a row.
func (m match) row() (components.Record, bool) {
	if row, ok := m.value.(extract.Row); ok {
		return row.Record, true
	}
	row, ok := m.value.(components.Record)
	return row, ok
}

// column returns the index of a column by its name, or else by that name in any
// case, or -1.
func column(row components.Record, name string) int {
	if i := slices.IndexFunc(row, func(f components.Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(row, func(f components.Field) bool { return strings.EqualFold(f.Name, name) })
}

// cell returns a row's value in a column. That of a table is its cell, which is
// then read as any other element.
func (pg *page) cell(s *source, in match) (m match, found bool, err error) {
	row, ok := in.row()
	if !ok {
		return m, false, nil
	}
	i := column(row, s.column)
	pg.note(s, i >= 0 && s.selector == nil)
	if table, ok := in.value.(extract.Row); ok && i >= 0 {
		return match{node: selector.HTML(table.Cells[i]), isCell: true}, table.Cells[i] != nil, nil
	}
	if i < 0 || row[i].Value == nil {
		return m, false, nil
	}
	m, err = matchOf(row[i].Value)
	return m, err == nil, err
}
