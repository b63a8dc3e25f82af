package trawl_test

import (
	"fmt"
	"net/url"
	"strconv"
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
	"github.com/trawl/trawl/factory"
)

// trapLimit ends a crawl that would not end by itself.
const trapLimit = 30_000

// generated returns a web whose every page is what body makes of its address.
func generated(body func(u *url.URL) string) *web {
	return &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		u, err := url.Parse(req.URL)
		if err != nil {
			return nil, err
		}
		return html("<nav><a href=/>Home</a></nav>" + body(u) + "<footer>All rights reserved</footer>"), nil
	}}
}

func crawlToItsEnd(t *testing.T, w *web, seed string) ([]string, *trawl.Report) {
	items, report, err := crawl(t, w, &trawl.Options{Delay: trawl.None, MaxPages: trapLimit}, "http://s.test"+seed)
	require.NoError(t, err)
	require.Less(t, report.Done, trapLimit, "it did not end by itself")
	return items, report
}

func number(u *url.URL, name string) int {
	n, _ := strconv.Atoi(u.Query().Get(name))
	return n
}

// word spells a number in letters, so that each has a word of its own.
func word(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, strconv.Itoa(n)) + "ora"
}

func TestASessionsIDMakesNoNewPage(t *testing.T) {
	names := []string{"home", "about", "news", "shop", "help"}
	for _, format := range []string{
		"/%[1]s?PHPSESSID=%[2]x", "/%[1]s;jsessionid=%[2]X", "/(S(k%[2]xz))/%[1]s", "/%[1]s?visitor=%[2]d", "/page?name=%[1]s&t=%[2]x",
	} {
		t.Run(format, func(t *testing.T) {
			var sessions atomic.Int64
			w := generated(func(u *url.URL) string {
				body, session := "<h1>home</h1>", 7919*sessions.Add(1)
				for _, name := range names {
					if strings.Contains(u.String(), name) {
						body = "<h1>" + name + "</h1>"
					}
				}
				for _, name := range names {
					body += fmt.Sprintf(`<a href="`+format+`">%[1]s</a>`, name, session)
				}
				return body
			})
			items, _ := crawlToItsEnd(t, w, "/")
			assert.Len(t, items, 1+len(names))
			assert.Less(t, len(w.hits("/")), 40)
		})
	}
}

func TestAParameterThatMattersIsNeverIgnored(t *testing.T) {
	w := generated(func(u *url.URL) string {
		shelf, page := number(u, "shelf"), number(u, "page")
		if u.Path == "/" {
			return strings.Join(numbered(`<a href="/list?shelf=%d&page=0">a shelf</a>`, 50), "")
		}
		text := fmt.Sprint("nothing on ", word(page))
		if shelf%10 == 0 {
			text = word(10*shelf + page)
		}
		return text + strings.Join(numbered(fmt.Sprintf(`<a href="/list?shelf=%d&page=%%d">more</a>`, shelf), 4), "")
	})
	items, _ := crawlToItsEnd(t, w, "/")
	for shelf := 0; shelf < 50; shelf += 10 {
		assert.Contains(t, items, fmt.Sprintf("http://s.test/list?shelf=%d&page=3", shelf))
	}
}

var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// calendar has a page for each day, and an event on the given ones.
func calendar(events ...int) *web {
	return generated(func(u *url.URL) string {
		day, err := time.Parse("/calendar/2006/01/02", u.Path)
		if err != nil {
			return `<a href="/calendar/2027/01/01">calendar</a>`
		}
		body := "<h1>" + day.Format("Monday, 2 January 2006") + "</h1>"
		for _, event := range events {
			if day.Equal(epoch.AddDate(0, 0, event)) {
				body += "<p>The feast of " + word(event+1000)
			}
		}
		for _, step := range []int{-1, 1} {
			body += day.AddDate(0, 0, step).Format(`<a href="/calendar/2006/01/02">Jan 2, 2006</a>`)
		}
		return body
	})
}

