package persistence

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/persistence/internal/stage"
)

// A fileSink writes one file in a hidden folder, and puts it in place at the end.
type fileSink struct {
	path string
	dir  *stage.Dir
	file *os.File
	out  *singleWriter
}

func openFile(path string, format schema) (sink, error) {
	dir, err := stage.New(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	file, err := os.Create(dir.Path("output"))
	if err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	s := &fileSink{path: path, dir: dir, file: file, out: newSingleWriter(file, path, format)}
	if format.shape == TypedTable || format.shape == Table && !format.fixed {
		if err := s.out.keepRows(dir.Path("spool")); err != nil {
			return nil, errors.Join(err, s.release())
		}
	}
	return s, nil
}

func (s *fileSink) write(ctx context.Context, entries iter.Seq[entry]) error {
	return s.out.write(ctx, entries)
}

func (s *fileSink) finish(ctx context.Context, good bool) (written []string, err error) {
	if s.out.fromSpool {
		_, err = s.file.Seek(0, io.SeekStart)
		if err := errors.Join(err, s.file.Truncate(0)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(s.out.end(ctx), s.file.Sync(), s.file.Close()); err != nil {
		return nil, err
	}
	return publishOne(s.file.Name(), s.path, good)
}

func (s *fileSink) release() error {
	_ = s.file.Close() // finish has closed any file that is kept
	return errors.Join(s.out.spool.close(), s.dir.Remove())
}
