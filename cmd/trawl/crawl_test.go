package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/shop"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	demo := child(t, "demo")
	demo.Dir = t.TempDir()
	told, err := demo.CombinedOutput()
	require.NoError(t, err, string(told))
	assert.Contains(t, string(told), "trawl scrape http://127.0.0.1:")
	var want, got []string
	for _, p := range shop.Products() {
		want = append(want, fmt.Sprint(p.Name, " ", p.Price, " ", p.Stock))
	}
	for _, row := range rows(t, filepath.Join(demo.Dir, "products.csv")) {
		got = append(got, strings.Join(row[:3], " "))
	}
	assert.ElementsMatch(t, want, got)
}

func TestScrapeWritesJSONLinesByDefault(t *testing.T) {
	url := serveShop(t)
	r := expect(t, exitComplete, "scrape", url+"/help/{care,returns}", "--ordered", "-q")
	assert.Regexp(t, `^\{"url":"`+url+`/help/care","status":200,"title":"Care.*"\}\n\{"url":"`+url+`/help/returns",.*\n$`, r.stdout)
	assert.Empty(t, r.stderr)
	left, _ := filepath.Glob("*")
	assert.Empty(t, left)
}

func TestBadInputIsRefusedBeforeAnyRequest(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("requested %s", r.URL) })
	write(t, "two.csv", "home,blog\n"+url+","+url+"/blog\n")
	write(t, "urls.csv", url+"\n")
	for args, want := range map[string]string{
		"ftp://a.test/": "ftp://a.test/", "-f a=li[": "li[", "-f titel": "title", "-f a:money=b": "money", "--each //a]": "--each",
		"-o absent/out.csv": "absent", "-o out.doc": "out.doc", "--delay soon": "--delay", "--max-pages -1": "--max-pages",
		"--dealy 1": "--dealy", "--scope site": "site", "--deny (": "deny", "-H nonsense": "--header", "--proxy ftp://a.test": "proxy",
		"-i absent.txt": "absent.txt", "-i two.csv": "--column", "-i urls.csv -o urls.csv": "named twice", "--key ulr": "did you mean url",
		"-o {nosuch}.csv": "nosuch", "-f a=b -f c=d -o {path}.md": "markdown", "--offline": "--cache", "-o a.csv --changes b.csv": "needs a key", "--retry-failed": "needs a store",
		"-i urls.csv -i two.csv": "takes one value", "--follow a --follow b": "takes one value", "--table t -o a.csv": "needs a database",
		"--batch 5 -o a.csv": "{batch}", "--csv-bom": ".csv", "--tabs 2": "--render", "--max-repeats 2": "--click",
		"http://me:pa/ss@127.0.0.1:1/": "write / as %2F", "--attempts 0": "from 1 up", "--no-state --cluster postgres://127.0.0.1:1 --job a": "not both",
	} {
		r := expect(t, exitUsage, append([]string{"scrape", url}, strings.Fields(args)...)...)
		assert.Contains(t, r.stderr, want, args)
	}
	assert.Contains(t, expect(t, exitUsage, "crawl").stderr, "no URLs")
	left, _ := filepath.Glob("*")
	assert.Len(t, left, 2)
}

func TestExitStatusesAndTheOutputRule(t *testing.T) {
	url := serveShop(t)
	scrape := func(status int, args ...string) string {
		return expect(t, status, append([]string{"scrape", "--delay", "0", "-o", "out.csv"}, args...)...).stderr
	}
	write(t, "urls.txt", "\uFEFF# ours\r\n"+url+"/help/\r\n\r\nnot a url\r\n"+url+"/help/care\r\n")
	assert.Regexp(t, `urls.txt(:| line )4`, scrape(exitFailures, "-i", "urls.txt"))
	good := read(t, "out.csv")
	assert.Len(t, rows(t, "out.csv"), 2)

	assert.Contains(t, scrape(exitImpossible, url+"/admin/"), "forbidden by robots.txt")
	assert.Contains(t, scrape(exitFailures, url, url+"/a", url+"/b"), "Wrote out.partial.csv")
	told := scrape(exitCheck, url, "-f", "url", "-f", "sku=.absent", "--require", "sku")
	assert.Contains(t, told, "Matched nothing: sku (.absent)")
	assert.Equal(t, good, read(t, "out.csv"))
}

