package persistence

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// A fileSink writes one file in a hidden folder, and puts it in place at the end.
//
// A table's columns are known only then, so its rows are spooled. Where the
// columns' kinds do not matter they are written at once too, and the spool
// serves only if a further column turns up.
type fileSink struct {
	schema
	path    string
	dir     *stage.Dir
	file    *os.File
	table   *table // nil if the file never needs writing anew
	doc     document
	head    header
	rewrite bool // the file is to be written from table at the end, and doc is unused
}

func openFile(path string, format schema) (sink, error) {
	dir, err := stage.New(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	s := &fileSink{schema: format, path: path, dir: dir, rewrite: format.shape == TypedTable}
	if s.file, err = os.Create(dir.Path("output")); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	if s.rewrite || format.shape == Table && !format.fixed {
		s.table, err = newTable(dir.Path("spool"), format)
	}
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func (s *fileSink) begin(first components.Record) error {
	if s.doc.encoder != nil {
		return nil
	}
	return s.doc.begin(context.Background(), s.file, s.path, s.schema, s.head.fix(s.fields, first))
}

func (s *fileSink) write(_ context.Context, e entry) error {
	if s.table != nil {
		if err := s.table.add(e.data); err != nil || s.rewrite {
			return err
		}
	}
	if err := s.begin(e.data); err != nil {
		return err
	}
	if s.shape == Table {
		e.data, _ = s.head.align(e.data)
		if s.head.outgrown() {
			s.rewrite = true
			return nil
		}
	}
	return s.doc.write(e.data)
}

func (s *fileSink) flush(context.Context) error { return nil }

func (s *fileSink) finish(ctx context.Context, good bool) (written []string, err error) {
	if s.rewrite {
		if err = s.file.Truncate(0); err == nil {
			err = s.table.writeTo(ctx, io.NewOffsetWriter(s.file, 0), s.path)
		}
	} else if err = s.begin(nil); err == nil {
		err = s.doc.end()
	}
	if err = errors.Join(err, s.file.Sync(), s.file.Close()); err != nil {
		return nil, err
	}
	return publishOne(s.file.Name(), s.path, good)
}

func (s *fileSink) release() error {
	return errors.Join(closeOnce(s.file), s.table.close(), s.dir.Remove())
}

// closeOnce closes a file that may have been closed already.
func closeOnce(f io.Closer) error {
	if err := f.Close(); !errors.Is(err, fs.ErrClosed) {
		return err
	}
	return nil
}
