package parser

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"time"
)

// A setter stores a field's value, which may be nil, in a zero Go value.
type setter func(dst reflect.Value, v any) error

type member struct {
	field *field
	index []int
	set   setter
}

// setter returns the setter for a Go type, and makes f read what it takes.
// named is the type that f's tag asks for.
func (c *structCompiler) setter(f *field, t reflect.Type, named valueType) (setter, error) {
	isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		set, err := c.setter(f, t.Elem(), named)
		return pointerSetter(set), err
	case hasTags(t) && (named == typeText || named == typeJSON):
		return c.nested(f, t, named)
	case named == typeJSON, t == reflect.TypeFor[json.RawMessage](), kind == reflect.Map, kind == reflect.Interface && t.NumMethod() == 0:
		f.typ = typeJSON
		return setJSON, nil
	case t == reflect.TypeFor[time.Time]():
		f.typ = typeTime
		return needsValue(setTime), nil
	case t == reflect.TypeFor[url.URL]():
		f.typ = typeURL
		return setURL, nil
	case kind == reflect.Slice && !isText && t.Elem().Kind() != reflect.Uint8 && !f.list:
		f.list = true
		set, err := c.setter(f, t.Elem(), named)
		return sliceSetter(set), err
	case isText || kind == reflect.String:
		f.typ = named
		if named != typeText && named != typeURL && named != typeHTML && !named.isPassage() {
			return nil, errors.New("the type tag of a string may be url, html, json, lines or markdown; any other is set by the field's Go type")
		}
		return textSetter(t, isText), nil
	case kind == reflect.Struct && f.source.yields() != markupFormat:
		f.typ = typeJSON
		return setJSON, nil
	}
	return numberSetter(f, t)
}

func (c *structCompiler) nested(f *field, t reflect.Type, named valueType) (set setter, err error) {
	switch {
	case slices.Contains(c.within, t):
		return nil, fmt.Errorf("%s contains itself; give each level a type of its own", t)
	case f.pattern != nil || named == typeJSON:
		return nil, errors.New("a struct with tags of its own takes no regexp or type tag")
	}
	f.typ = typeStruct
	f.members, set = c.members(t)
	return set, nil
}

func numberSetter(f *field, t reflect.Type) (setter, error) {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		f.typ = typeBool
		return func(dst reflect.Value, v any) error {
			dst.SetBool(v == true)
			return nil
		}, nil
	case t == reflect.TypeFor[time.Duration]():
		return nil, errors.New("a page's number has no unit, so it is no time.Duration; use an int or a TextUnmarshaler")
	case zero.CanInt():
		f.typ = typeInt
		return needsValue(setInt), nil
	case zero.CanUint():
		f.typ = typeUint
		return needsValue(setUint), nil
	case zero.CanFloat():
		f.typ = typeFloat
		return needsValue(setFloat), nil
	}
	return nil, fmt.Errorf("a %s cannot be read; use a string, number, bool, time, URL, TextUnmarshaler or tagged struct, or a pointer to or slice of one", t)
}

func needsValue(set setter) setter {
	return func(dst reflect.Value, v any) error {
		if v == nil {
			return fmt.Errorf("it has no value; make it a *%s if it may be missing", dst.Type())
		}
		return set(dst, v)
	}
}

func pointerSetter(set setter) setter {
	return func(dst reflect.Value, v any) error {
		if v == nil {
			return nil
		}
		dst.Set(reflect.New(dst.Type().Elem()))
		return set(dst.Elem(), v)
	}
}

func sliceSetter(set setter) setter {
	return func(dst reflect.Value, v any) error {
		list, _ := v.([]any)
		dst.Grow(len(list))
		dst.SetLen(len(list))
		for i, element := range list {
			if err := set(dst.Index(i), element); err != nil {
				return fmt.Errorf("match %d: %w", i+1, err)
			}
		}
		return nil
	}
}

func structSetter(members []member) setter {
	return func(dst reflect.Value, v any) error {
		values, _ := v.([]any)
		for i, m := range members {
			var value any
			if i < len(values) {
				value = values[i]
			}
			if value == nil && m.field.spec.Required {
				return m.field.wrapError(errRequired)
			}
			if err := m.set(dst.FieldByIndex(m.index), value); err != nil {
				return m.field.wrapError(err)
			}
		}
		return nil
	}
}

func textSetter(t reflect.Type, unmarshals bool) setter {
	set := func(dst reflect.Value, v any) error {
		text, ok := v.(string)
		switch {
		case !ok:
		case unmarshals:
			return dst.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		default:
			dst.SetString(text)
		}
		return nil
	}
	if t.Kind() == reflect.String || t.Kind() == reflect.Slice {
		return set
	}
	return needsValue(set)
}

func setTime(dst reflect.Value, v any) error {
	dst.Set(reflect.ValueOf(v))
	return nil
}

func setURL(dst reflect.Value, v any) error {
	text, _ := v.(string)
	u, err := url.Parse(text)
	if err != nil {
		return fmt.Errorf(`%w; a string with the tag type:"url" takes any address`, err)
	}
	dst.Set(reflect.ValueOf(*u))
	return nil
}

func setJSON(dst reflect.Value, v any) error {
	if raw, ok := v.(json.RawMessage); ok {
		return decodeJSON(raw, dst.Addr().Interface())
	}
	return nil
}

// decodeJSON keeps large integers exact even where dst has no type for them.
func decodeJSON(raw json.RawMessage, dst any) error {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	return d.Decode(dst)
}

func setInt(dst reflect.Value, v any) error {
	n, ok := v.(int64)
	if !ok || dst.OverflowInt(n) {
		return outOfRange(dst, v)
	}
	dst.SetInt(n)
	return nil
}

func setUint(dst reflect.Value, v any) error {
	n, ok := v.(uint64)
	if signed, isSigned := v.(int64); isSigned {
		n, ok = uint64(signed), signed >= 0
	}
	if !ok || dst.OverflowUint(n) {
		return outOfRange(dst, v)
	}
	dst.SetUint(n)
	return nil
}

func setFloat(dst reflect.Value, v any) error {
	x, ok := v.(float64)
	if !ok || dst.OverflowFloat(x) {
		return outOfRange(dst, v)
	}
	dst.SetFloat(x)
	return nil
}

func outOfRange(dst reflect.Value, v any) error {
	return fmt.Errorf("%v does not fit a %s", v, dst.Type())
}
