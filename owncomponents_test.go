package trawl_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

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
	"github.com/trawl/trawl/retry"
)

// tokens serves pages that link to links, and records each path's Authorization.
func tokens(t *testing.T, links ...string) (*httptest.Server, *sync.Map) {
	var got sync.Map
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got.Store(r.URL.Path, r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write(page(links...).Body)
	}))
	t.Cleanup(s.Close)
	return s, &got
}

func tokenAt(t *testing.T, got *sync.Map, path string) any {
	token, asked := got.Load(path)
	require.True(t, asked, path)
	return token
}

func withToken(token string) components.HTTPSender {
	return sender.HTTP(&sender.Options{Header: http.Header{"Authorization": {token}}})
}

func routeTo(match factory.Match, s components.HTTPSender) factory.Rule[string] {
	return factory.Route(match, s, components.ParseFunc(urlAndLinks), processor.Identity[string]())
}

func hostOf(s *httptest.Server) factory.Match { return factory.Host(s.Listener.Addr().String()) }

func TestARouteWithNoSenderTakesItsHosts(t *testing.T) {
	b, got := tokens(t)
	f := wire(withToken("A"))
	f.Add(routeTo(hostOf(b), withToken("B")), routeTo(factory.Label("detail"), nil))
	_, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.Requests(&components.Request{URL: b.URL + "/7", Label: "detail"}))
	require.NoError(t, err)
	assert.Equal(t, "B", tokenAt(t, got, "/7"))
}

func TestHeadersGoToTheHostThatTheyAreFor(t *testing.T) {
	shared := withToken("A")
	passOn := func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error) {
		return next.Send(ctx, req)
	}
	for name, c := range map[string]struct {
		senderOfB func(host string) components.HTTPSender
		want      string
	}{
		"its own sender":         {func(string) components.HTTPSender { return withToken("B") }, "B"},
		"the factory's":          {func(string) components.HTTPSender { return nil }, ""},
		"the factory's, named":   {func(string) components.HTTPSender { return shared }, ""},
		"the factory's, wrapped": {func(string) components.HTTPSender { return sender.Wrap(shared, passOn) }, ""},
		"bound by name": {func(host string) components.HTTPSender {
			return sender.HTTP(&sender.Options{HostHeaders: map[string]http.Header{host: {"authorization": {"B"}}, "c.test": {"Authorization": {"C"}}}})
		}, "B"},
	} {
		t.Run(name, func(t *testing.T) {
			b, atB := tokens(t)
			a, atA := tokens(t, b.URL+"/linked")
			f := wire(shared)
			f.Add(routeTo(hostOf(b), c.senderOfB(b.Listener.Addr().String())))
			_, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs(a.URL))
			require.NoError(t, err)
			assert.Equal(t, "A", tokenAt(t, atA, "/"))
			assert.Equal(t, c.want, tokenAt(t, atB, "/linked"))
		})
	}
}

// redirecting serves a home page whose links redirect: to a page that robots.txt
// forbids, to another host, and twice to one page.
func redirecting(t *testing.T) string {
	other, _ := tokens(t)
	targets := map[string]string{"/1": "/private", "/2": other.URL + "/", "/3": "/open", "/4": "/open"}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /private")
		case targets[r.URL.Path] != "":
			http.Redirect(w, r, targets[r.URL.Path], http.StatusFound)
		default:
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write(page("/1", "/2", "/3", "/4").Body)
		}
	}))
	t.Cleanup(s.Close)
	return s.URL
}

