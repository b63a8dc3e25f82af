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
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
)

// A call is one Send. go-retryablehttp runs its attempts, with the call as the
// transport: each round trip is an exchange of the wrapped sender.
type call struct {
	ctx    context.Context
	inner  components.HTTPSender
	policy *Policy

	last      Attempt
	retryable bool // the policy's judgement of the last attempt
	overruled bool // a policy further in decides
}

type callKey struct{}

func (c *call) run() {
	client := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: c},
		RetryMax:     c.policy.Attempts - c.last.Number - 1,
		CheckRetry:   func(context.Context, *http.Response, error) (bool, error) { return c.retryable, nil },
		Backoff:      c.backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	// The URL is opaque, since net/url rejects some that browsers take.
	req := http.Request{Method: c.last.Request.Method, URL: &url.URL{Opaque: c.last.Request.URL}, Header: http.Header{}}
	ctx := context.WithValue(c.ctx, callKey{}, c)
	_, err := client.Do(&retryablehttp.Request{Request: req.WithContext(ctx)}) //nolint:bodyclose // the body is in c.last
	if err != nil && errors.Is(err, ctx.Err()) && c.retryable {                // cancelled between attempts
		c.last.Response, c.last.Err = nil, context.Cause(ctx)
	}
	// A bad status speaks for itself, but this answer would pass for a good one.
	if resp := c.last.Response; c.retryable && resp != nil && resp.StatusCode < 400 {
		rejected := fmt.Errorf("the retry policy rejected the answer (HTTP %d) of the last attempt", resp.StatusCode)
		c.last.Response, c.last.Err = nil, crawl.Fail(string(fault.Rejected), rejected)
	}
}

// RoundTrip makes one attempt, once its host may be asked.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, before := req.Context(), c.last.Number
	c.retryable = false
	resp, err := crawl.Exchange(ctx, c, c.last.Request)
	c.last.Response, c.last.Err = resp, err
	switch {
	case c.last.Number == before: // it was never sent
	case c.retryable || err != nil || resp.StatusCode >= 400:
		c.policy.OnFailure.run(ctx, c.last)
	default:
		c.policy.OnSuccess.run(ctx, c.last)
	}
	if err != nil {
		return nil, err
	}
	header := resp.Header
	if resp.StatusCode/100 == 3 { // or http.Client would follow it, which is the crawler's job
		header = header.Clone()
		header.Del("Location")
	}
	return &http.Response{StatusCode: resp.StatusCode, Header: header, Body: http.NoBody, Request: req}, nil
}

// Send is the exchange itself, which the policy then judges.
func (c *call) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	c.last = Attempt{Number: c.last.Number + 1, Request: req}
	c.policy.Before.run(ctx, c.last)
	resp, err := c.inner.Send(ctx, req)
	if err != nil {
		resp = nil
	} else if resp == nil {
		err = errors.New("the sender returned neither a response nor an error")
	}
	c.last.Response, c.last.Err = resp, err
	if ctx.Err() != nil || c.overruled {
		return resp, err
	}
	c.retryable = c.policy.Retryable(c.last)

	// A crawler has the whole host wait, even if this request is not repeated.
	if err == nil && (c.retryable || resp.StatusCode >= 300 && crawl.Running(ctx)) {
		if asked, limit := fault.RetryAfter(resp.Header), c.policy.MaxRetryAfter; limit > 0 && asked > limit {
			c.retryable = false
			return nil, &crawl.Refusal{
				Reason: "Retry-After too long", GiveUpFor: asked,
				Err: fmt.Errorf("HTTP %d with a Retry-After of %s, over the limit of %s", resp.StatusCode, asked, limit),
			}
		}
	}
	return resp, err
}

// backoff returns the wait before the next attempt, and frees the worker for it.
func (c *call) backoff(_, _ time.Duration, _ int, resp *http.Response) time.Duration {
	crawl.Idle(c.ctx)
	wait := c.policy.Backoff(c.last.Number)
	if resp != nil {
		wait = max(wait, fault.RetryAfter(resp.Header))
	}
	return wait
}
