package seeds_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

// A site serves fixed files, and a page at every path under /p/. In a file,
// SELF is the site's URL; "-> X" redirects, and "coded X" is sent as gzip-coded.
type site struct {
	URL  string
	mu   sync.Mutex
	hits map[string]int
	auth map[string]string
}

func serve(t *testing.T, files map[string]string) *site {
	s := &site{hits: map[string]int{}, auth: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.auth[r.URL.Path] = r.Header.Get("Authorization")
		s.mu.Unlock()
		body, ok := files[r.URL.Path]
		if !ok {
			body, ok = files["*"]
		}
		body = strings.ReplaceAll(body, "SELF", "http://"+r.Host)
		w.Header().Set("Content-Type", "text/html")
		if to, moved := strings.CutPrefix(body, "-> "); moved {
			http.Redirect(w, r, strings.ReplaceAll(to, "/*", r.URL.Path), http.StatusFound)
			return
		}
		body, coded := strings.CutPrefix(body, "coded ")
		if coded {
			w.Header().Set("Content-Encoding", "gzip")
		}
		if !ok && !strings.HasPrefix(r.URL.Path, "/p/") {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func listing(root, entry string, locs ...string) string {
	text := "<" + root + ">"
	for _, loc := range locs {
		text += fmt.Sprintf("<%s><loc>%s</loc></%[1]s>", entry, loc)
	}
	return text + "</" + root + ">"
}

func urlset(locs ...string) string { return listing("urlset", "url", locs...) }
func index(locs ...string) string  { return listing("sitemapindex", "sitemap", locs...) }

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, text)
	w.Close()
	return b.String()
}

// crawlPaths returns the path of each page, followed by its "tag" variable.
func crawlPaths(t *testing.T, sites components.Seeds, opts *seeds.SitemapOptions) ([]string, *trawl.Report) {
	t.Helper()
	return crawlWith(t, sender.HTTP(&sender.Options{MaxBody: 4096}), sites, opts)
}

func crawlWith(t *testing.T, send components.HTTPSender, sites components.Seeds, opts *seeds.SitemapOptions) ([]string, *trawl.Report) {
	t.Helper()
	parse := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{"/" + strings.SplitN(resp.URL, "/", 4)[3] + resp.Request.Vars["tag"]}}, nil
	})
	c, err := factory.New(send, parse, processor.Identity[string](), nil).Executor(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	paths, report, err := c.Run(t.Context(), seeds.Sitemaps(sites, opts))
	if len(report.Failures) == 0 {
		require.NoError(t, err)
	}
	return paths, report
}

func TestSitemapsAreFound(t *testing.T) {
	two := urlset("SELF/p/1", "/p/2")
	relative := urlset("/p/1", "/p/2")
	for name, c := range map[string]struct {
		seed  string
		files map[string]string
	}{
		"at the usual path":  {"", map[string]string{"/sitemap.xml": two}},
		"from a page":        {"/shop/", map[string]string{"/shop/": "<html>", "/sitemap.xml": two}},
		"by its own URL":     {"/map.php", map[string]string{"/map.php": "\ufeff\n\n<?xml version=\"1.0\"?>" + two}},
		"as text, by robots": {"/", map[string]string{"/robots.txt": "Sitemap: SELF/urls.txt", "/urls.txt": "SELF/p/1\r\n\r\nSELF/p/2"}},
		"over the body cap":  {"", map[string]string{"/sitemap.xml": strings.Repeat(" ", 5000) + two}},
		"gzip file":          {"/m.xml.gz", map[string]string{"/m.xml.gz": packed(relative)}},
		"gzip coding":        {"/m.xml.gz", map[string]string{"/m.xml.gz": "coded " + packed(relative)}},
		"gzip twice":         {"/m.xml.gz", map[string]string{"/m.xml.gz": "coded " + packed(packed(relative))}},
		"gzip in name only":  {"/m.xml.gz", map[string]string{"/m.xml.gz": two}},
	} {
		t.Run(name, func(t *testing.T) {
			paths, report := crawlPaths(t, seeds.URLs(serve(t, c.files).URL+c.seed), nil)
			assert.Equal(t, []string{"/p/1", "/p/2"}, paths)
			assert.Empty(t, report.Failures)
		})
	}
}

func TestASitemapsFolderIsNoMeasureOfScope(t *testing.T) {
	s := serve(t, map[string]string{"/maps/all.xml": urlset("/p/1", "/maps/city"), "/maps/city": "<html>"})
	parse := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{resp.URL}}, nil
	})
	for _, scope := range []string{"auto", "directory1"} {
		c, err := factory.New(sender.HTTP(nil), parse, processor.Identity[string](), nil).Executor(&trawl.Options{Delay: trawl.None, Scope: scope})
		require.NoError(t, err)
		got, _, err := c.Run(t.Context(), seeds.Sitemaps(seeds.URLs(strings.Replace(s.URL, "//", "//me:secret@", 1)+"/maps/all.xml"), nil))
		require.NoError(t, err)
		assert.Equal(t, []string{s.URL + "/p/1", s.URL + "/maps/city"}, got)
		assert.NotEmpty(t, s.auth["/p/1"])
	}
}

