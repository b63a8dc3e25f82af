package selector

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
)

// A Node is a document or a match: an element, an attribute, a text, a JSON
// value, or the result of an XPath function. The zero Node is empty.
type Node struct {
	kind kind
	// textNodes marks an element that, in a list of matches, stands for its text nodes.
	textNodes bool
	// ofElement marks what string() or normalize-space() made of the element in tree.
	ofElement bool
	tree      *html.Node     // the element, or the node that a value came from
	name      string         // an attribute's
	text      string         // for JSON, the source
	cache     *documentCache // shared, when it is one of many matches
}

type kind uint8

const (
	characters kind = iota
	element         // or a document
	attribute
	number
	jsonValue
	scriptValues // see scriptNode
)

// HTML returns the Node for a parsed document, or for any part of one.
func HTML(n *html.Node) Node {
	switch {
	case n == nil:
		return Node{}
	case n.Type == html.ElementNode, n.Type == html.DocumentNode:
		return Node{kind: element, tree: n}
	}
	return Node{kind: characters, tree: n, text: n.Data}
}

// Text returns an element's text as a reader sees it: white space folded, blocks
// separated, scripts, styles and hidden elements left out. A script or style that is itself the
// match gives its source. An attribute gives its value, trimmed; a JSON string
// its exact content; any other JSON value its source.
func (n Node) Text() string {
	switch n.kind {
	case element:
		if n.tree.Namespace == xmltree.Namespace {
			return xmlText(n.tree)
		}
		return readable.Text(n.tree)
	case characters:
		if n.tree != nil && n.tree.Type == html.TextNode && n.text == n.tree.Data {
			return readable.Text(n.tree) // which leaves a script's text unfolded
		}
		return readable.Fold(n.text)
	case jsonValue:
		if n.text[0] == '"' {
			return strings.Clone(gjson.Parse(n.text).Str) // or one value would keep the document alive
		}
	}
	return strings.TrimSpace(n.text)
}

// Source returns an element's markup, its own tags included, a JSON value's
// JSON, and anything else's text with its white space intact.
func (n Node) Source() string {
	if n.kind != element {
		return n.text
	}
	var b strings.Builder
	if n.tree.Namespace == xmltree.Namespace {
		renderXML(&b, n.tree)
	} else {
		_ = html.Render(&b, n.tree) // fails only for a tree that no parser builds
	}
	return b.String()
}

// Element returns the element or document that n is, or nil. It is shared with
// the response, and must not be changed.
func (n Node) Element() *html.Node {
	if n.kind != element {
		return nil
	}
	return n.tree
}

// Origin returns the element that n is, or whose whole text it is by XPath's
// string() or normalize-space(). Otherwise it returns nil.
func (n Node) Origin() *html.Node {
	if n.ofElement {
		return n.tree
	}
	return n.Element()
}

// Attr returns an attribute of the element that n is, or was taken from.
func (n Node) Attr(name string) (value string, ok bool) {
	if n.tree == nil {
		return "", false
	}
	return attr(n.tree, name)
}

// AttrName returns the name of the attribute that n is, or "".
func (n Node) AttrName() string { return n.name }

// JSON returns the JSON value that n is, or nil.
func (n Node) JSON() json.RawMessage {
	if n.kind != jsonValue {
		return nil
	}
	return json.RawMessage(n.text)
}

// IsNumber reports whether n is a JSON number or an XPath function's, whose
// text is the same in every language.
func (n Node) IsNumber() bool {
	return n.kind == number || n.kind == jsonValue && (n.text[0] == '-' || '0' <= n.text[0] && n.text[0] <= '9')
}

// Lang returns the language that the markup declares at n, or "".
func (n Node) Lang() string {
	for t := n.tree; t != nil; t = t.Parent {
		for _, a := range t.Attr {
			if a.Key == "lang" || a.Key == "xml:lang" {
				return a.Val
			}
		}
	}
	return ""
}

// Bases returns the xml:base attributes that apply at n, outermost first. A link
// there is relative to the last.
func (n Node) Bases() []string { return xmltree.Bases(n.tree) }

func attr(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		if isNamed(&n.Attr[i], name, false) {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}

// isNamed reports whether an attribute has a name. One such as SVG's xlink:href
// has it with and without its prefix.
func isNamed(a *html.Attribute, name string, anyCase bool) bool {
	return a.Key == name || anyCase && strings.EqualFold(a.Key, name) || a.Namespace != "" && qualifiedName(a) == name
}

func qualifiedName(a *html.Attribute) string {
	if a.Namespace == "" {
		return a.Key
	}
	return a.Namespace + ":" + a.Key
}

// splitTexts replaces each match that stands for its text nodes by those.
func splitTexts(matches []Node) (split []Node) {
	var last xpathNode // which holds any later match that is split already
	for _, m := range matches {
		switch at := (xpathNode{tree: m.tree}); {
		case !m.textNodes:
			split = append(split, m)
		case last.tree == nil || !last.contains(at):
			split, last = appendTexts(split, m.tree), at
		}
	}
	return split
}

// appendTexts appends the text nodes within n that are shown and not blank.
func appendTexts(texts []Node, n *html.Node) []Node {
	for c := range n.ChildNodes() {
		if c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" {
			texts = append(texts, HTML(c))
		} else if !readable.IsUnread(c) && !readable.IsHidden(c) {
			texts = appendTexts(texts, c)
		}
	}
	return texts
}
