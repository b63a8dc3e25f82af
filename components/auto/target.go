package auto

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// A Part is the part of a parser that a selector belongs to.
type Part string

// The parts.
const (
	Each   Part = "each"
	Follow Part = "follow"
	Detail Part = "detail"
	Field  Part = "field"
	Links  Part = "links" // those that [parser.Links] gives a label
)

// A target is one selector of a parser, which may have to be mended.
type target struct {
	part  Part
	field parser.Field // for a link, its selector with the type url
}

// targetsOf lists a parser's selectors, its blocks' first. Ready-made fields and
// columns are left out, since no redesign breaks them.
func targetsOf(fields []parser.Field, opts parser.Options) (targets []target) {
	const most = 50
	targets = []target{
		{Each, parser.Field{Selector: opts.Each}},
		{Follow, parser.Field{Selector: opts.Follow, Type: "url", From: "page"}},
		{Detail, parser.Field{Selector: opts.Detail, Type: "url", From: "listing"}},
	}
	for _, f := range fields[:min(len(fields), most)] {
		targets = append(targets, target{Field, f})
	}
	return slices.DeleteFunc(targets, target.hasNoSelector)
}

// linkTargetsOf lists the selectors of the labelled links that [parser.Links] adds to a parser.
func linkTargetsOf(p any) (targets []target) {
	for _, layer := range slices.Backward(components.LayersOf(p)) {
		if specifier, ok := layer.(parser.LinkSpecifier); ok && specifier.LinkSpec().Label != "" {
			links := specifier.LinkSpec()
			targets = append(targets, target{Links, parser.Field{Name: links.Label, Selector: links.Selector, Type: "[]url", From: "page"}})
		}
	}
	return slices.DeleteFunc(targets, target.hasNoSelector)
}

func (t target) hasNoSelector() bool {
	kind, _, _ := strings.Cut(t.field.Selector, ":")
	return slices.Contains([]string{"", "auto", "rows", "extract", "column", "expr", "url"}, kind) || strings.Contains(t.field.Selector, "::param(")
}

// with returns the target with another selector.
func (t target) with(css string) target {
	t.field.Selector = css
	return t
}

func (t target) key() string { return strings.TrimSpace(string(t.part) + " " + t.field.Name) }

func (t target) isList() bool { return strings.HasPrefix(t.field.Type, "[]") }

func (t target) elementType() string { return strings.TrimPrefix(t.field.Type, "[]") }

// A match is a value that a selector gives, with the element that it is from.
// In JSON there is none.
type match struct {
	element *element
	attr    string
	value   string
}

// A view is a page as a parser reads it.
type view struct {
	resp   *components.Response
	doc    *document // nil for JSON
	root   selector.Node
	blocks []selector.Node // nil if the page is the one block
}

func newView(resp *components.Response, read markupReader) (v *view, err error) {
	v = &view{resp: resp}
	if source, ok := readJSON(resp); ok {
		v.root, err = selector.JSON(source)
		return v, err
	}
	if v.doc, err = readDocument(resp, read); err != nil {
		return nil, err
	}
	v.root = selector.HTML(v.doc.root().node)
	return v, nil
}

// excerptFor returns a reader of no more than the targets' matches, which is
// enough for their values.
func excerptFor(targets []target) markupReader {
	var queries []selector.Query
	for _, t := range targets {
		s, err := selector.Compile(t.field.Selector)
		if err != nil {
			return selector.Markup
		}
		queries = append(queries, selector.Query{Selector: s, All: t.isList() || t.field.Pattern != ""})
	}
	return selector.MarkupFor(queries...)
}

// maxMatches is how many of a list's values are looked at.
const maxMatches = 200

// useBlocks has fields looked for within the matches of a selector.
func (v *view) useBlocks(each string) {
	v.blocks = append([]selector.Node{}, findAll(each, v.root)...)
	v.blocks = v.blocks[:min(len(v.blocks), maxMatches)]
}

func findAll(text string, in selector.Node) []selector.Node {
	s, err := selector.Compile(text)
	if err != nil {
		return nil
	}
	nodes, _ := s.All(in) // a selector that fails has no matches
	return nodes
}