func TestEndlessSpacesEndByThemselves(t *testing.T) {
	for name, c := range map[string]struct {
		web  *web
		most int
	}{
		"days": {calendar(), 700},
		"months by their number": {generated(func(u *url.URL) string {
			n := number(u, "m")
			return epoch.AddDate(0, n, 0).Format("<h1>January 2006</h1>") + fmt.Sprintf(`<a href="/cal?m=%d">&lt;</a><a href="/cal?m=%d">&gt;</a>`, n-1, n+1)
		}), 700},
		"empty pages": {generated(func(u *url.URL) string {
			return fmt.Sprintf(`<h1>Page %d</h1>No results<a href="/list?page=%d">next</a><i>made at %s</i>`,
				number(u, "page"), number(u, "page")+1, time.Now().Format("15:04:05.000000"))
		}), 700},
		"facets": {generated(func(u *url.URL) string {
			body := "<h1>Chosen: " + u.RawQuery + "</h1>"
			for i := range 30 {
				if (i*len(u.RawQuery))%7 < 3 {
					body += "<li>" + word(i)
				}
				query := u.Query()
				query.Set(word(i+100), "yes")
				body += fmt.Sprintf(`<a href="/shop?%s">%s</a>`, query.Encode(), word(i+100))
			}
			return body
		}), 2500},
		"a query that grows": {generated(func(u *url.URL) string {
			return `<a href="/login?back=` + url.QueryEscape(u.RequestURI()) + `">log in</a>`
		}), 100},
		"a path that grows": {generated(func(*url.URL) string { return `<a href=a/>a</a><a href=b/x.html>b</a><a href=about.html>about</a>` }), 700},
	} {
		t.Run(name, func(t *testing.T) {
			items, _, err := crawl(t, c.web, &trawl.Options{Delay: trawl.None, MaxPages: trapLimit, Concurrency: 1}, "http://s.test/")
			require.NoError(t, err)
			assert.Less(t, len(items), c.most)

			// With many pages at once, one that is slow lets the others run further.
			items, report := crawlToItsEnd(t, c.web, "/")
			assert.Less(t, len(items), c.most+900)
			require.NotEmpty(t, report.Warnings)
			assert.Regexp(t, `links like s.test/.*such as http://s.test/.*NoTrapCheck`, report.Warnings[0])
		})
	}

	_, report, err := crawl(t, calendar(), &trawl.Options{Delay: trawl.None, NoTrapCheck: true, MaxPages: 1000}, "http://s.test/")
	require.NoError(t, err)
	assert.Equal(t, 1000, report.Done)
}

func TestPaginationThatRepeatsItsItemsEndsSoon(t *testing.T) {
	type row struct {
		Name string `css:"b"`
		Page string `extract:"url"`
	}
	w := generated(func(u *url.URL) string {
		n := number(u, "page")
		return fmt.Sprintf(`<li><b>%s</b><li><b>%s</b></li><a class=next href="/?page=%d">next</a>`, word(2*min(n, 5)), word(2*min(n, 5)+1), n+1)
	})
	f := factory.New(w, parser.Struct[row](&parser.Options{Each: "li", Follow: "a.next"}), processor.Unique(func(r row) string { return r.Name }), nil)
	items, report, _ := build(t, f, "pool", &trawl.Options{Delay: trawl.None, MaxPages: trapLimit}).Run(t.Context(), seeds.URLs("http://s.test/"))
	assert.Len(t, items, 12)
	assert.Less(t, len(w.hits("/")), 50, report)
}

