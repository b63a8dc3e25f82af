package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

// tree returns the files below dir, by path.
func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[filepath.ToSlash(path)] = read(t, path)
		}
		return err
	}))
	return files
}

func TestCheckRecordsOnceAndThenMakesNoRequest(t *testing.T) {
	var requests atomic.Int64
	site := shop.Handler()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		site.ServeHTTP(w, r)
	})
	job := "urls: " + url + `/category/home
each: article
follow: li.next a
detail: h3 a
fields: [name=h3, "price:float=.price", sku=.sku, fetched_at, "image:url=img::attr(src)"]
download: image=images
require: [sku, image_path]
min-items: 15
output: out.csv
cache: cache
delay: 0
`
	write(t, "shop.yaml", job)
	assert.Contains(t, expect(t, exitCheck, "check", "shop.yaml").stderr, "--update")
	assert.Contains(t, expect(t, exitComplete, "check", "shop.yaml", "--update").stderr, "6 items from 8 pages")
	left, _ := filepath.Glob("*")
	assert.Equal(t, []string{"shop.fixtures", "shop.yaml"}, left)

	requests.Store(0)
	recorded := tree(t, "shop.fixtures")
	assert.Empty(t, expect(t, exitComplete, "check", "shop.yaml", "-q").stderr)

	write(t, "shop.yaml", strings.Replace(job, "price:float", "price", 1))
	r := expect(t, exitCheck, "check", "shop.yaml")
	assert.Contains(t, r.stdout, "-       \"price\": 1049,\n+       \"price\": \"$1,049.00\",\n")
	assert.NotContains(t, r.stderr, "no fixture", "a changed listing still finds its detail pages")

	write(t, "shop.yaml", strings.Replace(job, "li.next a", "nav a", 1))
	assert.Contains(t, expect(t, exitCheck, "check", "shop.yaml").stderr, "it has no fixture")
	assert.Zero(t, requests.Load())
	assert.Equal(t, recorded, tree(t, "shop.fixtures"))

	write(t, "shop.yaml", strings.Replace(job, "price:float=.price", "price:float=h3", 1))
	assert.Contains(t, expect(t, exitCheck, "check", "shop.yaml", "--update").stderr, "nothing was recorded")
	assert.Equal(t, recorded, tree(t, "shop.fixtures"))

	write(t, "shop.yaml", job)
	expect(t, exitComplete, "check", "shop.yaml", "--update", "--max-pages", "2")
	pages, _ := filepath.Glob("shop.fixtures/pages/*/*.http")
	assert.Len(t, pages, 3, "robots.txt, and no stale page")
	assert.Contains(t, expect(t, exitComplete, "check", "shop.yaml").stderr, "1 item from 2 pages")
}

func TestCheckReachesEveryRouteOfALargeSiteInTheSameOrder(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html><h1>", r.URL.Path, "</h1>")
		for i := range 100 {
			switch dir, _ := filepath.Split(r.URL.Path); dir {
			case "/":
				fmt.Fprintf(w, `<a href="/filler%d"></a><a href="/list/%[1]d"></a>`, i)
			case "/list/":
				fmt.Fprintf(w, `<a href="/tea/%d"></a>`, i)
			case "/tea/":
				fmt.Fprintf(w, `<a class="review" href="/r/%d"></a>`, i)
			}
		}
	})
	write(t, "job.yaml", "urls: ['"+url+"/filler[100-400]', "+url+`/about/us]
crawl: true
delay: 0
routes:
  - {path: /about, fields: [about=h1]}
  - {path: /tea, fields: [tea=h1], links: {review: a.review}}
  - {label: review, fields: [review=h1]}
  - {path: /absent, fields: [absent=h1]}
`)
	told := expect(t, exitComplete, "check", "job.yaml", "--update").stderr
	assert.Contains(t, told, "do not reach the route /absent")
	assert.Equal(t, 1, strings.Count(told, "do not reach"))
	for _, field := range []string{`"about"`, `"tea"`, `"review"`} {
		assert.Contains(t, read(t, "job.fixtures/items.json"), field)
	}
	for range 10 {
		expect(t, exitComplete, "check", "job.yaml")
	}
}

// memberJob logs in to the shop with a password from the environment.
func memberJob(t *testing.T, url string) {
	t.Setenv("SHOP_PASSWORD", shop.Password)
	t.Setenv("SHOP_TOKEN", "s3cret-token")
	write(t, "job.yaml", "urls: "+url+"/members/orders\neach: rows:table\ndelay: 0\nheader: 'X-Key: ${SHOP_TOKEN}'\nlogin:\n  url: "+url+
		"/login\n  values:\n    username: "+shop.Username+"\n    password: ${SHOP_PASSWORD}\n")
}

func TestFixturesHoldNoSecretAndNeedNone(t *testing.T) {
	memberJob(t, serveShop(t))
	expect(t, exitComplete, "check", "job.yaml", "--update")
	for path, text := range tree(t, "job.fixtures") {
		assert.NotRegexp(t, "(?i)cookie|s3cret|password", text, path)
	}
	require.NoError(t, os.Unsetenv("SHOP_PASSWORD"))
	require.NoError(t, os.Unsetenv("SHOP_TOKEN"))
	expect(t, exitComplete, "check", "job.yaml")
	assert.Contains(t, expect(t, exitUsage, "check", "job.yaml", "--update").stderr, "SHOP_PASSWORD is not set")
	write(t, "job.yaml", read(t, "job.yaml")+"follow: ${SHOP_LINKS}\n")
	assert.Contains(t, expect(t, exitUsage, "check", "job.yaml").stderr, "SHOP_LINKS is not set")
}

func TestCheckReplacesNothingThatIsNotItsOwn(t *testing.T) {
	url := serveShop(t)
	write(t, "job.yaml", "urls: "+url)
	write(t, "items.json", "mine")
	assert.Contains(t, expect(t, exitUsage, "check", "job.yaml", "--fixtures", ".", "--update").stderr, "would be replaced")
	assert.Equal(t, "mine", read(t, "items.json"))
}
