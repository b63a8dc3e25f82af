// Package retry repeats the exchanges of any sender that fail for a passing
// reason. A factory applies the default [Policy] by itself; [Wrap] chooses
// another, and works without a crawler too.
package retry

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/fault"
)

// A Policy says which exchanges are repeated, how often and when. The zero
// value is the default. Its functions must be safe for concurrent use.
type Policy struct {
	// Attempts is the most that one request gets, the first included. The
	// default is 4.
	Attempts int
	// Backoff returns the wait after the given attempt, counted from 1. A
	// longer Retry-After overrides it. The default is that of [Exponential],
	// from half a second up to 30 seconds.
	Backoff func(attempt int) time.Duration
	// Retryable reports whether an attempt failed and is worth repeating. The
	// default is [Transient].
	Retryable func(Attempt) bool
	// MaxRetryAfter is the longest Retry-After that is waited for; a longer one
	// is an error. The default is 10 minutes, and a negative value means any.
	MaxRetryAfter time.Duration

	Before    Hook // before each attempt
	OnSuccess Hook // after the attempt that succeeds
	OnFailure Hook // after each that ends in an error, a status from 400 up, or a retry
	OnEnd     Hook // after the last, however it went
}

// A Hook watches attempts.
type Hook func(ctx context.Context, a Attempt)

// An Attempt is one exchange.
type Attempt struct {
	Number   int // from 1
	Request  *components.Request
	Response *components.Response // nil before the exchange, or if Err is set
	Err      error
}

// Exponential returns a policy whose waits start at up to first and double up
// to longest. Each is drawn from the upper half of its range, so that clients
// that failed together do not return together.
func Exponential(attempts int, first, longest time.Duration) Policy {
	return Policy{Attempts: attempts, Backoff: func(attempt int) time.Duration {
		doublings := min(max(attempt-1, 0), 63)
		wait := max(retryablehttp.DefaultBackoff(max(first, 0), longest, doublings, nil), 0)
		return wait - rand.N(wait/2+1)
	}}
}

// Constant returns a policy that always waits the same time.
func Constant(attempts int, wait time.Duration) Policy {
	return Policy{Attempts: attempts, Backoff: func(int) time.Duration { return wait }}
}

// None returns a policy of one attempt.
func None() Policy { return Policy{Attempts: 1} }

// Transient reports whether an attempt met a fault that tends to pass: a
// timeout, a refused or reset connection, a cut body, [components.ErrRetry], or
// the status 408, 425, 429, 500, 502, 503, 504, 522 or 524. A POST or PATCH may
// have taken effect, so unless it is marked Idempotent only 429 and 503 count.
func Transient(a Attempt) bool {
	safe := fault.IsRepeatable(a.Request)
	if a.Err != nil {
		kind := fault.Of(a.Err)
		return kind == fault.Rejected || safe && kind.Transient()
	}
	switch a.Response.StatusCode {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return true
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusGatewayTimeout, 522, 524: // the last two are Cloudflare's timeouts
		return safe
	}
	return false
}

func (p Policy) withDefaults() Policy {
	switch {
	case p.Attempts == 0:
		p.Attempts = 4
	case p.Attempts < 0:
		p.Attempts = 1
	}
	if p.Backoff == nil {
		p.Backoff = Exponential(0, 500*time.Millisecond, 30*time.Second).Backoff
	}
	if p.Retryable == nil {
		p.Retryable = Transient
	}
	if p.MaxRetryAfter == 0 {
		p.MaxRetryAfter = 10 * time.Minute
	}
	return p
}

func (h Hook) run(ctx context.Context, a Attempt) {
	if h != nil {
		h(ctx, a)
	}
}
