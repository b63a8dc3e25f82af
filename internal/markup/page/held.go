package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// heldAttrs are attributes that were kept from the parser, element by element.
type heldAttrs struct {
	all    []html.Attribute
	counts []int32
}

func (h *heldAttrs) reset() {
	clear(h.all)
	h.all, h.counts = h.all[:0], h.counts[:0]
}

func (h *heldAttrs) clone() heldAttrs { return heldAttrs{slices.Clone(h.all), slices.Clone(h.counts)} }

// add takes copies, lest a value keep its page alive. The parser sorts the
// attributes of a formatting element.
func (h *heldAttrs) add(attrs []html.Attribute, sorted bool) {
	from := len(h.all)
	for _, a := range attrs {
		h.all = append(h.all, html.Attribute{Key: atom.String([]byte(a.Key)), Val: strings.Clone(a.Val)})
	}
	if h.counts = append(h.counts, int32(len(attrs))); sorted {
		slices.SortFunc(h.all[from:], func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	}
}

// putBack gives the elements below parent theirs, and reports whether that is all.
func (h *heldAttrs) putBack(parent *html.Node) bool {
	for n := parent.FirstChild; n != nil && len(h.all) > 0; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
		if count := h.counts[0]; count > 0 {
			n.Attr, h.all = h.all[:count:count], h.all[count:]
		}
		if h.counts = h.counts[1:]; n.DataAtom != atom.Noscript || n.Namespace != "" {
			h.putBack(n)
		}
	}
	return len(h.all) == 0
}
