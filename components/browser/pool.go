package browser

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/trawl/trawl/components/crawl"
)

// A pool runs the browser, and lends its tabs. Opening a tab costs more than
// drawing most pages, so one is kept for the next page of the same origin.
type pool struct {
	opts  *Options
	slots chan struct{} // holds a token for each tab that is lent

	mu      sync.Mutex
	running *chromium // nil until a page needs it, and after close
	idle    []*tab    // the longest unused first
}

// get waits for a tab that has served only pages with this key. The caller must put it back.
func (p *pool) get(ctx context.Context, key string) (*tab, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	t, evicted, err := p.pick(ctx, key)
	if evicted != nil {
		evicted.close()
	}
	if err == nil && t.target == nil {
		if err = t.open(ctx); err != nil {
			t.close()
		}
	}
	if err != nil {
		<-p.slots
		return nil, err
	}
	return t, nil
}

// pick returns an idle tab, or else one to open and perhaps one to close in its place.
func (p *pool) pick(ctx context.Context, key string) (t, evicted *tab, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil && p.running.ctx.Err() != nil {
		crawl.Warn(ctx, "the browser crashed or hung, and was replaced")
		_ = p.stop() // a folder that cannot be removed is no reason to fail a page
	}
	if p.running == nil {
		if p.running, err = start(ctx, p.opts); err != nil {
			return nil, nil, err
		}
	}
	take := func(i int) *tab {
		t := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return t
	}
	// A tab remembers scripts, so it lasts no longer than they may be kept.
	usable := func(t *tab) bool { return t.key == key && time.Since(t.opened) < maxAssetAge }
	if i := slices.IndexFunc(p.idle, usable); i >= 0 {
		return take(i), nil, nil
	}
	if len(p.idle)+len(p.slots) > cap(p.slots) {
		evicted = take(0)
	}
	return &tab{browser: p.running, timeout: p.opts.Timeout, key: key}, evicted, nil
}

// put takes a tab back. It keeps one that has been emptied, and closes any other.
func (p *pool) put(t *tab, emptied bool) {
	p.mu.Lock()
	keep := emptied && t.browser == p.running
	if keep {
		p.idle = append(p.idle, t)
		<-p.slots // under the lock, so that the tab is never counted twice
	}
	p.mu.Unlock()
	if !keep {
		t.close()
		<-p.slots
	}
}

// close ends the browser and removes its files.
func (p *pool) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stop()
}

func (p *pool) stop() error {
	if p.running == nil {
		return nil
	}
	err := p.running.stop()
	for _, t := range p.idle {
		t.close()
	}
	p.running, p.idle = nil, nil
	return err
}
