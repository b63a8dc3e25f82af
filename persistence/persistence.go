// Package persistence holds the persisters that write items to files, to a
// writer or to memory. Its subpackages add XLSX, Parquet and databases, and
// package output picks among them all by a name such as "items.csv".
//
// An item may be a struct, whose fields take their json names; a map; a
// [components.Record]; or a single value, whose column is called "value".
//
// A file appears whole, in one step, at Commit. After a Close with no Commit,
// the old file is as it was, and the items are in NAME.partial.EXT.
package persistence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// CSV writes a table of comma-separated values to path. For options, give
// [AsCSV] to [File].
func CSV[U any](path string) *Output[U] { return File[U](path, AsCSV(nil)) }

// TSV is [CSV] with tabs.
func TSV[U any](path string) *Output[U] { return File[U](path, AsCSV(&CSVOptions{Separator: '\t'})) }

// JSON writes one JSON array to path.
func JSON[U any](path string) *Output[U] { return File[U](path, AsJSON()) }

// JSONLines writes one JSON value a line to path.
func JSONLines[U any](path string) *Output[U] { return File[U](path, AsJSONLines()) }

// XML writes one XML document to path.
func XML[U any](path string) *Output[U] { return File[U](path, AsXML()) }

// File writes a format to path, compressed if that ends in .gz, .zst or .zip.
// A device or a pipe, such as /dev/stdout, is written as [Writer] would.
func File[U any](path string, format Format) *Output[U] {
	o := newOutput[U](path, format)
	o.check = func() error { return stage.Check(path) }
	o.open = func() (sink, error) {
		if target, device := stage.Resolve(path); device {
			return openDevice(target, path, o.schema)
		}
		return openFile(path, o.schema)
	}
	return o
}

// Writer writes a format to w, which it does not close. Each Persist is passed
// on at once, so a CSV's columns are those of its first items, and a field
// that turns up later is an error. XLSX and Parquet are written at the end.
func Writer[U any](w io.Writer, format Format) *Output[U] {
	o := newOutput[U]("the output", format)
	o.check = func() error {
		if components.IsNil(w) {
			return errors.New("the writer is nil")
		}
		return nil
	}
	o.open = func() (sink, error) { return openStream(w, "", o.schema) }
	return o
}

// An Output is a persister that writes files or a stream. It can be opened
// again for another run.
type Output[U any] struct {
	name   string
	schema schema
	row    func(U) components.Record
	check  func() error
	open   func() (sink, error)

	sink     sink            // nil between runs
	ctx      context.Context // the last call's, for warnings during Close
	err      error           // the run's first failure
	hasItems bool
	written  []string
	later    []iter.Seq[string]
}

// A schema is a format, and the fields that are known before any item.
type schema struct {
	Format
	shape      Shape
	maxColumns int
	fields     components.Record
	fixed      bool // no item has any other field
}

func newSchema[U any](format Format) schema {
	if components.IsNil(format) {
		return schema{}
	}
	layout, own := format.Layout(), row.Fields[U]()
	s := schema{Format: format, shape: layout.Shape, maxColumns: layout.MaxColumns, fixed: len(own) > 0}
	for _, name := range layout.Columns {
		s.fields = append(s.fields, components.Field{Name: name})
	}
	s.fields = append(s.fields, own...)
	return s
}

// describe returns the columns as the format is to see them.
func (s schema) describe(found []row.Column) []Column {
	if !s.shape.isTable() {
		return nil
	}
	columns := make([]Column, len(found))
	for i, c := range found {
		columns[i].Name = c.Name
		if s.shape == TypedTable {
			columns[i].Kind = c.Kind()
		}
	}
	return columns
}

// An entry is one item on its way to a sink, which must copy a row to keep it.
type entry struct {
	data   components.Record // in the format's shape
	fields components.Record // as a row; for JSON, only if files are named by it
	origin crawl.Origin
}

// A sink is one run of an Output.
type sink interface {
	// write takes the items of one Persist, and may go through them more than once.
	write(ctx context.Context, entries iter.Seq[entry]) error
	// finish completes the output, under its partial name unless it is good,
	// and says where it is.
	finish(ctx context.Context, good bool) (written []string, err error)
	// release frees all that the sink holds, finished or not.
	release() error
}

