package committer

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

// filter takes the known links out of the batch's results, and learns the rest.
// Keys are learnt in the order of committing, so a link is only ever dropped in
// favour of one that is saved no later.
func (c *seenCache) filter(batch *store.Batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buckets == nil {
		c.seed, c.buckets = maphash.MakeSeed(), make([]bucket, minBuckets)
	}
	for _, task := range batch.Seeds {
		c.learn(task)
	}
	for _, r := range batch.Results {
		links := len(r.Next)
		r.Next = slices.DeleteFunc(r.Next, func(task *store.Task) bool {
			return c.learn(task) && r.Outcome != store.Redirected // the store has its own rules for a redirect
		})
		r.SeenLinks += links - len(r.Next)
	}
}

// learn remembers a task's key, and reports whether it was known.
func (c *seenCache) learn(task *store.Task) (known bool) {
	hash := c.hash(task.Key, task.Skip != "")
	if c.holds(hash) {
		return true
	}
	c.add(hash)
	return false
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
	c.added++
	if c.added > 4*len(c.buckets) && len(c.buckets) < maxBuckets {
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
