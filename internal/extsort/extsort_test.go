package extsort

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestItAgreesWithAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Sorter{limit: rapid.IntRange(1, 2000).Draw(t, "limit")}
		defer s.Close()
		var want [][2]string
		for range 2 { // more is added after the first reading
			for _, key := range rapid.SliceOf(rapid.StringMatching(`(aaaaaaaa)?[\x00ab]{0,2}`)).Draw(t, "keys") {
				value := strconv.Itoa(len(want))
				s.Add([]byte(key), []byte(value))
				want = append(want, [2]string{key, value})
			}
			slices.SortStableFunc(want, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
			var got [][2]string
			for key, value := range s.All() {
				got = append(got, [2]string{string(key), string(value)})
			}
			require.NoError(t, s.Err())
			require.Equal(t, want, got)
		}
	})
}

func TestAMissingFolderIsAnError(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	s := Sorter{limit: 1}
	defer s.Close()
	s.Add([]byte("key"), nil)
	for range s.All() {
		t.Error("a record was yielded")
	}
	require.ErrorContains(t, s.Err(), "sort in a temporary file")
}
