// Package workbook reads seeds from an Excel workbook. It is apart from package
// seeds so that only the programs that want it link a spreadsheet library.
package workbook

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Options are the settings of [File].
type Options struct {
	// Sheet is the name of the sheet, needed only if several hold URLs.
	Sheet string
	seeds.FileOptions
}

// sampleRows is how many filled rows tell whether a sheet holds URLs.
const sampleRows = 200

// maxUnpacked bounds a workbook's size once it is unzipped.
const maxUnpacked = 2 << 30

// File yields the URLs in an .xlsx file, whose sheet is read as [seeds.File]
// reads a table. Cells are taken as they are shown; but where a sheet shows no
// URL, cells that are links are taken as their addresses.
func File(path string, opts *Options) components.Seeds {
	opts = cmp.Or(opts, &Options{})
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			book, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: maxUnpacked})
			if err != nil {
				yield(nil, fmt.Errorf("%s cannot be read as an .xlsx workbook without a password: %w", path, err))
				return
			}
			defer book.Close()
			s, err := pickSheet(book, opts.Sheet)
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", path, err))
				return
			}
			r, w := io.Pipe()
			var writer sync.WaitGroup
			defer writer.Wait()
			defer r.Close()
			writer.Go(func() { w.CloseWithError(s.writeTable(w)) })
			seeds.Reader(path, r, &opts.FileOptions)(ctx)(yield)
		}
	}
}

type sheet struct {
	book  *excelize.File
	name  string
	links map[string]string // by cell, if its URLs are behind its cells
}

func pickSheet(book *excelize.File, wanted string) (sheet, error) {
	var found []sheet
	var names []string
	for _, name := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(name) // the name is the book's own
		if wanted == "" && !visible || wanted != "" && !strings.EqualFold(name, wanted) {
			continue
		}
		s := sheet{book: book, name: name}
		if !s.holdsURLs() {
			s.links, _ = linksOf(book.Path, name) // a sheet that cannot be read has none
			if len(s.links) == 0 {
				continue
			}
		}
		found, names = append(found, s), append(names, name)
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return sheet{}, fmt.Errorf("the sheets %q all hold URLs; choose one with workbook.Options.Sheet", names)
	case wanted != "":
		return sheet{}, fmt.Errorf("no sheet that is called %q holds URLs; the sheets are %q", wanted, book.GetSheetList())
	}
	return sheet{}, fmt.Errorf("found no URL in the first %d rows of any sheet", sampleRows)
}

func (s sheet) holdsURLs() bool {
	filled := 0
	for cells, err := range s.rows() {
		if slices.ContainsFunc(cells, isURL) {
			return true
		}
		filled += min(len(cells), 1)
		if err != nil || filled == sampleRows {
			break
		}
	}
	return false
}

// isURL is false for a name with a dot in it, such as J.Crew.
func isURL(cell string) bool {
	u, bare, err := weburl.ParseTyped(cell)
	return err == nil && (!bare || u.HasKnownHost() || strings.Contains(cell, "/"))
}

// rows yields every row from the first, empty ones too.
func (s sheet) rows() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		rows, err := s.book.Rows(s.name)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for n := 1; rows.Next(); n++ {
			cells, err := rows.Columns()
			for i := 0; s.links != nil && i < len(cells); i++ {
				name, _ := excelize.CoordinatesToCellName(i+1, n) // the cell exists
				cells[i] = cmp.Or(s.links[name], cells[i])
			}
			if !yield(cells, err) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(nil, err)
		}
	}
}

// writeTable writes a line for each row, so that messages give the rows' numbers.
func (s sheet) writeTable(w io.Writer) error {
	table := csv.NewWriter(w)
	table.Comma = '\t'
	for cells, err := range s.rows() {
		if err != nil {
			return err
		}
		// A tab in every line shows that commas are no separators.
		if err := table.Write(append(cells, make([]string, max(2-len(cells), 0))...)); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}
