package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

// KeepsItems reports whether a persister, or one that it wraps, holds a run's
// items through a crash, and so must never be ahead of the store.
func KeepsItems(persister any) bool { return len(resumers(persister)) > 0 }

// resumers returns the innermost layers of a persister that have Resume.
func resumers(persister any) []components.Resumer {
	return components.FindAll[components.Resumer](components.LayersOf(persister).Innermost())
}

// wrappedResumers returns the persisters whose Resume answers for a wrapper.
func wrappedResumers(persister any) (found []components.Resumer) {
	for _, wrapper := range components.LayersOf(persister) {
		if _, own := wrapper.(components.Resumer); !own {
			found = append(found, resumers(wrapper)...)
		}
	}
	return found
}

// unprotected returns the parts of a persister that would get items twice on a
// resume: they neither say what they hold, nor start afresh.
func unprotected(persister any) (found []any) {
	inner := components.Unwrap(persister)
	if _, resumes := persister.(components.Resumer); len(inner) == 0 && !resumes && !components.IsProvisional(persister) {
		return []any{persister}
	}
	if !components.IsProvisional(persister) {
		for _, p := range inner {
			found = append(found, unprotected(p)...)
		}
	}
	return found
}

// A batch is items on their way to a persister.
type batch[U any] struct {
	items   []U
	origins []crawl.Origin
	bytes   int // of the items added since it was last empty, as the log has them
}

// add appends an item, which is a U.
func (b *batch[U]) add(item any, size int, url, site string) {
	const leastBytes = 64 // that any item takes in memory
	b.bytes += max(size, leastBytes)
	u, _ := item.(U)
	b.items = append(b.items, u)
	b.origins = append(b.origins, crawl.Origin{URL: url, Site: site, Item: item})
}

func (b *batch[U]) addResults(results []store.Recorded) {
	n := 0
	for _, r := range results {
		n += len(r.Items)
	}
	if len(b.items)+n > cap(b.items) {
		n = max(n, len(b.items)) // a large slice would otherwise grow by a quarter at a time
	}
	b.items, b.origins = slices.Grow(b.items, n), slices.Grow(b.origins, n)
	for _, r := range results {
		for _, item := range r.Items {
			b.add(item.Value, len(item.Data), r.Result.Task.Request.URL, r.Result.Task.Site)
		}
	}
}

// flush persists the first n items, or all if there are fewer.
func (b *batch[U]) flush(ctx context.Context, p components.Persister[U], n int) error {
	n = min(n, len(b.items))
	if n == 0 {
		return nil
	}
	items := b.items[:n:n]
	b.items = b.items[n:]
	if b.origins != nil {
		ctx = crawl.WithOrigins(ctx, b.origins[:n:n])
		b.origins = b.origins[n:]
	}
	if len(b.items) == 0 {
		*b = batch[U]{}
	}
	err := fault.Guard(func() error { return p.Persist(ctx, items) })
	if p, ok := errors.AsType[*fault.Panic](err); ok {
		return fmt.Errorf("persist: %w\n%s", err, p.Stack)
	}
	if err != nil {
		return fmt.Errorf("persist: %w", err)
	}
	return nil
}
