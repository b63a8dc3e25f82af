package components_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/antchfx/htmlquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// respond makes a 200 from http://shop.test/a/b/page, with header names and values.
func respond(body string, header ...string) *components.Response {
	resp := &components.Response{URL: "http://shop.test/a/b/page", StatusCode: http.StatusOK, Header: http.Header{}, Body: []byte(body)}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Add(header[i], header[i+1])
	}
	return resp
}

func texts(t *testing.T, resp *components.Response, xpath string) (found []string) {
	t.Helper()
	root, err := resp.HTML()
	require.NoError(t, err)
	for _, n := range htmlquery.Find(root, xpath) {
		found = append(found, htmlquery.InnerText(n))
	}
	return found
}

// links returns a page's links, with "!" before each that is NoFollow. They must
// be the same with a tree and without.
func links(t *testing.T, resp *components.Response) (found []string) {
	t.Helper()
	scanned, err := resp.Links()
	require.NoError(t, err)
	twin := &components.Response{URL: resp.URL, Header: resp.Header, Body: resp.Body}
	_, err = twin.HTML()
	require.NoError(t, err)
	walked, err := twin.Links()
	require.NoError(t, err)
	require.Equal(t, scanned, walked)
	for _, link := range scanned {
		url := strings.TrimPrefix(link.URL, "http://shop.test")
		if link.NoFollow {
			url = "!" + url
		}
		found = append(found, url)
	}
	return found
}

func TestTextIsDecodedAsInABrowser(t *testing.T) {
	const cyrillic = `<meta content="text/html; charset=windows-1251" http-equiv="Content-Type">`
	padding := "<!--" + strings.Repeat("x", 4096) + "-->"
	for name, c := range map[string]struct{ contentType, prefix, body, want string }{
		"BOM beats header":      {"text/html; charset=windows-1251", "", "\xEF\xBB\xBFGrüße", "Grüße"},
		"UTF-16 BOM":            {"text/html", "", "\xFF\xFEh\x00\xE9\x00", "hé"},
		"header beats meta":     {"text/html; charset=windows-1252", "<meta charset=utf-8>", "caf\xE9", "café"},
		"malformed header":      {`text/html;; Charset='KOI8-R', text/html`, "", "\xFE", "Ч"},
		"unknown header label":  {"text/html; charset=none", cyrillic, "\xD7", "Ч"},
		"meta":                  {"text/html", cyrillic, "\xD7\xE0\xE9", "Чай"},
		"late meta":             {"text/html", padding + cyrillic, "\xD7\xE0\xE9", "Чай"},
		"meta in the body":      {"", padding + "<body>" + cyrillic, "\xD7", "Ч"},
		"undeclared UTF-8":      {"text/html", padding, "naïve", "naïve"},
		"undeclared legacy":     {"text/html", padding, "na\xEFve", "naïve"},
		"broken UTF-8":          {"text/html; charset=utf-8", "", "é\xFF", "é\uFFFD"},
		"gb2312 means GBK":      {"", "<meta charset=gb2312>", "\xD6\xD0\xE9\x46", "中镕"},
		"Shift_JIS means 31J":   {"", "<meta charset=Shift_JIS>", "\x93\xFA\x96\x7B\x87\x40", "日本①"},
		"Latin-1 means 1252":    {"", "<meta charset=iso-8859-1>", "\x805", "€5"},
		"meta cannot be UTF-16": {"", "<meta charset=utf-16>", "é", "é"},
		"XML declaration":       {"application/rss+xml", `<?xml version="1.0" encoding='windows-1251'?>`, "\xD7", "Ч"},
		"JSON is UTF-8":         {"application/json; charset=iso-8859-1", `"<meta charset=gbk>`, `é"`, `é"`},
		"legacy JSON":           {"application/json; charset=windows-1251", `"`, "\xD7\"", `Ч"`},
	} {
		assert.Equal(t, c.prefix+c.want, respond(c.prefix+c.body, "Content-Type", c.contentType).Text(), name)
	}
}

