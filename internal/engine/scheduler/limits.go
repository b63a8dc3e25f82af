package scheduler

import (
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

// A quota is a number of pages that may still be fetched. A task that starts
// may turn out to be a redirect or a skip, which costs nothing, so the last few
// wait until those before them have ended.
type quota struct {
	reason  string // for skipping what is beyond it
	left    int64
	started int64
	waiting []*hostQueue
	tasks   int // of a site's quota: taken and not yet committed
}

func (b *quota) spent() bool { return b.left <= 0 }

// pageLimits holds the limits on pages, in all and by site.
type pageLimits struct {
	all     quota
	perSite int64
	sites   map[string]*quota // of the sites with tasks taken; the store counts the rest
}

func newPageLimits(left, perSite int64) pageLimits {
	return pageLimits{all: quota{reason: crawl.SkipMaxPages, left: left}, perSite: perSite, sites: map[string]*quota{}}
}

// of returns the quotas that a task counts against. The second may be nil.
func (l *pageLimits) of(task *store.Task) [2]*quota { return [2]*quota{&l.all, l.sites[task.Site]} }

// add notes a task that was taken. If its site is new, it has had fetched pages.
func (l *pageLimits) add(task *store.Task, fetched int64) {
	if l.perSite == 0 {
		return
	}
	if l.sites[task.Site] == nil {
		l.sites[task.Site] = &quota{reason: crawl.SkipMaxSitePages, left: l.perSite - fetched}
	}
	l.sites[task.Site].tasks++
}

// remove notes a task that was committed.
func (l *pageLimits) remove(task *store.Task) {
	if b := l.sites[task.Site]; b != nil {
		b.tasks--
		if b.tasks == 0 {
			delete(l.sites, task.Site)
		}
	}
}

// check says whether a limit skips q's next task, or makes it wait for settle.
func (l *pageLimits) check(task *store.Task, q *hostQueue) (skip string, wait bool) {
	for _, b := range l.of(task) {
		switch {
		case b == nil:
		case b.spent():
			return b.reason, false
		case b.started >= b.left:
			b.waiting = append(b.waiting, q)
			return "", true
		}
	}
	return "", false
}

func (l *pageLimits) reserve(task *store.Task) {
	for _, b := range l.of(task) {
		if b != nil {
			b.started++
		}
	}
}

// settle ends a reservation, and returns the queues that need wait no longer.
func (l *pageLimits) settle(task *store.Task, fetched bool) (free []*hostQueue) {
	for _, b := range l.of(task) {
		if b == nil {
			continue
		}
		b.started--
		if fetched {
			b.left--
		}
		if !fetched || b.spent() {
			free = append(free, b.waiting...)
			b.waiting = nil
		}
	}
	return free
}