func TestScrapedTextCannotDriveTheTerminal(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>\x1b[H\u009b\u202e</p>") })
	r := call(t, "scrape", url, "-f", "n:int=p", "-v")
	assert.Contains(t, r.stderr, "1 item failed")
	assert.NotRegexp(t, "[\x1b\u009b\u202e]", r.stderr)
}

func TestASiteThatChanges(t *testing.T) {
	var class, price atomic.Value
	var broken atomic.Bool
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Path[1:])
		switch {
		case n == 7 && broken.Load():
			w.WriteHeader(http.StatusForbidden)
		case n == 3:
			fmt.Fprintf(w, `<p class="%s">%s</p>`, class.Load(), price.Load())
		default:
			fmt.Fprintf(w, `<p class="%s">1</p>`, class.Load())
		}
	})
	nightly := func(status int, more ...string) string {
		return expect(t, status, append([]string{
			"scrape", url + "/[1-20]", "-f", "url", "-f", "price:int=.price", "-f", "at=extract:fetched_at", "--key", "url",
			"--delay", "0", "-o", "out.csv", "--changes", "changes.csv",
		}, more...)...).stderr
	}
	class.Store("price")
	price.Store("1")
	nightly(exitComplete)

	price.Store("2")
	broken.Store(true)
	assert.Contains(t, nightly(exitFailures), "--retry-failed")
	require.Len(t, rows(t, "changes.csv"), 1)
	assert.Equal(t, []string{"changed", url + "/3"}, rows(t, "changes.csv")[0][:2])
	broken.Store(false)
	nightly(exitComplete, "--retry-failed")
	good := read(t, "out.csv")
	assert.Len(t, rows(t, "out.csv"), 20)

	class.Store("cost")
	assert.Contains(t, nightly(exitCheck), "field price was filled in 20 of 20 items and is now in 0 of 20, as at "+url)
	assert.Equal(t, good, read(t, "out.csv"))
	assert.Contains(t, nightly(exitComplete, "--accept"), "Accepting the data of the job begun at")
	assert.NotEqual(t, good, read(t, "out.csv"))
	assert.NoFileExists(t, "out.partial.csv")
}

func TestFailedItemsAreLeftToANewRun(t *testing.T) {
	var price atomic.Value
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "<p><b>1</b><p><b>%s</b>", price.Load()) })
	scrape := []string{"scrape", url, "--each", "p", "-f", "price:int=b", "--delay", "0", "-o", "out.csv"}
	const advice = "--retry-failed does not retry failed items or downloads"
	price.Store("soon")
	assert.Contains(t, expect(t, exitFailures, scrape...).stderr, advice)
	price.Store("2")
	assert.Contains(t, expect(t, exitFailures, append(scrape, "--retry-failed")...).stderr, advice)
	assert.Equal(t, [][]string{{"1"}}, rows(t, "out.csv"))
	assert.NotContains(t, expect(t, exitComplete, scrape...).stderr, advice)
	assert.Equal(t, [][]string{{"1"}, {"2"}}, rows(t, "out.csv"))
}

func TestAJobFileWithRoutesLoginAndDownloads(t *testing.T) {
	url := serveShop(t)
	t.Setenv("SHOP_PASSWORD", shop.Password)
	require.NoError(t, os.Mkdir("jobs", 0o700))
	write(t, "jobs/shop.yaml", `
urls: [`+url+`/category/study, `+url+`/members/orders]
links:
  product: article:first-child h3 a
login:
  url: `+url+`/login
  values: {username: demo, password: "${SHOP_PASSWORD}"}
routes:
  - label: product
    fields: {name: h1, "photo:url": "img.photo::attr(src)"}
  - path: /members
    each: tr.order
    fields: {name: .name}
download: {photo: photos}
output: out.csv
delay: 1h
`)
	r := expect(t, exitComplete, "run", "jobs/shop.yaml", "--delay", "0", "-v")
	assert.Len(t, rows(t, "jobs/out.csv"), 1+8)
	photos, _ := filepath.Glob("jobs/photos/*.svg")
	assert.Len(t, photos, 1)
	assert.NotContains(t, r.stderr+read(t, "jobs/out.csv.trawl"), "password="+shop.Password)
}

func TestAPrintedJobDoesWhatItsCommandDoes(t *testing.T) {
	url := serveShop(t)
	write(t, "sites.csv", "Name;Site\nHelp;"+url+"/help/\n")
	args := []string{"crawl", "-i", "sites.csv", "--keep", "name", "--scope", "auto", "--delay", "0", "-f", "h=h1", "--concurrency", "1"}
	write(t, "job.yaml", expect(t, exitComplete, append(args, "--print-job")...).stdout)
	items := expect(t, exitComplete, args...).stdout
	assert.Contains(t, items, `{"name":"Help","h":"Shipping"}`)
	assert.Equal(t, items, expect(t, exitComplete, "run", "job.yaml").stdout)
	assert.FileExists(t, "job.trawl")
}

