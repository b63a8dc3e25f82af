package committer

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/trawl/trawl/internal/engine/store"
)

// A SeenCache remembers the most recent keys that went to the store, to spare
// it the links that every page repeats. The store stays the judge of the rest.
// It holds 64-bit hashes, and is safe for concurrent use.
type SeenCache struct {
	MaxBytes int // to which it grows

	mu      sync.RWMutex
	seed    maphash.Seed
	buckets []bucket
	added   int
}

// A bucket is one cache line of hashes, newest first.
type bucket [8]uint64

const minBuckets, bucketBytes = 1 << 9, 64

// Has reports whether key is known to be seen or, if skipped is set, to have
// been skipped.
func (c *SeenCache) Has(key string, skipped bool) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.buckets != nil && c.holds(c.hash(key, skipped))
}

// filter takes the known links out of the batch's results, and learns the rest.
// Keys are learnt in the order of committing, so a link is only ever dropped in
// favour of one that is saved no later.
func (c *SeenCache) filter(batch *store.Batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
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

// Learn remembers the links of the results that a store has recorded.
func (c *SeenCache) Learn(receipt *store.Receipt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, recorded := range receipt.Results {
		for _, task := range recorded.Result.Next {
			c.learn(task)
		}
	}
}

// learn remembers a task's key, and reports whether it was known.
func (c *SeenCache) learn(task *store.Task) (known bool) {
	if c.buckets == nil {
		c.seed, c.buckets = maphash.MakeSeed(), make([]bucket, minBuckets)
	}
	hash := c.hash(task.Key, task.Skip != "")
	if c.holds(hash) {
		return true
	}
	c.add(hash)
	return false
}

func (c *SeenCache) hash(key string, skipped bool) uint64 {
	hash := maphash.String(c.seed, key)
	if skipped {
		return ^hash
	}
	return hash
}

func (c *SeenCache) bucket(hash uint64) *bucket { return &c.buckets[hash&uint64(len(c.buckets)-1)] }

func (c *SeenCache) holds(hash uint64) bool { return slices.Contains(c.bucket(hash)[:], hash) }

func (c *SeenCache) add(hash uint64) {
	c.added++
	if c.added > 4*len(c.buckets) && len(c.buckets)*bucketBytes < c.MaxBytes {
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