func TestASiteWhoseHomePageAloneRedirectsHasMoved(t *testing.T) {
	moved, other := serve(t, map[string]string{"/": "<html>"}), serve(t, nil)
	old := serve(t, map[string]string{"/": "-> " + moved.URL, "/sitemap.xml": urlset(other.URL+"/p/0", moved.URL+"/p/1", "/p/2")})
	paths, _ := crawlPaths(t, seeds.URLs(strings.Replace(old.URL, "//", "//me:secret@", 1)), nil)
	assert.Equal(t, []string{"/p/1", "/p/2"}, paths)
	assert.Equal(t, 1, old.hits["/"])
	assert.Empty(t, moved.auth["/p/1"])
}

func TestIndexCyclesEndAndBadChildrenCostOnlyThemselves(t *testing.T) {
	s := serve(t, map[string]string{
		"/sitemap.xml": index("/sitemap.xml", "/back.xml", "/empty.xml", "/gone.xml.gz", "/nested.xml"),
		"/back.xml":    "-> /sitemap.xml",
		"/empty.xml":   "",
		"/nested.xml":  index("/pages.xml", "/pages.xml"),
		"/pages.xml":   urlset("/p/1", "/p/2", "/p/3"),
	})
	paths, report := crawlPaths(t, seeds.URLs(s.URL), nil)
	assert.Equal(t, []string{"/p/1", "/p/2", "/p/3"}, paths)
	assert.Equal(t, 1, s.hits["/pages.xml"])
	assert.Contains(t, report.Warnings, "sitemap "+s.URL+"/empty.xml is empty")
	require.Len(t, report.Failures, 1)
	assert.Equal(t, s.URL+"/gone.xml.gz", report.Failures[0].URL)
	assert.ErrorContains(t, report.Failures[0], "404")
}

func TestASiteWithNoUsableSitemapFailsAlone(t *testing.T) {
	none := serve(t, nil)
	soft := serve(t, map[string]string{"*": "<html>Welcome"})
	bomb := serve(t, map[string]string{"/sitemap.xml": packed("<urlset>" + strings.Repeat(" ", 100_000))})
	good := serve(t, map[string]string{"/sitemap.xml": urlset("/p/1")})
	paths, report := crawlPaths(t, seeds.URLs(none.URL, soft.URL, bomb.URL, good.URL), &seeds.SitemapOptions{MaxSize: 1000})
	assert.Equal(t, []string{"/p/1"}, paths)
	require.Len(t, report.Failures, 3)
	for i, want := range []string{"no sitemap", "no sitemap", "larger than the limit of 1000 bytes"} {
		assert.ErrorContains(t, report.Failures[i], want)
	}
	assert.ErrorContains(t, read(t.Context(), seeds.Sitemaps(seeds.URLs(good.URL), nil)).fatal, "none is running")
}

func TestSitemapPagesDescendFromTheSeed(t *testing.T) {
	other := serve(t, map[string]string{"/more.xml": urlset("/p/outside")})
	s := serve(t, map[string]string{"/sitemap.xml": index("/own.xml", other.URL+"/more.xml"), "/own.xml": urlset("SELF/p/1")})
	seed := &components.Request{URL: strings.Replace(s.URL, "//", "//me:pw@", 1), Vars: map[string]string{"tag": "!"}}
	paths, _ := crawlPaths(t, seeds.Requests(seed), nil)
	assert.Equal(t, []string{"/p/1!"}, paths)
	assert.NotEmpty(t, s.auth["/own.xml"])
	assert.NotEmpty(t, s.auth["/p/1"])
	assert.Equal(t, 1, other.hits["/more.xml"])
	assert.Empty(t, other.auth["/more.xml"])
	assert.Zero(t, other.hits["/p/outside"])
}

func TestSitemapOfASiteThatMoved(t *testing.T) {
	now := serve(t, map[string]string{"/": "<html>", "/sitemap.xml": urlset("SELF/p/1")})
	for _, seed := range []string{
		serve(t, map[string]string{"*": "-> " + now.URL + "/*"}).URL,
		serve(t, map[string]string{"*": "-> " + now.URL + "/"}).URL,
	} {
		paths, report := crawlPaths(t, seeds.URLs(seed), nil)
		assert.Equal(t, []string{"/p/1"}, paths, "%s: %v", seed, report.Failures)
	}
}

func TestSitemapOfABareSiteFallsBackOnHTTP(t *testing.T) {
	plainOnly := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		if strings.HasPrefix(req.URL, "https:") {
			return nil, http.ErrSchemeMismatch
		}
		return &components.Response{StatusCode: http.StatusOK, Body: []byte(urlset("/p/1"))}, nil
	})
	for _, seed := range []string{"a.test", "a.test/map.xml"} {
		paths, report := crawlWith(t, plainOnly, seeds.URLs(seed), nil)
		assert.Equal(t, []string{"/p/1"}, paths, report.Failures)
	}
}

func TestSitemapFilters(t *testing.T) {
	base, stop, err := shop.Start("")
	require.NoError(t, err)
	defer stop()
	since := time.Date(2025, 4, 1, 0, 0, 0, 0, time.UTC)
	var want []string
	for _, p := range shop.Products() {
		if strings.Contains(p.Path, "lamp") && !p.Updated.Before(since) {
			want = append(want, p.Path)
		}
	}
	paths, _ := crawlPaths(t, seeds.URLs(base), &seeds.SitemapOptions{Match: regexp.MustCompile("lamp"), Since: since})
	assert.Len(t, want, 4)
	assert.Equal(t, want, paths)
}
