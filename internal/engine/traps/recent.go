package traps

// A recent is a map that is sure to hold only the entries that were last used.
type recent[K comparable, V any] struct {
	newer, older map[K]V
}

func (r *recent[K, V]) get(key K, keep int) (V, bool) {
	value, ok := r.newer[key]
	if !ok {
		if value, ok = r.older[key]; ok {
			r.put(key, value, keep)
		}
	}
	return value, ok
}

// put sets an entry. At least keep entries are held, and at most twice as many.
func (r *recent[K, V]) put(key K, value V, keep int) {
	if r.newer == nil || len(r.newer) >= keep {
		r.older, r.newer = r.newer, map[K]V{}
	}
	r.newer[key] = value
}
