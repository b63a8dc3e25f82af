package page

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// The excerpter understands only tidy markup: tags in their proper places, with
// the end tags that HTML lets an author omit. It repairs nothing. At anything
// else it gives up, and leaves the rest of the page to the parser.

// An insertionMode says how far a page has got towards its body, as in the
// HTML standard's parser.
type insertionMode uint8

const (
	beforeHTML insertionMode = iota
	beforeHead
	inHead
	afterHead
	inBody
)

// readTags goes through text, and returns where it gave up, or else its length.
func (s *excerpter) readTags(text string) int {
	mayStop := true
	for at := 0; ; {
		rest := text[at:]
		n := markupStart(rest)
		if n > 0 {
			if s.top().is&noText != 0 && !s.strayText(rest[:n]) {
				return at
			}
			s.copy(rest[:n])
			at, rest = at+n, rest[n:]
		}
		switch {
		case rest == "":
			return at
		case isLetter(rest[1]):
			n = s.startTag(rest)
		case rest[1] == '/' && isLetter(rest[2]):
			n = s.endTag(rest)
			if n > 0 && mayStop && s.canStop() {
				if !changesHTMLOrBody(rest[n:]) {
					return len(text)
				}
				mayStop = false
			}
		default:
			n = len(rest) - len(afterNonTag(rest, s.top().in&inSVG != 0))
			s.copy(rest[:n])
		}
		if n == 0 {
			return at
		}
		at += n
	}
}

// strayText takes text that lies directly in a table, or before the body.
func (s *excerpter) strayText(text string) bool {
	if text = strings.TrimLeft(text, space); text == "" {
		return true
	}
	if s.top().is&root == 0 && len(s.open) > 1 || text[0] == '&' || text[0] == 0 || s.copying() {
		return false
	}
	return s.enterBody()
}

// startTag takes the tag that text begins with, and any raw text that belongs to
// it. It returns their length, or zero to give up.
func (s *excerpter) startTag(text string) int {
	name := tagName(text, 1)
	n, ending := tagEnd(text, 1+len(name))
	if name == "" || ending == unclosed {
		return 0
	}
	is, source := roleOf(name), text[:n]
	if top := s.top(); top.in&inSVG != 0 {
		holdsHTML := top.name == "title" || top.name == "desc" || top.name == "foreignobject"
		if holdsHTML || is&(raw|anchor|svg) == 0 && is != 0 && name != "image" {
			return 0
		}
		is = 0
	} else if is&root != 0 {
		if !s.startRoot(name, source) {
			return 0
		}
		return n
	} else if !s.applyImpliedTags(name, is) {
		return 0
	}
	if ending == selfClosed && (is|s.top().in)&svg != 0 {
		is |= empty
	}
	ok := s.push(name, source, is)
	s.top().fromEnd = len(text)
	if !ok {
		return 0
	}
	if is&raw != 0 {
		end := n + rawTextEnd(text[n:], atom.Lookup([]byte(name)))
		s.copy(text[n:end])
		return end
	}
	if is&empty != 0 {
		s.pop()
	}
	return n
}

// applyImpliedTags opens and closes what a start tag implies, and reports whether the
// tag is then properly nested.
func (s *excerpter) applyImpliedTags(name string, is role) bool {
	if s.mode != inBody && s.top().is&noText != 0 && s.top().in == 0 {
		if is&metadata != 0 && (s.mode != afterHead || is&noscript == 0) {
			return s.enterHead()
		}
		if !s.enterBody() {
			return false
		}
	}
	top := s.top()
	switch {
	case top.in&inSelect != 0 && name != "option" && name != "optgroup",
		top.in&is&(anchor|button|form) != 0:
		return false
	case is&namedRule != 0:
		return s.applyNamedRule(name, is)
	case top.is&noText != 0:
		return top.is&columns == 0 && (name == "script" || name == "style")
	case top.in&is&(item|term) != 0:
		return s.closeThrough(s.innermost(is&(item|term)), block)
	}
	return s.endParagraph(is) && s.top().is&is&heading == 0
}

func (s *excerpter) endParagraph(is role) bool {
	return is&endsP == 0 || s.top().in&inP == 0 || s.closeThrough(s.innermost(paragraph), block)
}

func (s *excerpter) applyNamedRule(name string, is role) bool {
	switch name {
	case "td", "th":
		return s.enterTablePart(row, table|section, "<tr>")
	case "tr":
		return s.enterTablePart(section, table, "<tbody>")
	case "col":
		return s.enterTablePart(columns, table, "<colgroup>")
	case "tbody", "thead", "tfoot", "colgroup", "caption":
		return s.enterTablePart(table, 0, "")
	}
	top := s.top()
	switch {
	case top.is&noText != 0:
		return false
	case name == "table": // whether it ends a paragraph depends on the doctype
		return top.in&inP == 0
	case name == "option", name == "optgroup":
		if top.name == "option" {
			s.pop()
		}
		return name == "option" || s.top().name != "optgroup"
	case name == "rt", name == "rp", name == "rb":
		return top.name == "ruby"
	}
	// address, dialog and search do not scope list items, so give up within one.
	return is&endsP != 0 && top.in&(inItem|inTerm) == 0 && s.endParagraph(is)
}

