package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/literal"
)

// A page is done once no request, timer or frame is pending. These times are for
// what that cannot tell.
const (
	quietTime   = 300 * time.Millisecond  // of nothing happening, after untracked work or while what is wanted lacks
	graceTime   = 1500 * time.Millisecond // the same, when both hold
	tickingTime = time.Second             // of no growth, for a page with an interval timer
	maxBusyTime = 3 * time.Second         // of no growth, for a page that never rests
)

// slowPoll is more than one poll and its pause take, unless the machine is overloaded.
const slowPoll = 250 * time.Millisecond

// A shape is a cheap measure of a page.
type shape struct{ Elements, Text int }

func (s shape) exceeds(other shape) bool { return s.Elements > other.Elements || s.Text > other.Text }

// A scriptState is what watch.js knows of a page's scripts.
type scriptState struct {
	shape
	Busy      bool // something is pending
	Untracked bool // a worker, a database or an animation may be at work
	Events    int
	Period    int // of the slowest interval timer, in milliseconds
}

func (s *scriptState) add(frame scriptState) {
	s.Elements += frame.Elements
	s.Text += frame.Text
	s.Events += frame.Events
	s.Busy = s.Busy || frame.Busy
	s.Untracked = s.Untracked || frame.Untracked
	s.Period = max(s.Period, frame.Period)
}

// A watcher follows a page through one wait. Its times are on the page's clock.
type watcher struct {
	page          *page
	began         time.Duration // requests from before it do not count
	changed, grew time.Duration
	largest       shape
	starved       time.Duration // since the page last got anywhere, the time in which it could not run

	// As of the last poll.
	scripts scriptState
	traffic trafficState
	idle    bool
}

// watch starts a wait for what happens from now on.
func (p *page) watch(ctx context.Context) (*watcher, error) {
	p.traffic.forgetRepeats()
	now := p.traffic.now()
	_, err := evaluateInFrames[bool](ctx, p.tab, jsWatcher+".forget()")
	if err == nil {
		_, err = evaluate[bool](ctx, p.tab, jsWatcher+".forget()")
	}
	if errors.Is(err, errRejected) { // a new document is on its way
		err = nil
	}
	return &watcher{page: p, began: now, changed: now, grew: now, traffic: trafficState{now: now}}, err
}

// poll returns as soon as the page is idle, or after a moment.
func (w *watcher) poll(ctx context.Context) error {
	before := w.page.traffic.since(w.began)
	scripts, err := w.page.scriptState(ctx)
	if errors.Is(err, errRejected) { // a new document is on its way
		scripts, err = scriptState{Busy: true}, nil
	}
	if err != nil {
		return err
	}
	if scripts.Text > maxDrawn || scripts.Elements > literal.MaxNodes {
		return errTooLarge
	}
	traffic := w.page.traffic.since(w.began)
	if scripts.Events != w.scripts.Events || traffic.events != w.traffic.events {
		w.changed = traffic.now
	}
	if scripts.exceeds(w.largest) {
		w.largest = shape{max(scripts.Elements, w.largest.Elements), max(scripts.Text, w.largest.Text)}
		w.grew = traffic.now
	}
	if max(w.grew, traffic.lastNewPath) > w.traffic.now {
		w.starved = 0
	} else {
		w.starved += max(traffic.now-w.traffic.now-slowPoll, 0)
	}
	w.scripts, w.traffic = scripts, traffic
	w.idle = !scripts.Busy && traffic.pending == 0 && traffic.events == before.events
	return nil
}

// scriptState waits a moment for the page's scripts to be done, and sums up all its frames.
func (p *page) scriptState(ctx context.Context) (scriptState, error) {
	before, err := evaluateInFrames[scriptState](ctx, p.tab, jsWatcher+".state()")
	if err != nil {
		return scriptState{}, err
	}
	sum, err := evaluate[scriptState](ctx, p.tab, jsWatcher+".rest(100)")
	if err != nil {
		return sum, err
	}
	// Frames share their page's thread, so their queued tasks have run as well.
	after, err := evaluateInFrames[scriptState](ctx, p.tab, jsWatcher+".state()")
	for _, frame := range after {
		sum.add(frame)
	}
	sum.Busy = sum.Busy || !slices.Equal(before, after)
	return sum, err
}

