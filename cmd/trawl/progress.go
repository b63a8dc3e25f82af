package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl"
)

const (
	redrawEvery = 200 * time.Millisecond
	plainEvery  = 30 * time.Second
	rateOver    = 5 * time.Second
	// A queue this long may stand for many more seeds, which are not yet read.
	partQueue = 2048
)

// A progress shows how a run is going. An event only leaves its totals; all the
// work is done on a clock.
type progress struct {
	maxPages int
	maxTime  time.Duration

	mu     sync.Mutex
	totals trawl.Totals

	began   time.Time
	samples []sample // of the last few seconds, oldest first
}

type sample struct {
	at     time.Time
	totals trawl.Totals
}

func (s sample) pages() int { return s.totals.Done + s.totals.Failed + s.totals.Broken }

func (p *progress) observe(e trawl.Event) {
	p.mu.Lock()
	p.totals = e.Totals
	p.mu.Unlock()
}

// show draws a live line on w, which must then be a terminal, or else writes a
// plain one now and then. stop clears the line.
func (p *progress) show(w io.Writer, live bool) (stop func()) {
	p.began = time.Now()
	every, draw, erase := plainEvery, func(parts []part) { fmt.Fprintln(w, fit(parts, 1000, nil)) }, func() {}
	if t, ok := w.(*terminal); ok && live && t.escapes {
		// The last column is left free, since some terminals wrap on reaching it.
		every, draw = redrawEvery, func(parts []part) { t.setStatus(fit(parts, t.width()-1, t)) }
		erase = func() { t.setStatus("") }
	}
	var drawing sync.WaitGroup
	done := make(chan struct{})
	drawing.Go(func() {
		defer erase()
		clock := time.NewTicker(every)
		defer clock.Stop()
		for {
			select {
			case <-done:
				return
			case now := <-clock.C:
				draw(p.parts(now))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

// A part is one figure of the line. Where room is short, the highest ranks go.
type part struct {
	text  string
	rank  int
	style style
}

func (p *progress) parts(at time.Time) []part {
	p.mu.Lock()
	now := sample{at, p.totals}
	p.mu.Unlock()
	if len(p.samples) == 0 && !now.totals.Resumed {
		p.samples = []sample{{at: p.began}}
	}
	if !now.totals.Began.IsZero() || len(p.samples) > 1 {
		p.samples = append(p.samples, now)
	} else { // whether it resumes is not yet known
		p.samples = nil
	}
	for len(p.samples) > 2 && at.Sub(p.samples[1].at) >= rateOver {
		p.samples = p.samples[1:]
	}

	parts := []part{{count(now.totals.Done, "page"), 0, bold}, {count(now.totals.Items, "item"), 2, bold}}
	if now.totals.Failed > 0 {
		parts = append(parts, part{humanize.Comma(int64(now.totals.Failed)) + " failed", 1, red})
	}
	parts = append(parts, part{humanize.Comma(int64(now.totals.Queued)) + " queued", 4, unstyled})
	var left time.Duration
	if len(p.samples) > 1 {
		then := p.samples[0]
		rate := float64(now.pages()-then.pages()) / at.Sub(then.at).Seconds()
		parts = append(parts, part{perSecond(rate), 5, unstyled})
		left = p.left(then, now, rate)
	}
	parts = append(parts, part{humanize.Bytes(uint64(now.totals.Bytes)), 7, faint}, part{at.Sub(p.began).Truncate(time.Second).String(), 6, faint})
	if left > 0 {
		parts = append(parts, part{(left + time.Second - 1).Truncate(time.Second).String() + " left", 3, unstyled})
	}
	return parts
}

func perSecond(rate float64) string {
	if rate < 9.5 {
		return fmt.Sprintf("%.1f pages/s", rate)
	}
	return fmt.Sprintf("%.0f pages/s", rate)
}

// left returns the time that is left, or 0 if new pages keep it from being known.
func (p *progress) left(then, now sample, rate float64) time.Duration {
	var left time.Duration
	pages, toLimit := 0, p.maxPages-now.pages()
	switch growing := now.pages()+now.totals.Queued > then.pages()+then.totals.Queued; {
	case toLimit > 0 && (growing || now.totals.Queued >= toLimit):
		pages = toLimit
	case !growing && now.totals.Queued < partQueue:
		pages = now.totals.Queued
	}
	if rate > 0 {
		left = time.Duration(float64(pages) / rate * float64(time.Second))
	}
	if deadline := p.maxTime - now.at.Sub(p.began); deadline > 0 && (left == 0 || deadline < left) {
		return deadline
	}
	return left
}

// fit joins as many parts as the width has room for, in the colours of t if there is one.
func fit(parts []part, width int, t *terminal) string {
	const gap = ", "
	for len(parts) > 1 {
		length := len(gap) * (len(parts) - 1)
		for _, p := range parts {
			length += len(p.text)
		}
		if length <= width {
			break
		}
		last := slices.MaxFunc(parts, func(a, b part) int { return a.rank - b.rank })
		parts = slices.DeleteFunc(parts, func(p part) bool { return p == last })
	}
	texts := make([]string, len(parts))
	for i, p := range parts {
		texts[i] = p.text[:min(len(p.text), width)]
		if t != nil {
			texts[i] = t.paint(p.style, texts[i])
		}
	}
	return strings.Join(texts, gap)
}
