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

func (q *quota) spent() bool { return q.left <= 0 }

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
	if limit := l.sites[task.Site]; limit != nil {
		limit.tasks--
		if limit.tasks == 0 {
			delete(l.sites, task.Site)
		}
	}
}

// check says whether a limit skips q's next task, or makes it wait for settle.
func (l *pageLimits) check(task *store.Task, q *hostQueue) (skip string, wait bool) {
	for _, limit := range l.of(task) {
		switch {
		case limit == nil:
		case limit.spent():
			return limit.reason, false
		case limit.started >= limit.left:
			limit.waiting = append(limit.waiting, q)
			return "", true
		}
	}
	return "", false
}

func (l *pageLimits) reserve(task *store.Task) {
	for _, limit := range l.of(task) {
		if limit != nil {
			limit.started++
		}
	}
}

// settle ends a reservation, and returns the queues that need wait no longer.
func (l *pageLimits) settle(task *store.Task, fetched bool) (free []*hostQueue) {
	for _, limit := range l.of(task) {
		if limit == nil {
			continue
		}
		limit.started--
		if fetched {
			limit.left--
		}
		if !fetched || limit.spent() {
			free = append(free, limit.waiting...)
			limit.waiting = nil
		}
	}
	return free
}
