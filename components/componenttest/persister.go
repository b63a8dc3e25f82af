package componenttest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/trawl/trawl/components"
)

// A Destination is one place that items can be written to, such as a file or
// a table, and is empty at first.
type Destination struct {
	// New returns another persister that writes there.
	New func() components.Persister[components.Record]
	// Read returns the items that are there, in order, each value as text. A
	// null may be left out or empty. Before any output exists, it returns none.
	// Values that are not text are spelt:
	//
	//	number  in decimal, with every digit: -42, -4.5
	//	true    true, TRUE, t or 1
	//	date    2024-02-29 or 2024-02-29T00:00:00Z
	//	time    in UTC: 2024-02-29T13:04:05Z or 2024-02-29 13:04:05
	//	nested  as JSON: ["a",1] or ["a", 1], and {"a":1} or {"a": 1}
	Read func() ([]map[string]string, error)
}

// TestPersister checks that a persister does what a crawler relies on, calling
// it as a crawler does. Commit and Resume are checked if it has them. Each
// subtest calls setup for a destination of its own.
func TestPersister(t *testing.T, setup func(t *testing.T) Destination) {
	for _, c := range []struct {
		name string
		test func(persisterTest)
	}{
		{"keeps the order over batches of any size", persisterTest.batches},
		{"takes a run with no items", persisterTest.empty},
		{"keeps text as it is", persisterTest.text},
		{"keeps typed values", persisterTest.values},
		{"keeps fields that appear late", persisterTest.lateFields},
		{"can be opened again", persisterTest.reopen},
		{"changes nothing without Commit", persisterTest.uncommitted},
		{"resumes with each item once", persisterTest.resume},
		{"does not double a run with two writers", persisterTest.twoWriters},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(persisterTest{t, setup(t)}) })
	}
}

type persisterTest struct {
	*testing.T
	Destination
}

// A persisterRun is an open persister.
type persisterRun struct {
	persisterTest
	p      components.Persister[components.Record]
	layers components.Layers
	closed bool
}

func (t persisterTest) must(step string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", step, err)
	}
}

func (t persisterTest) open(p components.Persister[components.Record]) *persisterRun {
	t.Helper()
	r := &persisterRun{persisterTest: t, p: p, layers: components.LayersOf(p)}
	t.must("Check", r.layers.Check())
	t.must("Open", r.layers.Open(t.Context()))
	t.Cleanup(r.close)
	return r
}

// persist ends the call's context and reuses its slice, as a crawler may.
func (r *persisterRun) persist(items []components.Record) *persisterRun {
	r.Helper()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	batch := slices.Clone(items)
	r.must("Persist", r.p.Persist(ctx, batch))
	clear(batch)
	return r
}

func (r *persisterRun) commit() {
	r.Helper()
	r.must("Commit", r.layers.Commit(r.Context()))
	r.close()
}

func (r *persisterRun) close() {
	r.Helper()
	if !r.closed {
		r.closed = true
		r.must("Close", r.layers.Close())
	}
}

func (r *persisterRun) held(runID string) int {
	r.Helper()
	resumer, ok := components.Find[components.Resumer](r.p)
	if !ok {
		r.Skip("the persister has no Resume")
	}
	held, err := resumer.Resume(r.Context(), runID)
	r.must("Resume", err)
	return int(held)
}

func (t persisterTest) read() []map[string]string {
	t.Helper()
	rows, err := t.Read()
	t.must("Read", err)
	for _, r := range rows {
		maps.DeleteFunc(r, func(_, v string) bool { return v == "" })
	}
	return rows
}

// expect compares the destination with items whose values are text or nil.
func (t persisterTest) expect(items []components.Record) {
	t.Helper()
	got := t.read()
	if len(got) != len(items) {
		t.Fatalf("the destination holds %d items, want %d", len(got), len(items))
	}
	for i, item := range items {
		want := map[string]string{}
		for _, f := range item {
			if s, _ := f.Value.(string); s != "" {
				want[f.Name] = s
			}
		}
		if !maps.Equal(got[i], want) {
			t.Fatalf("item %d is %q, want %q", i, got[i], want)
		}
	}
}

func numberedItems(from, to int) []components.Record {
	var items []components.Record
	for n := from; n < to; n++ {
		items = append(items, components.Record{{Name: "id", Value: fmt.Sprintf("item %d", n), Kind: components.Text}})
	}
	return items
}
