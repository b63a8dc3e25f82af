package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"

	"github.com/trawl/trawl/components"
)

// A scrollMove is an argument of scroll in watch.js.
type scrollMove string

const (
	scrollToEnd scrollMove = "end"
	scrollStep  scrollMove = "step"
	scrollBack  scrollMove = "back"
)

// stepsPerRepeat is how many steps of a scroll count as one against MaxRepeats.
const stepsPerRepeat = 50

// repeat clicks and scrolls until the page stops growing, and returns all that it has shown.
func (p *page) repeat(ctx context.Context, tree *node) (*node, error) {
	opts := &p.sender.opts
	if p.sender.click == nil && !opts.Scroll {
		return tree, nil
	}
	p.navigation.Store(stay)
	move := scrollToEnd
	for repeats, steps := 0, 0; ; {
		targets, err := p.find(p.sender.click, tree)
		p.clickable = p.clickable || len(targets) > 0
		if err != nil || len(targets) == 0 && !opts.Scroll {
			return tree, err
		}
		if opts.MaxRepeats >= 0 && repeats+steps/stepsPerRepeat >= opts.MaxRepeats {
			p.warn(ctx, "a page was still growing at the cap of %d on clicks and scrolls, and was read as it stood; raise browser.Options.MaxRepeats for more", opts.MaxRepeats)
			return tree, nil
		}
		next, atEnd, err := p.advance(ctx, tree, targets, move)
		if err != nil {
			return nil, err
		}

		const some, many = 2, 5 // fewer may be a counter or a button
		lost := lostTexts(tree, next)
		if lost >= some && opts.Scroll && move == scrollToEnd {
			// The page keeps only what is in view, so every part must come into view.
			move = scrollStep
			back, _, err := p.advance(ctx, tree, nil, scrollBack)
			if err != nil {
				return nil, err
			}
			if lostTexts(tree, back) < lost {
				tree = back
				continue
			}
			next = back
		}
		if lost >= many {
			p.warn(ctx, "a click or a scroll replaces what a page shows, so only what it showed last was read; fetch the page's data requests instead")
		}
		if atEnd && !next.shape().exceeds(tree.shape()) {
			return next, nil
		}
		tree = next
		if atEnd {
			repeats++
		} else {
			steps++
		}
	}
}

// advance clicks the first of targets that a reader could, scrolls, and returns
// the page once that has had its effect.
func (p *page) advance(ctx context.Context, before *node, targets []cdp.BackendNodeID, move scrollMove) (after *node, atEnd bool, err error) {
	w, err := p.watch(ctx)
	if err != nil {
		return nil, false, err
	}
	clicked, err := p.act(ctx, targets, "click", "")
	if err != nil || clicked == unusable && !p.sender.opts.Scroll {
		return before, true, err
	}
	atEnd = true
	if p.sender.opts.Scroll {
		if atEnd, err = p.scroll(ctx, move); err != nil {
			return nil, false, err
		}
	}
	size := before.shape()
	result, err := w.wait(ctx, goal{met: func(tree *node) (bool, error) {
		keepRows(before, tree)
		return !atEnd || tree.shape().exceeds(size), nil
	}})
	if err == nil && result.late {
		err = fmt.Errorf("the page was still loading %s after a click or a scroll: %w", p.sender.opts.Timeout, components.ErrRetry)
	}
	return result.tree, atEnd, err
}

// scroll moves the page and its frames, and reports whether all have reached their ends.
func (p *page) scroll(ctx context.Context, move scrollMove) (atEnd bool, err error) {
	expression := fmt.Sprintf("%s.scroll(%q)", jsWatcher, move)
	frames, err := evaluateInFrames[bool](ctx, p.tab, expression)
	if err != nil {
		return false, err
	}
	atEnd, err = evaluate[bool](ctx, p.tab, expression)
	return atEnd && !slices.Contains(frames, false), err
}
