// Package content has the ready-made fields that judge what a page says: its
// main text, as plain text or Markdown, and its date and author. They are
// apart from package extract so that only a program that uses them links the
// Markdown converter.
package content

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// Fields returns the fields text, markdown, date and author, for
// parser.Options.Extract. The map is the caller's, to add fields to.
func Fields() map[string]extract.Field {
	return map[string]extract.Field{
		"text":     {Get: dom.OnTree(text), Kind: components.Text},
		"markdown": {Get: dom.OnTree(markdown), Kind: components.Text},
		"date":     {Get: dom.OnTree(date), Kind: components.Date},
		"author":   {Get: dom.OnTree(author), Kind: components.Text},
	}
}

// isPlain reports whether the response is text with no markup to judge.
func isPlain(resp *components.Response) bool {
	kind := strings.ToLower(resp.Header.Get("Content-Type"))
	return strings.HasPrefix(kind, "text/plain") || strings.HasPrefix(kind, "text/markdown")
}

func text(resp *components.Response, doc *html.Node) (any, error) {
	if isPlain(resp) {
		return strings.TrimSpace(resp.Text()), nil
	}
	return readable.Lines(mainContent(doc, false)), nil
}

// lookup returns the text of a field of package extract, or "".
func lookup(resp *components.Response, spec string) string {
	field, err := extract.Lookup(spec)
	if err != nil {
		panic(err) // the specs are constants
	}
	v, _ := field.Get(resp) // fails only if the page has no tree
	s, _ := v.(string)
	return s
}
