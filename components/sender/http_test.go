package sender_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

func TestAgainstHTTPBin(t *testing.T) {
	base := serve(t, httpbin.New().ServeHTTP).URL
	c := client(t, nil)

	for _, status := range []int{200, 204, 301, 304, 308, 401, 404, 418, 429, 500, 503} {
		req := &request{URL: fmt.Sprint(base, "/status/", status)}
		resp := send(t, c, req)
		assert.Equal(t, status, resp.StatusCode)
		assert.Same(t, req, resp.Request)
		assert.Equal(t, req.URL, resp.URL)
		assert.False(t, resp.FetchedAt.IsZero())
	}
	assert.Equal(t, "/relative-redirect/2", send(t, c, &request{URL: base + "/redirect/3"}).Header.Get("Location"))
	assert.Contains(t, get(t, c, base+"/gzip"), `"gzipped": true`)
	assert.Contains(t, get(t, c, base+"/deflate"), `"deflated": true`)
	assert.Contains(t, get(t, c, base+"/user-agent"), `"trawl/`)
	assert.Equal(t, "*****", get(t, c, base+"/drip?numbytes=5&duration=20ms&delay=0"))
	assert.Len(t, get(t, c, base+"/stream-bytes/70000"), 70000)
	assert.NotContains(t, send(t, c, &request{URL: base + "/headers", Header: http.Header{"Range": {"bytes=5-"}}}).Text(), "gzip")
	assert.Empty(t, send(t, c, &request{Method: "HEAD", URL: base + "/html"}).Body)
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
		req := &request{Method: method, URL: base + "/anything", Body: []byte("q=kettle"), Header: http.Header{"content-type": {"text/plain"}}}
		for range 2 { // as a retry would
			assert.Contains(t, string(send(t, c, req).Body), `"data": "q=kettle"`)
		}
	}

	get(t, c, base+"/cookies/set?tea=green")
	assert.Contains(t, get(t, c, base+"/cookies"), `"tea": "green"`)
	get(t, c, base+"/cookies/delete?tea=")
	assert.NotContains(t, get(t, c, base+"/cookies"), "tea")

	assert.Equal(t, 401, send(t, c, &request{URL: base + "/basic-auth/ann/p@ss"}).StatusCode)
	resp := send(t, c, &request{URL: strings.Replace(base, "//", "//ann:p%40ss@", 1) + "/basic-auth/ann/p@ss"})
	assert.Equal(t, 200, resp.StatusCode)
	assert.NotContains(t, resp.URL, "ann:")
}

func TestURLsGoOnTheWireAsWritten(t *testing.T) {
	// Not net/http's server, which rejects a stray percent sign.
	c := client(t, &sender.Options{AllowPrivate: true, Dial: firstLines(t)})
	for url, want := range map[string]string{
		"http://shop.test/deals/50%-off":           "/deals/50%-off shop.test",
		"http://shop.test/find?q=100%":             "/find?q=100% shop.test",
		"http://shop.test/i.php?/topic/7/&z=1&a=2": "/i.php?/topic/7/&z=1&a=2 shop.test",
		"http://shop.test/svc?wsdl#top":            "/svc?wsdl shop.test",
		"http://shop.test/band/up%252Fdown":        "/band/up%252Fdown shop.test",
		"http://bücher.test/café":                  "/caf%C3%A9 xn--bcher-kva.test",
		"http://my_shop.test:81":                   "/ my_shop.test:81",
		"http://ab--c.test/":                       "/ ab--c.test",
	} {
		assert.Equal(t, want, get(t, c, url))
	}
	c = client(t, &sender.Options{AllowPrivate: true, Dial: firstLines(t), Proxies: []string{"proxy.test:3128"}})
	assert.Equal(t, "http://shop.test/50%-off shop.test", get(t, c, "http://shop.test/50%-off"))
}

func TestUserHeadersGoToTheSeedsHostOnly(t *testing.T) {
	var got http.Header
	c := client(t, &sender.Options{
		Header: http.Header{"authorization": {"Bearer t"}, "Cookie": {"lang=de"}}, UserAgent: "ourbot", AllowPrivate: true,
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			got = r.Header
			return &http.Response{StatusCode: http.StatusOK}, nil
		}),
	})
	for _, tc := range []struct {
		seed, url string
		shared    bool
	}{
		{"", "http://shop.test/", true},
		{"http://shop.test/", "https://www.shop.test/a", true},
		{"https://shop.test/", "http://shop.test/a", false},
		{"https://shop.test/", "https://cdn.shop.test/a", false},
		{"https://shop.test/", "https://shop.test:8443/a", false},
		{"not a URL", "https://shop.test/", false},
	} {
		send(t, c, &request{URL: tc.url, Seed: tc.seed})
		assert.Equal(t, tc.shared, got.Get("Authorization") != "", tc)
		assert.Equal(t, tc.shared, got.Get("Cookie") != "", tc)
		assert.Equal(t, "ourbot", got.Get("User-Agent"))
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestRefererIsWhatABrowserSends(t *testing.T) {
	base, c := serve(t, echoHeader("Referer")).URL, client(t, nil)
	for from, want := range map[string]string{
		"": "", base + "/a?b#c": base + "/a?b", "http://other.test/secret": "http://other.test/", "https://other.test/": "",
	} {
		assert.Equal(t, "["+want+"]", string(send(t, c, &request{URL: base, Referer: from}).Body))
	}
}

func TestCookies(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = r.Header["X-Set"]
		echoHeader("Cookie")(w, r)
	}).URL
	after := func(opts *sender.Options, lines ...string) string {
		c := client(t, opts)
		for _, line := range lines {
			send(t, c, &request{URL: base, Header: http.Header{"X-Set": {line}}})
		}
		c.Close() // the jar outlives the connections
		return get(t, c, base)
	}
	assert.Equal(t, "[sid=new]", after(nil, "sid=old", "sid=new"))
	assert.Equal(t, `[pref={"n":1}; tok="ab/c=="; loc="x\054y"]`, after(nil, `pref={"n":1}`, `tok="ab/c=="`, `loc="x\054y"`))
	assert.Equal(t, "[lang=de; sid=1]", after(&sender.Options{Header: http.Header{"Cookie": {"sid=0; lang=de"}}}, "sid=1"))
	assert.Equal(t, "[]", after(&sender.Options{NoCookies: true}, "sid=1"))
}

