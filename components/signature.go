package components

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// lifecycle holds the optional methods whose silent absence would lose data.
var lifecycle = []reflect.Type{
	reflect.TypeFor[Opener](), reflect.TypeFor[Closer](), reflect.TypeFor[Committer](), reflect.TypeFor[Resumer](),
}

// checkSignatures reports the methods of c that are plainly meant as optional
// methods, but do not implement their interfaces.
func checkSignatures(c any) error {
	t := reflect.TypeOf(c)
	var errs []error
	for _, optional := range lifecycle {
		want := optional.Method(0)
		method, has := t.MethodByName(want.Name)
		switch {
		case t.Implements(optional):
		case has && meantAs(method, want) && !promotesFromLibrary(t, want.Name):
			errs = append(errs, fmt.Errorf("%s.%s would never be called; make it %s%s, as in components.%s, or rename it",
				t, want.Name, want.Name, strings.TrimPrefix(want.Type.String(), "func"), optional.Name()))
		case !has && reflect.PointerTo(t).Implements(optional):
			errs = append(errs, fmt.Errorf("%s.%s would never be called, since it has a pointer receiver; pass a *%s", t, want.Name, t))
		}
	}
	return errors.Join(errs...)
}

// meantAs reports whether a method takes only a context, and what want takes.
func meantAs(method, want reflect.Method) bool {
	params := slices.Collect(method.Type.Ins())[1:] // less the receiver
	if want.Name == "Close" && len(params) == 0 {
		return false // a program may well call its own Close()
	}
	allowed := append(slices.Collect(want.Type.Ins()), reflect.TypeFor[context.Context]())
	return !slices.ContainsFunc(params, func(param reflect.Type) bool { return !slices.Contains(allowed, param) })
}

// promotesFromLibrary reports whether t has the method from a type of another
// package that it embeds, such as a database's connection.
func promotesFromLibrary(t reflect.Type, method string) bool {
	t = elem(t)
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if _, has := field.Type.MethodByName(method); has && field.Anonymous && elem(field.Type).PkgPath() != t.PkgPath() {
			return true
		}
	}
	return false
}

func elem(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
