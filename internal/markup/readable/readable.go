// Package readable is the one reading of an HTML element: its text as a reader
// sees it, the value that it states for programs, and the address that it stands for.
package readable

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text returns the text within n on one line: whitespace is folded, blocks are
// separated by a space, and scripts, styles, templates, comments and hidden
// elements are left out. Asked for directly, a hidden element gives its text,
// and a script or a style its content unfolded, as it is code. Raised digits
// stay raised after a number, as in 19⁹⁹ and 10³. The result shares no memory
// with the tree.
func Text(n *html.Node) string { return text(n, writer{blockGap: ' '}) }

// OwnText returns the text directly in n, without that of its child elements.
func OwnText(n *html.Node) string {
	var parts []string
	for c := range n.ChildNodes() {
		if c.Type == html.TextNode {
			parts = append(parts, c.Data)
		}
	}
	return Fold(strings.Join(parts, " "))
}

// NumberText is [Text] for reading a number. Where markup sets a number's last
// two digits apart, it raises them if they are marked as cents, and else puts
// [Apart] before them.
func NumberText(n *html.Node) string { return text(n, writer{blockGap: ' ', forNumber: true}) }

// Lines is like [Text], but starts a line at each block and line break, and
// keeps the lines of preformatted text.
func Lines(n *html.Node) string { return text(n, writer{blockGap: '\n'}) }

// Fold trims s and turns each run of whitespace into one space.
func Fold(s string) string {
	w := newWriter(writer{})
	w.write(s)
	return w.finish()
}

// IsBlock reports whether the element sets its text apart from its neighbours'.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Br, atom.Caption,
		atom.Center, atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt,
		atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3,
		atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.Optgroup, atom.Option, atom.P, atom.Pre, atom.Section,
		atom.Summary, atom.Table, atom.Title, atom.Tr, atom.Ul:
		return true
	}
	return false
}

// IsUnread reports whether the element's content is never shown as text.
func IsUnread(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return IsInert(n)
}

// IsInert reports whether n is a template, whose content is no part of the page.
// One that declares a shadow root is not, since a browser shows what it holds.
func IsInert(n *html.Node) bool {
	return n.DataAtom == atom.Template && Attr(n, "shadowrootmode") == ""
}

// IsHidden reports whether the element's own markup keeps it from being shown.
// Style sheets are not read.
func IsHidden(n *html.Node) bool {
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "hidden":
			if !strings.EqualFold(a.Val, "until-found") {
				return true
			}
		case "style":
			if hides(a.Val) {
				return true
			}
		}
	}
	return n.DataAtom == atom.Rp || n.DataAtom == atom.Datalist
}

// hides reports whether an inline style hides its element.
func hides(style string) bool {
	var undisplayed, invisible bool
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		property, value = strings.TrimSpace(property), strings.TrimSpace(value)
		switch {
		case strings.EqualFold(property, "display"):
			undisplayed = strings.EqualFold(value, "none")
		case strings.EqualFold(property, "visibility"):
			invisible = strings.EqualFold(value, "hidden") || strings.EqualFold(value, "collapse")
		}
	}
	return undisplayed || invisible
}

// maxPooled is the largest buffer that is worth keeping between calls.
const maxPooled = 1 << 20

var writers = sync.Pool{New: func() any { return new(writer) }}

func text(n *html.Node, settings writer) string {
	switch {
	case n == nil:
		return ""
	case isCode(n) && n.FirstChild != nil:
		return strings.Clone(strings.TrimSpace(n.FirstChild.Data))
	case n.Type == html.TextNode && n.Parent != nil && isCode(n.Parent):
		return strings.Clone(strings.TrimSpace(n.Data))
	}
	settings.top = n
	w := newWriter(settings)
	if n.Type == html.TextNode || n.Type == html.CommentNode {
		w.write(n.Data)
	}
	w.children(n, n.DataAtom == atom.Pre)
	return w.finish()
}

func newWriter(settings writer) *writer {
	w := writers.Get().(*writer)
	settings.buf = w.buf[:0]
	*w = settings
	return w
}

// finish returns the text, and gives the writer back.
func (w *writer) finish() string {
	s := string(w.buf)
	if cap(w.buf) <= maxPooled {
		w.top = nil
		writers.Put(w)
	}
	return s
}

