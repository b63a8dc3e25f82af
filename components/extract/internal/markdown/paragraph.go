package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A paragraph gathers the text of one block, escaped, with a newline for each
// line break. A style shows only once there is text in it, so that no delimiter
// stands beside a space or around nothing.
type paragraph struct {
	buf    []byte
	gap    gap     // owed before the next word
	styles []style // those in force, outermost first
	shown  int     // how many of them have been opened in buf
	marks  []mark
	code   []byte // of the code span at the end, which the next may join
	inTag  bool   // a < has been written and no > yet
	spare  []byte
}

type gap uint8

const (
	noGap gap = iota
	spaceGap
	lineGap
)

type styleKind uint8

const (
	emphasis styleKind = iota
	strong
	struck
	superscript
	subscript
	link
)

type style struct {
	kind   styleKind
	to     address
	opened int // how often, since it may run over several blocks
	mark   int // the one that opened it
}

// mostLinkedBlocks is how many blocks within one link repeat its address.
const mostLinkedBlocks = 4

func (p *paragraph) space() { p.gap = max(p.gap, spaceGap) }

// push starts a style, unless one of its kind is in force.
func (p *paragraph) push(s style) bool {
	if slices.ContainsFunc(p.styles, func(o style) bool { return o.kind == s.kind }) {
		return false
	}
	p.styles = append(p.styles, s)
	return true
}

func (p *paragraph) pop() {
	last := len(p.styles) - 1
	p.closeStyles(last)
	p.styles = p.styles[:last]
}

// begin writes what is owed before a word.
func (p *paragraph) begin() {
	p.endCode()
	if p.gap != noGap && len(p.buf) > 0 {
		p.buf = append(p.buf, " \n"[p.gap-spaceGap])
	}
	p.gap = noGap
	for ; p.shown < len(p.styles); p.shown++ {
		s := &p.styles[p.shown]
		s.opened++
		switch s.kind {
		case link:
			if s.opened <= mostLinkedBlocks {
				p.openLink()
			}
		case superscript:
			p.buf = append(p.buf, "<sup>"...)
		case subscript:
			p.buf = append(p.buf, "<sub>"...)
		default:
			s.mark = p.openMark(s.kind)
		}
	}
}

func (p *paragraph) openLink() {
	if last := len(p.buf) - 1; last >= 0 && p.buf[last] == '!' { // the link would be a picture
		p.buf = append(p.buf[:last], `\!`...)
		for i := len(p.marks) - 1; i >= 0 && p.marks[i].at > last; i-- {
			p.marks[i].at++
		}
	}
	p.buf = append(p.buf, '[')
}

// closeStyles closes all but the first few of the styles that show.
func (p *paragraph) closeStyles(keep int) {
	for ; p.shown > keep; p.shown-- {
		p.endCode()
		switch s := &p.styles[p.shown-1]; s.kind {
		case link:
			if s.opened <= mostLinkedBlocks {
				p.destination(s.to)
			}
		case superscript:
			p.buf = append(p.buf, "</sup>"...)
		case subscript:
			p.buf = append(p.buf, "</sub>"...)
		default:
			p.closeMark(s.mark)
		}
	}
}

// finish returns the block's text, which is valid until the next call, and starts another.
func (p *paragraph) finish() []byte {
	p.endCode()
	p.closeStyles(0)
	if len(p.marks) > 0 {
		p.buf, p.spare = p.delimit(p.spare[:0]), p.buf
	}
	text := p.buf
	p.buf, p.marks, p.gap, p.inTag = p.buf[:0], p.marks[:0], noGap, false
	return text
}

// plain marks the bytes that need neither escaping nor folding.
var plain = printableExcept("\\`*_~[]<>&")

// printableExcept marks the visible characters of ASCII, but for some.
func printableExcept(special string) (all [256]bool) {
	for c := byte('!'); c < utf8.RuneSelf; c++ {
		all[c] = !strings.ContainsRune(special, rune(c))
	}
	return all
}

