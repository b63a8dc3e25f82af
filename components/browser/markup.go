package browser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/chromedp"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/literal"
)

const (
	// frameAttr marks the div that follows a frame and holds its body's content.
	frameAttr = "data-trawl-frame"
	// idAttr numbers the elements of a copy of the page, so that what a selector
	// matches there, by the same code as everywhere else, can be found in the tab.
	idAttr = "data-trawl-id"
)

// A markupWriter writes a tree as HTML whose links lead where they do in the browser.
type markupWriter struct {
	out      *literal.Writer
	withIDs  bool
	charset  string               // the page's, in which the queries of its links are sent
	document *components.Response // resolves the links of the document being written
	inFrame  bool
}

// markup returns the document at root as HTML, for a response from url.
func markup(root *node, url, charset string, withIDs bool) []byte {
	setBase(root, url)
	w := &markupWriter{out: literal.NewWriter(), withIDs: withIDs, charset: charset}
	w.content(root, root)
	return w.out.Bytes()
}

// setBase has the document name its base, if a script has moved it from url.
func setBase(root *node, url string) {
	head := root.child("html").child("head")
	base := head.child("base")
	address, _, _ := strings.Cut(root.text, "#")
	if fetched, _, _ := strings.Cut(url, "#"); head == nil || base == nil && address == fetched {
		return
	}
	if base == nil {
		base = &node{kind: chromedp.NodeTypeElement, name: "base"}
		head.children = append(head.children, base)
	}
	base.attrs = slices.DeleteFunc(base.attrs, func(a html.Attribute) bool { return a.Key == "href" })
	base.attrs = append(base.attrs, html.Attribute{Key: "href", Val: address})
}

// content writes the children of parent, which is within document.
func (w *markupWriter) content(document, parent *node) {
	w.document = &components.Response{URL: document.text, Header: map[string][]string{"Content-Type": {"text/html; charset=" + w.charset}}}
	for _, c := range parent.children {
		w.node(c)
	}
}

func (w *markupWriter) node(n *node) {
	switch n.kind {
	case chromedp.NodeTypeDocumentType:
		w.out.Doctype()
	case chromedp.NodeTypeText, chromedp.NodeTypeCDATA:
		w.out.Text(n.text)
	case chromedp.NodeTypeComment:
		w.out.Comment(n.text)
	case chromedp.NodeTypeElement:
		w.element(n)
	}
}

func (w *markupWriter) element(n *node) {
	if n.name == "template" && len(n.children) == 0 {
		w.out.Markup(n.text)
		return
	}
	w.out.Start(n.name, w.attrs(n))
	isCode := n.name == "script" || n.name == "style"
	for _, c := range n.children {
		if c.kind != chromedp.NodeTypeElement && c.kind != chromedp.NodeTypeComment || !isCode {
			w.node(c)
		}
	}
	w.out.End()

	page := n.frame.child("html")
	if body := cmp.Or(page.child("body"), page.child("frameset")); body != nil && len(body.children) > 0 {
		w.out.Start("div", []html.Attribute{{Key: frameAttr}})
		inner := *w
		inner.inFrame = true
		inner.content(n.frame, body)
		w.out.End()
	}
}

func (w *markupWriter) attrs(n *node) []html.Attribute {
	attrs := slices.Clone(n.attrs)
	for i, a := range attrs {
		if !w.needsAbsoluteURL(a) {
			continue
		}
		if url, err := w.document.Resolve(a.Val); err == nil {
			attrs[i].Val = url
		}
	}
	if w.withIDs {
		attrs = append(attrs, html.Attribute{Key: idAttr, Val: strconv.FormatInt(int64(n.id), 10)})
	}
	return attrs
}

// needsAbsoluteURL reports whether a is a link that would lead elsewhere from the
// result, which is in UTF-8 and has the base of the outermost document.
func (w *markupWriter) needsAbsoluteURL(a html.Attribute) bool {
	switch a.Key {
	case "href", "src", "action", "poster", "data-src":
		_, query, _ := strings.Cut(a.Val, "?")
		return w.inFrame || w.charset != "utf-8" && utf8.RuneCountInString(query) != len(query)
	}
	return false
}