// inBlocks reports whether a target is looked for within the page's blocks.
func (v *view) inBlocks(t target) bool {
	return v.blocks != nil && t.part != Each && t.field.From != "page"
}

// matches returns the values that a target gives on the page, and that are not empty.
func (v *view) matches(t target) (all []match) {
	scopes := []selector.Node{v.root}
	if v.inBlocks(t) {
		scopes = v.blocks
	}
	for _, scope := range scopes {
		for _, n := range findAll(t.field.Selector, scope) {
			m, fits := v.match(t, n, scope)
			if fits && m.value != "" && len(all) < maxMatches {
				all = append(all, m)
			}
			if fits && !t.isList() && t.part != Each {
				break
			}
		}
	}
	return all
}

func (v *view) match(t target, n, scope selector.Node) (m match, fits bool) {
	m = match{attr: n.AttrName(), value: n.Text()}
	if v.doc != nil {
		m.element = v.holderOf(n, scope)
	}
	if m.element != nil && (n.Element() != nil || m.attr != "") {
		m.value = t.read(m.element, m.attr)
	}
	_, fits = t.cut(m.value)
	return m, fits
}

// cut returns the part of a text that the target's pattern takes, and whether it has one.
func (t target) cut(text string) (string, bool) {
	if t.field.Pattern == "" {
		return text, true
	}
	pattern, err := regexp.Compile(t.field.Pattern)
	if err != nil || !pattern.MatchString(text) {
		return "", false
	}
	groups := pattern.FindStringSubmatch(text)
	return groups[min(1, len(groups)-1)], true
}

// holderOf returns the element that a match is, or that has it as an attribute
// or as text. It returns nil for a value that a selector has computed.
func (v *view) holderOf(n, scope selector.Node) *element {
	top := v.doc.elementOf(scope.Element())
	if n.Element() != nil || top == nil {
		return v.doc.elementOf(n.Element())
	}
	text := n.Text()
	for _, e := range top.subtree() {
		if name := n.AttrName(); name != "" && strings.TrimSpace(e.attr(name)) == text || name == "" && e.ownSize > 0 && strings.Contains(e.ownText(), text) {
			return e
		}
	}
	return nil
}

// read returns the text that a target takes from an element or its attribute.
func (t target) read(e *element, attr string) string {
	text := strings.TrimSpace(e.attr(attr))
	switch isURL := t.elementType() == "url"; {
	case attr == "" && isURL:
		text, _ = readable.Address(e.node)
	case attr == "" && e.tag == "meta":
		text = strings.TrimSpace(e.attr("content"))
	case attr == "" && t.field.Pattern == "" && (t.elementType() == "int" || t.elementType() == "float"):
		return readable.AmountText(e.node)
	case attr == "":
		return e.text()
	}
	if t.elementType() == "url" && text != "" {
		text, _ = e.doc.resp.Resolve(text) // what is no address is no value
	}
	return text
}

// fingerprint returns a short digest of a value, which is the same however a page
// writes a number or a date. It returns "" for a value that the field would not
// take.
func (t target) fingerprint(m match) string {
	text, fits := t.cut(m.value)
	if !fits {
		return ""
	}
	if typ := t.elementType(); slices.Contains([]string{"int", "float", "date", "time"}, typ) {
		format := convert.Format{Decimal: t.field.Decimal, Layout: t.field.Layout}
		if m.element != nil {
			format.Lang = selector.HTML(m.element.node).Lang()
		}
		value := convertTo(typ, text, format)
		if value == nil {
			return ""
		}
		text = fmt.Sprint(value)
	}
	h := fnv.New32a()
	h.Write([]byte(squash(text)))
	return fmt.Sprintf("%08x", h.Sum32())
}

func (t target) fingerprints(matches []match) (digests []string) {
	for _, m := range matches {
		digests = append(digests, t.fingerprint(m))
	}
	return digests
}

func valuesOf(matches []match) (values []string) {
	for _, m := range matches {
		values = append(values, m.value)
	}
	return values
}

func elementsOf(matches []match) (elements []*element) {
	for _, m := range matches {
		elements = append(elements, m.element)
	}
	return elements
}