// done reports whether the page has nothing more to bring. It is harder to
// convince while what is wanted is lacking.
func (w *watcher) done(lacking bool) bool {
	var quiet, ticking time.Duration
	switch {
	case lacking && w.scripts.Untracked:
		quiet = graceTime
	case lacking || w.scripts.Untracked:
		quiet = quietTime
	}
	if w.scripts.Period > 0 {
		ticking = max(tickingTime, 2*time.Duration(w.scripts.Period)*time.Millisecond)
	}
	t := w.traffic
	if w.idle && t.now-w.changed >= quiet && w.sinceProgress() >= ticking {
		return true
	}
	return w.stalled() && t.needed == 0 && (t.pending == 0 || !lacking)
}

// sinceProgress returns how long the page has run without growing or getting new data.
func (w *watcher) sinceProgress() time.Duration {
	return w.traffic.now - max(w.grew, w.traffic.lastNewPath) - w.starved
}

// stalled reports whether the page, however busy, has stopped getting anywhere.
func (w *watcher) stalled() bool {
	t := w.traffic
	return w.sinceProgress() >= maxBusyTime+quietTime && t.now-t.lastNeeded >= quietTime
}

// A goal is what a wait is for.
type goal struct {
	// met is given the page whenever that may be done.
	met func(*node) (bool, error)
	// required has the wait go on to the time limit while the goal is not met. In
	// return, once it is, no request that is held open is waited for.
	required bool
}

// A waitResult is the page at the end of a wait.
type waitResult struct {
	tree      *node
	met, late bool
}

// wait returns once the page is done, or at the time limit.
func (w *watcher) wait(ctx context.Context, g goal) (waitResult, error) {
	var result waitResult
	var capturedAt time.Duration
	for {
		if err := w.poll(ctx); err != nil {
			return result, err
		}
		late := w.traffic.now-w.began > w.page.sender.opts.Timeout
		if late || w.done(false) || g.required && w.stalled() {
			if result.tree == nil || w.changed > capturedAt || !w.idle || w.scripts.Period > 0 {
				capturedAt = w.traffic.now
				var err error
				if result, err = w.page.check(ctx, g); err != nil {
					return result, err
				}
			}
			if err := w.page.traffic.pageError(false); err != nil {
				return result, err
			}
			if finished := !g.required && w.done(true); result.met || finished || late {
				result.late = late && !finished && !w.done(false)
				return result, nil
			}
		}
		select {
		case <-time.After(w.pause()):
		case <-ctx.Done():
			return result, context.Cause(ctx)
		}
	}
}

// pause is the time until the next poll: short while the page is young.
func (w *watcher) pause() time.Duration {
	return min(max((w.traffic.now-w.grew)/8, 2*time.Millisecond), 100*time.Millisecond)
}

func (p *page) check(ctx context.Context, g goal) (waitResult, error) {
	tree, err := p.tab.capture(ctx)
	if err != nil {
		return waitResult{}, err
	}
	met, err := g.met(tree)
	return waitResult{tree: tree, met: met}, err
}

// await waits for the page to be drawn.
func (p *page) await(ctx context.Context, w *watcher) (*node, error) {
	waitFor, timeout := p.sender.waitFor, p.sender.opts.Timeout
	result, err := w.wait(ctx, goal{required: waitFor != nil, met: func(tree *node) (bool, error) {
		drawn, err := p.response(tree, false)
		if err != nil {
			return false, err
		}
		if waitFor != nil {
			return matches(waitFor, drawn), nil
		}
		return !p.lacking(drawn), nil
	}})
	if err == nil {
		err = p.traffic.pageError(!result.met)
	}
	switch {
	case err != nil:
		return nil, err
	case waitFor != nil && !result.met:
		return nil, refusal("nothing matched %s (browser.Options.WaitFor) in %s", waitFor, timeout)
	case result.late && !result.met:
		return nil, fmt.Errorf("the page was still loading after %s: %w", timeout, components.ErrRetry)
	case result.late && waitFor == nil:
		p.warn(ctx, "pages were still loading after %s, and were read as they stood; browser.Options.WaitFor can say what to wait for", timeout)
	}
	return result.tree, nil
}
