package persistence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// A streamSink writes to something that cannot be taken back.
type streamSink struct {
	schema
	w      io.Writer
	name   string
	device *os.File // w, if it is ours to close

	doc   document
	batch []components.Record
	head  header

	// For a format that cannot stream.
	dir   *stage.Dir
	table *table
}

func openDevice(target, name string, format schema) (sink, error) {
	// Opening these anew fails on a socket, and loses the offset in a file.
	switch target {
	case "/dev/stdout":
		return openStream(os.Stdout, name, format)
	case "/dev/stderr":
		return openStream(os.Stderr, name, format)
	}
	f, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	s, err := openStream(f, name, format)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	s.device = f
	return s, nil
}

func openStream(w io.Writer, name string, format schema) (s *streamSink, err error) {
	s = &streamSink{schema: format, w: w, name: name}
	if format.shape == TypedTable {
		if s.dir, err = stage.New(os.TempDir(), "stream"); err != nil {
			return nil, err
		}
		if s.table, err = newTable(s.dir.Path("spool"), format); err != nil {
			return nil, errors.Join(err, s.dir.Remove())
		}
	}
	return s, nil
}

func (s *streamSink) write(_ context.Context, e entry) error {
	if s.table != nil {
		return s.table.add(e.data)
	}
	s.batch = append(s.batch, slices.Clone(e.data))
	return nil
}

func (s *streamSink) begin(ctx context.Context) error {
	if s.doc.encoder != nil {
		return nil
	}
	return s.doc.begin(ctx, s.w, s.name, s.schema, s.head.fix(s.fields, s.batch...))
}

func (s *streamSink) flush(ctx context.Context) error {
	if len(s.batch) == 0 {
		return nil
	}
	err := s.begin(ctx)
	for _, r := range s.batch {
		if err == nil && s.shape == Table {
			var late string
			if r, late = s.head.align(r); late != "" {
				err = fmt.Errorf("field %s appeared after the header was sent; write to a file, use JSON Lines, or name it in CSVOptions.Columns", late)
			}
		}
		if err == nil {
			err = s.doc.write(r)
		}
	}
	clear(s.batch)
	s.batch = s.batch[:0]
	if err != nil {
		return err
	}
	return s.doc.buf.Flush()
}

func (s *streamSink) finish(ctx context.Context, _ bool) ([]string, error) {
	if s.table != nil {
		return nil, s.table.writeTo(ctx, s.w, s.name)
	}
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	return nil, s.doc.end()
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
