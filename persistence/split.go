package persistence

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// FilesOptions adjust [Files].
type FilesOptions struct {
	// Batch is how many items a file named by {batch} holds: 10,000 when zero.
	Batch int
}

// Files writes a format to many files, named by a template such as
// "out/{site}.csv". Its placeholders are:
//
//	{site}   the item's field "site", or else its seed's host
//	{path}   the path of the item's field "url", or else of its page
//	{batch}  00001, 00002 and so on, as each file fills up
//	{NAME}   the item's field of that name
//
// Folders are made as needed, and no name leaves the one that precedes the
// first placeholder. If that one is called NAME.zip, it is an archive.
func Files[U any](template string, format Format, opts *FilesOptions) *Output[U] {
	batch := 10_000
	if opts != nil {
		batch = cmp.Or(opts.Batch, batch)
	}
	t, err := parseTemplate(template)
	o := newOutput[U](template, format)
	o.check = func() error {
		if err != nil {
			return err
		}
		return errors.Join(t.checkFields(row.Fields[U]()), t.checkRoot())
	}
	o.open = func() (sink, error) { return openSplit(t, batch, o.schema) }
	return o
}

func (t *template) checkRoot() error {
	if t.archive {
		return stage.Check(t.root)
	}
	info, err := os.Stat(t.root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is not a folder", t.root)
	}
	return err
}

// A splitSink builds a tree of files in a hidden folder, and moves them into place
// at the end. Pages are written as they come; other files wait in the spool.
type splitSink struct {
	*template
	batch int // negative for no limit
	dir   *stage.Dir
	tree  string
	spool *spool
	doc   document

	series   map[seriesKey]*series
	order    []*series
	limit    int             // the most series to keep in memory
	overflow *overflow       // the rows of the rest; nil until there are any
	gone     map[string]bool // files that held items which are gone
	created  int             // files so far
}

type seriesKey struct{ stem, page string }

// A series is the files whose names differ only in their batch.
type series struct {
	seriesKey
	items   int
	buckets []*bucket
}

