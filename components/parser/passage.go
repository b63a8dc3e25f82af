package parser

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
)

// isPassage reports whether the type keeps the blocks of a text apart.
func (t valueType) isPassage() bool { return t == typeLines || t == typeMarkdown }

// holdsMarkup finds a tag or an entity.
var holdsMarkup = lazy.Regexp(`</\w+>|<(?i:br|p|img)\b[^<>]*>|&#?\w+;`)

// text returns what a match holds for a field.
func (pg *page) text(f *field, m match) (string, error) {
	if !f.typ.isPassage() {
		return m.text(f.typ), nil
	}
	n := m.node.Element()
	if n == nil || n.Namespace == xmltree.Namespace {
		// APIs and feeds give a passage as a string, of HTML or of plain text.
		text := m.text(typeText)
		isMarkup := (m.isData() || n != nil) && holdsMarkup().MatchString(text)
		switch {
		case isMarkup:
			var err error
			if n, err = (&components.Response{Body: []byte("\ufeff" + text)}).HTML(); err != nil {
				return "", err
			}
		case f.typ == typeLines:
			return strings.TrimSpace(text), nil
		default:
			n = &html.Node{Type: html.TextNode, Data: text}
		}
	}
	if f.typ == typeLines {
		return readable.Lines(n), nil
	}
	return pg.model.opts.Extract["markdown"].OfNode(pg.resp, n)
}
