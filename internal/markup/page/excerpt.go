package page

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/literal"
)

// Excerpt parses only the part of a page that a filter selects: the elements to
// keep and their ancestors, without the wrappers that no pattern depends on. It
// returns nil if that would save little, and the caller then parses the whole page.
func Excerpt(ctx context.Context, text string, filter *Filter) *html.Node {
	if startsInTable(text) || literal.Is(text) {
		return nil
	}
	s := excerpters.Get().(*excerpter)
	excerpt, ok := s.excerpt(text, filter)
	saved := s.saved.clone()
	s.release()
	if !ok {
		return nil
	}
	root, err := parse(ctx, excerpt)
	if err != nil || !saved.restore(root) {
		return nil
	}
	return root
}

// An excerpter tracks a page's open elements, and copies the markup that its
// filter selects.
type excerpter struct {
	matcher   matcher
	open      []element // outermost first, from the document itself
	mode      insertionMode
	out       []byte
	saved     savedAttrs
	copyDepth int  // if not zero, the index in open of the element being copied whole
	minimal   bool // the parser will not take over, so wrappers and attributes may be left out

	tree *tidyTree // if not nil, all that is read goes into it, and nothing is copied
}

// An element is an open element: one whose end tag is yet to come.
type element struct {
	name, source string // source is its start tag
	fromEnd      int    // bytes from its start tag to the page's end
	is           role
	in           nesting
	active       uint64 // the patterns that its children may match
	wrapper      bool
	handled      bool // it was written, or left out as a wrapper
}

var excerpters = sync.Pool{New: func() any { return new(excerpter) }}

func (s *excerpter) release() {
	const largestReused = 1 << 20
	clear(s.open[:cap(s.open)]) // they would keep the page alive
	s.matcher.attrs.forget()
	s.saved.reset()
	s.matcher.node, s.tree = html.Node{}, nil
	if cap(s.out) <= largestReused {
		excerpters.Put(s)
	}
}

func (s *excerpter) begin(filter *Filter, minimal bool) {
	s.matcher.filter, s.matcher.goalsMet = filter, 0
	s.mode, s.minimal = beforeHTML, minimal
	s.out, s.copyDepth = s.out[:0], 0
	s.saved.reset()
	s.open = append(s.open[:0], element{is: noText, active: filter.top, handled: true})
}

// excerpt returns the markup to parse in place of text.
func (s *excerpter) excerpt(text string, filter *Filter) (excerpt string, ok bool) {
	s.begin(filter, true)
	stopped := s.readTags(text)
	if stopped == len(text) {
		return string(s.out), true
	}
	// The parser must take over, with the same elements open as it would have. It
	// may rearrange a formatting element, and reads a template by its first tag,
	// so it gets any such from its start.
	if s.mode != inBody {
		return "", false
	}
	for _, e := range s.open {
		if e.is&formatting != 0 || e.name == "template" {
			stopped = len(text) - e.fromEnd
			break
		}
	}
	if stopped < len(text)/8 || changesHTMLOrBody(text[stopped:]) {
		return "", false
	}
	s.begin(filter, false)
	s.readTags(text[:stopped])
	s.enterBody()
	s.writeOpen()
	return string(s.out) + text[stopped:], true
}

// canStop reports whether the goals are met, and no later markup could move what
// was found.
func (s *excerpter) canStop() bool {
	return s.minimal && s.matcher.goalsMet == s.matcher.filter.goals && s.copyDepth == 0 && s.mode == inBody && s.top().in&mayChange == 0
}

// changesHTMLOrBody reports whether text may add attributes to the html or body
// element, or replace the body.
func changesHTMLOrBody(text string) bool {
	for {
		i := strings.IndexByte(text, '<')
		if i < 0 || i+1 == len(text) {
			return false
		}
		text = text[i+1:]
		switch text[0] | 0x20 {
		case 'h', 'b', 'f':
			bare := len(text) > 4 && text[4] == '>'
			if !bare && (hasPrefixFold(text, "html") || hasPrefixFold(text, "body")) || hasPrefixFold(text, "frameset") {
				return true
			}
		}
	}
}

// push opens an element, and reports whether an excerpt can hold it.
func (s *excerpter) push(name, source string, is role) bool {
	const deepest = 400 // short of the parser's limit
	depth := len(s.open)
	s.open = slices.Grow(s.open, 1)[:depth+1]
	parent, e := &s.open[depth-1], &s.open[depth]
	e.name, e.source, e.is, e.in, e.handled = name, source, is, is.nesting(parent.in), false
	if s.tree != nil {
		s.tree.open(e, &s.matcher.attrs)
		return depth < deepest && !s.tree.failed
	}
	var matched uint64
	filter := s.matcher.filter
	e.active = parent.active & filter.deep
	if parent.active&filter.byFirstLetter[name[0]%32] != 0 {
		matched = s.matcher.match(e, parent.active)
	}
	e.wrapper = s.minimal && s.copyDepth == 0 && is&wrapper != 0 && matched == 0 && parent.active&filter.counted == 0 &&
		parent.is&(heading|namedRule) == 0 && (is&itemScope == 0 || parent.in&(inItem|inTerm) == 0)
	// What a noscript holds is text here, and elements only in the tree.
	content := matched&filter.content != 0 || is&noscript != 0
	if content && s.copyDepth == 0 {
		s.copyDepth = depth
	}
	if s.copyDepth > 0 || matched&filter.keep != 0 || is&root != 0 {
		s.writeOpen()
	}
	return depth < deepest && (!content || is&root == 0)
}

// writeOpen writes the start tags that the open elements still lack.
func (s *excerpter) writeOpen() {
	first := len(s.open)
	for !s.open[first-1].handled {
		first--
	}
	for i := first; i < len(s.open); i++ {
		e := &s.open[i]
		e.handled = true
		e.wrapper = e.wrapper && !containsFold(e.source, "lang", 3) // descendants inherit a language
		if !e.wrapper {
			s.write(e)
		}
	}
}

// write writes a start tag. Reading attributes is half of the parser's work, so
// in a minimal excerpt the plain ones are saved and left out.
func (s *excerpter) write(e *element) {
	var attrs []html.Attribute
	plain := s.minimal && e.in&inSVG == 0 && len(s.saved.all) < maxSavedAttrs
	if plain {
		attrs, plain = s.matcher.attrs.plain(e.source, 1+len(e.name), nil)
	}
	s.saved.add(attrs, e.is&formatting != 0)
	switch {
	case !plain:
		s.out = append(s.out, e.source...)
	case e.is&root == 0 || e.name == "body": // the parser supplies html and head
		s.out = append(append(append(s.out, '<'), e.name...), '>')
	}
}

// pop closes the innermost element.
func (s *excerpter) pop() {
	if s.tree != nil {
		s.tree.close()
	}
	if e := s.top(); e.handled && !e.wrapper && e.is&(empty|root) == 0 {
		s.out = append(append(append(s.out, "</"...), e.name...), '>')
	}
	s.open = s.open[:len(s.open)-1]
	if s.copyDepth == len(s.open) {
		s.copyDepth = 0
	}
}

// copy writes text and comments within an element that is copied whole. If the
// parser is to take over, it also writes those before <html>, to keep the doctype.
func (s *excerpter) copy(text string) {
	if s.tree != nil {
		s.tree.take(text, s.top(), s.mode)
	}
	if s.copyDepth > 0 || s.mode == beforeHTML && !s.minimal {
		s.out = append(s.out, text...)
	}
}

func (s *excerpter) top() *element { return &s.open[len(s.open)-1] }
