package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/internal/record/wire"
)

var errNotFlat = errors.New("not a struct that can be logged field by field")

// structCodec logs a struct, or a pointer to one, as a Record.
func structCodec[U any](t reflect.Type) (Codec[U], error) {
	if writes, reads := marshalers(indirect(t)); indirect(t).Kind() != reflect.Struct || writes+reads != "" {
		return Codec[U]{}, errNotFlat
	}
	fields, err := fieldsOf(indirect(t), "")
	if err != nil {
		return Codec[U]{}, err
	}
	if slices.ContainsFunc(fields, func(f field) bool { return f.optional }) {
		return Codec[U]{}, errNotFlat
	}
	var columns []column
	shape, err := describeFields(fields, func(f field) (string, error) {
		columns = append(columns, column{f, converterFor(f.typ)})
		if f.typ == reflect.TypeFor[map[string]any]() {
			return "map[string]any", nil
		}
		return describe(f.typ, f.path, nil)
	})
	var usual atomic.Int64 // room for an item like the last
	return Codec[U]{
		Shape: shape,
		Encode: func(item U) ([]byte, error) {
			data, err := encodeStruct(columns, reflect.ValueOf(&item).Elem(), usual.Load())
			usual.Store(int64(min(len(data)+len(data)/8, 4<<10)))
			return data, err
		},
		Decode: func(data []byte) (item U, err error) {
			err = decodeStruct(columns, data, reflect.ValueOf(&item).Elem())
			return item, err
		},
	}, err
}

type column struct {
	field
	converter
}

func encodeStruct(columns []column, v reflect.Value, room int64) ([]byte, error) {
	if v = reflect.Indirect(v); !v.IsValid() {
		return nil, errors.New("the item is a nil pointer")
	}
	b := append(make([]byte, 0, room), formFields)
	for i := range columns {
		c := &columns[i]
		var err error
		if b, err = c.put(wire.Int(wire.Text(b, c.name), c.kind), v.FieldByIndex(c.index)); err != nil {
			return nil, fmt.Errorf("field %s: %w", c.name, err)
		}
	}
	return b, nil
}

func decodeStruct(columns []column, data []byte, v reflect.Value) error {
	record, err := decodeRecord(data)
	if err != nil || len(record) != len(columns) {
		return wire.ErrMalformed
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	for i, c := range columns {
		if record[i].Name != c.name {
			return wire.ErrMalformed
		}
		if err := c.set(v.FieldByIndex(c.index), record[i].Value); err != nil {
			return fmt.Errorf("field %s: %w", c.name, err)
		}
	}
	return nil
}

// A converter moves between an addressable struct field and a Record's value.
type converter struct {
	kind components.Kind
	put  func([]byte, reflect.Value) ([]byte, error)
	set  func(reflect.Value, any) error
}

func converterFor(t reflect.Type) converter {
	writes, _ := marshalers(t)
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return whole[time.Time](components.Time)
	case t == reflect.TypeFor[map[string]any]():
		return whole[map[string]any](components.JSON)
	case t == reflect.TypeFor[json.RawMessage]():
		return whole[json.RawMessage](components.JSON)
	case t == reflect.TypeFor[[]string]():
		return whole[[]string](components.JSON)
	case writes != "" || t == reflect.TypeFor[json.Number]() || t == reflect.TypeFor[[]byte]():
		return viaJSON(0)
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return optional(converterFor(t.Elem()))
	case t.Kind() == reflect.String:
		return direct(components.Text, reflect.Value.String, reflect.Value.SetString)
	case t.Kind() == reflect.Bool:
		return direct(components.Bool, reflect.Value.Bool, reflect.Value.SetBool)
	case t.Kind() == reflect.Float64:
		return direct(components.Float, reflect.Value.Float, reflect.Value.SetFloat)
	case t.Kind() == reflect.Float32:
		return direct(components.Float, func(v reflect.Value) float64 { return value.Widen(float32(v.Float())) }, reflect.Value.SetFloat)
	case zero.CanInt():
		return direct(components.Int, reflect.Value.Int, reflect.Value.SetInt)
	case zero.CanUint():
		return viaJSON(components.Int)
	}
	return viaJSON(components.JSON)
}

func direct[V any](kind components.Kind, get func(reflect.Value) V, set func(reflect.Value, V)) converter {
	return converter{
		kind: kind,
		put:  func(b []byte, v reflect.Value) ([]byte, error) { return appendValue(b, get(v), 0) },
		set: func(v reflect.Value, value any) error {
			typed, ok := value.(V)
			if !ok {
				return wire.ErrMalformed
			}
			set(v, typed)
			return nil
		},
	}
}

func whole[V any](kind components.Kind) converter {
	return direct(kind,
		func(v reflect.Value) V { return *v.Addr().Interface().(*V) },
		func(v reflect.Value, value V) { *v.Addr().Interface().(*V) = value })
}

func optional(elem converter) converter {
	return converter{
		kind: elem.kind,
		put: func(b []byte, v reflect.Value) ([]byte, error) {
			if v.IsNil() {
				return appendValue(b, nil, 0)
			}
			return elem.put(b, v.Elem())
		},
		set: func(v reflect.Value, value any) error {
			if value == nil {
				return nil
			}
			v.Set(reflect.New(v.Type().Elem()))
			return elem.set(v.Elem(), value)
		},
	}
}

func viaJSON(kind components.Kind) converter {
	return converter{
		kind: kind,
		put: func(b []byte, v reflect.Value) ([]byte, error) {
			data, err := value.Marshal(v.Addr().Interface())
			if err != nil {
				return nil, err
			}
			return appendValue(b, valueOfJSON(data), 0)
		},
		set: func(v reflect.Value, logged any) error {
			data, err := value.Marshal(logged)
			if err != nil {
				return err
			}
			return json.Unmarshal(data, v.Addr().Interface())
		},
	}
}
