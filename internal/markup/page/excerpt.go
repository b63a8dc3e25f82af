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
	m := startMeter(ctx, text)
	defer m.stop()
	root, err := m.buildExcerpt(text, filter)
	if err != nil || root == nil || m.complete(root) != nil {
		return nil
	}
	return root
}

func (m *meter) buildExcerpt(text string, filter *Filter) (*html.Node, error) {
	s := excerpters.Get().(*excerpter)
	defer s.release()
	root, stopped := s.buildTree(text, filter, m.step)
	if root != nil {
		return root, nil
	}
	markup, ok := s.markupUpTo(text, stopped, filter)
	if !ok {
		return nil, nil
	}
	return withinDepth(m, markup, m.parseWithoutScripts)
}

// An excerpter tracks a page's open elements, and copies those that its filter
// selects: into a tree, or else into markup for the parser.
type excerpter struct {
	matcher   matcher
	open      []element // outermost first, from the document itself
	mode      insertionMode
	copyDepth int // if not zero, the index in open of the element being copied whole

	tree *tidyTree // nil if the copy goes to out
	out  []byte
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
	s.matcher.node, s.tree = html.Node{}, nil
	if cap(s.out) <= largestReused {
		excerpters.Put(s)
	}
}

func (s *excerpter) begin(filter *Filter, tree *tidyTree) {
	s.matcher.filter, s.matcher.goalsMet = filter, 0
	s.mode, s.copyDepth = beforeHTML, 0
	s.tree, s.out = tree, s.out[:0]
	s.open = append(s.open[:0], element{is: noText, active: filter.top, handled: true})
}

// buildTree returns the tree of what filter selects. If the page needs repairs,
// it returns nil and where they begin.
func (s *excerpter) buildTree(text string, filter *Filter, room int64) (root *html.Node, stopped int) {
	s.begin(filter, newTidyTree(room))
	if filter != wholePage && filter.rulesOut(text) {
		s.matcher.goalsMet = filter.goals
	}
	stopped = s.readTags(text)
	if stopped < len(text) {
		return nil, stopped
	}
	endsInTag := strings.Contains(text[max(len(text)-len("<a"), 0):], "<")
	if s.mode != inBody || s.tree.failed || endsInTag && s.copying() {
		return nil, 0
	}
	return s.tree.doc, stopped
}

// copying reports whether texts and comments are wanted here.
func (s *excerpter) copying() bool { return s.copyDepth > 0 || s.matcher.filter == wholePage }

// markupUpTo returns an excerpt of text as far as buildTree got, and all the rest.
// The parser then has the same elements open there as it would in the whole page.
func (s *excerpter) markupUpTo(text string, stopped int, filter *Filter) (markup string, ok bool) {
	if s.mode != inBody || stopped == 0 {
		return "", false
	}
	// The parser may rearrange a formatting element, and reads a template by its
	// first tag, so it gets any such from its start.
	for _, e := range s.open {
		if e.is&formatting != 0 || e.name == "template" {
			stopped = len(text) - e.fromEnd
			break
		}
	}
	if stopped < len(text)/8 || changesHTMLOrBody(text[stopped:]) {
		return "", false
	}
	s.begin(filter, nil)
	s.readTags(text[:stopped])
	s.enterBody()
	s.writeOpen()
	return string(s.out) + text[stopped:], true
}

// canStop reports whether the goals are met, and no later markup could move what
// was found.
func (s *excerpter) canStop() bool {
	return s.tree != nil && s.matcher.goalsMet == s.matcher.filter.goals && s.copyDepth == 0 && s.mode == inBody && s.top().in&mayChange == 0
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
	filter := s.matcher.filter
	if filter == wholePage {
		e.handled, e.wrapper = true, false
		s.write(e)
		return depth < deepest && !s.tree.failed
	}
	var matched uint64
	e.active = parent.active & filter.deep
	if parent.active&filter.byFirstLetter[name[0]%32] != 0 {
		matched = s.matcher.match(e, parent.active)
	}
	e.wrapper = s.tree != nil && s.copyDepth == 0 && is&wrapper != 0 && matched == 0 && parent.active&filter.counted == 0 &&
		parent.is&(heading|namedRule) == 0 && (is&itemScope == 0 || parent.in&(inItem|inTerm) == 0)
	// What a noscript holds is text here, and elements only in the tree.
	content := matched&filter.content != 0 || is&noscript != 0
	if content && s.copyDepth == 0 {
		s.copyDepth = depth
	}
	if s.copyDepth > 0 || matched&filter.keep != 0 || is&root != 0 {
		s.writeOpen()
	}
	return depth < deepest && (!content || is&root == 0) && (s.tree == nil || !s.tree.failed)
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

// write copies a start tag.
func (s *excerpter) write(e *element) {
	if s.tree != nil {
		s.tree.open(e, &s.matcher.attrs)
	} else {
		s.out = append(s.out, e.source...)
	}
}

// pop closes the innermost element.
func (s *excerpter) pop() {
	switch e := s.top(); {
	case !e.handled || e.wrapper:
	case s.tree != nil:
		s.tree.close()
	case e.is&(empty|root) == 0:
		s.out = append(append(append(s.out, "</"...), e.name...), '>')
	}
	s.open = s.open[:len(s.open)-1]
	if s.copyDepth == len(s.open) {
		s.copyDepth = 0
	}
}

// copy takes text and comments within an element that is copied whole. The
// parser also gets those before <html>, to keep the doctype.
func (s *excerpter) copy(text string) {
	switch {
	case s.tree != nil && s.copying():
		s.tree.take(text, s.top(), s.mode)
	case s.tree == nil && (s.copying() || s.mode == beforeHTML):
		s.out = append(s.out, text...)
	}
}

func (s *excerpter) top() *element { return &s.open[len(s.open)-1] }
