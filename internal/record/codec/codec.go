// Package codec turns items into the bytes that a store logs, and back. A
// logged item names its fields and their kinds, so [Record] can read it
// without its Go type.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/internal/record/wire"
)

// A logged item starts with one of these bytes.
const (
	formFields = 1 // then each field's name, kind and value
	formJSON   = 2 // then the item as JSON
)

// A Codec encodes and decodes one type of item. Its functions are safe for
// concurrent use.
type Codec[U any] struct {
	Encode func(U) ([]byte, error)
	Decode func([]byte) (U, error)
	// Shape describes U. Types that are logged alike have the same Shape.
	Shape string
}

// For returns U's Codec, or an error that names the part of U that would not
// come back whole.
//
// A map[string]any is accepted, as U or as one of its fields, although its
// type does not say what it holds: its values keep their Go types, and Encode
// refuses one whose type it could not restore.
func For[U any]() (Codec[U], error) {
	for _, known := range []any{recordCodec(), mapCodec()} {
		if c, ok := known.(Codec[U]); ok {
			return c, nil
		}
	}
	t := reflect.TypeFor[U]()
	c, err := structCodec[U](t)
	if errors.Is(err, errNotFlat) {
		c, err = jsonCodec[U](t)
	}
	if err != nil {
		return c, fmt.Errorf("items of type %s cannot be kept in a store: %w", t, err)
	}
	return c, nil
}

// Record reads any logged item. One that is not an object becomes a single
// field named "value".
func Record(data []byte) (components.Record, error) {
	if len(data) > 0 && data[0] == formJSON {
		return recordOfJSON(data[1:])
	}
	record, err := decodeRecord(data)
	for i := range record {
		if err == nil {
			record[i].Value, err = narrow(record[i].Value)
		}
	}
	return record, err
}

func recordCodec() Codec[components.Record] {
	return Codec[components.Record]{Shape: "record", Encode: encodeRecord, Decode: decodeRecord}
}

func encodeRecord(record components.Record) ([]byte, error) {
	size := 1
	for _, f := range record {
		text, _ := f.Value.(string)
		size += len(f.Name) + len(text) + 14
	}
	b := append(make([]byte, 0, size), formFields)
	for _, f := range record {
		var err error
		if b, err = AppendValue(wire.Int(wire.Text(b, f.Name), f.Kind), f.Value); err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return b, nil
}

func decodeRecord(data []byte) (components.Record, error) {
	if len(data) == 0 || data[0] != formFields {
		return nil, wire.ErrMalformed
	}
	record := make(components.Record, 0, 4)
	r := wire.NewReader(data[1:])
	for r.More() {
		record = append(record, components.Field{Name: r.Text(), Kind: components.Kind(r.Int()), Value: ReadValue(r)})
	}
	return record, r.Err()
}

func mapCodec() Codec[map[string]any] {
	return Codec[map[string]any]{
		Shape: "map[string]any",
		Encode: func(m map[string]any) ([]byte, error) {
			record := make(components.Record, 0, len(m))
			for _, name := range slices.Sorted(maps.Keys(m)) {
				record = append(record, components.Field{Name: name, Value: m[name]})
			}
			return encodeRecord(record)
		},
		Decode: func(data []byte) (map[string]any, error) {
			record, err := decodeRecord(data)
			m := make(map[string]any, len(record))
			for _, f := range record {
				m[f.Name] = f.Value
			}
			return m, err
		},
	}
}

func jsonCodec[U any](t reflect.Type) (Codec[U], error) {
	shape, err := describe(t, "", nil)
	return Codec[U]{
		Shape: shape,
		Encode: func(item U) ([]byte, error) {
			data, err := value.Marshal(&item)
			return append([]byte{formJSON}, data...), err
		},
		Decode: func(data []byte) (item U, err error) {
			if len(data) == 0 || data[0] != formJSON {
				return item, wire.ErrMalformed
			}
			err = json.Unmarshal(data[1:], &item)
			return item, err
		},
	}, err
}
