package processor_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/retry"
)

// A host answers most paths with a file that holds the path and the query.
type host struct {
	URL  string
	mu   sync.Mutex
	hits map[string]int
}

func serve(t *testing.T) *host {
	h := &host{hits: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.hits[r.URL.Path]++
		nth := h.hits[r.URL.Path]
		h.mu.Unlock()
		w.Header().Set("Content-Type", "image/png")
		switch path := r.URL.Path; {
		case path == "/robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /private")
		case path == "/gone.png":
			http.NotFound(w, r)
		case path == "/moved.png":
			http.Redirect(w, r, "/here.png", http.StatusFound)
		case path == "/login.pdf":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<html>Sign in")
		case path == "/big.png":
			fmt.Fprint(w, strings.Repeat("x", 3000))
		case path == "/cut.png" && nth == 1:
			w.Header().Set("Content-Length", "500")
			fmt.Fprint(w, strings.Repeat("x", 100))
		case path != "/empty.png":
			fmt.Fprint(w, r.URL.RequestURI())
		}
	}))
	t.Cleanup(server.Close)
	h.URL = server.URL
	return h
}

// run crawls the pages, each of which yields the item.
func run[T any](t *testing.T, send components.HTTPSender, pages string, item T, p components.DataProcessor[T, T]) ([]T, *trawl.Report) {
	t.Helper()
	parse := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[T], error) {
		return components.Parsed[T]{Items: []T{item}}, nil
	})
	if send == nil {
		send = retry.Wrap(sender.HTTP(&sender.Options{MaxBody: 1000}), retry.Constant(2, time.Millisecond))
	}
	c, err := factory.New(send, parse, p, nil).Pool(&trawl.Options{Delay: trawl.None, Concurrency: 4})
	require.NoError(t, err)
	items, report, _ := c.Run(t.Context(), seeds.Glob(pages))
	return items, report
}

// paths downloads items that are lists of URLs, and makes them lists of paths.
func paths(dir string, opts *processor.DownloadOptions) components.DataProcessor[[]string, []string] {
	return processor.Download(dir, func(urls []string) []string { return urls }, func(_, paths []string) []string { return paths }, opts)
}

