package scheduler

import (
	"errors"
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

	// A host is first given up for minGiveUp, and each time again for twice as long.
	minGiveUp = 5 * time.Second
	maxGiveUp = 10 * time.Minute
)

// A pace says when a host may next be asked, and learns from its answers.
type pace struct {
	last       time.Time     // when the last exchange started
	delay      time.Duration // the user's delay for that exchange
	crawlDelay time.Duration // from robots.txt
	notBefore  time.Time

	penalty   time.Duration // a longer gap, after errors
	recovery  float64       // what each good answer multiplies it by
	penalised time.Time

	latency, usualLatency time.Duration // a moving average, and the lowest that it has lately been

	answers       int
	failedDials   int       // since the last answer
	unanswered    int       // pages that got no answer since the last one
	refusingSince time.Time // since when every answer was 429 or 503
	denials       denials

	givenUpCause error
	givenUpUntil time.Time
	givenUpFor   time.Duration // the last time, unless it has answered well since
}

// readyAt returns when an exchange with the user's delay may start.
func (p *pace) readyAt(delay time.Duration) time.Time {
	if at := p.last.Add(p.gap(delay)); at.After(p.notBefore) {
		return at
	}
	return p.notBefore
}

// gap returns the time to leave between starts.
func (p *pace) gap(delay time.Duration) time.Duration {
	delay = max(delay, p.crawlDelay)
	gap := max(delay, p.penalty)
	if delay > 0 && p.latency > 200*time.Millisecond && p.latency > 3*p.usualLatency {
		gap = max(gap, min(p.latency, maxPenalty))
	}
	return gap
}

// forgettable reports whether the host is owed no wait.
func (p *pace) forgettable(now time.Time) bool {
	return now.After(p.readyAt(p.delay)) && p.givenUp() == nil
}

// givenUp returns why the host is not asked for the time being, or nil.
func (p *pace) givenUp() error {
	if p.givenUpCause != nil && time.Now().After(p.givenUpUntil) {
		p.givenUpCause, p.failedDials, p.unanswered, p.refusingSince = nil, 0, 0, time.Time{}
	}
	return p.givenUpCause
}

func (p *pace) pause(until time.Time) {
	if until.After(p.notBefore) {
		p.notBefore = until
	}
}

// noteResponse learns from the response to an exchange that began at start.
func (p *pace) noteResponse(req *components.Request, resp *components.Response, start, now time.Time) {
	p.answers++
	p.failedDials, p.unanswered = 0, 0
	if start.Sub(p.notBefore) > max(p.delay, p.crawlDelay)+time.Minute {
		p.refusingSince = time.Time{} // it was not asked meanwhile, and may have been well
	}
	if wait := fault.RetryAfter(resp.Header); wait > 0 && resp.StatusCode >= 300 {
		p.pause(now.Add(wait))
	}
	if !fault.IsDenial(resp.StatusCode) {
		p.denials.noteAnswer(req, resp)
	} else if p.denials.closed {
		return // it is no sign of recovery
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		p.penalise(start, now, 2, 0.9)
		p.noteRefusal(resp.StatusCode, now)
	case http.StatusServiceUnavailable: // often one page's trouble, so it is forgiven sooner
		p.penalise(start, now, 1.5, 0.6)
		p.noteRefusal(resp.StatusCode, now)
	default:
		p.refusingSince, p.givenUpFor = time.Time{}, 0
		p.penalty = scale(p.penalty, p.recovery)
		if p.penalty < minPenalty/4 {
			p.penalty = 0
		}
		if resp.FetchedAt.After(start) { // what a sender did after that, such as rendering, is not the host's time
			now = resp.FetchedAt
		}
		p.measure(now.Sub(start))
	}
}

func (p *pace) noteRefusal(status int, now time.Time) {
	p.pause(now)
	if p.refusingSince.IsZero() {
		p.refusingSince = now
	}
	if lasted := now.Sub(p.refusingSince); lasted > maxRefusing {
		p.giveUp(crawl.Fail(fault.StatusReason(status), fmt.Errorf("it has refused every request for %s", lasted.Round(time.Minute))))
	}
}

// noteError learns from an exchange that got no answer.
func (p *pace) noteError(err error, start, now time.Time) {
	if refusal, ok := errors.AsType[*crawl.Refusal](err); ok && refusal.GiveUpFor > 0 {
		p.giveUp(err)
		p.givenUpUntil = now.Add(refusal.GiveUpFor)
	}
	switch fault.Of(err) {
	case fault.NoSuchHost:
		if p.answers == 0 {
			p.giveUp(err)
		}
	case fault.Unreachable:
		if p.penalise(start, now, 2, 0.5) {
			p.failedDials++
		}
		// A host that has answered may only be restarting: it gets about 15 seconds.
		if p.failedDials >= 11 || p.failedDials >= 3 && p.answers == 0 {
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
	gap := max(p.penalty, p.delay, p.crawlDelay)
	p.penalty = min(max(scale(gap, growth), minPenalty), maxPenalty)
	p.recovery, p.penalised = recovery, now
	return true
}

func (p *pace) measure(took time.Duration) {
	if p.latency == 0 {
		p.latency, p.usualLatency = took, took
	}
	p.latency += (took - p.latency) / 4
	// A lasting change becomes the usual, or one quick robots.txt would mark a
	// site as overloaded for good.
	p.usualLatency = min(p.latency, p.usualLatency+(p.latency-p.usualLatency)/32)
}

func (p *pace) giveUp(cause error) {
	if p.givenUp() == nil {
		p.givenUpFor = min(max(2*p.givenUpFor, minGiveUp), maxGiveUp)
		p.givenUpCause, p.givenUpUntil = fmt.Errorf("host given up: %w", cause), time.Now().Add(p.givenUpFor)
	}
}

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
