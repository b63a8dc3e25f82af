package persistence

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A singleWriter writes all of a run's rows as one document, for a file or a stream.
//
// A table's columns are known only at the end. Where their kinds do not matter,
// the rows are written at once, under the columns of the first batch. If another
// column turns up, a writer with a spool starts over at the end, and one without fails.
type singleWriter struct {
	w      io.Writer
	name   string // its extension says how to compress
	format schema

	doc     document
	columns row.Columns       // of a Table's rows so far
	cells   components.Record // one for each column in the header

	spool     *spool // nil unless keepRows was called
	rows      *bucket
	fromSpool bool // the document is written at the end, and what w has had so far is void
}

func newSingleWriter(w io.Writer, name string, format schema) *singleWriter {
	s := &singleWriter{w: w, name: name, format: format}
	s.columns.Add(format.fields)
	return s
}

// keepRows has the rows spooled at path. A TypedTable needs that.
func (s *singleWriter) keepRows(path string) (err error) {
	if s.spool, err = newSpool(path, s.format); err != nil {
		return err
	}
	s.rows, s.fromSpool = s.spool.newBucket(), s.format.shape == TypedTable
	return nil
}

func (s *singleWriter) write(ctx context.Context, entries iter.Seq[entry]) error {
	if s.format.shape == Table && !s.format.fixed && !s.doc.begun() {
		for e := range entries {
			s.columns.Add(e.data)
		}
	}
	for e := range entries {
		if err := s.writeRow(ctx, e.data); err != nil {
			return err
		}
	}
	return nil
}

func (s *singleWriter) writeRow(ctx context.Context, r components.Record) error {
	if s.spool != nil {
		if err := s.spool.add(s.rows, r); err != nil || s.fromSpool {
			return err
		}
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	if s.format.shape != Table {
		return s.doc.write(r)
	}
	clear(s.cells)
	for i, f := range r {
		switch at := s.columns.Place(i, f); {
		case at < len(s.cells):
			s.cells[at] = f
		case s.spool != nil:
			s.fromSpool = true
			return nil
		case f.Value != nil:
			return fmt.Errorf("field %q appeared after the header was sent; write to a file, use JSON Lines, or name it in CSVOptions.Columns", f.Name)
		}
	}
	return s.doc.write(s.cells)
}

func (s *singleWriter) begin(ctx context.Context) error {
	if s.doc.begun() {
		return nil
	}
	s.cells = make(components.Record, len(s.columns.List))
	// The encoder outlasts this call.
	return s.doc.begin(context.WithoutCancel(ctx), s.w, s.name, s.format, s.columns.List)
}

// end completes the document.
func (s *singleWriter) end(ctx context.Context) error {
	if s.fromSpool {
		return s.spool.writeTo(ctx, s.rows, &s.doc, s.w, s.name)
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	return s.doc.end()
}
