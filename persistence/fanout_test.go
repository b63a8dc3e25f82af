package persistence_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence"
)

// holder claims to hold some items, and notes the rest with their origins.
type holder struct {
	held int64
	got  []string
}

func (h *holder) Resume(context.Context, string) (int64, error) { return h.held, nil }

func (h *holder) Persist(ctx context.Context, items []string) error {
	for i, origin := range crawl.Origins(ctx) {
		h.got = append(h.got, items[i]+origin.URL)
	}
	return nil
}

func TestFanOutGivesEachWhatItLacks(t *testing.T) {
	behind, ahead := &holder{held: 1}, &holder{held: 4}
	p := persistence.FanOut(behind, persistence.FanOut(ahead))
	held, err := p.(components.Resumer).Resume(t.Context(), "run")
	require.NoError(t, err)
	assert.EqualValues(t, 1, held)
	for _, batch := range [][]string{{"b", "c"}, {"d", "e"}} {
		require.NoError(t, p.Persist(crawl.WithOrigins(t.Context(), []crawl.Origin{{URL: batch[0]}, {URL: batch[1]}}), batch))
	}
	assert.Equal(t, []string{"bb", "cc", "dd", "ee"}, behind.got)
	assert.Equal(t, []string{"ee"}, ahead.got)
}

func TestFanOutFaults(t *testing.T) {
	require.Error(t, components.LayersOf(persistence.FanOut[int]()).Check())
	require.ErrorContains(t, components.LayersOf(persistence.FanOut[int](new(persistence.Memory[int]), nil)).Check(), "2 is nil")
	full := errors.New("full")
	p := persistence.FanOut(components.PersistFunc(func(context.Context, []int) error { return full }))
	assert.ErrorIs(t, p.Persist(t.Context(), []int{1}), full)
}

func TestMemoryConforms(t *testing.T) {
	componenttest.TestPersister(t, func(*testing.T) componenttest.Destination {
		var memory persistence.Memory[components.Record]
		return componenttest.Destination{
			New: func() components.Persister[components.Record] { return &memory },
			Read: func() (rows []map[string]string, _ error) {
				for _, item := range memory.Items() {
					texts := map[string]string{}
					for _, f := range item {
						texts[f.Name] = row.Text(f)
					}
					rows = append(rows, texts)
				}
				return rows, nil
			},
		}
	})
}
