package persistence

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// FanOut gives every item to each of the persisters, in order. When a job
// resumes, each gets only the items that it lacks.
func FanOut[U any](persisters ...components.Persister[U]) components.Persister[U] {
	return &fanOut[U]{children: slices.Clone(persisters), ahead: make([]int64, len(persisters))}
}

type fanOut[U any] struct {
	children []components.Persister[U]
	ahead    []int64 // how many of the coming items each child holds
}

func (f *fanOut[U]) Unwrap() []components.Persister[U] { return f.children }

func (f *fanOut[U]) Check() error {
	if len(f.children) == 0 {
		return errors.New("fan-out has no persisters")
	}
	for i, child := range f.children {
		if components.IsNil(child) {
			return fmt.Errorf("fan-out: persister %d is nil", i+1)
		}
	}
	return nil
}

func (f *fanOut[U]) Open(context.Context) error {
	clear(f.ahead)
	return nil
}

func (f *fanOut[U]) Resume(ctx context.Context, runID string) (held int64, err error) {
	if err := f.Check(); err != nil {
		return 0, err
	}
	clear(f.ahead)
	for i, child := range f.children {
		if r, ok := components.Find[components.Resumer](child); ok {
			if f.ahead[i], err = r.Resume(ctx, runID); err != nil {
				return 0, err
			}
		}
	}
	held = slices.Min(f.ahead)
	for i := range f.ahead {
		f.ahead[i] -= held
	}
	return held, nil
}

func (f *fanOut[U]) Persist(ctx context.Context, items []U) error {
	if err := f.Check(); err != nil {
		return err
	}
	for i, child := range f.children {
		skip := min(f.ahead[i], int64(len(items)))
		f.ahead[i] -= skip
		if skip == int64(len(items)) {
			continue
		}
		ctx := ctx
		if origins := crawl.Origins(ctx); len(origins) == len(items) && skip > 0 {
			ctx = crawl.WithOrigins(ctx, origins[skip:])
		}
		if err := child.Persist(ctx, items[skip:]); err != nil {
			return err
		}
	}
	return nil
}
