package persistence

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/trawl/trawl/persistence/internal/stage"
)

// A streamSink writes to something that cannot be taken back.
type streamSink struct {
	out    *singleWriter
	device *os.File   // the stream, if it is ours to close
	dir    *stage.Dir // for the spool of a format that cannot stream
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
	s = &streamSink{out: newSingleWriter(w, name, format)}
	if format.shape == TypedTable {
		if s.dir, err = stage.New(os.TempDir(), "stream"); err != nil {
			return nil, err
		}
		if err := s.out.keepRows(s.dir.Path("spool")); err != nil {
			return nil, errors.Join(err, s.release())
		}
	}
	return s, nil
}

func (s *streamSink) write(ctx context.Context, entries iter.Seq[entry]) error {
	if err := s.out.write(ctx, entries); err != nil || !s.out.doc.begun() {
		return err
	}
	return s.out.doc.buf.Flush()
}

func (s *streamSink) finish(ctx context.Context, _ bool) ([]string, error) {
	return nil, s.out.end(ctx)
}

func (s *streamSink) release() error {
	err := s.out.spool.close()
	if s.dir != nil {
		err = errors.Join(err, s.dir.Remove())
	}
	if s.device != nil {
		err = errors.Join(err, s.device.Close())
	}
	return err
}
