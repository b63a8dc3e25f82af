package page

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"

	"github.com/trawl/trawl/internal/markup/literal"
)

func parse(ctx context.Context, text string) (*html.Node, error) {
	m := startMeter(ctx, text)
	defer m.stop()

	if literal.Is(text) {
		return m.parseLiteral(text)
	}
	if startsInTable(text) {
		text = "<table>" + text // outside one, the parser drops these tags
	}
	root, err := withinDepth(m, text, m.build)
	if err == nil {
		err = m.complete(root)
	}
	if err != nil {
		return nil, err
	}
	return root, nil
}

// complete counts a tree that has been built, and adds what its noscript elements hold.
func (m *meter) complete(root *html.Node) error {
	if err := m.finish(root); err != nil {
		return err
	}
	return m.openNoscripts(root)
}

// Fragment parses a piece of HTML, such as a few table rows, within the limits on a tree.
func Fragment(ctx context.Context, text string) ([]*html.Node, error) {
	m := startMeter(ctx, text)
	defer m.stop()
	// A template is the one element that may hold any other.
	return m.parseFragment(text, &html.Node{Type: html.ElementNode, Data: "template", DataAtom: atom.Template})
}

// withinDepth parses text, or a flattened copy if the parser finds it too deep.
func withinDepth[T any](m *meter, text string, parse func(string) (T, error)) (T, error) {
	result, err := parse(text)
	if err == nil || m.err != nil {
		return result, err
	}
	if text, err = flatten(text); err == nil {
		result, err = parse(text)
	}
	if err != nil {
		return result, fmt.Errorf("read HTML: %w", err)
	}
	return result, nil
}

// startsInTable reports whether text is the inside of a table, as sent to a
// script that adds rows to a page.
func startsInTable(text string) bool {
	text = strings.TrimLeft(text, space)
	for strings.HasPrefix(text, "<!--") {
		text = strings.TrimLeft(afterComment(text), space)
	}
	if len(text) < 2 || text[0] != '<' || !isLetter(text[1]) {
		return false
	}
	switch strings.ToLower(text[1:nameEnd(text, 1)]) {
	case "tr", "td", "th", "tbody", "thead", "tfoot", "caption", "colgroup":
		return true
	}
	return false
}

// openNoscripts turns the raw text of noscript elements into nodes. Parsing the
// whole page with scripts off would do that too, but then a tracking pixel in
// the head would end it, and move the title and meta elements into the body.
func (m *meter) openNoscripts(parent *html.Node) error {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		var err error
		switch {
		case n.FirstChild == nil:
		case n.DataAtom == atom.Noscript && n.Namespace == "" && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode:
			err = m.openNoscript(n)
		default:
			err = m.openNoscripts(n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *meter) openNoscript(n *html.Node) error {
	children, err := withinDepth(m, n.FirstChild.Data, func(text string) ([]*html.Node, error) {
		div := &html.Node{Type: html.ElementNode, DataAtom: atom.Div, Data: "div"}
		return m.parseFragment(text, div)
	})
	n.RemoveChild(n.FirstChild)
	for _, child := range children {
		n.AppendChild(child)
	}
	return err
}

// walk passes the tags of interest below parent to yield, each in t, and reports
// whether to go on.
func walk(parent *html.Node, t *tag, noscript bool, yield func(*tag) bool) bool {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if wantedTag(n.DataAtom) && (n.DataAtom != atom.Title || n.Namespace == "") {
			*t = tag{name: n.DataAtom, attrs: n.Attr, noscript: noscript}
			if n.DataAtom == atom.Title && n.FirstChild != nil {
				t.text = n.FirstChild.Data
			}
			if !yield(t) {
				return false
			}
		}
		if n.FirstChild != nil && !readable.IsInert(n) && !walk(n, t, noscript || n.DataAtom == atom.Noscript, yield) {
			return false
		}
	}
	return true
}
