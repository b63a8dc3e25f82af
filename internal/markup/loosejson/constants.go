package loosejson

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonNumber respells a JavaScript number, and keeps every digit.
func jsonNumber(text string) (string, bool) {
	text = strings.TrimSuffix(strings.ReplaceAll(text, "_", ""), "n")
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return strconv.FormatUint(n, 10), true
	}
	if text[0] == '.' {
		text = "0" + text
	}
	text = strings.TrimSuffix(text, ".")
	return text, json.Valid([]byte(text))
}

// unquote returns the text of a JavaScript string.
func unquote(quoted []byte) string {
	rest := quoted[1 : len(quoted)-1]
	var text []byte
	for {
		plain, escaped, found := bytes.Cut(rest, []byte{'\\'})
		text = append(text, plain...)
		if !found || len(escaped) == 0 {
			return string(text)
		}
		var r rune
		r, rest = cutEscape(escaped)
		if low, ok := bytes.CutPrefix(rest, []byte{'\\'}); ok && len(low) > 0 && utf16.IsSurrogate(r) {
			if second, after := cutEscape(low); utf16.IsSurrogate(second) {
				r, rest = utf16.DecodeRune(r, second), after
			}
		}
		if r != lineBreak {
			text = utf8.AppendRune(text, r)
		}
	}
}

// lineBreak stands for an escaped one, which is no part of its string.
const lineBreak = -1

// cutEscape reads what follows a backslash.
func cutEscape(text []byte) (r rune, rest []byte) {
	var digits []byte
	switch c := text[0]; {
	case c == '\n' || c == '\r':
		return lineBreak, bytes.TrimPrefix(text[1:], []byte{'\n'})
	case strings.IndexByte("0bfnrtv", c) >= 0:
		return rune("\x00\b\f\n\r\t\v"[strings.IndexByte("0bfnrtv", c)]), text[1:]
	case bytes.HasPrefix(text, []byte("u{")):
		if end := bytes.IndexByte(text[:min(len(text), len("u{0010FFFF}"))], '}'); end >= 0 {
			digits, rest = text[2:end], text[end+1:]
		}
	case c == 'u' && len(text) >= 5:
		digits, rest = text[1:5], text[5:]
	case c == 'x' && len(text) >= 3:
		digits, rest = text[1:3], text[3:]
	}
	if code, err := strconv.ParseUint(string(digits), 16, 21); err == nil {
		return rune(code), rest
	}
	r, size := utf8.DecodeRune(text)
	return r, text[size:]
}
