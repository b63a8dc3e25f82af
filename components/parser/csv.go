package parser

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/naming"
)

// csvRows reads a table whose first line names its columns. An empty cell is nil.
func csvRows(resp *components.Response) ([]components.Record, error) {
	lines, err := csvLines(resp.Text())
	if err != nil {
		return nil, fmt.Errorf("not valid CSV: %w", err)
	}
	if len(lines) == 0 {
		return nil, nil
	}
	header, names := lines[0], naming.Columns{}
	for i, name := range header {
		header[i] = names.Next(strings.TrimSpace(name))
	}
	rows := make([]components.Record, 0, len(lines)-1)
	for n, cells := range lines[1:] {
		// Filling out very short rows could take memory out of all proportion.
		tooFew := len(header) > 64+8*len(cells)
		if tooFew || len(cells) > len(header) && strings.Join(cells[len(header):], "") != "" {
			return nil, fmt.Errorf("not valid CSV: row %d has %d cells, but the first line names %d columns", n+1, len(cells), len(header))
		}
		row := make(components.Record, len(header))
		for i, name := range header {
			row[i] = components.Field{Name: name, Kind: components.Text}
			if i < len(cells) && cells[i] != "" {
				row[i].Value = cells[i]
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// csvLines splits a text into cells, and leaves out blank lines.
func csvLines(text string) ([][]string, error) {
	if start := strings.ToLower(strings.TrimSpace(text[:min(len(text), 64)])); strings.HasPrefix(start, "<!doctype") || strings.HasPrefix(start, "<html") {
		return nil, errors.New("it is a web page; for a page's tables, use rows:table")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // as Excel for the Mac writes
	}
	candidates := ",;\t"
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "sep=") { // a hint for Excel
		text, candidates = rest, strings.TrimSuffix(first[len("sep="):], "\r")
	}
	comma := csvSeparator(text, candidates)
	lines, err := csvReader(text, comma, false).ReadAll()
	if errors.Is(err, csv.ErrBareQuote) {
		// Lazy quoting forgives an inch mark, but after a quoted cell that is
		// not closed it would take the following rows for part of that cell.
		for strict := csvReader(text, comma, false); err == nil || errors.Is(err, csv.ErrBareQuote); {
			_, err = strict.Read()
		}
		if errors.Is(err, io.EOF) {
			lines, err = csvReader(text, comma, true).ReadAll()
		}
	}
	return slices.DeleteFunc(lines, func(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }), err
}

// csvSeparator returns the candidate that splits the first two lines alike into
// the most cells, or else the one that the first line has most of.
func csvSeparator(text, candidates string) rune {
	best, most, bestAlike := ',', 0, false
	for _, c := range candidates {
		r := csvReader(text, c, true)
		header, _ := r.Read()
		row, _ := r.Read()
		alike := len(header) > 1 && len(row) == len(header)
		if alike && !bestAlike || alike == bestAlike && len(header) > most {
			best, most, bestAlike = c, len(header), alike
		}
	}
	return best
}

func csvReader(text string, comma rune, lazy bool) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.LazyQuotes, r.FieldsPerRecord = comma, lazy, -1
	return r
}
