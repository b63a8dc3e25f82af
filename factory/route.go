package factory

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/pipeline"
)

// A Rule is a route, ready for [Factory.Add].
type Rule[U any] struct {
	match   Match
	sender  components.HTTPSender
	accepts func(status int) bool
	parse   func(context.Context, *components.Response) (pipeline.Parsed, error)
	parts   []any // the parser and the processor
	err     error
}

// Route has these components handle the requests that match. Its T is its own.
// A nil sender means the factory's.
func Route[T, U any](
	match Match,
	sender components.HTTPSender,
	parser components.ResponseParser[T],
	processor components.DataProcessor[T, U],
) Rule[U] {
	r := Rule[U]{match: match, parts: []any{parser, processor}, accepts: func(int) bool { return false }}
	if !components.IsNil(sender) {
		r.sender = sender
	}
	if components.IsNil(parser) {
		r.err = errors.New("the parser is nil")
	}
	if components.IsNil(processor) {
		r.err = errors.Join(r.err, errors.New("the processor is nil"))
	}
	if p, ok := components.Find[components.StatusAccepter](parser); ok {
		r.accepts = p.Accepts
	}
	r.parse = func(ctx context.Context, resp *components.Response) (pipeline.Parsed, error) {
		parsed, err := parser.Parse(ctx, resp)
		return pipeline.Parsed{
			Items: len(parsed.Items), Follow: parsed.Follow,
			Process: func(ctx context.Context, i int) (any, error) { return processor.Process(ctx, parsed.Items[i]) },
		}, err
	}
	return r
}
