package workbook_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/seeds/workbook"
)

func fill(t *testing.T, book *excelize.File, sheet string, rows ...[]any) {
	_, err := book.NewSheet(sheet)
	require.NoError(t, err)
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow(sheet, "A"+strconv.Itoa(i+1), &row))
	}
}

// read returns a line for each seed and each error.
func read(t *testing.T, book *excelize.File, opts *workbook.Options) string {
	path := filepath.Join(t.TempDir(), "list.xlsx")
	require.NoError(t, book.SaveAs(path))
	var lines []string
	for req, err := range workbook.File(path, opts)(t.Context()) {
		if err != nil {
			lines = append(lines, strings.TrimPrefix(err.Error(), path))
		} else {
			lines = append(lines, req.URL+req.Vars["name"])
		}
	}
	return strings.Join(lines, "\n")
}

var keepName = &workbook.Options{FileOptions: seeds.FileOptions{Keep: []string{"name"}}}

func TestATableUnderATitleOnASecondSheet(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Shops", []any{"Our shops"}, nil, []any{"Name", "Website"}, []any{`Tea, "green"`, "https://a.test/"}, nil, []any{7, "http://b c"})
	assert.Regexp(t, `^https://a.test/Tea, "green"\n:6: "http://b c"`, read(t, book, keepName))
}

func TestASheetOfAddresses(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Hosts", []any{"192.0.2.1"}, []any{"192.0.2.2"})
	assert.Regexp(t, `^\S*192.0.2.1\S*\n\S*192.0.2.2\S*$`, read(t, book, nil))
}

func TestOneColumnWithCommas(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"https://maps.test/@51.5,-0.1"}, []any{"b.test"})
	assert.Equal(t, "https://maps.test/@51.5,-0.1\nb.test", read(t, book, nil))

	fill(t, book, "More", []any{"url"}, []any{"c.test"})
	assert.Contains(t, read(t, book, nil), "choose one with workbook.Options.Sheet")
	assert.Equal(t, "c.test", read(t, book, &workbook.Options{Sheet: "more"}))
}

func TestLinksBehindCells(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"Name", "Site"}, []any{"J.Crew", "visit"}, []any{"B", "visit"})
	require.NoError(t, book.SetCellHyperLink("Sheet1", "B2", "https://a.test/", "External"))
	require.NoError(t, book.SetCellFormula("Sheet1", "B3", `HYPERLINK("https://b.test/","visit")`))
	assert.Equal(t, "https://a.test/J.Crew\nhttps://b.test/B", read(t, book, keepName))
}
