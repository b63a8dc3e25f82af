// Package xmltree reads XML into html.Nodes, so that XPath and CSS work on it
// as on a page.
package xmltree

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/memory"
)

// Namespace marks the document and the elements of a tree as XML.
const Namespace = "xml"

const maxDepth = 512

// Parse builds the tree that selector.XML describes. If take is not nil, it is
// given each element as it ends, and those that it takes are left out of the
// tree: a long list need never be in memory at once. The tree is kept within the
// limit on trees, and ctx's memory budget.
func Parse(ctx context.Context, text string, take func(*html.Node) bool) (*html.Node, error) {
	d := NewDecoder(strings.NewReader(text))
	doc := &html.Node{Type: html.DocumentNode, Namespace: Namespace}
	b := builder{open: []*html.Node{doc}, take: take}
	var tree memory.Tree
	for tokens := 1; ; tokens++ {
		if tokens%256 == 0 {
			if err := tree.Resize(ctx, b.size, nil); err != nil {
				return nil, err
			}
		}
		token, err := d.RawToken()
		switch {
		case err == nil:
			err = b.add(token)
		case !errors.Is(err, io.EOF):
		case len(b.open) > 1:
			err = fmt.Errorf("it ends inside <%s>", b.open[len(b.open)-1].Data)
		case doc.FirstChild == nil:
			err = errors.New("it has no element")
		default:
			return doc, nil
		}
		if err != nil {
			return nil, fmt.Errorf("not valid XML: %w", err)
		}
	}
}

type builder struct {
	take func(*html.Node) bool
	open []*html.Node
	text []byte // text and CDATA since the last tag, which make one node
	size int64  // bytes in the tree
}

func (b *builder) add(token xml.Token) error {
	switch t := token.(type) {
	case xml.CharData:
		b.text = append(b.text, t...)
	case xml.StartElement:
		if len(b.open) > maxDepth {
			return fmt.Errorf("elements are nested more than %d deep", maxDepth)
		}
		n := &html.Node{Type: html.ElementNode, Namespace: Namespace, Data: prefixed(t.Name)}
		for _, a := range t.Attr {
			n.Attr = append(n.Attr, html.Attribute{Key: prefixed(a.Name), Val: a.Value})
		}
		b.endText().AppendChild(n)
		b.size += memory.SizeOf(n)
		b.open = append(b.open, n)
	case xml.EndElement:
		b.endText()
		for i, name := len(b.open)-1, prefixed(t.Name); i > 0; i-- {
			if b.open[i].Data == name {
				b.closeFrom(i)
				break
			}
		}
	}
	return nil
}

// closeFrom ends the open element at a depth, and those left open within it.
func (b *builder) closeFrom(depth int) {
	for _, n := range slices.Backward(b.open[depth:]) {
		if b.take != nil && b.take(n) {
			n.Parent.RemoveChild(n)
			b.size -= memory.TreeSize(n)
		}
	}
	b.open = b.open[:depth]
}

// endText adds the pending text to the innermost open element, which it returns.
func (b *builder) endText() *html.Node {
	parent := b.open[len(b.open)-1]
	if len(b.text) > 0 && len(b.open) > 1 {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(b.text)})
		b.size += memory.SizeOf(parent.LastChild)
	}
	b.text = b.text[:0]
	return parent
}

func prefixed(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
