package cookies_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/components/cookies"
)

func at(text string) cookies.Place {
	u, _ := url.Parse(text)
	return cookies.Place{Host: u.Hostname(), Path: u.Path, Secure: u.Scheme == "https"}
}

func TestWhereCookiesGo(t *testing.T) {
	for _, tc := range []struct{ from, lines, to, want string }{
		{"http://a.test/", "x=1", "http://www.a.test/", ""},
		{"http://www.a.test/", "x=1; Domain=.A.test", "http://img.a.test/", "x=1"},
		{"http://a.test/", "x=1; Domain=b.test", "http://b.test/", ""},
		{"http://a.test/", "x=1; Domain=www.a.test", "http://www.a.test/", ""},
		{"http://a.co.uk/", "x=1; Domain=co.uk", "http://a.co.uk/", ""},
		{"http://a.github.io/", "x=1; Domain=github.io", "http://b.github.io/", ""},
		{"http://localhost:1/", "x=1; Domain=localhost; Secure", "http://localhost:2/", "x=1"},
		{"http://127.0.0.1:1/", "x=1", "http://127.0.0.1:2/", "x=1"},
		{"http://10.0.0.1/", "x=1; Domain=0.0.1", "http://10.0.0.1/", ""},
		{"http://a.test/docs/one", "x=1", "http://a.test/docs", "x=1"},
		{"http://a.test/docs/one", "x=1", "http://a.test/docsets", ""},
		{"http://a.test/", "x=1|x=2; path=/b|y=3|x=4", "http://a.test/b/c", "x=2; x=4; y=3"},
		{"https://a.test/", "x=1; Secure", "http://a.test/", ""},
		{"http://a.test/", "x=1; Secure", "https://a.test/", ""},
		{"https://a.test/", "__Host-x=1; Secure|__Secure-y=2|__Host-z=3; Secure; Path=/", "https://a.test/", "__Host-z=3"},
		{"http://a.test/", " a[b] = c, dé |bare|=|x=\x01", "http://a.test/", "a[b]=c, dé; bare"},
		{"http://a.test/", "x=" + strings.Repeat("1", 4096), "http://a.test/", ""},
	} {
		var jar cookies.Jar
		jar.Store(at(tc.from), strings.Split(tc.lines, "|"))
		assert.Equal(t, tc.want, jar.Header(at(tc.to), nil), "%.80v", tc)
	}
}

func TestCookiesExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock starts with the year 2000
		var jar cookies.Jar
		home := at("http://a.test/")
		jar.Store(home, []string{
			"a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "b=1; expires=Saturday, 01-Jan-00 00:01:00 GMT",
			"c=1; Expires=Sat Jan  1 0:1:0 2000", "d=1; Expires=never", "e=1; Max-Age=99999999999999999999",
			"f=1", "f=; Max-Age=0", "g=1", "g=; Expires=Thu, 01-Jan-1970 00:00:01 GMT",
		})
		assert.Equal(t, "a=1; b=1; c=1; d=1; e=1", jar.Header(home, nil))
		time.Sleep(time.Minute)
		assert.Equal(t, "d=1; e=1", jar.Header(home, nil))
	})
}

func TestAFullJarKeepsWhatIsInUse(t *testing.T) {
	var jar cookies.Jar
	home := at("http://a.test/")
	jar.Store(home, []string{"sid=1"})
	for i := range 200 {
		jar.Store(home, []string{fmt.Sprint("seen", i, "=1")})
	}
	assert.Equal(t, 180, strings.Count(jar.Header(home, nil), "="))

	large := []string{"x=" + strings.Repeat("1", 4000)}
	for i := range 4200 {
		jar.Store(cookies.Place{Host: fmt.Sprint("h", i, ".test")}, large)
		if i%1000 == 0 {
			jar.Header(home, nil)
		}
	}
	assert.Contains(t, jar.Header(home, nil), "sid=1")
	assert.Empty(t, jar.Header(at("http://h1.test/"), nil))
	assert.NotEmpty(t, jar.Header(at("http://h4000.test/"), nil))
}

func FuzzJar(f *testing.F) {
	f.Add(`a="b"; Domain=.a.test; Path=/; Expires=Thu, 01-Jan-2070 00:00:01 GMT; Max-Age=5; Secure`)
	f.Fuzz(func(t *testing.T, line string) {
		var jar cookies.Jar
		jar.Store(at("https://www.a.test/"), []string{line})
		assert.True(t, httpguts.ValidHeaderFieldValue(jar.Header(at("https://www.a.test/"), nil)))
		assert.Empty(t, jar.Header(at("https://b.test/"), nil))
	})
}