func newOutput[U any](name string, format Format) *Output[U] {
	return &Output[U]{name: name, schema: newSchema[U](format), row: new(row.Maker[U]).Row}
}

// Check reports a bad path or setting.
func (o *Output[U]) Check() error {
	if o.schema.Format == nil {
		return o.wrap(errors.New("no format was given"))
	}
	if checker, ok := o.schema.Format.(FormatChecker); ok {
		if err := checker.CheckFields(o.schema.fields); err != nil {
			return o.wrap(err)
		}
	}
	return o.wrap(o.check())
}

// Open begins a run. The first run needs no Open.
func (o *Output[U]) Open(ctx context.Context) error {
	if o.sink != nil {
		return o.wrap(errors.New("it is already open"))
	}
	if err := o.Check(); err != nil {
		return err
	}
	s, err := o.open()
	if err != nil {
		return o.wrap(err)
	}
	o.sink, o.ctx, o.err, o.hasItems = s, ctx, nil, false
	o.written, o.later = nil, nil
	return nil
}

func (o *Output[U]) ready(ctx context.Context) error {
	switch {
	case o.ctx == nil:
		return o.Open(ctx)
	case o.sink == nil:
		return o.wrap(errors.New("it is closed"))
	}
	o.ctx = ctx
	return o.err
}

// Persist writes items. After an error, the run writes nothing more.
func (o *Output[U]) Persist(ctx context.Context, items []U) error {
	if o.ctx == nil && crawl.Origins(ctx) != nil {
		return o.wrap(errors.New("the crawler cannot find it to open and commit it; give its wrapper an Unwrap method"))
	}
	if err := o.ready(ctx); err != nil {
		return err
	}
	o.err = o.wrap(o.sink.write(ctx, o.entries(ctx, items)))
	return o.err
}

// entries yields the items in the format's shape, each valid until the next.
func (o *Output[U]) entries(ctx context.Context, items []U) iter.Seq[entry] {
	origins := crawl.Origins(ctx)
	_, namesFiles := o.sink.(*splitSink)
	return func(yield func(entry) bool) {
		for i, item := range items {
			if row.Absent(ctx, item) {
				continue
			}
			var e entry
			if namesFiles || o.schema.shape != JSONValue {
				e.fields = o.row(item)
				e.data = e.fields
			}
			if o.schema.shape == JSONValue {
				e.data = components.Record{{Value: itemJSON(item, o.row)}}
			}
			if namesFiles && i < len(origins) && reflect.DeepEqual(origins[i].Item, any(item)) {
				e.origin = origins[i]
			}
			o.hasItems = true
			if !yield(e) {
				return
			}
		}
	}
}

// Provisional returns true: a file is in place only once it is committed, and
// the reader of a stream learns of a bad run from the crawl's error.
func (o *Output[U]) Provisional() bool { return true }

// Commit puts the output in place, durably, even if it has no items. It
// removes the partial file that an earlier run left.
func (o *Output[U]) Commit(ctx context.Context) error {
	if err := o.ready(ctx); err != nil {
		return err
	}
	return o.end(true)
}

// Close ends the run. If there was no Commit, the items go to a partial file,
// unless there were none or writing failed.
func (o *Output[U]) Close() error {
	if o.sink == nil {
		return nil
	}
	return o.end(false)
}

func (o *Output[U]) end(good bool) error {
	var err error
	if o.err == nil && (good || o.hasItems) {
		o.written, err = o.sink.finish(o.ctx, good)
		if s, ok := o.sink.(*splitSink); ok {
			o.later = s.laterBatches()
		}
	}
	err = errors.Join(err, o.sink.release())
	o.sink = nil
	return o.wrap(err)
}

// Written returns the file, or the folder of files, that the last run wrote.
// It is empty for a stream, and when nothing was written.
func (o *Output[U]) Written() []string { return slices.Clone(o.written) }

// LaterBatches returns, for each series of {batch} files in the last run, the
// endless names that would have come next, relative to the folder. Whoever copies
// the files elsewhere removes those there, as an earlier run may have left them.
func (o *Output[U]) LaterBatches() []iter.Seq[string] { return slices.Clone(o.later) }

func (o *Output[U]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write %s: %w", o.name, err)
}
