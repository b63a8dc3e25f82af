// Package row is the one model under every output: any item as a flat list of
// named values.
package row

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// Of returns the function that makes a row of an item. It never fails, and is
// safe for concurrent use.
//
// A Record is its own row. A struct has the fields that encoding/json would
// write, under the same names; a map has its keys, sorted; anything else is
// one field, "value". A zero time is nil. Kind is set wherever the Go type
// tells it, even for a nil value; an interface or a uint64 does not.
func Of[U any]() func(U) components.Record {
	return func(item U) components.Record { return new(Maker[U]).Row(item) }
}

// A Maker makes rows as [Of] does, each valid until it makes the next.
type Maker[U any] struct {
	plan plan
	item U
	buf  components.Record
}

// Row returns the row of an item.
func (m *Maker[U]) Row(item U) components.Record {
	m.item = item
	if r, ok := any(&m.item).(*components.Record); ok {
		return normalize(*r)
	}
	if m.plan == nil {
		m.plan = planFor(reflect.TypeFor[U]())
	}
	return m.plan(reflect.ValueOf(&m.item).Elem(), &m.buf)
}

// Fields returns the fields that every U has, with nil values. There are none
// if items choose their own.
func Fields[U any]() components.Record {
	var zero U
	fields := Of[U]()(zero)
	for i := range fields {
		fields[i].Value = nil
	}
	return fields
}

// Absent reports whether item is a nil pointer to a struct, and if so warns
// that it is left out. Its row would be blank.
func Absent[U any](ctx context.Context, item U) bool {
	var zero U
	if t := reflect.TypeFor[U](); t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct || any(item) != any(zero) {
		return false
	}
	crawl.Warn(ctx, "items that are nil pointers were not written; to discard an item, return components.ErrDrop")
	return true
}

// normalize returns r, or a copy if it holds a zero time, or values of types that
// Field does not list, such as a plain int.
func normalize(r components.Record) components.Record {
	copied := false
	for i, f := range r {
		switch v := f.Value.(type) {
		case nil, string, int64, float64, bool, []any, json.RawMessage:
			continue
		case time.Time:
			if !v.IsZero() {
				continue
			}
		}
		if !copied {
			r, copied = slices.Clone(r), true
		}
		r[i].Value = dynamic(reflect.ValueOf(f.Value))
	}
	return r
}

// A plan makes a row of a value, perhaps in buf. The invalid Value stands for a
// nil pointer.
type plan func(v reflect.Value, buf *components.Record) components.Record

var plans sync.Map // reflect.Type → plan

func planFor(t reflect.Type) plan {
	p, ok := plans.Load(t)
	if !ok {
		p, _ = plans.LoadOrStore(t, newPlan(t))
	}
	return p.(plan)
}

func newPlan(t reflect.Type) plan {
	switch k := t.Kind(); {
	case k == reflect.Pointer:
		inner := planFor(t.Elem())
		return func(v reflect.Value, buf *components.Record) components.Record {
			return inner(reflect.Indirect(v), buf)
		}
	case k == reflect.Interface:
		return func(v reflect.Value, buf *components.Record) components.Record {
			if !v.IsValid() || v.IsNil() {
				return nil
			}
			return planFor(v.Elem().Type())(v.Elem(), buf)
		}
	case k == reflect.Slice && t.Elem() == reflect.TypeFor[components.Field]():
		return func(v reflect.Value, _ *components.Record) components.Record {
			if !v.IsValid() {
				return nil
			}
			return normalize(v.Convert(reflect.TypeFor[components.Record]()).Interface().(components.Record))
		}
	case k == reflect.Map:
		return mapPlan(t)
	case k == reflect.Struct && t != urlType:
		if members := membersOf(t); len(members) > 0 {
			return structPlan(members)
		}
	}
	return structPlan([]member{{name: "value", reader: readerFor(t)}})
}

func structPlan(members []member) plan {
	return func(v reflect.Value, buf *components.Record) components.Record {
		r := slices.Grow((*buf)[:0], len(members))[:len(members)]
		*buf = r
		for i := range members {
			m := &members[i]
			r[i] = components.Field{Name: m.name, Kind: m.kind}
			field := v
			for _, step := range m.index {
				if field = reflect.Indirect(field); field.IsValid() {
					field = field.Field(step)
				}
			}
			if field.IsValid() {
				r[i].Value = m.read(field)
			}
		}
		return r
	}
}

func mapPlan(t reflect.Type) plan {
	key, elem := readerFor(t.Key()), readerFor(t.Elem())
	return func(v reflect.Value, _ *components.Record) components.Record {
		if !v.IsValid() {
			return nil
		}
		r := make(components.Record, 0, v.Len())
		for it := v.MapRange(); it.Next(); {
			name := Text(components.Field{Value: key.read(it.Key())})
			r = append(r, components.Field{Name: name, Value: elem.read(it.Value()), Kind: elem.kind})
		}
		slices.SortFunc(r, func(a, b components.Field) int { return strings.Compare(a.Name, b.Name) })
		return r
	}
}

// A member is a struct's field, or one that it gets from an embedded struct.
type member struct {
	name   string
	tagged bool
	index  []int
	reader
}

// membersOf follows encoding/json: of the fields with one name, the shallowest
// wins, then the tagged one, and a tie hides them all.
func membersOf(t reflect.Type) []member {
	all := collect(t, nil, nil)
	var members []member
	for i, m := range all {
		hidden := false
		for j, other := range all {
			if i != j && other.name == m.name && (len(other.index) < len(m.index) ||
				len(other.index) == len(m.index) && (other.tagged || !m.tagged)) {
				hidden = true
			}
		}
		if !hidden {
			members = append(members, m)
		}
	}
	return members
}

func collect(t reflect.Type, index []int, within []reflect.Type) []member {
	if slices.Contains(within, t) {
		return nil
	}
	var members []member
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		at, inner := slices.Concat(index, f.Index), f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct && inner != timeType:
			members = append(members, collect(inner, at, append(within, t))...)
		case f.IsExported() && name == "":
			members = append(members, member{f.Name, false, at, readerFor(f.Type)})
		case f.IsExported():
			members = append(members, member{name, true, at, readerFor(f.Type)})
		}
	}
	return members
}
