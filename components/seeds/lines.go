package seeds

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRow is the most bytes in a line, or in a row of several lines.
const maxRow = 1 << 20

// asText drops a byte-order mark, and decodes the UTF-16 that it may announce.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, textunicode.BOMOverride(transform.Nop))
}

// lines reads text with any line endings, and lets its user look ahead.
type lines struct {
	scanner *bufio.Scanner
	ahead   []string
	dropped int
	err     error // why there are no more, unless the text ended
}

func newLines(text io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRow)
	afterCR := false
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		skip := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			skip = 1
		}
		if end := bytes.IndexAny(data[skip:], "\r\n") + skip; end >= skip {
			afterCR = data[end] == '\r'
			return end + 1, data[skip:end], nil
		}
		// After a failed read the last line may be cut short.
		if atEOF && len(data) > skip && l.scanner.Err() == nil {
			return len(data), data[skip:], nil
		}
		return 0, nil, nil
	})
	return l
}

// peek returns the line that is i further on.
func (l *lines) peek(i int) (string, bool) {
	for i >= len(l.ahead) {
		if l.err != nil {
			return "", false
		}
		if !l.scanner.Scan() {
			if l.err = l.scanner.Err(); errors.Is(l.err, bufio.ErrTooLong) {
				l.err = fmt.Errorf("line %d is longer than the limit of 1 MiB", l.number(len(l.ahead)))
			}
			return "", false
		}
		l.ahead = append(l.ahead, l.scanner.Text())
	}
	return l.ahead[i], true
}

// number returns the line number of what peek(i) returns.
func (l *lines) number(i int) int { return l.dropped + i + 1 }

func (l *lines) drop(n int) {
	l.dropped += n
	if n == len(l.ahead) {
		l.ahead = l.ahead[:0]
	} else {
		l.ahead = l.ahead[n:]
	}
}

// row splits the line at i into trimmed cells, and says how many lines they
// took. An empty sep makes one cell. Unlike encoding/csv it takes a stray quote
// as text, as hand-written files need, without losing the rows that follow.
func (l *lines) row(i int, sep string) (cells []string, used int) {
	rest, _ := l.peek(i)
	room := maxRow
	for used = 1; ; {
		cell, after, more, quoted := l.quoted(rest, i+used, sep, room)
		if quoted {
			rest, used, room = after, used+more, room-len(cell)
		} else {
			end := strings.Index(rest, sep)
			if sep == "" || end < 0 {
				end = len(rest)
			}
			cell, rest = rest[:end], rest[end:]
		}
		cells = append(cells, trim(cell))
		if rest == "" {
			return cells, used
		}
		rest = rest[len(sep):]
	}
}

// quoted reads a well-formed quoted cell from the start of s, and on into the
// lines from next while there is room. It returns what is left of the last
// line, from sep on.
func (l *lines) quoted(s string, next int, sep string, room int) (cell, rest string, more int, ok bool) {
	if s, ok = strings.CutPrefix(strings.TrimLeft(s, " \ufeff"), `"`); !ok {
		return "", "", 0, false
	}
	var text strings.Builder
	for text.Len() < room {
		before, after, closed := strings.Cut(s, `"`)
		text.WriteString(before)
		switch {
		case !closed:
			if sep == "" {
				return "", "", 0, false
			}
			if s, ok = l.peek(next + more); !ok {
				return "", "", 0, false
			}
			text.WriteByte('\n')
			more++
		case strings.HasPrefix(after, `"`):
			text.WriteByte('"')
			s = after[1:]
		default:
			rest = strings.TrimLeft(after, " ")
			if trim(rest) == "" && sep != "\t" {
				rest = ""
			}
			return text.String(), rest, more, rest == "" || sep != "" && strings.HasPrefix(rest, sep)
		}
	}
	return "", "", 0, false
}

// trim removes white space, and the invisible characters that come along when
// text is pasted or files are joined.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == 0x1a || r >= 0x80 && unicode.Is(unicode.Cf, r)
	})
}
