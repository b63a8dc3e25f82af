package persistence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence"
)

func TestASelectionStartsOverIfAllItsOutputsCan(t *testing.T) {
	even := func(n int) (int, bool) { return n, n%2 == 0 }
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "even.jsonl")
	files := persistence.Select(even, persistence.FanOut[int](persistence.JSONLines[int](path)))
	layers := components.LayersOf(files)
	require.NoError(t, layers.Open(ctx))
	require.NoError(t, files.Persist(ctx, []int{1, 2}))

	rewinder, ok := files.(components.Rewinder)
	require.True(t, ok)
	require.True(t, rewinder.CanRewind())
	require.NoError(t, rewinder.Rewind(ctx))
	held, err := files.(components.Resumer).Resume(ctx, "run")
	require.NoError(t, err)
	assert.Zero(t, held)

	require.NoError(t, files.Persist(ctx, []int{3, 4}))
	require.NoError(t, layers.Commit(ctx))
	require.NoError(t, layers.Close())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "4\n", string(text))

	inMemory := persistence.Select(even, new(persistence.Memory[int]))
	assert.False(t, inMemory.(components.Rewinder).CanRewind())
}
