package persistence

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// AsText is the format of one field's text and nothing else. An item without
// that field gives its field "content", or else its only one beside url, site,
// status and title. With [Files], each item gets a file of its own; within one
// file, a blank line separates items.
func AsText(field string) Format { return textFormat{field} }

type textFormat struct{ field string }

func (textFormat) Layout() Layout { return Layout{Shape: Page} }

func (f textFormat) CheckFields(known components.Record) (err error) {
	if len(known) > 0 {
		_, err = content(known, f.field)
	}
	return err
}

func (f textFormat) NewEncoder(_ context.Context, w *bufio.Writer, _ []Column) (Encoder, error) {
	return &textEncoder{w: w, field: f.field}, nil
}

type textEncoder struct {
	w     *bufio.Writer
	field string
	gap   string
}

func (e *textEncoder) Encode(r components.Record) error {
	f, err := content(r, e.field)
	if err != nil {
		return err
	}
	_, _ = e.w.WriteString(e.gap)
	e.gap = "\n\n"
	_, err = e.w.WriteString(row.Text(f))
	return err
}

func (e *textEncoder) End() error { return nil }

func content(r components.Record, field string) (components.Field, error) {
	for _, name := range []string{field, "content"} {
		if f, ok := row.Lookup(r, name); ok {
			return f, nil
		}
	}
	others := slices.DeleteFunc(slices.Clone(r), func(f components.Field) bool {
		return slices.Contains([]string{"url", "site", "status", "title"}, f.Name)
	})
	if len(others) != 1 {
		return components.Field{}, fmt.Errorf("the file holds the text of field %q, which the items lack; add that field", field)
	}
	return others[0], nil
}
