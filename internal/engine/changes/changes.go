// Package changes matches the items of two runs by their keys, and describes
// how they differ. docs/store.md describes the records.
package changes

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/extsort"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/wire"
)

// An Item is an item as one run had it.
type Item struct {
	store.Logged
	// Age is 0 for an item of the last good run, and counts the good runs since
	// for one that they carried over. It is [Current] for this run's.
	Age int
	// Excused says that no run is blamed for not finding it.
	Excused bool
}

// Current is the Age of this run's items.
const Current = -1

// Append appends the item's encoding. Stored runs hold it.
func (it *Item) Append(b []byte) []byte {
	b = wire.Bool(wire.Int(b, it.Age), it.Excused)
	return wire.Text(wire.Text(wire.Text(b, it.URL), it.Site), it.Data)
}

// ReadItem undoes [Item.Append]. The item's Data is a part of r's.
func ReadItem(r *wire.Reader) Item {
	return Item{Age: r.Int(), Excused: r.Bool(), Logged: store.Logged{URL: r.Text(), Site: r.Text(), Data: r.Bytes()}}
}

// A Matcher sorts the items of two runs by key, in flat memory. It must be closed.
type Matcher struct {
	layout layout
	byKey  extsort.Sorter
	buffer []byte
}

// NewMatcher returns a Matcher for items that are the same if their key fields
// are. The ignored fields are not compared.
func NewMatcher(key, ignore []string) *Matcher {
	return &Matcher{layout: layout{key: key, ignore: ignore, byName: map[string]*column{}}}
}

// Close frees what m holds.
func (m *Matcher) Close() { m.byKey.Close() }

// Add adds an item, whose fields are given too.
func (m *Matcher) Add(it Item, fields components.Record) {
	m.layout.addFields(fields, it.Age)
	m.buffer = it.Append(m.buffer[:0])
	m.byKey.Add([]byte(m.layout.identity(fields)), m.buffer)
}

// CheckKey reports a key field that none of this run's items has.
func (m *Matcher) CheckKey() error {
	for _, name := range m.layout.key {
		if col := m.layout.byName[name]; col == nil || !col.inNew {
			return fmt.Errorf("no item has the key field %q; the fields are %s", name, strings.Join(m.layout.names(), ", "))
		}
	}
	return nil
}

// A Pair is what the two runs have for one key. Either may be nil.
type Pair struct {
	Old, New *Item
}

// Pairs yields a Pair for each key, in the order of the keys.
func (m *Matcher) Pairs() iter.Seq2[Pair, error] {
	return store.Sequence(func(yield func(Pair) bool) error {
		var pair Pair
		var pairKey []byte
		for key, value := range m.byKey.All() {
			if !bytes.Equal(key, pairKey) {
				if pairKey != nil && !yield(pair) {
					return nil
				}
				pair, pairKey = Pair{}, append(pairKey[:0], key...)
			}
			it := ReadItem(wire.NewReader(bytes.Clone(value)))
			if it.Age == Current {
				pair.New = preferred(pair.New, &it)
			} else {
				pair.Old = preferred(pair.Old, &it)
			}
		}
		if pairKey != nil && m.byKey.Err() == nil {
			yield(pair)
		}
		return m.byKey.Err()
	})
}

// preferred picks one of two items that share a key, whichever page came first.
// Of two from one run, it picks as [store.Replacements] do.
func preferred(first, second *Item) *Item {
	if first == nil || cmp.Or(cmp.Compare(second.Age, first.Age), cmp.Compare(len(second.URL), len(first.URL)), cmp.Compare(second.URL, first.URL)) < 0 {
		return second
	}
	return first
}

// Describe returns the record of a change, or nil if the pair's items are alike.
func (m *Matcher) Describe(p Pair) (components.Record, error) {
	if p.Old != nil && p.New != nil && bytes.Equal(p.Old.Data, p.New.Data) {
		return nil, nil
	}
	old, err := fieldsOf(p.Old)
	if err != nil {
		return nil, err
	}
	item, err := fieldsOf(p.New)
	switch {
	case err != nil:
		return nil, err
	case p.Old == nil:
		return m.layout.record("added", nil, item, nil), nil
	case p.New == nil:
		return m.layout.record("removed", old, nil, nil), nil
	}
	if changed := m.layout.differences(old, item, p.Old.Age > 0); len(changed) > 0 {
		return m.layout.record("changed", old, item, changed), nil
	}
	return nil, nil
}

func fieldsOf(it *Item) (components.Record, error) {
	if it == nil {
		return nil, nil
	}
	return codec.Record(it.Data)
}
