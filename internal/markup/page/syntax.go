package page

import (
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// markupStart returns where the first tag, comment or declaration starts, or
// else the length of text.
func markupStart(text string) int {
	for i := 0; ; i++ {
		if i >= len(text) || text[i] != '<' {
			n := strings.IndexByte(text[i:], '<')
			if n < 0 {
				return len(text)
			}
			i += n
		}
		if i+2 >= len(text) {
			return len(text)
		}
		if c := text[i+1]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return i
		}
	}
}

// afterNonTag skips the markup, other than a tag, that text begins with.
func afterNonTag(text string, foreign bool) (rest string) {
	switch {
	case strings.HasPrefix(text, "<!--"):
		rest = afterComment(text)
	case foreign && strings.HasPrefix(text, "<![CDATA["):
		_, rest, _ = strings.Cut(text, "]]>")
	default:
		_, rest, _ = strings.Cut(text, ">")
	}
	return rest
}

func isLetterOrDigit(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }

func endsName(c byte) bool { return c <= '>' && (c == '>' || c == '/' || isSpace(c)) }

func nameEnd(text string, i int) int {
	for i < len(text) && !endsName(text[i]) {
		i++
	}
	return i
}

// An ending is the way in which a tag ends.
type ending uint8

const (
	unclosed ending = iota // the text ends first
	closed
	selfClosed
)

// tagEnd returns the length of the tag that text begins with, whose name ends at i.
func tagEnd(text string, i int) (int, ending) {
	for ; i < len(text); i++ {
		switch text[i] {
		case '>':
			if text[i-1] == '/' {
				return i + 1, selfClosed
			}
			return i + 1, closed
		case '=':
			if !isLetterOrDigit(text[i-1]) || i+1 == len(text) || isSpace(text[i+1]) {
				return oddTagEnd(text)
			}
			if quote := text[i+1]; quote == '"' || quote == '\'' {
				n := strings.IndexByte(text[i+2:], quote)
				if n < 0 {
					return len(text), unclosed
				}
				i += n + 2
				continue
			}
			for ; i < len(text) && !isSpace(text[i]); i++ {
				if text[i] == '>' {
					return i + 1, closed
				}
			}
		}
	}
	return len(text), unclosed
}

// oddTagEnd is tagEnd for a tag in which "=" may not start a value.
func oddTagEnd(text string) (int, ending) {
	z := newTokenizer(text)
	switch z.Next() {
	case html.ErrorToken:
		return len(text), unclosed
	case html.SelfClosingTagToken:
		return len(z.Raw()), selfClosed
	default:
		return len(z.Raw()), closed
	}
}

func afterComment(text string) string {
	for i := len("<!--"); ; i++ {
		n := strings.IndexByte(text[i:], '>')
		if n < 0 {
			return ""
		}
		i += n
		if strings.HasSuffix(text[:i], "--") || strings.HasSuffix(text[len("<!--"):i], "--!") {
			return text[i+1:]
		}
	}
}

// rawTextEnd returns where the end tag of a script, a title or the like starts.
func rawTextEnd(text string, name atom.Atom) int {
	end := endTagStart(text, name.String())
	if name != atom.Script {
		return end
	}
	// A script that writes a script within a comment has its own rules.
	if i := strings.Index(text[:end], "<!--"); i >= 0 && containsFold(text[i:end], "<script", 2) {
		z := html.NewTokenizer(io.MultiReader(strings.NewReader("<script>"), strings.NewReader(text[i:])))
		z.Next()
		z.Next()
		return i + len(z.Raw())
	}
	return end
}

// endTagStart returns where the first end tag with a name starts, or else the length of text.
func endTagStart(text, name string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '<')
		if n < 0 {
			return len(text)
		}
		i += n
		after := text[i+1:]
		if len(after) > len(name)+1 && after[0] == '/' && hasPrefixFold(after[1:], name) && endsName(after[len(name)+1]) {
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
		lower[i] = name[i]
		if isLetter(name[i]) {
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

// containsFold reports whether text contains word, which is in lower case, in any case.
// It searches for word[rare], and so is many times faster than a scan.
func containsFold(text, word string, rare int) bool {
	for _, letter := range [...]byte{word[rare], word[rare] &^ 0x20} {
		for i := rare; i < len(text); i++ {
			n := strings.IndexByte(text[i:], letter)
			if n < 0 {
				break
			}
			i += n
			if text[i-rare]|0x20 == word[0] && hasPrefixFold(text[i-rare:], word) {
				return true
			}
		}
	}
	return false
}
