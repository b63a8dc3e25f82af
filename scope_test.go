package trawl_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
)

// linking returns a web whose seeds all have these links.
func linking(links ...string) *web {
	return &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		if req.Depth == 0 {
			return page(links...), nil
		}
		return page(), nil
	}}
}

func TestWhichLinksAreFollowed(t *testing.T) {
	const deep = "http://a.b.shop.co.uk/x/y/start"
	links := []string{
		0: "http://a.b.shop.co.uk/x/y/z/1", 1: "https://www.a.b.shop.co.uk/x/2?Q=1", 2: "http://a.b.shop.co.uk/xy",
		3: "http://a.b.shop.co.uk:81/x/y/", 4: "http://c.b.shop.co.uk/", 5: "http://www.shop.co.uk/4", 6: "http://myshop.co.uk/",
	}
	for _, c := range []struct {
		seed string
		opts trawl.Options
		want string
	}{
		{deep, trawl.Options{}, "012"},
		{deep, trawl.Options{Scope: "domain"}, "012345"},
		{deep, trawl.Options{Scope: "any"}, "0123456"},
		{deep, trawl.Options{Scope: "subdomain1"}, "01234"},
		{deep, trawl.Options{Scope: "subdomain2"}, "0123"},
		{deep, trawl.Options{Scope: "directory1"}, "01"},
		{deep, trawl.Options{Scope: "Directory9"}, "0"},
		{deep, trawl.Options{Scope: "auto"}, "0"},
		{"http://b.shop.co.uk/start", trawl.Options{Scope: "auto"}, "01234"},
		{"http://www.shop.co.uk/", trawl.Options{Scope: "auto"}, "012345"},
		{deep, trawl.Options{ScopeFunc: func(home, link string) bool { return home == deep && strings.Contains(link, "myshop") }}, "6"},
		{deep, trawl.Options{Allow: []string{`/x/`}, Deny: []string{`1$`, `^ftp`}}, ""},
		{deep, trawl.Options{Allow: []string{`/x/`}}, "01"},
		{deep, trawl.Options{Block: []string{"?q="}}, "02"},
		{deep, trawl.Options{MaxDirectoryDepth: 1}, "12"},
		{deep, trawl.Options{MaxDirectoryDepth: trawl.Zero}, "2"},
		{deep, trawl.Options{MaxDepth: trawl.Zero}, ""},
	} {
		w := linking(links...)
		c.opts.Delay = trawl.None
		_, report, err := crawl(t, w, &c.opts, c.seed)
		require.NoError(t, err)
		var got string
		for i, link := range links {
			if w.counts[link] > 0 {
				got += fmt.Sprint(i)
			}
		}
		assert.Equal(t, c.want, got, "%+v", c.opts)
		assert.Equal(t, len(links)-len(got), report.Skipped)
	}
}

func TestEachSeedHasItsOwnScope(t *testing.T) {
	items, _, err := build(t, wire(linking("http://a.test/x", "http://b.test/x")), "simple", fast()).
		Run(t.Context(), seeds.URLs("http://a.test/", "http://b.test/"))
	require.NoError(t, err)
	assert.Equal(t, []string{"http://a.test/", "http://b.test/", "http://a.test/x", "http://b.test/x"}, items)
}

func TestSpellingsOfOneURLAreFetchedOnce(t *testing.T) {
	w := site(map[string]*components.Response{
		"http://xn--bcher-kva.test/": page("/", "/#top", "/guide", "http://bücher.test/café?q=é", "/caf%C3%A9?q=%C3%A9",
			"/i?z=1&a=2", "/i?a=2&z=1", "/i?a=1&a=2", "/i?a=2&a=1"),
		"http://xn--bcher-kva.test/guide": moved("/guide/"), "http://xn--bcher-kva.test/guide/": page("/guide"),
	})
	_, _, err := build(t, wire(w), "simple", fast()).Run(t.Context(), seeds.URLs("http://bücher.test"))
	require.NoError(t, err)
	var paths []string
	for _, h := range w.log {
		paths = append(paths, strings.TrimPrefix(h.URL, "http://xn--bcher-kva.test"))
	}
	assert.Equal(t, []string{"/", "/guide", "/guide/", "/caf%C3%A9?q=%C3%A9", "/i?z=1&a=2", "/i?a=1&a=2", "/i?a=2&a=1"}, paths)
}

