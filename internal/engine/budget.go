package engine

import (
	"context"
	"math"
	"sync"

	"github.com/trawl/trawl/internal/engine/store"
)

// A budget is a number of pages that may still be fetched. A page that starts
// may turn out to be a redirect or a skip, which costs nothing, so the last few
// wait until those before them have ended.
type budget struct {
	left    int64
	started int64
	waiting []*host
	tasks   int // of a site's budget: taken and not yet committed
}

func (b *budget) spent() bool { return b.left <= 0 }

// limits holds the page limits. The queue's lock guards the budgets.
type limits struct {
	all     budget
	perSite int64
	sites   sync.Map // of *budget, for the sites that have taken tasks
}

func newLimits(cfg *Config, tally *store.Tally) *limits {
	l := &limits{all: budget{left: math.MaxInt64}, perSite: cfg.MaxPagesPerSite}
	if cfg.MaxPages > 0 {
		l.all.left = cfg.MaxPages - tally.Done - tally.Broken
		for reason, n := range tally.Failed {
			if reason != reasonBadSeed {
				l.all.left -= n
			}
		}
	}
	return l
}

func (l *limits) site(task *store.Task) *budget {
	if l.perSite == 0 {
		return nil
	}
	found, _ := l.sites.Load(task.Site)
	b, _ := found.(*budget)
	return b
}

// load readies the budgets of the tasks' sites.
func (l *limits) load(ctx context.Context, st store.Store, tasks []*store.Task) error {
	if l.perSite == 0 {
		return nil
	}
	for _, task := range tasks {
		b := l.site(task)
		if b == nil {
			spent, err := st.Spent(ctx, task.Site)
			if err != nil {
				return err
			}
			b = &budget{left: l.perSite - spent}
			l.sites.Store(task.Site, b)
		}
		b.tasks++
	}
	return nil
}

// unload forgets a site's budget once the store knows all about it.
func (l *limits) unload(task *store.Task) {
	if b := l.site(task); b != nil {
		if b.tasks--; b.tasks == 0 {
			l.sites.Delete(task.Site)
		}
	}
}

// correct follows a shared store, which has the last word on a page: it may
// discard it, or find that other workers have used up a limit.
func (l *limits) correct(p *store.Page) {
	for i, b := range [...]*budget{&l.all, l.site(p.Task)} {
		switch {
		case b == nil:
		case p.Task.Seen && p.Fetched():
			b.left++
		case !p.Task.Seen && p.Reason == limitReasons[i]:
			b.left = 0
		}
	}
}

var limitReasons = [...]string{store.ReasonPages, store.ReasonSitePages}

// check says whether a limit skips h's next task, or makes it wait for settle.
func (l *limits) check(task *store.Task, h *host) (skip string, wait bool) {
	for i, b := range [...]*budget{&l.all, l.site(task)} {
		switch {
		case b == nil:
		case b.spent():
			return limitReasons[i], false
		case b.started >= b.left:
			b.waiting = append(b.waiting, h)
			return "", true
		}
	}
	return "", false
}

func (l *limits) reserve(task *store.Task) {
	l.all.started++
	if b := l.site(task); b != nil {
		b.started++
	}
}

// settle ends a reservation, and returns the hosts that need wait no longer.
func (l *limits) settle(task *store.Task, fetched bool) (free []*host) {
	for _, b := range [...]*budget{&l.all, l.site(task)} {
		if b == nil {
			continue
		}
		b.started--
		if fetched {
			b.left--
		}
		if !fetched || b.spent() {
			free, b.waiting = append(free, b.waiting...), nil
		}
	}
	return free
}
