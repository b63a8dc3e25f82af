package parser

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trawl/trawl/components"
)

// A Field says where one value of an item is, and how to read it.
type Field struct {
	Name string

	// Selector is CSS, XPath or path:JSON.PATH as in package selector,
	// column:NAME for a column of a row, or extract:SPEC for a ready-made field.
	// When empty, Name is the SPEC. With expr:SOURCE the field is computed from
	// the others; see [Options.Expr].
	Selector string

	// Type is text, int, float, bool, date, time, url, html, json, lines or
	// markdown for the first match, or [] and one of those for every match.
	// When empty it is text, or a ready-made field's own.
	Type string

	// From says where to look, instead of in the block and then on its detail
	// page: "listing" (only the block), "detail" (only the detail page) or
	// "page" (the whole page that the block is on).
	From string

	// Pattern is a regular expression that the text must match. Its first group
	// is the value, or its whole match if it has none.
	Pattern string

	Required bool     // null or empty text fails the item
	Lenient  bool     // a value that does not convert is null, and is counted
	Default  string   // stands in for null or empty text, and is converted as a page's text is
	Decimal  rune     // the decimal mark, '.' or ','; otherwise the page's language decides
	Layout   string   // of dates: as in package time, or "unix" or "unixmilli"
	Null     []string // texts that stand for no value, such as "n/a"
}

// The values of Field.From.
const (
	fromListing = "listing"
	fromDetail  = "detail"
	fromPage    = "page"
)

// ParseField reads a field as the command's -f flag spells it:
//
//	title                      a ready-made field, under its own name
//	header:Server
//	price:float=span.price     NAME[:TYPE]=SELECTOR
//	host=extract:header:Server a ready-made field, renamed
//	teas:count=green tea       also NAME:contains=TERM and NAME:const=VALUE
//	shop=page:h1               page:, listing: or detail: sets From
//	sku=.ref::regexp(No (\d+)) ::regexp(PATTERN) at the end sets Pattern
//	n:int=.n::lenient::default(0) after that, these set Lenient and Default
//
// The selector itself is checked by the parser that is given the field.
func ParseField(spec string) (Field, error) {
	left, right, hasSelector := strings.Cut(spec, "=")
	left = strings.TrimSpace(left)
	if !hasSelector && left != "" {
		return Field{Name: left, Selector: "extract:" + left}, nil
	}
	name, typ, hasType := strings.Cut(left, ":")
	f := Field{Name: strings.TrimSpace(name), Type: strings.TrimSpace(typ)}
	var err error
	switch {
	case f.Name == "" || strings.Count(name, "[") != strings.Count(name, "]"):
		err = errors.New("it needs a name, as in NAME=SELECTOR")
	case f.Type == "count" || f.Type == "contains" || f.Type == "const":
		f.Selector, f.Type = "extract:"+f.Type+"="+right, ""
	case hasType && f.Type == "":
		err = errors.New("a type must follow the colon")
	default:
		if _, _, err = parseType(f.Type); err == nil {
			err = f.setSelector(strings.TrimSpace(right))
		}
	}
	if err != nil {
		return Field{}, fmt.Errorf("field `%s`: %w", spec, err)
	}
	return f, nil
}

func (f *Field) setSelector(text string) error {
	if from, rest, ok := strings.Cut(text, ":"); ok && (from == fromListing || from == fromDetail || from == fromPage) {
		f.From, text = from, rest
	}
	text, lenientLast := strings.CutSuffix(text, "::lenient")
	if at := strings.LastIndex(text, "::default("); at >= 0 && strings.HasSuffix(text, ")") && !strings.Contains(text[at:], "::regexp(") {
		text, f.Default = text[:at], text[at+len("::default("):len(text)-1]
	}
	text, lenientFirst := strings.CutSuffix(text, "::lenient")
	f.Lenient = lenientFirst || lenientLast
	text, pattern, hasPattern := strings.Cut(text, "::regexp(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	f.Selector, f.Pattern = strings.TrimSpace(text), pattern
	switch {
	case f.Selector == "":
		return errors.New("a selector must follow the =")
	case hasPattern && !closed:
		return errors.New("::regexp(PATTERN) must come last")
	}
	return nil
}

// Fields returns a parser that yields a record for each block. Without
// [Options.Each] that is one for each page, unless every field is a selector
// and none of them matches.
//
// With no fields, a block is taken whole: a row's columns, a feed entry as in
// [Entry], a JSON object's members, or an element's attributes and children.
func Fields(fields []Field, opts *Options) Parser[components.Record] {
	m := newModel(opts)
	if len(fields) == 0 && m.opts.Each == feedRows {
		fields = entryFields()
	}
	names := map[string]bool{}
	for _, spec := range fields {
		if spec.Name == "" || names[spec.Name] {
			m.addError("field "+spec.Name, errors.New("each field needs a name of its own"))
		}
		names[spec.Name] = true
		m.fields = append(m.fields, m.compile(spec))
	}
	m.finish()
	for _, f := range m.fields {
		m.needsMatch = m.needsMatch && f.source.extract == nil
	}
	if len(fields) > 0 {
		return &itemParser[components.Record]{m, m.fillRecord}
	}
	if m.opts.Each == "" || m.opts.Detail != "" {
		m.addError("fields", errors.New("none is given; name some, or take whole blocks with Options.Each and no Options.Detail"))
	}
	return &itemParser[components.Record]{m, wholeRecord}
}

func (m *model) fillRecord(record *components.Record, _ match, values []any) error {
	*record = recordOf(m.fields, values)
	return nil
}
