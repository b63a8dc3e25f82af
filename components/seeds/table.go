package seeds

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trawl/trawl/internal/web/weburl"
)

// A table is how a file of URLs is laid out. A list is a table with no separator.
type table struct {
	sep      string
	header   []string // nil if there is none
	start    int      // the number of the first line below the header
	column   int      // of the URLs
	keep     map[string]int
	numbered bool // the first column counts the rows
}

// rows yields the rows below the header, and uses up the text.
func (t *table) rows(text *lines) iter.Seq[row] {
	return func(yield func(row) bool) {
		for {
			r, used := t.read(text, 0)
			if used == 0 {
				return
			}
			text.drop(used)
			if r.cells != nil && r.line >= t.start && !yield(r) {
				return
			}
		}
	}
}

type row struct {
	line  int
	cells []string
}

// read returns the row at i, with no cells if it is blank or a comment, and how
// many lines it took: none at the end.
func (t *table) read(text *lines, i int) (row, int) {
	line, ok := text.peek(i)
	if !ok {
		return row{}, 0
	}
	if line = trim(line); strings.Trim(line, ",;\t ") == "" || strings.HasPrefix(line, "```") || t.isComment(line) {
		return row{}, 1
	}
	cells, used := text.row(i, t.sep)
	if filled(cells) == 0 {
		cells = nil
	}
	return row{text.number(i), cells}, used
}

// isComment tells a comment from a row whose first cell is "#" or "#12".
func (t *table) isComment(line string) bool {
	rest, ok := strings.CutPrefix(line, "#")
	if !ok || t.sep == "" || rest == "" || !strings.Contains(rest, t.sep) {
		return ok
	}
	return !strings.HasPrefix(rest, t.sep) && (t.numbered || !unicode.IsDigit(rune(rest[0])))
}

// detectTable works out the layout from the first rows, which it leaves unread. It
// returns no table for a text without rows.
func detectTable(text *lines, name string, live bool, opts FileOptions) (*table, error) {
	// Someone typing, or a slow program, should not wait for a sample to fill.
	if live && opts.Column == "" && len(opts.Keep) == 0 {
		if s := takeSample(text, "", 1); s.first == 0 && len(s.rows) == 1 && !strings.ContainsAny(s.rows[0].cells[0], "\t,;|") {
			return &s.table, nil
		}
	}
	s := takeSample(text, "", sampleRows)
	switch first, _ := text.peek(0); {
	case strings.HasPrefix(first, "PK\x03\x04"), strings.HasPrefix(first, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("this is a workbook or an archive, not text; save the sheet as CSV")
	case strings.HasPrefix(first, "%PDF-"), strings.HasPrefix(first, `{\rtf`), strings.HasPrefix(first, "\x1f\x8b"),
		strings.HasPrefix(first, "\x89PNG"), strings.Contains(first, "\x00"):
		return nil, errors.New("this is not plain text; unpack it, or save it as text or CSV in UTF-8")
	}
	sheet := slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(name)))
	s, err := bestSplit(s, text, sheet, opts)
	if err != nil || len(s.rows) == 0 {
		return nil, cmp.Or(err, text.err)
	}
	if s.first < 0 && opts.Column == "" {
		return nil, cmp.Or(text.err, fmt.Errorf("found no URL down to line %d (it begins %s); write one URL a line, or name a table's column with FileOptions.Column",
			s.rows[len(s.rows)-1].line, quote(s.rows[0].cells[0])))
	}
	body := s.findHeader(sheet, opts)
	s.table.numbered = slices.ContainsFunc(body, func(r row) bool { _, err := strconv.Atoi(r.cells[0]); return err == nil })
	return &s.table, s.table.findColumns(body, opts)
}

// findColumns finds the column of URLs, and those to keep.
func (t *table) findColumns(body []row, opts FileOptions) (err error) {
	if opts.Column != "" {
		t.column, err = t.named(opts.Column, body)
	} else {
		t.column, err = t.urlColumn(body)
	}
	t.keep = map[string]int{}
	for _, name := range opts.Keep {
		if err == nil {
			t.keep[name], err = t.named(name, body)
		}
	}
	return err
}

func (t *table) named(name string, body []row) (int, error) {
	if i := indexOf(t.header, name); i >= 0 {
		if again := indexOf(t.header[i+1:], name); again >= 0 {
			return 0, fmt.Errorf("columns %d and %d are both called %q; give the number instead", i+1, i+again+2, name)
		}
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= max(len(t.header), width(body)) {
		return n - 1, nil
	}
	if t.header == nil {
		return 0, fmt.Errorf("no column %q, and no header above the URLs; add one, or give the column's number", name)
	}
	return 0, fmt.Errorf("no column %q; the header has %.60q", name, t.header)
}

// urlColumn returns the one column that is more like URLs than any other.
func (t *table) urlColumn(body []row) (int, error) {
	var best []int
	var bestRank int
	for i := range width(body) {
		var cells, urls, sure int
		for _, r := range body {
			if text := cell(r.cells, i); text != "" {
				like := urlScore(text)
				cells, urls, sure = cells+1, urls+min(like, maybeURL), sure+like/surelyURL
			}
		}
		rank := min(urls, 1) + min(sure, 1)
		if sure > 0 && 2*urls >= cells {
			rank++
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, i)
		}
	}
	if len(best) == 1 {
		return best[0], nil
	}
	var names []string
	for _, i := range best[:min(len(best), 10)] {
		names = append(names, quote(cmp.Or(cell(t.header, i), strconv.Itoa(i+1))))
	}
	return 0, fmt.Errorf("the URLs could be in column %s; choose one with FileOptions.Column", strings.Join(names, " or "))
}

// How much a cell is like a URL.
const (
	notURL    = iota
	maybeURL  // as jane.doe is
	surelyURL // it has a scheme, a port, an address or a known ending
)

func urlScore(cell string) int {
	u, bare, err := weburl.ParseTyped(urlIn(cell))
	switch {
	case err != nil:
		return notURL
	case bare && !u.HasKnownHost():
		return maybeURL
	}
	return surelyURL
}

func cell(cells []string, i int) string {
	if i < len(cells) {
		return cells[i]
	}
	return ""
}

func filled(cells []string) (n int) {
	for _, c := range cells {
		n += min(len(c), 1)
	}
	return n
}

func width(rows []row) (n int) {
	for _, r := range rows {
		n = max(n, len(r.cells))
	}
	return n
}

// indexOf finds a name in a header, whatever its letter case and spacing.
func indexOf(header []string, name string) int {
	fold := func(s string) string { return strings.Join(strings.Fields(strings.ReplaceAll(s, "_", " ")), " ") }
	name = fold(name)
	return slices.IndexFunc(header, func(c string) bool { return name != "" && strings.EqualFold(fold(c), name) })
}