func TestTitle(t *testing.T) {
	for body, want := range map[string]string{
		"<TITLE>\n Tea &amp;\t<b>cake\u00A0</title><title>second</title>": "Tea & <b>cake\u00A0",
		"<svg><title>icon</title></svg><title>page</title>":               "page",
		"<!-- <title>no</title> --><script>'<title>no</title>'</script>":  "",
	} {
		resp := respond(body)
		assert.Equal(t, want, resp.Title())
		_, err := resp.HTML()
		require.NoError(t, err)
		assert.Equal(t, want, resp.Title())
	}
}

func TestLinks(t *testing.T) {
	for body, want := range map[string]string{
		`<a href=tea><base target=x><base href="/cat/"><base href=/no/>`:                         "/cat/tea",
		`<base href="//img.shop.test/v2/"><a href=tea>`:                                          "http://img.shop.test/v2/tea",
		`<base href="javascript:x"><a href=two>`:                                                 "/a/b/two",
		"<a href=\"  http://shop.test/a \n\"><a href='/sa\n\tle'><a href='/green tea'>":          "/a /sale /green%20tea",
		`<a href="/café?q=é"><a href="/caf%C3%A9?q=%C3%A9#x"><a href="/50%-off">`:                "/caf%C3%A9?q=%C3%A9 /50%-off",
		`<a href="/?a=1&amp;b=2&copy=3"><a href="/&#x41;&eacute;">`:                              "/?a=1&b=2&copy=3 /A%C3%A9",
		`<a href=mailto:a@b><a href=javascript:x><a href="http://"><a name=x><img src=i>`:        "",
		`<link rel=stylesheet href=/s><link rel=next href=/2><area href=/m><iframe src=/i>`:      "/2 /m /i",
		`<frameset><frame src=/left><frame src=/right></frameset>`:                               "/left /right",
		`<svg><a href=/in></a></svg><svg/><noscript><a href=/plain></a></noscript>`:              "/in /plain",
		`<a rel="ugc NoFollow" href=/x><a rel=nofollow href=/y><a href=../../y>`:                 "!/x /y",
		`<a href=/x><meta name=ROBOTS content="noindex,nofollow">`:                               "!/x",
		"<meta charset=windows-1251><a href='/\xD7?q=\xD7&#20013;'><a href='/\xD7?q=\xD7#\xD7'>": "/%D0%A7?q=%D7%26%2320013%3B /%D0%A7?q=%D7",
	} {
		assert.Equal(t, want, strings.Join(links(t, respond(body)), " "), body)
	}
	assert.Empty(t, links(t, respond(`{"html": "<a href=\"/x\">"}`, "Content-Type", "application/json")))
}

func TestARobotsHeaderMarksLinksOnlyIfItAddressesUs(t *testing.T) {
	for value, want := range map[string]string{
		"none": "!/x", "trawl: nofollow": "!/x", "max-snippet: 9, NOFOLLOW": "!/x", "unavailable_after: Fri, 1 Jan 2027 10:00:00 GMT, nofollow": "!/x",
		"noindex": "/x", "otherbot: noindex, nofollow": "/x", "max-image-preview:none": "/x",
	} {
		assert.Equal(t, []string{want}, links(t, respond("<a href=/x>", "X-Robots-Tag", value)), value)
	}
}

func TestTooManyLinksFailByName(t *testing.T) {
	var body []byte
	for i := range 500_001 {
		body = fmt.Appendf(body, "<a href=%x>", i)
	}
	_, err := respond(string(body)).Links()
	assert.ErrorContains(t, err, "limit of 500000 links per page")
	_, err = respond("<base href=/" + strings.Repeat("x", 30_000) + "/>" + string(body[:50_000])).Links()
	assert.ErrorContains(t, err, "limit of 64 MiB of links per page")
}

