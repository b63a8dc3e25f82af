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

// TeeSink returns a context in which a body that goes to ctx's sink also goes to
// another, as a sender that keeps a copy needs. That one may return a nil writer
// to pass a response over. If ctx has no sink, nothing is streamed.
func TeeSink(ctx context.Context, also Sink) context.Context {
	sink := SinkFrom(ctx)
	if sink == nil {
		return ctx
	}
	return WithSink(ctx, func(resp *components.Response) (io.Writer, error) {
		w, err := sink(resp)
		if err != nil {
			return nil, err
		}
		other, err := also(resp)
		if err != nil || other == nil {
			return w, err
		}
		return io.MultiWriter(w, other), nil
	})
}
