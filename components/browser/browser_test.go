package browser_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// A rig is a browser, and the warnings that it gave.
type rig struct {
	*browser.Sender
	t        testing.TB
	warnings sync.Map
}

func newRig(t testing.TB, inner components.HTTPSender, opts browser.Options) *rig {
	t.Helper()
	if browser.Render(inner, nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	if opts.Timeout == 0 {
		opts.Timeout = 2 * time.Minute // for a busy machine
	}
	r := &rig{Sender: browser.Render(inner, &opts), t: t}
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func (r *rig) send(req *components.Request) (*components.Response, error) {
	return r.Send(crawl.OnWarning(r.t.Context(), func(w string) { r.warnings.Store(w, true) }), req)
}

func (r *rig) get(url string) *components.Response {
	r.t.Helper()
	resp, err := r.send(&components.Request{URL: url})
	require.NoError(r.t, err)
	return resp
}

func (r *rig) fail(url string) error {
	_, err := r.send(&components.Request{URL: url})
	return err
}

func (r *rig) warned() (all string) {
	for w := range r.warnings.Range {
		all += fmt.Sprintln(w)
	}
	return all
}

func texts(resp *components.Response, css string) (found []string) {
	s, _ := selector.Compile(css)
	nodes, _ := s.Find(resp)
	for _, n := range nodes {
		found = append(found, n.Text())
	}
	return found
}

// drawing returns a page whose script can await, and can show(text).
func drawing(script string) string {
	return `<!doctype html><body><script>
		const show = text => document.body.append(Object.assign(document.createElement("p"), {textContent: text}));
		const get = (...args) => fetch(...args).then(r => r.text(), () => "failed");
		(async () => {` + script + `})()</script>`
}

// A site serves pages, and counts its requests.
type site struct {
	*http.ServeMux
	URL   string
	mu    sync.Mutex
	asked map[string]int
}

func newSite(t testing.TB, pages map[string]string) *site {
	s := &site{ServeMux: http.NewServeMux(), asked: map[string]int{}}
	for path, body := range pages {
		s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			if strings.HasSuffix(path, ".js") {
				w.Header().Set("Content-Type", "text/javascript")
				w.Header().Set("Cache-Control", "max-age=600")
			}
			fmt.Fprint(w, body)
		})
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.asked[r.URL.Path]++
	s.mu.Unlock()
	s.ServeMux.ServeHTTP(w, r)
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[path]
}

func TestRendering(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{
		"/app.js":    `document.title = "drawn"`,
		"/worker.js": `fetch("/echo", {method: "POST", body: "worker"}).then(r => r.text()).then(postMessage)`,
		"/busy": drawing(`alert(1); confirm(2); show(await get("/hop", {method: "POST", body: "é"}));
			new Worker("/worker.js").onmessage = e => show(e.data)`) + `<script src=/app.js></script><img src=/a.png><video src=/a.mp4></video>
			<style>@font-face {font-family: f; src: url(/a.woff)} body {font-family: f}</style>x`,
		"/asks": drawing(`for (const ask of [() => Notification.requestPermission(), () => navigator.geolocation.getCurrentPosition(() => {}),
				() => navigator.credentials.get({password: true}), () => document.body.requestFullscreen(), () => close()]) {
				Promise.resolve().then(ask).catch(() => {});
			}
			setTimeout(() => show([innerWidth, outerWidth, document.visibilityState]), 100)`),
		"/stale":   drawing("") + `<script src=/stale-script></script>`,
		"/again":   `<script src=/app.js></script>`,
		"/late":    drawing(`setTimeout(() => show("late"), 700)`),
		"/away":    drawing(`location.replace("/elsewhere?a=1")`),
		"/loop":    drawing(`location.reload()`),
		"/polling": drawing(`show("live"); setInterval(() => get("/echo"), 150)`),
		"/needs":   drawing(`show("Deals"); await get("/status" + location.search)`),
		"/cookies": drawing(`show(document.cookie); document.cookie = "mine=2"; document.cookie = "old=; max-age=0";
			document.cookie = "secret=stolen"; show(await get("/jar")); show(document.cookie); document.cookie = "last=5"`),
	})
	s.Handle("/hop", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	s.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s", body, r.UserAgent(), r.Header.Get("X-Key"))
	})
	s.HandleFunc("/status", func(w http.ResponseWriter, r *http.Request) {
		var status int
		_, _ = fmt.Sscan(r.URL.RawQuery, &status)
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
	})
	s.HandleFunc("/legacy", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Etag", `"1"`)
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("<meta charset=windows-1251>"+drawing("show('\xD7\xE0\xE9')")))
	})
	s.HandleFunc("/stale-script", func(w http.ResponseWriter, r *http.Request) {
		version := fmt.Sprint(s.count("/stale-script") / 2)
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Cache-Control", "max-age=0")
		w.Header().Set("Etag", `"`+version+`"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("show("+version+")"))
	})
	s.HandleFunc("/jar", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = []string{"fresh=3"}
		if r.URL.RawQuery == "fill" {
			w.Header()["Set-Cookie"] = []string{"old=1", "secret=4; HttpOnly"}
		}
		fmt.Fprint(w, r.Header.Get("Cookie"))
	})
	s.HandleFunc("/gate", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("pass"); err != nil {
			fmt.Fprint(w, drawing(`document.cookie = "pass=1"; location.reload()`))
			return
		}
		fmt.Fprint(w, "<p>inside")
	})
	r := newRig(t, sender.HTTP(&sender.Options{UserAgent: "ours"}), browser.Options{})

	t.Run("cookies are shared, but for HttpOnly ones", func(t *testing.T) {
		r.get(s.URL + "/jar?fill")
		assert.Equal(t, []string{"old=1", "secret=4; mine=2", "mine=2; fresh=3"}, texts(r.get(s.URL+"/cookies"), "p"))
		assert.Equal(t, "secret=4; mine=2; fresh=3; last=5", r.get(s.URL+"/jar").Text())
	})
	t.Run("a script that is not fresh is asked for again", func(t *testing.T) {
		for _, version := range []string{"0", "1", "1", "2"} {
			assert.Equal(t, []string{version}, texts(r.get(s.URL+"/stale"), "p"))
		}
	})
	for name, test := range map[string]func(t *testing.T){
		"all requests go through the inner sender, and only those that matter": func(t *testing.T) {
			resp, err := r.send(&components.Request{URL: s.URL + "/busy", Header: http.Header{"X-Key": {"k"}}})
			require.NoError(t, err)
			assert.Equal(t, []string{"é ours k", "worker ours k"}, texts(resp, "p"))
			assert.Equal(t, "drawn", r.get(s.URL+"/again").Title())
			for path, want := range map[string]int{"/busy": 1, "/app.js": 1, "/a.png": 0, "/a.mp4": 0, "/a.woff": 0, "/favicon.ico": 0} {
				assert.Equal(t, want, s.count(path), path)
			}
		},
		"the result is UTF-8, and never judged unchanged": func(t *testing.T) {
			resp, err := r.send(&components.Request{URL: s.URL + "/legacy", Header: http.Header{"If-None-Match": {`"1"`}}})
			require.NoError(t, err)
			assert.Equal(t, []string{"Чай"}, texts(resp, "p"))
			assert.Empty(t, resp.Header.Get("Etag")+resp.Header.Get("Last-Modified"))
		},
		"a page is in front on a desktop, and may ask for what it likes": func(t *testing.T) {
			assert.Equal(t, []string{"1280,1280,visible"}, texts(r.get(s.URL+"/asks"), "p"))
		},
		"a page that is still empty gets longer": func(t *testing.T) {
			assert.Equal(t, []string{"late"}, texts(r.get(s.URL+"/late"), "p"))
		},
		"a page that polls is read": func(t *testing.T) {
			assert.Equal(t, []string{"live"}, texts(r.get(s.URL+"/polling"), "p"))
		},
		"a navigation is a redirect": func(t *testing.T) {
			to, _ := r.get(s.URL + "/away").Redirect()
			assert.Equal(t, s.URL+"/elsewhere?a=1", to)
			assert.Zero(t, s.count("/elsewhere"))
		},
		"a reload has the script's cookie, and does not go on for ever": func(t *testing.T) {
			assert.Equal(t, []string{"inside"}, texts(r.get(s.URL+"/gate"), "p"))
			assert.ErrorContains(t, r.fail(s.URL+"/loop"), "keeps reloading")
		},
		"failed data does not pass for a page": func(t *testing.T) {
			require.ErrorIs(t, r.fail(s.URL+"/needs?503"), components.ErrRetry)
			resp := r.get(s.URL + "/needs?429")
			assert.Equal(t, "429 7", fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("Retry-After")))
			r.get(s.URL + "/needs?404")
			assert.Contains(t, r.warned(), "failed (status 404)")
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

func TestClickingGoesOnToTheEndOrTheCap(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(shop.Handler())
	defer server.Close()
	r := newRig(t, sender.HTTP(nil), browser.Options{Click: "//button[@id='more']", WaitFor: "article"})
	assert.Len(t, texts(r.get(server.URL+"/deals"), "article"), len(shop.Deals()))
	assert.Empty(t, r.warned())

	s := newSite(t, map[string]string{"/link": drawing(`show("kept")`) + `<article></article><button id=more onclick="location='/next'">`,
		"/turn": `<article><i>a</i><i>b</i><i>c</i><i>d</i><i>e</i></article><button id=more onclick="this.previousSibling.innerHTML='f'">`})
	assert.Equal(t, []string{"kept"}, texts(r.get(s.URL+"/link"), "p"))
	assert.Contains(t, r.warned(), "leads to another page")
	r.get(s.URL + "/turn")
	assert.Contains(t, r.warned(), "replaces what a page shows")
}

func TestScrollingStopsAtTheCapAndSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"/": `<style>p {height: 3000px}</style>` + drawing(`show(0);
		onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && show(1)`)})
	r := newRig(t, sender.HTTP(nil), browser.Options{Scroll: true, MaxRepeats: 2})
	assert.Len(t, texts(r.get(s.URL), "p"), 3)
	assert.Contains(t, r.warned(), "at the cap of 2")
}

func TestWaitForOutlastsTimersAndHeldRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"/": drawing(`get("/held"); setTimeout(() => show("late"), 1800)`) + "x"})
	s.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r := newRig(t, sender.HTTP(&sender.Options{Timeout: -1}), browser.Options{WaitFor: "p"})
	assert.Equal(t, []string{"late"}, texts(r.get(s.URL), "p"))
}

func TestWhatNeedsNoBrowserGetsNone(t *testing.T) {
	page := "<script></script>"
	for name, c := range map[string]struct {
		path, kind, body string
		status           int
		sink             bool
	}{
		"an error": {"/", "text/html", page, 404, false}, "a redirect": {"/", "text/html", page, 302, false},
		"robots.txt": {"/robots.txt", "text/html", page, 200, false}, "XML": {"/", "text/xml", page, 200, false},
		"JSON as HTML": {"/", "text/html", `["<script>"]`, 200, false}, "a download": {"/", "text/html", page, 200, true},
		"no script": {"/", "text/html", `<p>one = 1<script type="application/ld+json">{}</script>`, 200, false},
		"a refresh": {"/", "text/html", `<meta http-equiv=refresh content="0;url=/b">` + page, 200, false},
	} {
		want := &components.Response{URL: "http://shop.test" + c.path, StatusCode: c.status, Header: http.Header{"Content-Type": {c.kind}}, Body: []byte(c.body)}
		inner := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) { return want, nil })
		ctx := t.Context()
		if c.sink {
			ctx = crawl.WithSink(ctx, func(*components.Response) (io.Writer, error) { return io.Discard, nil })
		}
		got, err := newRig(t, inner, browser.Options{}).Send(ctx, &components.Request{URL: want.URL})
		require.NoError(t, err, name)
		assert.Same(t, want, got, name)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, opts := range map[string]browser.Options{
		"Options.Path": {Path: "/no/such/browser"}, "Options.Click: ": {Click: "a[["}, "Options.WaitFor: a JSON path": {WaitFor: "path:a"},
		"needs Missing": {Auto: true}, "Tabs": {Tabs: -1},
		"rendered always": {Auto: true, Scroll: true, Missing: func(*components.Response) int { return 0 }},
	} {
		assert.ErrorContains(t, browser.Render(sender.HTTP(nil), &opts).Check(), want)
	}
	assert.ErrorContains(t, browser.Render(nil, nil).Check(), "nil")
}

func TestAutoRendersOnlyWhatLacksSomething(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"/plain": drawing(`show("extra")`) + "<p>plain", "/drawn": drawing(`show("drawn")`)})
	var asked atomic.Int32
	r := newRig(t, sender.HTTP(nil), browser.Options{Auto: true, Missing: func(resp *components.Response) int {
		asked.Add(1)
		return 1 - min(len(texts(resp, "p")), 1)
	}})
	assert.Equal(t, []string{"plain"}, texts(r.get(s.URL+"/plain"), "p"))
	assert.EqualValues(t, 1, asked.Load())
	assert.Equal(t, []string{"drawn"}, texts(r.get(s.URL+"/drawn"), "p"))
	assert.Equal(t, 1, s.count("/drawn"))
}

func TestAutoFindsTheRarePageThatIsDrawn(t *testing.T) {
	t.Parallel()
	text := "<div>" + strings.Repeat("word ", 200) + "</div>"
	s := newSite(t, map[string]string{"/page": drawing(`if (location.search == "?rare") show("drawn")`) + text})
	r := newRig(t, sender.HTTP(nil), browser.Options{Auto: true, Tabs: 8, Missing: func(resp *components.Response) int {
		return 1 - min(len(texts(resp, "p")), 1)
	}})
	var plain sync.WaitGroup
	for range 21 {
		plain.Go(func() { assert.Empty(t, texts(r.get(s.URL+"/page"), "p")) })
	}
	plain.Wait()
	assert.Equal(t, []string{"drawn"}, texts(r.get(s.URL+"/page?rare"), "p"))
}
