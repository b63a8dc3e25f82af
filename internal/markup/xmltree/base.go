package xmltree

import (
	"slices"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/web/weburl"
)

// Bases returns the xml:base of an element and of those around it, outermost first.
func Bases(n *html.Node) (bases []string) {
	for ; n != nil && n.Namespace == Namespace; n = n.Parent {
		for _, a := range n.Attr {
			if a.Key == "xml:base" {
				bases = append(bases, a.Val)
			}
		}
	}
	slices.Reverse(bases)
	return bases
}

// Rebase makes a link in a document absolute, if there are bases that it lies within.
func Rebase(document string, bases []string, link string) string {
	if len(bases) == 0 || link == "" {
		return link
	}
	at, _ := weburl.Parse(document) // without an address, only an absolute base helps
	for _, base := range bases {
		if inner, err := at.Resolve(base); err == nil {
			at = inner
		}
	}
	if resolved, err := at.Resolve(link); err == nil {
		return resolved.String()
	}
	return link
}
