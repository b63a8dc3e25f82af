package committer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/engine/committer"
	"github.com/trawl/trawl/internal/engine/store"
)

func task(key string, seed int64) *store.Task { return &store.Task{Key: key, Host: "h", SeedNo: seed} }

// start returns a committer on a store in memory, and its three seeds, taken.
func start(t *testing.T, bySeed bool) (*committer.Committer, []*store.Task) {
	st := store.NewMemory()
	run, err := st.Open(t.Context(), store.Job{})
	require.NoError(t, err)
	c, err := committer.New(t.Context(), st, run.Tally, bySeed)
	require.NoError(t, err)
	_, err = c.Commit(&store.Batch{Seeds: []*store.Task{task("a", 0), task("b", 1), task("c", 2)}, SeedsRead: 3})
	require.NoError(t, err)
	_, err = c.Claim(1)
	require.NoError(t, err)
	return c, take(t, c)
}

func take(t *testing.T, c *committer.Committer) []*store.Task {
	tasks, err := c.Take("h", 10)
	require.NoError(t, err)
	return tasks
}

// finish commits a task as done, and returns the keys of the tasks that were recorded.
func finish(t *testing.T, c *committer.Committer, done *store.Task, links ...*store.Task) (keys []string) {
	receipt, err := c.Commit(&store.Batch{Results: []*store.Result{{Task: done, Outcome: store.Done, Next: links}}})
	require.NoError(t, err)
	for _, r := range receipt.Results {
		keys = append(keys, r.Result.Task.Key)
	}
	return keys
}

func TestResultsAreCommittedAsTheyComeAndLinksOnce(t *testing.T) {
	c, seeds := start(t, false)
	assert.False(t, c.Known("x", false))
	assert.Equal(t, []string{"c"}, finish(t, c, seeds[2], task("x", 2), task("a", 2)))
	assert.True(t, c.Known("x", false))
	assert.Equal(t, []string{"a"}, finish(t, c, seeds[0], task("x", 0)))
	assert.Len(t, take(t, c), 1)
}

func TestResultsWaitForAllThatDescendsFromEarlierSeeds(t *testing.T) {
	c, seeds := start(t, true)
	assert.Empty(t, finish(t, c, seeds[2]))
	assert.Empty(t, finish(t, c, seeds[1]))
	assert.Equal(t, []string{"a"}, finish(t, c, seeds[0], task("a/1", 0)))
	assert.Zero(t, c.SeedsDone())
	assert.Equal(t, []string{"a/1", "b", "c"}, finish(t, c, take(t, c)[0]))
	assert.EqualValues(t, 3, c.SeedsDone())
}
