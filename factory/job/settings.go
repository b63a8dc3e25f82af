package job

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A Setting is one value of a [Job], under the names that job files and flags
// have for it. Both are declared by the tags of the Job's fields.
type Setting struct {
	Key   string // in a job file
	Group string // the heading that it is listed under

	// Flag is empty for a setting that only a job file can have. Help's first
	// word in capitals names the flag's argument.
	Flag, Shorthand, Help string

	// Options are the names by which errors and warnings refer to the setting:
	// its own, such as "Job.MaxBody", and those of the library options that it
	// fills, such as "sender.Options.MaxBody".
	Options []string

	value reflect.Value
}

// Settings returns the job's settings, in order. Changing one changes j.
func (j *Job) Settings() []Setting { return settingsOf(reflect.ValueOf(j).Elem()) }

// Kind returns the kind of the setting's Go type.
func (s Setting) Kind() reflect.Kind { return s.value.Kind() }

// Set gives the setting the value that text spells or, if it is a list, appends it.
func (s Setting) Set(text string) error { return setText(s.value, text) }

// Reset gives the setting its default.
func (s Setting) Reset() { s.value.SetZero() }

// settingsOf returns the fields of a struct that have a key tag, with those of
// the structs that it embeds.
func settingsOf(v reflect.Value) (all []Setting) {
	for field, value := range v.Fields() {
		tag := field.Tag.Get
		if field.Anonymous {
			for _, s := range settingsOf(value) {
				s.Group = cmp.Or(s.Group, tag("group"))
				all = append(all, s)
			}
		} else if tag("key") != "" {
			s := Setting{Key: tag("key"), Shorthand: tag("short"), Help: tag("help"), value: value}
			s.Options = append(strings.Fields(tag("option")), "Job."+field.Name)
			if s.Help != "" {
				s.Flag = cmp.Or(tag("flag"), s.Key)
			}
			all = append(all, s)
		}
	}
	return all
}

func setText(v reflect.Value, text string) error {
	if u, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return setText(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		return setText(v.Index(v.Len()-1), text)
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
