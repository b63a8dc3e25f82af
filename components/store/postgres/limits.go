package postgres

import (
	"context"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/store"
)

// pageLimits are the limits that depend on what other workers have in progress.
type pageLimits struct {
	items, pages, sitePages int64 // 0 for any number
	depth                   int   // negative for any
}

func limitsOf(work *driver.Work) pageLimits {
	o := work.Options
	return pageLimits{
		items: int64(max(o.MaxItems, 0)), pages: int64(max(o.MaxPages, 0)), sitePages: int64(max(o.MaxPagesPerSite, 0)),
		depth: work.Pipeline.Rules.MaxDepth,
	}
}

// reached returns the reason to skip every further task of a run, or "".
func (l pageLimits) reached(t *store.Tally) string {
	switch {
	case l.items > 0 && t.Items >= l.items:
		return crawl.SkipMaxItems
	case l.pages > 0 && t.Fetched() >= l.pages:
		return crawl.SkipMaxPages
	}
	return ""
}

// A quota is how near one change finds the limits. A task that is taken may
// turn out to be a redirect or a skip, which costs nothing, so the last few wait
// until those before them have ended.
type quota struct {
	limits     pageLimits
	reached    string
	fetched    int64
	taken      int64
	siteDone   map[string]int64
	siteTaken  map[string]int64
	shallowest map[string]int // by host: the least depth among its taken tasks
}

// quota reads what decides whether the candidates may be taken.
func (c *change) quota(ctx context.Context, limits pageLimits, candidates map[string][]queuedTask) (*quota, error) {
	q := &quota{
		limits: limits, reached: limits.reached(c.run.Tally), fetched: c.run.Tally.Fetched(),
		siteDone: map[string]int64{}, siteTaken: map[string]int64{}, shallowest: map[string]int{},
	}
	if limits.pages == 0 && limits.sitePages == 0 && limits.depth < 0 {
		return q, nil
	}
	var host, site string
	var depth int
	var n int64
	c.query(`SELECT host, site, min(depth), count(*) FROM queue WHERE slice IS NOT NULL GROUP BY host, site`).into(func() error {
		q.add(host, site, depth, n)
		return nil
	}, &host, &site, &depth, &n)

	var sites []string
	for _, tasks := range candidates {
		sites = append(sites, column(tasks, func(t queuedTask) string { return text(t.Site) })...)
	}
	c.query(`SELECT site, pages FROM sites WHERE site = ANY ($1)`, sites).into(func() error {
		q.siteDone[site] = n
		return nil
	}, &site, &n)
	return q, c.flush(ctx)
}

func (q *quota) add(host, site string, depth int, tasks int64) {
	q.taken += tasks
	q.siteTaken[site] += tasks
	if least, ok := q.shallowest[host]; !ok || depth < least {
		q.shallowest[host] = depth
	}
}

// skips returns the limit that a task is beyond, or "".
func (q *quota) skips(t *store.Task) string {
	if most := q.limits.sitePages; q.reached == "" && most > 0 && q.siteDone[t.Site] >= most {
		return crawl.SkipMaxSitePages
	}
	return q.reached
}

// take counts a task as taken, unless it must wait for those that are.
func (q *quota) take(t *store.Task) bool {
	l, depth := q.limits, t.Request.Depth
	least, busy := q.shallowest[t.Host]
	switch {
	case l.pages > 0 && q.fetched+q.taken >= l.pages:
		return false
	case l.sitePages > 0 && q.siteDone[t.Site]+q.siteTaken[t.Site] >= l.sitePages:
		return false
	case busy && least < depth && depth < l.depth:
		return false // a link first found by a longer way would cut off the pages beyond it
	}
	q.add(t.Host, t.Site, depth, 1)
	return true
}