func TestFiniteSpacesAreReadWhole(t *testing.T) {
	t.Run("a long pagination", func(t *testing.T) {
		items, _ := crawlToItsEnd(t, generated(func(u *url.URL) string {
			n := number(u, "page")
			return fmt.Sprintf(`<li>Item %d<li>Item %d</li><a href="/?page=%d">next</a>`, 1000+2*n, 1001+2*n, min(n+1, 9999))
		}), "/")
		assert.Len(t, items, 10_000)
	})
	t.Run("a calendar with few events", func(t *testing.T) {
		items, _ := crawlToItsEnd(t, calendar(130, 250, 400, 560, 700), "/")
		assert.Contains(t, items, epoch.AddDate(0, 0, 700).Format("http://s.test/calendar/2006/01/02"))
	})
	t.Run("a calendar whose way forward has a slow page", func(t *testing.T) {
		w, past := calendar(130), make(chan struct{})
		answer := w.answer
		w.answer = func(req *components.Request, attempt int) (*components.Response, error) {
			switch req.URL {
			case epoch.AddDate(0, 0, -450).Format("http://s.test/calendar/2006/01/02"):
				close(past)
			case epoch.AddDate(0, 0, 30).Format("http://s.test/calendar/2006/01/02"):
				select {
				case <-past:
				case <-time.After(10 * time.Second):
				}
			}
			return answer(req, attempt)
		}
		items, _ := crawlToItsEnd(t, w, "/")
		assert.Contains(t, items, epoch.AddDate(0, 0, 130).Format("http://s.test/calendar/2006/01/02"))
	})
	t.Run("pictures with no text", func(t *testing.T) {
		items, _ := crawlToItsEnd(t, generated(func(u *url.URL) string {
			n := number(u, "n")
			return fmt.Sprintf(`<img src="/photos/%s.jpg"><a href="/?n=%d">next</a>`, word(n), min(n+1, 1999))
		}), "/")
		assert.Len(t, items, 2000)
	})
	for _, tree := range []struct{ width, depth, pages int }{{3, 4, 121}, {3, 7, 3280}, {8, 4, 4681}} {
		t.Run(fmt.Sprint("folders ", tree), func(t *testing.T) {
			items, _ := crawlToItsEnd(t, generated(func(u *url.URL) string {
				if u.Path == "/" || strings.Count(u.Path, "/")-2 == tree.depth {
					return "Index of " + u.Path
				}
				var body string
				for _, name := range "abcdefgh"[:tree.width] {
					body += fmt.Sprintf(`<a href="%c/">%[1]c/</a>`, name)
				}
				return body
			}), "/files/")
			assert.Len(t, items, tree.pages+1)
		})
	}
}

// wiki has 40 articles in a chain, each with pages to edit it and see its history.
func wiki() *web {
	return generated(func(u *url.URL) string {
		n := number(u, "id")
		body := fmt.Sprintf(`<a href="/wiki?id=%d&do=edit">edit</a><a href="/wiki?id=%[1]d&rev=1">history</a><a href="/wiki?id=%d">next</a>`, n, min(n+1, 39))
		if u.Query().Has("do") || u.Query().Has("rev") {
			return `<meta name="robots" content="noindex,nofollow">` + body + fmt.Sprintf(`<a href="/wiki?id=%d&rev=%d">older</a>`, n, number(u, "rev")+1)
		}
		return body + word(n)
	})
}

func TestArticlesComeBeforeAnApplicationsMachinery(t *testing.T) {
	isMachinery := func(url string) bool { return strings.Contains(url, "&") }
	opts := &trawl.Options{Delay: trawl.None, MaxPages: trapLimit}
	items, report, err := build(t, wire(wiki()), "simple", opts).Run(t.Context(), seeds.URLs("http://s.test/wiki?id=0"))
	require.NoError(t, err)
	assert.Less(t, len(items), 300)
	for _, url := range items[45:] {
		assert.True(t, isMachinery(url), url)
	}
	assert.Regexp(t, `pages are marked noindex; trawl.Options.SkipNoIndex .*\(do\|rev\)`, strings.Join(report.Warnings, "\n"))

	opts.SkipNoIndex = true
	items, _, err = crawl(t, wiki(), opts, "http://s.test/wiki?id=0")
	require.NoError(t, err)
	assert.Len(t, items, 41)
}
