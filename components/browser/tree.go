package browser

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/html"
)

// A node is part of a page as it is shown: a shadow root stands in place of its
// host's children, and those in their slots.
type node struct {
	id       cdp.BackendNodeID
	kind     chromedp.NodeType
	name     string // an element's
	text     string // that of a text or a comment, the markup of a template, or the base URL of a document
	attrs    []html.Attribute
	children []*node
	frame    *node // the document within

	top, left float64 // where it is drawn
	content   uint64  // a hash of the text and the links within; 0 if there are none
	merged    bool    // children holds rows that the page has dropped, and is in reading order
}

func (n *node) attr(name string) string {
	for _, a := range n.attrs {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// child returns n's first element of that name, or nil.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	for _, c := range n.children {
		if c.name == name {
			return c
		}
	}
	return nil
}

// walk calls visit for n and all within it, frames included.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, c := range n.children {
		c.walk(visit)
	}
	if n.frame != nil {
		n.frame.walk(visit)
	}
}

func (n *node) shape() (s shape) {
	n.walk(func(n *node) {
		switch n.kind {
		case chromedp.NodeTypeElement:
			s.Elements++
		case chromedp.NodeTypeText:
			s.Text += len(n.text)
		}
	})
	return s
}

// capture returns the tab's document. The browser itself lists the nodes, so
// closed shadow roots and frames of other origins are among them.
func (t *tab) capture(ctx context.Context) (*node, error) {
	got, err := call(ctx, t, t.target, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}})
	if err != nil {
		return nil, err
	}
	root := snapshot(got).document(0)
	root.walk(func(n *node) {
		if n.name == "template" && err == nil {
			n.text, err = t.templateMarkup(ctx, n.id)
		}
	})
	root.hash()
	return root, err
}

// templateMarkup returns a template with its content, which a snapshot lacks.
func (t *tab) templateMarkup(ctx context.Context, id cdp.BackendNodeID) (string, error) {
	got, err := call(ctx, t, t.target, dom.GetOuterHTML, dom.GetOuterHTMLParams{BackendNodeID: id})
	if errors.Is(err, errRejected) { // it has gone since
		return "", nil
	}
	return got.OuterHTML, err
}

// A snapshot lists each document's nodes in columns, parents first, with every
// string given by its index in one table.
type snapshot domsnapshot.CaptureSnapshotResult

func (s snapshot) text(index domsnapshot.StringIndex) string {
	if index < 0 {
		return ""
	}
	return s.Strings[index]
}

func (s snapshot) document(index int64) *node {
	doc := s.Documents[index]
	in := doc.Nodes
	nodes := make([]node, len(in.NodeType))
	pseudo := map[int]bool{}
	for _, i := range in.PseudoType.Index {
		pseudo[int(i)] = true
	}
	for i := range nodes {
		n := &nodes[i]
		n.id, n.kind, n.text = in.BackendNodeID[i], chromedp.NodeType(in.NodeType[i]), s.text(in.NodeValue[i])
		if n.kind == chromedp.NodeTypeElement {
			n.name = s.text(in.NodeName[i])
			if n.name == strings.ToUpper(n.name) { // as HTML's names are given, and SVG's are not
				n.name = strings.ToLower(n.name)
			}
		}
		for pairs := in.Attributes[i]; len(pairs) >= 2; pairs = pairs[2:] {
			n.attrs = append(n.attrs, html.Attribute{Key: s.text(domsnapshot.StringIndex(pairs[0])), Val: s.text(domsnapshot.StringIndex(pairs[1]))})
		}
		// What a noscript holds is for browsers that run no scripts.
		if parent := in.ParentIndex[i]; parent >= 0 && !pseudo[i] && nodes[parent].name != "noscript" {
			nodes[parent].children = append(nodes[parent].children, n)
		}
	}
	for i, owner := range in.ContentDocumentIndex.Index {
		nodes[owner].frame = s.document(in.ContentDocumentIndex.Value[i])
	}
	for i, drawn := range doc.Layout.NodeIndex {
		nodes[drawn].left, nodes[drawn].top = doc.Layout.Bounds[i][0], doc.Layout.Bounds[i][1]
	}
	nodes[0].text = s.text(doc.BaseURL)
	return &nodes[0]
}

var hashSeed = maphash.MakeSeed()

// hash sets the content of n and of all within it.
func (n *node) hash() {
	own := n.attr("href")
	if n.kind == chromedp.NodeTypeText {
		own = strings.TrimSpace(n.text)
	}
	if own != "" {
		n.content = maphash.String(hashSeed, own)
	}
	for _, c := range n.children {
		c.hash()
		if c.content != 0 {
			n.content = maphash.Comparable(hashSeed, [2]uint64{n.content, c.content})
		}
	}
	if n.frame != nil {
		n.frame.hash()
	}
}
