package page

import (
	"math/bits"
	"strings"

	"golang.org/x/net/html"
)

// A Want is a kind of element that a reader looks for, or looks within.
type Want struct {
	Name  string                // in lower case; any element when empty
	Words []string              // each is in one of the element's attribute values
	Test  func(*html.Node) bool // gets only a name and attributes; nil passes all

	Child   bool // it lies directly in the element of the Want above
	Counted bool // it matters which such elements are siblings

	Keep    bool   // the element is read, and not only what Within finds
	Content bool   // so is all that it holds
	Goal    uint64 // the goals that its first element meets
	Within  []*Want
}

// A Sieve is wants, compiled. A set of them is a bit for each.
type Sieve struct {
	wants  []*Want
	within []uint64 // by want
	goals  uint64

	top, deep, counted, keep, content uint64
	byInitial                         [32]uint64
}

// NewSieve returns the sieve for a reader that needs no more of a page once all
// the goals are met. It is nil if the wants are too many.
func NewSieve(wants []*Want, goals uint64) *Sieve {
	s := &Sieve{goals: goals}
	if s.top = s.add(wants); len(s.wants) > 64 {
		return nil
	}
	return s
}

func (s *Sieve) add(wants []*Want) (set uint64) {
	for _, w := range wants {
		i := len(s.wants)
		s.wants, s.within = append(s.wants, w), append(s.within, 0)
		include := func(set *uint64, belongs bool) {
			if belongs {
				*set |= 1 << i
			}
		}
		include(&set, true)
		include(&s.deep, !w.Child)
		include(&s.counted, w.Counted || w.Child)
		include(&s.keep, w.Keep || w.Content)
		include(&s.content, w.Content)
		for initial := range s.byInitial {
			include(&s.byInitial[initial], w.Name == "" || int(w.Name[0]%32) == initial)
		}
		within := s.add(w.Within)
		s.within[i] = within
	}
	return set
}

// A matcher tries wants on start tags.
type matcher struct {
	*Sieve
	attrs attrReader
	node  html.Node
	met   uint64 // goals
}

// match returns the live wants that e fits, and makes theirs live within it.
// SVG's names are respelt by the parser, so there it errs towards a fit.
func (m *matcher) match(e *element, live uint64) (fits uint64) {
	read := false
	for live &= m.byInitial[e.name[0]%32]; live != 0; live &= live - 1 {
		i := bits.TrailingZeros64(live)
		w := m.wants[i]
		if w.Name != "" && w.Name != e.name || !mayHold(e.source, w.Words) {
			continue
		}
		if e.in&inSVG == 0 {
			if w.Test != nil && !read {
				read = true
				m.node = html.Node{Type: html.ElementNode, Data: e.name, Attr: m.attrs.read(e.source, 1+len(e.name), nil)}
			}
			if w.Test != nil && !w.Test(&m.node) {
				continue
			}
			if w.Goal != 0 {
				m.met |= w.Goal
				e.in |= unsettled // what is wanted within it is yet to come
			}
		}
		fits, e.live = fits|1<<i, e.live|m.within[i]
	}
	return fits
}

// mayHold reports whether a tag's attributes could hold all the words.
func mayHold(source string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(source, word) {
			return strings.Contains(source, "&")
		}
	}
	return true
}
