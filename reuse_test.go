package trawl_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/retry"
)

type placedTitle struct {
	Title string `extract:"title"`
	Depth int    `extract:"depth"`
}

// titlesTonight runs a job whose state is in dir: in a store or, with cached, in a cache.
func titlesTonight(t *testing.T, url, dir string, cached bool, opts trawl.Options, header http.Header) []placedTitle {
	var s components.HTTPSender = sender.HTTP(&sender.Options{Header: header})
	if cached {
		s = sender.Cache(s, dir, nil)
	} else {
		opts.Store, opts.Version = sqlite.New(filepath.Join(dir, "job")), "1"
	}
	out := new(persistence.Memory[placedTitle])
	opts.Delay, opts.IgnoreRobots, opts.Accept = trawl.None, true, true
	f := factory.New(s, parser.Links(parser.Struct[placedTitle](nil), nil), processor.Identity[placedTitle](), out)
	_, err := build(t, f, "simple", &opts).RunAndSave(t.Context(), seeds.URLs(url))
	require.NoError(t, err)
	return out.Items()
}

func TestOldPagesAreNeverPassedOffAsNew(t *testing.T) {
	english, german := http.Header{"Accept-Language": {"en"}}, http.Header{"Accept-Language": {"de"}}
	now := time.Now().UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		answer, second http.Header
		fresh, reused  bool
	}{
		"unchanged":              {answer: http.Header{"Etag": {`"1"`}, "Vary": {"Accept-Encoding"}}, second: german, reused: true},
		"the same variant":       {answer: http.Header{"Etag": {`"1"`}, "Vary": {"Accept-Language, Cookie"}}, second: english, reused: true},
		"another variant":        {answer: http.Header{"Etag": {`"1"`}, "Vary": {"accept-language"}}, second: german},
		"varies by anything":     {answer: http.Header{"Etag": {`"1"`}, "Vary": {"*"}}, second: english},
		"no-store":               {answer: http.Header{"Etag": {`"1"`}, "Cache-Control": {"private, no-store"}}, second: english},
		"changed in that second": {answer: http.Header{"Last-Modified": {now}, "Date": {now}}, second: english},
		"fresh":                  {answer: http.Header{"Etag": {`"1"`}}, second: english, fresh: true},
	} {
		for _, cached := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " cached ", cached), func(t *testing.T) {
				var sent atomic.Int32
				s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					for name, values := range c.answer {
						w.Header()[name] = values
					}
					if r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") != "" {
						w.WriteHeader(http.StatusNotModified)
						return
					}
					fmt.Fprintf(w, "<title>%d</title>", sent.Add(1))
				}))
				defer s.Close()
				dir := t.TempDir()
				titlesTonight(t, s.URL, dir, cached, trawl.Options{}, english)
				second := titlesTonight(t, s.URL, dir, cached, trawl.Options{Fresh: c.fresh}, c.second)
				assert.Equal(t, c.reused, second[0].Title == "1")
			})
		}
	}
}

func TestAnUnchangedPageHasItsNewDepth(t *testing.T) {
	var home atomic.Value
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := map[string]any{"/": home.Load(), "/a": "<title>a</title><a href=b>b</a>", "/b": "<title>b</title>"}[r.URL.Path].(string)
		w.Header().Set("Etag", fmt.Sprintf(`"%d"`, len(body)))
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(body))
	}))
	defer s.Close()
	dir := t.TempDir()
	home.Store("<title>home</title><a href=a>a</a>")
	assert.Contains(t, titlesTonight(t, s.URL, dir, false, trawl.Options{}, nil), placedTitle{"b", 2})
	home.Store("<title>home</title><a href=a>a</a><a href=b>b</a>")
	assert.Contains(t, titlesTonight(t, s.URL, dir, false, trawl.Options{}, nil), placedTitle{"b", 1})
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func TestDownloadsAreRevalidatedAndTrueToTheirNames(t *testing.T) {
	var version, bodies atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/get":
			tag := fmt.Sprintf(`"%d"`, version.Load())
			w.Header().Set("Etag", tag)
			if r.Header.Get("If-None-Match") == tag {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			bodies.Add(1)
			w.Header().Set("Content-Disposition", `attachment; filename="../Price list.ods"`)
			fmt.Fprint(w, "version ", version.Load())
		case "/once.gz":
			w.Header().Set("Content-Encoding", "gzip")
			fmt.Fprint(w, gzipped("data"))
		case "/twice.gz":
			w.Header().Set("Content-Encoding", "gzip")
			fmt.Fprint(w, gzipped(gzipped("data")))
		}
	}))
	defer s.Close()
	files := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[[]string], error) {
		return components.Parsed[[]string]{Items: [][]string{{"/get", "/once.gz", "/twice.gz"}}}, nil
	})
	download := processor.Download(t.TempDir(), func(urls []string) []string { return urls }, func(_, paths []string) []string { return paths }, nil)
	c := build(t, factory.New(sender.HTTP(nil), files, download, nil), "pool", fast())
	for _, night := range []struct{ version, bodies int32 }{{0, 1}, {0, 1}, {1, 2}} {
		version.Store(night.version)
		items, _, err := c.Run(t.Context(), seeds.URLs(s.URL))
		require.NoError(t, err)
		assert.Regexp(t, `^Price.*list-\w{16}\.ods$`, filepath.Base(items[0][0]))
		for i, want := range []string{fmt.Sprint("version ", night.version), gzipped("data"), gzipped("data")} {
			data, err := os.ReadFile(items[0][i])
			require.NoError(t, err)
			assert.Equal(t, want, string(data))
		}
		assert.Equal(t, night.bodies, bodies.Load())
	}
}

func TestCompressedDataThatEndsEarlyFailsItsPage(t *testing.T) {
	packed := gzipped(strings.Join(numbered("<li>item %d", 5000), "") + "</html>")
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		fmt.Fprint(w, packed[:len(packed)*6/10])
	}))
	defer s.Close()
	items, _, err := crawl(t, retry.Wrap(sender.HTTP(nil), retry.None()), &trawl.Options{IgnoreRobots: true}, s.URL)
	assert.Empty(t, items)
	assert.ErrorContains(t, err, "ends early")
}

func TestSecretsInQueriesStayOutOfTheReport(t *testing.T) {
	w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		switch {
		case strings.Contains(req.URL, "/gone"):
			return status(404), nil
		case strings.Contains(req.URL, "/bad"):
			return nil, fmt.Errorf("get %q: no", req.URL)
		}
		return page("/gone?page=2&access_token=SECRET", "/bad?Password=SECRET", "//b.test/?back=%2F%3Fkey%3DSECRET"), nil
	}}
	var events strings.Builder
	opts := &trawl.Options{Delay: trawl.None, Require: []string{"price"}, Observer: func(e trawl.Event) { fmt.Fprintln(&events, e.URL, e.Errors) }}
	_, report, err := crawl(t, w, opts, "https://a.test/?api_key=SECRET")
	all := fmt.Sprint(err, report.Failures, report.BrokenLinks, report.SkippedAt, report.Fields, report.FailedChecks, events.String())
	assert.NotContains(t, all, "SECRET")
	assert.Contains(t, all, "/gone?page=2&access_token=REDACTED")
}
