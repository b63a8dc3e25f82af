package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/internal/record/wire"
)

// A value starts with the tag of its Go type. Stored runs hold these numbers.
const (
	tagNil = iota
	tagString
	tagInt64
	tagFloat64
	tagFalse
	tagTrue
	tagTime
	tagList
	tagRaw
	tagInt
	tagNumber
	tagStrings
	tagMap
	tagNilList
	tagNilStrings
	tagNilMap
)

// maxDepth is encoding/json's limit too. It stops a value that holds itself.
const maxDepth = 10000

// AppendValue appends a field's value, or refuses a type that [ReadValue] could
// not restore.
func AppendValue(b []byte, value any) ([]byte, error) { return appendValue(b, value, 0) }

// ReadValue reads what [AppendValue] appended.
func ReadValue(r *wire.Reader) any { return readValue(r, 0) }

func appendValue(b []byte, value any, depth int) (_ []byte, err error) {
	if depth > maxDepth {
		return nil, errors.New("the value is nested too deeply, or holds itself")
	}
	switch v := value.(type) {
	case nil:
		b = wire.Int(b, tagNil)
	case string:
		b = wire.Text(wire.Int(b, tagString), v)
	case int64:
		b = wire.Int(wire.Int(b, tagInt64), v)
	case int:
		b = wire.Int(wire.Int(b, tagInt), v)
	case float64: // reversed, so that a round number makes a short varint
		b = wire.Int(wire.Int(b, tagFloat64), int64(bits.ReverseBytes64(math.Float64bits(v))))
	case bool:
		if v {
			return wire.Int(b, tagTrue), nil
		}
		b = wire.Int(b, tagFalse)
	case time.Time:
		zone, offset := v.Zone()
		b = wire.Int(wire.Int(wire.Int(b, tagTime), v.Unix()), v.Nanosecond())
		b = wire.Int(wire.Text(b, zone), offset)
	case json.RawMessage:
		b = wire.Text(wire.Int(b, tagRaw), v)
	case json.Number:
		b = wire.Text(wire.Int(b, tagNumber), v)
	case []string:
		if v == nil {
			return wire.Int(b, tagNilStrings), nil
		}
		b = wire.Strings(wire.Int(b, tagStrings), v)
	case []any:
		if v == nil {
			return wire.Int(b, tagNilList), nil
		}
		b = wire.Int(wire.Int(b, tagList), len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			b, err = appendValue(b, v[i], depth+1)
		}
	case map[string]any:
		if v == nil {
			return wire.Int(b, tagNilMap), nil
		}
		b = wire.Int(wire.Int(b, tagMap), len(v))
		for names := slices.Sorted(maps.Keys(v)); len(names) > 0 && err == nil; names = names[1:] {
			b, err = appendValue(wire.Text(b, names[0]), v[names[0]], depth+1)
		}
	default:
		err = fmt.Errorf("a %s would not come back whole from the store; convert it, or use a struct as the item", reflect.TypeOf(v))
	}
	return b, err
}

func readValue(r *wire.Reader, depth int) any {
	if depth > maxDepth {
		r.Fail()
	}
	switch tag := r.Int(); tag {
	case tagNil:
	case tagString:
		return r.Text()
	case tagInt64:
		return r.Int64()
	case tagInt:
		return r.Int()
	case tagFloat64:
		return math.Float64frombits(bits.ReverseBytes64(uint64(r.Int64())))
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagTime:
		return inZone(time.Unix(r.Int64(), r.Int64()), r.Bytes(), r.Int())
	case tagRaw:
		return json.RawMessage(bytes.Clone(r.Bytes()))
	case tagNumber:
		return json.Number(r.Text())
	case tagStrings:
		return append([]string{}, r.Strings()...)
	case tagList:
		list := []any{}
		for range r.Count() {
			list = append(list, readValue(r, depth+1))
		}
		return list
	case tagMap:
		m := map[string]any{}
		for range r.Count() {
			name := r.Text()
			m[name] = readValue(r, depth+1)
		}
		return m
	case tagNilList:
		return []any(nil)
	case tagNilStrings:
		return []string(nil)
	case tagNilMap:
		return map[string]any(nil)
	default:
		r.Fail()
	}
	return nil
}

// inZone returns t, a local time, in the given zone.
func inZone(t time.Time, zone []byte, offset int) time.Time {
	if string(zone) == "UTC" && offset == 0 {
		return t.UTC()
	}
	if localZone, localOffset := t.Zone(); string(zone) == localZone && offset == localOffset {
		return t
	}
	return t.In(time.FixedZone(string(zone), offset))
}

// narrow converts a value to one of the types that a components.Field may hold.
func narrow(logged any) (any, error) {
	switch v := logged.(type) {
	case int:
		return int64(v), nil
	case []any:
		if !slices.ContainsFunc(v, func(e any) bool { return row.KindOf(components.Field{Value: e}) == components.JSON }) {
			return v, nil
		}
	case json.Number, []string, map[string]any:
	default:
		return v, nil
	}
	data, err := value.Marshal(logged)
	return valueOfJSON(data), err
}
