package page

import (
	"math/bits"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Pattern describes elements that a selector matches, or looks within.
type Pattern struct {
	Name  string                // in lower case; any element when empty
	Words []string              // each is in one of the element's attribute values
	Test  func(*html.Node) bool // gets only a name and attributes; nil passes all

	Child   bool // it lies directly in the element of the Pattern above
	Counted bool // positions among siblings are tested, so their parents must be kept

	Keep    bool   // the element is read, and not only what Within finds
	Content bool   // so is all that it holds
	Goal    uint64 // the goals that its first element meets
	Within  []*Pattern
}

// A Filter is compiled patterns. Each uint64 but goals is a set of patterns, with
// a bit for each.
type Filter struct {
	patterns []*Pattern
	within   []uint64 // by pattern
	goals    uint64

	top, deep, counted, keep, content uint64
	byFirstLetter                     [32]uint64
}

// NewFilter compiles patterns. Each bit of goals stands for a first match that
// the caller needs, and reading stops once all are found. It returns nil if
// there are more than 64 patterns.
func NewFilter(patterns []*Pattern, goals uint64) *Filter {
	s := &Filter{goals: goals}
	s.top = s.add(patterns)
	if len(s.patterns) > 64 {
		return nil
	}
	return s
}

func (s *Filter) add(patterns []*Pattern) (set uint64) {
	for _, p := range patterns {
		i := len(s.patterns)
		s.patterns, s.within = append(s.patterns, p), append(s.within, 0)
		include := func(set *uint64, belongs bool) {
			if belongs {
				*set |= 1 << i
			}
		}
		include(&set, true)
		include(&s.deep, !p.Child)
		include(&s.counted, p.Counted || p.Child)
		include(&s.keep, p.Keep || p.Content)
		include(&s.content, p.Content)
		for initial := range s.byFirstLetter {
			include(&s.byFirstLetter[initial], p.Name == "" || int(p.Name[0]%32) == initial)
		}
		within := s.add(p.Within)
		s.within[i] = within
	}
	return set
}

// rulesOut reports whether a page has no start tag that could begin a match, as
// most pages of a site have none for a field that is on a few. That takes much less
// time than following the tags.
func (s *Filter) rulesOut(text string) bool {
	for top := s.top; top != 0; top &= top - 1 {
		name := s.patterns[bits.TrailingZeros64(top)].Name
		switch atom.Lookup([]byte(name)) {
		case 0, atom.Html, atom.Head, atom.Body, atom.Tbody, atom.Tr, atom.Colgroup, atom.P, atom.Br, atom.Img:
			return false // any name may match, or the parser makes these without their tags
		}
		if containsFold(text, "<"+name, len("<")+rarest(name)) {
			return false
		}
	}
	return true
}

// rarest returns the index of the character of a name that pages have least often.
func rarest(name string) (index int) {
	const commonest = "etaisonrlcdpmhufgvbwy" // from the most to the least so
	for i := range len(name) {
		if !strings.Contains(commonest, name[i:i+1]) {
			return i
		}
		if strings.IndexByte(commonest, name[i]) > strings.IndexByte(commonest, name[index]) {
			index = i
		}
	}
	return index
}

// A matcher tries patterns on start tags.
type matcher struct {
	filter   *Filter
	attrs    attrReader
	node     html.Node
	goalsMet uint64
}

// match returns the active patterns that e matches, and activates their inner
// patterns within e. The parser respells SVG's names, so within SVG a pattern's
// Test is taken to pass.
func (m *matcher) match(e *element, active uint64) (matched uint64) {
	read := false
	for active &= m.filter.byFirstLetter[e.name[0]%32]; active != 0; active &= active - 1 {
		i := bits.TrailingZeros64(active)
		p := m.filter.patterns[i]
		if p.Name != "" && p.Name != e.name || !mayContain(e.source, p.Words) {
			continue
		}
		if e.in&inSVG == 0 {
			if p.Test != nil && !read {
				read = true
				m.node = html.Node{Type: html.ElementNode, Data: e.name, Attr: m.attrs.read(e.source, 1+len(e.name), nil)}
			}
			if p.Test != nil && !p.Test(&m.node) {
				continue
			}
			if p.Goal != 0 && e.in&inTemplate == 0 { // selectors pass over a template's content
				m.goalsMet |= p.Goal
				e.in |= mayChange // its content is yet to be read
			}
		}
		matched |= 1 << i
		e.active |= m.filter.within[i]
	}
	return matched
}

// mayContain reports whether a tag's attributes could contain all the words.
// A character reference could spell any of them.
func mayContain(source string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(source, word) {
			return strings.Contains(source, "&")
		}
	}
	return true
}
