package parser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
)

// ByStatus returns a parser that gives a response to the parser for its status,
// and any other to usual. A listed status such as 404 is then a page like any
// other, and no failure. A nil parser in the map yields nothing.
func ByStatus[T any](usual components.ResponseParser[T], cases map[int]components.ResponseParser[T]) Parser[T] {
	p := &statusParser[T]{usual: usual, cases: maps.Clone(cases)}
	p.usualAccepts, _ = components.Find[components.StatusAccepter](usual)
	return p
}

type statusParser[T any] struct {
	usual        components.ResponseParser[T]
	usualAccepts components.StatusAccepter
	cases        map[int]components.ResponseParser[T]
}

func (p *statusParser[T]) Unwrap() []components.ResponseParser[T] {
	inner := []components.ResponseParser[T]{p.usual}
	for _, status := range slices.Sorted(maps.Keys(p.cases)) {
		inner = append(inner, p.cases[status])
	}
	return inner
}

var errNoUsual = errors.New("parser.ByStatus: the usual parser is nil")

func (p *statusParser[T]) Check() error {
	if components.IsNil(p.usual) {
		return errNoUsual
	}
	for status := range p.cases {
		if status < 200 || status > 999 {
			return fmt.Errorf("parser.ByStatus: %d is not the status of a response", status)
		}
	}
	return nil
}

func (p *statusParser[T]) Accepts(status int) bool {
	_, listed := p.cases[status]
	return listed || p.usualAccepts != nil && p.usualAccepts.Accepts(status)
}

func (p *statusParser[T]) Parse(ctx context.Context, resp *components.Response) (components.Parsed[T], error) {
	inner, listed := p.cases[resp.StatusCode]
	switch {
	case listed && components.IsNil(inner):
		return components.Parsed[T]{}, nil
	case listed:
		return inner.Parse(ctx, resp)
	case components.IsNil(p.usual):
		return components.Parsed[T]{}, errNoUsual
	}
	return p.usual.Parse(ctx, resp)
}