// enterTablePart goes back to the part of a table that is a tag's parent, or else to
// one further out, and opens the parent by its implied tag.
func (s *excerpter) enterTablePart(parent, outer role, implied string) bool {
	i := s.innermost(parent | outer | table | metadata)
	if i == 0 || s.open[i].is&metadata != 0 || !s.closeThrough(i+1, table) {
		return false
	}
	if s.top().is&parent != 0 {
		return true
	}
	name := implied[1 : len(implied)-1]
	return s.applyNamedRule(name, 0) && s.push(name, implied, roleOf(name))
}

// endTag takes the tag that text begins with, and returns its length, or zero
// to give up.
func (s *excerpter) endTag(text string) int {
	top := s.top()
	if n := 2 + len(top.name); n < len(text) && text[n] == '>' && text[2:n] == top.name && top.is&root == 0 {
		s.pop()
		return n + 1
	}
	name := tagName(text, 2)
	n, ending := tagEnd(text, 2+len(name))
	if name == "" || ending == unclosed || !s.end(name, text[:n]) {
		return 0
	}
	return n
}

func (s *excerpter) end(name, source string) bool {
	top, is, i := s.top(), roleOf(name), len(s.open)-1
	for i > 0 && s.open[i].name != name {
		i--
	}
	switch {
	case name == "head" && top.name == "head":
		s.mode = afterHead
		return true
	case i > 0 && is&root == 0:
		return s.closeThrough(i, s.open[i].is)
	case top.is&noText != 0, top.in&(inSVG|inSelect) != 0, top.name == "template", name == "br", is&heading != 0:
		return false
	case name == "p": // a stray </p> makes an empty paragraph
		return s.push("p", "<p>", is) && s.closeThrough(len(s.open)-1, is)
	}
	s.copy(source) // the parser ignores it
	return true
}

// closeThrough closes open[i] and those within it, for the tag of an element
// with the given role, unless one of them is in that tag's way.
func (s *excerpter) closeThrough(i int, by role) bool {
	const parts = section | columns | row | cell
	for j := len(s.open) - 1; j > i || j == i && by == table; j-- {
		switch is := s.open[j].is; {
		case by&(table|parts) != 0 && is&parts != 0:
		case is&needsEndTag != 0, is&block != 0 && by&block == 0, by&form != 0:
			return false
		}
	}
	for len(s.open) > i {
		s.pop()
	}
	return true
}

// innermost returns the index of the last open element with one of the roles, or zero.
func (s *excerpter) innermost(roles role) int {
	i := len(s.open) - 1
	for i > 0 && s.open[i].is&roles == 0 {
		i--
	}
	return i
}

// startRoot takes the tag of html, head or body.
func (s *excerpter) startRoot(name, source string) bool {
	switch {
	case s.top().in != 0 && s.mode != inBody:
		return false
	case name == "html" && s.mode == beforeHTML:
		return s.openRoot(source, beforeHead)
	case name == "head" && s.mode < inHead:
		return s.enterHTML() && s.openRoot(source, inHead)
	case name == "body" && s.mode != inBody:
		return s.leaveHead() && s.openRoot(source, inBody)
	}
	return false
}

func (s *excerpter) openRoot(source string, then insertionMode) bool {
	name := tagName(source, 1)
	if !s.push(name, source, roleOf(name)) {
		return false
	}
	s.mode = then
	return true
}

func (s *excerpter) enterHTML() bool { return s.mode > beforeHTML || s.openRoot("<html>", beforeHead) }

func (s *excerpter) enterHead() bool {
	return s.mode >= inHead || s.enterHTML() && s.openRoot("<head>", inHead)
}

func (s *excerpter) leaveHead() bool {
	ok := s.enterHead()
	if ok {
		s.pop()
	}
	return ok
}

func (s *excerpter) enterBody() bool {
	return s.mode == inBody || s.leaveHead() && s.openRoot("<body>", inBody)
}

// tagName returns the name that starts at i in lower case, or "" if it is not ASCII.
func tagName(text string, i int) string {
	end := i
	for end < len(text) && ('a' <= text[end] && text[end] <= 'z' || '0' <= text[end] && text[end] <= '9') {
		end++
	}
	if end == len(text) || endsName(text[end]) {
		return text[i:end]
	}
	name := text[i:nameEnd(text, end)]
	if strings.ContainsFunc(name, func(r rune) bool { return r == 0 || r > '~' }) {
		return ""
	}
	return strings.ToLower(name)
}
