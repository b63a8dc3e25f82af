// Package settings reads a struct's tagged fields as named settings, which is
// how one declaration serves both flags and job files.
//
// The tag key names a setting. One that is a flag too has a help tag, whose
// first word in capitals names the value, and may have flag and short tags.
// An embedded struct's settings count as its parent's, under the heading in its
// group tag.
package settings

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A Setting is one field of a struct.
type Setting struct {
	Key, Group string
	Tag        reflect.StructTag
	Value      reflect.Value
}

// Of returns the settings of a struct, in order.
func Of(v reflect.Value) (all []Setting) {
	for field, value := range v.Fields() {
		if key := field.Tag.Get("key"); key != "" {
			all = append(all, Setting{Key: key, Tag: field.Tag, Value: value})
		} else if field.Anonymous {
			for _, s := range Of(value) {
				s.Group = cmp.Or(s.Group, field.Tag.Get("group"))
				all = append(all, s)
			}
		}
	}
	return all
}

// Set gives v the value that text spells or, if v is a slice, appends it.
func Set(v reflect.Value, text string) error {
	if u, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return Set(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		return Set(v.Index(v.Len()-1), text)
	case reflect.String:
		v.SetString(text)
	case reflect.Int:
		n, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, strconv.IntSize-1)
		if err != nil {
			return fmt.Errorf("%q is not a whole number from 0 up", text)
		}
		v.SetInt(int64(n))
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			v.SetBool(true)
		case "false", "no", "off", "0":
			v.SetBool(false)
		default:
			return fmt.Errorf("%q is neither true nor false", text)
		}
	default:
		return errors.New("it is a single value, where keys and values belong") // and may hold a password
	}
	return nil
}
