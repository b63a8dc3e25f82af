package persistence

import (
	"bufio"
	"context"
	"encoding/json"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/persistence/internal/encode"
)

// AsJSON is the format of one JSON array, with an item on each line. Items are
// written as encoding/json writes them.
func AsJSON() Format {
	return jsonFormat(jsonEncoder{first: "[\n", between: ",\n", last: "\n]\n", empty: "[]\n"})
}

// AsJSONLines is the format of one JSON value a line.
func AsJSONLines() Format { return jsonFormat(jsonEncoder{after: "\n"}) }

func jsonFormat(punctuation jsonEncoder) Format {
	return Format(encode.Seal(encode.Spec{
		Shape: encode.JSON,
		New: func(_ context.Context, w *bufio.Writer, _ []row.Column) (encode.Encoder, error) {
			e := punctuation
			e.w = w
			return &e, nil
		},
	}))
}

type jsonEncoder struct {
	first, between, after, last, empty string

	w *bufio.Writer
}

func (e *jsonEncoder) Write(r components.Record) error {
	_, _ = e.w.WriteString(e.first)
	e.first, e.empty = e.between, e.last
	_, _ = e.w.Write(r[0].Value.(json.RawMessage))
	_, err := e.w.WriteString(e.after)
	return err
}

func (e *jsonEncoder) End() error {
	_, err := e.w.WriteString(e.empty)
	return err
}

// itemJSON writes an item as its row if encoding/json refuses it, so that one
// NaN does not end a crawl.
func itemJSON[U any](item U, toRow func(U) components.Record) json.RawMessage {
	if _, isRecord := any((*U)(nil)).(*components.Record); !isRecord {
		if data, err := value.Marshal(new(item)); err == nil {
			return data
		}
	}
	data, _ := toRow(item).MarshalJSON() // it cannot fail
	return data
}
