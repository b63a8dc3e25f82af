package xlsx

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/persistence"
)

func write[U any](t *testing.T, f persistence.Format, items ...U) (book *excelize.File, warnings []string) {
	ctx := crawl.OnWarning(t.Context(), func(m string) { warnings = append(warnings, m) })
	var out bytes.Buffer
	p := persistence.Writer[U](&out, f)
	require.NoError(t, p.Persist(ctx, items))
	require.NoError(t, p.Commit(ctx))
	book, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	t.Cleanup(func() { _ = book.Close() })
	return book, warnings
}

func TestTextStaysTextAndNumbersStayNumbers(t *testing.T) {
	for _, c := range []struct {
		value any
		shown string
		text  bool
	}{
		{"- free delivery", "- free delivery", true},
		{"=2+2", "=2+2", true},
		{"00731", "00731", true},
		{"12345678901234567890", "12345678901234567890", true},
		{"a\x0Bb\r\nc_x000B_", "a\x0Bb\r\nc_x000B_", true},
		{int64(1234567890123456), "1234567890123456", true},
		{time.Date(1850, 1, 2, 3, 0, 0, 0, time.UTC), "1850-01-02T03:00:00Z", true},
		{time.Date(2024, 1, 2, 3, 0, 0, 0, time.FixedZone("", 3600)), "2024-01-02 02:00:00", false},
		{123456789012345, "123456789012345", false},
		{-4.5, "-4.5", false},
	} {
		book, _ := write(t, AsXLSX(), c.value)
		shown, _ := book.GetCellValue("items", "A2")
		typ, _ := book.GetCellType("items", "A2")
		formula, _ := book.GetCellFormula("items", "A2")
		assert.Equal(t, c.shown, shown)
		assert.Equal(t, c.text, typ == excelize.CellTypeInlineString, shown)
		assert.Empty(t, formula)
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	book, warnings := write(t, AsXLSX(), map[string]string{"body": "\r\n" + strings.Repeat("🙂", 40_000)})
	shown, _ := book.GetCellValue("items", "A2")
	assert.Equal(t, "\r\n"+strings.Repeat("🙂", 16382), shown)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `"body"`)
}

func TestFullSheetGoesOnInAnother(t *testing.T) {
	for _, limits := range []format{{sheetRows: 3, sheetBytes: maxSheetBytes}, {sheetRows: maxRows, sheetBytes: 170}} {
		book, warnings := write(t, limits, 1, 2, 3, 4)
		require.Equal(t, []string{"items", "items 2"}, book.GetSheetList())
		rows, _ := book.GetRows("items 2")
		assert.Equal(t, [][]string{{"value"}, {"3"}, {"4"}}, rows)
		assert.Len(t, warnings, 1)
	}
}

func TestColumns(t *testing.T) {
	wide := map[int]int{}
	for i := range maxColumns {
		want, _ := excelize.ColumnNumberToName(i + 1)
		require.Equal(t, want, letters(i))
		wide[i], wide[i+1] = 0, 0
	}
	p := File[map[int]int](t.TempDir() + "/a.xlsx")
	assert.ErrorContains(t, p.Persist(t.Context(), []map[int]int{wide}), "16384")
	assert.NoError(t, p.Close())
}
