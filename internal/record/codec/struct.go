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
		columns = append(columns, newColumn(f))
		if f.typ == reflect.TypeFor[map[string]any]() {
			return "map[string]any", nil
		}
		return describe(f.typ, f.path, nil)
	})
	var capacity atomic.Int64 // enough for an item like the last
	return Codec[U]{
		Shape: shape,
		Encode: func(item U) ([]byte, error) {
			data, err := encodeStruct(columns, reflect.ValueOf(&item).Elem(), capacity.Load())
			capacity.Store(int64(min(len(data)+len(data)/8, 4<<10)))
			return data, err
		},
		Decode: func(data []byte) (item U, err error) {
			err = decodeStruct(columns, data, reflect.ValueOf(&item).Elem())
			return item, err
		},
	}, err
}

func encodeStruct(columns []column, v reflect.Value, capacity int64) ([]byte, error) {
	v = reflect.Indirect(v)
	if !v.IsValid() {
		return nil, errors.New("the item is a nil pointer")
	}
	b := append(make([]byte, 0, capacity), formFields)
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
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	// The struct may have gained or moved fields since the item was logged.
	for i, f := range record {
		if i >= len(columns) || columns[i].name != f.Name {
			i = slices.IndexFunc(columns, func(c column) bool { return c.name == f.Name })
		}
		if i < 0 {
			return fmt.Errorf("it has a field %s, which %s lacks", f.Name, v.Type())
		}
		if err := columns[i].set(v.FieldByIndex(columns[i].index), f.Value); err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return nil
}

// A column says how one field of a struct is logged.
type column struct {
	field
	kind     components.Kind
	nullable bool         // the field is a pointer to its value
	loggedAs reflect.Type // nil if the value goes through its JSON
}

func newColumn(f field) column {
	c, t := column{field: f}, f.typ
	if t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer {
		c.nullable, t = true, t.Elem()
	}
	writes, _ := marshalers(t)
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		c.kind, c.loggedAs = components.Time, t
	case t == reflect.TypeFor[map[string]any](), t == reflect.TypeFor[json.RawMessage](), t == reflect.TypeFor[[]string]():
		c.kind, c.loggedAs = components.JSON, t
	case writes != "", t == reflect.TypeFor[json.Number](), t == reflect.TypeFor[[]byte]():
		// Only the value's JSON tells its kind.
	case t.Kind() == reflect.String:
		c.kind, c.loggedAs = components.Text, reflect.TypeFor[string]()
	case t.Kind() == reflect.Bool:
		c.kind, c.loggedAs = components.Bool, reflect.TypeFor[bool]()
	case zero.CanFloat():
		c.kind, c.loggedAs = components.Float, reflect.TypeFor[float64]()
	case zero.CanInt():
		c.kind, c.loggedAs = components.Int, reflect.TypeFor[int64]()
	case zero.CanUint():
		c.kind = components.Int
	default:
		c.kind = components.JSON
	}
	return c
}

// put appends the value of v, the column's field, which must be addressable.
// The usual types have cases of their own, since v.Interface allocates.
func (c *column) put(b []byte, v reflect.Value) ([]byte, error) {
	if c.nullable {
		v = v.Elem()
	}
	switch {
	case !v.IsValid():
		return AppendValue(b, nil)
	case c.loggedAs == nil:
		data, err := value.Marshal(v.Addr().Interface())
		if err != nil {
			return nil, err
		}
		return AppendValue(b, valueOfJSON(data))
	case c.kind == components.Text:
		return AppendValue(b, v.String())
	case c.kind == components.Int:
		return AppendValue(b, v.Int())
	case c.kind == components.Bool:
		return AppendValue(b, v.Bool())
	case c.kind == components.Time:
		return AppendValue(b, *v.Addr().Interface().(*time.Time))
	case v.Kind() == reflect.Float32:
		return AppendValue(b, value.Widen(float32(v.Float())))
	case v.Kind() == reflect.Float64:
		return AppendValue(b, v.Float())
	case c.loggedAs == reflect.TypeFor[[]string]():
		return AppendValue(b, *v.Addr().Interface().(*[]string))
	}
	return AppendValue(b, v.Interface())
}

// set stores a logged value in v, the column's field.
func (c *column) set(v reflect.Value, logged any) error {
	if c.nullable {
		if logged == nil {
			return nil
		}
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if c.loggedAs == nil {
		data, err := value.Marshal(logged)
		if err != nil {
			return err
		}
		return json.Unmarshal(data, v.Addr().Interface())
	}
	if reflect.TypeOf(logged) != c.loggedAs {
		return wire.ErrMalformed
	}
	v.Set(reflect.ValueOf(logged).Convert(v.Type()))
	return nil
}
