package row

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

var (
	timeType = reflect.TypeFor[time.Time]()
	urlType  = reflect.TypeFor[url.URL]()
)

// A reader turns the values of one Go type into a field's values.
type reader struct {
	kind components.Kind
	read func(reflect.Value) any
}

func dynamic(v reflect.Value) any { return readerFor(v.Type()).read(v) }

func readerFor(t reflect.Type) reader {
	zero := reflect.Zero(t)
	switch k := t.Kind(); {
	case k == reflect.Pointer:
		inner := readerFor(t.Elem())
		return reader{inner.kind, unlessNil(func(v reflect.Value) any { return inner.read(v.Elem()) })}
	case k == reflect.Interface:
		return reader{0, unlessNil(func(v reflect.Value) any { return dynamic(v.Elem()) })}
	case t == timeType:
		return reader{components.Time, readTime}
	case t == urlType:
		return reader{components.Text, func(v reflect.Value) any { return new(v.Interface().(url.URL)).String() }}
	case t == reflect.TypeFor[json.RawMessage]():
		return reader{components.JSON, unlessNil(reflect.Value.Interface)}
	case t == reflect.TypeFor[json.Number]() || implements[json.Marshaler](t):
		return reader{0, readJSON}
	case implements[encoding.TextMarshaler](t), k == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return reader{components.Text, readJSON}
	case k == reflect.String:
		return reader{components.Text, func(v reflect.Value) any { return v.String() }}
	case k == reflect.Bool:
		return reader{components.Bool, func(v reflect.Value) any { return v.Bool() }}
	case zero.CanInt():
		return reader{components.Int, func(v reflect.Value) any { return v.Int() }}
	case zero.CanUint() && t.Bits() == 64: // a column made for Int could round it
		return reader{0, readUint}
	case zero.CanUint():
		return reader{components.Int, readUint}
	case zero.CanFloat():
		return reader{components.Float, readFloat}
	case k == reflect.Slice && (t.Elem().Kind() == reflect.String || reflect.Zero(t.Elem()).CanFloat()):
		return reader{components.JSON, unlessNil(readList(readerFor(t.Elem())))}
	}
	return reader{components.JSON, readJSON}
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func unlessNil(read func(reflect.Value) any) func(reflect.Value) any {
	return func(v reflect.Value) any {
		if v.IsNil() {
			return nil
		}
		return read(v)
	}
}

func readTime(v reflect.Value) any {
	t := v.Interface()
	if t.(time.Time).IsZero() {
		return nil
	}
	return t
}

func readUint(v reflect.Value) any {
	if v.Uint() > math.MaxInt64 {
		return json.RawMessage(strconv.AppendUint(nil, v.Uint(), 10))
	}
	return int64(v.Uint())
}

func readFloat(v reflect.Value) any {
	if v.Kind() == reflect.Float32 {
		return value.Widen(float32(v.Float()))
	}
	return v.Float()
}

func readList(elem reader) func(reflect.Value) any {
	return func(v reflect.Value) any {
		list := make([]any, v.Len())
		for i := range list {
			list[i] = elem.read(v.Index(i))
		}
		return list
	}
}

func readJSON(v reflect.Value) any {
	if v.CanAddr() { // for methods with pointer receivers
		v = v.Addr()
	}
	raw, err := value.Marshal(v.Interface())
	switch {
	case err == nil:
		return value.FromJSON(raw)
	case strings.Contains(err.Error(), "cycle"): // fmt would never return
		return nil
	}
	return fmt.Sprintf("%+v", reflect.Indirect(v))
}
