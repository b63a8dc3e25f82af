package cookies

import "context"

type (
	jarKey    struct{}
	choiceKey struct{}
)

// With returns a context whose requests use jar in place of their sender's, as
// a login that must not share its cookies does.
func With(ctx context.Context, jar *Jar) context.Context {
	return context.WithValue(ctx, jarKey{}, jar)
}

// A Choice is shown the jar that a request is about to use, and returns the
// one that it will. It lets an outer sender reach the jar of an inner one.
type Choice func(to Place, jar *Jar) *Jar

// WithChoice returns a context in which choose picks the jar of each request.
func WithChoice(ctx context.Context, choose Choice) context.Context {
	return context.WithValue(ctx, choiceKey{}, choose)
}

// For returns the jar for a request: own, unless ctx says otherwise. A sender
// that keeps cookies calls it for each exchange, so that sessions and rendered
// pages work over it.
func For(ctx context.Context, to Place, own *Jar) *Jar {
	if jar, _ := ctx.Value(jarKey{}).(*Jar); jar != nil {
		own = jar
	}
	if choose, ok := ctx.Value(choiceKey{}).(Choice); ok {
		return choose(to, own)
	}
	return own
}
