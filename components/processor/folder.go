package processor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/reuse"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	defaultMaxFile = 1 << 30
	maxFailed      = 4096 // URLs remembered as failed
	maxRefetches   = 3    // times that a file is fetched again because another process cleared it away
)

// A folder holds downloaded files. Each has a receipt beside it on the disk, so
// memory does not grow and a later run can ask whether the file has changed.
type folder struct {
	dir   string
	limit int64

	mu       sync.Mutex
	opened   time.Time
	run      string                     // tells the receipts of this run
	fetching map[fileName]chan struct{} // closed when the fetch ends
	failed   map[fileName]bool
}

func newFolder(dir string, opts *DownloadOptions) *folder {
	return &folder{
		dir:      dir,
		limit:    cmp.Or(cmp.Or(opts, &DownloadOptions{}).MaxSize, defaultMaxFile),
		fetching: map[fileName]chan struct{}{},
		failed:   map[fileName]bool{},
	}
}

func (f *folder) Check() error {
	if f.dir == "" {
		return errors.New("download: name a folder for the files")
	}
	if info, err := os.Stat(f.dir); err == nil && !info.IsDir() {
		return fmt.Errorf("download: %s is a file, not a folder", f.dir)
	}
	return nil
}

// partial is where files are while they arrive.
func (f *folder) partial() string { return filepath.Join(f.dir, ".trawl-partial") }

// Open makes the folder, and clears away what was long ago left half written.
func (f *folder) Open(context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.failed)
	f.opened, f.run = time.Now(), rand.Text()
	f.removePartials(f.opened.Add(-time.Hour))
	if err := os.MkdirAll(f.partial(), 0o777); err != nil {
		return fmt.Errorf("download: %w", err)
	}
	return nil
}

// Close clears away what nobody has written to during the whole run.
func (f *folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.removePartials(f.opened)
	os.Remove(f.partial()) // it stays if it is still in use
	return nil
}

// removePartials removes the partial files last written before a time. They are a killed
// run's, or else those of a stalled process, which then fetches them again.
func (f *folder) removePartials(before time.Time) {
	left, _ := os.ReadDir(f.partial())
	for _, entry := range left {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			os.Remove(filepath.Join(f.partial(), entry.Name()))
		}
	}
}

func (f *folder) getAll(ctx context.Context, urls []string) ([]string, error) {
	if crawl.Page(ctx) == nil {
		return nil, errors.New("download: files are fetched by a crawler, and none is running")
	}
	paths := make([]string, len(urls))
	for i, url := range urls {
		var err error
		if paths[i], err = f.get(ctx, strings.TrimSpace(url)); err != nil {
			err = fmt.Errorf("download %s: %w", shown(url), err)
			if ctx.Err() == nil {
				crawl.Stop(ctx, err) // the disk's fault, not the item's
			}
			return nil, err
		}
	}
	return paths, nil
}

// get returns the path of a URL's file, or "" if it cannot be got.
func (f *folder) get(ctx context.Context, url string) (string, error) {
	if url == "" {
		return "", nil
	}
	page, _ := weburl.Parse(crawl.Page(ctx).URL) // without it, an absolute URL still resolves
	u, err := page.Resolve(url)
	if err != nil {
		crawl.DownloadFailed(ctx, shown(url), err)
		return "", nil
	}
	name := nameOf(u)
	release, failed, err := f.claim(ctx, name)
	if failed || err != nil {
		return "", err
	}
	defer func() { release(failed) }()
	held := f.readReceipt(name)
	if held.Run == f.run && held.File != "" {
		return filepath.Join(f.dir, held.File), nil
	}
	path, err := f.fetch(ctx, u, held)
	for try := 0; try < maxRefetches && errors.Is(err, os.ErrNotExist); try++ {
		path, err = f.fetch(ctx, u, held)
	}
	failed = path == "" && err == nil
	return path, err
}

// claim waits until no other worker is fetching name. Unless that has failed
// already, the caller must then release it.
func (f *folder) claim(ctx context.Context, name fileName) (release func(failed bool), failed bool, err error) {
	f.mu.Lock()
	for done := f.fetching[name]; done != nil; done = f.fetching[name] {
		f.mu.Unlock()
		// The other fetch needs a worker to go on, so none may be held meanwhile.
		crawl.Idle(ctx)
		select {
		case <-done:
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		}
		f.mu.Lock()
	}
	defer f.mu.Unlock()
	if f.failed[name] {
		return nil, true, nil
	}
	f.fetching[name] = make(chan struct{})
	return func(failed bool) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if failed {
			if len(f.failed) >= maxFailed {
				clear(f.failed)
			}
			f.failed[name] = true
		}
		close(f.fetching[name])
		delete(f.fetching, name)
	}, false, nil
}

// fetch saves a URL's file, unless the server confirms the one that is held. It
// reports a failure to the crawl, and then returns "".
func (f *folder) fetch(ctx context.Context, u weburl.URL, held receipt) (string, error) {
	url := u.String()
	if err := os.MkdirAll(f.partial(), 0o777); err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(f.partial(), rand.Text()))
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	if crawl.Fresh(ctx) {
		held = receipt{}
	}
	got, err := crawl.FetchToFile(ctx, &components.Request{URL: url, Header: held.Validators.Header()}, file, f.limit)
	if err != nil {
		return "", err
	}
	if resp := got.Response; resp != nil && resp.StatusCode == http.StatusNotModified && held.File != "" {
		if !reuse.Confirms(resp, held.Variant) {
			return f.fetch(ctx, u, receipt{})
		}
		return filepath.Join(f.dir, held.File), f.writeReceipt(nameOf(u), held)
	}
	if got.Failure != nil {
		crawl.DownloadFailed(ctx, shown(url), got.Failure)
		return "", nil
	}
	name, err := nameOf(u).complete(got.Response.Header, file)
	if err != nil {
		crawl.DownloadFailed(ctx, shown(url), err)
		return "", nil
	}
	// The item that names the file may be committed at once, so the file must
	// survive whatever that commit survives.
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return "", err
	}
	path := filepath.Join(f.dir, name)
	if err := os.Rename(file.Name(), path); err != nil {
		return "", err
	}
	return path, f.writeReceipt(nameOf(u), receipt{File: name, Validators: reuse.ValidatorsOf(got.Response), Variant: got.Response.Variant})
}

// shown is a URL for a message; a data: URL may be a whole picture.
func shown(url string) string { return fmt.Sprintf("%.2000s", weburl.Redact(url)) }
