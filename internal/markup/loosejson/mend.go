package loosejson

import (
	"bytes"
	"encoding/json"
	"errors"
	"html"
	"strings"
)

// Mend returns the objects and arrays of a block of JSON that a page's template
// may have damaged. It forgives comments and CDATA marks, commas too many or too
// few, and strings with bare quotes, line breaks or bad escapes.
func Mend(block string) (values []string, err error) {
	if !strings.Contains(block, `"`) {
		block = html.UnescapeString(block)
	}
	m := mender{rest: block}
	for m.skipToValue() {
		var compact bytes.Buffer
		if err := json.Compact(&compact, m.value()); err != nil {
			return nil, err
		}
		values = append(values, compact.String())
	}
	if values == nil && strings.Contains(block, `"`) {
		return nil, errors.New("it holds no object")
	}
	return values, nil
}

type mender struct {
	rest string
	out  []byte
}

// skipToValue moves to the next object or array, and reports whether there is one.
func (m *mender) skipToValue() bool {
	for m.rest != "" {
		switch {
		case strings.HasPrefix(m.rest, "<![CDATA["):
			m.rest = m.rest[len("<![CDATA["):]
		case m.rest[0] == '{' || m.rest[0] == '[':
			return true
		case !m.skipComment():
			m.rest = m.rest[1:]
		}
	}
	return false
}

func (m *mender) skipComment() bool {
	switch {
	case strings.HasPrefix(m.rest, "//<![CDATA["): // the value may be on the same line
		m.rest = m.rest[len("//"):]
	case strings.HasPrefix(m.rest, "//"):
		_, m.rest, _ = strings.Cut(m.rest, "\n")
	case strings.HasPrefix(m.rest, "/*"):
		_, m.rest, _ = strings.Cut(m.rest, "*/")
	default:
		return false
	}
	return true
}

// value copies one object or array. It drops every comma, and writes one
// wherever a value follows another.
func (m *mender) value() []byte {
	m.out = m.out[:0]
	for depth := 0; m.rest != ""; {
		c := m.rest[0]
		switch {
		case m.skipComment():
			continue
		case c == '"':
			m.separate()
			m.copyString()
			continue
		case c == '{' || c == '[':
			m.separate()
			m.out = append(m.out, c)
			depth++
		case c == '}' || c == ']':
			m.out = append(m.out, c)
			depth--
		case c == ':':
			m.out = append(m.out, c)
		case c != ',' && c > ' ':
			m.separate()
			m.copyWord()
			continue
		}
		m.rest = m.rest[1:]
		if depth == 0 {
			break
		}
	}
	return m.out
}

func (m *mender) separate() {
	if len(m.out) > 0 && strings.IndexByte("{[:", m.out[len(m.out)-1]) < 0 {
		m.out = append(m.out, ',')
	}
}

// copyWord copies a number, true, false or null.
func (m *mender) copyWord() {
	end := 1 + strings.IndexAny(m.rest[1:], ",]}/\" \t\r\n")
	if end == 0 {
		end = len(m.rest)
	}
	m.out, m.rest = append(m.out, m.rest[:end]...), m.rest[end:]
}

func (m *mender) copyString() {
	text := m.rest
	m.out, m.rest = append(m.out, '"'), ""
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && endsString(text[i+1:]):
			m.out, m.rest = append(m.out, c), text[i+1:]
			return
		case c == '"':
			m.out = append(m.out, '\\', c)
		case c < ' ':
			m.out = append(m.out, ' ')
		case c != '\\' || i+1 == len(text):
			m.out = append(m.out, c)
		case strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			m.out = append(m.out, c, text[i+1])
			i++
		case text[i+1] != '\'':
			m.out = append(m.out, '\\', c)
		}
	}
}

// endsString tells by what follows a quote whether it ends its string.
func endsString(after string) bool {
	const spaces = " \t\r\n"
	next := strings.TrimLeft(after, spaces)
	if next == "" {
		return true
	}
	following := strings.TrimLeft(next[1:], spaces)
	switch next[0] {
	case '}', ']':
		return true
	case ':', ',':
		return startsToken(following)
	case '/':
		return startsToken(next)
	}
	// A comma may be missing at the end of a line.
	return next[0] == '"' && strings.Contains(after[:len(after)-len(next)], "\n")
}

// startsToken reports whether text goes on as JSON does, and not as prose.
func startsToken(text string) bool {
	if text == "" || strings.IndexByte(`"{}[],`, text[0]) >= 0 || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") {
		return true
	}
	rest := strings.TrimLeft(text, "0123456789+-.eE")
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(text, word) {
			rest = text[len(word):]
		}
	}
	isScalar := len(rest) < len(text)
	rest = strings.TrimLeft(rest, " \t")
	return isScalar && (rest == "" || strings.IndexByte(",}]/\r\n", rest[0]) >= 0)
}
