// Package dom has the few steps over an HTML tree that the fields share.
package dom

import (
	"iter"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/readable"
)

// All yields the elements of one name below root, in document order. It does not
// look inside templates, which are no part of the page.
func All(root *html.Node, name atom.Atom) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n := root.FirstChild; n != nil; {
			if n.DataAtom == name && !yield(n) {
				return
			}
			if readable.IsInert(n) {
				n = after(n, root)
			} else {
				n = Next(n, root)
			}
		}
	}
}

// First returns the first element of one name below root, or nil.
func First(root *html.Node, name atom.Atom) *html.Node {
	for n := range All(root, name) {
		return n
	}
	return nil
}

// Next returns the node after n in document order, or nil at the end of root.
func Next(n, root *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	return after(n, root)
}

// after returns the first node after n and all that it holds.
func after(n, root *html.Node) *html.Node {
	for ; n != root; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// OnTree makes a field that reads the page's tree. The empty text is no value.
func OnTree(get func(*components.Response, *html.Node) (any, error)) func(*components.Response) (any, error) {
	return func(resp *components.Response) (any, error) {
		doc, err := resp.HTML()
		if err != nil {
			return nil, err
		}
		v, err := get(resp, doc)
		if err != nil || v == "" {
			return nil, err
		}
		return v, nil
	}
}
