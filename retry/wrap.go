package retry

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// A Sender is an HTTPSender with a retry policy.
type Sender struct {
	inner  components.HTTPSender
	policy Policy
}

// Wrap returns a sender that repeats sender's exchanges as policy says. When
// the attempts are spent it returns the last answer, be it a 503 or an error;
// a 2xx or a 3xx that the policy still rejects becomes an error.
//
// In a crawler every attempt waits for its host, and no wait holds a worker.
// Where policies are nested the innermost decides, so attempts never multiply.
func Wrap(sender components.HTTPSender, policy Policy) *Sender {
	return &Sender{inner: sender, policy: policy.withDefaults()}
}

// Unwrap returns the wrapped sender.
func (s *Sender) Unwrap() components.HTTPSender { return s.inner }

// Check reports a missing sender.
func (s *Sender) Check() error {
	if components.IsNil(s.inner) {
		return errors.New("retry.Wrap: the sender is nil")
	}
	return nil
}

// Send implements [components.HTTPSender].
func (s *Sender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	c := &call{ctx: ctx, inner: s.inner, policy: &s.policy, last: Attempt{Request: req}}
	if outer, ok := ctx.Value(callKey{}).(*call); ok {
		outer.overruled = true
	}
	if attempts := crawl.AttemptsFrom(ctx); attempts != nil {
		attempts.Limit, attempts.Backoff = s.policy.Attempts, s.policy.Backoff
		c.last.Number = attempts.Made
	}
	c.run()
	s.policy.OnEnd.run(ctx, c.last)
	last := c.last
	c.last = Attempt{} // an idle connection keeps its last context, which leads here
	return last.Response, last.Err
}
