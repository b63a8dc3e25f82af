// Package processor holds ready-made processors: the step between a parsed
// item and the item that is kept.
package processor

import (
	"context"
	"errors"
	"iter"

	"github.com/trawl/trawl/components"
)

// A misconfigured processor is what a constructor returns for arguments that it
// cannot use. A crawler finds the error before it starts; other callers get it
// from Process.
type misconfigured[T, U any] struct{ err error }

func (m misconfigured[T, U]) Check() error { return m.err }

func (m misconfigured[T, U]) Process(context.Context, T) (none U, _ error) { return none, m.err }

// Identity keeps every item as it is.
func Identity[T any]() components.DataProcessor[T, T] { return identity[T]{} }

type identity[T any] struct{}

func (identity[T]) Process(_ context.Context, item T) (T, error) { return item, nil }

// Chain gives the result of first to second. An item that first drops or
// fails goes no further.
func Chain[T, U, V any](first components.DataProcessor[T, U], second components.DataProcessor[U, V]) components.DataProcessor[T, V] {
	if components.IsNil(first) || components.IsNil(second) {
		return misconfigured[T, V]{errors.New("processor.Chain needs two processors, and one is nil")}
	}
	return &chain[T, U, V]{first, second}
}

type chain[T, U, V any] struct {
	first  components.DataProcessor[T, U]
	second components.DataProcessor[U, V]
}

func (c *chain[T, U, V]) Unwrap() []any { return []any{c.first, c.second} }

func (c *chain[T, U, V]) Process(ctx context.Context, item T) (V, error) {
	between, err := c.first.Process(ctx, item)
	if err != nil {
		var none V
		return none, err
	}
	return c.second.Process(ctx, between)
}

func (c *chain[T, U, V]) ProcessMany(ctx context.Context, item T) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		var none V
		for between, err := range components.ProcessAll(ctx, c.first, item) {
			if err != nil {
				if !yield(none, err) {
					return
				}
				continue
			}
			for result, err := range components.ProcessAll(ctx, c.second, between) {
				if !yield(result, err) {
					return
				}
			}
		}
	}
}

// Filter drops the items for which keep is false. Workers call keep
// concurrently.
func Filter[T any](keep func(T) bool) components.DataProcessor[T, T] {
	if keep == nil {
		return misconfigured[T, T]{errors.New("processor.Filter needs a function")}
	}
	return &filter[T]{keep}
}

type filter[T any] struct{ keep func(T) bool }

func (f *filter[T]) Process(_ context.Context, item T) (T, error) {
	if !f.keep(item) {
		return item, components.ErrDrop
	}
	return item, nil
}