func TestSessionParametersCanBeIgnored(t *testing.T) {
	for _, form := range []string{"/%d;jsessionid=%d", "/%d?sid=%d"} {
		for _, opts := range []trawl.Options{{IgnoreParams: []string{"jsessionid", "sid"}, NoTrapCheck: true}, {MaxPages: 20, NoTrapCheck: true}} {
			var id int
			w := &web{answer: func(*components.Request, int) (*components.Response, error) {
				id++
				return page(fmt.Sprintf(form, 1, id), fmt.Sprintf(form, 2, id), fmt.Sprintf(form, 3, id)), nil
			}}
			opts.Delay = trawl.None
			items, _, err := build(t, wire(w), "simple", &opts).Run(t.Context(), seeds.URLs("http://s.test/1"))
			require.NoError(t, err)
			assert.Len(t, items, max(3, opts.MaxPages))
			assert.Contains(t, items, "http://s.test"+fmt.Sprintf(form, 2, 1), "URLs are sent unchanged")
		}
	}
	items, _, err := crawl(t, linking("/a?x=1", "/a?x=2"), &trawl.Options{Delay: trawl.None, DropQuery: true}, "http://s.test/?q=1")
	require.NoError(t, err)
	assert.Equal(t, []string{"http://s.test/?q=1", "http://s.test/a"}, items)
}

func TestGrowingPathsAreTraps(t *testing.T) {
	for _, c := range []struct {
		links []string
		most  int
	}{{[]string{"docs/en/"}, 16}, {[]string{"a/", "b/x.html", "c/"}, 200}, {[]string{"1/"}, 32}} {
		w := &web{answer: func(*components.Request, int) (*components.Response, error) { return page(c.links...), nil }}
		items, report, err := build(t, wire(w), "simple", fast()).Run(t.Context(), seeds.URLs("http://s.test/wiki/"))
		require.NoError(t, err)
		assert.LessOrEqual(t, len(items), c.most)
		assert.Contains(t, report.SkippedAt["trap"], "/wiki/")
	}
	items, _, err := crawl(t, linking("/2024/01/01/", "/0/0/0/0/", "/src/foo/foo/foo/x", "foo/"), fast(), "http://s.test/src/foo/foo/")
	require.NoError(t, err)
	assert.Len(t, items, 5)
}

func TestMediaIsSkippedUnlessAskedFor(t *testing.T) {
	w := site(map[string]*components.Response{
		"http://s.test/":             page("/a.JPG", "/file", "/untyped", "/xhtml", "/File:Map.png", "/"+strings.Repeat("x", 9000)),
		"http://s.test/file":         status(200, "Content-Type", "application/pdf"),
		"http://s.test/untyped":      status(200),
		"http://s.test/xhtml":        status(200, "Content-Type", "Application/XHTML+XML; charset=utf-8"),
		"http://s.test/File:Map.png": page(),
		"http://s.test/seed.pdf":     status(200, "Content-Type", "application/pdf"),
	})
	items, report, err := crawl(t, w, fast(), "http://s.test/", "http://s.test/seed.pdf")
	require.NoError(t, err)
	assert.Len(t, items, 5)
	assert.Equal(t, map[string]int{"media": 2, "URL length limit": 1}, report.SkippedBy)
	assert.Empty(t, w.hits("JPG"))
}

func TestPageLimitsCountFetchedPagesExactly(t *testing.T) {
	w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		if strings.HasSuffix(req.URL, "/old/") {
			return moved("../new/"), nil
		}
		return page(fmt.Sprintf("/%x/old/", req.URL), fmt.Sprintf("/%x/no", req.URL), fmt.Sprintf("/%x/", req.URL)), nil
	}, robots: "User-agent: *\nDisallow: /*/no"}
	for _, kind := range kinds {
		from := seeds.URLs("http://a.test/", "http://b.test/")
		items, report, err := build(t, wire(w), kind, &trawl.Options{Delay: trawl.None, MaxPages: 17}).Run(t.Context(), from)
		require.NoError(t, err)
		assert.Len(t, items, 17)
		assert.Positive(t, report.SkippedBy["limit on pages"])

		items, _, err = build(t, wire(w), kind, &trawl.Options{Delay: trawl.None, MaxPagesPerSite: 9}).Run(t.Context(), from)
		require.NoError(t, err)
		assert.Equal(t, 9, strings.Count(strings.Join(items, " "), "a.test"))
		assert.Len(t, items, 18)
	}
}

func TestLimitsEndAnEndlessSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read int
		items, _, err := build(t, wire(everywhere()), "pool", &trawl.Options{MaxPages: 5}).Run(t.Context(), endless("http://s.test/%d", &read))
		require.NoError(t, err)
		assert.Len(t, items, 5)

		w, began := everywhere(), time.Now()
		w.takes = 4 * time.Second
		items, report, err := build(t, wire(w), "executor", &trawl.Options{MaxTime: 10 * time.Second}).Run(t.Context(), endless("http://s.test/%d", &read))
		require.NoError(t, err)
		assert.NotEmpty(t, items)
		assert.Equal(t, report.Skipped, report.SkippedBy["limit on time"])
		assert.Equal(t, 10*time.Second, time.Since(began))
	})
}

func TestDepthIsTheShortestWayHoweverSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := map[string]string{"/slow": "/x", "/quick": "/detour", "/detour": "/x", "/x": "/y", "/y": "/z"}
		w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
			path := strings.TrimPrefix(req.URL, "http://s.test")
			switch path {
			case "/":
				return page("/slow", "/quick"), nil
			case "/slow":
				time.Sleep(10 * time.Second)
			}
			return page(links[path]), nil
		}}
		items, report, err := crawl(t, w, &trawl.Options{MaxDepth: 3}, "http://s.test/")
		require.NoError(t, err)
		assert.Contains(t, items, "http://s.test/y")
		assert.Equal(t, "http://s.test/z", report.SkippedAt["depth limit"])
	})
}

func TestRedirectLoopsFailOnce(t *testing.T) {
	for _, starts := range [][]string{{"/a", "/ok"}, {"/a", "/b", "/ok"}} {
		w := site(map[string]*components.Response{"http://s.test/a": moved("/b"), "http://s.test/b": moved("/a"), "http://s.test/ok": page()})
		for i := range starts {
			starts[i] = "http://s.test" + starts[i]
		}
		items, report, _ := crawl(t, w, fast(), starts...)
		assert.Equal(t, []string{"http://s.test/ok"}, items)
		assert.Equal(t, map[string]int{"bad redirect": 1}, report.FailedBy)
		assert.LessOrEqual(t, len(w.log), 23)
	}
}

func TestARedirectsTargetIsHandledOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &web{answer: func(req *components.Request, nth int) (*components.Response, error) {
			switch path := strings.TrimPrefix(req.URL, "http://s.test"); {
			case path == "/":
				return page("/old1", "/old2", "/gated"), nil
			case path == "/new" && nth == 1:
				return status(503), nil
			case strings.HasPrefix(path, "/old"):
				return moved("/new"), nil
			case path == "/gated" && nth == 1:
				return moved("/set-cookie"), nil
			case path == "/set-cookie":
				return moved("/gated"), nil
			}
			return page(), nil
		}}
		items, report, err := crawl(t, w, nil, "http://s.test/")
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"http://s.test/", "http://s.test/new", "http://s.test/gated"}, items)
		assert.Equal(t, map[string]int{"seen": 1}, report.SkippedBy)
	})
}

func TestEveryHopMeetsTheRules(t *testing.T) {
	w := site(map[string]*components.Response{
		"http://s.test/": page("/out", "/in", "/in2", "/app"), "http://s.test/out": moved("http://other.test/"),
		"http://s.test/in": moved("/denied"), "http://s.test/in2": moved("/private"), "http://s.test/app": moved("myapp://open"),
	})
	w.robots = "User-agent: *\nDisallow: /private"
	_, report, err := crawl(t, w, &trawl.Options{Delay: trawl.None, Deny: []string{"denied"}}, "http://s.test/")
	require.NoError(t, err)
	assert.Len(t, w.log, 5)
	assert.Equal(t, map[string]int{"out of scope": 1, "denied": 1, "robots.txt": 1, "not a web URL": 1}, report.SkippedBy)
}

