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
	windows bool      // each tab has a window
}

// A tabKey says which pages may share a tab. The seed counts since, as with
// scripts, what one seed may reach another may not.
type tabKey struct{ seedOrigin, origin string }

// get waits for a tab that has served only pages with this key. The caller must put it back.
func (p *pool) get(ctx context.Context, key tabKey) (*tab, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	t, err := p.reuseOrOpen(ctx, key)
	if err != nil {
		<-p.slots
	}
	return t, err
}

func (p *pool) reuseOrOpen(ctx context.Context, key tabKey) (*tab, error) {
	running, err := p.browser(ctx)
	if err != nil {
		return nil, err
	}
	t, evicted := p.takeIdle(key)
	if t != nil {
		return t, nil
	}
	if evicted != nil {
		evicted.close()
	}
	t = &tab{browser: running, timeout: p.opts.Timeout, key: key}
	if err = t.open(ctx); err == nil {
		return t, nil
	}
	t.close()
	if running.windowless && ctx.Err() == nil && p.switchToWindows(running) {
		return p.reuseOrOpen(ctx, key)
	}
	return nil, err
}

// switchToWindows is told of a browser that failed to open a tab without a window.
// Unless that has crashed, it is ended, since its switches would make windows
// slow. The result is whether tabs have windows from now on.
func (p *pool) switchToWindows(failed *chromium) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == failed && failed.ctx.Err() == nil {
		p.windows = true
		_ = p.stop() // as after a crash
	}
	return p.windows
}

// browser returns the running browser, which it starts if need be.
func (p *pool) browser(ctx context.Context) (_ *chromium, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil && p.running.ctx.Err() != nil {
		crawl.Warn(ctx, "the browser crashed or hung, and was replaced")
		_ = p.stop() // a folder that cannot be removed is no reason to fail a page
	}
	if p.running == nil {
		p.running, err = start(ctx, p.opts, !p.windows)
	}
	return p.running, err
}

// takeIdle returns an idle tab with this key, or else perhaps one to close to make room.
func (p *pool) takeIdle(key tabKey) (usable, evicted *tab) {
	p.mu.Lock()
	defer p.mu.Unlock()
	take := func(i int) *tab {
		t := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return t
	}
	// A tab remembers scripts, so it lasts no longer than they may be kept.
	isUsable := func(t *tab) bool { return t.key == key && time.Since(t.opened) < maxAssetAge }
	if i := slices.IndexFunc(p.idle, isUsable); i >= 0 {
		return take(i), nil
	}
	if len(p.idle)+len(p.slots) > cap(p.slots) {
		return nil, take(0)
	}
	return nil, nil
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