func TestTheRulesApplyWhereAClientThatFollowsRedirectsEnds(t *testing.T) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	follows := components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		out, _ := http.NewRequestWithContext(ctx, req.Method, req.URL, nil)
		in, err := client.Do(out)
		if err != nil {
			return nil, err
		}
		defer in.Body.Close()
		body, err := io.ReadAll(in.Body)
		return &components.Response{Request: req, URL: in.Request.URL.String(), StatusCode: in.StatusCode, Header: in.Header, Body: body}, err
	})
	home := redirecting(t)
	items, report, err := crawl(t, follows, fast(), home)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{home + "/", home + "/open"}, items)
	require.Len(t, report.Warnings, 1)
	assert.Contains(t, report.Warnings[0], "CheckRedirect")

	items, report, err = crawl(t, sender.FromClient(client, nil), fast(), home)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{home + "/", home + "/open"}, items)
	assert.Empty(t, report.Warnings)
}

func TestAClientOfOnesOwnKeepsItsCookiesAndTheLimits(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "new", Value: "2"})
		fmt.Fprint(w, r.Header.Get("Cookie"))
	}))
	defer s.Close()
	jar, _ := cookiejar.New(nil)
	at, _ := url.Parse(s.URL)
	jar.SetCookies(at, []*http.Cookie{{Name: "old", Value: "1"}})
	own := sender.FromClient(&http.Client{Jar: jar}, &sender.Options{MaxBody: 8})
	defer own.Close()

	resp, err := own.Send(t.Context(), &components.Request{URL: s.URL})
	require.NoError(t, err)
	assert.Equal(t, "old=1", resp.Text())
	assert.Len(t, jar.Cookies(at), 2)
	_, err = own.Send(t.Context(), &components.Request{URL: s.URL})
	assert.ErrorContains(t, err, "MaxBody")
}

func TestAKeyThatAWrapperAddsStaysOutOfThePagesURL(t *testing.T) {
	s, _ := tokens(t)
	for _, change := range []func(string) string{
		func(u string) string { return u + "&api_key=SECRET" },
		func(u string) string { return s.URL + "/via/SECRET?url=" + url.QueryEscape(u) },
	} {
		keyed := sender.Wrap(sender.HTTP(nil), func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error) {
			req.URL = change(req.URL)
			return next.Send(ctx, req)
		})
		items, report, err := crawl(t, keyed, &trawl.Options{IgnoreRobots: true}, s.URL+"/a?b=1")
		require.NoError(t, err)
		assert.Equal(t, []string{s.URL + "/a?b=1"}, items)
		assert.Empty(t, report.Warnings)
	}
}

func TestAnyLayerCanAskForARetry(t *testing.T) {
	for _, afterSending := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			asked := 0
			picky := sender.Wrap(retry.Wrap(everywhere(), retry.Constant(3, 0)),
				func(ctx context.Context, req *components.Request, next components.HTTPSender) (resp *components.Response, err error) {
					if asked++; afterSending || asked == 3 {
						resp, err = next.Send(ctx, req)
					}
					if asked < 3 {
						return nil, components.ErrRetry
					}
					return resp, err
				})
			items, _, err := crawl(t, picky, &trawl.Options{IgnoreRobots: true}, "https://a.test/")
			require.NoError(t, err)
			assert.Len(t, items, 1)
		})
	}
}

func TestAnAnswerThatThePolicyAlwaysRejectsFailsItsPage(t *testing.T) {
	policy := retry.Constant(2, 0)
	policy.Retryable = func(a retry.Attempt) bool { return strings.Contains(a.Response.Text(), "captcha") }
	w := site(map[string]*components.Response{"https://a.test/": html("captcha")})
	items, report, err := crawl(t, retry.Wrap(w, policy), fast(), "https://a.test/")
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Empty(t, items)
	assert.Equal(t, map[string]int{"rejected answer": 1}, report.FailedBy)
	assert.Len(t, w.hits("/"), 2)
}

func TestAStateThatWouldBeLostIsAFailure(t *testing.T) {
	type state struct {
		category string
		Page     int
	}
	for _, lossy := range []any{state{"tea", 1}, &state{}, []state{{}}, map[string]any{"a": state{}}} {
		assert.ErrorContains(t, new(components.Request).SetPayload(lossy), "category")
	}
	w := everywhere()
	f := wireWith(w, func(_ context.Context, resp *components.Response) (out components.Parsed[string], _ error) {
		next := resp.Follow("/next").WithState("", state{"tea", 1})
		next.Header.Set("X-Works", "yes")
		out.Follow = append(out.Follow, next)
		return out, nil
	})
	_, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs("https://a.test/"))
	assert.ErrorContains(t, err, "category")
	assert.Empty(t, w.hits("/next"))
}