func TestOfflineMakesNoRequestAndDoesNotPace(t *testing.T) {
	var offline atomic.Bool
	site := shop.Handler()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.False(t, offline.Load())
		site.ServeHTTP(w, r)
	})
	args := []string{"scrape", url, "--sitemap-match", "/product/sage", "-f", "h=h1", "--ordered", "--cache", "cache"}
	items := expect(t, exitComplete, append(args, "--delay", "0")...).stdout
	assert.Contains(t, items, "Sage Kettle")
	offline.Store(true)
	assert.Equal(t, items, expect(t, exitComplete, append(args, "--offline", "--delay", "1h")...).stdout)
}

// A shopFloor is a listing of ten products, with a page each.
type shopFloor struct {
	url   string
	down  atomic.Bool
	class atomic.Value
	last  atomic.Int64
}

func newShopFloor(t *testing.T) *shopFloor {
	s := &shopFloor{}
	s.class.Store("price")
	s.last.Store(10)
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.down.Load():
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/":
			for i := range s.last.Load() {
				fmt.Fprintf(w, `<p><a href="/p/%d">a product</a>`, i)
			}
		case r.URL.Path == "/p/0" || r.URL.Path == "/robots.txt":
			http.NotFound(w, r)
		default:
			fmt.Fprintf(w, `<b class="%s">7</b> <a class="next" href="/related">more</a>`, s.class.Load())
		}
	})
	return s
}

func TestOneShopsOutageNeitherHoldsBackTheOthersNorHidesItsOwnChange(t *testing.T) {
	text := "delay: 0\noutput: out.csv\nkey: url\nchanges: changes.csv\nroutes:\n"
	shops := make([]*shopFloor, 10)
	args := []string{"run", "job.yaml"}
	for i := range shops {
		s := newShopFloor(t)
		shops[i] = s
		text += "  - {host: '" + strings.TrimPrefix(s.url, "http://") + "', each: p, detail: a, follow: a.next, fields: [url, price=.price]}\n"
		args = append(args, s.url)
	}
	write(t, "job.yaml", text)
	assert.Contains(t, expect(t, exitFailures, args...).stderr, "10 pages failed: 10 HTTP 404\n", "a detail page's links are not followed")

	shops[0].down.Store(true)
	shops[1].last.Store(9)
	expect(t, exitFailures, args...)
	assert.Len(t, rows(t, "out.csv"), 8*9+8)
	require.Len(t, rows(t, "changes.csv"), 1)
	assert.Equal(t, []string{"removed", shops[1].url + "/p/9"}, rows(t, "changes.csv")[0][:2])

	shops[0].down.Store(false)
	shops[0].class.Store("cost")
	assert.Contains(t, expect(t, exitCheck, args...).stderr, "was filled in 9 of 9 items and is now in 0 of 9")
}

func TestRowsThatShareAURLEachKeepTheirValues(t *testing.T) {
	url := serveShop(t)
	write(t, "in.csv", "name,site\na,"+url+"\nb,"+url+"\na,"+url+"\n")
	r := expect(t, exitComplete, "scrape", "-i", "in.csv", "--keep", "name", "-f", "status", "--ordered", "--delay", "0")
	assert.Equal(t, `{"name":"a","status":200}`+"\n"+`{"name":"b","status":200}`+"\n", r.stdout)
}

func TestQuietStillSaysThatNothingWasFound(t *testing.T) {
	assert.Contains(t, expect(t, exitCheck, "scrape", serveShop(t), "--each", ".absent", "-q").stderr, "Matched nothing: each (.absent)")
}

func TestACrawlBehindALoginCanBeRepeatedOffline(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/login" && r.Method == http.MethodGet {
			fmt.Fprint(w, `<html><form method="post"><input type="password" name="p"></form>`)
		} else {
			fmt.Fprint(w, `<html><a href="/logout">out</a> <a href="/login">in</a>`)
		}
	})
	write(t, "job.yaml", "urls: "+url+"\ncrawl: true\ncache: cache\ndelay: 0\nlogin: {url: '"+url+"/login', values: {p: x}}")
	assert.Equal(t, expect(t, exitComplete, "run", "job.yaml").stdout, expect(t, exitComplete, "run", "job.yaml", "--offline").stdout)
}

func TestHelpOnNoSuchCommandIsWrongUsage(t *testing.T) {
	for _, args := range []string{"help nope", "help scrape nope", "completion nope"} {
		r := expect(t, exitUsage, strings.Fields(args)...)
		assert.Contains(t, r.stderr, `unknown command "nope"`)
		assert.Empty(t, r.stdout)
	}
	assert.Contains(t, expect(t, exitComplete, "help").stdout, "Get data:")
	assert.Contains(t, expect(t, exitComplete, "help", "scrape").stdout, "--each")
	assert.Contains(t, expect(t, exitComplete, "completion").stdout, "bash")
}
