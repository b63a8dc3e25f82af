package browser

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/trawl/trawl/components"
)

const (
	pollInterval = 50 * time.Millisecond
	quietTime    = 300 * time.Millisecond  // with no request and no change, a page has settled
	graceTime    = 1500 * time.Millisecond // in place of quietTime, while what is wanted has not come
	maxBusyTime  = 3 * time.Second         // with no growth, a page that keeps changing has settled
)

// A shape is a cheap measure of a page.
type shape struct {
	Loaded         bool
	Elements, Text int
}

func (s shape) exceeds(other shape) bool { return s.Elements > other.Elements || s.Text > other.Text }

// A pageWatcher follows a page from the start of one wait.
type pageWatcher struct {
	page                 *page
	began, changed, grew time.Time
	shape, largest       shape
}

func (p *page) watch(since time.Time) *pageWatcher {
	now := time.Now()
	return &pageWatcher{page: p, began: since, changed: now, grew: now}
}

// settled looks at the page after a moment, and reports whether it has been
// still for the given time. Requests from before the wait do not count.
func (w *pageWatcher) settled(ctx context.Context, still time.Duration) (bool, error) {
	select {
	case <-time.After(pollInterval):
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	asked := time.Now() // time that the page spends too busy to answer is not stillness
	s, err := evaluate[shape](ctx, &w.page.tab, jsShape, nil)
	if err != nil {
		return false, err
	}
	if s != w.shape {
		w.shape, w.changed = s, time.Now()
	}
	if s.exceeds(w.largest) {
		w.largest, w.grew = shape{Elements: max(s.Elements, w.largest.Elements), Text: max(s.Text, w.largest.Text)}, time.Now()
	}
	pending, own, last := w.page.traffic.since(w.began)
	return s.Loaded && pending == 0 && min(asked.Sub(last), asked.Sub(w.changed)) >= still ||
		own == 0 && (pending == 0 || still == quietTime) && asked.Sub(w.grew) >= maxBusyTime, nil
}

func (w *pageWatcher) late(from time.Time) bool { return time.Since(from) > w.page.sender.opts.Timeout }

// await waits for the page to be drawn.
func (p *page) await(ctx context.Context) error {
	w, began := p.watch(time.Time{}), time.Now()
	for still := quietTime; ; {
		settled, err := w.settled(ctx, still)
		if err != nil {
			return err
		}
		late := w.late(began)
		// WaitFor is the way out of waiting for a request that is held open.
		if !settled && !late && (p.sender.waitFor == nil || time.Since(w.grew) < graceTime) {
			continue
		}
		drawn, err := p.snapshot(ctx, false)
		if err != nil {
			return err
		}
		if err := p.traffic.pageError(func() bool { return late && p.lacking(drawn) }); err != nil {
			return err
		}
		switch {
		case p.sender.waitFor != nil && matches(p.sender.waitFor, drawn):
			return nil
		case p.sender.waitFor != nil && late:
			return refusal("nothing matched %s (browser.Options.WaitFor) in %s", p.sender.waitFor, p.sender.opts.Timeout)
		case p.sender.waitFor != nil:
		case !settled && p.lacking(drawn):
			return fmt.Errorf("the page was still loading after %s: %w", p.sender.opts.Timeout, components.ErrRetry)
		case !settled:
			p.warn(ctx, "pages were still loading after %s, and were read as they stood; browser.Options.WaitFor can say what to wait for", p.sender.opts.Timeout)
			return nil
		case still == quietTime && !late && p.lacking(drawn):
			still = graceTime
		default:
			return nil
		}
	}
}

// repeat clicks and scrolls until the page stops growing.
func (p *page) repeat(ctx context.Context) error {
	if p.sender.click == nil && !p.sender.opts.Scroll {
		return nil
	}
	p.acting.Store(true)
	if err := p.warnOfLostText(ctx); err != nil {
		return err
	}
	for n := 0; ; n++ {
		before, err := evaluate[shape](ctx, &p.tab, jsShape, nil)
		if err != nil {
			return err
		}
		w, capped := p.watch(time.Now()), n == p.sender.opts.MaxRepeats
		targets, err := p.targets(ctx)
		if err != nil || len(targets) == 0 && !p.sender.opts.Scroll {
			return err
		}
		if capped {
			p.warn(ctx, "a page was still growing at the cap of %d on clicks and scrolls, and was read as it stood; raise browser.Options.MaxRepeats for more", n)
			return nil
		}
		acted, err := evaluate[bool](ctx, &p.tab, jsClick, targets)
		if err == nil && p.sender.opts.Scroll {
			acted, err = evaluate[bool](ctx, &p.tab, jsScroll, nil)
		}
		if err != nil || !acted {
			return err
		}
		grew, err := w.growth(ctx, before)
		if err == nil {
			err = p.warnOfLostText(ctx)
		}
		if err != nil || !grew {
			return err
		}
	}
}

// warnOfLostText warns if the page has taken text away since the last call, as one
// does that turns its pages in place or keeps only the rows in view.
func (p *page) warnOfLostText(ctx context.Context) error {
	const many = 5 // fewer may be a counter or a button
	lost, err := evaluate[int](ctx, &p.tab, jsLostTexts, nil)
	if lost >= many {
		p.warn(ctx, "a click or a scroll replaces what a page shows, so only what it showed last was read; fetch the page's data requests instead")
	}
	return err
}

// targets returns the numbers of the elements that Click matches.
func (p *page) targets(ctx context.Context) ([]int, error) {
	numbers := []int{}
	if p.sender.click == nil {
		return numbers, nil
	}
	marked, err := p.snapshot(ctx, true)
	if err != nil {
		return nil, err
	}
	found, err := p.sender.click.Find(marked)
	p.clickable = p.clickable || len(found) > 0
	for _, node := range found {
		text, _ := node.Attr(mark)
		if n, err := strconv.Atoi(text); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}

// growth waits for what a click or a scroll brings.
func (w *pageWatcher) growth(ctx context.Context, before shape) (grew bool, err error) {
	for still := quietTime; ; {
		settled, err := w.settled(ctx, still)
		switch {
		case err != nil:
			return false, err
		case !settled && w.late(w.began):
			return false, fmt.Errorf("the page was still loading %s after a click or a scroll: %w", w.page.sender.opts.Timeout, components.ErrRetry)
		case !settled:
			continue
		}
		grew := w.shape.exceeds(before)
		if err := w.page.traffic.pageError(func() bool { return false }); err != nil || grew || still == graceTime {
			return grew, err
		}
		still = graceTime
	}
}
