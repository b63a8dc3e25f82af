// Package idiom knows the markup that common publishing tools put around
// headings, code and formulas.
package idiom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// IsDecoration reports whether n is a heading's permalink or its link to an
// editor, or the numbers beside lines of code.
func IsDecoration(n *html.Node) bool {
	if n.FirstChild == nil || n.DataAtom != atom.A && n.DataAtom != atom.Span && n.DataAtom != atom.Div {
		return false
	}
	class, _, _ := strings.Cut(readable.Attr(n, "class"), " ")
	switch class {
	case "mw-editsection", "editsection", "mw-jump-link":
		return true
	case "headerlink", "hash-link", "id_link", "header-anchor", "anchorjs-link", "permalink", "anchor":
		return isLeaf(n) && len(n.FirstChild.Data) <= len("🔗") && strings.Trim(n.FirstChild.Data, "¶#§🔗\u200b ") == ""
	case "linenos", "lineno", "linenumber", "line-number", "ln", "lnt":
		return isLeaf(n) && IsNumbering(n.FirstChild.Data)
	}
	return false
}

func isLeaf(n *html.Node) bool {
	return n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode
}

// IsNumbering reports whether text has nothing but digits and white space.
func IsNumbering(text string) bool { return strings.Trim(text, "0123456789 \t\n\u00a0") == "" }

// Formula returns the TeX source of a formula set by KaTeX, MathJax, MediaWiki
// or in MathML, which may hold it several times in several forms. It returns ""
// for any other element.
func Formula(n *html.Node) (tex string, display bool) {
	switch n.DataAtom {
	case atom.Script:
		if kind := readable.Attr(n, "type"); strings.HasPrefix(kind, "math/tex") && n.FirstChild != nil {
			return readable.Fold(n.FirstChild.Data), strings.Contains(kind, "display")
		}
	case atom.Math:
		tex = readable.Attr(n, "alttext")
		for c := range n.ChildNodes() {
			for note := range c.ChildNodes() {
				if note.FirstChild != nil && readable.Attr(note, "encoding") == "application/x-tex" {
					tex = note.FirstChild.Data
				}
			}
		}
		return readable.Fold(tex), readable.Attr(n, "display") == "block"
	case atom.Span, atom.Div:
		class, _, _ := strings.Cut(readable.Attr(n, "class"), " ")
		if class != "katex" && class != "mwe-math-element" {
			break
		}
		const depth = 3 // the MathML comes first
		for c, i := firstElement(n), 0; c != nil && i < depth; c, i = firstElement(c), i+1 {
			if c.DataAtom == atom.Math {
				return Formula(c)
			}
		}
	}
	return "", false
}

// NewFormula returns an element that is a [Formula], with the source as its text.
func NewFormula(tex string, display bool) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: atom.Math, Data: "math", Attr: []html.Attribute{{Key: "alttext", Val: tex}}}
	if display {
		n.Attr = append(n.Attr, html.Attribute{Key: "display", Val: "block"})
	}
	n.AppendChild(&html.Node{Type: html.TextNode, Data: tex})
	return n
}

func firstElement(n *html.Node) *html.Node {
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode {
			return c
		}
	}
	return nil
}
