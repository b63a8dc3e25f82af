package selector

import (
	"context"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
)

// XML returns the Node for an XML document, already decoded to UTF-8. Names
// keep their case and prefix as written, and a default namespace is ignored.
// It forgives what real feeds get wrong (a bare &, HTML's entities, control
// characters, an unclosed inner tag), but not a document that was cut short.
func XML(text string) (Node, error) {
	doc, err := xmltree.Parse(context.Background(), text, nil)
	return HTML(doc), err
}

// xmlText treats every element as a block, since XML does not say which are not.
func xmlText(n *html.Node) string {
	var parts []string
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			parts = append(parts, d.Data)
		}
	}
	return readable.Fold(strings.Join(parts, " "))
}

// renderXML stands in for html.Render, which would refuse a <link> with content.
func renderXML(b *strings.Builder, n *html.Node) {
	switch n.Type {
	case html.TextNode:
		b.WriteString(html.EscapeString(n.Data))
	case html.ElementNode:
		b.WriteString("<" + n.Data)
		for _, a := range n.Attr {
			b.WriteString(" " + a.Key + `="` + html.EscapeString(a.Val) + `"`)
		}
		b.WriteString(">")
		defer b.WriteString("</" + n.Data + ">")
	}
	for c := range n.ChildNodes() {
		renderXML(b, c)
	}
}
