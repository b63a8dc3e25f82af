package engine

import (
	"time"

	"github.com/trawl/trawl/internal/engine/store"
)

// A durable store commits a group when it has this many pages or bytes of
// them. At four times either, no more pages start.
const (
	groupPages = 256
	groupBytes = 16 << 20
)

// linger is how long a page whose links are awaited waits for others to share its commit.
const linger = time.Millisecond

// A backlog is the pages that are finished and not yet delivered. Its bound is
// what lets a slow store or persister slow the fetching.
type backlog struct {
	finished     []*store.Page // not yet collected
	due          bool          // they should be committed now
	lingering    *time.Timer
	pages, bytes int
}

func (b *backlog) full(cfg *Config) bool {
	if cfg.Durable {
		return b.pages >= 4*groupPages || b.bytes >= 4*groupBytes
	}
	return b.pages >= 2*cfg.Concurrency
}

func (b *backlog) stopLingering() {
	if b.lingering != nil {
		b.lingering.Stop()
		b.lingering = nil
	}
}

// file adds a page from h's queue. It waits for a group while h has other tasks
// to get on with, and else only lingers for those in progress.
func (q *queue) file(page *store.Page, h *host) {
	q.finished = append(q.finished, page)
	q.pages++
	q.bytes += page.Bytes
	switch starving := len(h.tasks) == 0 && !h.more; {
	case !q.Durable, len(q.finished) >= groupPages, q.bytes >= groupBytes, starving && h.live == 0:
		q.hurry()
	case starving && q.lingering == nil:
		q.lingering = time.AfterFunc(linger, func() { q.update(q.hurry) })
	}
}

// hurry has the finished pages committed without further waiting.
func (q *queue) hurry() {
	if len(q.finished) > 0 {
		q.due = true
		q.alert()
	}
}

// collect returns the finished pages, if they are due or wanted anyway.
func (q *queue) collect(anyway bool) (pages []*store.Page) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.due || anyway {
		q.stopLingering()
		pages, q.finished, q.due = q.finished, nil, false
	}
	return pages
}

// delivered takes collected pages off the backlog.
func (q *queue) delivered(pages []*store.Page) {
	q.update(func() {
		q.pages -= len(pages)
		for _, p := range pages {
			q.bytes -= p.Bytes
		}
	})
}
