// Package xlsx writes items as an Excel workbook.
//
// Text is always a text cell, never a formula or a number. A row of column
// names tops each sheet, and when a sheet is full the rows go on in another.
package xlsx

import (
	"archive/zip"
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence"
)

// Excel's limits.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
	maxText    = 32767 // UTF-16 units in a cell

	// maxSheetBytes keeps a sheet's XML, with one more row, under 4 GiB. Beyond
	// that, archive/zip writes a header that Excel refuses.
	maxSheetBytes = (1 << 31) - 1
)

// File writes a workbook to path.
func File[U any](path string) *persistence.Output[U] { return persistence.File[U](path, AsXLSX()) }

// AsXLSX is the workbook format, for [persistence.Files] and [persistence.Writer].
func AsXLSX() persistence.Format { return format{sheetRows: maxRows, sheetBytes: maxSheetBytes} }

type format struct{ sheetRows, sheetBytes int }

func (format) Layout() persistence.Layout {
	return persistence.Layout{Shape: persistence.TypedTable, MaxColumns: maxColumns}
}

func (f format) NewEncoder(ctx context.Context, w *bufio.Writer, columns []persistence.Column) (persistence.Encoder, error) {
	b := &book{ctx: ctx, zip: zip.NewWriter(w), limits: f}
	b.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.DefaultCompression)
	})
	for i, c := range columns {
		b.header = append(b.header, components.Field{Value: c.Name})
		b.columns = append(b.columns, column{name: c.Name, letters: letters(i)})
	}
	return b, b.beginSheet()
}

// A book streams its sheets into the archive. Spreadsheet libraries build the
// archive in memory, which a long crawl cannot afford.
type book struct {
	ctx     context.Context
	zip     *zip.Writer
	limits  format
	columns []column
	header  components.Record

	sheet       io.Writer
	sheets      int
	rows, bytes int // in this sheet
	line        []byte
}

type column struct{ name, letters string }

func letters(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letters(i/26-1) + letters(i%26)
}

const (
	prolog     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas    = "http://schemas.openxmlformats.org/"
	mainNS     = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationNS = schemas + "officeDocument/2006/relationships"
	sheetEnd   = "</sheetData></worksheet>"
)

func (b *book) beginSheet() (err error) {
	b.sheets, b.rows, b.bytes = b.sheets+1, 0, 0
	if b.sheet, err = b.zip.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", b.sheets)); err != nil {
		return err
	}
	var widths string // a date that does not fit shows as ####
	if len(b.columns) > 0 {
		widths = fmt.Sprintf(`<cols><col min="1" max="%d" width="20" customWidth="1"/></cols>`, len(b.columns))
	}
	if _, err := io.WriteString(b.sheet, prolog+`<worksheet `+mainNS+`><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`+widths+`<sheetData>`); err != nil {
		return err
	}
	return b.Encode(b.header)
}

func (b *book) Encode(r components.Record) error {
	if b.rows == b.limits.sheetRows || b.bytes >= b.limits.sheetBytes {
		b.warn("a workbook's sheet holds %d rows or 2 GiB, so the items go on in further sheets", b.limits.sheetRows)
		if _, err := io.WriteString(b.sheet, sheetEnd); err != nil {
			return err
		}
		if err := b.beginSheet(); err != nil {
			return err
		}
	}
	b.rows++
	number := strconv.Itoa(b.rows)
	line := append(append(append(b.line[:0], `<row r="`...), number...), `">`...)
	for i, f := range r {
		if f.Value != nil {
			line = append(append(append(line, `<c r="`...), b.columns[i].letters...), number...)
			line = append(b.appendCell(append(line, '"'), b.columns[i].name, f), "</c>"...)
		}
	}
	line = append(line, "</row>"...)
	b.line = line
	b.bytes += len(line)
	_, err := b.sheet.Write(line)
	return err
}

func (b *book) End() error {
	if _, err := io.WriteString(b.sheet, sheetEnd); err != nil {
		return err
	}
	for _, part := range parts(b.sheets) {
		w, err := b.zip.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, prolog+part[1]); err != nil {
			return err
		}
	}
	return b.zip.Close()
}

// parts returns the names and contents of all that is not a sheet.
func parts(sheets int) [][2]string {
	const (
		mime      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
		relations = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	)
	var types, names, links strings.Builder
	for n := 1; n <= sheets; n++ {
		name := "items"
		if n > 1 {
			name += " " + strconv.Itoa(n)
		}
		fmt.Fprintf(&types, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, n, mime)
		fmt.Fprintf(&names, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, n)
		fmt.Fprintf(&links, `<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, n, relationNS)
	}
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + mime + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + mime + `styles+xml"/>` + types.String() + `</Types>`},
		{"_rels/.rels", relations + `<Relationship Id="rId1" Type="` + relationNS + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + mainNS + ` xmlns:r="` + relationNS + `"><bookViews><workbookView/></bookViews><sheets>` + names.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations + links.String() +
			`<Relationship Id="rId0" Type="` + relationNS + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", styles},
	}
}
