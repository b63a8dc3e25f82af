package inflight

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/engine/store"
)

// runAndDie runs one task in a new process, which it leaves as a kill during the
// task would. It reports whether the task was run at all.
func runAndDie(t *testing.T, path string) (ran bool) {
	log, err := Open(path, "run")
	require.NoError(t, err)
	var left []byte
	task := &store.Task{ID: 7}
	log.Run(task, func() {}, func() *store.Result {
		ran = true
		left, err = os.ReadFile(path)
		require.NoError(t, err)
		return &store.Result{Task: task}
	})
	require.NoError(t, log.Close())
	require.NoError(t, os.WriteFile(path, left, 0o600))
	return ran
}

func TestAPageIsNotBlamedForOneDeathAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job-inflight")
	for _, death := range []string{"unwatched", "with others", "with others again", "alone", "alone again"} {
		require.True(t, runAndDie(t, path), death)
	}
	assert.False(t, runAndDie(t, path))
}
