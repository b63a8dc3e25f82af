package selector

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/readable"
)

// xmlSpace is the Namespace of the nodes of an XML document. They are held as
// html.Nodes so that XPath and CSS work on them as on a page.
const xmlSpace = "xml"

const maxXMLDepth = 512

// XML returns the Node for an XML document, already decoded to UTF-8. Names
// keep their case and prefix as written, and a default namespace is ignored.
// It forgives what real feeds get wrong (a bare &, HTML's entities, control
// characters, an unclosed inner tag), but not a document that was cut short.
func XML(text string) (Node, error) {
	d := xml.NewDecoder(strings.NewReader(strings.Map(xmlRune, text)))
	d.Strict, d.Entity = false, xml.HTMLEntity
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	doc := &html.Node{Type: html.DocumentNode, Namespace: xmlSpace}
	b := xmlBuilder{open: []*html.Node{doc}}
	for {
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
			return HTML(doc), nil
		}
		if err != nil {
			return Node{}, fmt.Errorf("not valid XML: %w", err)
		}
	}
}

func xmlRune(r rune) rune {
	if r < ' ' && !isSpace(byte(r)) || r == '\f' || r == 0xFFFE || r == 0xFFFF {
		return -1
	}
	return r
}

type xmlBuilder struct {
	open []*html.Node
	text []byte // text and CDATA since the last tag, which make one node
}

func (b *xmlBuilder) add(token xml.Token) error {
	switch t := token.(type) {
	case xml.CharData:
		b.text = append(b.text, t...)
	case xml.StartElement:
		if len(b.open) > maxXMLDepth {
			return fmt.Errorf("elements are nested more than %d deep", maxXMLDepth)
		}
		n := &html.Node{Type: html.ElementNode, Namespace: xmlSpace, Data: prefixed(t.Name)}
		for _, a := range t.Attr {
			n.Attr = append(n.Attr, html.Attribute{Key: prefixed(a.Name), Val: a.Value})
		}
		b.endText().AppendChild(n)
		b.open = append(b.open, n)
	case xml.EndElement:
		b.endText()
		for i, name := len(b.open)-1, prefixed(t.Name); i > 0; i-- {
			if b.open[i].Data == name {
				b.open = b.open[:i]
				break
			}
		}
	}
	return nil
}

// endText adds the pending text to the innermost open element, which it returns.
func (b *xmlBuilder) endText() *html.Node {
	parent := b.open[len(b.open)-1]
	if len(b.text) > 0 && len(b.open) > 1 {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(b.text)})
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