func TestScrapysLinkPages(t *testing.T) {
	const site = "http://example.com/"
	for file, want := range map[string][]string{
		"linkextractor.html": {site + "sample1.html", site + "sample2.html", site + "sample3.html",
			"http://www.google.com/something", site + "innertag.html", site + "page%204.html"},
		"linkextractor_noenc.html":   {site + "sample_%C3%B1.html", site + "sample_%E2%82%AC.html"},
		"linkextractor_no_href.html": {site + "author/Albert-Einstein", site + "page/1/", site + "page/3/", site + "page/4/"},
		// Its label, "latin-1", is not one that browsers know.
		"linkextractor_latin1.html": {site + "sample_%C3%B1.html", site + "sample_%C3%A1.html", site + "sample_%C3%B6.html?price=%C2%A332&%C2%B5=unit"},
	} {
		body, err := os.ReadFile(testenv.Data(t, "links", "link_extractor", file))
		require.NoError(t, err)
		assert.Equal(t, want, links(t, &components.Response{URL: site + "index", Body: body}), file)
	}
}

func TestResolveAndFollow(t *testing.T) {
	resp := respond(`<base href="/cat/">`)
	for href, want := range map[string]string{"tea#top": "http://shop.test/cat/tea#top", "mailto:a@b.test": "mailto:a@b.test"} {
		got, err := resp.Resolve(href)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := resp.Resolve("http://[")
	require.Error(t, err)

	assert.Equal(t, &components.Request{URL: "http://shop.test/cat/tea", Header: http.Header{}, Referer: resp.URL}, resp.Follow("tea#top"))
	assert.Equal(t, "javascript:go()", resp.Follow("javascript:go()").URL)
	assert.Equal(t, "http://a.test/", (&components.Response{URL: "http://ann:pw@a.test/"}).Follow("x").Referer)
}

func TestRedirectByLocation(t *testing.T) {
	for location, want := range map[string]string{
		"../next#x": "http://shop.test/a/next", "/100% sure": "http://shop.test/100%%20sure",
		"/caf\xE9?é": "http://shop.test/caf%E9?%C3%A9", "ftp://a.test/": "ftp://a.test/", "http://": "http://", "": "",
	} {
		for status, redirects := range map[int]bool{301: true, 302: true, 303: true, 307: true, 308: true, 201: false, 304: false} {
			resp := respond(`<base href="/not/">`, "Location", location)
			resp.StatusCode = status
			got, ok := resp.Redirect()
			assert.Equal(t, redirects && want != "", ok)
			if ok {
				assert.Equal(t, want, got)
			}
		}
	}
}

func TestRedirectByRefresh(t *testing.T) {
	meta := func(content string) string { return `<meta content="` + content + `" http-equiv="Refresh">` }
	for resp, want := range map[*components.Response]string{
		respond(`<base href="/b/">` + meta("0; URL='next'")):      "http://shop.test/b/next",
		respond("<body><p>Moved" + meta("2.5,/x?a&amp;b")):        "http://shop.test/x?a&b",
		respond(meta("10 url = urls")):                            "http://shop.test/a/b/urls",
		respond("", "Refresh", "0;url=/x"):                        "http://shop.test/x",
		respond(meta("0;url=/x"), "Refresh", "600"):               "http://shop.test/x",
		respond("<noscript>" + meta("0;url=/x") + "</noscript>"):  "",
		respond("<!--" + meta("0;url=/x") + "-->"):                "",
		respond(meta("300")):                                      "",
		respond(meta("300;url=/logout")):                          "",
		respond(meta("0;url=page#top")):                           "",
		respond(`<base href="/b/">` + meta("0;url= ")):            "",
		respond(meta("0;url=app://open")):                         "",
		respond(meta("soon;url=/x")):                              "",
		respond(meta("0;url=/x"), "Content-Type", "text/plain"):   "",
		{StatusCode: 404, Body: []byte(meta("0;http://a.test/"))}: "",
	} {
		got, ok := resp.Redirect()
		assert.Equal(t, want, got, "%s", resp.Body)
		assert.Equal(t, want != "", ok)
	}
}

func TestNoscriptIsParsedAndLeavesTheHeadWhole(t *testing.T) {
	resp := respond(`<head><noscript><img src=/pixel></noscript><title>T</title></head><noscript><img src="/full.jpg"></noscript>`)
	assert.Equal(t, []string{"/full.jpg"}, texts(t, resp, "//body/noscript/img/@src"))
	assert.Equal(t, []string{"T"}, texts(t, resp, "/html/head/title"))
}

func TestBareRowsAndCellsAreKept(t *testing.T) {
	assert.Equal(t, []string{"7", "8"}, texts(t, respond("\n<!-- rows --><TR><td>7</td></tr><tr><td>8"), "//tr/td"))
	assert.Equal(t, []string{"7"}, texts(t, respond("<td>7</td>"), "//td"))
}

func TestDeepPagesKeepTheirFieldsAndLinks(t *testing.T) {
	const item = `<div class=item><h2>Mug</h2><div class=price><b>5</b></div><a href=/mug>more</a></div>`
	for _, opening := range []string{"<font>", "<div/>", "<table><tr><td>", "<ul><li>", "<p><font size=%d>", "<div><b id=%d></div>x", "<x-%d>"} {
		var body strings.Builder
		for i := range 600 {
			body.WriteString(strings.ReplaceAll(opening, "%d", fmt.Sprint(i)))
		}
		resp := respond(body.String() + item)
		assert.Equal(t, []string{"5"}, texts(t, resp, "//div[@class='item']//div[@class='price']"), opening)
		assert.Equal(t, []string{"/mug"}, links(t, resp), opening)
	}
	unclosed := respond(strings.Repeat(strings.TrimSuffix(item, "</div>"), 600))
	assert.Len(t, texts(t, unclosed, "//div[@class='item'][h2][div/b][a]"), 600)
	closed := respond("<main>" + strings.Repeat("<div>", 600) + strings.Repeat("</div>", 600) + "<p>after</main>")
	assert.Equal(t, []string{"after"}, texts(t, closed, "//main/p"))
}

func TestNestingPastTheLimitFailsByName(t *testing.T) {
	resp := respond(strings.Repeat("<div>", 100_000) + "<a href=/x>")
	_, err := resp.HTML()
	require.ErrorContains(t, err, "nesting limit of 20000")
	found, err := resp.Links()
	require.NoError(t, err)
	assert.Len(t, found, 1, "links need no tree")
}

func TestAResponseIsReadOnceByAnyNumberOfGoroutines(t *testing.T) {
	const body = "<TITLE>T</TITLE><A HREF=/x>"
	resp := respond(body)
	roots := make([]*html.Node, 8)
	var wg sync.WaitGroup
	for i := range roots {
		wg.Go(func() {
			assert.Equal(t, "T", resp.Title())
			assert.Equal(t, "http://shop.test/x", resp.Follow("/x").URL)
			roots[i], _ = resp.HTML()
		})
	}
	wg.Wait()
	for _, root := range roots {
		assert.Same(t, roots[0], root)
	}
	assert.Equal(t, body, string(resp.Body))
}

func TestAChangedResponseIsReadAfresh(t *testing.T) {
	resp := respond("<title>\xD7</title>")
	assert.Equal(t, "×", resp.Title())
	resp.Header.Set("Content-Type", "text/html; charset=windows-1251")
	assert.Equal(t, "Ч", resp.Title())
	resp.Body = []byte("<title>x</title>")
	assert.Equal(t, "x", resp.Title())
}

func TestTheZeroResponseIsAnEmptyPage(t *testing.T) {
	var resp components.Response
	assert.Empty(t, resp.Text()+resp.Title())
	assert.Empty(t, links(t, &resp))
	assert.Equal(t, "x", resp.Follow("x").URL)
}
