package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/persistence/internal/encode"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// A fileSink writes one file out of sight, and puts it in place at the end.
type fileSink struct {
	path  string
	dir   *stage.Dir
	file  *os.File
	table *table // for a tabular format
	doc   document
	layout
}

func openFile(path string, l layout) (sink, error) {
	dir, err := stage.New(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	s := &fileSink{path: path, dir: dir, layout: l}
	if s.file, err = os.Create(dir.Path("output")); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	if l.Shape >= encode.Table {
		s.table, err = newTable(dir.Path("spool"), l)
	} else {
		err = s.doc.begin(context.Background(), s.file, path, l.Format, nil)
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

// publish puts a staged file at path if it is good, and else under the partial
// name. It returns the folder to sync, and the name used, if any.
func publish(staged, path string, good bool) (folder, name string, err error) {
	if good {
		if folder, err = stage.Publish(staged, path, path); err == nil {
			_ = os.Remove(partialName(path)) // the output is in place whether or not this works
			return folder, path, nil
		}
		// Spare the crawl: a spreadsheet may just have the old file open.
	}
	name = partialName(path)
	folder, partialErr := stage.Publish(staged, name, path)
	switch {
	case partialErr != nil:
		return "", "", cmp.Or(err, partialErr)
	case err != nil:
		err = fmt.Errorf("%w; the items are in %s", err, name)
	}
	return folder, name, err
}

func publishOne(staged, path string, good bool) (written []string, err error) {
	folder, name, err := publish(staged, path, good)
	if name == "" {
		return nil, err
	}
	stage.SyncDir(folder)
	return []string{name}, err
}
