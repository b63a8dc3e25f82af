package auto

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/record/convert"
)

// A listReader reads one kind of page.
type listReader struct {
	layout       Layout
	typed        parser.Parser[components.Record]
	untyped      parser.Parser[components.Record] // nil if the user gave the types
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
	if _, inItems := errors.AsType[components.ItemErrors](err); !inItems || r.untyped == nil {
		return result, err
	}
	result, err = r.untyped.Parse(ctx, resp)
	format := convert.Format{Page: &convert.Page{Source: resp}}
	format.Lang, _ = readyMade(resp, "language").(string)
	if _, isJSON := readJSON(resp); isJSON {
		format.Decimal = '.'
	}
	for _, item := range result.Items {
		for i, f := range r.layout.Fields {
			format.Layout = f.Layout
			if !retype(&item[i], f.Type, format) {
				crawl.Warn(ctx, fmt.Sprintf("some values of %s are no %s, and are kept as text", f.Name, f.Type))
			}
		}
	}
	return result, err
}

// retype converts a cell of text, and reports false if it has to leave it so.
func retype(cell *components.Field, typ string, format convert.Format) bool {
	kind, guessed := guessedKinds[typ]
	if !guessed {
		return true
	}
	text, _ := cell.Value.(string)
	var value any
	var err error
	switch {
	case text == "":
	case kind == components.Bool:
		value, err = convert.Bool(text, format)
	case kind == components.Date:
		value, err = convert.Day(text, format)
	case kind == components.Time:
		value, err = convert.Time(text, format)
	case kind == components.Int:
		if value, err = convert.Int(text, format); err == nil {
			break
		}
		fallthrough
	default:
		kind = components.Float
		value, err = convert.Float(text, format)
	}
	if err == nil {
		cell.Value, cell.Kind = value, kind
	}
	return err == nil
}

// guessedKinds are the types that a value can fail to have.
var guessedKinds = map[string]components.Kind{
	"int": components.Int, "float": components.Float, "bool": components.Bool, "date": components.Date, "time": components.Time,
}
