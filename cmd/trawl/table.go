package main

import (
	"io"
	"strings"

	"golang.org/x/text/width"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/row"
)

// showTable writes the first few items, with a column for each field. A single
// item is written downwards instead.
func showTable(w io.Writer, items []components.Record) {
	const shown, pageWidth, leastWidth = 5, 120, 14
	if len(items) == 1 {
		var rows [][]string
		for _, f := range items[0] {
			rows = append(rows, []string{f.Name, row.Text(f)})
		}
		showRows(w, rows, pageWidth-2*leastWidth, unstyled)
		return
	}
	rows := [][]string{nil}
	for _, f := range items[0] {
		rows[0] = append(rows[0], f.Name)
	}
	for _, item := range items[:min(len(items), shown)] {
		var cells []string
		for _, name := range rows[0] {
			for _, f := range item {
				if f.Name == name {
					cells = append(cells, row.Text(f))
				}
			}
		}
		rows = append(rows, cells)
	}
	showRows(w, rows, max(pageWidth/max(len(rows[0]), 1), leastWidth), bold)
	if len(items) > shown {
		say(w, faint, "… %d in all", len(items))
	}
}

// showRows aligns cells, which it cuts to so many columns.
func showRows(w io.Writer, rows [][]string, columns int, first style) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = shorten(printable(readable.Fold(cell)), columns)
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-displayWidth(cell)+2))
		}
		if n > 0 {
			first = unstyled
		}
		say(w, first, "%s", strings.TrimRight(line.String(), " "))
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
