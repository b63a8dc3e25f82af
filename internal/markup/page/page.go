// Package page reads a response's body as a browser does: its charset, tree,
// title, links and refresh. It does each piece of work when first asked, and
// builds no tree unless asked for one.
package page

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Page is one body being read. It is safe for concurrent use.
type Page struct {
	url, contentType string
	raw              string // the body's own bytes, not a copy

	decodeOnce sync.Once
	text       string
	encoding   encoding.Encoding // for queries; nil for UTF-8

	treeOnce sync.Once
	tree     atomic.Pointer[html.Node]
	treeErr  error

	baseOnce sync.Once
	baseURL  weburl.URL

	linkTagsOnce sync.Once
	linkTagsRead linkTags
}

// New returns the page for a body, whose bytes must not change afterwards.
func New(url, contentType string, body []byte) *Page {
	return &Page{url: url, contentType: contentType, raw: unsafe.String(unsafe.SliceData(body), len(body))}
}

// Is reports whether p was made from these arguments.
func (p *Page) Is(url, contentType string, body []byte) bool {
	return p.url == url && p.contentType == contentType && len(p.raw) == len(body) &&
		(len(body) == 0 || unsafe.StringData(p.raw) == &body[0])
}

// Text returns the decoded body.
func (p *Page) Text() string {
	p.decodeOnce.Do(func() { p.text, p.encoding = decode(p.raw, p.contentType) })
	return p.text
}

// Charset returns the name of the encoding by which the body is decoded.
func (p *Page) Charset() string {
	enc, _ := sniff(p.raw, p.contentType, utf8.ValidString(p.raw))
	name, _ := htmlindex.Name(enc) // sniff picks only from that index
	return name
}

// Tree returns the parsed document. The first call builds it, under ctx and from
// its memory budget.
func (p *Page) Tree(ctx context.Context) (*html.Node, error) {
	p.treeOnce.Do(func() {
		root, err := parse(ctx, p.Text())
		p.treeErr = err
		p.tree.Store(root)
	})
	return p.tree.Load(), p.treeErr
}

// HasTree reports whether the document has been parsed.
func (p *Page) HasTree() bool { return p.tree.Load() != nil }

// Title returns the text of the first title element, with its white space folded.
func (p *Page) Title() (title string) {
	p.visit(func(t *tag) bool {
		if t.name == atom.Title {
			title = foldSpace(t.text)
		}
		return t.name != atom.Title
	})
	return title
}

func foldSpace(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	for word := range strings.FieldsFuncSeq(text, isSpaceRune) {
		if folded.Len() > 0 {
			folded.WriteByte(' ')
		}
		folded.WriteString(word)
	}
	return folded.String()
}

// visit calls yield, until it returns false, with the page's tags of interest
// in order. They come from the tree if there is one, else from a scan.
func (p *Page) visit(yield func(*tag) bool) {
	switch root := p.tree.Load(); {
	case !p.mayHoldMarkup():
	case root != nil:
		walk(root, new(tag), false, yield)
	default:
		scan(p.Text(), yield)
	}
}

// mayHoldMarkup rules out images and the like, and JSON, whose strings may hold
// escaped tags. Plain text is often HTML that is labelled wrongly.
func (p *Page) mayHoldMarkup() bool {
	return media.OfType(p.contentType) != media.Other && !strings.Contains(media.Essence(p.contentType), "json")
}

// A tag is a start tag that says something about the page as a whole or about
// where it leads. It is valid only during the call that it is passed to.
type tag struct {
	name     atom.Atom
	attrs    []html.Attribute // decoded; those that wantedAttr names, at least
	source   string           // if not empty, the attributes are yet to be read from it
	nameEnd  int
	reader   *attrReader
	text     string // a title's
	noscript bool   // inside a noscript element
}

func wantedTag(name atom.Atom) bool {
	switch name {
	case atom.A, atom.Area, atom.Base, atom.Body, atom.Frame, atom.Iframe, atom.Link, atom.Meta, atom.Title:
		return true
	}
	return false
}

func wantedAttr(name string) bool {
	switch name {
	case "href", "src", "rel", "name", "content", "charset", "http-equiv":
		return true
	}
	return false
}

func (t *tag) lookup(name string) (string, bool) {
	if t.source != "" {
		t.attrs, t.source = t.reader.read(t.source, t.nameEnd, wantedAttr), ""
	}
	for i := range t.attrs {
		if t.attrs[i].Key == name {
			return t.attrs[i].Val, true
		}
	}
	return "", false
}

func (t *tag) attr(name string) string {
	value, _ := t.lookup(name)
	return value
}

// space is HTML's white space.
const space = " \t\n\f\r"

func isSpace(c byte) bool     { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }
func isSpaceRune(r rune) bool { return r <= ' ' && isSpace(byte(r)) }
func isLetter(c byte) bool    { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
