package persistence

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence/internal/encode"
)

// AsText is the format of one field's text and nothing else. An item without
// that field gives its field "content", or else its only one beside url, site,
// status and title. With [Files], each item gets a file of its own; within one
// file, a blank line separates items.
func AsText(field string) Format {
	return Format(encode.Seal(encode.Spec{
		Shape: encode.Page,
		Check: func(fields components.Record) (err error) {
			if len(fields) > 0 {
				_, err = content(fields, field)
			}
			return err
		},
		New: func(_ context.Context, w *bufio.Writer, _ []row.Column) (encode.Encoder, error) {
			return &textEncoder{w: w, field: field}, nil
		},
	}))
}

type textEncoder struct {
	w     *bufio.Writer
	field string
	gap   string
}

func (e *textEncoder) Write(r components.Record) error {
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
