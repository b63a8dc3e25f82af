package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/trawl/trawl/internal/extsort"
	"github.com/trawl/trawl/internal/record/wire"
)

// Replacements make the choice among items with one key independent of timing.
// A store keeps the first to come. They put in its place the one from the page
// with the shortest URL, or of equally long ones, the first in the alphabet.
//
// A nil *Replacements replaces nothing.
type Replacements struct {
	byPosition extsort.Sorter
}

// FindReplacements reads a run's log. It returns nil if the run kept the right items.
func FindReplacements(log *Log) (*Replacements, error) {
	if log.Run.Tally.Duplicates == 0 {
		return nil, nil
	}
	var byKey extsort.Sorter
	defer byKey.Close()
	if err := sortByKey(log.Entries, &byKey); err != nil {
		return nil, err
	}
	r := new(Replacements)
	var key, winner []byte
	for sortKey, value := range byKey.All() {
		in := wire.NewReader(value)
		position := in.Int64()
		isFirst := !bytes.Equal(key, sortKey[:8])
		key = append(key[:0], sortKey[:8]...)
		switch {
		case isFirst && position == noPosition:
			winner = append(winner[:0], value...)
		case isFirst:
			winner = winner[:0]
		case position != noPosition && len(winner) > 0:
			r.byPosition.Add(binary.BigEndian.AppendUint64(nil, uint64(position)), winner)
		}
	}
	if err := cmp.Or(byKey.Err(), r.byPosition.Err()); err != nil || r.byPosition.Len() == 0 {
		r.Close()
		return nil, err
	}
	return r, nil
}

// noPosition is the position of a duplicate among the kept items.
const noPosition = -1

// sortByKey adds each item that has a key, so that the one to keep comes first.
func sortByKey(log iter.Seq2[*Entry, error], byKey *extsort.Sorter) error {
	var position int64
	var sortKey, value []byte
	for e, err := range log {
		if err != nil {
			return err
		}
		url := e.Task.Request.URL
		add := func(key int64) {
			sortKey = binary.BigEndian.AppendUint64(sortKey[:0], uint64(key))
			sortKey = binary.BigEndian.AppendUint32(sortKey, uint32(len(url)))
			sortKey = append(append(sortKey, url...), e.Task.Key...)
			byKey.Add(sortKey, value)
		}
		for i, key := range e.Keys {
			if key != 0 {
				value = wire.Int(value[:0], position+int64(i))
				add(key)
			}
		}
		for _, d := range e.Duplicates {
			value = wire.Text(wire.Text(wire.Text(wire.Int(value[:0], noPosition), url), e.Task.Site), d.Data)
			add(d.Key)
		}
		position += int64(e.Items)
	}
	return nil
}

// Apply yields the run's items with their replacements, given the items
// without the first skip.
func (r *Replacements) Apply(items iter.Seq2[Logged, error], skip int64) iter.Seq2[Logged, error] {
	if r == nil {
		return items
	}
	return Sequence(func(yield func(Logged) bool) error {
		next, stop := iter.Pull2(r.byPosition.All())
		defer stop()
		key, value, more := next()
		position := uint64(skip)
		for item, err := range items {
			if err != nil {
				return err
			}
			for more && binary.BigEndian.Uint64(key) < position {
				key, value, more = next()
			}
			if more && binary.BigEndian.Uint64(key) == position {
				in := wire.NewReader(value)
				in.Int64()
				item = Logged{URL: in.Text(), Site: in.Text(), Data: bytes.Clone(in.Bytes())}
			}
			if r.byPosition.Err() != nil || !yield(item) {
				break
			}
			position++
		}
		return r.byPosition.Err()
	})
}

// Close frees what r holds.
func (r *Replacements) Close() {
	if r != nil {
		r.byPosition.Close()
	}
}
