package golden_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/testkit/golden"
)

func TestADiffShowsOnlyWhatChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "items.json")
	items := strings.Split("abcdefghijklmnop", "")
	require.ErrorIs(t, golden.Check(path, items), golden.ErrMismatch)
	require.NoError(t, golden.Write(path, items))

	items[3] = "<D>\u009b"
	err := golden.Check(path, slices.Delete(items, 12, 13))
	require.ErrorIs(t, err, golden.ErrMismatch)
	_, diff, _ := strings.Cut(err.Error(), "(16 recorded, 15 now):\n")
	assert.Equal(t, `@ line 4 "a", "b", "c", - "d", + "<D>�", "e", "f", "g", @ line 13 "j", "k", "l", - "m", "n", "o", "p"`,
		strings.Join(strings.Fields(diff), " "))
}

func TestLayoutDoesNotMatterButTheFormatDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "items.json")
	require.NoError(t, os.WriteFile(path, []byte("\ufeff{\"trawl_golden\":1,\r\n\"items\":[{\"n\":12345678901234567890}]}"), 0o600))
	assert.NoError(t, golden.Check(path, []map[string]uint64{{"n": 12345678901234567890}}))
	assert.Error(t, golden.Check(path, []map[string]uint64{{"n": 12345678901234567891}}))
	require.NoError(t, os.WriteFile(path, []byte(`{"trawl_golden":2}`), 0o600))
	assert.ErrorContains(t, golden.Check(path, []int{}), "format 1")
}

func TestEveryChangeIsShownWithinBounds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "items.json")
	lists := rapid.SliceOfN(rapid.IntRange(0, 3), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lists.Draw(t, "before"), lists.Draw(t, "after")
		require.NoError(t, golden.Write(path, before))
		require.NoError(t, golden.Check(path, before))
		if err := golden.Check(path, after); !slices.Equal(before, after) {
			require.Regexp(t, `\n[-+] `, err)
			require.Less(t, strings.Count(err.Error(), "\n"), 205)
		}
	})
}
