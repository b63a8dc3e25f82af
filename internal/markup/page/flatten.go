package page

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxNesting is the most elements that a page may have open at once.
const maxNesting = 20_000

// The parser allows 512 open elements. It may open four, as in table, tbody, tr
// and td, for each one that is counted here.
const (
	keptDepth = 64  // nesting up to here is left alone
	maxDepth  = 120 // nesting never goes past here
)

// flatten rewrites a page that is too deep for the parser, keeping every element
// and all text, as browsers do. Such depth comes from a template that forgets an
// end tag, so a deep element ends where the next of its name and class begins:
// each repetition keeps its own content.
func flatten(text string) (string, error) {
	f := flattener{count: map[string]int{}}
	f.out.Grow(len(text))
	z := newTokenizer(text)
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		source := text[:len(z.Raw())]
		text = text[len(source):]
		switch t := z.Token(); {
		case kind == html.EndTagToken && f.count[t.Data] > 0:
			f.end(t.Data)
			continue
		case kind == html.StartTagToken, kind == html.SelfClosingTagToken && f.count["svg"]+f.count["math"] == 0:
			if nests(t.DataAtom) {
				f.start(opened{t.Data, (&tag{attrs: t.Attr}).attr("class")})
			}
		}
		if len(f.source) > maxNesting {
			return "", fmt.Errorf("the page is past the nesting limit of %d open elements", maxNesting)
		}
		f.out.WriteString(source)
	}
	if errors.Is(z.Err(), errAttrLimit) {
		return "", errAttrLimit
	}
	return f.out.String(), nil
}

type opened struct{ name, class string }

type flattener struct {
	out    strings.Builder
	source []opened       // the elements open in the source
	count  map[string]int // of those, by name
	output []int          // which of those are still open in the output
}

func (f *flattener) start(e opened) {
	if len(f.output) > keptDepth {
		if repeat := slices.IndexFunc(f.output[keptDepth:], func(i int) bool { return f.source[i] == e }); repeat >= 0 {
			f.closeFrom(f.output[keptDepth+repeat])
		} else if len(f.output) == maxDepth {
			f.closeFrom(f.output[keptDepth])
		}
	}
	f.output = append(f.output, len(f.source))
	f.source = append(f.source, e)
	f.count[e.name]++
}

// end closes the innermost element of a name, and those inside it.
func (f *flattener) end(name string) {
	for i := len(f.source) - 1; ; i-- {
		f.count[f.source[i].name]--
		if f.source[i].name == name {
			f.closeFrom(i)
			f.source = f.source[:i]
			return
		}
	}
}

// closeFrom writes the end tags that source[i:] still lack.
func (f *flattener) closeFrom(i int) {
	for last := len(f.output) - 1; last >= 0 && f.output[last] >= i; last-- {
		f.out.WriteString("</" + f.source[f.output[last]].name + ">")
		f.output = f.output[:last]
	}
}

// nests is false for the elements that are empty, or that the parser ends itself.
func nests(name atom.Atom) bool {
	switch name {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img, atom.Input,
		atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr,
		atom.Html, atom.Head, atom.Body, atom.A, atom.P, atom.Li, atom.Dt, atom.Dd, atom.Option,
		atom.Caption, atom.Colgroup, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		return false
	}
	return true
}
