package delivery_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/store"
)

// A database takes a time for each batch, and notes their sizes.
type database struct {
	takes        time.Duration
	wantsBatches bool
	batches      []int
}

func (d *database) Persist(_ context.Context, items []int) error {
	time.Sleep(d.takes)
	d.batches = append(d.batches, len(items))
	return nil
}

func (*database) Resume(context.Context, string) (int64, error) { return 0, nil }

func (d *database) WantsBatches() bool { return d.wantsBatches }

func TestItemsInTheLogGatherForABatchPersister(t *testing.T) {
	for name, c := range map[string]struct {
		takes      time.Duration
		itemBytes  int
		noLog      bool
		eachCommit bool
		want       []int
	}{
		"a quick one gets each commit":       {want: []int{1, 1, 1, 1, 1, 1, 1, 1, 1}},
		"a slower one a tenth of the time":   {takes: 20 * time.Millisecond, want: []int{1, 3, 3, 2}},
		"none waits over half a second":      {takes: time.Minute, want: []int{1, 6, 2}},
		"nor do many megabytes":              {takes: time.Minute, itemBytes: 2 << 20, want: []int{1, 2, 2, 2, 2}},
		"nor those of one that only resumes": {takes: time.Minute, eachCommit: true, want: []int{1, 1, 1, 1, 1, 1, 1, 1, 1}},
		"nor what a kill would lose":         {takes: time.Minute, noLog: true, want: []int{1, 1, 1, 1, 1, 1, 1, 1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := &database{takes: c.takes, wantsBatches: !c.eachCommit}
				saver := &delivery.Saver[int]{Persister: db}
				if !c.noLog {
					saver.Decode = func([]byte) (int, error) { return 0, nil }
				}
				require.NoError(t, saver.Open(t.Context(), store.NewMemory(), &store.Run{Tally: store.NewTally()}, func() bool { return false }))
				page := store.Recorded{Result: &store.Result{Task: &store.Task{}}, Items: []store.Item{{Value: 1, Data: make([]byte, c.itemBytes)}}}
				for range 9 {
					require.NoError(t, saver.Deliver(t.Context(), &store.Receipt{Results: []store.Recorded{page}}))
					time.Sleep(100 * time.Millisecond)
				}
				require.NoError(t, saver.Flush(t.Context()))
				assert.Equal(t, c.want, db.batches)
			})
		})
	}
}
