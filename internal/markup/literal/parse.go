package literal

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Any server can send the mark, so a tree has limits.
const (
	maxDepth = 20_000
	// MaxNodes is the most nodes that a document may have.
	MaxNodes = 1_000_000
)

// Parse returns the tree that literal HTML was written from.
func Parse(text string) (*html.Node, error) {
	root := &html.Node{Type: html.DocumentNode}
	parent, depth := root, 0
	z := html.NewTokenizer(strings.NewReader(strings.TrimPrefix(text, mark)))
	for nodes := 0; nodes <= MaxNodes; {
		kind := z.Next()
		if kind == html.ErrorToken { // reading a string fails only at its end
			return root, nil
		}
		token := z.Token()
		if kind == html.EndTagToken {
			if parent != root && strings.EqualFold(parent.Data, token.Data) {
				parent = parent.Parent
				depth--
			}
			continue
		}
		n := newNode(parent, token)
		parent.AppendChild(n)
		nodes++
		if !isCode(token.Data) {
			z.NextIsNotRawText()
		}
		if kind == html.StartTagToken && !isVoid(token.Data) {
			parent = n
			depth++
		}
		if depth > maxDepth {
			return nil, fmt.Errorf("read HTML: the page is past the limit of %d elements open at once", maxDepth)
		}
	}
	return nil, fmt.Errorf("read HTML: the page is past the limit of %d nodes", MaxNodes)
}

func newNode(parent *html.Node, token html.Token) *html.Node {
	switch token.Type {
	case html.TextToken:
		return &html.Node{Type: html.TextNode, Data: token.Data}
	case html.CommentToken:
		return &html.Node{Type: html.CommentNode, Data: token.Data}
	case html.DoctypeToken:
		return &html.Node{Type: html.DoctypeNode, Data: token.Data}
	}
	if parent.Namespace != "" || token.DataAtom == atom.Svg || token.DataAtom == atom.Math {
		// Only the parser knows which names of SVG and MathML have capitals or prefixes.
		context := &html.Node{Type: html.ElementNode, Namespace: parent.Namespace, Data: parent.Data, DataAtom: parent.DataAtom}
		if parent.Namespace == "" {
			context.Data, context.DataAtom = "div", atom.Div
		}
		if parsed, _ := html.ParseFragment(strings.NewReader(token.String()), context); len(parsed) == 1 && parsed[0].FirstChild == nil {
			return parsed[0]
		}
	}
	return &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
}
