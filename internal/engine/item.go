package engine

import (
	"reflect"
	"sync"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/row"
)

// itemMaker returns a function that tells an item's kind, and which of its
// fields are filled. Items that are alike in that share the answer.
func itemMaker[U any]() func(U) store.Item {
	if t := reflect.TypeFor[U](); holdsOneOf(t) {
		rowOf := row.Of[any]()
		return func(item U) store.Item {
			for field, value := range reflect.ValueOf(item).Fields() {
				if !value.IsNil() {
					return store.Item{Kind: field.Name, Fields: store.FillOf(rowOf(value.Interface()), nil)}
				}
			}
			return store.Item{}
		}
	}
	type filler struct {
		rows row.Maker[U]
		last []store.Fill
	}
	idle := sync.Pool{New: func() any { return new(filler) }}
	return func(item U) store.Item {
		f := idle.Get().(*filler)
		defer idle.Put(f)
		f.last = store.FillOf(f.rows.Row(item), f.last)
		return store.Item{Fields: f.last}
	}
}

// holdsOneOf reports whether t stands for several types of item: it is a
// struct of two or more pointers to structs, and of nothing else.
func holdsOneOf(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	for field := range t.Fields() {
		if !field.IsExported() || field.Anonymous || field.Type.Kind() != reflect.Pointer ||
			field.Type.Elem().Kind() != reflect.Struct || field.Type.Elem() == reflect.TypeFor[time.Time]() {
			return false
		}
	}
	return true
}
