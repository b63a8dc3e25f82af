package sender_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
)

const page = "https://shop.test/tea"

func offline(dir string) *sender.CacheSender {
	return sender.Cache(nil, dir, &sender.CacheOptions{Offline: true})
}

// entries returns the text of every file in a cache, by path.
func entries(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	require.NoError(t, err)
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		files[path] = string(data)
	}
	return files
}

func TestCacheKeepsWhatAnOfflineCrawlNeeds(t *testing.T) {
	for status, kept := range map[int]bool{200: true, 301: true, 404: true, 410: true, 206: false, 401: false, 403: false, 429: false, 503: false} {
		dir, body := t.TempDir(), "\r\n\nbinary\x00\xff\r\n"
		site := componenttest.NewSender().On(page, componenttest.Answer{Status: status, Body: body, Header: http.Header{"Location": {"/x"}}})
		assert.Equal(t, status, send(t, sender.Cache(site, dir, nil), &request{URL: page}).StatusCode)
		if !kept {
			assert.ErrorIs(t, fails(t, offline(dir), &request{URL: page}, "not cached"), sender.ErrNotCached)
			continue
		}
		resp := send(t, offline(dir), &request{URL: page})
		assert.Equal(t, []any{status, body, "/x"}, []any{resp.StatusCode, string(resp.Body), resp.Header.Get("Location")})
		assert.Equal(t, 404, send(t, offline(dir), &request{URL: "https://shop.test/robots.txt"}).StatusCode)
	}
}

func TestCacheRevalidates(t *testing.T) {
	version := func(v string) componenttest.Answer {
		return componenttest.Answer{Body: v, Header: http.Header{"Etag": {v}}}
	}
	site := componenttest.NewSender().On(page, version("v1"), componenttest.Status(304), version("v2"), componenttest.Status(503))
	dir := t.TempDir()
	cache := sender.Cache(site, dir, nil)
	memo := &request{URL: page, Header: http.Header{"If-None-Match": {"the caller's"}}}
	for _, want := range []string{"v1", "v1", "v2", ""} {
		resp := send(t, cache, memo)
		assert.Equal(t, want, string(resp.Body))
		assert.Same(t, memo, resp.Request)
	}
	for i, want := range []string{"", "v1", "v1", "v2"} {
		assert.Equal(t, want, site.Requests()[i].Header.Get("If-None-Match"))
	}
	assert.Equal(t, "v2", string(send(t, offline(dir), memo).Body), "an outage spoils no entry")
}

func TestCacheTellsRequestsApartUnderSafeNames(t *testing.T) {
	requests := []*request{
		{URL: page}, {URL: page + "?p=2"}, {URL: "https://shop.test/TEA"}, {URL: "http://shop.test/tea"}, {URL: page, Key: "k"}, {URL: page, Label: "k"},
		{URL: page, Method: "POST", Body: []byte("p=1")}, {URL: page, Method: "POST", Body: []byte("p=2")},
		{URL: "https://con/..%2f..%2f" + strings.Repeat("long/", 200)},
	}
	dir := t.TempDir()
	for i, req := range requests {
		send(t, sender.Cache(componenttest.NewSender().On(req.URL, componenttest.Page(fmt.Sprint(i))), dir, nil), req)
	}
	for i, req := range requests {
		assert.Equal(t, fmt.Sprint(i), send(t, offline(dir), req).Text())
	}
	assert.Len(t, entries(t, dir), len(requests))
}

