package engine

import (
	"maps"
	"sync"

	"github.com/trawl/trawl/internal/engine/store"
)

// maxRemembered bounds the bytes that components keep with a run.
const maxRemembered = 256 << 10

// A rememberer is the run's [crawl.Rememberer]. It starts with what the last good run
// remembered, and all of it goes to the store whenever it has changed.
type rememberer struct {
	runID string

	mu      sync.Mutex
	values  map[string]store.Remembered
	changed bool
}

func newRememberer(run *store.Run) *rememberer {
	m := &rememberer{runID: run.ID, values: map[string]store.Remembered{}}
	if run.Tally.Remembered == nil && run.Last != nil {
		maps.Copy(m.values, run.Last.Remembered)
		m.changed = true
	}
	maps.Copy(m.values, run.Tally.Remembered)
	return m
}

func (m *rememberer) Remember(key, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sizeWith(key, value) > maxRemembered {
		maps.DeleteFunc(m.values, func(_ string, r store.Remembered) bool { return r.Run != m.runID })
	}
	if m.sizeWith(key, value) <= maxRemembered {
		m.values[key], m.changed = store.Remembered{Value: value, Run: m.runID}, true
	}
}

func (m *rememberer) sizeWith(key, value string) int {
	size := len(key) + len(value)
	for other, r := range m.values {
		if other != key {
			size += len(other) + len(r.Value)
		}
	}
	return size
}

func (m *rememberer) Recall(key string) (value string, thisRun bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.values[key]
	return r.Value, r.Run == m.runID
}

// addTo puts the values in a batch that has results, if they have changed.
func (m *rememberer) addTo(batch *store.Batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.changed && len(batch.Results) > 0 {
		batch.Remembered, m.changed = maps.Clone(m.values), false
	}
}
