package parquet_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence/internal/readback"
	"github.com/trawl/trawl/persistence/parquet"
)

func write[U any](t *testing.T, items ...U) (file *library.File, path string) {
	path = filepath.Join(t.TempDir(), "a.parquet")
	p := parquet.File[U](path)
	require.NoError(t, p.Persist(t.Context(), items))
	require.NoError(t, p.Commit(t.Context()))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	file, err = library.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return file, path
}

func TestColumnsKeepTheirOrderAndWiden(t *testing.T) {
	file, path := write(t,
		components.Record{{Name: "z", Value: 1}, {Name: "mixed", Value: 1}, {Name: "id", Value: int64(1<<53 + 1)}, {Name: "none", Kind: components.Bool}},
		components.Record{{Name: "z", Value: 1.5}, {Name: "mixed", Value: "007"}, {Name: "id", Value: 0.5}},
	)
	rows, err := readback.File(path)
	require.NoError(t, err)
	var columns []string
	for _, f := range file.Schema().Fields() {
		columns = append(columns, f.Name()+" "+f.Type().String())
	}
	assert.Equal(t, []string{"z DOUBLE", "mixed STRING", "id STRING", "none BOOLEAN"}, columns)
	assert.Equal(t, readback.Rows{{"z": "1", "mixed": "1", "id": "9007199254740993"}, {"z": "1.5", "mixed": "007", "id": "0.5"}}, rows)
}

func TestRowGroupsAreBounded(t *testing.T) {
	file, _ := write(t, append(slices.Repeat([]string{strings.Repeat("x", 100<<10)}, 170), "last")...)
	assert.Len(t, file.RowGroups(), 2)
	assert.EqualValues(t, 171, file.NumRows())
	assert.Less(t, file.Size(), int64(4<<20), "long values must not be repeated in each page's header")
}
