package components

import (
	"context"
	"errors"
	"reflect"
	"slices"
)

// Layers holds components, each after the ones that it wraps. It runs their
// optional methods as a crawler does, for code that uses them without one.
type Layers []any

// LayersOf lists the components and all that they wrap, each once.
func LayersOf(components ...any) Layers {
	var layers Layers
	for _, c := range components {
		if IsNil(c) || reflect.ValueOf(c).Comparable() && slices.Contains(layers, c) {
			continue
		}
		for _, inner := range LayersOf(Unwrap(c)...) {
			if !reflect.ValueOf(inner).Comparable() || !slices.Contains(layers, inner) {
				layers = append(layers, inner)
			}
		}
		layers = append(layers, c)
	}
	return layers
}

// Innermost returns the layers that wrap no other, such as the files and databases of a persister.
func (l Layers) Innermost() Layers {
	return slices.DeleteFunc(slices.Clone(l), func(layer any) bool { return len(Unwrap(layer)) > 0 })
}

// FindAll returns the layers that are an I, inner layers first.
func FindAll[I any](layers Layers) (found []I) {
	for _, layer := range layers {
		if c, ok := layer.(I); ok {
			found = append(found, c)
		}
	}
	return found
}

// Every reports whether all the innermost layers are an I that passes a test,
// such as BatchPersister.WantsBatches.
func Every[I any](layers Layers, test func(I) bool) bool {
	return !slices.ContainsFunc(layers.Innermost(), func(layer any) bool {
		c, ok := layer.(I)
		return !ok || !test(c)
	})
}

// Unwrap returns the components that c wraps directly, by its Unwrap method.
func Unwrap(c any) (inner []any) {
	if IsNil(c) {
		return nil
	}
	// The method's result is typed by the wrapper's type parameters, which no
	// interface declared here could name.
	method := reflect.ValueOf(c).MethodByName("Unwrap")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return nil
	}
	result := method.Call(nil)[0]
	if result.Kind() != reflect.Slice {
		inner = append(inner, result.Interface())
	} else {
		for _, each := range result.Seq2() {
			inner = append(inner, each.Interface())
		}
	}
	return slices.DeleteFunc(inner, IsNil)
}

// IsNil reports whether c is nil, or a nil pointer or function.
func IsNil(c any) bool {
	v := reflect.ValueOf(c)
	return !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

// Find returns the outermost layer of a component that is an I.
func Find[I any](component any) (I, bool) {
	found := FindAll[I](LayersOf(component))
	if len(found) == 0 {
		var none I
		return none, false
	}
	return found[len(found)-1], true
}

// IsProvisional reports whether a persister says that a bad run's items do it
// no harm or, if it does not say, whether all that it wraps do.
func IsProvisional(persister any) bool {
	if p, ok := persister.(ProvisionalPersister); ok {
		return p.Provisional()
	}
	inner := Unwrap(persister)
	return len(inner) > 0 && !slices.ContainsFunc(inner, func(p any) bool { return !IsProvisional(p) })
}

// Check runs every Check, and returns all their errors. It also reports an
// optional method that would never be called, because its signature is wrong.
func (l Layers) Check() error {
	var errs []error
	for _, c := range l {
		errs = append(errs, checkSignatures(c))
		if c, ok := c.(Checker); ok {
			errs = append(errs, c.Check())
		}
	}
	return errors.Join(errs...)
}

// Open runs every Open, inner layers first. If one fails, those before it are
// closed again.
func (l Layers) Open(ctx context.Context) error {
	for i, c := range l {
		if c, ok := c.(Opener); ok {
			if err := c.Open(ctx); err != nil {
				return errors.Join(err, l[:i].Close())
			}
		}
	}
	return nil
}

// Commit runs every Commit, outer layers first, up to the first that fails.
func (l Layers) Commit(ctx context.Context) error {
	for _, c := range slices.Backward(FindAll[Committer](l)) {
		if err := c.Commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close runs every Close, outer layers first, and returns all their errors.
func (l Layers) Close() error {
	var errs []error
	for _, c := range slices.Backward(FindAll[Closer](l)) {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}

// CanRewind reports whether some layer can start over, and no other would then
// get items twice.
func (l Layers) CanRewind() (some bool) {
	for _, c := range l {
		if r, ok := c.(Rewinder); ok && r.CanRewind() {
			some = true
		} else if _, resumes := c.(Resumer); !resumes {
			return false
		}
	}
	return some
}

// Rewind runs the Rewind of every layer that can start over.
func (l Layers) Rewind(ctx context.Context) error {
	for _, c := range FindAll[Rewinder](l) {
		if !c.CanRewind() {
			continue
		}
		if err := c.Rewind(ctx); err != nil {
			return err
		}
	}
	return nil
}

// BySite reports whether the layers can keep one site's earlier output and replace the rest.
func (l Layers) BySite() bool { return l.CanRewind() && Every(l, SitePersister.BySite) }

// Written returns the names of all that the layers wrote.
func (l Layers) Written() (names []string) {
	for _, c := range FindAll[WrittenReporter](l) {
		names = append(names, c.Written()...)
	}
	return names
}
