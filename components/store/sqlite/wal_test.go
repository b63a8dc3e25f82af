package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
)

func TestARunKeepsItsIDIfTheWriteAheadLogIsLost(t *testing.T) {
	path, copied := filepath.Join(t.TempDir(), "job"), filepath.Join(t.TempDir(), "job")
	c := storetest.Start(t, sqlite.New(path), store.Job{})
	defer c.Close()
	c.Seed(storetest.Task("a", "1"))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(copied, data, 0o600))

	again := storetest.Start(t, sqlite.New(copied), store.Job{})
	defer again.Close()
	assert.Equal(t, c.Run.ID, again.Run.ID, "so that a database which is ahead is noticed")
}
