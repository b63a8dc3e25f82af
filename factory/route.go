package factory

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/pipeline"
)

// A Rule is a route, ready for [Factory.Add].
type Rule[U any] struct {
	match  Match
	sender components.HTTPSender // nil unless it has its own
	reader pipeline.Route        // all but its name and its sender
	parts  []any                 // the parser and the processor
	err    error
}

// Route has these components handle the requests that match. Its T is its own.
// With a nil sender, a request goes to the sender of the first route that has
// one and matches its host and path, or else to the factory's.
func Route[T, U any](
	match Match,
	sender components.HTTPSender,
	parser components.ResponseParser[T],
	processor components.DataProcessor[T, U],
) Rule[U] {
	r := Rule[U]{match: match, parts: []any{parser, processor}}
	if !components.IsNil(sender) {
		r.sender = sender
	}
	if components.IsNil(parser) {
		r.err = errors.New("the parser is nil")
	}
	if components.IsNil(processor) {
		r.err = errors.Join(r.err, errors.New("the processor is nil"))
	}
	r.reader.Accepts = func(int) bool { return false }
	if p, ok := components.Find[components.StatusAccepter](parser); ok {
		r.reader.Accepts = p.Accepts
	}
	r.reader.Parse = func(ctx context.Context, resp *components.Response) (pipeline.Parsed, error) {
		parsed, err := parser.Parse(ctx, resp)
		return erase(parsed, processor), err
	}
	if p, ok := components.Find[components.FailureParser[T]](parser); ok {
		r.reader.ParseFailure = func(ctx context.Context, req *components.Request, cause error) (pipeline.Parsed, error) {
			parsed, err := p.ParseFailure(ctx, req, cause)
			return erase(parsed, processor), err
		}
	}
	return r
}

// erase joins parsed items to their processor, and hides their types from the engine.
func erase[T, U any](parsed components.Parsed[T], processor components.DataProcessor[T, U]) pipeline.Parsed {
	many, makesMany := processor.(components.ManyProcessor[T, U])
	return pipeline.Parsed{
		Items: len(parsed.Items), Follow: parsed.Follow,
		Process: func(ctx context.Context, i int, keep func(any, error)) {
			if !makesMany {
				keep(processor.Process(ctx, parsed.Items[i]))
				return
			}
			for item, err := range many.ProcessMany(ctx, parsed.Items[i]) {
				keep(item, err)
			}
		},
	}
}
