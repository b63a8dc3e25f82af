package weburl_test

import (
	"bufio"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/internal/web/weburl"
)

func parse(t testing.TB, raw string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse(raw)
	require.NoError(t, err)
	return u
}

func TestLinksResolveAsInABrowser(t *testing.T) {
	base := parse(t, "http://shop.test/docs/one?x=1")
	for href, want := range map[string]string{
		"two":                        "http://shop.test/docs/two",
		"../../up":                   "http://shop.test/up",
		"":                           "http://shop.test/docs/one?x=1",
		"#top":                       "http://shop.test/docs/one?x=1",
		"?y":                         "http://shop.test/docs/one?y",
		"//img.shop.test":            "http://img.shop.test/",
		"  http://shop.test/a \n":    "http://shop.test/a",
		"/sa\n\tle":                  "http://shop.test/sale",
		"/green tea":                 "http://shop.test/green%20tea",
		"/deals/50%-off":             "http://shop.test/deals/50%-off",
		"/find?q=100%":               "http://shop.test/find?q=100%",
		"/café?q=é":                  "http://shop.test/caf%C3%A9?q=%C3%A9",
		"/caf\xE9":                   "http://shop.test/caf%E9",
		`\a\b`:                       "http://shop.test/a/b",
		"HTTPS://Bücher.test:443":    "https://xn--bcher-kva.test/",
		"http://my_shop.test":        "http://my_shop.test/",
		"http://AB--c.test":          "http://ab--c.test/",
		"http://my_shop.bücher.test": "http://my_shop.xn--bcher-kva.test/",
		"http://0x7f.1/":             "http://127.0.0.1/",
	} {
		got, err := base.Resolve(href)
		assert.NoError(t, err, href)
		assert.Equal(t, want, got.String(), href)
	}
}

func TestErrorsNameTheCauseButNoPassword(t *testing.T) {
	for _, raw := range []string{"ftp://ann:hunter2@a.test/", "mailto:a@b.test", "a.test/x", "", "ann:hunter2@a.test", "f\ttp://ann:hunter2@a.test"} {
		_, err := weburl.Parse(raw)
		require.ErrorIs(t, err, weburl.ErrScheme, raw)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for raw, cause := range map[string]string{
		"http://ann:hunter2@a.test:99999/":            "port",
		"http://ann:hunter2/x@a.test/":                "%2F",
		"http://ann:hunter2@a b/":                     "host",
		"http://" + strings.Repeat("語", 1e3):          "host",
		"http://a.test/" + strings.Repeat("x", 3<<20): "limit of 32 KiB",
		"http://" + strings.Repeat("a@", 1e4):         "@ signs",
	} {
		_, err := weburl.Parse(raw)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Less(t, len(err.Error()), 1000)
	}
}

func TestParts(t *testing.T) {
	u := parse(t, "https://ann:p%40ss%@www.shop.co.uk:8443/a/b?c=d#e")
	assert.Equal(t,
		[]string{"https", "www.shop.co.uk", "www.shop.co.uk:8443", "https://www.shop.co.uk:8443", "/a/b", "c=d", "/a/b?c=d", "shop.co.uk", "shop.co.uk"},
		[]string{u.Scheme(), u.Hostname(), u.HostPort(), u.Origin(), u.Path(), u.Query(), u.RequestURI(), u.Site(), u.Domain()})
	user, password, ok := u.Userinfo()
	assert.Equal(t, []any{"ann", "p@ss%", true}, []any{user, password, ok})
	assert.Equal(t, parse(t, "https://www.shop.co.uk:8443/a/b"), u.WithoutUserinfo().WithoutQuery())

	for raw, want := range map[string][2]string{
		"http://[::1]/":          {"[::1]:80", "::1"},
		"https://10.1.2.3/":      {"10.1.2.3:443", "10.1.2.3"},
		"http://localhost:81/":   {"localhost:81", "localhost"},
		"http://a.me.github.io/": {"a.me.github.io:80", "me.github.io"},
	} {
		assert.Equal(t, want, [2]string{parse(t, raw).HostPort(), parse(t, raw).Domain()})
	}
	var zero weburl.URL
	assert.Empty(t, zero.Scheme()+zero.HostPort()+zero.Origin()+zero.Domain()+zero.RequestURI()+zero.Canonical(nil))
}

func TestCanonicalJoinsSpellingsOfOnePage(t *testing.T) {
	key := func(path string, ignore ...string) string { return parse(t, "http://a.test"+path).Canonical(ignore) }
	for a, b := range map[string]string{
		"": "/#top", "/?": "/", "/?a=1&b=2": "/?b=2&a=1", "/?a=1&&": "/?a=1", "/café?q=é": "/caf%c3%a9?q=%C3%A9",
		"/%7Eann": "/~ann", "/a|b": "/a%7cb", "/50%-off": "/50%25-off",
	} {
		assert.Equal(t, key(a), key(b))
	}
	for a, b := range map[string]string{
		"/guide": "/guide/", "/?a=1&a=2": "/?a=2&a=1", "/a%2Fb": "/a/b", "/a%252Fb": "/a%2Fb", "/?wsdl": "/?wsdl=",
		"/?a=1%26b": "/?a=1&b", "/A": "/a", "/?sid=1": "/?sid=2", "/%%34%31": "/%41",
	} {
		assert.NotEqual(t, key(a), key(b))
	}
	assert.Equal(t, "http://a.test/a;v=1/b?x=sid", key("/a;JSESSIONID=7;v=1/b;jsessionid=8?SID=9&x=sid", "sid", "jsessionid"))
	assert.Equal(t, "http://a.test/sid", key("/sid?sid=1", "sid"))
	assert.Equal(t, "http://a.test/", parse(t, "http://ann:x@a.test").Canonical(nil))
}

func TestANormalURLCostsNoAllocation(t *testing.T) {
	ignore := []string{"sid"}
	for _, raw := range []string{"https://a.test/caf%C3%A9/b.html?a=1&b=2", "http://127.0.0.1:8080/"} {
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			u, _ := weburl.Parse(raw)
			_ = u.Canonical(ignore)
		}), raw)
	}
}

