// Package literal writes a browser's tree as HTML that is read back as the same
// tree. Scripts can build what no markup gives, such as a link in a link or a
// div in a p, and HTML's parser would rearrange those.
//
// Literal HTML starts with a mark, and ends every element that is not void. Any
// other reader takes it for ordinary HTML.
package literal

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// mark carries the format's version, since caches and fixtures hold such pages.
const mark = "<!--trawl-rendered 1-->"

// Is reports whether text is literal HTML.
func Is(text string) bool { return strings.HasPrefix(text, mark) }

func isVoid(name string) bool {
	switch atom.Lookup([]byte(name)) {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img, atom.Input,
		atom.Keygen, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

// isCode reports whether an element's text is written as it is, with no escapes.
func isCode(name string) bool { return name == "script" || name == "style" }
