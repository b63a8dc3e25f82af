package seeds

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The most that is looked at to work out a file's layout.
const (
	sampleRows  = 200
	sampleLines = 100_000
	sampleBytes = 2 * maxRow
)

// A sample is the first rows of a file, as one separator would split them.
type sample struct {
	table    table
	rows     []row
	withURLs []row
	first    int // the index of the first row with a URL, or -1
}

func takeSample(text *lines, sep string, rows int) *sample {
	s := &sample{table: table{sep: sep}, first: -1}
	for i, size := 0, 0; len(s.rows) < rows && i < sampleLines && size < sampleBytes; {
		r, used := s.table.read(text, i)
		if used == 0 {
			break
		}
		for _, line := range text.ahead[i : i+used] {
			i, size = i+1, size+len(line)
		}
		if r.cells == nil {
			continue
		}
		if slices.ContainsFunc(r.cells, func(c string) bool { return urlScore(c) > notURL }) && !slices.ContainsFunc(r.cells, isDottedName) {
			s.withURLs = append(s.withURLs, r)
			if s.first < 0 {
				s.first = len(s.rows)
			}
		}
		s.rows = append(s.rows, r)
	}
	return s
}

// isDottedName reports whether a cell is a heading such as company.url, beside
// which company.name is no domain either.
func isDottedName(cell string) bool {
	return strings.HasSuffix(strings.ToLower(cell), ".url") && !strings.Contains(cell, "/")
}

// isMistypedURL reports whether a cell that is no URL was meant as one.
func isMistypedURL(cell string) bool {
	return !strings.Contains(cell, " ") && (strings.Contains(cell, "//") || strings.Contains(cell, ":/") || strings.HasPrefix(cell, "www."))
}

// above returns the rows that come before the first URL.
func (s *sample) above() []row {
	if s.first < 0 {
		return s.rows
	}
	return s.rows[:s.first]
}

// bestSplit returns the sample for the separator that makes the best table of the
// list, or the list itself if none does. A sheet is a file named as a table.
func bestSplit(list *sample, text *lines, sheet bool, opts FileOptions) (*sample, error) {
	best, bestScore, hasHeader := list, 0, false
	for _, sep := range []string{"\t", ";", ",", "|"} {
		s := takeSample(text, sep, sampleRows)
		split := len(slices.DeleteFunc(slices.Clone(s.withURLs), func(r row) bool { return len(r.cells) < 2 }))
		most := 2*split > len(s.withURLs)
		header := slices.ContainsFunc(s.above(), func(r row) bool {
			return len(r.cells) > 1 && (most || namesURLs(r.cells, opts))
		})
		score := split
		if header {
			score = len(s.withURLs) + split + 1
		}
		if (most || header) && score > bestScore {
			best, bestScore, hasHeader = s, score, header
		}
	}
	if best == list || hasHeader {
		return best, nil
	}
	if len(list.withURLs) >= len(best.withURLs) && slices.ContainsFunc(list.above(), func(r row) bool { return namesURLs(r.cells, opts) }) {
		return list, nil
	}
	return listOrTable(list, best, sheet, opts)
}

// listOrTable decides between a table with no header and a list whose URLs hold the
// separator, as https://maps.example/@51.5,-0.1 does.
func listOrTable(list, split *sample, sheet bool, opts FileOptions) (*sample, error) {
	if split.table.sep == "\t" || opts.Column != "" || len(opts.Keep) > 0 || len(list.withURLs) < len(split.withURLs) {
		return split, nil
	}
	inParameters, line := true, 0
	for _, r := range list.withURLs {
		before, after, found := strings.Cut(urlIn(r.cells[0]), split.table.sep)
		if !found {
			continue
		}
		if strings.Trim(after, split.table.sep) == "" || strings.ContainsAny(after, ` "`) || hasTextAfterURL(r.cells[0]) {
			return split, nil
		}
		inParameters = inParameters && (strings.Contains(before, "?") || strings.Contains(after, "="))
		line = r.line
	}
	switch {
	case inParameters && !sheet:
		return list, nil
	case !inParameters && sheet:
		return split, nil
	}
	return nil, fmt.Errorf(`line %d: the %q could be part of the URL or could end it; for a list, add a first line that says url; for a table, set FileOptions.Column to 1`, line, split.table.sep)
}

// findHeader looks for the header above the first URL, and returns the rows below it.
func (s *sample) findHeader(sheet bool, opts FileOptions) []row {
	at, best := -1, 0
	for i, r := range s.above() {
		named := namesURLs(r.cells, opts)
		score := 0
		switch {
		case !named && slices.ContainsFunc(r.cells, isMistypedURL): // a bad URL, to be reported, and so no header
		case s.table.sep != "":
			score = 2 * min(filled(r.cells), width(s.withURLs)+1)
			if named && filled(r.cells) > 1 || indexOf(r.cells, opts.Column) >= 0 {
				score += maxRow
			}
		case named:
			score = 2
		case sheet && i == 0 && !strings.ContainsAny(r.cells[0], ".:/"):
			score = 1
		}
		if score > best {
			at, best = i, score
		}
	}
	if at >= 0 {
		s.table.start = s.rows[at].line + 1
		// One filled cell above wider rows is a title.
		if filled(s.rows[at].cells) > 1 || len(s.rows[at].cells) >= width(s.withURLs) || best > maxRow {
			s.table.header = s.rows[at].cells
		}
	}
	return s.rows[at+1:]
}

// namesURLs reports whether a row has the name of the URL column: the one asked
// for, or a word or two such as "Company website".
func namesURLs(cells []string, opts FileOptions) bool {
	return indexOf(cells, opts.Column) >= 0 || slices.ContainsFunc(cells, func(c string) bool {
		words := strings.FieldsFunc(strings.ToLower(c), func(r rune) bool { return !unicode.IsLetter(r) })
		return len(words) <= 2 && (isDottedName(c) || !strings.ContainsAny(c, "./")) && slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc([]string{"url", "uri", "link", "href", "site", "domain", "host", "page", "address"},
				func(name string) bool { return strings.HasSuffix(word, name) || strings.HasSuffix(word, name+"s") })
		})
	})
}
