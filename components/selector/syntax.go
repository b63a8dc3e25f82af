package selector

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// mask returns text with all that is quoted, escaped or within brackets
// replaced by underscores, byte for byte. What can be found in the result is
// at the selector's top level, and at the same offset in text.
func mask(text string, l Language) (string, error) {
	out := []byte(text)
	var open []byte // the closing brackets and quote that are due
	for i := 0; i < len(text); i++ {
		c, outer := text[i], len(open)
		var due byte
		if outer > 0 {
			due = open[outer-1]
		}
		switch {
		case c == '\\' && l != XPath && i+1 == len(text):
			return "", errors.New("a character must follow the backslash")
		case c == '\\' && l != XPath:
			end := i + max(len(escape().FindString(text[i:])), 1)
			copy(out[i:end], strings.Repeat("_", end-i))
			i = end - 1
		case outer > 0 && c == due:
			open = open[:outer-1]
		case due == '"' || due == '\'':
		case c == '"' || c == '\'' && l != Path:
			open = append(open, c)
		case c == '(':
			open = append(open, ')')
		case c == '[':
			open = append(open, ']')
		case c == ')' || c == ']':
			return "", fmt.Errorf("unexpected %c", c)
		}
		if outer > 0 && len(open) > 0 {
			out[i] = '_'
		}
	}
	if len(open) > 0 {
		return "", fmt.Errorf("a closing %c is missing", open[len(open)-1])
	}
	return string(out), nil
}

// A hexadecimal escape takes the space after it.
const escapeShape = `\\(?s:[[:xdigit:]]{1,6}\s?|.)`

var escape = lazy.Regexp(escapeShape)

func checkBrackets(text string, l Language) error {
	_, err := mask(text, l)
	return err
}

// A piece is part of a selector, beside the same part of its masked text.
type piece struct{ text, masked string }

// pieceOf is for text whose brackets have been checked.
func pieceOf(text string, l Language) piece {
	masked, _ := mask(text, l)
	return piece{text, masked}
}

func (p piece) slice(from, to int) piece { return piece{p.text[from:to], p.masked[from:to]} }

func (p piece) from(i int) piece { return p.slice(i, len(p.text)) }

const spaces = " \t\r\n\f"

func (p piece) trim() piece {
	p = p.slice(0, len(strings.TrimRight(p.masked, spaces)))
	return p.from(len(p.masked) - len(strings.TrimLeft(p.masked, spaces)))
}

// split cuts p at each top-level sep, and trims the parts.
func (p piece) split(sep string) []piece {
	var parts []piece
	for masked := range strings.SplitSeq(p.masked, sep) {
		parts = append(parts, p.slice(0, len(masked)).trim())
		p = p.from(min(len(masked)+len(sep), len(p.text)))
	}
	return parts
}
