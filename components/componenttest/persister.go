package componenttest

import (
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

// A DestinationOf is a [Destination] for a persister of your own type of item.
type DestinationOf[U any] struct {
	// Item returns the nth of any number of items that all differ.
	Item func(n int) U
	// New returns another persister that writes there.
	New func() components.Persister[U]
	// Read returns the items that are there, in order. Before any output
	// exists, it returns none.
	Read func() ([]U, error)
}

// AnyDestination is a [Destination] or a [DestinationOf].
type AnyDestination interface {
	runCases(t *testing.T, setup func(*testing.T) AnyDestination)
}

// TestPersister checks that a persister does what a crawler relies on, calling
// it as a crawler does. Commit and Resume are checked if it has them. Each
// subtest calls setup for a destination of its own.
func TestPersister[D AnyDestination](t *testing.T, setup func(t *testing.T) D) {
	var kind D
	kind.runCases(t, func(t *testing.T) AnyDestination { return setup(t) })
}

func (DestinationOf[U]) runCases(t *testing.T, setup func(*testing.T) AnyDestination) {
	for _, c := range itemCases[U]() {
		t.Run(c.name, func(t *testing.T) {
			d := setup(t).(DestinationOf[U])
			c.run(persisterTest[U]{T: t, item: d.Item, newPersister: d.New, read: d.Read, asRead: func(item U) U { return item }})
		})
	}
}

// Records can hold anything, so their persisters get the cases on values too.
func (Destination) runCases(t *testing.T, setup func(*testing.T) AnyDestination) {
	for _, c := range append(itemCases[components.Record](), recordCases...) {
		t.Run(c.name, func(t *testing.T) {
			d := setup(t).(Destination)
			c.run(recordTest{T: t, item: numberedRecord, newPersister: d.New, read: d.readRecords, asRead: textFields})
		})
	}
}
