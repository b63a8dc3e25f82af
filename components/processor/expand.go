package processor

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/trawl/trawl/components"
)

// Expand makes any number of items of each, such as a row for each size of a
// product. None counts as a drop. Workers call expand concurrently.
func Expand[T, U any](expand func(ctx context.Context, item T) ([]U, error)) components.DataProcessor[T, U] {
	if expand == nil {
		return misconfigured[T, U]{errors.New("processor.Expand needs a function")}
	}
	return &expander[T, U]{expand}
}

type expander[T, U any] struct {
	expand func(context.Context, T) ([]U, error)
}

func (e *expander[T, U]) ProcessMany(ctx context.Context, item T) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		items, err := e.items(ctx, item)
		if err != nil {
			var none U
			yield(none, err)
			return
		}
		for _, made := range items {
			if !yield(made, nil) {
				return
			}
		}
	}
}

// Process fails rather than lose an item.
func (e *expander[T, U]) Process(ctx context.Context, item T) (only U, err error) {
	items, err := e.items(ctx, item)
	switch {
	case err != nil:
		return only, err
	case len(items) > 1:
		return only, fmt.Errorf("processor.Expand made %d items, but Process returns one; call components.ProcessAll, or join processors with processor.Chain", len(items))
	}
	return items[0], nil
}

func (e *expander[T, U]) items(ctx context.Context, item T) ([]U, error) {
	items, err := e.expand(ctx, item)
	if err == nil && len(items) == 0 {
		err = components.ErrDrop
	}
	return items, err
}
