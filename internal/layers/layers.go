// Package layers finds the optional methods of components through their
// wrappers.
package layers

import (
	"context"
	"errors"
	"reflect"
	"slices"
)

// A List holds components, each after the ones that it wraps.
type List []any

// Of lists the components and all that they wrap, each once.
func Of(components ...any) List {
	var list List
	for _, c := range components {
		list.add(reflect.ValueOf(c))
	}
	return list
}

func (l *List) add(v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() || IsNil(v.Interface()) || v.Comparable() && slices.Contains(*l, v.Interface()) {
		return
	}
	// Unwrap's result is typed by the wrapper's type parameters, which no
	// interface declared here could name.
	if m := v.MethodByName("Unwrap"); m.IsValid() && m.Type().NumIn() == 0 && m.Type().NumOut() == 1 {
		if inner := m.Call(nil)[0]; inner.Kind() == reflect.Slice {
			for _, each := range inner.Seq2() {
				l.add(each)
			}
		} else {
			l.add(inner)
		}
	}
	*l = append(*l, v.Interface())
}

// IsNil reports whether c is nil, or a nil pointer or function.
func IsNil(c any) bool {
	v := reflect.ValueOf(c)
	return !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

// Find returns the outermost layer of a component that is an I.
func Find[I any](component any) (I, bool) {
	for _, c := range slices.Backward(Of(component)) {
		if found, ok := c.(I); ok {
			return found, true
		}
	}
	var none I
	return none, false
}

// Check runs every Check, and returns all their errors.
func (l List) Check() error {
	var errs []error
	for _, c := range l {
		if c, ok := c.(interface{ Check() error }); ok {
			errs = append(errs, c.Check())
		}
	}
	return errors.Join(errs...)
}

// Open runs every Open, inner layers first. If one fails, those before it are
// closed again.
func (l List) Open(ctx context.Context) error {
	for i, c := range l {
		if c, ok := c.(interface{ Open(context.Context) error }); ok {
			if err := c.Open(ctx); err != nil {
				return errors.Join(err, l[:i].Close())
			}
		}
	}
	return nil
}

// A Committer is a persister that wants to know when its output is good.
type Committer interface {
	Commit(ctx context.Context) error
}

// A Resumer is a persister that knows how many of a run's items it holds.
type Resumer interface {
	Resume(ctx context.Context, runID string) (held int64, err error)
}

// Commit runs every Commit, outer layers first, up to the first that fails.
func (l List) Commit(ctx context.Context) error {
	for _, c := range slices.Backward(l) {
		if c, ok := c.(Committer); ok {
			if err := c.Commit(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close runs every Close, outer layers first, and returns all their errors.
func (l List) Close() error {
	var errs []error
	for _, c := range slices.Backward(l) {
		if c, ok := c.(interface{ Close() error }); ok {
			errs = append(errs, c.Close())
		}
	}
	return errors.Join(errs...)
}