func TestCacheHoldsNoCredentials(t *testing.T) {
	url, dir := "https://ann:hunter2@shop.test/tea?key=hunter2&page=2", t.TempDir()
	site := componenttest.NewSender().On(url, componenttest.Answer{Body: "tea", Header: http.Header{
		"Set-Cookie": {"sid=hunter2"}, "X-Csrf-Token": {"hunter2"}, "Access-Token": {"hunter2"},
		"Location": {"https://ann:hunter2@shop.test/"}, "X-Next-Page-Token": {"p3"},
	}})
	send(t, sender.Cache(site, dir, nil), &request{URL: url, Body: []byte("hunter2"), Header: http.Header{"Authorization": {"hunter2"}}})
	files := entries(t, dir)
	require.Len(t, files, 1)
	for path, text := range files {
		assert.NotContains(t, path+text, "hunter2")
		assert.Contains(t, text, "Request: GET https://shop.test/tea?key=…&page=2\n")
		assert.Contains(t, text, "X-Next-Page-Token: p3\n")
	}
}

func TestCacheNeverSeesALoginAndOfflineMakesNone(t *testing.T) {
	c, dir := newClub(t, "form"), t.TempDir()
	session := c.session(client(t, nil), "ann")
	require.NoError(t, session.Open(t.Context()))
	c.expire()
	get(t, sender.Cache(session, dir, nil), c.url+"/a")
	assert.Len(t, entries(t, dir), 1)
	require.NoError(t, session.Close())

	replay := sender.Cache(session, dir, &sender.CacheOptions{Offline: true})
	require.NoError(t, components.LayersOf(replay).Open(t.Context()))
	assert.Equal(t, "/a for ann", get(t, replay, c.url+"/a"))
	assert.Equal(t, 2, c.loginCount())
	assert.ErrorContains(t, c.session(sender.Cache(client(t, nil), dir, nil), "ann").Check(), "would store the login")
}

func TestCacheKeepsDownloadsAndNeverServesADroppedBody(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/png")
		fmt.Fprint(w, "pixels")
	}).URL
	dir := t.TempDir()
	cache, link := sender.Cache(client(t, nil), dir, nil), &request{URL: url, Expect: components.PageContent}
	send(t, cache, link)
	assert.Empty(t, send(t, offline(dir), link).Body)
	_ = fails(t, offline(dir), &request{URL: url}, "not cached")

	for _, s := range []components.HTTPSender{cache, offline(dir)} {
		var file bytes.Buffer
		_, err := s.Send(crawl.WithSink(t.Context(), sinkTo(&file)), &request{URL: url})
		require.NoError(t, err)
		assert.Equal(t, "pixels", file.String())
	}
	// The same file, met as a link and then dropped, stays whole in the cache.
	send(t, cache, link)
	assert.Equal(t, "pixels", get(t, offline(dir), url))
}

func TestCacheEntriesAppearWhole(t *testing.T) {
	dir, body := t.TempDir(), strings.Repeat("tea ", 20_000)
	cache := sender.Cache(componenttest.NewSender().On(page, componenttest.Page(body)), dir, nil)
	get(t, cache, page)
	var workers sync.WaitGroup
	for _, s := range []components.HTTPSender{cache, cache, offline(dir), offline(dir)} {
		workers.Go(func() {
			for range 10 {
				if resp, err := s.Send(t.Context(), &request{URL: page}); assert.NoError(t, err) {
					assert.Equal(t, len(body), len(resp.Body))
				}
			}
		})
	}
	workers.Wait()
	assert.Len(t, entries(t, dir), 1)
}

func TestCacheOfAnotherFormatIsNamedOfflineAndReplacedOnline(t *testing.T) {
	dir := t.TempDir()
	cache := sender.Cache(componenttest.NewSender().On(page, componenttest.Page("tea")), dir, nil)
	get(t, cache, page)
	for path, text := range entries(t, dir) {
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(text, "Cache: 1", "Cache: 9", 1)), 0o600))
		assert.ErrorContains(t, sender.Cache(cache, path, nil).Check(), "not a directory")
	}
	assert.ErrorContains(t, fails(t, offline(dir), &request{URL: page}, "not cached"), `its format is "9"`)
	get(t, cache, page)
	assert.Equal(t, "tea", get(t, offline(dir), page))
	assert.ErrorContains(t, offline(filepath.Join(dir, "typo")).Check(), "does not exist")
}