// text adds a text, with its white space folded.
func (p *paragraph) text(s string) {
	for i := 0; i < len(s); {
		start := i
		for i < len(s) && (plain[s[i]] || s[i] == ' ' && i > start && i+1 < len(s) && plain[s[i+1]]) {
			i++
		}
		if i > start {
			p.begin()
			p.buf = append(p.buf, s[start:i]...)
			continue
		}
		if s[i] == ' ' || s[i] == '\n' {
			p.space()
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		switch {
		case unicode.IsSpace(r):
			p.space()
		case readable.IsBreakHint(r):
		default:
			p.begin()
			p.escape(r, s[:start], s[i:])
		}
	}
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// escape adds a character so that it means itself between these texts.
func (p *paragraph) escape(r rune, before, after string) {
	switch r {
	case '<':
		p.buf = append(p.buf, "&lt;"...)
		p.inTag = true
		return
	case '>':
		if p.inTag {
			p.buf = append(p.buf, "&gt;"...)
			p.inTag = false
			return
		}
	case '&':
		if mayEndEntity(after) {
			p.buf = append(p.buf, '\\')
		}
	case '_':
		if before == "" || after == "" || !isAlphanumeric(before[len(before)-1]) || !isAlphanumeric(after[0]) {
			p.buf = append(p.buf, '\\')
		}
	case '\\', '`', '*', '~', '[', ']':
		p.buf = append(p.buf, '\\')
	}
	p.buf = utf8.AppendRune(p.buf, r)
}

// mayEndEntity reports whether text, with whatever comes after it, could make an entity of an & before it.
func mayEndEntity(text string) bool {
	for i := range len(text) {
		if c := text[i]; !isAlphanumeric(c) && c != '#' {
			return c == ';'
		}
	}
	return true
}

// codeSpan adds code that is on one line, with no space around it.
func (p *paragraph) codeSpan(text string) {
	if text == "" {
		return
	}
	if len(p.code) == 0 || p.gap != noGap || p.shown < len(p.styles) {
		p.begin()
	}
	p.code = append(p.code, text...)
}

func (p *paragraph) endCode() {
	if len(p.code) == 0 {
		return
	}
	fence := strings.Repeat("`", longestBackticks(p.code)+1)
	padding := ""
	if p.code[0] == '`' || p.code[len(p.code)-1] == '`' {
		padding = " "
	}
	if n := len(p.buf); n > 0 && p.buf[n-1] == '`' { // two fences would be read as one
		p.buf = append(p.buf, "<!---->"...)
	}
	p.buf = append(p.buf, fence...)
	p.buf = append(p.buf, padding...)
	p.buf = append(p.buf, p.code...)
	p.buf = append(p.buf, padding...)
	p.buf = append(p.buf, fence...)
	p.code = p.code[:0]
}

func (p *paragraph) image(alt string, to address) {
	p.begin()
	p.buf = append(p.buf, "!["...)
	p.text(readable.Fold(alt))
	p.destination(to)
}

func (p *paragraph) destination(to address) {
	p.buf = append(p.buf, "]("...)
	p.buf = append(p.buf, to.page...)
	p.buf = append(p.buf, to.fragment...)
	p.buf = append(p.buf, ')')
}

// formula adds TeX between dollar signs. It cannot be escaped, but spaces mean
// nothing in it, so they break up what would be a tag, a link or a code span.
func (p *paragraph) formula(tex string, display bool) {
	fence := "$"
	if display {
		fence = "$$"
	}
	p.begin()
	p.buf = append(p.buf, fence...)
	for i := range len(tex) {
		c := tex[i]
		if c == '`' {
			c = '\''
		}
		if i > 0 && (tex[i-1] == '<' && c != ' ' || tex[i-1] == ']' && (c == '(' || c == ':')) {
			p.buf = append(p.buf, ' ')
		}
		p.buf = append(p.buf, c)
	}
	p.buf = append(p.buf, fence...)
}
