package parser

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/naming"
)

// JSON returns a parser that decodes a response into a T as encoding/json does,
// or each block if [Options.Each] is a path. A number decoded into an interface
// is a json.Number. For numbers that are written as text, or for
// [Options.Detail], use [Struct] with path tags.
func JSON[T any](opts *Options) Parser[T] {
	// The path wraps the document in a list of one, so that an array stays whole.
	return &itemParser[T]{decoding(opts, jsonFormat, "path:[@this]"), func(item *T, block match, _ []any) error {
		return decodeJSON(block.node.JSON(), item)
	}}
}

// XML is like [JSON] for encoding/xml, with CSS or XPath as [Options.Each].
func XML[T any](opts *Options) Parser[T] {
	m := decoding(opts, markupFormat, "/*")
	m.readPage = func(resp *components.Response) (selector.Node, error) { return selector.XML(resp.Text()) }
	return &itemParser[T]{m, func(item *T, block match, _ []any) error {
		return xml.Unmarshal([]byte(block.node.Source()), item)
	}}
}

// decoding returns a model with no fields, whose blocks are in the given format.
func decoding(opts *Options, want format, wholeDocument string) *model {
	o := *cmp.Or(opts, &Options{})
	o.Each = cmp.Or(o.Each, wholeDocument)
	m := newModel(&o)
	if got := m.each.yields(); got != want && got != "" {
		m.addError("each", fmt.Errorf("this parser's blocks are picked by %s", want))
	}
	if m.detail != nil {
		m.addError("detail", errors.New("only parser.Struct and parser.Fields merge detail pages"))
	}
	return m
}

// wholeRecord makes a record of all that a block holds.
func wholeRecord(record *components.Record, block match, _ []any) error {
	if row, ok := block.row(); ok {
		*record = row
		return nil
	}
	raw, element := block.node.JSON(), block.node.Element()
	switch {
	case raw != nil && raw[0] == '{':
		return record.UnmarshalJSON(raw)
	case raw != nil:
		return record.UnmarshalJSON(fmt.Appendf(nil, `{"value":%s}`, raw))
	case element == nil:
		*record = components.Record{{Name: "text", Value: block.node.Text(), Kind: components.Text}}
	default:
		*record = elementRecord(element)
	}
	return nil
}

// elementRecord has a field for each attribute and child element, and one for
// the text of an element without children. Repeated names are numbered.
func elementRecord(element *html.Node) (record components.Record) {
	names := naming.Columns{}
	add := func(name, text string) {
		record = append(record, components.Field{Name: names.Next(name), Value: text, Kind: components.Text})
	}
	for _, a := range element.Attr {
		add(a.Key, a.Val)
	}
	for c := range element.ChildNodes() {
		if c.Type == html.ElementNode {
			add(c.Data, selector.HTML(c).Text())
		}
	}
	if len(record) == len(element.Attr) {
		add("text", selector.HTML(element).Text())
	}
	return record
}
