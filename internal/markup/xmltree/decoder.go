package xmltree

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"strconv"
	"unicode/utf8"
)

// NewDecoder returns a decoder for XML, already in UTF-8, as sites really serve
// it. It forgives a bare & or <, HTML's entities, a version other than 1.0, and
// characters that XML 1.0 forbids, written out or as references.
func NewDecoder(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(&mender{in: bufio.NewReader(r)})
	d.Strict, d.Entity = false, xml.HTMLEntity
	return d
}

// A mender rewrites what would stop encoding/xml. It drops comments and
// processing instructions, of which the XML declaration is one.
type mender struct {
	in      *bufio.Reader
	pending []byte // read, and yet to be returned
	scratch [utf8.UTFMax]byte
	inCDATA bool
}

// Read is never called, as a decoder prefers ReadByte.
func (m *mender) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	if p[0], err = m.ReadByte(); err != nil {
		return 0, err
	}
	return 1, nil
}

func (m *mender) ReadByte() (byte, error) {
	for len(m.pending) == 0 {
		c, err := m.in.ReadByte()
		if err != nil || c >= ' ' && c < utf8.RuneSelf && c != '<' && c != '&' && c != ']' {
			return c, err
		}
		m.pending = m.mend(c)
	}
	c := m.pending[0]
	m.pending = m.pending[1:]
	return c, nil
}

// mend returns what stands for a byte that was read, and for any that it takes after it.
func (m *mender) mend(c byte) []byte {
	switch {
	case c >= utf8.RuneSelf || c < ' ':
		_ = m.in.UnreadByte() // it cannot fail after a read
		if r, _, _ := m.in.ReadRune(); isAllowed(r) {
			return utf8.AppendRune(m.scratch[:0], r)
		}
		return nil
	case c == ']' && m.take("]>"):
		if !m.inCDATA {
			return []byte("]]&gt;")
		}
		m.inCDATA = false
		return []byte("]]>")
	case m.inCDATA:
	case c == '&' && m.takeForbiddenReference():
		return nil
	case c == '<':
		return m.mendMarkup()
	}
	return append(m.scratch[:0], c)
}

func (m *mender) mendMarkup() []byte {
	peeked, _ := m.in.Peek(1)
	if len(peeked) == 0 {
		return []byte("<")
	}
	switch next := peeked[0]; {
	case next == '/':
	case next == '!' && m.take("![CDATA["):
		m.inCDATA = true
		return []byte("<![CDATA[")
	case next == '!' && m.take("!--"):
		m.skipPast("-->")
		return nil
	case next == '?':
		m.skipPast("?>")
		return nil
	case next < 'A' && next != '!' && next != ':':
		return []byte("&lt;")
	}
	return append(m.scratch[:0], '<')
}

// take moves past a text if it comes next.
func (m *mender) take(text string) bool {
	next, _ := m.in.Peek(len(text))
	if string(next) != text {
		return false
	}
	_, _ = m.in.Discard(len(text)) // those bytes were peeked
	return true
}

func (m *mender) skipPast(end string) {
	for !m.take(end) {
		if _, err := m.in.ReadByte(); err != nil {
			return
		}
	}
}

func (m *mender) takeForbiddenReference() bool {
	next, _ := m.in.Peek(len("#x00000000;"))
	reference, _, closed := bytes.Cut(next, []byte(";"))
	digits, isNumeric := bytes.CutPrefix(reference, []byte("#"))
	if !closed || !isNumeric {
		return false
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 21)
	return err == nil && !isAllowed(rune(code)) && m.take(string(reference)+";")
}

func isAllowed(r rune) bool {
	return r >= ' ' && r != 0xFFFE && r != 0xFFFF || r == '\t' || r == '\n' || r == '\r'
}
