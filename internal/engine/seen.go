package engine

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/trawl/trawl/internal/engine/store"
)

// A seenCache remembers the most recent keys that went to the store, to spare
// it the links that every page repeats. The store stays the judge of the rest.
// It holds 64-bit hashes, in at most 16 MiB.
type seenCache struct {
	mu      sync.RWMutex
	seed    maphash.Seed
	buckets []bucket
	added   int
}

// A bucket is one cache line of hashes, newest first.
type bucket [8]uint64

const minBuckets, maxBuckets = 1 << 9, 1 << 18

// has reports whether key is known to be seen or, if skipped is set, to have
// been skipped.
func (c *seenCache) has(key string, skipped bool) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.buckets != nil && c.holds(c.hash(key, skipped))
}

// sift moves the known tasks out of each page's Next, and learns the rest.
// Keys are learnt in the order of committing, so a link is only ever dropped in
// favour of one that is saved no later.
func (c *seenCache) sift(pages []*store.Page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buckets == nil {
		c.seed, c.buckets = maphash.MakeSeed(), make([]bucket, minBuckets)
	}
	for _, p := range pages {
		p.Next = slices.DeleteFunc(p.Next, func(task *store.Task) bool {
			hash := c.hash(task.Key, task.Skip != "")
			if !c.holds(hash) {
				c.add(hash)
				return false
			}
			if p.Outcome == store.Seeded || p.Outcome == store.Moved {
				return false // the store has its own rules for these
			}
			p.Seen++
			return true
		})
	}
}

func (c *seenCache) hash(key string, skipped bool) uint64 {
	hash := maphash.String(c.seed, key)
	if skipped {
		return ^hash
	}
	return hash
}

func (c *seenCache) bucket(hash uint64) *bucket { return &c.buckets[hash&uint64(len(c.buckets)-1)] }

func (c *seenCache) holds(hash uint64) bool { return slices.Contains(c.bucket(hash)[:], hash) }

func (c *seenCache) add(hash uint64) {
	if c.added++; c.added > 4*len(c.buckets) && len(c.buckets) < maxBuckets {
		old := c.buckets
		c.buckets = make([]bucket, 2*len(old))
		for i := range old {
			for _, hash := range slices.Backward(old[i][:]) {
				if hash != 0 {
					c.bucket(hash).push(hash)
				}
			}
		}
	}
	c.bucket(hash).push(hash)
}

func (b *bucket) push(hash uint64) {
	copy(b[1:], b[:])
	b[0] = hash
}
