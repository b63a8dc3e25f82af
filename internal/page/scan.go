package page

import (
	"io"
	"slices"
	"strings"
	"sync"

	tdparse "github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// scan finds the tags that walk would find in the tree, without building it.
//
// It steps over text and plain tags of no interest, and has the tdewolff lexer
// read the attributes of the others. That lexer is never left to run on by
// itself, because it parts from browsers on SVG, CDATA, short comments and raw
// text. Rare spellings go to the tokenizer that builds the tree.
func scan(text string, yield func(*tag) bool) {
	s := scanners.Get().(*scanner)
	s.yield = yield
	s.run(text, false)
	clear(s.tag.attrs[:cap(s.tag.attrs)]) // they would keep the page alive
	*s = scanner{in: s.in, tag: tag{attrs: s.tag.attrs}}
	scanners.Put(s)
}

var scanners = sync.Pool{New: func() any {
	const longestLexedTag = 4 << 10
	return &scanner{in: tdparse.NewInputBytes(make([]byte, longestLexedTag))}
}}

type scanner struct {
	yield   func(*tag) bool
	tag     tag
	in      *tdparse.Input // starts with a copy of one tag, since the lexer writes to its input
	foreign int            // open svg and math elements
}

// run scans text, and reports whether to go on.
func (s *scanner) run(text string, noscript bool) bool {
	for {
		i := 0
		if !strings.HasPrefix(text, "<") {
			i = strings.IndexByte(text, '<')
		}
		if i < 0 || i+2 >= len(text) {
			return true
		}
		switch text = text[i:]; {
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
			end, _ := tagEnd(text, n)
			text = text[end:]
		case strings.HasPrefix(text, "<!--"):
			text = afterComment(text)
		case s.foreign > 0 && strings.HasPrefix(text, "<![CDATA["):
			_, text, _ = strings.Cut(text, "]]>")
		case text[1] == '!', text[1] == '?', text[1] == '/':
			_, text, _ = strings.Cut(text, ">")
		default:
			text = text[1:]
		}
	}
}

// element reads the start tag that text begins with, and the raw text that
// belongs to it. It returns what follows, and whether to go on.
func (s *scanner) element(text string, noscript bool) (rest string, more bool) {
	n := nameEnd(text, 1)
	end, closed := tagEnd(text, n)
	if !closed {
		return "", true
	}
	name, source, rest := atomOf(text[1:n]), text[:end], text[end:]
	if name == 0 {
		return rest, true
	}
	var content string
	switch empty := strings.HasSuffix(source, "/>"); {
	case isForeign(name):
		if !empty {
			s.foreign++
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
	if !wantedTag(name) || name == atom.Title && s.foreign > 0 {
		return rest, true
	}
	s.tag.name, s.tag.noscript, s.tag.text = name, noscript, ""
	if name == atom.Title {
		s.tag.text = html.UnescapeString(strings.ReplaceAll(content, "\x00", "\uFFFD"))
	}
	if !s.lexAttrs(source, n) {
		z := html.NewTokenizer(strings.NewReader(source))
		z.Next()
		s.tag.attrs = append(s.tag.attrs[:0], z.Token().Attr...)
	}
	return rest, s.yield(&s.tag)
}

// lexAttrs reads the attributes of a whole start tag, whose name ends at n. It
// declines a tag that the lexer would not read as a browser does.
func (s *scanner) lexAttrs(source string, n int) bool {
	s.tag.attrs = s.tag.attrs[:0]
	in := s.in
	if source[n] == '/' || copy(in.Bytes(), source) < len(source) {
		return false
	}
	in.Reset()
	lexer := lex.NewLexer(in)
	lexer.Next()
	for {
		if kind, _ := lexer.Next(); kind != lex.AttributeToken {
			return in.Offset() == len(source)
		}
		key := lexer.AttrKey()
		if len(key) == 0 || in.Offset() >= len(source) || slices.Contains(key, '/') {
			return false
		}
		if !wantedAttr(string(key)) {
			continue
		}
		value := source[in.Offset()-len(lexer.AttrVal()) : in.Offset()]
		if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
			value = value[1 : len(value)-1]
		}
		value, ok := unescapeAttr(value)
		if !ok {
			return false
		}
		s.tag.attrs = append(s.tag.attrs, html.Attribute{Key: atom.String(key), Val: value})
	}
}

// unescapeAttr decodes a value whose only ampersands are "&amp;", or start a
// parameter, as in "?a=1&copy=2", and so stand for themselves.
func unescapeAttr(value string) (string, bool) {
	if strings.IndexByte(value, 0) >= 0 {
		return "", false
	}
	_, rest, found := strings.Cut(value, "&")
	if !found {
		return value, true
	}
	for param := range strings.SplitSeq(rest, "&") {
		if name, _, ok := strings.Cut(param, "="); !strings.HasPrefix(param, "amp;") && (!ok || !isWord(name)) {
			return "", false
		}
	}
	return strings.ReplaceAll(value, "&amp;", "&"), true
}

func isWord(s string) bool {
	for i := range len(s) {
		if !isLetterOrDigit(s[i]) {
			return false
		}
	}
	return true
}

func isLetterOrDigit(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }

func endsName(c byte) bool { return c <= '>' && (c == '>' || c == '/' || isSpace(c)) }

func nameEnd(text string, i int) int {
	for i < len(text) && !endsName(text[i]) {
		i++
	}
	return i
}

// tagEnd returns the length of the tag that text begins with, whose name ends at
// i, and whether it is closed before the text ends.
func tagEnd(text string, i int) (end int, closed bool) {
	for ; i < len(text); i++ {
		switch text[i] {
		case '>':
			return i + 1, true
		case '=':
			if !isLetterOrDigit(text[i-1]) || i+1 == len(text) || isSpace(text[i+1]) {
				return oddTagEnd(text)
			}
			if quote := text[i+1]; quote == '"' || quote == '\'' {
				n := strings.IndexByte(text[i+2:], quote)
				if n < 0 {
					return len(text), false
				}
				i += n + 2
				continue
			}
			for i+1 < len(text) && text[i+1] != '>' && !isSpace(text[i+1]) {
				i++
			}
		}
	}
	return len(text), false
}

// oddTagEnd is tagEnd for a tag in which "=" may not start a value.
func oddTagEnd(text string) (end int, closed bool) {
	z := html.NewTokenizer(strings.NewReader(text))
	if z.Next() == html.ErrorToken {
		return len(text), false
	}
	return len(z.Raw()), true
}

func afterComment(text string) string {
	for i := len("<!--"); ; i++ {
		n := strings.IndexByte(text[i:], '>')
		if n < 0 {
			return ""
		}
		if i += n; strings.HasSuffix(text[:i], "--") || strings.HasSuffix(text[len("<!--"):i], "--!") {
			return text[i+1:]
		}
	}
}

// rawTextEnd returns where the end tag of a script, a title or the like starts.
func rawTextEnd(text string, name atom.Atom) int {
	closing := name.String()
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '<')
		if n < 0 {
			return len(text)
		}
		i += n
		after := text[i+1:]
		if name == atom.Script && strings.HasPrefix(after, "!--") {
			// From here on, a script that writes a script has its own rules.
			z := html.NewTokenizer(io.MultiReader(strings.NewReader("<script>"), strings.NewReader(text[i:])))
			z.Next()
			z.Next()
			return i + len(z.Raw())
		}
		if len(after) > len(closing)+1 && after[0] == '/' && hasPrefixFold(after[1:], closing) && endsName(after[len(closing)+1]) {
			return i
		}
	}
}

// atomOf returns the atom for a tag name in any letter case. It may return zero
// for an element that the scan has no rule for.
func atomOf(name string) atom.Atom {
	var lower [len("plaintext")]byte
	if len(name) > len(lower) {
		return 0
	}
	switch name { // the commonest tags skip the lookup
	case "a":
		return atom.A
	case "span", "div", "p", "li", "code", "td", "tr", "em", "dt", "dd", "ul", "img":
		return 0
	}
	for i := range len(name) {
		if lower[i] = name[i]; isLetter(name[i]) {
			lower[i] |= 0x20
		}
	}
	return atom.Lookup(lower[:len(name)])
}

func isForeign(name atom.Atom) bool { return name == atom.Svg || name == atom.Math }

func isRawText(name atom.Atom) bool {
	switch name {
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Iframe, atom.Noscript, atom.Noframes, atom.Noembed, atom.Xmp:
		return true
	}
	return false
}
