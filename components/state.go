package components

import "context"

// ParseState makes a parser of a function that takes the state of its request,
// which [Request.WithState] attached. failed may be nil. If it is not, it is
// the parser's [FailureParser].
func ParseState[S, T any](
	parse func(ctx context.Context, resp *Response, state S) (Parsed[T], error),
	failed func(ctx context.Context, state S, cause error) (Parsed[T], error),
) ResponseParser[T] {
	return &stateParser[S, T]{parse, failed}
}

type stateParser[S, T any] struct {
	parse  func(context.Context, *Response, S) (Parsed[T], error)
	failed func(context.Context, S, error) (Parsed[T], error)
}

func (p *stateParser[S, T]) Parse(ctx context.Context, resp *Response) (Parsed[T], error) {
	state, err := Payload[S](resp)
	if err != nil {
		return Parsed[T]{}, err
	}
	return p.parse(ctx, resp, state)
}

func (p *stateParser[S, T]) ParseFailure(ctx context.Context, req *Request, cause error) (Parsed[T], error) {
	state, err := PayloadOf[S](req)
	if p.failed == nil || err != nil {
		return Parsed[T]{}, nil
	}
	return p.failed(ctx, state, cause)
}