func TestCharsetOverridesTheServer(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.URL.Query().Get("type")+"; charset=utf-8")
		fmt.Fprint(w, "\xD7\xE0\xE9")
	}).URL
	c := client(t, &sender.Options{Charset: "windows-1251"})
	assert.Equal(t, "Чай", send(t, c, &request{URL: base + "?type=text/html"}).Text())
	assert.NotContains(t, send(t, c, &request{URL: base + "?type=image/png"}).Header.Get("Content-Type"), "1251")
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, opts := range map[string]*sender.Options{
		`charset "klingon"`: {Charset: "klingon"},
		`header "X-Key"`:    {Header: http.Header{"X-Key": {"hunter2\n"}}},
		"user agent":        {UserAgent: "a\nb"},
		"proxy 2":           {Proxies: []string{"a.test:1", "ftp://ann:hunter2@b.test"}},
		"Transport":         {Transport: &http.Transport{}, TLS: &tls.Config{}},
	} {
		c := sender.HTTP(opts)
		require.ErrorContains(t, c.Check(), want)
		assert.NotContains(t, c.Check().Error(), "hunter2")
		_, err := c.Send(t.Context(), &request{URL: "http://shop.test/"})
		assert.Equal(t, c.Check(), err)
	}
}

func serveH2(t *testing.T, h http.HandlerFunc) (*httptest.Server, *tls.Config) {
	srv := httptest.NewUnstartedServer(h)
	srv.EnableHTTP2 = true
	srv.Config.ErrorLog = quiet()
	srv.StartTLS()
	t.Cleanup(srv.Close)
	return srv, srv.Client().Transport.(*http.Transport).TLSClientConfig
}

func TestTLSIsVerifiedAndSpeaksHTTP2(t *testing.T) {
	srv, trust := serveH2(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) })
	_ = fails(t, client(t, nil), &request{URL: srv.URL}, fault.TLS)
	assert.Equal(t, "HTTP/2.0", get(t, client(t, &sender.Options{TLS: &tls.Config{RootCAs: trust.RootCAs}}), srv.URL))
}

func TestTimeoutCoversAnEndlessBody(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < 5000 && r.Context().Err() == nil; i++ {
			fmt.Fprint(w, "x")
			w.(http.Flusher).Flush()
			time.Sleep(5 * time.Millisecond)
		}
	}).URL
	err := fails(t, client(t, &sender.Options{Timeout: 100 * time.Millisecond}), &request{URL: base}, fault.Timeout)
	assert.ErrorContains(t, err, "100ms")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err = client(t, &sender.Options{Timeout: -1}).Send(ctx, &request{URL: base})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestHeaderLimit(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Big", strings.Repeat("x", 100<<10)) }).URL
	get(t, client(t, nil), base)
	assert.ErrorContains(t, fails(t, client(t, &sender.Options{MaxHeader: 10 << 10}), &request{URL: base}, "header limit"), "MaxHeader")
}

func TestConnectionsAreReused(t *testing.T) {
	const workers = 32
	var all sync.WaitGroup
	w := &web{srv: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		all.Done()
		all.Wait()
		fmt.Fprint(w, "ok")
	})}
	c := client(t, w.options(sender.Options{}))
	for range 3 {
		var round sync.WaitGroup
		all.Add(workers)
		for range workers {
			round.Go(func() {
				_, err := c.Send(t.Context(), &request{URL: "http://shop.test/"})
				assert.NoError(t, err)
			})
		}
		round.Wait()
	}
	assert.Len(t, w.dials(), workers)
}

func TestSocketsDoNotPileUp(t *testing.T) {
	h := func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/1":
			http.NotFound(w, r)
		case "/2":
			http.Redirect(w, r, "/0", http.StatusFound)
		case "/3":
			_, _ = io.WriteString(w, strings.Repeat("x", 20_000))
		}
	}
	h2, _ := serveH2(t, h)
	for scheme, srv := range map[string]*httptest.Server{"http": serve(t, h), "https": h2} {
		w := &web{srv: srv}
		c := client(t, w.options(sender.Options{MaxIdleConns: 5, MaxBody: 1000, TLS: &tls.Config{InsecureSkipVerify: true}}))
		for i := range 160 {
			_, err := c.Send(t.Context(), &request{URL: fmt.Sprintf("%s://h%d.test/%d", scheme, i/4, i%4)})
			require.Equal(t, i%4 == 3, err != nil, err)
			require.LessOrEqual(t, w.open.Load(), int32(20), scheme)
		}
		require.NoError(t, c.Close())
		assert.Zero(t, w.open.Load(), scheme)
		get(t, c, scheme+"://again.test/0")
	}
}
