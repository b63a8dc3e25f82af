package parser

import (
	"errors"
	"net/http"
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
