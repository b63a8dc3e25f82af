package persistence

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/record/wire"
)

// A spool keeps the rows of any number of future files in one scratch file,
// with one handle and a bounded buffer.
type spool struct {
	format   schema
	file     *os.File
	size     int64
	waiting  []*bucket // those with rows in memory
	buffered int
	spare    []byte // an emptied tail, for the next bucket that needs one
	scratch  []byte
	shared   []row.Column // of the last bucket spilled, for those like it to share
}

// spoolBuffer is how many bytes of rows wait in memory, over all buckets.
const spoolBuffer = 2 << 20

// A bucket is the rows of one future file.
type bucket struct {
	columns row.Columns
	chunks  []chunk
	tail    []byte // rows not yet in a chunk
}

type chunk struct{ offset, size int64 }

func newSpool(path string, format schema) (*spool, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &spool{format: format, file: f}, nil
}

func (s *spool) newBucket() *bucket {
	b := new(bucket)
	if s.format.shape.isTable() {
		b.columns.Add(s.format.fields)
	}
	return b
}

// add appends a row: its number of fields, then each one's column, kind and value.
func (s *spool) add(b *bucket, r components.Record) error {
	before := len(b.tail)
	if before == 0 {
		s.waiting = append(s.waiting, b)
		b.tail, s.spare = s.spare, nil
		b.columns.List = slices.Clone(b.columns.List) // it may be shared
	}
	b.tail = wire.Int(b.tail, len(r))
	for i, f := range r {
		kind := row.KindOf(f)
		b.tail = wire.Int(b.tail, b.columns.Place(i, f))
		b.tail = wire.Int(b.tail, kind)
		value := f.Value
		if kind == components.JSON && value != nil {
			value = s.nestedJSON(f)
		}
		b.tail, _ = codec.AppendValue(b.tail, value) // it takes all such values
	}
	if s.format.maxColumns > 0 && len(b.columns.List) > s.format.maxColumns {
		return fmt.Errorf("the items have more than %d different fields, which this format cannot hold; use JSON Lines", s.format.maxColumns)
	}
	s.buffered += len(b.tail) - before
	if s.buffered < spoolBuffer {
		return nil
	}
	return s.spill()
}

func (s *spool) spill() error {
	w := bufio.NewWriter(s.file)
	for _, b := range s.waiting {
		_, _ = w.Write(b.tail) // Flush reports any error
		b.chunks = append(b.chunks, chunk{s.size, int64(len(b.tail))})
		s.size += int64(len(b.tail))
		s.spare, b.tail = b.tail[:0], nil
		if !slices.Equal(b.columns.List, s.shared) {
			s.shared = b.columns.List
		}
		b.columns = row.Columns{List: s.shared}
	}
	s.waiting, s.buffered = s.waiting[:0], 0
	return w.Flush()
}

// writeTo writes b to w as a whole file, using d.
func (s *spool) writeTo(ctx context.Context, b *bucket, d *document, w io.Writer, name string) error {
	if err := d.begin(ctx, w, name, s.format, b.columns.List); err != nil {
		return err
	}
	if err := s.each(b, d.write); err != nil {
		return err
	}
	return d.end()
}

// each gives b's rows to use, which must not keep them.
func (s *spool) each(b *bucket, use func(components.Record) error) error {
	for _, c := range b.chunks {
		s.scratch = slices.Grow(s.scratch[:0], int(c.size))[:c.size]
		if _, err := s.file.ReadAt(s.scratch, c.offset); err != nil {
			return err
		}
		if err := s.replay(s.scratch, b.columns.List, use); err != nil {
			return err
		}
	}
	return s.replay(b.tail, b.columns.List, use)
}

func (s *spool) replay(data []byte, columns []row.Column, use func(components.Record) error) error {
	cells := make(components.Record, len(columns))
	in := wire.NewReader(data)
	for in.More() {
		if s.format.shape.isTable() {
			clear(cells)
		} else {
			cells = cells[:0]
		}
		for range in.Count() {
			at := in.Int()
			f := components.Field{Name: columns[at].Name, Kind: components.Kind(in.Int()), Value: codec.ReadValue(in)}
			if s.format.shape.isTable() {
				cells[at] = f
			} else {
				cells = append(cells, f)
			}
		}
		if err := use(cells); err != nil {
			return err
		}
	}
	return in.Err()
}

// nestedJSON returns a nested value as the spool keeps it, valid until the next call.
func (s *spool) nestedJSON(f components.Field) json.RawMessage {
	if raw, ok := f.Value.(json.RawMessage); ok && s.format.shape == JSONValue {
		return raw
	}
	s.scratch = row.AppendText(s.scratch[:0], f)
	return s.scratch
}

// close does nothing to a nil spool.
func (s *spool) close() error {
	if s == nil {
		return nil
	}
	return s.file.Close()
}
