// Package markdown writes HTML as CommonMark, with GitHub's tables and
// strikethrough, in one pass over the tree. Whatever a page's text says stays
// text: it never becomes markup.
package markdown

import (
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/idiom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// Of returns n, which is a part of resp's page, as Markdown. A lone text node
// keeps its lines. Of fails only for tables that span too much.
func Of(resp *components.Response, n *html.Node) (string, error) {
	c := converters.Get().(*converter)
	defer c.release()
	c.resp, c.budget = resp, dom.NewBudget(len(resp.Body))
	switch {
	case n.Type == html.TextNode:
		c.plainText(n.Data)
	case n.Type == html.DocumentNode:
		c.children(n)
	case n.DataAtom == atom.Code && n.Parent != nil && n.Parent.DataAtom == atom.Pre:
		c.codeBlock(n, codeText(n))
	default:
		c.element(n)
	}
	c.endBlock()
	if c.err != nil {
		return "", c.err
	}
	return string(c.doc.out), nil
}

// Escape returns a plain text as Markdown, with its lines and paragraphs.
func Escape(text string) string {
	var c converter
	c.plainText(text)
	c.endBlock()
	return string(c.doc.out)
}

func (c *converter) plainText(text string) {
	for line := range strings.Lines(text) {
		c.line.text(line)
		c.lineBreak()
	}
}

type converter struct {
	resp   *components.Response
	budget *dom.Budget
	err    error

	pages map[string]string // what resolve made of each link

	doc  document
	line paragraph // the text of the block being written
	mode mode
	list *list // the innermost
}

var converters = sync.Pool{New: func() any { return &converter{pages: map[string]string{}} }}

// release keeps c's buffers for the next page, unless they are unusually large.
func (c *converter) release() {
	const mostPooledBytes = 1 << 20
	if cap(c.doc.out) > mostPooledBytes {
		return
	}
	clear(c.pages)
	*c = converter{pages: c.pages, doc: document{out: c.doc.out[:0]}, line: paragraph{buf: c.line.buf[:0], spare: c.line.spare[:0]}}
	converters.Put(c)
}

// A mode says what the block being written can hold.
type mode uint8

const (
	inFlow    mode = iota // other blocks
	inHeading             // one line
	inCell                // lines, parted by <br />
)

type list struct {
	ordered bool
	next    int
	written bool // an item has been
}

func (c *converter) children(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			c.line.text(child.Data)
		case child.Type == html.ElementNode && !isLeftOut(child):
			c.element(child)
		}
	}
}

func isLeftOut(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Svg, atom.Select, atom.Textarea, atom.Video, atom.Audio, atom.Canvas:
		return true
	case atom.Script: // it may be a formula
		return false
	}
	return readable.IsUnread(n) || readable.IsHidden(n) || idiom.IsDecoration(n)
}

func (c *converter) element(n *html.Node) {
	if tex, display := idiom.Formula(n); tex != "" {
		c.line.formula(tex, display)
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style:
	case atom.B, atom.Strong:
		c.styled(n, style{kind: strong})
	case atom.I, atom.Em:
		c.styled(n, style{kind: emphasis})
	case atom.Del, atom.S, atom.Strike:
		c.styled(n, style{kind: struck})
	case atom.Sup:
		c.styled(n, style{kind: superscript})
	case atom.Sub:
		c.styled(n, style{kind: subscript})
	case atom.A:
		c.link(n, (*converter).children)
	case atom.Img:
		c.image(n)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		c.code(n)
	case atom.Br:
		c.lineBreak()
	case atom.Td, atom.Th, atom.Button:
		c.line.space()
		c.children(n)
		c.line.space()
	default:
		if readable.IsBlock(n) {
			c.block(n)
		} else {
			c.children(n)
		}
	}
}

func (c *converter) styled(n *html.Node, s style) {
	pushed := c.line.push(s)
	c.children(n)
	if pushed {
		c.line.pop()
	}
}

// link writes a link, whose content is written by another method.
func (c *converter) link(n *html.Node, content func(*converter, *html.Node)) {
	to := c.address(readable.Attr(n, "href"))
	pushed := to.page != "" && c.line.push(style{kind: link, to: to})
	content(c, n)
	if pushed {
		c.line.pop()
	}
}

func (c *converter) image(n *html.Node) {
	source := readable.Picture(n)
	if n.Parent != nil && n.Parent.DataAtom == atom.Picture {
		source = readable.Picture(n.Parent)
	}
	if to := c.address(source); to.page != "" {
		c.line.image(readable.Attr(n, "alt"), to)
	}
}

func (c *converter) lineBreak() {
	switch {
	case c.mode == inHeading:
		c.line.space()
	case c.mode == inFlow && c.line.gap == lineGap:
		c.endBlock()
	default:
		c.line.gap = lineGap
	}
}

// endBlock writes the text so far, if there is any, as a block of its own.
func (c *converter) endBlock() {
	if c.mode != inFlow {
		c.lineBreak()
		return
	}
	if text := c.line.finish(); len(text) > 0 {
		c.doc.paragraph(text)
	}
}

func (c *converter) block(n *html.Node) {
	c.endBlock()
	switch {
	case n.DataAtom == atom.Pre:
		c.codeBlock(n, codeText(n))
	case c.mode != inFlow:
		c.children(n)
	case n.DataAtom == atom.Table:
		c.table(n)
	case n.DataAtom == atom.Hr:
		c.doc.rule()
	case n.DataAtom == atom.Blockquote:
		c.contained(n, "> ", "> ")
	case n.DataAtom == atom.Ul, n.DataAtom == atom.Ol, n.DataAtom == atom.Menu:
		c.items(n)
	case n.DataAtom == atom.Li && c.list != nil:
		c.item(n)
	case len(n.Data) == len("h1") && n.Data[0] == 'h':
		c.doc.heading(int(n.Data[1]-'0'), c.inline(n, inHeading))
	default:
		c.children(n)
	}
	c.endBlock()
}

// inline returns n's content as the text of one block, valid until the next is written.
func (c *converter) inline(n *html.Node, m mode) []byte {
	c.mode = m
	c.children(n)
	c.mode = inFlow
	return c.line.finish()
}

// contained writes n's blocks with a prefix before their first line, and another before the rest.
func (c *converter) contained(n *html.Node, first, rest string) (written bool) {
	c.doc.open(first, rest)
	c.children(n)
	c.endBlock()
	return c.doc.close()
}

func (c *converter) items(n *html.Node) {
	outer := c.list
	c.list = &list{ordered: n.DataAtom == atom.Ol, next: 1}
	const highestStart = 1e8 // CommonMark takes nine digits
	if start, err := strconv.Atoi(readable.Attr(n, "start")); err == nil && 0 <= start && start < highestStart {
		c.list.next = start
	}
	// A list may follow its item's text directly, unless its number could be a part of that.
	c.doc.tight = outer != nil && n.Parent != nil && n.Parent.DataAtom == atom.Li && c.list.next == 1 && c.doc.afterParagraph
	c.children(n)
	c.endBlock()
	c.doc.tight = false
	c.list = outer
}

func (c *converter) item(n *html.Node) {
	l := c.list
	marker := "- "
	if l.ordered {
		marker = strconv.Itoa(l.next) + ". "
	}
	c.doc.tight = c.doc.tight || l.written && c.doc.afterContainer
	if c.contained(n, marker, "            "[:len(marker)]) {
		l.written = true
		l.next++
	}
}