func TestWireIsSentByteForByte(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	lines := make(chan string, 1)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			lines <- strings.Fields(line + " - -")[1]
			conn.Close()
		}
	}()
	origin := "http://" + listener.Addr().String()
	sent := func(uri string, proxy *url.URL) string {
		wire := parse(t, origin+uri).Wire()
		weburl.ForProxy(wire, proxy)
		_, err := (&http.Transport{Proxy: http.ProxyURL(proxy)}).RoundTrip(&http.Request{URL: wire, Header: http.Header{}}) //nolint:bodyclose // no answer comes
		require.Error(t, err)
		return <-lines
	}
	proxy := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	for _, uri := range []string{"/i.php?/topic/7/&z=1&a=2", "/svc?wsdl", "/up%252Fdown", "/%7e%2f", "/50%-off?q=100%", "/a|b[1]", "/x?", "//a//b"} {
		assert.Equal(t, uri, sent(uri, nil))
		assert.Equal(t, origin+uri, sent(uri, proxy))
	}
	assert.Equal(t, origin+"//a|b", sent("//a|b", nil), "net/http can send this path only in the absolute form")
}

func TestSameHost(t *testing.T) {
	for other, want := range map[string]bool{
		"https://www.a.test/x": true, "http://a.test:80": true, "https://a.test:80": true,
		"http://a.test:81": false, "http://b.a.test": false,
	} {
		assert.Equal(t, want, weburl.SameHost(parse(t, "http://a.test"), parse(t, other)), other)
	}
}

func TestRefererTellsOtherSitesOnlyTheOrigin(t *testing.T) {
	from := parse(t, "https://ann:x@a.test/p?q#f")
	for to, want := range map[string]string{"https://a.test/z": "https://a.test/p?q", "https://b.test": "https://a.test/", "http://a.test": ""} {
		assert.Equal(t, want, weburl.Referer(from, parse(t, to)), to)
	}
}

func TestRedact(t *testing.T) {
	for raw, want := range map[string]string{
		"https://ann:pw@a.test/x":      "https://a.test/x",
		"postgres://ann:p@w@db:5/x":    "postgres://db:5/x",
		"http://ann:p/w#?@a.test/":     "http://a.test/",
		"http://ann:/pw@a.test/":       "http://a.test/",
		"HTTP:\\\\ann:pw@a.test":       "HTTP:\\\\a.test",
		"//token@[::1]:80/":            "//[::1]:80/",
		"ann:pw@a.test:8080":           "a.test:8080",
		"https://a.test:81/@ann?m=a@b": "https://a.test:81/@ann?m=a@b",
		"http://[::1]/@ann":            "http://[::1]/@ann",
		"mailto:ann@a.test":            "mailto:ann@a.test",
		"/@ann":                        "/@ann",
	} {
		assert.Equal(t, want, weburl.Redact(raw))
	}
}

func TestWebPlatformCases(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "url", "urltestdata.json"))
	require.NoError(t, err)
	var entries []json.RawMessage
	require.NoError(t, json.Unmarshal(data, &entries))
	var resolved, refused int
	for _, entry := range entries {
		var c struct{ Input, Base, Href, Protocol, Pathname, Search string }
		if json.Unmarshal(entry, &c) != nil {
			continue // a comment
		}
		base, err := weburl.Parse(c.Base)
		isWeb := c.Protocol == "http:" || c.Protocol == "https:"
		if err != nil && c.Base != "" && !isWeb {
			continue // no page has such a base
		}
		got, err := base.Resolve(c.Input)
		if !isWeb {
			refused++
			assert.Error(t, err, "%q gave %q", c.Input, got)
			continue
		}
		resolved++
		want, _, _ := strings.Cut(c.Href, "#")
		assert.Equal(t, []string{want, c.Pathname, strings.TrimPrefix(c.Search, "?")}, []string{got.String(), got.Path(), got.Query()}, "%q: %v", c.Input, err)
		whole, _ := base.Absolute(c.Input)
		assert.Equal(t, c.Href, whole)
	}
	t.Logf("%d resolved, %d refused", resolved, refused)
}

func BenchmarkResolve(b *testing.B) {
	base := parse(b, "https://docs.example.org/3/library/os.html")
	for name, href := range map[string]string{"relative": "../reference/datamodel.html#x", "absolute": "https://example.org/a/b?c=d", "escaped": "/wiki/Café au lait"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				u, _ := base.Resolve(href)
				u.Canonical(nil)
			}
		})
	}
}
