package content

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/web/weburl"
)

// maxDepth is where markup gives way to plain text: the converter's time grows
// with the square of the depth.
const maxDepth = 100

var markdownConverter = sync.OnceValue(func() *converter.Converter {
	return converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithListEndComment(false),
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
		),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
})

func markdown(resp *components.Response, doc *html.Node) (any, error) {
	if isPlain(resp) {
		return text(resp, doc)
	}
	root := mainContent(doc, true)
	if err := (&markdownCleaner{resp, dom.NewBudget(len(resp.Body))}).children(root, 0, false); err != nil {
		return nil, err
	}
	out, err := markdownConverter().ConvertNode(root)
	if err != nil {
		return nil, fmt.Errorf("write Markdown: %w", err)
	}
	return singleBreaks(string(out)), nil
}

// singleBreaks folds the run of line breaks between two blocks of a table's cell.
func singleBreaks(markdown string) string {
	const br = "<br />"
	var b strings.Builder
	for line := range strings.Lines(markdown) {
		for strings.HasPrefix(line, "| ") && strings.Contains(line, br+br) {
			line = strings.ReplaceAll(line, br+br, br)
		}
		b.WriteString(line)
	}
	return b.String()
}

// A markdownCleaner rewrites a copy of the content into what Markdown can say.
type markdownCleaner struct {
	resp   *components.Response
	budget *dom.Budget
}

func (t *markdownCleaner) children(parent *html.Node, depth int, inTable bool) error {
	for n := range parent.ChildNodes() {
		if n.Type != html.ElementNode {
			continue
		}
		isTable := n.DataAtom == atom.Table && !inTable && !dom.IsLayout(n)
		switch {
		case depth == maxDepth:
			*n = html.Node{Type: html.TextNode, Data: " " + readable.Text(n) + " ", Parent: parent, PrevSibling: n.PrevSibling, NextSibling: n.NextSibling}
		case n.DataAtom == atom.A:
			n.Attr = []html.Attribute{{Key: "href", Val: t.address(dom.Attr(n, "href"))}}
		case n.DataAtom == atom.Img:
			src := cmp.Or(t.address(dom.Attr(n, "data-src")), t.address(dom.Attr(n, "src")))
			n.Attr = []html.Attribute{{Key: "src", Val: src}, {Key: "alt", Val: dom.Attr(n, "alt")}}
		case inTable && n.DataAtom == atom.Pre:
			rename(n, atom.Code)
		case n.DataAtom == atom.Table && !isTable,
			inTable && (isHeading(n) || among(n.DataAtom, atom.Ul, atom.Ol, atom.Li, atom.Hr, atom.Blockquote)):
			rename(n, atom.Div) // the converter gives up on a table that holds any of these
		}
		if err := t.children(n, depth+1, inTable || isTable); err != nil {
			return err
		}
		if isTable {
			if err := t.removeSpans(n); err != nil {
				return err
			}
		}
	}
	return nil
}

// address makes a link absolute, or empty if following it would run a script.
func (t *markdownCleaner) address(href string) string {
	url, err := t.resp.Resolve(href)
	scheme, _, _ := strings.Cut(url, ":")
	if href == "" || err != nil || !among(scheme, "http", "https", "ftp", "mailto", "tel") {
		return ""
	}
	return weburl.Redact(url)
}

// removeSpans rebuilds a table with no spans, which the converter neither bounds
// nor always places right. A spanning cell's text is repeated.
func (t *markdownCleaner) removeSpans(n *html.Node) error {
	grid, err := dom.Spread(n, t.budget)
	if err != nil {
		return err
	}
	for _, c := range slices.Collect(n.ChildNodes()) {
		if c.DataAtom != atom.Caption {
			n.RemoveChild(c)
		}
	}
	body := appendElement(n, atom.Tbody)
	for i, row := range grid.Rows {
		tr, name := appendElement(body, atom.Tr), atom.Td
		if i == 0 && grid.Headers > 0 {
			name = atom.Th
		}
		for _, slot := range row {
			if slot.Cell == nil || slot.Cell.Parent.Parent == body {
				appendElement(tr, name).AppendChild(&html.Node{Type: html.TextNode, Data: slot.Text})
				continue
			}
			slot.Cell.Parent.RemoveChild(slot.Cell)
			slot.Cell.Attr = nil
			rename(slot.Cell, name)
			tr.AppendChild(slot.Cell)
			flatten(slot.Cell)
		}
	}
	return nil
}

// flatten leaves no rows or cells of an inner table for the converter to count.
func flatten(cell *html.Node) {
	for n := range cell.Descendants() {
		if among(n.DataAtom, atom.Thead, atom.Tr, atom.Td, atom.Th, atom.Caption) {
			rename(n, atom.Div)
		}
	}
}

func rename(n *html.Node, name atom.Atom) { n.DataAtom, n.Data = name, name.String() }

func appendElement(parent *html.Node, name atom.Atom) *html.Node {
	n := &html.Node{Type: html.ElementNode}
	rename(n, name)
	parent.AppendChild(n)
	return n
}
