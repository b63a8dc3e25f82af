package crawl

import "context"

// An Origin says where an item came from.
type Origin struct {
	URL  string // its page
	Site string // its seed's host, without "www."
	Item any    // the item itself, to tell whether a wrapper has passed on another
}

type originsKey struct{}

// WithOrigins returns the context for a Persist call, with an origin for each
// item. A wrapper that passes on some of its items passes on their origins so.
func WithOrigins(ctx context.Context, origins []Origin) context.Context {
	return context.WithValue(ctx, originsKey{}, origins)
}

// Origins returns the origins of the items of a Persist call, in their order,
// or nil if no crawl made the call.
func Origins(ctx context.Context) []Origin {
	origins, _ := ctx.Value(originsKey{}).([]Origin)
	return origins
}
