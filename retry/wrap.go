package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/crawl"
	"github.com/trawl/trawl/internal/fault"
	"github.com/trawl/trawl/internal/layers"
)

// A Sender is an HTTPSender with a retry policy.
type Sender struct {
	inner   components.HTTPSender
	policy  Policy
	loop    *retryablehttp.Client
	offline bool // it asks no host, so it needs no turn
}

// Wrap returns a sender that repeats sender's exchanges as policy says. When
// the attempts are spent it returns the last answer, be it a 503 or an error.
//
// In a crawler every attempt waits for its host's turn, and no wait holds a
// worker. Where policies are nested the innermost decides, so attempts never
// multiply.
func Wrap(sender components.HTTPSender, policy Policy) *Sender {
	policy = policy.withDefaults()
	cache, cached := layers.Find[interface{ Offline() bool }](sender)
	// The library runs the loop on stand-in messages. The real ones travel in
	// the context, so that net/http never rewrites or rejects them.
	return &Sender{inner: sender, policy: policy, offline: cached && cache.Offline(), loop: &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: transport{}},
		RetryMax:   policy.Attempts - 1,
		CheckRetry: func(ctx context.Context, _ *http.Response, _ error) (bool, error) {
			return callFrom(ctx).again, nil
		},
		Backoff: func(_, _ time.Duration, _ int, resp *http.Response) time.Duration {
			if c := callFrom(resp.Request.Context()); c.visit == nil {
				return c.wait
			}
			return 0 // the crawler does the waiting
		},
	}}
}

// Unwrap returns the wrapped sender.
func (s *Sender) Unwrap() components.HTTPSender { return s.inner }

// Check reports a missing sender.
func (s *Sender) Check() error {
	if layers.IsNil(s.inner) {
		return errors.New("retry.Wrap: the sender is nil")
	}
	return nil
}

// Send implements [components.HTTPSender].
func (s *Sender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	c := &call{Sender: s, visit: crawl.From(ctx), last: Attempt{Request: req}}
	if s.offline {
		c.visit = nil
	}
	if outer := callFrom(ctx); outer != nil {
		outer.overruled = true
	}
	if tries := crawl.TriesFrom(ctx); tries != nil {
		tries.Limit, tries.Backoff = s.policy.Attempts, s.policy.Backoff
		c.last.Number = tries.Spent
	}
	// Most requests need one attempt, and are spared the loop.
	within := context.WithValue(ctx, callKey{}, c)
	if c.attempt(within); c.again {
		standIn := (&http.Request{URL: &url.URL{}, Header: http.Header{}}).WithContext(within)
		if _, err := s.loop.Do(&retryablehttp.Request{Request: standIn}); err != nil { //nolint:bodyclose // a stand-in has no body
			c.last.Response, c.last.Err = nil, err // cancelled while waiting
		}
	}
	s.policy.OnEnd.run(ctx, c.last)
	return c.last.Response, c.last.Err
}

// A call is the state of one Send.
type call struct {
	*Sender
	visit          crawl.Visit // nil outside a crawl
	last           Attempt
	again, looping bool
	wait           time.Duration
	overruled      bool // by a policy further in
}

type callKey struct{}

func callFrom(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// transport makes one attempt for each round trip. It has no
// CloseIdleConnections, which the library would call after every failure.
type transport struct{}

func (transport) RoundTrip(standIn *http.Request) (*http.Response, error) {
	if c := callFrom(standIn.Context()); c.looping {
		c.attempt(standIn.Context())
	} else {
		c.looping = true // this trip stands for the attempt that was made before the loop
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: standIn}, nil
}

func (c *call) attempt(ctx context.Context) {
	a, policy := &c.last, &c.policy
	a.Response, a.Err, c.again = nil, nil, false
	if c.visit != nil {
		if a.Err = c.visit.Enter(ctx, a.Request, c.wait); a.Err != nil {
			return
		}
	}
	a.Number++
	policy.Before.run(ctx, *a)
	a.Response, a.Err = c.inner.Send(ctx, a.Request)
	if a.Err != nil {
		a.Response = nil
	} else if a.Response == nil {
		a.Err = errors.New("the sender returned neither a response nor an error")
	}

	decides := ctx.Err() == nil && !c.overruled
	retryable := decides && policy.Retryable(*a)
	// A crawler has the whole host wait, even if this request is not repeated.
	if retryable || decides && c.visit != nil && a.Err == nil && a.Response.StatusCode >= 300 {
		c.schedule(retryable)
	}
	if c.visit != nil {
		c.visit.Leave(a.Response, a.Err)
	}
	if retryable || a.Err != nil || a.Response.StatusCode >= 400 {
		policy.OnFailure.run(ctx, *a)
	} else {
		policy.OnSuccess.run(ctx, *a)
	}
}

// schedule refuses a Retry-After that is too long, and otherwise decides
// whether and when the attempt is repeated.
func (c *call) schedule(retryable bool) {
	a, policy := &c.last, &c.policy
	var asked time.Duration
	if a.Response != nil {
		asked = fault.RetryAfter(a.Response.Header)
	}
	if policy.MaxRetryAfter > 0 && asked > policy.MaxRetryAfter {
		a.Response, a.Err = nil, &fault.Refusal{Reason: string(fault.LongWait), Err: fmt.Errorf(
			"HTTP %d with a Retry-After of %s, over the limit of %s", a.Response.StatusCode, asked, policy.MaxRetryAfter)}
		return
	}
	if c.again = retryable && a.Number < policy.Attempts; c.again {
		c.wait = max(asked, policy.Backoff(a.Number))
	}
}
