package parser

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Struct returns a parser that fills a T, a struct or a pointer to one, for
// each block. Without [Options.Each] that is one for each page, unless T has
// selectors and none of them matches.
//
// One tag says where a field's value is: css, xpath, path (JSON), column (of a
// row), extract (a ready-made field) or expr (see [Options.Expr]). The tags from,
// regexp, required, lenient, default, decimal, layout, null (markers between |) and type (url or html for a string;
// json for anything) are as in [Field].
//
// A field may be a string, number, bool, time.Time, url.URL or
// encoding.TextUnmarshaler; a struct, whose own tags look within the match; a
// pointer to one of those; or a slice, for every match. A map, or a struct
// without such tags, is decoded from JSON.
//
// With no match, a pointer or slice is nil, a string empty and a bool false. A
// number or a time fails its item, since zero would be a wrong value.
func Struct[T any](opts *Options) Parser[T] {
	m := newModel(opts)
	t := reflect.TypeFor[T]()
	var set setter
	if target := pointee(t); target.Kind() != reflect.Struct || !hasTags(target) {
		m.addError(t.String(), errors.New("it must be a struct with a css, xpath, path, column or extract tag; see also parser.JSON and parser.XML"))
	} else {
		c := structCompiler{model: m}
		m.fields, set = c.members(target)
		if t != target {
			set = pointerSetter(set)
		}
	}
	m.finish()
	return &itemParser[T]{m, func(item *T, _ match, values []any) error {
		return set(reflect.ValueOf(item).Elem(), values)
	}}
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

var (
	sourceTags = []string{"css", "xpath", "path", "column", "extract", "expr"}
	optionTags = []string{"from", "regexp", "required", "decimal", "layout", "null", "type", "lenient", "default"}
)

// mentions reports whether the tag has the key, even if Go cannot read its value.
func mentions(tag reflect.StructTag, key string) bool {
	for word := range strings.FieldsSeq(strings.ReplaceAll(string(tag), `",`, `" `)) {
		if word == key+":" || strings.HasPrefix(word, key+`:"`) || strings.HasPrefix(word, key+`:'`) {
			return true
		}
	}
	return false
}

func isTagged(f reflect.StructField) bool {
	return slices.ContainsFunc(sourceTags, func(key string) bool { return mentions(f.Tag, key) })
}

// hasTags reports whether t is a struct with a field to fill. Untagged structs
// within it count as part of it.
func hasTags(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if isTagged(f) || (f.IsExported() || f.Anonymous) && hasTags(f.Type) {
			return true
		}
	}
	return false
}

type structCompiler struct {
	model  *model
	within []reflect.Type // the structs being compiled, outermost first
}

// members returns the fields of a struct, and what sets it from their values.
func (c *structCompiler) members(t reflect.Type) ([]*field, setter) {
	c.within = append(c.within, t)
	defer func() { c.within = c.within[:len(c.within)-1] }()
	var members []member
	c.collect(t, nil, "", &members)
	fields := make([]*field, len(members))
	for i, m := range members {
		fields[i] = m.field
	}
	return fields, structSetter(members)
}

func (c *structCompiler) collect(t reflect.Type, index []int, prefix string, members *[]member) {
	for sf := range t.Fields() {
		name, path := prefix+outputName(sf), slices.Concat(index, sf.Index)
		switch tagged := isTagged(sf); {
		case tagged && !sf.IsExported():
			c.model.addError("field "+name, errors.New("it has a tag, but is not exported"))
		case tagged:
			f, set := c.member(name, sf)
			*members = append(*members, member{f, path, set})
		case !sf.IsExported() && !sf.Anonymous:
		case sf.Type.Kind() == reflect.Struct:
			c.collect(sf.Type, path, name+".", members)
		case sf.Anonymous && hasTags(pointee(sf.Type)):
			c.model.addError("field "+name, errors.New("embed the struct itself, or give the pointer a selector"))
		}
	}
}

func (c *structCompiler) member(name string, sf reflect.StructField) (*field, setter) {
	spec, err := readTags(name, sf.Tag)
	if err != nil {
		c.model.addError("field "+name, err)
		return &field{spec: Field{Name: name}, source: &source{}}, nil
	}
	f := c.model.compile(spec)
	named := f.typ
	if spec.Type == "" {
		named = typeText
	}
	f.list = false
	set, err := c.setter(f, sf.Type, named)
	c.model.addError("field "+name, err)
	for _, inner := range f.members {
		if inner.spec.From != fromPage {
			c.model.addFieldError(inner, inner.source.fits(f.source))
		}
		if inner.source.expr != "" {
			c.model.addFieldError(inner, errors.New("only the outermost struct may have an expr tag"))
		}
		if inner.spec.From == fromListing || inner.spec.From == fromDetail {
			c.model.addFieldError(inner, fmt.Errorf("it comes from wherever %s does; put the from tag there", name))
		}
	}
	return f, set
}

func readTags(name string, tag reflect.StructTag) (f Field, err error) {
	for _, key := range slices.Concat(sourceTags, optionTags) {
		text, ok := tag.Lookup(key)
		switch {
		case !ok && mentions(tag, key):
			return f, fmt.Errorf(`its %s tag is malformed; write %[1]s:"VALUE", with \\ for each \ and \" for each ", and a space between tags`, key)
		case !ok || !slices.Contains(sourceTags, key):
		case f.Selector != "":
			return f, errors.New("it may have only one of the tags " + strings.Join(sourceTags, ", "))
		case text == "":
			return f, fmt.Errorf("its %s tag is empty", key)
		default:
			f.Selector = key + ":" + text
		}
	}
	f.Name, f.Type, f.From, f.Pattern, f.Layout = name, tag.Get("type"), tag.Get("from"), tag.Get("regexp"), tag.Get("layout")
	if markers, ok := tag.Lookup("null"); ok {
		f.Null = strings.Split(markers, "|")
	}
	if mark := tag.Get("decimal"); mark != "" {
		f.Decimal, _ = utf8.DecodeRuneInString(mark)
		if len(mark) > 1 {
			return f, fmt.Errorf("the decimal mark must be . or , and not %q", mark)
		}
	}
	f.Default = tag.Get("default")
	if f.Required, err = boolTag(tag, "required"); err != nil {
		return f, err
	}
	f.Lenient, err = boolTag(tag, "lenient")
	return f, err
}

func boolTag(tag reflect.StructTag, key string) (bool, error) {
	text, ok := tag.Lookup(key)
	if !ok {
		return false, nil
	}
	set, err := strconv.ParseBool(cmp.Or(text, "true"))
	if err != nil {
		return false, fmt.Errorf("%s must be true or false, and not %q", key, text)
	}
	return set, nil
}

// outputName returns what outputs and reports call a field.
func outputName(sf reflect.StructField) string {
	if name, _, _ := strings.Cut(sf.Tag.Get("json"), ","); name != "" && name != "-" {
		return name
	}
	return sf.Name
}
