package engine

import (
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
)

const (
	minPenalty  = 20 * time.Millisecond
	maxPenalty  = 5 * time.Second
	maxRefusing = 30 * time.Minute // of nothing but 429 and 503, before a host is given up
)

// A pace says when a host may next be asked, and learns from its answers.
type pace struct {
	delay     time.Duration // the user's, or robots.txt's if that is longer
	last      time.Time     // when the last exchange started
	notBefore time.Time

	penalty   time.Duration // the gap that trouble has earned
	recovery  float64       // what each good answer multiplies it by
	penalised time.Time

	latency, usual time.Duration // a moving average, and the lowest that it has lately been

	answered bool
	misses   int       // failures to connect since the last answer
	lost     int       // pages that got no answer since the last one
	refusing time.Time // since when every answer was 429 or 503
	dead     error     // why the host is given up
}

func (p *pace) readyAt() time.Time {
	gap := max(p.delay, p.penalty)
	if p.delay > 0 && p.latency > 200*time.Millisecond && p.latency > 3*p.usual {
		gap = max(gap, min(p.latency, maxPenalty))
	}
	if at := p.last.Add(gap); at.After(p.notBefore) {
		return at
	}
	return p.notBefore
}

func (p *pace) pause(until time.Time) {
	if until.After(p.notBefore) {
		p.notBefore = until
	}
}

// answer learns from a response to an exchange that began at start.
func (p *pace) answer(resp *components.Response, start, now time.Time) {
	p.answered, p.misses, p.lost = true, 0, 0
	if start.Sub(p.notBefore) > p.delay+time.Minute {
		p.refusing = time.Time{} // it was not asked meanwhile, and may have been well
	}
	if wait := fault.RetryAfter(resp.Header); wait > 0 && resp.StatusCode >= 300 {
		p.pause(now.Add(wait))
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		p.penalise(start, now, 2, 0.9)
	case http.StatusServiceUnavailable: // often one page's trouble, so it is forgiven sooner
		p.penalise(start, now, 1.5, 0.6)
	default:
		p.refusing = time.Time{}
		if p.penalty = scale(p.penalty, p.recovery); p.penalty < minPenalty/4 {
			p.penalty = 0
		}
		if resp.FetchedAt.After(start) { // what a sender did after that, such as rendering, is not the host's time
			now = resp.FetchedAt
		}
		p.measure(now.Sub(start))
		return
	}
	p.pause(now)
	if p.refusing.IsZero() {
		p.refusing = now
	} else if now.Sub(p.refusing) > maxRefusing {
		p.giveUp(&crawl.Refusal{Reason: statusReason(resp.StatusCode), Err: fmt.Errorf(
			"it has refused every request for %s", now.Sub(p.refusing).Round(time.Minute))})
	}
}

// failure learns from an exchange that got no answer.
func (p *pace) failure(err error, start, now time.Time) {
	switch fault.Of(err) {
	case fault.LongWait:
		p.giveUp(err)
	case fault.NoSuchHost:
		if !p.answered {
			p.giveUp(err)
		}
	case fault.Unreachable:
		if p.penalise(start, now, 2, 0.5) {
			p.misses++
		}
		// A host that has answered may only be restarting: it gets about 15 seconds.
		if p.misses >= 11 || p.misses >= 3 && !p.answered {
			p.giveUp(err)
		}
	case fault.Timeout:
		p.measure(now.Sub(start))
	}
}

// penalise widens the gap, but once only for exchanges that were in flight
// together. It reports whether it did.
func (p *pace) penalise(start, now time.Time, growth, recovery float64) bool {
	if start.Before(p.penalised) {
		return false
	}
	p.penalty = min(max(scale(max(p.penalty, p.delay), growth), minPenalty), maxPenalty)
	p.recovery, p.penalised = recovery, now
	return true
}

func (p *pace) measure(took time.Duration) {
	if p.latency == 0 {
		p.latency, p.usual = took, took
	}
	p.latency += (took - p.latency) / 4
	// A lasting change becomes the usual, or one quick robots.txt would mark a
	// site as overloaded for good.
	p.usual = min(p.latency, p.usual+(p.latency-p.usual)/32)
}

func (p *pace) giveUp(cause error) {
	if p.dead == nil {
		p.dead = fmt.Errorf("host given up: %w", cause)
	}
}

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
