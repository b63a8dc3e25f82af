package selector

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// An attributeTest is a selector such as [type="text" i].
type attributeTest struct {
	name, operator, value string
	anyCase               bool
}

const cssWord = `(?:` + escapeShape + `|[^\s"'\\=~|^$*!#\]])+`

var attributeSyntax = lazy.Regexp(`^\[\s*(?:\*\|)?(` + cssWord + `)\s*(?:([~|^$*]?=)\s*` +
	`(?:"((?s:\\.|[^"\\])*)"|'((?s:\\.|[^'\\])*)'|(` + cssWord + `))\s*([iIsS]?)\s*)?\]$`)

// HTML compares the values of these attributes in any case.
const caselessAttributes = `accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare
	defer dir direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
	noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype vlink`

func (s *step) readAttribute(text string) error {
	m := attributeSyntax().FindStringSubmatch(text)
	if m == nil {
		return s.addCascadia(text, 0) // which also knows != and #=
	}
	t := attributeTest{name: strings.ToLower(unescapeCSS(m[1])), operator: m[2], value: unescapeCSS(m[3] + m[4] + m[5])}
	flag := strings.ToLower(m[6])
	t.anyCase = flag == "i" || flag == "" && slices.Contains(strings.Fields(caselessAttributes), t.name)
	s.addAttribute(t)
	return nil
}

func (s *step) addAttribute(t attributeTest) {
	if t.anyCase {
		t.value = strings.ToLower(t.value)
	} else {
		s.addWord(t.value)
	}
	s.after = append(s.after, func(n *html.Node) bool {
		for i := range n.Attr {
			// Only SVG and XML names have capitals.
			if a := &n.Attr[i]; isNamed(a, t.name, n.Namespace != "") && t.accepts(a.Val) {
				return true
			}
		}
		return false
	})
}

func (t *attributeTest) accepts(value string) bool {
	if t.anyCase {
		value = strings.ToLower(value)
	}
	switch t.operator {
	case "":
		return true
	case "=":
		return value == t.value
	case "|=":
		return value == t.value || strings.HasPrefix(value, t.value+"-")
	case "~=":
		return t.value != "" && !strings.ContainsAny(t.value, spaces) && hasWord(value, t.value)
	case "^=":
		return t.value != "" && strings.HasPrefix(value, t.value)
	case "$=":
		return t.value != "" && strings.HasSuffix(value, t.value)
	}
	return t.value != "" && strings.Contains(value, t.value)
}

func (s *step) addClass(class string) {
	s.addWord(class)
	s.after = append(s.after, func(n *html.Node) bool {
		list, _ := attr(n, "class")
		return hasWord(list, class)
	})
}

// addWord notes a text that is in the source of each matching tag, unless the
// parser may have put it there.
func (s *step) addWord(word string) {
	if word != "" && !strings.ContainsAny(word, "\n\uFFFD") {
		s.words = append(s.words, word)
	}
}

// hasWord reports whether a word, which is not empty, is in a list that white space separates.
func hasWord(list, word string) bool {
	if len(list) <= len(word) {
		return list == word
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || isSpace(list[start-1])) && (end == len(list) || isSpace(list[end])) {
			return true
		}
		from = end
	}
}

func isSpace(c byte) bool { return strings.IndexByte(spaces, c) >= 0 }

func unescapeCSS(text string) string {
	return escape().ReplaceAllStringFunc(text, func(escape string) string {
		if code, err := strconv.ParseInt(strings.TrimSpace(escape[1:]), 16, 32); err == nil {
			return string(rune(code))
		}
		return strings.TrimPrefix(escape[1:], "\n")
	})
}
