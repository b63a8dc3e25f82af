//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

// serveUntilClosed serves a site that fails the test if it is asked once it is closed.
func serveUntilClosed(t *testing.T, site http.HandlerFunc) (url string, closed *atomic.Bool) {
	closed = new(atomic.Bool)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.False(t, closed.Load(), "%s was asked for", r.URL)
		site(w, r)
	}), closed
}

func TestAFieldIsAddedFromTheArchive(t *testing.T) {
	url, closed := serveUntilClosed(t, shop.Handler().ServeHTTP)
	reading := "each: article\nfollow: li.next a\ndetail: h3 a\ndelay: 0\narchive: shop.warc.gz\nfields: [name=h3]\n"
	write(t, "job.yaml", "urls: "+url+"/category/garden\n"+reading)
	write(t, "bare.yaml", reading)
	want := expect(t, exitComplete, "run", "job.yaml", "--archive", "other.warc", "-f", "name=h3", "-f", "sku=.sku", "--no-state").stdout
	expect(t, exitComplete, "run", "job.yaml", "-f", "name=h3", "-f", "stock=.sku", "-o", "first.csv")
	closed.Store(true)

	for _, job := range []string{"job.yaml", "bare.yaml"} {
		got := expect(t, exitComplete, "run", job, "-i", "shop.warc.gz", "-f", "name=h3", "-f", "sku=.sku", "--no-state").stdout
		assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(got, "\n"))
	}
	assert.Contains(t, expect(t, exitComplete, "scrape", "-i", "shop.warc.gz").stderr, "17 items from 17 pages")
}

func TestAnArchiveSurvivesKills(t *testing.T) {
	v := newVictim(t)
	args := append(v.args("live.csv"), "--archive", "site.warc.gz")
	for range 2 {
		v.interrupt(t, args, 50, 0, os.Kill)
	}
	expect(t, exitComplete, args...)
	requests := v.requests.Load()
	expect(t, exitComplete, "crawl", v.url, "--sitemap", "-i", "site.warc.gz", "--each", "li", "-f", "id=.", "-o", "again.csv")
	assert.ElementsMatch(t, append(allItems(), "id"), strings.Fields(read(t, "again.csv")))
	assert.Equal(t, requests, v.requests.Load())
}

func TestCountedPagesOfAnAPIAreReadFromTheArchive(t *testing.T) {
	url, closed := serveUntilClosed(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, map[string]string{"1": `[{"n":1}]`, "2": `[{"n":2}]`, "3": `[]`}[r.FormValue("p")])
	})
	reading := []string{"--page", "p", "--each", "path:@this", "-f", "n=path:n", "--delay", "0"}
	want := expect(t, exitComplete, append([]string{"scrape", url, "-d", "api_key=hush", "-H", "X-Odd: hush", "--archive", "a.warc"}, reading...)...).stdout
	closed.Store(true)
	require.Equal(t, 2, strings.Count(want, "\n"))
	assert.NotContains(t, read(t, "a.warc"), "hush")
	assert.Equal(t, want, expect(t, exitComplete, append([]string{"scrape", "-i", "a.warc"}, reading...)...).stdout)
}

func TestAnArchiveHoldsRenderedPages(t *testing.T) {
	findChromium(t)
	url := serveApp(t)
	want := expect(t, exitComplete, "scrape", url, "--render", "always", "--render-timeout", "2m", "--each", "p", "-f", "tea=.", "--archive", "a.warc").stdout
	assert.NotContains(t, want, "script")
	assert.Equal(t, want, expect(t, exitComplete, "scrape", "-i", "a.warc", "--each", "p", "-f", "tea=.").stdout)
}

func TestBadArchivesAreRefused(t *testing.T) {
	url, closed := serveUntilClosed(t, http.NotFound)
	closed.Store(true)
	write(t, "a.warc", "not an archive")
	for want, args := range map[string][]string{
		"a.warc cannot be read at byte 0": {"-i", "a.warc", url},
		"give it with":                    {"a.warc"},
		"end its name in .warc.gz":        {url, "--archive", "a.zip"},
		"makes none":                      {"-i", "a.warc", "--archive", "b.warc"},
	} {
		assert.Contains(t, expect(t, exitUsage, append([]string{"scrape"}, args...)...).stderr, want)
	}
}
