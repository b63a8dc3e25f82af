package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/golden"
)

// ErrMismatch is in the chain of the error of [Job.Replay] when the items are
// not the recorded ones. The error's text then has a diff.
var ErrMismatch = golden.ErrMismatch

// What a folder of fixtures holds.
const (
	manifestFile   = "fixtures.json"
	itemsFile      = "items.json"
	pagesFolder    = "pages"
	fixturesFormat = 1
)

type manifest struct {
	Format int `json:"trawl_fixtures"`
	Pages  int `json:"pages"` // the limit that they were recorded with
}

func readManifest(dir string) (m manifest, err error) {
	path := filepath.Join(dir, manifestFile)
	data, err := os.ReadFile(path)
	if err == nil && (json.Unmarshal(data, &m) != nil || m.Format != fixturesFormat || m.Pages < 1) {
		err = fmt.Errorf("%s is not a list of fixtures of format %d; record them in another folder", path, fixturesFormat)
	}
	return m, err
}

// Record fetches a sample of the job's pages, and keeps them and their items in
// dir for [Job.Replay]. The sample has at most so many pages; 0 means as many
// as last time, or else 8 and 4 more for each route. The report warns of any
// route that it misses.
//
// Earlier fixtures are replaced, and only by a sample with items and no
// failure. The job's outputs, downloads, cache, archive and store are left alone.
func (j *Job) Record(ctx context.Context, dir string, pages int, opts *Options) (*trawl.Report, error) {
	m, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
		for _, name := range []string{itemsFile, pagesFolder} {
			if _, absent := os.Lstat(filepath.Join(dir, name)); absent == nil {
				err = fmt.Errorf("%s was not recorded as a fixture, and would be replaced; name another folder", filepath.Join(dir, name))
			}
		}
	}
	if err != nil {
		return &trawl.Report{}, err
	}
	m = manifest{fixturesFormat, cmp.Or(max(pages, 0), m.Pages, 8+4*len(j.Routes))}

	draft := filepath.Join(dir, ".recording")
	if err := os.RemoveAll(draft); err != nil { // one that was killed
		return &trawl.Report{}, err
	}
	defer os.RemoveAll(draft)
	live := *j
	live.Cache, live.Offline, live.Archive = "", false, ""
	_, report, err := j.sample(ctx, sender.Cache(live.sender(), draft, nil), m.Pages, opts)
	if err != nil {
		return report, err
	}
	if report.Items == 0 {
		return report, fmt.Errorf("the first %d pages have no items, so there would be nothing to check", report.Done)
	}
	// The items are those of a replay, whose times are the stored ones.
	items, replayed, err := j.sample(ctx, sender.Cache(nil, draft, &sender.CacheOptions{Offline: true}), m.Pages, nil)
	if err != nil {
		return replayed, err
	}
	return report, m.install(dir, draft, items)
}

func (m manifest) install(dir, draft string, items []record) error {
	pages := filepath.Join(dir, pagesFolder)
	text, _ := json.Marshal(m) // two numbers
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, manifestFile), append(text, '\n'), 0o666),
		os.WriteFile(filepath.Join(draft, ".gitattributes"), []byte("*.http -text\n"), 0o666),
	); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(pages), os.Rename(draft, pages), golden.Write(filepath.Join(dir, itemsFile), items))
}

// Replay runs the job on the pages that [Job.Record] kept in dir, and compares
// its items with the recorded ones. It makes no request and writes nothing. A
// page that has no fixture fails, with [sender.ErrNotCached].
func (j *Job) Replay(ctx context.Context, dir string, opts *Options) (*trawl.Report, error) {
	m, err := readManifest(dir)
	if err != nil {
		return &trawl.Report{}, err
	}
	offline := sender.Cache(nil, filepath.Join(dir, pagesFolder), &sender.CacheOptions{Offline: true})
	items, report, err := j.sample(ctx, offline, m.Pages, opts)
	if report.Began.IsZero() || ctx.Err() != nil {
		return report, err
	}
	return report, errors.Join(err, golden.Check(filepath.Join(dir, itemsFile), items))
}

// sample crawls a few of the job's pages, one at a time.
func (j *Job) sample(ctx context.Context, cache *sender.CacheSender, pages int, opts *Options) ([]record, *trawl.Report, error) {
	opts = cmp.Or(opts, &Options{})
	if j.streamed() {
		return nil, &trawl.Report{}, errors.New("the job reads its URLs from a stream, which cannot be replayed; give it a file")
	}
	few := *j
	few.Download, few.State, few.MaxPages, few.MaxTime = nil, State{}, pages, 0
	few.Checks = Checks{Require: slices.DeleteFunc(slices.Clone(j.Require), func(name string) bool {
		return slices.ContainsFunc(j.Download, func(d Download) bool { return name == d.Field+"_path" })
	})}
	options := few.options()
	options.Logger, options.Observer = opts.Logger, opts.Observer

	s := newSampler(j.router())
	seeds, badSeeds := j.seeds()
	c, badWiring := few.factory(cache, nil, s.watch).Simple(options)
	if err := errors.Join(badSeeds, j.checkNames(), badWiring); err != nil {
		return nil, &trawl.Report{}, err
	}
	items, report, err := c.Run(ctx, s.seeds(seeds))
	report.Warnings = append(report.Warnings, s.missed()...)
	return items, report, err
}
