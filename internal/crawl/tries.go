package crawl

import (
	"context"
	"time"
)

// Tries lets the engine and a retry policy share one request's attempts, so
// that fetching a page again for its parser does not start them afresh.
type Tries struct {
	Spent int // attempts made before this Send; set by the engine

	Limit   int // set by the policy, as is Backoff
	Backoff func(attempt int) time.Duration
}

type triesKey struct{}

// WithTries returns a context for the Sends of one request.
func WithTries(ctx context.Context, t *Tries) context.Context {
	return context.WithValue(ctx, triesKey{}, t)
}

// TriesFrom returns the Tries that ctx carries, or nil.
func TriesFrom(ctx context.Context) *Tries {
	t, _ := ctx.Value(triesKey{}).(*Tries)
	return t
}
