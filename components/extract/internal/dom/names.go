package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Names is the words of a class, an id or the like, in lower case, with a space
// before and after each: "pageNav btn-next" gives " page nav btn next ".
type Names string

// longestName bounds the work on an element, which each one within it may ask for again.
const longestName = 500

// NamesOf returns the words by which the markup names an element.
func NamesOf(n *html.Node) Names {
	words := make([]byte, 1, 64)
	words[0] = ' '
	for _, a := range n.Attr {
		switch a.Key {
		case "class", "id", "data-testid", "data-test", "data-test-id", "data-qa", "data-role", "data-hook":
			words = appendWords(words, a.Val[:min(len(a.Val), longestName)])
		}
	}
	return Names(words)
}

// Split returns the words of one name.
func Split(name string) Names {
	return Names(appendWords([]byte{' '}, name[:min(len(name), longestName)]))
}

// appendWords cuts a name at all that is no ASCII letter, and where a capital
// follows a small letter. words must end in a space, as the result does.
func appendWords(words []byte, name string) []byte {
	for i := range len(name) {
		switch c := name[i]; {
		case isLower(c):
			words = append(words, c)
		case 'A' <= c && c <= 'Z':
			if i > 0 && isLower(name[i-1]) {
				words = append(words, ' ')
			}
			words = append(words, c-'A'+'a')
		case words[len(words)-1] != ' ':
			words = append(words, ' ')
		}
	}
	if words[len(words)-1] != ' ' {
		words = append(words, ' ')
	}
	return words
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// Has reports whether the names hold any of the parts. A space at an end of a
// part binds it to a word's edge: " pag" is in "pager", but not in "homepage".
func (n Names) Has(parts ...string) bool { return len(n) > 1 && ContainsAny(string(n), parts...) }

// ContainsAny reports whether any of the parts is within s.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// LocalName takes the vocabulary off a name such as https://schema.org/Product or schema:name.
func LocalName(name string) string {
	name = strings.TrimRight(name, "/")
	return name[strings.LastIndexAny(name, "/#:")+1:]
}
