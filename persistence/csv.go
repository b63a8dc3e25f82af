package persistence

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trawl/trawl/components"
)

// CSVOptions adjust a CSV file.
type CSVOptions struct {
	Separator rune   // a comma when zero
	NoHeader  bool   // leave out the line of column names
	Null      string // the text for a missing value
	BOM       bool   // begin with the mark that Excel on Windows needs to read UTF-8
	// Raw leaves text that a spreadsheet would run as a formula as it is,
	// where otherwise it gets a leading apostrophe.
	Raw bool
	// Columns come first, in this order. Other fields follow as they appear.
	Columns []string
}

// AsCSV is the format of RFC 4180, in UTF-8, with lines that end in "\n". Its
// columns are all the fields of all the items. A nested value is JSON text.
func AsCSV(opts *CSVOptions) Format {
	var o CSVOptions
	if opts != nil {
		o = *opts
	}
	if o.Separator == 0 {
		o.Separator = ','
	}
	return csvFormat(o)
}

type csvFormat CSVOptions

func (f csvFormat) Layout() Layout { return Layout{Shape: Table, Columns: f.Columns} }

func (f csvFormat) CheckFields(components.Record) error {
	if !utf8.ValidRune(f.Separator) || strings.ContainsRune("\"\r\n\uFFFD", f.Separator) {
		return fmt.Errorf("%q cannot separate values; use a comma, a semicolon or a tab", f.Separator)
	}
	return nil
}

func (f csvFormat) NewEncoder(_ context.Context, w *bufio.Writer, columns []Column) (Encoder, error) {
	e := &csvEncoder{CSVOptions: CSVOptions(f), w: w, separator: string(f.Separator)}
	if f.BOM {
		_, _ = w.WriteString("\uFEFF")
	}
	if f.NoHeader || len(columns) == 0 {
		return e, nil
	}
	header := make(components.Record, len(columns))
	for i, c := range columns {
		header[i].Value = c.Name
	}
	return e, e.Encode(header)
}

// csvEncoder is used in place of encoding/csv, which cannot be told to quote a
// cell. Three kinds need it: "a;=1", in which a spreadsheet set to another
// separator finds a formula; one that starts with a byte order mark; and a
// row's only cell when empty, which is otherwise a blank line that readers skip.
type csvEncoder struct {
	CSVOptions
	w          *bufio.Writer
	separator  string
	line, cell []byte
}

func (e *csvEncoder) Encode(r components.Record) error {
	b := e.line[:0]
	for i, f := range r {
		if i > 0 {
			b = append(b, e.separator...)
		}
		switch v := f.Value.(type) {
		case nil:
			b = e.appendCell(b, e.Null)
		case string:
			if !utf8.ValidString(v) {
				v = strings.ToValidUTF8(v, "\uFFFD")
			}
			if !e.Raw && isFormula(v) {
				v = "'" + v
			}
			b = e.appendCell(b, v)
		default:
			e.cell = AppendText(e.cell[:0], f)
			b = e.appendCell(b, string(e.cell))
		}
	}
	if len(b) == 0 {
		b = append(b, `""`...)
	}
	b = append(b, '\n')
	e.line = b
	_, err := e.w.Write(b)
	return err
}

func (e *csvEncoder) End() error { return nil }

func (e *csvEncoder) appendCell(b []byte, s string) []byte {
	if !e.needsQuotes(s) {
		return append(b, s...)
	}
	b = append(b, '"')
	b = append(b, strings.ReplaceAll(s, `"`, `""`)...)
	return append(b, '"')
}

var mayNeedQuotes = [256]bool{'"': true, '\r': true, '\n': true, ',': true, ';': true, '\t': true}

func (e *csvEncoder) needsQuotes(s string) bool {
	for i := range len(s) {
		if !mayNeedQuotes[s[i]] {
			continue
		}
		switch s[i] {
		case '"', '\r', '\n':
			return true
		case ',', ';', '\t':
			// A spreadsheet set to another separator would split here.
			if rest := s[i+1:]; rest != "" && rest[0] != ' ' && isFormula(rest[:1]) {
				return true
			}
		}
	}
	const endOfCopy = `\.` // PostgreSQL's COPY reads no further
	return strings.Contains(s, e.separator) || strings.HasPrefix(s, " ") || strings.HasPrefix(s, "\uFEFF") || s == endOfCopy
}

// isFormula reports whether a spreadsheet would run s. A negative number is
// only read, whether it came as a number or as text.
func isFormula(s string) bool {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	if s == "" {
		return false
	}
	switch s[0] {
	case '=', '@', '+':
		return true
	case '-':
		digits := strings.Replace(s[1:], ".", "", 1)
		return digits == "" || strings.Trim(digits, "0123456789") != ""
	}
	return false
}
