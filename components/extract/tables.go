package extract

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/readable"
)

// Tables returns the rows of the page's tables, in order, as text.
//
// Columns are named by the table's header rows, or else column_1, column_2 and
// so on. A cell that spans rows or columns is repeated in each, and an empty
// one is nil. Tables that only lay out the page are left out. It is an error
// if spans blow the rows up beyond 4 MiB plus 32 times the size of the page.
func Tables(resp *components.Response) ([]components.Record, error) {
	all, err := tables(resp)
	return slices.Concat(all...), err
}

func allTables(resp *components.Response) (any, error) {
	all, err := tables(resp)
	if len(all) == 0 {
		return nil, err
	}
	list := make([][]json.RawMessage, len(all))
	for i, rows := range all {
		for _, row := range rows {
			list[i] = append(list[i], rowJSON(row))
		}
	}
	return rawJSON(list)
}

// rowJSON writes a row as an object that keeps the order of the columns.
func rowJSON(row components.Record) (object json.RawMessage) {
	for _, f := range row {
		pair, _ := rawJSON(map[string]any{f.Name: f.Value}) // text always encodes
		object = append(append(object, ','), pair[1:len(pair)-1]...)
	}
	object[0] = '{'
	return append(object, '}')
}

var errSpans = errors.New("the page's tables span too many rows and columns to spread out; pick their cells with a selector")

// A budget is the bytes that a page's rows may still take.
type budget int

func (b *budget) spend(text string) bool {
	const perCell = 24
	*b -= budget(perCell + len(text))
	return *b >= 0
}

func tables(resp *components.Response) (all [][]components.Record, err error) {
	doc, err := resp.HTML()
	if err != nil {
		return nil, err
	}
	left := budget(4<<20 + 32*len(resp.Body))
	for table := range dom.All(doc, atom.Table) {
		if dom.IsLayout(table) {
			continue
		}
		g := grid{left: &left}
		for section := range table.ChildNodes() {
			g.addSection(section)
		}
		if rows := g.records(); left < 0 {
			return nil, errSpans
		} else if len(rows) > 0 {
			all = append(all, rows)
		}
	}
	return all, nil
}

// A grid is a table with its spans spread out.
type grid struct {
	head, body [][]string
	width      int
	left       *budget
}

// A span is a cell that reaches into the rows below.
type span struct {
	text string
	rows int
}

func (g *grid) addSection(section *html.Node) {
	var above []span
	for tr := range section.ChildNodes() {
		if tr.DataAtom != atom.Tr || *g.left < 0 {
			continue
		}
		var headers bool
		above, headers = g.place(tr, above)
		row := make([]string, len(above))
		for i := range above {
			if above[i].rows > 0 {
				row[i] = above[i].text
				above[i].rows--
			}
			g.left.spend(row[i])
		}
		switch {
		case !slices.ContainsFunc(row, func(s string) bool { return s != "" }):
			continue
		case len(g.body) == 0 && (headers || section.DataAtom == atom.Thead):
			g.head = append(g.head, row)
		default:
			g.body = append(g.body, row)
		}
		g.width = max(g.width, len(row))
	}
}

// place puts a row's cells into the columns that no span from above holds, and
// reports whether all that have text are header cells.
func (g *grid) place(tr *html.Node, columns []span) (_ []span, headers bool) {
	const maxColspan, maxRowspan = 1000, 65534 // as in browsers
	headers = true
	at := 0
	for cell := range tr.ChildNodes() {
		if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
			continue
		}
		s := span{readable.Text(cell), spanOf(cell, "rowspan", maxRowspan)}
		if s.rows == 0 {
			s.rows = maxRowspan // to the end of the section
		}
		headers = headers && (cell.DataAtom == atom.Th || s.text == "")
		for at < len(columns) && columns[at].rows > 0 {
			at++
		}
		for range max(spanOf(cell, "colspan", maxColspan), 1) {
			if at == len(columns) {
				if !g.left.spend("") {
					return nil, false
				}
				columns = append(columns, span{})
			}
			columns[at] = s
			at++
		}
	}
	return columns, headers
}

func spanOf(cell *html.Node, attr string, most int) int {
	if value := dom.Attr(cell, attr); value != "" {
		if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && n >= 0 {
			return min(n, most)
		}
	}
	return 1
}

func (g *grid) records() []components.Record {
	if *g.left < 0 {
		return nil
	}
	if len(g.body) == 0 && len(g.head) > 1 { // every cell is marked as a header
		g.head, g.body = g.head[:1], g.head[1:]
	}
	names := g.names()
	records := make([]components.Record, len(g.body))
	for i, row := range g.body {
		records[i] = make(components.Record, len(names))
		for j, name := range names {
			if !g.left.spend(name) {
				return nil
			}
			records[i][j] = components.Field{Name: name, Kind: components.Text}
			if j < len(row) && row[j] != "" {
				records[i][j].Value = row[j]
			}
		}
	}
	return records
}

// names joins each column's headers from the top down, and numbers repeats.
func (g *grid) names() []string {
	parts := make([][]string, g.width)
	for i, row := range g.head {
		if i < len(g.head)-1 && len(row) > 1 && len(slices.Compact(slices.Clone(row))) == 1 {
			continue // a title across the whole table
		}
		for j, text := range row {
			if text != "" {
				parts[j] = append(parts[j], text)
			}
		}
	}
	names := make([]string, g.width)
	uses := map[string]int{}
	for j := range names {
		name := strings.Join(slices.Compact(parts[j]), " ")
		if name == "" {
			name = "column_" + strconv.Itoa(j+1)
		}
		for base := name; uses[name] > 0; {
			uses[base]++
			name = base + "_" + strconv.Itoa(uses[base])
		}
		uses[name]++
		names[j] = name
	}
	return names
}
