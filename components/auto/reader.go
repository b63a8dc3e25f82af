package auto

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

// A listReader reads one kind of page.
type listReader struct {
	layout       Layout
	typed        parser.Parser[components.Record]
	looser       []parser.Parser[components.Record] // for values that lack a guessed type; nil if the user gave the types
	announcement string
}

// fits reports whether a page has the list, with most of its first columns.
func (r *listReader) fits(resp *components.Response) bool {
	items, err := r.layout.untyped().read(resp)
	cells, filled := 0, 0
	for _, item := range items {
		for _, f := range item[:min(len(item), 3)] {
			cells++
			if f.Value != nil && f.Value != "" {
				filled++
			}
		}
	}
	return err == nil && 2*filled > cells
}

// parse reads a page. A type was only a guess from another page, so a value that
// does not have it is kept as text, and fails no item.
func (r *listReader) parse(ctx context.Context, resp *components.Response) (parsed, error) {
	result, err := r.typed.Parse(ctx, resp)
	if _, inItems := errors.AsType[components.ItemErrors](err); !inItems || r.looser == nil {
		return result, err
	}
	// The page has been counted in the crawl's statistics, so these read it outside the crawl.
	result, err = r.looser[0].Parse(context.Background(), resp)
	for _, p := range r.looser[1:] {
		loose, _ := p.Parse(context.Background(), resp) // its errors are those of the first
		if len(loose.Items) == len(result.Items) {
			r.fillGaps(ctx, result.Items, loose.Items)
		}
	}
	return result, err
}

// fillGaps gives items the values that only a looser reading of them has.
func (r *listReader) fillGaps(ctx context.Context, items, loose []components.Record) {
	for i, item := range items {
		for j, cell := range loose[i] {
			if item[j].Value != nil || cell.Value == nil || cell.Value == "" {
				continue
			}
			item[j] = cell
			if cell.Kind == components.Text {
				crawl.Warn(ctx, fmt.Sprintf("some values of %s are no %s, and are kept as text", cell.Name, r.layout.Fields[j].Type))
			}
		}
	}
}
