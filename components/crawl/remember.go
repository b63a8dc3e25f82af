package crawl

import "context"

// A Rememberer answers [Remember] and [Recall]. A crawler with a store puts one in
// the contexts that it hands out. It must be safe for concurrent use.
type Rememberer interface {
	Remember(key, value string)
	Recall(key string) (value string, thisRun bool)
}

type remembererKey struct{}

// WithRememberer returns a context in which r answers.
func WithRememberer(ctx context.Context, r Rememberer) context.Context {
	return context.WithValue(ctx, remembererKey{}, r)
}

// CanRemember reports whether what is given to [Remember] is kept.
func CanRemember(ctx context.Context) bool { return ctx.Value(remembererKey{}) != nil }

// Remember keeps a small value with the run, in place of any under the same key.
// It is stored with the next commit, and a good run hands it on to later ones.
// A run keeps 256 kB in all, and drops what would go beyond that. With no store,
// Remember does nothing.
func Remember(ctx context.Context, key, value string) {
	if r, ok := ctx.Value(remembererKey{}).(Rememberer); ok {
		r.Remember(key, value)
	}
}

// Recall returns what this run has remembered under a key, even before it was
// resumed, or else what the last good run did, or else "".
func Recall(ctx context.Context, key string) (value string, thisRun bool) {
	if r, ok := ctx.Value(remembererKey{}).(Rememberer); ok {
		return r.Recall(key)
	}
	return "", false
}
