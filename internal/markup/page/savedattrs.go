package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxSavedAttrs bounds the memory of an excerpt. Later attributes stay in its markup.
const maxSavedAttrs = 16 << 10

// savedAttrs are the attributes left out of an excerpt's markup, in document
// order, to be restored in its tree.
type savedAttrs struct {
	all    []html.Attribute
	counts []int32
}

func (s *savedAttrs) reset() {
	clear(s.all)
	s.all, s.counts = s.all[:0], s.counts[:0]
}

func (s *savedAttrs) clone() savedAttrs {
	return savedAttrs{slices.Clone(s.all), slices.Clone(s.counts)}
}

// add saves one element's attributes. It copies them, so that no value keeps the
// page in memory. sorted is for a formatting element, whose attributes the parser sorts.
func (s *savedAttrs) add(attrs []html.Attribute, sorted bool) {
	from := len(s.all)
	for _, a := range attrs {
		s.all = append(s.all, html.Attribute{Key: atom.String([]byte(a.Key)), Val: strings.Clone(a.Val)})
	}
	s.counts = append(s.counts, int32(len(attrs)))
	if sorted {
		sortAttrs(s.all[from:])
	}
}

// restore sets the attributes of the elements below parent, and reports whether
// all have been used.
func (s *savedAttrs) restore(parent *html.Node) bool {
	for n := parent.FirstChild; n != nil && len(s.all) > 0; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
		if count := s.counts[0]; count > 0 {
			n.Attr, s.all = s.all[:count:count], s.all[count:]
		}
		s.counts = s.counts[1:]
		if n.DataAtom != atom.Noscript || n.Namespace != "" {
			s.restore(n)
		}
	}
	return len(s.all) == 0
}
