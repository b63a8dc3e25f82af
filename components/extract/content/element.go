package content

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/maincontent"
)

// isApart reports whether n is outside the page's own text: boilerplate or
// comments, but not an article's footer, nor a wrapper around the headline.
func isApart(n *html.Node) bool {
	return maincontent.IsPeripheral(n) && dom.First(n, atom.H1) == nil && (n.DataAtom != atom.Footer || !within(n, atom.Article))
}

// isSmall reports whether n has so few nodes that it may be one line.
func isSmall(n *html.Node) bool {
	const most = 40
	c := n
	for i := 0; c != nil && i < most; i++ {
		c = dom.Next(c, n)
	}
	return c == nil
}

func within(n *html.Node, name atom.Atom) bool {
	for a := range n.Ancestors() {
		if a.DataAtom == name {
			return true
		}
	}
	return false
}

func among[T comparable](v T, list ...T) bool { return slices.Contains(list, v) }
