package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// TreeThrough returns a tree that is the same as the document's from its start
// through the last element with one of the names. It may end anywhere after that.
func (p *Page) TreeThrough(names []string) (*html.Node, error) {
	if p.tree.Load() == nil {
		text := p.Text()
		// Past half, too much would be lost if the whole were needed after all.
		if root := opening(text, names, len(text)/2); root != nil {
			return root, nil
		}
	}
	return p.Tree()
}

// opening parses text as far as the last tag with one of the names. It returns
// nil if that lies beyond limit, or if what follows could change the result.
func opening(text string, names []string, limit int) *html.Node {
	end := lastTagEnd(text, names, limit)
	if end < 0 {
		return nil
	}
	// The comment lands where the parser would go on, so the elements around it
	// are those still open.
	root, err := parse(text[:end] + "<!--" + marker() + "-->")
	if err != nil {
		return nil
	}
	last := root
	for last.LastChild != nil {
		last = last.LastChild
	}
	if last.Type != html.CommentNode || last.Data != marker() {
		return nil
	}
	inBody := false
	for open := range last.Ancestors() {
		if open.Namespace != "" || isFormatting(open.DataAtom) || rearranges(open.DataAtom) || hasName(names, open.Data) {
			return nil
		}
		inBody = inBody || open.DataAtom == atom.Body
	}
	if !inBody {
		return nil
	}
	last.Parent.RemoveChild(last)
	return root
}

// lastTagEnd returns the end of the last thing that looks like a tag with one of
// the names, or like one that changes the html or body element. It is negative
// if there is none, or one past limit, or if such elements need no tag.
func lastTagEnd(text string, names []string, limit int) int {
	var initials [256]bool
	initials['h'], initials['b'], initials['f'] = true, true, true
	for _, name := range names {
		if a := atom.Lookup([]byte(strings.ToLower(name))); name == "" || isFormatting(a) || isImplied(a) {
			return -1
		}
		initials[name[0]|0x20] = true
	}
	last := -1
	for i := 0; last <= limit; {
		n := strings.IndexByte(text[i:], '<')
		if i += n + 1; n < 0 || i+1 >= len(text) {
			break
		}
		closing := text[i] == '/'
		if closing {
			i++
		}
		if !initials[text[i]|0x20] {
			continue
		}
		const longestName = 64
		name := text[i:nameEnd(text[:min(len(text), i+longestName)], i)]
		if len(name) == longestName {
			return -1
		}
		if hasName(names, name) || !closing && hasName([]string{"html", "body", "frameset"}, name) {
			last = i
		}
	}
	if last < 0 || last > limit {
		return -1
	}
	n := strings.IndexByte(text[last:], '>')
	if n < 0 {
		return -1
	}
	return last + n + 1
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return len(n) == len(name) && strings.EqualFold(n, name) })
}

// isFormatting reports whether the parser reopens such an element, and moves
// what is in it, when its end tag is out of place.
func isFormatting(name atom.Atom) bool {
	switch name {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr,
		atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

// isImplied reports whether the parser makes such an element without its start tag.
func isImplied(name atom.Atom) bool {
	switch name {
	case atom.Html, atom.Head, atom.Body, atom.Table, atom.Tbody, atom.Tr, atom.Colgroup, atom.P, atom.Br, atom.Img:
		return true
	}
	return false
}

// rearranges reports whether what comes within such an element may be put before its end.
func rearranges(name atom.Atom) bool {
	return name == atom.Table || name == atom.Template || name == atom.Select
}
