// Package factory wires components into crawlers.
//
// [New] takes the four components. [Factory.Add] swaps some of them for one
// host, path or label. Simple, Pool and Executor then check the whole and
// report every mistake in it, before any request is made.
package factory

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine"
)

// A Factory makes crawlers whose items are of type U.
type Factory[U any] struct {
	routes    []Rule[U]
	rest      Rule[U]
	paces     []paceRule
	persister components.Persister[U]
}

// New returns a factory whose components handle every request that no route
// takes. The persister may be nil if RunAndSave is not used. A sender gets the
// default retry policy, unless it has one already from [retry.Wrap].
func New[T, U any](
	sender components.HTTPSender,
	parser components.ResponseParser[T],
	processor components.DataProcessor[T, U],
	persister components.Persister[U],
) *Factory[U] {
	return &Factory[U]{rest: Route(Match{}, sender, parser, processor), persister: persister}
}

// Add adds routes. A request with a label goes to the first route that matches
// it by that label, and fails if there is none. Any other goes to the first
// route without a label that matches it.
func (f *Factory[U]) Add(routes ...Rule[U]) { f.routes = append(f.routes, routes...) }

// Simple returns a crawler that fetches one page at a time.
func (f *Factory[U]) Simple(opts *trawl.Options) (*trawl.SimpleCrawler[U], error) {
	c, err := f.build(engine.OneByOne, opts)
	if err != nil {
		return nil, err
	}
	return &trawl.SimpleCrawler[U]{Crawler: c}, nil
}

// Pool returns a crawler that fetches many pages at once.
func (f *Factory[U]) Pool(opts *trawl.Options) (*trawl.PoolCrawler[U], error) {
	c, err := f.build(engine.AsFinished, opts)
	if err != nil {
		return nil, err
	}
	return &trawl.PoolCrawler[U]{Crawler: c}, nil
}

// Executor returns a crawler that fetches many pages at once and keeps the
// order of the seeds.
func (f *Factory[U]) Executor(opts *trawl.Options) (*trawl.ExecutorCrawler[U], error) {
	c, err := f.build(engine.BySeed, opts)
	if err != nil {
		return nil, err
	}
	return &trawl.ExecutorCrawler[U]{Crawler: c}, nil
}

func (f *Factory[U]) build(order engine.Order, opts *trawl.Options) (trawl.Crawler[U], error) {
	c, err := engine.New(order, f.wire(), f.persister, opts)
	return c, errors.Join(f.check(), err)
}

func (f *Factory[U]) check() error {
	errs := []error{f.rest.err}
	if f.rest.sender == nil {
		errs = append(errs, errors.New("the sender is nil"))
	}
	for i, r := range f.routes {
		err := errors.Join(r.match.check(), r.err)
		if slices.ContainsFunc(f.routes[:i], func(earlier Rule[U]) bool { return earlier.match.String() == r.match.String() }) {
			err = errors.Join(err, errors.New("an earlier route takes the same requests"))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("route %s: %w", r.match, err))
		}
	}
	for _, p := range f.paces {
		if err := p.match.check(); err != nil {
			errs = append(errs, fmt.Errorf("pace of %s: %w", p.match, err))
		}
	}
	return errors.Join(errs...)
}
