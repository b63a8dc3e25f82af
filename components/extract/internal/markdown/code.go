package markdown

import (
	"iter"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/idiom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// code writes code that is within a line. Links and superscripts in it are kept.
func (c *converter) code(n *html.Node) {
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			c.codeWords(child.Data)
		case child.Type != html.ElementNode || isLeftOut(child) || child.DataAtom == atom.Script:
		case child.DataAtom == atom.Br, child.DataAtom == atom.Img, child.DataAtom == atom.Pre, child.DataAtom == atom.Table,
			child.DataAtom == atom.Sup, child.DataAtom == atom.Sub:
			c.element(child)
		case readable.IsBlock(child):
			c.line.breakLine(c.mode)
			c.code(child)
			c.line.breakLine(c.mode)
		case child.DataAtom == atom.A:
			c.link(child, (*converter).code)
		default:
			c.code(child)
		}
	}
}

func (p *paragraph) breakLine(m mode) {
	p.space()
	if m != inHeading {
		p.gap = lineGap
	}
}

func (c *converter) codeWords(text string) {
	if isVerbatim(text) { // as most names are
		c.line.codeSpan(text)
		return
	}
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		c.line.space()
	}
	c.line.codeSpan(readable.Fold(text))
	if strings.TrimRightFunc(text, unicode.IsSpace) != text {
		c.line.space()
	}
}

// codeBlock writes the lines of code that n holds.
func (c *converter) codeBlock(n *html.Node, text string) {
	text = strings.TrimRightFunc(strings.TrimLeft(text, "\n"), unicode.IsSpace)
	switch {
	case text == "":
	case c.mode == inFlow:
		c.doc.code(language(n), text)
	default:
		for line := range strings.Lines(text) {
			c.line.codeSpan(strings.TrimSpace(line))
			c.line.breakLine(c.mode)
		}
	}
}

// codeText returns the text within n with its white space, and a line for each block.
func codeText(n *html.Node) string {
	text := string(appendCode(nil, n))
	return strings.ReplaceAll(text, "\r", "\n") // which would start a line that lacks its prefix
}

func appendCode(text []byte, n *html.Node) []byte {
	endLine := func() {
		if len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, '\n')
		}
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			text = append(text, c.Data...)
		case c.Type != html.ElementNode || isLeftOut(c) || c.DataAtom == atom.Script || c.DataAtom == atom.Button:
		case c.DataAtom == atom.Br:
			text = append(text, '\n')
		case c.DataAtom == atom.Table && isNumberedCode(c):
			text = append(text, numberedCode(c)...)
		case readable.IsBlock(c):
			endLine()
			text = appendCode(text, c)
			if next := c.NextSibling; next == nil || !strings.HasPrefix(next.Data, "\n") {
				endLine()
			}
		default:
			text = appendCode(text, c)
		}
	}
	return text
}

// language returns the language that a block of code, its child or its wrappers name.
func language(n *html.Node) string {
	const wrappers = 3
	if inner := dom.First(n, atom.Code); inner != nil {
		n = inner
	}
	for i := 0; n != nil && i <= wrappers; n, i = n.Parent, i+1 {
		for class := range strings.FieldsSeq(readable.Attr(n, "class")) {
			for _, prefix := range [...]string{"language-", "lang-", "highlight-source-", "highlight-"} {
				name, ok := strings.CutPrefix(class, prefix)
				if ok && name != "default" && name != "none" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-") == "" {
					return name
				}
			}
		}
	}
	return ""
}

// codeCells yields, for each row of a table, its two cells, or nil if it has another number of them.
func codeCells(table *html.Node) iter.Seq2[*html.Node, *html.Node] {
	return func(yield func(numbers, code *html.Node) bool) {
		for section := range table.ChildNodes() {
			for row := range section.ChildNodes() {
				if row.DataAtom != atom.Tr {
					continue
				}
				var cells []*html.Node
				for cell := range row.ChildNodes() {
					if cell.Type == html.ElementNode {
						cells = append(cells, cell)
					}
				}
				if len(cells) != 2 {
					cells = []*html.Node{nil, nil}
				}
				if !yield(cells[0], cells[1]) {
					return
				}
			}
		}
	}
}

// isNumberedCode reports whether a table only sets line numbers beside code,
// in one row or in a row for each line.
func isNumberedCode(table *html.Node) bool {
	isCode := false
	for numbers, code := range codeCells(table) {
		if numbers == nil || dom.First(numbers, atom.Table) != nil || !idiom.IsNumbering(readable.Text(numbers)) {
			return false
		}
		holdsCode := dom.First(code, atom.Pre) != nil || dom.First(code, atom.Code) != nil || strings.Contains(readable.Attr(code, "class"), "code")
		hasLineClass := dom.ContainsAny(readable.Attr(numbers, "class"), "line", "gutter", "-num")
		areLines := hasLineClass || dom.First(numbers, atom.Pre) != nil || strings.HasPrefix(readable.Text(numbers), "1 2")
		isCode = isCode || holdsCode && areLines
	}
	return isCode
}

func numberedCode(table *html.Node) string {
	var lines []string
	for _, code := range codeCells(table) {
		if pre := dom.First(code, atom.Pre); pre != nil {
			code = pre
		}
		lines = append(lines, strings.TrimRight(codeText(code), "\n"))
	}
	return strings.Join(lines, "\n")
}
