package persistence

import (
	"context"
	"slices"
	"sync"
)

// Memory is a persister that keeps the items of its last run. The zero value
// is ready to use.
type Memory[U any] struct {
	mu    sync.Mutex
	items []U
}

// Open forgets the items of an earlier run.
func (m *Memory[U]) Open(context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = nil
	return nil
}

// Persist keeps items.
func (m *Memory[U]) Persist(_ context.Context, items []U) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = append(m.items, items...)
	return nil
}

// Provisional returns true, since each run starts afresh.
func (m *Memory[U]) Provisional() bool { return true }

// Items returns the items so far. It may be called during a crawl.
func (m *Memory[U]) Items() []U {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.items)
}