func openSplit(t *template, batch int, format schema) (sink, error) {
	parent := t.root
	if t.archive {
		parent = filepath.Dir(t.root)
	} else if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	dir, err := stage.New(parent, filepath.Base(t.root)+"/"+t.pattern)
	if err != nil {
		return nil, err
	}
	if !t.has("batch") {
		batch = -1
	}
	s := &splitSink{template: t, batch: batch, limit: maxSeries, dir: dir, tree: dir.Path("tree"), series: map[seriesKey]*series{}, gone: map[string]bool{}}
	if len(t.parts) == 3 && t.has("batch") { // its old batches go even if no item comes
		s.seriesOf(seriesKey{stem: t.sanitize(t.parts[0] + batchMark + t.parts[2])})
	}
	if err = os.Mkdir(s.tree, 0o777); err == nil {
		s.spool, err = newSpool(dir.Path("spool"), format)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	return s, nil
}

func (s *splitSink) write(ctx context.Context, entries iter.Seq[entry]) error {
	for e := range entries {
		if err := s.writeEntry(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *splitSink) writeEntry(ctx context.Context, e entry) error {
	stem, page, err := s.render(ctx, e)
	if err != nil {
		return err
	}
	if s.spool.format.shape == Page && !s.has("batch") {
		return s.create(stem, page, func(w io.Writer, name string) error {
			if err := s.doc.begin(ctx, w, name, s.spool.format, nil); err != nil {
				return err
			}
			return cmp.Or(s.doc.write(e.data), s.doc.end())
		})
	}
	key := seriesKey{stem: stem}
	if s.has("path") {
		key.page = page
	}
	// A series of batches never overflows, since dropOldBatches needs them all.
	if len(s.order) < s.limit || s.series[key] != nil || s.has("batch") {
		return s.add(key, e.data)
	}
	if s.overflow == nil {
		if s.overflow, err = newOverflow(s.dir.Path("overflow")); err != nil {
			return err
		}
	}
	return s.overflow.add(key, e.data)
}

func (s *splitSink) add(key seriesKey, r components.Record) error {
	files := s.seriesOf(key)
	if files.items == 0 || s.batch > 0 && files.items%s.batch == 0 {
		files.buckets = append(files.buckets, s.spool.newBucket())
	}
	files.items++
	return s.spool.add(files.buckets[len(files.buckets)-1], r)
}

func (s *splitSink) seriesOf(key seriesKey) *series {
	files := s.series[key]
	if files == nil {
		files = &series{seriesKey: key}
		s.series[key], s.order = files, append(s.order, files)
	}
	return files
}

// create makes a file in the tree. The file system itself says whether the
// name is taken, so its own rules for letter case apply.
func (s *splitSink) create(stem, page string, fill func(w io.Writer, name string) error) error {
	stem = filepath.Join(s.tree, stem)
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return err
	}
	s.created++
	for try, suffix := 0, ""; ; try++ {
		f, err := os.OpenFile(stem+suffix+s.ext, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return errors.Join(fill(f, filepath.Base(f.Name())), f.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		suffix = fmt.Sprintf("~%08x", crc32.ChecksumIEEE([]byte(page)))
		if try > 0 {
			suffix += fmt.Sprintf("-%d", s.created+try-1)
		}
	}
}

func numbered(stem string, batch int) string {
	return strings.ReplaceAll(stem, batchMark, fmt.Sprintf("%05d", batch))
}

func (s *splitSink) writeSeries(ctx context.Context) error {
	for _, files := range s.order {
		for i, b := range files.buckets {
			err := s.create(numbered(files.stem, i+1), files.page, func(w io.Writer, name string) error {
				return s.spool.writeTo(ctx, b, &s.doc, w, name)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *splitSink) finish(ctx context.Context, good bool) ([]string, error) {
	err := s.writeSeries(ctx)
	for i := 0; s.overflow != nil && i < overflowBuckets && err == nil; i++ {
		s.series, s.order = map[seriesKey]*series{}, nil
		if err = s.overflow.each(i, s.add); err == nil {
			err = s.writeSeries(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.archive {
		return s.zipTree(good)
	}
	s.warnOfGone(ctx)
	if err := s.moveTree(good); err != nil {
		return nil, err
	}
	s.dropOldBatches(good)
	if !good {
		return []string{filepath.Join(s.root, partialName(s.pattern))}, nil
	}
	return []string{s.root}, nil
}

func (s *splitSink) zipTree(good bool) ([]string, error) {
	f, err := os.Create(s.dir.Path("archive"))
	if err != nil {
		return nil, err
	}
	archive := zip.NewWriter(f)
	if err := cmp.Or(archive.AddFS(os.DirFS(s.tree)), archive.Close(), f.Sync(), f.Close()); err != nil {
		return nil, err
	}
	return publishOne(f.Name(), s.root, good)
}

// moveTree first does all that can run out of room, and only then replaces files.
// A new folder is moved whole.
func (s *splitSink) moveTree(good bool) error {
	isNew := func(folder string) bool {
		_, err := os.Lstat(folder)
		return good && errors.Is(err, fs.ErrNotExist)
	}
	folders := map[string]bool{}
	err := s.walk(func(_, final string, isDir bool) error {
		if !isDir {
			return nil
		}
		folders[filepath.Dir(final)] = true
		if isNew(final) {
			return fs.SkipDir
		}
		return os.MkdirAll(final, 0o777)
	})
	if err := cmp.Or(err, stage.SyncTree(s.tree, s.created)); err != nil {
		return err
	}
	var failed error // one file that cannot be replaced must not cost the rest
	err = s.walk(func(staged, final string, isDir bool) error {
		switch {
		case !isDir:
			folder, _, err := publish(staged, final, good)
			folders[folder], failed = true, cmp.Or(failed, err)
		case isNew(final) && os.Rename(staged, final) == nil:
			return fs.SkipDir
		default: // a link may lead to another file system
			failed = cmp.Or(failed, os.MkdirAll(final, 0o777))
		}
		return nil
	})
	for folder := range folders {
		stage.SyncDir(folder)
	}
	return cmp.Or(failed, err)
}

func (s *splitSink) walk(visit func(staged, final string, isDir bool) error) error {
	return filepath.WalkDir(s.tree, func(staged string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return visit(staged, filepath.Join(s.root, strings.TrimPrefix(staged, s.tree)), d.IsDir())
	})
}

// laterBatches returns, for each series, the names after its last file's.
func (s *splitSink) laterBatches() (all []iter.Seq[string]) {
	if !s.has("batch") || s.archive {
		return nil
	}
	for _, files := range s.order {
		stem, last := files.stem+s.ext, len(files.buckets)
		all = append(all, func(yield func(string) bool) {
			for n := last + 1; ; n++ {
				if !yield(numbered(stem, n)) {
					return
				}
			}
		})
	}
	return all
}

// dropOldBatches removes the higher batches that a longer run left, since a
// reader of all the files would otherwise get items twice.
func (s *splitSink) dropOldBatches(good bool) {
	for _, names := range s.laterBatches() {
		for name := range names {
			old := filepath.Join(s.root, name)
			removedPartial := os.Remove(partialName(old)) == nil
			removedWhole := good && os.Remove(old) == nil
			if !removedPartial && !removedWhole {
				break
			}
		}
	}
}

func (s *splitSink) release() error {
	return errors.Join(s.spool.close(), s.overflow.close(), s.dir.Remove())
}
