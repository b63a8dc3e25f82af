package page

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// scan finds the tags that walk would find in the tree, without building it. It
// steps over text and tags of no interest, and reads the attributes of the others.
func scan(text string, yield func(*tag) bool) {
	s := scanners.Get().(*scanner)
	s.yield = yield
	s.run(text, false)
	s.attrs.forget()
	*s = scanner{attrs: s.attrs}
	scanners.Put(s)
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

type scanner struct {
	yield   func(*tag) bool
	tag     tag
	attrs   attrReader
	foreign int // open svg and math elements
	inert   int // open templates, from the outermost that is no shadow root
}

// run scans text, and reports whether to go on.
func (s *scanner) run(text string, noscript bool) bool {
	for {
		switch text = text[markupStart(text):]; {
		case text == "":
			return true
		case isLetter(text[1]):
			var more bool
			if text, more = s.element(text, noscript); !more {
				return false
			}
		case text[1] == '/' && isLetter(text[2]):
			n := nameEnd(text, 2)
			if s.foreign > 0 && isForeign(atomOf(text[2:n])) {
				s.foreign--
			}
			if s.inert > 0 && atomOf(text[2:n]) == atom.Template {
				s.inert--
			}
			end, _ := tagEnd(text, n)
			text = text[end:]
		default:
			text = afterNonTag(text, s.foreign > 0)
		}
	}
}

// element reads the start tag that text begins with, and the raw text that
// belongs to it. It returns what follows, and whether to go on.
func (s *scanner) element(text string, noscript bool) (rest string, more bool) {
	n := nameEnd(text, 1)
	end, ending := tagEnd(text, n)
	if ending == unclosed {
		return "", true
	}
	name, source, rest := atomOf(text[1:n]), text[:end], text[end:]
	if name == 0 {
		return rest, true
	}
	var content string
	switch empty := ending == selfClosed; {
	case isForeign(name):
		if !empty {
			s.foreign++
		}
	case name == atom.Template:
		if s.inert > 0 || !strings.Contains(strings.ToLower(source), "shadowrootmode") {
			s.inert++
		}
	case name == atom.Plaintext:
		rest = ""
	case isRawText(name) && (s.foreign == 0 || !empty) && (name != atom.Noscript || !noscript):
		n := rawTextEnd(rest, name)
		content, rest = rest[:n], rest[n:]
	}
	if name == atom.Noscript {
		return rest, s.run(content, true)
	}
	if !wantedTag(name) || s.inert > 0 || name == atom.Title && s.foreign > 0 {
		return rest, true
	}
	s.tag.name, s.tag.noscript, s.tag.text = name, noscript, ""
	if name == atom.Title {
		s.tag.text = html.UnescapeString(strings.ReplaceAll(content, "\x00", "\uFFFD"))
	}
	s.tag.source, s.tag.nameEnd, s.tag.reader = source, n, &s.attrs
	return rest, s.yield(&s.tag)
}
