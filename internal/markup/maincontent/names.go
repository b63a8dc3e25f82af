package maincontent

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A name is a tag, the value of an attribute such as class, or some other hint of an element's role.
type name struct {
	tokens         span
	marks          marks
	first          Token // of its first class
	near, anywhere float32
}

// readMarkup notes an element's names and marks.
func (p *Page) readMarkup(e *node) {
	e.names.start = int32(len(p.refs))
	known := len(p.names)
	e.path = (e.path ^ uint32(p.refer(e.source.Data).first)) * hashPrime
	e.own = marksOf(e.source, func(key, names string) marks {
		n := p.refer(names)
		if key == "class" {
			e.path = (e.path ^ uint32(n.first)) * hashPrime
		}
		return n.marks
	})
	p.markingNames += len(p.names) - known
	for i := range e.source.Attr {
		if hint := p.hintOf(e.source, &e.source.Attr[i]); hint != "" {
			p.refer(hint)
		}
	}
	e.names.end = int32(len(p.refs))
}

// hintOf returns what the lexicon may learn from an attribute that gives no marks, or "".
func (p *Page) hintOf(n *html.Node, a *html.Attribute) string {
	const longest = 40
	switch a.Key {
	case "class":
	case "href":
		if n.DataAtom == atom.A {
			return p.destination(a.Val)
		}
	case "role", "aria-label", "data-component", "data-type", "data-test", "data-test-id", "data-qa", "data-widget_type", "data-block-type", "slot", "rel":
		if len(a.Val) <= longest {
			return a.Val
		}
	case "itemtype":
		return a.Val[strings.LastIndexByte(a.Val, '/')+1:]
	case "aria-hidden":
		if a.Val == "true" {
			return a.Key
		}
	default:
		return strings.TrimPrefix(a.Key, "data-")
	}
	return ""
}

// destination names where a link leads: to another site, or to a folder of this one.
func (p *Page) destination(href string) string {
	if host, path := splitAddress(href); host != "" {
		if own, _ := splitAddress(p.declared.address); host != own {
			return "elsewhere"
		}
		href = path
	}
	if !strings.HasPrefix(href, "/") {
		return ""
	}
	folder, _, found := strings.Cut(href[1:], "/")
	if !found {
		return ""
	}
	return folder
}

// splitAddress returns no host for a relative address.
func splitAddress(address string) (host, path string) {
	if !strings.HasPrefix(address, "http") {
		return "", address
	}
	_, rest, _ := strings.Cut(address, "//")
	host, _, _ = strings.Cut(rest, "/")
	return host, rest[len(host):]
}

// refer adds a name to those of the element being read. Pages repeat their
// names, so each is worked out once.
func (p *Page) refer(text string) *name {
	i, ok := p.nameIndex[text]
	if !ok {
		first, _, _ := strings.Cut(text, " ")
		n := name{first: tokenOf(first)}
		n.tokens.start = int32(len(p.tokens))
		n.marks = marksOfNames(text, func(t Token) { p.tokens = append(p.tokens, t) })
		if int(n.tokens.start) == len(p.tokens) {
			p.tokens = append(p.tokens, n.first)
		}
		n.tokens.end = int32(len(p.tokens))
		i = int32(len(p.names))
		p.names = append(p.names, n)
		p.nameIndex[text] = i
	}
	p.refs = append(p.refs, i)
	return &p.names[i]
}
