package parser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/record/convert"
	"github.com/trawl/trawl/internal/web/weburl"
)

type valueType uint8

const (
	typeText valueType = iota
	typeInt
	typeFloat
	typeBool
	typeDate
	typeTime
	typeURL
	typeHTML
	typeJSON
	typeLines
	typeMarkdown

	// Users do not name these.
	typeUint
	typeAsIs   // a ready-made field's own
	typeStruct // a []any, with a value for each member
)

var typeNames = [...]string{"text", "int", "float", "bool", "date", "time", "url", "html", "json", "lines", "markdown"}

func parseType(name string) (t valueType, list bool, err error) {
	element, list := strings.CutPrefix(name, "[]")
	i := slices.Index(typeNames[:], cmp.Or(element, "text"))
	if i < 0 {
		return 0, false, fmt.Errorf("%q is no type; use %s, or [] and one of those", name, strings.Join(typeNames[:], ", "))
	}
	return valueType(i), list, nil
}

func (t valueType) kind() components.Kind {
	return cmp.Or(map[valueType]components.Kind{
		typeInt: components.Int, typeFloat: components.Float, typeBool: components.Bool,
		typeDate: components.Date, typeTime: components.Time, typeJSON: components.JSON,
	}[t], components.Text)
}

// readAs returns what an element is read as for a field of this type.
func (t valueType) readAs() readable.Kind {
	switch t {
	case typeInt, typeUint, typeFloat:
		return readable.Number
	case typeDate, typeTime:
		return readable.Date
	case typeBool:
		return readable.Truth
	}
	return readable.Words
}

// convert returns the value of one match, unless it does not fit the field's pattern.
func (pg *page) convert(f *field, m match) (v any, fits bool, err error) {
	switch {
	case f.typ == typeStruct:
		v, err = pg.members(f, m)
		return v, true, err
	case f.typ == typeAsIs && m.value != nil:
		if text, ok := m.value.(string); ok && slices.Contains(f.null, text) {
			return nil, true, nil
		}
		return m.value, true, nil
	case f.typ == typeAsIs:
		return m.node.JSON(), true, nil
	}
	text, err := pg.text(f, m)
	if err != nil {
		return nil, true, err
	}
	var context string
	if f.pattern != nil {
		context = text
		if text, fits = f.capture(m, text); !fits {
			return nil, false, nil
		}
	}
	if m.isCell && text == "" || f.null != nil && slices.Contains(f.null, strings.TrimSpace(text)) {
		return nil, true, nil
	}
	if f.typ == typeText || f.typ == typeHTML || f.typ.isPassage() {
		return text, true, nil
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil, true, nil
	}
	v, err = pg.typed(f, m, text, context)
	return v, true, err
}

func (pg *page) members(f *field, m match) (any, error) {
	values := make([]any, len(f.members))
	for i, member := range f.members {
		var err error
		if values[i], err = pg.value(member, m); err != nil {
			return nil, member.wrapError(err)
		}
	}
	return values, pg.complete(f.members, values)
}

// capture applies the field's pattern to a match's text. One that does not fit
// the value that an element states may be meant for the text that it shows.
func (f *field) capture(m match, text string) (string, bool) {
	at := f.pattern.FindStringSubmatchIndex(text)
	if at == nil && m.node.Element() != nil && f.typ != typeURL && f.typ != typeHTML && !f.typ.isPassage() {
		text = m.shown(f.typ)
		at = f.pattern.FindStringSubmatchIndex(text)
	}
	// The value is the first group that took part in the match, or else all of it.
	for i := min(2, len(at)-2); at != nil && i < len(at); i += 2 {
		switch {
		case at[i] < 0:
		case f.typ.readAs() == readable.Number:
			return convert.WithDigitsApart(text, at[i], at[i+1], f.typ == typeFloat), true
		default:
			return strings.Clone(text[at[i]:at[i+1]]), true
		}
	}
	return "", false
}

// typed converts a match's text, which a pattern may have cut from a context.
func (pg *page) typed(f *field, m match, text, context string) (any, error) {
	switch f.typ {
	case typeURL:
		link, err := pg.resp.Resolve(xmltree.Rebase(pg.resp.URL, m.node.Bases(), text))
		return weburl.Redact(link), err // a relative link inherits the page's password
	case typeBool:
		return convert.Bool(text)
	case typeJSON:
		return f.jsonValue(m, text)
	}
	format := f.format
	pg.prices.Source = pg.resp
	format.Lang, format.Context, format.Page, format.Now = m.node.Lang(), context, &pg.prices, pg.resp.FetchedAt
	if format.Lang == "" && format.Approximate { // a billion is not the same in every language
		format.Lang = pg.lang()
	}
	v, err := f.quantity(m, text, format)
	if err != nil && format.Lang == "" { // the page's language is costly to find, and seldom needed
		format.Lang = pg.lang()
		return f.quantity(m, text, format)
	}
	return v, err
}

var wholeValue = sync.OnceValues(func() (*selector.Selector, error) { return selector.Compile("path:@this") })

// jsonValue reads a text as JSON, or else the data that its element holds: a
// script's object, or the pairs of a table.
func (f *field) jsonValue(m match, text string) (any, error) {
	if m.isData() && f.pattern == nil {
		return json.RawMessage(text), nil
	}
	var raw json.RawMessage
	err := json.Unmarshal([]byte(text), &raw)
	if err == nil {
		return raw, nil
	}
	if this, _ := wholeValue(); f.pattern == nil && m.node.Element() != nil {
		if data, found, _ := this.First(m.node); found {
			return data.JSON(), nil
		}
	}
	return nil, fmt.Errorf("%.30q is not valid JSON: %w", text, err)
}

// quantity reads a number or a time.
func (f *field) quantity(m match, text string, format convert.Format) (any, error) {
	if f.typ == typeDate || f.typ == typeTime {
		return f.timeValue(text, format, m)
	}
	if _, isText := m.value.(string); m.node.IsNumber() || m.value != nil && !isText ||
		f.spec.Decimal == 0 && f.pattern == nil && isLiteral(text) && (f.source.extract != nil || f.source.expr != "" || m.isMachineReadable()) {
		format.Decimal = '.'
	}
	switch f.typ {
	case typeFloat:
		return convert.Float(text, format)
	case typeUint:
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return n, nil
		}
	}
	return convert.Int(text, format)
}

func (f *field) timeValue(text string, format convert.Format, m match) (time.Time, error) {
	if t, ok := m.value.(time.Time); ok {
		return t, nil
	}
	read := convert.Time
	if f.typ == typeDate {
		read = convert.Day
	}
	t, err := read(text, format)
	// A layout for a site's prose does not describe its ISO dates.
	if err != nil && format.Layout != "" && len(text) >= len(time.DateOnly) {
		if _, isoErr := time.Parse(time.DateOnly, text[:len(time.DateOnly)]); isoErr == nil {
			return read(text, convert.Format{})
		}
	}
	return t, err
}

// isLiteral reports whether text is a number as a program would print it.
func isLiteral(text string) bool {
	return strings.Trim(text, "0123456789.-") == "" && strings.Count(text, ".") <= 1
}
