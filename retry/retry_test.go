package retry_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/retry"
)

// failing gives the same bad answer a number of times, and then a 200.
type failing struct {
	times  int
	status int
	header http.Header
	err    error
	calls  int
}

func (f *failing) Send(context.Context, *components.Request) (*components.Response, error) {
	if f.calls++; f.calls > f.times {
		return &components.Response{StatusCode: http.StatusOK}, nil
	}
	return &components.Response{StatusCode: f.status, Header: f.header}, f.err
}

func send(t *testing.T, f *failing, policy retry.Policy, req components.Request) (*components.Response, time.Duration, error) {
	began := time.Now()
	resp, err := retry.Wrap(f, policy).Send(t.Context(), &req)
	return resp, time.Since(began), err
}

func TestWhatTheDefaultPolicyRepeats(t *testing.T) {
	post := components.Request{Method: http.MethodPost}
	for _, c := range []struct {
		f     failing
		req   components.Request
		calls int
	}{
		{f: failing{status: 408}, calls: 4}, {f: failing{status: 425}, calls: 4}, {f: failing{status: 524}, calls: 4},
		{f: failing{status: 404}, calls: 1}, {f: failing{status: 501}, calls: 1},
		{f: failing{status: 302, header: http.Header{"Location": {"/100%"}}}, calls: 1},
		{f: failing{err: io.ErrUnexpectedEOF}, calls: 4}, {f: failing{err: context.DeadlineExceeded}, calls: 4},
		{f: failing{err: fmt.Errorf("captcha: %w", components.ErrRetry)}, calls: 4},
		{f: failing{err: &net.DNSError{IsNotFound: true}}, calls: 1}, {f: failing{err: &tls.CertificateVerificationError{}}, calls: 1},
		{f: failing{err: errors.New("something else")}, calls: 1},
		{failing{status: 500}, post, 1}, {failing{err: io.EOF}, post, 1}, {failing{status: 429}, post, 4}, {failing{status: 503}, post, 4},
		{failing{status: 500}, components.Request{Method: http.MethodPost, Idempotent: true}, 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.f.times = 99
			resp, _, err := send(t, &c.f, retry.Policy{}, c.req)
			assert.Equal(t, c.calls, c.f.calls, "%+v", c)
			require.Equal(t, c.f.err, err)
			if err == nil {
				assert.Equal(t, c.f.status, resp.StatusCode, "the last answer is returned")
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	const backoff = 10 * time.Millisecond
	at := func(layout string, d time.Duration) func() http.Header {
		return func() http.Header { return http.Header{"Retry-After": {time.Now().Add(d).UTC().Format(layout)}} }
	}
	for _, c := range []struct {
		header func() http.Header
		want   time.Duration
	}{
		{func() http.Header { return http.Header{"Retry-After": {" 2"}} }, 2 * time.Second},
		{at(http.TimeFormat, 3*time.Second), 3 * time.Second},
		{at("Monday, 02-Jan-06 15:04:05 GMT", 3*time.Second), 3 * time.Second},
		{at(time.ANSIC, 3*time.Second), 3 * time.Second},
		{at(http.TimeFormat, -time.Hour), backoff},
		{at("later", 0), backoff},
		{at("NaN", 0), backoff},
		{func() http.Header { // the server's clock is years out
			return http.Header{"Date": {"Sun, 06 Nov 1994 08:49:30 GMT"}, "Retry-After": {"Sun, 06 Nov 1994 08:49:37 GMT"}}
		}, 7 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, took, err := send(t, &failing{times: 1, status: 503, header: c.header()}, retry.Constant(2, backoff), components.Request{})
			require.NoError(t, err)
			assert.Equal(t, c.want, took)
		})
	}
}

func TestALongRetryAfterFailsAndCancellingEndsAnyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &failing{times: 9, status: 429, header: http.Header{"Retry-After": {"86400"}}}
		_, took, err := send(t, f, retry.Policy{}, components.Request{})
		require.EqualError(t, err, "HTTP 429 with a Retry-After of 24h0m0s, over the limit of 10m0s")
		assert.Zero(t, took)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = retry.Wrap(f, retry.Policy{MaxRetryAfter: -1}).Send(ctx, &components.Request{})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 2, f.calls)
	})
}

func TestOwnPredicateBackoffAndHooks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []string
		hook := func(name string) retry.Hook {
			return func(_ context.Context, a retry.Attempt) { told = append(told, fmt.Sprint(name, a.Number)) }
		}
		resp, took, err := send(t, &failing{times: 2, status: 403}, retry.Policy{
			Retryable: func(a retry.Attempt) bool { return a.Response.StatusCode == http.StatusForbidden },
			Backoff:   func(attempt int) time.Duration { return time.Duration(attempt) * time.Minute },
			Before:    hook("before"), OnSuccess: hook("success"), OnFailure: hook("failure"), OnEnd: hook("end"),
		}, components.Request{})
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, resp.StatusCode)
		assert.Equal(t, 3*time.Minute, took)
		assert.Equal(t, []string{"before1", "failure1", "before2", "failure2", "before3", "success3", "end3"}, told)
	})
}

func TestTheInnermostPolicyDecides(t *testing.T) {
	f := &failing{times: 9, status: 500}
	_, err := retry.Wrap(retry.Wrap(f, retry.None()), retry.Policy{}).Send(t.Context(), &components.Request{})
	require.NoError(t, err)
	assert.Equal(t, 1, f.calls)
}

func TestExponentialStaysInTheUpperHalfOfItsRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := time.Duration(rapid.Int64Range(1, 1e12).Draw(t, "first"))
		longest := time.Duration(rapid.Int64Min(1).Draw(t, "longest"))
		attempt := rapid.IntRange(1, 200).Draw(t, "attempt")
		ceiling := float64(first)
		for range attempt - 1 {
			ceiling *= 2
		}
		ceiling = min(ceiling, float64(longest))
		wait := float64(retry.Exponential(3, first, longest).Backoff(attempt))
		assert.LessOrEqual(t, wait, ceiling)
		assert.GreaterOrEqual(t, wait, ceiling/2)
	})
}