func TestTheScopeIsWhereTheSeedEnded(t *testing.T) {
	for host, warnings := range map[string]int{"www.shop.test": 0, "new.test": 1} {
		w := linking("/1", "/2", "/3")
		answer := w.answer
		w.answer = func(req *components.Request, nth int) (*components.Response, error) {
			if req.URL == "http://shop.test/" {
				return moved("https://" + host), nil
			}
			return answer(req, nth)
		}
		items, report, err := crawl(t, w, fast(), "http://shop.test/")
		require.NoError(t, err)
		assert.Len(t, items, 4)
		assert.Len(t, report.Warnings, warnings)
	}
}

func TestRedirectsKeepOrChangeTheMethodAsBrowsersDo(t *testing.T) {
	for code, want := range map[int]string{301: "GET  ", 302: "GET  ", 303: "GET  ", 307: "POST qty=2 a/b", 308: "POST qty=2 a/b"} {
		w := site(map[string]*components.Response{"http://s.test/buy": status(code, "Location", "/echo"), "http://s.test/echo": page()})
		req := &components.Request{Method: "POST", URL: "http://s.test/buy", Body: []byte("qty=2"), Header: http.Header{"Content-Type": {"a/b"}}}
		require.NoError(t, req.SetPayload("kept"))
		f := wireWith(w, func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
			payload, err := components.Payload[string](resp)
			r := resp.Request
			return components.Parsed[string]{Items: []string{
				fmt.Sprintf("%s %s %s", r.Method, r.Body, r.Header.Get("Content-Type")), payload, r.RedirectedFrom,
			}}, err
		})
		items, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.Requests(req))
		require.NoError(t, err)
		assert.Equal(t, []string{want, "kept", "http://s.test/buy"}, items)
	}
}

func TestRefreshIsARedirect(t *testing.T) {
	w := site(map[string]*components.Response{
		"http://s.test/meta":     html(`<base href="/b/"><meta content="0; URL='next'" http-equiv="Refresh">`),
		"http://s.test/header":   status(200, "Refresh", "0;url=/after"),
		"http://s.test/noscript": html(`<noscript><meta http-equiv="refresh" content="0;url=/nojs"></noscript>`),
		"http://s.test/reload":   html(`<meta http-equiv="refresh" content="300">`),
		"http://s.test/b/next":   page(), "http://s.test/after": page(),
	})
	items, _, err := build(t, wire(w), "executor", fast()).Run(t.Context(),
		seeds.URLs("http://s.test/meta", "http://s.test/header", "http://s.test/noscript", "http://s.test/reload"))
	require.NoError(t, err)
	assert.Equal(t, []string{"http://s.test/b/next", "http://s.test/after", "http://s.test/noscript", "http://s.test/reload"}, items)
}

func TestABareNameIsTriedOverHTTPSThenHTTP(t *testing.T) {
	w := &web{robots: "answer", answer: func(req *components.Request, _ int) (*components.Response, error) {
		if strings.HasPrefix(req.URL, "https://old") {
			return nil, tls.RecordHeaderError{}
		}
		return page(), nil
	}}
	items, report, _ := crawl(t, w, fast(), "new.test", "old.test:8080/x", "https://old2.test/")
	assert.ElementsMatch(t, []string{"https://new.test/", "http://old.test:8080/x"}, items)
	assert.Equal(t, map[string]int{"TLS": 1}, report.FailedBy)
}

func TestASeedsCredentialsGoToItsHostOnly(t *testing.T) {
	w := site(map[string]*components.Response{
		"https://s.test/":    page("/in", "/out", "https://other.test/link", "http://s.test/plain"),
		"https://s.test/out": moved("https://other.test/hop"), "https://s.test/in": page(),
		"https://t.test/": page("https://s.test/from-another-seed"),
	})
	_, _, err := build(t, wire(w), "pool", &trawl.Options{Delay: trawl.None, Scope: "any"}).Run(t.Context(), seeds.Requests(
		&components.Request{URL: "https://me:sesame@s.test/", Header: http.Header{"X-Api-Key": {"k"}}},
		&components.Request{URL: "https://t.test/"},
	))
	require.NoError(t, err)
	var trusted []string
	for _, h := range w.log {
		if len(h.Header) > 0 {
			assert.Equal(t, http.Header{"X-Api-Key": {"k"}, "Authorization": {"Basic bWU6c2VzYW1l"}}, h.Header)
			trusted = append(trusted, h.URL)
		}
	}
	assert.ElementsMatch(t, []string{"https://s.test/", "https://s.test/in", "https://s.test/out"}, trusted)
	assert.Len(t, w.log, 8)
}
