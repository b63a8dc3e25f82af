package page

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// Excerpt parses only what a sieve wants of a page's text: the elements to keep
// and their ancestors, less the mere wrappers that no want could notice. It
// returns nil if it cannot spare the parser much.
func Excerpt(text string, sieve *Sieve) *html.Node {
	if startsInTable(text) {
		return nil
	}
	s := sifters.Get().(*sifter)
	excerpt, ok := s.sift(text, sieve)
	held := s.held.clone()
	if s.release(); !ok {
		return nil
	}
	root, err := parse(excerpt)
	if err != nil || !held.putBack(root) {
		return nil
	}
	return root
}

// A sifter copies the wanted parts of a page, as it follows its nesting.
type sifter struct {
	matcher
	open    []element // outermost first, from the document itself
	reached progress
	out     []byte
	held    heldAttrs
	whole   int  // if not zero, the place in open of the element being copied whole
	thin    bool // the parser will not take over, so wrappers and attributes may be left out
}

// An element is one whose end is yet to come.
type element struct {
	name, source string // source is its start tag
	fromEnd      int    // how far before the page's end that starts
	is           role
	in           context
	live         uint64 // the wants that its children may fit
	wrapper      bool
	passed       bool // it was written, or left out as a wrapper
}

var sifters = sync.Pool{New: func() any { return new(sifter) }}

func (s *sifter) release() {
	const largestReused = 1 << 20
	clear(s.open[:cap(s.open)]) // they would keep the page alive
	s.attrs.forget()
	s.held.reset()
	if s.node = (html.Node{}); cap(s.out) <= largestReused {
		sifters.Put(s)
	}
}

func (s *sifter) begin(sieve *Sieve, thin bool) {
	s.Sieve, s.met, s.reached, s.out, s.whole, s.thin = sieve, 0, beforeHTML, s.out[:0], 0, thin
	s.held.reset()
	s.open = append(s.open[:0], element{is: structure, live: sieve.top, passed: true})
}

func (s *sifter) sift(text string, sieve *Sieve) (excerpt string, ok bool) {
	s.begin(sieve, true)
	lost := s.follow(text)
	if lost == len(text) {
		return string(s.out), true
	}
	// The parser must take over, with the same elements open as it would have. It
	// may rearrange a formatting element, and reads a template by its first tag,
	// so it gets any such from its start.
	if s.reached != inBody {
		return "", false
	}
	for _, e := range s.open {
		if e.is&formatting != 0 || e.name == "template" {
			lost = len(text) - e.fromEnd
			break
		}
	}
	if lost < len(text)/8 || changesRoots(text[lost:]) {
		return "", false
	}
	s.begin(sieve, false)
	s.follow(text[:lost])
	s.enterBody()
	s.writeOpen()
	return string(s.out) + text[lost:], true
}

// satisfied reports whether the goals are met, and nothing later could move
// what was found.
func (s *sifter) satisfied() bool {
	return s.thin && s.met == s.goals && s.whole == 0 && s.reached == inBody && s.top().in&unsettled == 0
}

// changesRoots reports whether text may add attributes to the html or body
// element, or replace the body.
func changesRoots(text string) bool {
	for {
		i := strings.IndexByte(text, '<')
		if i < 0 || i+1 == len(text) {
			return false
		}
		switch text = text[i+1:]; text[0] | 0x20 {
		case 'h', 'b', 'f':
			bare := len(text) > 4 && text[4] == '>'
			if !bare && (hasPrefixFold(text, "html") || hasPrefixFold(text, "body")) || hasPrefixFold(text, "frameset") {
				return true
			}
		}
	}
}

// push opens an element, and reports whether an excerpt can hold it.
func (s *sifter) push(name, source string, is role) bool {
	const deepest = 400 // short of the parser's limit
	depth := len(s.open)
	s.open = slices.Grow(s.open, 1)[:depth+1]
	parent, e := &s.open[depth-1], &s.open[depth]
	e.name, e.source, e.is, e.in, e.passed = name, source, is, is.context(parent.in), false
	var fits uint64
	if e.live = parent.live & s.deep; parent.live&s.byInitial[name[0]%32] != 0 {
		fits = s.match(e, parent.live)
	}
	e.wrapper = s.thin && s.whole == 0 && is&wrapper != 0 && fits == 0 && parent.live&s.counted == 0 &&
		parent.is&(heading|particular) == 0 && (is&shield == 0 || parent.in&(inItem|inTerm) == 0)
	// What a noscript holds is text here, and elements only in the tree.
	content := fits&s.content != 0 || is&noscript != 0
	if content && s.whole == 0 {
		s.whole = depth
	}
	if s.whole > 0 || fits&s.keep != 0 || is&root != 0 {
		s.writeOpen()
	}
	return depth < deepest && (!content || is&root == 0)
}

// writeOpen writes the start tags that the open elements still lack.
func (s *sifter) writeOpen() {
	first := len(s.open)
	for !s.open[first-1].passed {
		first--
	}
	for i := first; i < len(s.open); i++ {
		e := &s.open[i]
		e.passed, e.wrapper = true, e.wrapper && !holdsFold(e.source, "lang", 3) // which its descendants inherit
		if !e.wrapper {
			s.write(e)
		}
	}
}

// write writes a start tag. Reading attributes is half of the parser's work, so
// those that the lexer can read are held back, unless the parser is to take over.
func (s *sifter) write(e *element) {
	var attrs []html.Attribute
	plain := s.thin && e.in&inSVG == 0
	if plain {
		attrs, plain = s.attrs.lexed(e.source, 1+len(e.name), nil)
	}
	s.held.add(attrs, e.is&formatting != 0)
	switch {
	case !plain:
		s.out = append(s.out, e.source...)
	case e.is&root == 0 || e.name == "body": // the parser supplies html and head
		s.out = append(append(append(s.out, '<'), e.name...), '>')
	}
}

// pop closes the innermost element.
func (s *sifter) pop() {
	if e := s.top(); e.passed && !e.wrapper && e.is&(empty|root) == 0 {
		s.out = append(append(append(s.out, "</"...), e.name...), '>')
	}
	if s.open = s.open[:len(s.open)-1]; s.whole == len(s.open) {
		s.whole = 0
	}
}

// copy writes text and comments, if they are wanted. If the parser is to take
// over, so are those that lead the page, for the sake of the doctype.
func (s *sifter) copy(text string) {
	if s.whole > 0 || s.reached == beforeHTML && !s.thin {
		s.out = append(s.out, text...)
	}
}

func (s *sifter) top() *element { return &s.open[len(s.open)-1] }
