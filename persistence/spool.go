package persistence

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A spool keeps the rows of any number of future files in one scratch file,
// with one handle and a bounded buffer.
type spool struct {
	schema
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
	return &spool{schema: format, file: f}, err
}

func (s *spool) newBucket() *bucket {
	p := new(bucket)
	if s.shape.isTable() {
		p.columns.Add(s.fields)
	}
	return p
}

// add appends a row: its number of fields, then each one's column and value.
func (s *spool) add(p *bucket, r components.Record) error {
	before := len(p.tail)
	if before == 0 {
		s.waiting = append(s.waiting, p)
		p.tail, s.spare = s.spare, nil
		p.columns.List = slices.Clone(p.columns.List) // it may be shared
	}
	p.tail = binary.AppendUvarint(p.tail, uint64(len(r)))
	for i, f := range r {
		p.tail = binary.AppendUvarint(p.tail, uint64(p.columns.Place(i, f)))
		p.tail = s.appendValue(p.tail, f)
	}
	if s.maxColumns > 0 && len(p.columns.List) > s.maxColumns {
		return fmt.Errorf("the items have more than %d different fields, which this format cannot hold; use JSON Lines", s.maxColumns)
	}
	if s.buffered += len(p.tail) - before; s.buffered < spoolBuffer {
		return nil
	}
	return s.spill()
}

func (s *spool) spill() error {
	w := bufio.NewWriter(s.file)
	for _, p := range s.waiting {
		_, _ = w.Write(p.tail) // Flush reports any error
		p.chunks = append(p.chunks, chunk{s.size, int64(len(p.tail))})
		s.size += int64(len(p.tail))
		s.spare, p.tail = p.tail[:0], nil
		if !slices.Equal(p.columns.List, s.shared) {
			s.shared = p.columns.List
		}
		p.columns = row.Columns{List: s.shared}
	}
	s.waiting, s.buffered = s.waiting[:0], 0
	return w.Flush()
}

// writeTo writes p to w as a whole file, using d.
func (s *spool) writeTo(ctx context.Context, p *bucket, d *document, w io.Writer, name string) error {
	if err := d.begin(ctx, w, name, s.schema, p.columns.List); err != nil {
		return err
	}
	if err := s.each(p, d.write); err != nil {
		return err
	}
	return d.end()
}

// each gives p's rows to use, which must not keep them.
func (s *spool) each(p *bucket, use func(components.Record) error) error {
	for _, c := range p.chunks {
		s.scratch = slices.Grow(s.scratch[:0], int(c.size))[:c.size]
		if _, err := s.file.ReadAt(s.scratch, c.offset); err != nil {
			return err
		}
		if err := s.replay(s.scratch, p.columns.List, use); err != nil {
			return err
		}
	}
	return s.replay(p.tail, p.columns.List, use)
}

func (s *spool) replay(data cursor, columns []row.Column, use func(components.Record) error) error {
	cells := make(components.Record, len(columns))
	for len(data) > 0 {
		if s.shape.isTable() {
			clear(cells)
		} else {
			cells = cells[:0]
		}
		for range data.uint() {
			at := data.uint()
			f := data.field(columns[at].Name)
			if s.shape.isTable() {
				cells[at] = f
			} else {
				cells = append(cells, f)
			}
		}
		if err := use(cells); err != nil {
			return err
		}
	}
	return nil
}

// null marks the kind of a field that has no value.
const null = 0x40

func (s *spool) appendValue(b []byte, f components.Field) []byte {
	if f.Value == nil {
		return binary.AppendUvarint(b, uint64(f.Kind|null))
	}
	b = append(b, byte(row.KindOf(f)))
	switch v := f.Value.(type) {
	case string:
		return append(binary.AppendUvarint(b, uint64(len(v))), v...)
	case int64:
		return binary.AppendUvarint(b, uint64(v))
	case float64:
		return binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	case bool:
		if v {
			return append(b, 1)
		}
		return append(b, 0)
	case time.Time:
		_, zone := v.Zone()
		for _, n := range [...]int64{v.Unix(), int64(v.Nanosecond()), int64(zone)} {
			b = binary.AppendUvarint(b, uint64(n))
		}
		return b
	}
	raw, ok := f.Value.(json.RawMessage)
	if !ok || s.shape != JSONValue {
		s.scratch = row.AppendText(s.scratch[:0], f)
		raw = s.scratch
	}
	return append(binary.AppendUvarint(b, uint64(len(raw))), raw...)
}

// A cursor reads what appendValue wrote.
type cursor []byte

func (c *cursor) uint() uint64 {
	n, size := binary.Uvarint(*c)
	*c = (*c)[size:]
	return n
}

func (c *cursor) next(size uint64) []byte {
	b := (*c)[:size]
	*c = (*c)[size:]
	return b
}

func (c *cursor) field(name string) components.Field {
	f := components.Field{Name: name, Kind: components.Kind(c.uint())}
	switch f.Kind {
	case components.Text:
		f.Value = string(c.next(c.uint()))
	case components.Int:
		f.Value = int64(c.uint())
	case components.Float:
		f.Value = math.Float64frombits(binary.LittleEndian.Uint64(c.next(8)))
	case components.Bool:
		f.Value = c.uint() == 1
	case components.Date, components.Time:
		t := time.Unix(int64(c.uint()), int64(c.uint())).UTC()
		if zone := int(c.uint()); zone != 0 {
			t = t.In(time.FixedZone("", zone))
		}
		f.Value = t
	case components.JSON:
		f.Value = json.RawMessage(c.next(c.uint()))
	default:
		f.Kind &^= null
	}
	return f
}

// A table is a document whose columns are known only when all its rows are.
// Until then they wait in a spool.
type table struct {
	spool *spool
	rows  *bucket
}

func newTable(path string, format schema) (*table, error) {
	s, err := newSpool(path, format)
	if err != nil {
		return nil, err
	}
	return &table{s, s.newBucket()}, nil
}

func (t *table) add(r components.Record) error { return t.spool.add(t.rows, r) }

func (t *table) writeTo(ctx context.Context, w io.Writer, name string) error {
	return t.spool.writeTo(ctx, t.rows, new(document), w, name)
}

func (t *table) close() error {
	if t == nil {
		return nil
	}
	return t.spool.file.Close()
}
