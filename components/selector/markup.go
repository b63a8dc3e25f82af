package selector

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/page"
	"github.com/trawl/trawl/internal/markup/xmltree"
)

// Markup returns the document of an HTML or XML response. It is XML if its type
// or its first bytes say so, and it is not a web page.
func Markup(resp *components.Response) (Node, error) { return markup(resp, nil) }

func markup(resp *components.Response, filter *page.Filter) (Node, error) {
	if xmltree.IsXML(resp) {
		doc, err := xmltree.Parse(resp.Context(), resp.Text(), nil)
		return HTML(doc), err
	}
	if filter != nil && !resp.HasHTML() {
		if doc := page.Excerpt(resp.Context(), resp.Text(), filter); doc != nil {
			return HTML(doc), nil
		}
	}
	doc, err := resp.HTML()
	return HTML(doc), err
}

// Fragment returns the Node for a piece of HTML, such as a few table rows or
// the markup in a JSON string.
func Fragment(text string) (Node, error) {
	nodes, err := page.Fragment(context.Background(), text)
	if err != nil {
		return Node{}, fmt.Errorf("read HTML fragment: %w", err)
	}
	doc := emptyPage()
	for _, n := range nodes {
		doc.AppendChild(n)
	}
	return HTML(doc), nil
}
