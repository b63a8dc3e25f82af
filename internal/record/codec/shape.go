package codec

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// describe returns the shape of a type that survives JSON, or an error that
// names, by its path, the part that does not. outer holds the enclosing types.
func describe(t reflect.Type, path string, outer []reflect.Type) (string, error) {
	if i := slices.Index(outer, t); i >= 0 {
		return fmt.Sprint("^", i), nil
	}
	outer = append(outer, t)
	if writes, reads := marshalers(t); writes != "" || reads != "" {
		return t.String(), checkMarshalers(t, path)
	}
	switch t.Kind() {
	case reflect.Struct:
		fields, err := fieldsOf(t, path)
		if err != nil {
			return "", err
		}
		return describeFields(fields, func(f field) (string, error) { return describe(f.typ, f.path, outer) })
	case reflect.Map:
		if writes, _ := marshalers(t.Elem()); writes != "" && !t.Elem().Implements(jsonMarshaler) && !t.Elem().Implements(textMarshaler) {
			return "", refuse(path, "is a map of %s, whose %s needs a pointer; make it a map of pointers", t.Elem(), writes)
		}
		if !isKey(t.Key()) {
			return "", refuse(path, "is a map with keys of type %s; use strings", t.Key())
		}
		elem, err := describe(t.Elem(), path, outer)
		return "map[" + t.Key().Kind().String() + "]" + elem, err
	case reflect.Pointer, reflect.Slice, reflect.Array:
		elem, err := describe(t.Elem(), path, outer)
		return t.Kind().String() + " " + elem, err
	case reflect.Interface:
		return "", refuse(path, "holds an interface, whose type would be lost; use a concrete type or json.RawMessage")
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return "", refuse(path, "holds a %s, which cannot be stored; leave it out of the item", t.Kind())
	}
	return t.Kind().String(), nil
}

func describeFields(fields []field, shapeOf func(field) (string, error)) (string, error) {
	parts := make([]string, len(fields))
	for i, f := range fields {
		shape, err := shapeOf(f)
		if err != nil {
			return "", err
		}
		parts[i] = f.name + " " + shape
	}
	return "{" + strings.Join(parts, "; ") + "}", nil
}

func refuse(path, format string, args ...any) error {
	subject := "the item"
	if path != "" {
		subject = "field " + path[1:]
	}
	return fmt.Errorf("%s %s", subject, fmt.Sprintf(format, args...))
}

var (
	jsonMarshaler   = reflect.TypeFor[json.Marshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// marshalers names the methods, if any, by which encoding/json writes and reads a t.
func marshalers(t reflect.Type) (writes, reads string) {
	method := func(i reflect.Type) string {
		if t.Kind() != reflect.Interface && reflect.PointerTo(t).Implements(i) {
			return i.Method(0).Name
		}
		return ""
	}
	return cmp.Or(method(jsonMarshaler), method(textMarshaler)), cmp.Or(method(jsonUnmarshaler), method(textUnmarshaler))
}

func checkMarshalers(t reflect.Type, path string) error {
	writes, reads := marshalers(t)
	switch {
	case writes == "":
		return refuse(path, "has type %s, with %s but no M%s; add that method", t, reads, reads[len("Unm"):])
	case reads == "":
		return refuse(path, "has type %s, with %s but no Unm%s; add that method", t, writes, writes[len("M"):])
	case t.Kind() != reflect.Struct || t.NumField() == 1:
		return nil
	}
	for f := range t.Fields() {
		if inner, _ := marshalers(indirect(f.Type)); f.Anonymous && inner != "" {
			return refuse(path+"."+f.Name, "is embedded, and its %s would hide the other fields; give it a name", inner)
		}
	}
	return nil
}

func isKey(t reflect.Type) bool {
	writes, reads := t.Implements(textMarshaler), reflect.PointerTo(t).Implements(textUnmarshaler)
	zero := reflect.Zero(t)
	return writes == reads && (writes || t.Kind() == reflect.String || zero.CanInt() || zero.CanUint())
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// A field is a struct's field, or one promoted from an embedded struct.
type field struct {
	name, path string // in JSON, and in Go
	typ        reflect.Type
	index      []int
	optional   bool // it is promoted through a pointer
}

// fieldsOf lists a struct's fields as encoding/json names them, and refuses
// any that it would leave out.
func fieldsOf(t reflect.Type, path string, outer ...reflect.Type) ([]field, error) {
	if slices.Contains(outer, t) {
		return nil, refuse(path, "embeds its own type; give it a name")
	}
	var fields []field
	for f := range t.Fields() {
		path, tag := path+"."+f.Name, f.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		switch {
		case f.Name == "_":
		case tag == "-":
			return nil, refuse(path, `is tagged json:"-" and would be lost; name it, or leave it out of the item`)
		case f.Anonymous && name == "" && indirect(f.Type).Kind() == reflect.Struct && (f.IsExported() || f.Type.Kind() == reflect.Struct):
			promoted, err := fieldsOf(indirect(f.Type), path, append(outer, t)...)
			if err != nil {
				return nil, err
			}
			for _, p := range promoted {
				p.index, p.optional = slices.Concat(f.Index, p.index), p.optional || f.Type.Kind() == reflect.Pointer
				fields = append(fields, p)
			}
		case !f.IsExported():
			return nil, refuse(path, "is unexported and would be lost; export it, or leave it out of the item")
		default:
			fields = append(fields, field{name: cmp.Or(name, f.Name), path: path, typ: f.Type, index: f.Index})
		}
	}
	for i, f := range fields {
		if j := slices.IndexFunc(fields, func(g field) bool { return g.name == f.name }); j < i {
			return nil, refuse(f.path, "has the name %q, as %s does; rename one", f.name, fields[j].path[1:])
		}
	}
	return fields, nil
}
