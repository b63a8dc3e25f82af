package main

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/width"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/row"
)

// A table is rows of printable cells. It stands in for text/tabwriter, which
// takes every character to be one column wide.
type table [][]string

func (t *table) add(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = printable(fmt.Sprint(cell))
	}
	*t = append(*t, texts)
}

// print aligns the cells, and gives the first row a style.
func (t table) print(w io.Writer, rowStyle style) {
	widths := map[int]int{}
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-displayWidth(cell)+2))
		}
		say(w, rowStyle, "%s", strings.TrimRight(line.String(), " "))
		rowStyle = unstyled
	}
}

// showItems writes the first few items, with a column for each field. A single
// item is written downwards instead.
func showItems(w io.Writer, items []components.Record) {
	const shown, pageWidth, leastWidth = 5, 120, 14
	cut := func(text string, columns int) string { return shorten(printable(readable.Fold(text)), columns) }
	if len(items) == 1 {
		var t table
		for _, f := range items[0] {
			t.add(cut(f.Name, pageWidth-2*leastWidth), cut(row.Text(f), pageWidth-2*leastWidth))
		}
		t.print(w, unstyled)
		return
	}
	t := make(table, 1+min(len(items), shown))
	for _, column := range items[0] {
		columnWidth := max(pageWidth/len(items[0]), leastWidth)
		t[0] = append(t[0], cut(column.Name, columnWidth))
		for i := 1; i < len(t); i++ {
			f, _ := row.Lookup(items[i-1], column.Name)
			t[i] = append(t[i], cut(row.Text(f), columnWidth))
		}
	}
	t.print(w, bold)
	if len(items) > shown {
		say(w, faint, "… %d in all", len(items))
	}
}

// displayWidth returns how many of a terminal's columns a text takes.
func displayWidth(text string) (columns int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
		columns++
	}
	return columns
}
