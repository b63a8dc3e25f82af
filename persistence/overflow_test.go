package persistence

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
)

func TestFilesAreTheSameWhenTheyOverflow(t *testing.T) {
	day := time.Date(2025, 1, 31, 0, 0, 0, 0, time.UTC)
	values := []any{
		nil, "a", int64(-1), 1.5, true, day, day.Add(time.Hour).In(time.FixedZone("", 3600)),
		[]any{day, "<b>", nil}, json.RawMessage("{\n\"a\": 1}"), json.RawMessage("no JSON"),
	}
	var items []components.Record
	for n := range 120 {
		items = append(items, components.Record{
			{Name: "url", Value: fmt.Sprintf("http://a.test/%d%s", n%7, []string{"", ".html"}[n%2])}, // which want one name
			{Name: fmt.Sprint("f", n%3), Value: values[n%len(values)], Kind: components.Date},
		})
	}
	items[60][1].Value = strings.Repeat("x", spoolBuffer)
	for ext, format := range map[string]Format{"csv": AsCSV(nil), "json": AsJSON(), "xml": AsXML()} {
		write := func(limit int) map[string]string {
			dir := t.TempDir()
			o := Files[components.Record](filepath.Join(dir, "{path}."+ext), format, nil)
			require.NoError(t, o.Open(t.Context()))
			o.sink.(*splitSink).limit = limit
			require.NoError(t, o.Persist(t.Context(), items))
			require.NoError(t, o.Commit(t.Context()))
			entries, err := os.ReadDir(dir)
			require.NoError(t, err)
			files := map[string]string{}
			for _, e := range entries {
				data, err := os.ReadFile(filepath.Join(dir, e.Name()))
				require.NoError(t, err)
				files[e.Name()] = string(data)
			}
			return files
		}
		want := write(maxSeries)
		require.Len(t, want, 14)
		require.Equal(t, want, write(2), ext)
	}
}
