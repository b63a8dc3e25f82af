package sqlite

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/engine/store"
)

func TestCommitsGoUnsyncedOnlyBrieflyAndWhenNoOutputCanGetAhead(t *testing.T) {
	const normal, full = 1, 2 // values of PRAGMA synchronous
	for rewritten, want := range map[bool][]int{false: {full, full, full, full}, true: {normal, normal, full, normal}} {
		synctest.Test(t, func(t *testing.T) {
			s := &backend{path: filepath.Join(t.TempDir(), "job.trawl")}
			_, err := s.Open(t.Context(), store.Job{Rewritten: rewritten})
			require.NoError(t, err)
			defer s.Close()
			got := make([]int, len(want))
			for i := range got {
				time.Sleep(100 * time.Millisecond)
				_, err = s.Commit(t.Context(), &store.Batch{SeedsRead: 1})
				require.NoError(t, err)
				s.db.query(`PRAGMA synchronous`).first(&got[i])
			}
			assert.Equal(t, want, got)
		})
	}
}
