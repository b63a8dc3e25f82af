package componenttest

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/trawl/trawl/components"
)

// A persisterTest is one subtest of [TestPersister], and its destination.
type persisterTest[U any] struct {
	*testing.T
	item         func(n int) U
	newPersister func() components.Persister[U]
	read         func() ([]U, error)
	asRead       func(U) U // what read should give for an item
}

// A persisterRun is an open persister.
type persisterRun[U any] struct {
	persisterTest[U]
	p      components.Persister[U]
	layers components.Layers
	closed bool
}

func (t persisterTest[U]) must(step string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", step, err)
	}
}

func (t persisterTest[U]) open(p components.Persister[U]) *persisterRun[U] {
	t.Helper()
	r := &persisterRun[U]{persisterTest: t, p: p, layers: components.LayersOf(p)}
	t.must("Check", r.layers.Check())
	t.must("Open", r.layers.Open(t.Context()))
	t.Cleanup(r.close)
	return r
}

// persist ends the call's context and reuses its slice, as a crawler may.
func (r *persisterRun[U]) persist(items []U) *persisterRun[U] {
	r.Helper()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	batch := slices.Clone(items)
	r.must("Persist", r.p.Persist(ctx, batch))
	clear(batch)
	return r
}

func (r *persisterRun[U]) commit() {
	r.Helper()
	r.must("Commit", r.layers.Commit(r.Context()))
	r.close()
}

func (r *persisterRun[U]) close() {
	r.Helper()
	if !r.closed {
		r.closed = true
		r.must("Close", r.layers.Close())
	}
}

func (r *persisterRun[U]) held(runID string) int {
	r.Helper()
	resumer, ok := components.Find[components.Resumer](r.p)
	if !ok {
		r.Skip("the persister has no Resume")
	}
	held, err := resumer.Resume(r.Context(), runID)
	r.must("Resume", err)
	return int(held)
}

func (t persisterTest[U]) items(from, to int) (items []U) {
	for n := from; n < to; n++ {
		items = append(items, t.item(n))
	}
	return items
}

// written returns what the destination holds.
func (t persisterTest[U]) written() []U {
	t.Helper()
	items, err := t.read()
	t.must("Read", err)
	return items
}

func (t persisterTest[U]) expect(items []U) {
	t.Helper()
	got := t.written()
	if len(got) != len(items) {
		t.Fatalf("the destination holds %d items, want %d", len(got), len(items))
	}
	for i, item := range items {
		if want := t.asRead(item); !reflect.DeepEqual(got[i], want) {
			t.Fatalf("item %d is %+v, want %+v", i, got[i], want)
		}
	}
}
