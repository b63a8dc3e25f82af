package persistence

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/persistence/internal/stage"
)

// A fileSink writes one file out of sight, and puts it in place at the end.
type fileSink struct {
	path  string
	dir   *stage.Dir
	file  *os.File
	table *table // for a tabular format
	doc   document
}

func openFile(path string, l layout) (sink, error) {
	dir, err := stage.New(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	s := &fileSink{path: path, dir: dir}
	if s.file, err = os.Create(dir.Path("output")); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	if l.Shape.Tabular() {
		s.table, err = newTable(dir.Path("spool"), l)
	} else {
		err = s.doc.begin(context.Background(), s.file, path, l.Spec, nil)
	}
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func (s *fileSink) write(_ context.Context, e entry) error {
	if s.table != nil {
		return s.table.add(e.data)
	}
	return s.doc.Write(e.data)
}

func (s *fileSink) flush(context.Context) error { return nil }

func (s *fileSink) finish(ctx context.Context, good bool) (written []string, err error) {
	if s.table != nil {
		err = s.table.writeTo(ctx, s.file, s.path)
	} else {
		err = s.doc.End()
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
