package markdown

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

func (c *converter) table(n *html.Node) {
	if dom.IsLayout(n) {
		c.children(n)
		return
	}
	if isNumberedCode(n) {
		c.codeBlock(n, numberedCode(n))
		return
	}
	grid, err := dom.Spread(n, c.budget)
	if c.err = cmp.Or(c.err, err); err != nil {
		return
	}
	if len(grid.Rows) == 0 || grid.Headers == 0 && isFrame(n, grid) {
		c.children(n)
		return
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			c.block(child)
		}
	}
	c.grid(grid)
}

// isFrame reports whether a table without a header only frames what is in it:
// one cell, or sections of the page.
func isFrame(table *html.Node, grid dom.Grid) bool {
	filled := 0
	for _, slot := range grid.Rows[0] {
		if slot.Text != "" {
			filled++
		}
	}
	if len(grid.Rows) == 1 && filled <= 1 {
		return true
	}
	for n := table; n != nil; n = dom.Next(n, table) {
		switch n.DataAtom {
		case atom.Th:
			return false
		case atom.H1, atom.H2, atom.H3, atom.Pre:
			return true
		}
	}
	return false
}

// grid writes a table's rows. Markdown has no spans, so a spanning cell's text
// is repeated, and exactly one header row, which is blank if the table has none.
func (c *converter) grid(grid dom.Grid) {
	d, width := &c.doc, len(grid.Rows[0])
	rows := grid.Rows
	if grid.Headers == 0 {
		rows = append([][]dom.Slot{make([]dom.Slot, width)}, rows...)
	}
	written := map[*html.Node]bool{} // the cells that span
	d.tight = false
	d.startBlock()
	for i, row := range rows {
		if i > 0 {
			d.startLine()
		}
		d.out = append(d.out, '|')
		for _, slot := range row {
			if slot.Cell == nil || written[slot.Cell] {
				c.line.text(slot.Text)
				d.cell(c.line.finish())
				continue
			}
			if readable.Attr(slot.Cell, "colspan") != "" || readable.Attr(slot.Cell, "rowspan") != "" {
				written[slot.Cell] = true
			}
			d.cell(c.inline(slot.Cell, inCell))
		}
		if i == 0 {
			d.startLine()
			d.out = append(d.out, "|"+strings.Repeat("---|", width)...)
		}
	}
}

func (d *document) cell(text []byte) {
	d.out = append(d.out, ' ')
	for _, c := range text {
		switch c {
		case '|':
			d.out = append(d.out, `\|`...)
		case '\n':
			d.out = append(d.out, "<br />"...)
		default:
			d.out = append(d.out, c)
		}
	}
	d.out = append(d.out, " |"...)
}
