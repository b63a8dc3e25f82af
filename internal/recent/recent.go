// Package recent has a map that forgets the entries which have long been unused.
package recent

// A Map is sure to hold the keep entries that were last used, and holds at most
// twice as many. The zero value is empty. It is not safe for concurrent use.
type Map[K comparable, V any] struct {
	newer, older map[K]V
}

// Get returns an entry, which counts as a use of it.
func (m *Map[K, V]) Get(key K, keep int) (V, bool) {
	value, ok := m.newer[key]
	if !ok {
		if value, ok = m.older[key]; ok {
			m.Put(key, value, keep)
		}
	}
	return value, ok
}

// Put sets an entry.
func (m *Map[K, V]) Put(key K, value V, keep int) {
	if m.newer == nil || len(m.newer) >= keep {
		m.older, m.newer = m.newer, map[K]V{}
	}
	m.newer[key] = value
}
