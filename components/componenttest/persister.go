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
	cases() []persisterCase
}

type persisterCase struct {
	name string
	test func(*testing.T, AnyDestination)
}

// TestPersister checks that a persister does what a crawler relies on, calling
// it as a crawler does. Commit and Resume are checked if it has them. Each
// subtest calls setup for a destination of its own.
func TestPersister[D AnyDestination](t *testing.T, setup func(t *testing.T) D) {
	var kind D
	for _, c := range kind.cases() {
		t.Run(c.name, func(t *testing.T) { c.test(t, setup(t)) })
	}
}

func (DestinationOf[U]) cases() []persisterCase {
	return casesOf(itemCases[U](), func(t *testing.T, d AnyDestination) persisterTest[U] {
		own := d.(DestinationOf[U])
		return persisterTest[U]{T: t, item: own.Item, newPersister: own.New, read: own.Read, asRead: func(item U) U { return item }}
	})
}

// Records can hold anything, so their persisters get the cases on values too.
func (Destination) cases() []persisterCase {
	return casesOf(append(itemCases[components.Record](), recordCases...), func(t *testing.T, d AnyDestination) recordTest {
		own := d.(Destination)
		return recordTest{T: t, item: numberedRecord, newPersister: own.New, read: own.readRecords, asRead: textFields}
	})
}

func casesOf[U any](checks []check[U], start func(*testing.T, AnyDestination) persisterTest[U]) (cases []persisterCase) {
	for _, c := range checks {
		cases = append(cases, persisterCase{c.name, func(t *testing.T, d AnyDestination) { c.run(start(t, d)) }})
	}
	return cases
}