type (
	ignores        struct{}
	opensBare      struct{ ignores }
	commitsBare    struct{ ignores }
	closesWithCtx  struct{ ignores }
	opensByPointer struct{ ignores }
	embedsLibrary  struct {
		ignores
		*sql.Tx
	}
)

func (ignores) Persist(context.Context, []string) error { return nil }
func (opensBare) Open() error                           { return nil }
func (commitsBare) Commit() error                       { return nil }
func (closesWithCtx) Close(context.Context) error       { return nil }
func (*opensByPointer) Open(context.Context) error      { return nil }

func TestAnOptionalMethodThatWouldNeverBeCalledIsRefused(t *testing.T) {
	wireTo := func(p components.Persister[string]) error {
		_, err := factory.New(everywhere(), components.ParseFunc(urlAndLinks), processor.Identity[string](), p).Pool(nil)
		return err
	}
	assert.ErrorContains(t, wireTo(opensBare{}), "make it Open(context.Context) error")
	assert.ErrorContains(t, wireTo(commitsBare{}), "make it Commit(context.Context) error")
	assert.ErrorContains(t, wireTo(closesWithCtx{}), "make it Close() error")
	assert.ErrorContains(t, wireTo(opensByPointer{}), "pointer receiver")
	assert.NoError(t, wireTo(&opensByPointer{}))
	assert.NoError(t, wireTo(embedsLibrary{}))
}

// offers is a page of 50 items, with or without their prices.
func offers(withPrices bool) *web {
	var body strings.Builder
	for i := range 50 {
		fmt.Fprintf(&body, "<li><b>tea %d</b><u>green</u>", i)
		if withPrices {
			fmt.Fprintf(&body, "<i>%d</i>", i+1)
		}
	}
	return site(map[string]*components.Response{"https://a.test/": html(body.String()), "https://a.test/2": html(body.String() + "<li><b>last</b><i>1</i>")})
}

type teaOffer struct {
	Name  string `css:"b"`
	Price *int   `css:"i"`
}

// saveOffers runs a job whose persister knows nothing but Persist, and returns what that got.
func saveOffers[T any](ctx context.Context, t *testing.T, w *web, path string, persisted func()) (rows []T, _ *trawl.Report, _ error) {
	own := components.PersistFunc(func(_ context.Context, items []T) error {
		rows = append(rows, items...)
		persisted()
		return nil
	})
	f := factory.New(w, parser.Struct[T](&parser.Options{Each: "li"}), processor.Identity[T](), own)
	c := build(t, f, "simple", &trawl.Options{Delay: trawl.None, Store: sqlite.New(path), Version: "1"})
	report, err := c.RunAndSave(ctx, seeds.URLs("https://a.test/", "https://a.test/2"))
	return rows, report, err
}

func TestAPersisterThatSaysNothingGetsNoItemsOfABadRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	rows, report, err := saveOffers[teaOffer](t.Context(), t, offers(true), path, func() {})
	require.NoError(t, err)
	assert.Len(t, rows, 101)
	require.Len(t, report.Warnings, 1)
	assert.Contains(t, report.Warnings[0], "add Resume")

	rows, _, err = saveOffers[teaOffer](t.Context(), t, offers(false), path, func() {})
	require.ErrorIs(t, err, trawl.ErrCheckFailed)
	assert.Empty(t, rows)
}