func content(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestFilesArriveWholeUnderSafeDistinctNames(t *testing.T) {
	h, dir := serve(t), t.TempDir()
	cases := []struct{ url, name, content string }{
		{"a.png", `a-\w{16}\.png`, "/shop/a.png"},
		{"/A.PNG", `A-\w{16}\.png`, "/A.PNG"},
		{"/a.png?size=2", `a-\w{16}\.png`, "/a.png?size=2"},
		{"/get.php?id=7", `get-\w{16}\.png`, "/get.php?id=7"},
		{"/src.tar.gz", `src-\w{16}\.tar\.gz`, "/src.tar.gz"},
		{"/..%2F..%5Ccon%00.png", `[^./\\\x00][^/\\\x00]*\.png`, "/..%2F..%5Ccon%00.png"},
		{"/" + strings.Repeat("n", 400), `n{40}-\w{16}\.png`, "/" + strings.Repeat("n", 400)},
		{"/moved.png", `moved-\w{16}\.png`, "/here.png"},
		{"/cut.png", `cut-\w{16}\.png`, "/cut.png"},
		{"/big.png", `big-\w{16}\.png`, strings.Repeat("x", 3000)},
		{serve(t).URL + "/empty.png", `empty-\w{16}\.png`, ""},
	}
	var urls []string
	for _, c := range cases {
		urls = append(urls, c.url)
	}
	items, report := run(t, nil, h.URL+"/shop/page", urls, paths(dir, nil))
	require.Empty(t, report.Failures)
	for i, path := range items[0] {
		assert.Equal(t, dir, filepath.Dir(path))
		assert.Regexp(t, "^"+cases[i].name+"$", filepath.Base(path))
		assert.Equal(t, cases[i].content, content(t, path))
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, len(cases)+1, "and the receipts")
}

func TestEachRunAsksForAFileOnce(t *testing.T) {
	h, dir := serve(t), t.TempDir()
	urls := []string{h.URL + "/logo.png", h.URL + "/untyped", h.URL + "/gone.png"}
	first, _ := run(t, nil, h.URL+"/page/[1-30]", urls, paths(dir, nil))
	require.Len(t, first, 30)
	clear(h.hits)
	second, _ := run(t, nil, h.URL, urls, paths(dir, nil))
	for _, item := range first {
		assert.Equal(t, second[0], item)
	}
	assert.Equal(t, map[string]int{"/robots.txt": 1, "/": 1, "/gone.png": 1, "/logo.png": 1, "/untyped": 1}, h.hits)
}

func TestWorkersShareOneFetchAndIdleMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := componenttest.NewSender().
			On("https://a.test/logo.png", componenttest.Answer{Body: "logo", Delay: time.Second}).
			On("https://a.test/gone.png", componenttest.Answer{Err: io.ErrUnexpectedEOF, Delay: time.Second}).
			On("https://a.test/late.png", componenttest.Answer{Delay: time.Second})
		fake := componenttest.NewCrawl(site).SetPage(componenttest.Response("https://a.test/", ""))
		p := paths(t.TempDir(), nil)
		var workers sync.WaitGroup
		for range 8 {
			workers.Go(func() {
				got, err := p.Process(fake.Context(t.Context()), []string{"logo.png", "gone.png"})
				if assert.NoError(t, err) {
					assert.FileExists(t, got[0])
					assert.Empty(t, got[1])
				}
			})
		}
		workers.Wait()
		assert.Len(t, site.Requests(), 2)
		assert.Equal(t, map[string]error{"https://a.test/gone.png": io.ErrUnexpectedEOF}, fake.FailedDownloads())
		assert.GreaterOrEqual(t, fake.Idles(), 7)

		ctx, cancel := context.WithTimeout(fake.Context(t.Context()), time.Millisecond)
		defer cancel()
		_, err := p.Process(ctx, []string{"late.png"})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestAFailedDownloadKeepsItsItem(t *testing.T) {
	h, dir := serve(t), t.TempDir()
	urls := []string{"/gone.png", "/big.png", "/private.png", "/login.pdf", "data:image/png;base64,AA", ""}
	items, report := run(t, nil, h.URL, urls, paths(dir, &processor.DownloadOptions{MaxSize: 2999}))
	assert.Equal(t, [][]string{make([]string, len(urls))}, items)
	require.Len(t, report.Failures, 5)
	for i, want := range []string{"404", "limit of 2999 bytes", "robots.txt", "a web page in place", "not an http"} {
		assert.ErrorContains(t, report.Failures[i], want)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestDownloadFieldWithASenderThatKnowsNoSinks(t *testing.T) {
	send := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		return &components.Response{StatusCode: http.StatusOK, Body: []byte(req.URL)}, nil
	})
	dir := t.TempDir()
	record := components.Record{{Name: "one", Value: "1.png"}, {Name: "many", Value: []any{nil, "2.png"}}, {Name: "none"}}
	p := processor.Chain(processor.DownloadField("one", dir, nil),
		processor.Chain(processor.DownloadField("many", dir, nil), processor.DownloadField("none", dir, nil)))
	items, _ := run(t, send, "https://a.test/", record, p)
	require.Len(t, items, 1)
	got := items[0]
	assert.Equal(t, record, got[:3])
	assert.Equal(t, "https://a.test/1.png", content(t, got.Get("one_path").(string)))
	assert.Nil(t, got.Get("many_path").([]any)[0])
	assert.Equal(t, "https://a.test/2.png", content(t, got.Get("many_path").([]any)[1].(string)))
	assert.Equal(t, components.Field{Name: "none_path", Kind: components.Text}, got[5])
}

func TestAFolderThatCannotBeWrittenStopsTheCrawl(t *testing.T) {
	h, dir := serve(t), filepath.Join(t.TempDir(), "files")
	spoil := components.ProcessFunc(func(_ context.Context, urls []string) ([]string, error) {
		assert.NoError(t, os.RemoveAll(dir))
		return urls, os.WriteFile(dir, nil, 0o600)
	})
	parse := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[[]string], error) {
		return components.Parsed[[]string]{Items: [][]string{{"a.png"}}}, nil
	})
	c, err := factory.New(sender.HTTP(nil), parse, processor.Chain(spoil, paths(dir, nil)), nil).Pool(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	_, report, err := c.Run(t.Context(), seeds.URLs(h.URL))
	require.ErrorContains(t, err, "download a.png")
	assert.Equal(t, 1, report.Queued, "the page is left for a resume")
	assert.ErrorContains(t, paths(dir, nil).(interface{ Check() error }).Check(), "is a file, not a folder")
}

func TestARunClearsAwayWhatAKilledOneLeft(t *testing.T) {
	h, dir := serve(t), t.TempDir()
	partial := filepath.Join(dir, ".trawl-partial")
	require.NoError(t, os.Mkdir(partial, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(partial, "half"), []byte("ha"), 0o600))
	require.NoError(t, os.Chtimes(filepath.Join(partial, "half"), time.Time{}, time.Now().Add(-time.Second)))
	items, _ := run(t, nil, h.URL, []string{"/a.png"}, paths(dir, nil))
	assert.FileExists(t, items[0][0])
	assert.NoDirExists(t, partial)
}

func TestAFileThatAnotherRunClearsAwayIsFetchedAgain(t *testing.T) {
	dir := t.TempDir()
	var once sync.Once
	send := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		if strings.HasSuffix(req.URL, ".png") {
			once.Do(func() { _ = os.RemoveAll(filepath.Join(dir, ".trawl-partial")) }) // Windows keeps an open file
		}
		return &components.Response{StatusCode: http.StatusOK, Body: []byte("whole")}, nil
	})
	items, _ := run(t, send, "https://a.test/", []string{"a.png"}, paths(dir, nil))
	require.Len(t, items, 1)
	assert.Equal(t, "whole", content(t, items[0][0]))
}
