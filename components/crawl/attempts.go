package crawl

import (
	"context"
	"time"
)

// Attempts is the count that the crawl and a retry policy keep together for
// one request. When a parser returns [components.ErrRetry], the crawl sends the
// request again, and the policy goes on counting where it left off.
type Attempts struct {
	// Made counts the attempts before this Send. The crawl sets it.
	Made int
	// Limit is the most attempts in all, and Backoff the wait after each.
	// The policy sets them.
	Limit   int
	Backoff func(attempt int) time.Duration
}

type attemptsKey struct{}

// WithAttempts returns a context for the Sends of one request.
func WithAttempts(ctx context.Context, a *Attempts) context.Context {
	return context.WithValue(ctx, attemptsKey{}, a)
}

// AttemptsFrom returns the Attempts that ctx carries, or nil.
func AttemptsFrom(ctx context.Context) *Attempts {
	a, _ := ctx.Value(attemptsKey{}).(*Attempts)
	return a
}
