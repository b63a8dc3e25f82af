package parser

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/selector"
)

// rowReader returns the reader that follows "rows:" in Options.Each.
func rowReader(name string) (func(*components.Response) ([]components.Record, error), error) {
	if text, ok := strings.CutPrefix(name, "table="); ok {
		tables, err := selector.Compile(text)
		return func(resp *components.Response) ([]components.Record, error) { return tableRows(resp, tables) }, err
	}
	switch name {
	case "csv":
		return csvRows, nil
	case "feed":
		return newFeedReader().rows, nil
	case "table":
		return extract.Tables, nil
	}
	return nil, errors.New("the rows may be rows:csv, rows:feed, rows:table or rows:table=SELECTOR")
}

func tableRows(resp *components.Response, tables *selector.Selector) ([]components.Record, error) {
	nodes, err := tables.Find(resp)
	if err != nil || len(nodes) == 0 {
		return nil, err
	}
	part := &components.Response{URL: resp.URL, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
	var last selector.Node
	for _, n := range nodes {
		if !within(n.Element(), last.Element()) {
			part.Body, last = append(part.Body, n.Source()...), n
		}
	}
	return extract.Tables(part)
}

// column returns a row's value by its name, or else by that name in any case.
func column(row components.Record, name string) (v any, found bool) {
	for _, f := range row {
		if f.Name == name {
			return f.Value, true
		}
		if !found && strings.EqualFold(f.Name, name) {
			v, found = f.Value, true
		}
	}
	return v, found
}

// csvRows reads a table whose first line names its columns. An empty cell is nil.
func csvRows(resp *components.Response) ([]components.Record, error) {
	lines, err := csvLines(resp.Text())
	if err != nil {
		return nil, fmt.Errorf("not valid CSV: %w", err)
	}
	if len(lines) == 0 {
		return nil, nil
	}
	header, names := lines[0], uniqueNames{}
	for i, name := range header {
		header[i] = names.next(cmp.Or(strings.TrimSpace(name), "column_"+strconv.Itoa(i+1)))
	}
	rows := make([]components.Record, 0, len(lines)-1)
	for n, cells := range lines[1:] {
		// Filling out very short rows could take memory out of all proportion.
		tooFew := len(header) > 64+8*len(cells)
		if tooFew || len(cells) > len(header) && strings.Join(cells[len(header):], "") != "" {
			return nil, fmt.Errorf("not valid CSV: row %d has %d cells, but the first line names %d columns", n+1, len(cells), len(header))
		}
		row := make(components.Record, len(header))
		for i, name := range header {
			row[i] = components.Field{Name: name, Kind: components.Text}
			if i < len(cells) && cells[i] != "" {
				row[i].Value = cells[i]
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// csvLines splits by whichever of comma, semicolon and tab the first line has
// most of, and leaves out blank lines.
func csvLines(text string) ([][]string, error) {
	if start := strings.ToLower(strings.TrimSpace(text[:min(len(text), 64)])); strings.HasPrefix(start, "<!doctype") || strings.HasPrefix(start, "<html") {
		return nil, errors.New("it is a web page; for a page's tables, use rows:table")
	}
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "sep=") {
		text = rest // a hint for Excel
	}
	reader := func(comma rune, lazy bool) *csv.Reader {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.LazyQuotes, r.FieldsPerRecord = comma, lazy, -1
		return r
	}
	comma, most := ',', 0
	for _, c := range ",;\t" {
		if header, _ := reader(c, true).Read(); len(header) > most {
			comma, most = c, len(header)
		}
	}
	// Lazy quoting forgives an inch mark, but would also hide a cut file.
	lines, err := reader(comma, false).ReadAll()
	if errors.Is(err, csv.ErrBareQuote) {
		lines, err = reader(comma, true).ReadAll()
	}
	return slices.DeleteFunc(lines, func(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }), err
}

// uniqueNames counts the uses of each name.
type uniqueNames map[string]int

// next returns name, with a number if it is taken.
func (u uniqueNames) next(name string) string {
	unique := name
	for u[unique] > 0 {
		u[name]++
		unique = name + "_" + strconv.Itoa(u[name])
	}
	u[unique]++
	return unique
}
