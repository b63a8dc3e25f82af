package persistence

import (
	"bufio"
	"context"
	"encoding/json"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

// AsJSON is the format of one JSON array, with an item on each line. Items are
// written as encoding/json writes them.
func AsJSON() Format {
	return jsonFormat{first: "[\n", between: ",\n", last: "\n]\n", empty: "[]\n"}
}

// AsJSONLines is the format of one JSON value a line.
func AsJSONLines() Format { return jsonFormat{after: "\n"} }

// A jsonFormat is the punctuation around the items.
type jsonFormat struct{ first, between, after, last, empty string }

func (jsonFormat) Layout() Layout { return Layout{Shape: JSONValue} }

func (f jsonFormat) NewEncoder(_ context.Context, w *bufio.Writer, _ []Column) (Encoder, error) {
	return &jsonEncoder{w: w, format: f, before: f.first, end: f.empty}, nil
}

type jsonEncoder struct {
	w      *bufio.Writer
	format jsonFormat
	before string // the next item
	end    string // the file, if no more items come
}

func (e *jsonEncoder) Encode(r components.Record) error {
	_, _ = e.w.WriteString(e.before)
	e.before, e.end = e.format.between, e.format.last
	_, _ = e.w.Write(r[0].Value.(json.RawMessage))
	_, err := e.w.WriteString(e.format.after)
	return err
}

func (e *jsonEncoder) End() error {
	_, err := e.w.WriteString(e.end)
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
