package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestFetchShowsHopsHeadersAndTheDecodedBody(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /private")
		case "/old":
			http.Redirect(w, r, "/new", http.StatusMovedPermanently)
		case "/new":
			w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
			w.Header().Set("Set-Cookie", "id=s3cret")
			fmt.Fprint(w, "caf\xe9 ", r.Header.Get("X-Mine"))
		case "/picture":
			w.Header().Set("Content-Type", "image/png")
			fmt.Fprint(w, "\x89PNG\xff")
		default:
			http.Error(w, "gone", http.StatusGone)
		}
	})
	r := expect(t, exitComplete, "fetch", url+"/old", "--show-headers", "-H", "X-Mine: yes")
	assert.Equal(t, "café yes", r.stdout)
	assert.Contains(t, r.stderr, "301 Moved Permanently "+url+"/old\n200 OK "+url+"/new (text/html, 8 B)\n")
	assert.Contains(t, r.stderr, "Set-Cookie: id=…\n")
	assert.Equal(t, result{stdout: "caf\xe9 "}, call(t, "fetch", url+"/new", "--raw", "-q"))
	assert.Equal(t, "\x89PNG\xff", expect(t, exitComplete, "fetch", url+"/picture").stdout)
	assert.Equal(t, result{exitImpossible, "gone\n", "410 Gone " + url + "/x\n"}, call(t, "fetch", url+"/x", "-q"))
	assert.Contains(t, expect(t, exitImpossible, "fetch", url+"/private").stderr, "robots.txt")
	assert.Contains(t, expect(t, exitImpossible, "fetch", url+"/private", "--ignore-robots").stderr, "410")
	assert.Contains(t, expect(t, exitUsage, "fetch", "ftp://a.test/").stderr, "ftp://a.test/")
	assert.Contains(t, expect(t, exitUsage, "fetch", url, "--offline").stderr, "--cache")
}

func TestFetchLogsInAsAJobFileDoes(t *testing.T) {
	url := serveShop(t)
	memberJob(t, url)
	assert.NotContains(t, expect(t, exitComplete, "fetch", url+"/members/orders").stdout, "<table")
	assert.Contains(t, expect(t, exitComplete, "fetch", url+"/members/orders", "--job-file", "job.yaml").stdout, "<table")
	left, _ := filepath.Glob("*")
	assert.Equal(t, []string{"job.yaml"}, left)
}

func TestRenderedPagesAreShownAndReplayedWithoutABrowser(t *testing.T) {
	if browser.Render(sender.HTTP(nil), nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	url := serveShop(t) + "/deals"
	assert.Contains(t, expect(t, exitComplete, "shell", url, "--render", "always", "-c", "find Watering Can").stdout, "--each .product -f 'title=h3 a'")

	write(t, "job.yaml", "urls: "+url+"\nrender: auto\ndelay: 0\neach: article\nfields: [name=h3]\n")
	expect(t, exitComplete, "check", "job.yaml", "--update")
	write(t, "job.yaml", read(t, "job.yaml")+"browser: /absent\n")
	assert.Contains(t, expect(t, exitComplete, "check", "job.yaml").stderr, "8 items from 1 page")
}
