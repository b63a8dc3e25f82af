package readable

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Kind is what an element is read as.
type Kind uint8

// The kinds.
const (
	Words Kind = iota
	Number
	Date
	Truth
)

// Stated returns the value that an element states in its attributes, for a
// program to read in place of its text. A number or a date may also be stated
// by the one element within it that holds all its digits.
func Stated(n *html.Node, kind Kind) (value string, ok bool) {
	if value, ok = ownValue(n, kind); ok || kind != Number && kind != Date {
		return strings.TrimSpace(value), ok
	}
	if c := n.FirstChild; c == nil || c == n.LastChild && c.Type == html.TextNode {
		return "", false
	}
	search := valueSearch{kind: kind}
	if !search.within(n) {
		return "", false
	}
	return strings.TrimSpace(search.value), search.value != ""
}

func ownValue(n *html.Node, kind Kind) (string, bool) {
	if len(n.Attr) == 0 && n.DataAtom != atom.Select {
		return "", false
	}
	switch n.Data {
	case "meta":
		return lookup(n, "content")
	case "link":
		if n.FirstChild == nil {
			return lookup(n, "href")
		}
	case "input":
		if kind == Truth && isTickBox(n) {
			return strconv.FormatBool(HasAttr(n, "checked")), true
		}
		return lookup(n, "value")
	case "select":
		if option := selectedOption(n); option != nil && kind != Words {
			return Text(option), true
		}
	case "data", "meter", "progress":
		if value, ok := lookup(n, "value"); ok && (kind != Words || n.FirstChild == nil) {
			return value, true
		}
	}
	if kind == Date {
		if moment := Attr(n, "datetime"); moment != "" {
			return moment, true
		}
		if title := Attr(n, "title"); n.DataAtom == atom.Abbr && suits(title, Date) {
			return title, true // as microformats write it
		}
	}
	// Microdata and RDFa allow content on any element.
	content := strings.TrimSpace(Attr(n, "content"))
	return content, content != "" && suits(content, kind) && (kind != Words || Text(n) == "")
}

// suits reports whether an attribute that may hold anything holds a value of this kind.
func suits(value string, kind Kind) bool {
	switch kind {
	case Number:
		return strings.ContainsAny(value, digits) && strings.Trim(value, digits+".,+- ") == "" && strings.LastIndexByte(value, '-') <= 0
	case Date:
		return len(value) >= len("2006-01-02") && strings.Trim(value[:4], digits) == "" && value[4] == '-'
	}
	return true
}

func isTickBox(input *html.Node) bool {
	kind := Attr(input, "type")
	return strings.EqualFold(kind, "checkbox") || strings.EqualFold(kind, "radio")
}

// selectedOption returns the option that a closed select shows.
func selectedOption(list *html.Node) (shown *html.Node) {
	for n := range list.Descendants() {
		if n.DataAtom == atom.Option && (HasAttr(n, "selected") || shown == nil) {
			shown = n
		}
	}
	return shown
}

// A valueSearch looks for the one element that shows a stated value.
type valueSearch struct {
	kind  Kind
	value string
}

// within reports false on finding a second such element, or digits outside one.
func (s *valueSearch) within(parent *html.Node) bool {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.TextNode && strings.ContainsAny(n.Data, digits) {
			return false
		}
		if n.Type != html.ElementNode || n.FirstChild == nil || IsUnread(n) || IsHidden(n) {
			continue
		}
		switch value, ok := ownValue(n, s.kind); {
		case ok && s.value != "", !ok && !s.within(n):
			return false
		case ok:
			s.value = value
		}
	}
	return true
}
