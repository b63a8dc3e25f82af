package persistence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/row"
	"github.com/trawl/trawl/persistence/internal/encode"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// A streamSink writes to something that cannot be taken back.
type streamSink struct {
	layout
	w      io.Writer
	name   string
	device *os.File // w, if it is ours to close

	doc     document
	batch   []components.Record
	columns row.Columns
	cells   components.Record

	// For a format that cannot stream.
	dir   *stage.Dir
	table *table
}

func openDevice(target, name string, l layout) (sink, error) {
	// Opening these anew fails on a socket, and loses the offset in a file.
	switch target {
	case "/dev/stdout":
		return openStream(os.Stdout, name, l)
	case "/dev/stderr":
		return openStream(os.Stderr, name, l)
	}
	f, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	s, err := openStream(f, name, l)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	s.device = f
	return s, nil
}

func openStream(w io.Writer, name string, l layout) (s *streamSink, err error) {
	s = &streamSink{layout: l, w: w, name: name}
	s.columns.Add(l.fields)
	if l.Shape == encode.TypedTable {
		if s.dir, err = stage.New(os.TempDir(), "stream"); err != nil {
			return nil, err
		}
		if s.table, err = newTable(s.dir.Path("spool"), l); err != nil {
			return nil, errors.Join(err, s.dir.Remove())
		}
	}
	return s, nil
}

func (s *streamSink) write(_ context.Context, e entry) error {
	if s.table != nil {
		return s.table.add(e.data)
	}
	s.batch = append(s.batch, e.data)
	return nil
}

func (s *streamSink) begin(ctx context.Context) error {
	if s.doc.Encoder != nil {
		return nil
	}
	for _, r := range s.batch {
		s.columns.Add(r)
	}
	s.cells = make(components.Record, len(s.columns.List))
	return s.doc.begin(ctx, s.w, s.name, s.Spec, s.columns.List)
}

func (s *streamSink) flush(ctx context.Context) error {
	if len(s.batch) == 0 {
		return nil
	}
	err := s.begin(ctx)
	for _, r := range s.batch {
		if err == nil && s.Shape == encode.Table {
			r, err = s.align(r)
		}
		if err == nil {
			err = s.doc.Write(r)
		}
	}
	clear(s.batch)
	s.batch = s.batch[:0]
	if err != nil {
		return err
	}
	return s.doc.buf.Flush()
}

// align puts r's fields under the header that has been sent.
func (s *streamSink) align(r components.Record) (components.Record, error) {
	clear(s.cells)
	for i, f := range r {
		if at := s.columns.Place(i, f); at < len(s.cells) {
			s.cells[at] = f
		} else if f.Value != nil {
			return nil, fmt.Errorf("field %q appeared after the header was sent; write to a file, use JSON Lines, or name it in CSVOptions.Columns", f.Name)
		}
	}
	return s.cells, nil
}

func (s *streamSink) finish(ctx context.Context, _ bool) ([]string, error) {
	if s.table != nil {
		return nil, s.table.writeTo(ctx, s.w, s.name)
	}
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	return nil, s.doc.End()
}

func (s *streamSink) release() error {
	err := s.table.close()
	if s.dir != nil {
		err = errors.Join(err, s.dir.Remove())
	}
	if s.device != nil {
		err = errors.Join(err, s.device.Close())
	}
	return err
}
