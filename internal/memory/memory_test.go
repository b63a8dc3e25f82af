package memory_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/memory"
)

func TestPagesThatGrowInStepsAllFinishWithinTheBudget(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		pages := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(1, 100), 1, 5), 1, 30).Draw(rt, "pages")
		synctest.Test(t, func(t *testing.T) {
			budget := memory.NewBudget(1000)
			var inUse atomic.Int64
			var all sync.WaitGroup
			began := time.Now()
			for _, steps := range pages {
				all.Go(func() {
					account := budget.Open(func() {})
					for _, size := range steps {
						assert.NoError(t, account.Reserve(t.Context(), size))
						assert.LessOrEqual(t, inUse.Add(size), int64(1000))
						time.Sleep(time.Millisecond)
					}
					inUse.Add(-account.Held())
					account.Close()
				})
			}
			all.Wait()
			assert.Less(t, time.Since(began), time.Second, "no page was stalled")
		})
	})
}

func TestAWaitEndsWithItsContextOrWhenTheExemptPageStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, idled := memory.NewBudget(150), 0
		first, second := budget.Open(nil), budget.Open(func() { idled++ })
		require.True(t, first.TryReserve(500))
		require.True(t, second.TryReserve(50), "the exempt page leaves the shared part to the others")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, second.Reserve(ctx, 1), context.DeadlineExceeded)
		assert.Zero(t, budget.Waiting())

		began := time.Now()
		time.AfterFunc(30*time.Second, func() { first.TryReserve(1) })
		require.NoError(t, second.Reserve(t.Context(), 1))
		assert.Equal(t, 90*time.Second, time.Since(began))
		assert.Equal(t, 2, idled)
	})
}