func isCode(n *html.Node) bool { return n.DataAtom == atom.Script || n.DataAtom == atom.Style }

type writer struct {
	buf        []byte
	gap        byte // owed before the next word, or 0
	blockGap   byte
	forNumber  bool
	amountOnly bool       // see AmountText
	top        *html.Node // the element being read
}

func (w *writer) children(n *html.Node, pre bool) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode && pre && w.blockGap == '\n':
			w.word(c.Data)
		case c.Type == html.TextNode:
			w.write(w.writeSetOffDigits(c))
		case c.Type != html.ElementNode || IsUnread(c) || IsHidden(c) || w.amountOnly && isBesideAmount(c):
		case IsBlock(c):
			w.gap = w.blockGap
			w.children(c, pre || c.DataAtom == atom.Pre)
			w.gap = w.blockGap
		case c.DataAtom == atom.Td || c.DataAtom == atom.Th || c.DataAtom == atom.Button:
			w.space()
			w.children(c, pre)
			w.space()
		default:
			w.children(c, pre)
		}
	}
}

func (w *writer) space() {
	if w.gap == 0 {
		w.gap = ' '
	}
}

func (w *writer) word(s string) {
	if s == "" {
		return
	}
	if w.gap != 0 && len(w.buf) > 0 && w.buf[len(w.buf)-1] != '\n' {
		w.buf = append(w.buf, w.gap)
	}
	w.gap = 0
	w.buf = append(w.buf, s...)
}

// write adds a text, with its white space folded.
func (w *writer) write(s string) {
	start := 0
	for i := 0; i < len(s); {
		i += foldedPrefix(s[i:])
		if i == len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if space := unicode.IsSpace(r); space || IsBreakHint(r) {
			w.word(s[start:i])
			if space {
				w.space()
			}
			for i+size < len(s) && space && s[i+size] == ' ' {
				size++
			}
			start = i + size
		}
		i += size
	}
	w.word(s[start:])
}

// IsBreakHint reports whether r is a soft hyphen or a zero-width space, which only mark where a line may break.
func IsBreakHint(r rune) bool { return r == '\u00ad' || r == '\u200b' || r == '\ufeff' }

// foldedPrefix returns how many of the first bytes are words of ASCII with single spaces between them.
func foldedPrefix(s string) int {
	if s[0] == ' ' {
		return 0
	}
	// Branching on each space would be slow, since no processor can predict them.
	i, before := 0, uint8(0)
	for ; i < len(s) && before+asciiClass[s[i]] < 2; i++ {
		before = asciiClass[s[i]]
	}
	if i > 0 && s[i-1] == ' ' {
		i--
	}
	return i
}

// asciiClass is 0 for a visible character of ASCII, 1 for a space, and 2 for any other byte.
var asciiClass = func() (all [256]uint8) {
	for c := range all {
		switch {
		case c == ' ':
			all[c] = 1
		case c < ' ' || c >= utf8.RuneSelf:
			all[c] = 2
		}
	}
	return all
}()

// IsForScreenReaders reports whether an element has one of the usual classes for text that is not drawn.
func IsForScreenReaders(n *html.Node) bool {
	for class := range strings.FieldsSeq(Attr(n, "class")) {
		if class == "sr-only" || strings.HasSuffix(class, "visually-hidden") || class == "visuallyhidden" || strings.Contains(class, "screen-reader") {
			return true
		}
	}
	return false
}

// LooksDisabled reports whether a link or a button, or the element around it, is
// marked as one that cannot be clicked.
func LooksDisabled(n *html.Node) bool {
	return n != nil && (isMarkedDisabled(n) || isMarkedDisabled(n.Parent))
}

func isMarkedDisabled(n *html.Node) bool {
	if n == nil || n.DataAtom == atom.Body { // a class such as js-disabled is about the page
		return false
	}
	for class := range strings.FieldsSeq(strings.ToLower(Attr(n, "class"))) {
		isVariant := strings.Contains(class, ":") // disabled:opacity-50 only says how it would look
		if !isVariant && (strings.HasPrefix(class, "disabled") || strings.HasSuffix(class, "disabled")) {
			return true
		}
	}
	return HasAttr(n, "disabled") || Attr(n, "aria-disabled") == "true"
}

// LettersAndDigits returns those of a text, in lower case.
func LettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