func TestARunResumesWithANewOptionalFieldButNotWithAnotherSelector(t *testing.T) {
	type reselected struct {
		Name  string `css:"u"`
		Price *int   `css:"i"`
	}
	type withRequiredNumber struct {
		teaOffer
		Stock int `css:"i"`
	}
	type extended struct {
		Colour *string `css:"u"`
		Name   string  `css:"b"`
		Price  *int    `css:"i"`
	}
	path := filepath.Join(t.TempDir(), "job")
	ctx, cancel := context.WithCancel(t.Context())
	w := offers(true)
	answer := w.answer
	w.answer = func(req *components.Request, nth int) (*components.Response, error) {
		if req.URL == "https://a.test/2" && nth == 1 {
			<-ctx.Done()
		}
		return answer(req, nth)
	}
	rows, _, err := saveOffers[teaOffer](ctx, t, w, path, cancel)
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, rows, 50)

	_, _, err = saveOffers[reselected](t.Context(), t, offers(true), path, func() {})
	require.ErrorIs(t, err, sqlite.ErrOtherJob)
	_, _, err = saveOffers[withRequiredNumber](t.Context(), t, offers(true), path, func() {})
	require.ErrorIs(t, err, sqlite.ErrOtherJob)

	all, report, err := saveOffers[extended](t.Context(), t, offers(true), path, func() {})
	require.NoError(t, err)
	assert.True(t, report.Resumed)
	require.Len(t, all, 101)
	assert.Equal(t, extended{Name: "tea 0", Price: new(1)}, all[0])
	assert.Equal(t, extended{Colour: new("green"), Name: "tea 0", Price: new(1)}, all[50])
}

func TestKeysFollowItemsThroughAnExpansion(t *testing.T) {
	letters := processor.Expand(func(_ context.Context, url string) ([]string, error) {
		_, word, _ := strings.Cut(url, "=")
		if word == "bad" {
			return nil, errors.New("no")
		}
		return strings.Split(word, ""), nil
	})
	byWord := processor.Unique(func(url string) string { return url[strings.Index(url, "?")+1:] })
	byLetter := processor.Unique(func(letter string) string { return letter })
	for want, p := range map[string]components.DataProcessor[string, string]{
		"aabbc": processor.Chain(byWord, letters),
		"abc":   processor.Chain(letters, byLetter),
	} {
		f := factory.New(everywhere(), components.ParseFunc(urlAndLinks), p, nil)
		items, report, err := build(t, f, "simple", fast()).Run(t.Context(),
			seeds.URLs("https://a.test/1?w=aab", "https://a.test/2?w=aab", "https://a.test/3?w=", "https://a.test/4?w=bad", "https://a.test/5?w=bc"))
		require.ErrorIs(t, err, trawl.ErrPagesFailed)
		assert.Equal(t, want, strings.Join(items, ""))
		assert.Equal(t, 1, report.FailedItems)
	}
}

type mirrorOnFailure struct {
	components.ResponseParser[string]
}

func (mirrorOnFailure) ParseFailure(_ context.Context, req *components.Request, _ error) (out components.Parsed[string], _ error) {
	if !strings.HasSuffix(req.URL, "/hopeless") {
		out.Follow = append(out.Follow, &components.Request{URL: req.URL + "/mirror"})
	}
	return out, nil
}

func TestAParserCanMakeUpForAFailedRequest(t *testing.T) {
	w := site(map[string]*components.Response{
		"https://a.test/": page("/gone", "/shut", "/hopeless"), "https://a.test/shut": status(403), "https://a.test/hopeless": status(403),
		"https://a.test/gone/mirror": page(), "https://a.test/shut/mirror": page(),
	})
	f := factory.New(w, mirrorOnFailure{components.ParseFunc(urlAndLinks)}, processor.Identity[string](), nil)
	items, report, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs("https://a.test/"))
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.ElementsMatch(t, []string{"https://a.test/", "https://a.test/gone/mirror", "https://a.test/shut/mirror"}, items)
	assert.Equal(t, []int{1, 1, 0}, []int{report.Failed, report.FailedItems, report.Broken})
}
