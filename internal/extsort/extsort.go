// Package extsort sorts more records than fit in memory.
package extsort

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/trawl/trawl/internal/disk"
)

// defaultLimit is how many bytes a Sorter holds in memory.
const defaultLimit = 16 << 20

// A Sorter orders records by their keys, and those with equal keys as they were
// added. What exceeds its memory goes to a temporary file. The zero value is
// empty, and must be closed.
//
// Its first error sticks: later calls do nothing, and Err returns it.
type Sorter struct {
	limit int // if not defaultLimit

	data    []byte
	records []record
	added   int64

	file *disk.Temp
	ends []int64 // of the sorted runs in file
	err  error
}

// A record is a key and a value in Sorter.data.
type record struct {
	prefix           uint64 // of the key, which decides most comparisons
	start, key, size uint32
}

const recordSize = 24

// Add copies a record.
func (s *Sorter) Add(key, value []byte) {
	var prefix [8]byte
	copy(prefix[:], key)
	s.records = append(s.records, record{
		prefix: binary.BigEndian.Uint64(prefix[:]), start: uint32(len(s.data)), key: uint32(len(key)), size: uint32(len(key) + len(value)),
	})
	s.data = append(append(s.data, key...), value...)
	s.added++
	if len(s.data)+recordSize*len(s.records) >= cmp.Or(s.limit, defaultLimit) {
		s.spill()
	}
}

// Len returns how many records were added.
func (s *Sorter) Len() int64 { return s.added }

// Err returns the first error with the temporary file.
func (s *Sorter) Err() error {
	if s.err != nil {
		return fmt.Errorf("sort in a temporary file: %w", s.err)
	}
	return nil
}

// Close frees the Sorter's memory and removes its file.
func (s *Sorter) Close() {
	s.file.Remove()
	*s = Sorter{}
}

func (s *Sorter) parts(r record) (key, value []byte) {
	return s.data[r.start : r.start+r.key], s.data[r.start+r.key : r.start+r.size]
}

func (s *Sorter) sort() {
	slices.SortFunc(s.records, func(a, b record) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		keyA, _ := s.parts(a)
		keyB, _ := s.parts(b)
		return cmp.Or(bytes.Compare(keyA, keyB), cmp.Compare(a.start, b.start), cmp.Compare(a.size, b.size))
	})
}

// spill moves the records in memory to the file, as one sorted run.
func (s *Sorter) spill() {
	defer func() { s.data, s.records = s.data[:0], s.records[:0] }()
	if s.file == nil && s.err == nil {
		s.file, s.err = disk.NewTemp("sort")
	}
	if s.err != nil {
		return
	}
	s.sort()
	w := bufio.NewWriterSize(s.file, 64<<10)
	for _, r := range s.records {
		sizes := binary.AppendUvarint(w.AvailableBuffer(), uint64(r.key))
		_, _ = w.Write(binary.AppendUvarint(sizes, uint64(r.size))) // Flush reports any error
		_, _ = w.Write(s.data[r.start : r.start+r.size])
	}
	if s.err = w.Flush(); s.err == nil {
		var end int64
		end, s.err = s.file.Seek(0, io.SeekCurrent)
		s.ends = append(s.ends, end)
	}
}

// All yields the keys and values in order, each valid until the next. More may
// be added once it has returned.
func (s *Sorter) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if s.file != nil || s.err != nil {
			s.spill()
			s.merge(yield)
			return
		}
		s.sort()
		for _, r := range s.records {
			if !yield(s.parts(r)) {
				return
			}
		}
	}
}

func (s *Sorter) merge(yield func(key, value []byte) bool) {
	var open []*run // in order of their current records
	var start int64
	for i, end := range s.ends {
		r := &run{number: i, in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), 32<<10)}
		if s.advance(r) {
			open = append(open, r)
		}
		start = end
	}
	slices.SortFunc(open, compareRuns)
	for len(open) > 0 && s.err == nil {
		first, rest := open[0], open[1:]
		if !yield(first.key, first.record[len(first.key):]) {
			return
		}
		if !s.advance(first) {
			open = rest
			continue
		}
		at, _ := slices.BinarySearchFunc(rest, first, compareRuns)
		copy(open, rest[:at])
		open[at] = first
	}
}

// A run is a sorted part of the file, read up to its current record.
type run struct {
	number      int
	in          *bufio.Reader
	key, record []byte
}

// advance reads a run's next record, and reports whether there is one.
func (s *Sorter) advance(r *run) bool {
	keySize, err := binary.ReadUvarint(r.in)
	if errors.Is(err, io.EOF) {
		return false
	}
	size, badSize := binary.ReadUvarint(r.in)
	if s.err = cmp.Or(s.err, err, badSize); s.err != nil {
		return false
	}
	r.record = slices.Grow(r.record[:0], int(size))[:size]
	r.key = r.record[:keySize]
	_, s.err = io.ReadFull(r.in, r.record)
	return s.err == nil
}

func compareRuns(a, b *run) int { return cmp.Or(bytes.Compare(a.key, b.key), a.number-b.number) }
