package crawl

import (
	"context"
	"io"

	"github.com/trawl/trawl/components"
)

// A Sink streams a 2xx response's decoded body to a writer, in place of
// Response.Body. It is called once for each attempt, before the first byte,
// and must then forget any earlier attempt. The body limit does not apply, and
// the timeout is on silence rather than on the whole body. A sender that does
// not know of sinks fills Response.Body as usual.
type Sink func(resp *components.Response) (io.Writer, error)

type sinkKey struct{}

// WithSink returns a context whose responses go to sink. A nil sink ends that.
func WithSink(ctx context.Context, sink Sink) context.Context {
	return context.WithValue(ctx, sinkKey{}, sink)
}

// SinkFrom returns the sink that ctx carries, or nil. It is for senders.
func SinkFrom(ctx context.Context) Sink {
	sink, _ := ctx.Value(sinkKey{}).(Sink)
	return sink
}
