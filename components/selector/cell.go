package selector

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A selector that starts with :cell() starts from the cell that a row has in one of
// its table's columns, which may reach down from a row above.

var (
	cellStart = lazy.Regexp(`^:cell\((_+)\)(?:$|::|\s*>|\s+[^\s+~])`)
	errCell   = errors.New(`:cell() needs a column from 1 to 1000 or a header in quotes, must stand alone at the start, and be the same after each comma`)
)

// A column is one of a table's, by its number or else by its header. The zero value is none.
type column struct {
	number int
	header string // as headerKey gives it
}

// cutCell takes a leading :cell() off a selector.
func cutCell(p piece) (c column, rest piece) {
	m := cellStart().FindStringSubmatchIndex(p.masked)
	if m == nil {
		return c, p
	}
	argument := strings.TrimSpace(p.text[m[2]:m[3]])
	if strings.HasPrefix(argument, `"`) || strings.HasPrefix(argument, "'") {
		c.header = headerKey(unescapeCSS(argument))
	} else if n, err := strconv.Atoi(argument); err == nil && 1 <= n && n <= readable.MaxColspan {
		c.number = n
	}
	if c == (column{}) {
		return c, p
	}
	return c, pieceOf(":scope"+p.from(m[3]+len(")")).text, CSS)
}

// headerKey returns a header's letters and digits in lower case, and so without an arrow that shows its order.
func headerKey(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// numberIn returns the column's number in a table, or 0 if that has no such header. A
// header is a th in one of the first few rows, or any cell of the first.
func (c column) numberIn(table *html.Node) int {
	const mostRows = 4
	if c.header == "" || table == nil {
		return c.number
	}
	rows := 0
	for section := range table.ChildNodes() {
		for _, slots := range readable.Slots(section, readable.MaxColspan) {
			for i, cell := range slots {
				canHead := cell != nil && (rows == 0 || cell.DataAtom == atom.Th || section.DataAtom == atom.Thead)
				if canHead && (i == 0 || cell != slots[i-1]) && headerKey(readable.Text(cell)) == c.header {
					return i + 1
				}
			}
			if rows++; rows == mostRows {
				return 0
			}
		}
	}
	return 0
}

// A sectionColumn is a column within one section of a table, such as its tbody.
type sectionColumn struct {
	section *html.Node
	column
}

// cellOf returns a row's cell in a column, or nil. A cell that spans columns is in the first of them.
func (d *documentCache) cellOf(row *html.Node, c column) *html.Node {
	if row.Parent == nil {
		return nil
	}
	key := sectionColumn{row.Parent, c}
	if d.cells[key] == nil {
		if d.cells == nil {
			d.cells = map[sectionColumn]map[*html.Node]*html.Node{}
		}
		d.cells[key] = cellsByRow(row.Parent, c.numberIn(row.Parent.Parent))
	}
	return d.cells[key][row]
}

func cellsByRow(section *html.Node, number int) map[*html.Node]*html.Node {
	cells := map[*html.Node]*html.Node{}
	for row, slots := range readable.Slots(section, number) {
		if number > 0 && len(slots) == number && (number == 1 || slots[number-1] != slots[number-2]) {
			cells[row] = slots[number-1]
		}
	}
	return cells
}
