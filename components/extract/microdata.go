package extract

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// itemAttributes are the attributes by which a syntax marks items in a page's markup.
type itemAttributes struct{ scope, types, id, property, references string }

func readMicrodata(resp *components.Response, doc *html.Node) graph {
	return readItems(resp, doc, itemAttributes{"itemscope", "itemtype", "itemid", "itemprop", "itemref"})
}

// readRDFa reads RDFa Lite.
func readRDFa(resp *components.Response, doc *html.Node) graph {
	return readItems(resp, doc, itemAttributes{scope: "typeof", types: "typeof", id: "resource", property: "property"})
}

// An itemReader writes items as JSON-LD.
type itemReader struct {
	resp  *components.Response
	doc   *html.Node
	page  convert.Page
	attrs itemAttributes
	byID  map[string]*html.Node
	open  []*html.Node // the items being written, which references must not lead back to
	// Properties that nest or refer to each other can spell the page many times over.
	budget int
}

func readItems(resp *components.Response, doc *html.Node, attrs itemAttributes) (g graph) {
	r := &itemReader{resp: resp, doc: doc, page: convert.Page{Source: resp}, attrs: attrs, budget: 4<<20 + 32*len(resp.Body)}
	for _, n := range r.appendOutermost(nil, doc, false) {
		g.objects = append(g.objects, gjson.ParseBytes(r.appendItem(nil, n)))
	}
	if r.budget < 0 {
		return graph{err: errors.New("the page's Microdata or RDFa repeats too much of the page to be read; pick the value with a selector")}
	}
	return g
}

// appendOutermost appends the items below parent that are no property of another.
func (r *itemReader) appendOutermost(items []*html.Node, parent *html.Node, inItem bool) []*html.Node {
	for n := range parent.ChildNodes() {
		isItem := readable.HasAttr(n, r.attrs.scope)
		if isItem && (!inItem || readable.Attr(n, r.attrs.property) == "") {
			items = append(items, n)
		}
		if !readable.IsInert(n) {
			items = r.appendOutermost(items, n, inItem || isItem)
		}
	}
	return items
}

// An object gathers the values of each property, as JSON, in order.
type object struct {
	names  []string
	values map[string][]string
}

func (r *itemReader) add(o *object, name, value string) {
	if r.budget -= len(name) + len(value); r.budget < 0 || value == "" {
		return
	}
	if o.values[name] == nil {
		o.names = append(o.names, name)
	}
	o.values[name] = append(o.values[name], value)
}

func (r *itemReader) appendItem(dst []byte, item *html.Node) []byte {
	o := &object{values: map[string][]string{}}
	for name := range strings.FieldsSeq(readable.Attr(item, r.attrs.types)) {
		r.add(o, "@type", quote(dom.LocalName(name)))
	}
	r.add(o, "@id", quote(readable.Attr(item, r.attrs.id)))
	r.open = append(r.open, item)
	for n := range item.ChildNodes() {
		r.addProperties(o, n)
	}
	for id := range strings.FieldsSeq(readable.Attr(item, r.attrs.references)) {
		if n := r.element(id); n != nil {
			r.addProperties(o, n)
		}
	}
	r.open = r.open[:len(r.open)-1]

	dst = append(dst, '{')
	for i, name := range o.names {
		if i > 0 {
			dst = append(dst, ',')
		}
		value := strings.Join(o.values[name], ",")
		if len(o.values[name]) > 1 {
			value = "[" + value + "]"
		}
		dst = append(append(gjson.AppendJSONString(dst, name), ':'), value...)
	}
	return append(dst, '}')
}

// addProperties adds those of n and of the elements within it, up to the next item.
func (r *itemReader) addProperties(o *object, n *html.Node) {
	const deepest = 64
	r.budget--
	isItem := readable.HasAttr(n, r.attrs.scope)
	if r.budget < 0 || isItem && (len(r.open) == deepest || slices.Contains(r.open, n)) {
		return
	}
	for name := range strings.FieldsSeq(readable.Attr(n, r.attrs.property)) {
		switch {
		case r.budget < 0, strings.HasPrefix(name, "og:"): // OpenGraph describes the page
		case isItem:
			r.add(o, dom.LocalName(name), string(r.appendItem(nil, n)))
		default:
			r.add(o, dom.LocalName(name), r.value(n, dom.LocalName(name)))
		}
	}
	if !isItem && !readable.IsInert(n) {
		for c := range n.ChildNodes() {
			r.addProperties(o, c)
		}
	}
}

func (r *itemReader) element(id string) *html.Node {
	if r.byID == nil {
		r.byID = map[string]*html.Node{}
		for n := range r.doc.Descendants() {
			if id := readable.Attr(n, "id"); id != "" && r.byID[id] == nil {
				r.byID[id] = n
			}
		}
	}
	return r.byID[id]
}

// value returns a property's value as JSON, or "" if it has none.
func (r *itemReader) value(n *html.Node, name string) string {
	if content := readable.Fold(readable.Attr(n, "content")); content != "" {
		return quote(content)
	}
	if id := readable.Attr(n, "resource"); id != "" && r.attrs.id == "resource" {
		return `{"@id":` + quote(id) + "}"
	}
	switch n.DataAtom {
	case atom.A, atom.Area, atom.Link, atom.Img, atom.Audio, atom.Video, atom.Source, atom.Embed, atom.Iframe, atom.Track, atom.Object:
		// Sites put a name on its link, although the standard then gives the address.
		if address, ok := readable.Address(n); ok && address != "" && (n.DataAtom != atom.A || !isWords(name)) {
			return quote(absolute(r.resp, address))
		}
	case atom.Time, atom.Data, atom.Meter, atom.Input:
		if stated := cmp.Or(readable.Attr(n, "datetime"), readable.Attr(n, "value")); stated != "" {
			return quote(strings.TrimSpace(stated))
		}
	}
	if isQuantity(name) {
		return r.number(n)
	}
	return quote(readable.Text(n))
}

func isWords(property string) bool {
	return slices.Contains([]string{"name", "headline", "title", "description", "author", "brand", "category", "genre"}, property)
}

func isQuantity(property string) bool {
	return property == "price" || property == "ratingValue" || strings.HasSuffix(property, "Price") || strings.HasSuffix(property, "Count")
}

// number rewrites a number that is shown to people as programs expect it, since
// whoever reads the value later will take 1.299 for a fraction.
func (r *itemReader) number(n *html.Node) string {
	text := readable.NumberText(n)
	format := convert.Format{Page: &r.page}
	for at := n; at != nil && format.Lang == ""; at = at.Parent {
		format.Lang = readable.Attr(at, "lang")
	}
	if strings.ContainsAny(text, ".,") { // its currency is often beside it
		format.Context = readable.NumberText(n.Parent)
		r.budget -= len(format.Context)
	}
	if x, err := convert.Float(text, format); err == nil {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return quote(text)
}

// quote returns a text as JSON, or "" if it is empty.
func quote(text string) string {
	if text == "" {
		return ""
	}
	return string(gjson.AppendJSONString(nil, text))
}
