package markdown

import (
	"unicode"
	"unicode/utf8"
)

// A mark is where emphasis or strikethrough starts or ends. Whether CommonMark
// takes a delimiter for one depends on the characters on both its sides, so
// they are written last.
type mark struct {
	at      int // in the paragraph's buffer
	kind    styleKind
	opens   bool
	partner int
	unfit   bool // delimiters would be read as text
}

// openMark returns the mark that opens a style here.
func (p *paragraph) openMark(kind styleKind) int {
	last := len(p.marks) - 1
	if last >= 0 && p.marks[last].at == len(p.buf) && p.marks[last].kind == kind { // it goes on
		opener := p.marks[last].partner
		p.marks = p.marks[:last]
		return opener
	}
	p.marks = append(p.marks, mark{at: len(p.buf), kind: kind, opens: true})
	return last + 1
}

func (p *paragraph) closeMark(opener int) {
	p.marks[opener].partner = len(p.marks)
	p.marks = append(p.marks, mark{at: len(p.buf), kind: p.marks[opener].kind, partner: opener})
}

// delimit appends the text with its delimiters to out. Emphasis that cannot be
// written is left out; strikethrough changes the meaning, so it becomes a tag.
func (p *paragraph) delimit(out []byte) []byte {
	for i := range p.marks {
		if m := &p.marks[i]; !p.fits(i) {
			m.unfit, p.marks[m.partner].unfit = true, true
		}
	}
	from := 0
	for _, m := range p.marks {
		out = append(out, p.buf[from:m.at]...)
		from = m.at
		switch {
		case !m.unfit:
			out = append(out, [...]string{emphasis: "*", strong: "**", struck: "~~"}[m.kind]...)
		case m.kind == struck && m.opens:
			out = append(out, "<del>"...)
		case m.kind == struck:
			out = append(out, "</del>"...)
		}
	}
	return append(out, p.buf[from:]...)
}

// fits reports whether a delimiter at a mark would be read as one.
func (p *paragraph) fits(i int) bool {
	m := p.marks[i]
	for j := max(i-2, 0); j < min(i+3, len(p.marks)); j++ {
		o := p.marks[j]
		if j == i || o.at != m.at || m.kind == struck {
			continue
		}
		// Delimiters side by side are one run, which is safe only around the same text.
		if o.kind == struck || j < i && p.marks[o.partner].at != p.marks[m.partner].at {
			return false
		}
	}
	inside, _ := utf8.DecodeRune(p.buf[m.at:])
	outside, _ := utf8.DecodeLastRune(p.buf[:m.at])
	if !m.opens {
		inside, outside = outside, inside
	}
	if m.kind == struck && (inside == '~' || outside == '~') {
		return false
	}
	return m.at == 0 || m.at == len(p.buf) || unicode.IsSpace(outside) || isPunctuation(outside) && outside < utf8.RuneSelf ||
		unicode.IsPunct(outside) || !isPunctuation(inside)
}

func isPunctuation(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
