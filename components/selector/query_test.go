package selector

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func first(text string, within ...Query) Query {
	s, err := Compile(text)
	if err != nil {
		panic(err)
	}
	return Query{Selector: s, Within: within}
}

func every(text string, within ...Query) Query {
	q := first(text, within...)
	q.All = true
	return q
}

// answers describes all that the queries may ask.
func answers(t require.TestingT, in Node, queries []Query) (all []string) {
	for _, q := range queries {
		matches, err := q.Selector.All(in)
		require.NoError(t, err)
		if !q.All {
			matches = matches[:min(len(matches), 1)]
		}
		for _, m := range matches {
			all = append(all, fmt.Sprintf("%s: %s %q in %q", q.Selector, m.tree.Namespace, m.tree.Attr, m.Lang()))
			for n := range m.tree.Ancestors() {
				if n.Data == "a" || n.Data == "sup" {
					all = append(all, fmt.Sprint(n.Data, n.Attr))
				}
			}
			if q.Within == nil {
				all = append(all, m.Source())
			}
			all = append(all, answers(t, m, q.Within)...)
		}
	}
	return all
}

// checkQueries compares with the whole tree, and returns the share of its nodes that were built.
func checkQueries(t require.TestingT, name string, body []byte, queries ...Query) float64 {
	whole, err := Markup(&components.Response{Body: body})
	require.NoError(t, err, name)
	part, err := MarkupFor(queries...)(&components.Response{Body: body})
	require.NoError(t, err, name)
	require.Equal(t, answers(t, whole, queries), answers(t, part, queries), name)
	size := func(root Node) (n float64) {
		for range root.tree.Descendants() {
			n++
		}
		return n
	}
	return size(part) / size(whole)
}

// A sample is read, unless TRAWL_ALL_PAGES is set.
func TestQueriesGetTheSameFromLessOfRealPages(t *testing.T) {
	sets := [][]Query{
		{first("h1"), first("title")},
		{first("h1"), first("meta[name=description]::attr(content)"), first("p > a::attr(href)")},
		{every("ul li", first("a::attr(href)"), first("div span"), every("./*/text()"))},
		{every(".title, #content > p:nth-child(2)"), every("//div[contains(@class,'a')]/img/@src"), first("//table//tr[2]/td[1]")},
		{first("//a[contains(., 'e')]/@href"), every("dl, table", first("dt + dd"), first(".//td[b]/following-sibling::td")), first("li:not(.a):last-child")},
	}
	for _, pattern := range []string{"articles/html/*", "dates/html/*", "/usr/share/doc/python3.11/html/library/*.html", "/usr/share/doc/postgresql-doc-15/html/*.html"} {
		t.Run(pattern, func(t *testing.T) {
			if pattern[0] != '/' {
				pattern = testenv.Data(t, pattern)
			}
			names, _ := filepath.Glob(pattern)
			if len(names) == 0 {
				t.Skipf("no pages at %s", pattern)
			}
			stride := 1 + len(names)/5
			if os.Getenv("TRAWL_ALL_PAGES") != "" {
				stride = 1
			}
			shares := make([]float64, len(sets))
			for i := 0; i < len(names); i += stride {
				body, err := os.ReadFile(names[i])
				require.NoError(t, err)
				if z, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
					body, err = io.ReadAll(z)
					require.NoError(t, err)
				}
				for j, queries := range sets {
					shares[j] += checkQueries(t, names[i], body, queries...) / float64((len(names)+stride-1)/stride)
				}
			}
			t.Logf("shares of the nodes that were built: %.2f", shares)
			require.Less(t, shares[0], 0.6)
		})
	}
}

var (
	someNames = strings.Fields(`div div div p p span span a a b i font ul li li dl dd dt h1 h2 section nav pre x-y sup DIV Li
		table table tr td th tbody thead caption colgroup col form button select option optgroup input img br hr meta link basefont
		script style title noscript textarea iframe object template svg svg path foreignObject desc image math mi ruby rt
		address dialog nobr head body html frameset plaintext xmp`)
	attributes = []string{"", "", "", ` class=x`, ` class="y x"`, ` CLASS='xx'`, ` class="&#120;"`, ` id=k href="?a&amp;b"`, ` lang=de`, ` class=y class=x`, "/", ` d=1/`, ` class=was`, ` rowspan=2`}
	asides     = []string{"t", "u ", " ", "\n", "\r\n", "&#32;", "&amp", "<", "\x00", "<!--c-->", "<![CDATA[><i>]]>", "</>", "<!DOCTYPE html>"}
)

// somePage returns tags that are often well nested. It has few names, so that they meet.
func somePage(t *rapid.T, names []string) string {
	page := pick(t, "", "<!DOCTYPE html><html lang=en><head><title>T</title></head><body>", "<body class=x>", "<table><td>")
	var open []string
	for range rapid.IntRange(3, 25).Draw(t, "tags") {
		switch name, kind := pick(t, names...), pick(t, "start", "start", "start", "end", "end", "stray", "aside"); {
		case kind == "start":
			page, open = page+"<"+name+pick(t, attributes...)+">", append(open, name)
		case kind == "end" && len(open) > 0:
			page, open = page+"</"+open[len(open)-1]+">", open[:len(open)-1]
		case kind == "stray":
			page += "</" + name + ">"
		default:
			page += pick(t, asides...)
		}
	}
	return page
}

var someSelectors = []string{
	"a", "p", "li", "h1", "td", "span", "div", ".x", "#k", "p > a", "div > span", "div span", "b > div", "li li", "ul > li.x", "body.x i",
	"tbody > tr", "p::text", "a::attr(href)", ".x::attr(id)", "[class~=y] *", "h2, dd", "div:nth-child(2)", "span:nth-last-of-type(1) b", "> p", "::attr(id)",
	"title", "meta", "option", "svg *", "img", "//p/text()", "./div/p", ".//td[2]", "//*[@class='x']/@id", "//DIV | //dt", "//foreignObject", "/html/body/div[1]//i",
	"dt + dd", "p ~ span", "div > a + b i", "li:first-child", ".x:last-of-type", "p:contains(t)", "div:has(a)", "p:haschild(b)", "span:not(.x)", "div:not(:empty) > p", "a:not(div > a)",
	":is(p, .x) > :not(b, a:first-child)", "div:has(> p b)", "li:has(+ li)", "p:nth-child(1 of .x)", "p *::text", ".x ::attr(id)", "template p", "[class=X i]",
	"span:not(:struck)", "p:has(:struck)", "tr >> :cell(2)", "tr >> :cell(1) a", ":cell(1)", `tr >> :cell("t")`, ":until(p) a",
	"div >> p", "li >> + li", "td >> a::attr(href)",
	"//p[.='t']", "//div[a][2]", "//li[last()]", "//td[text()]/following-sibling::td[1]", "./p/following-sibling::*[last()]", "./b/following-sibling::text()",
}

func someQuery(t *rapid.T, names []string, depth int) Query {
	q := first(pick(t, pick(t, someSelectors...), pick(t, names...)+pick(t, "", "::attr(id)")))
	q.All = rapid.Bool().Draw(t, "all")
	for range rapid.IntRange(0, depth).Draw(t, "within") {
		q.Within = append(q.Within, someQuery(t, names, depth/2))
	}
	return q
}

func checkSomeQueries(t *rapid.T) {
	names := rapid.SliceOfN(rapid.SampledFrom(someNames), 3, 8).Draw(t, "names")
	for range 10 {
		page, queries := somePage(t, names), []Query{someQuery(t, names, 2), someQuery(t, names, 0)}
		checkQueries(t, page, []byte(page), queries[:rapid.IntRange(1, 2).Draw(t, "queries")]...)
	}
}

func TestQueriesGetTheSameFromGeneratedPages(t *testing.T) { rapid.Check(t, checkSomeQueries) }

func FuzzQueries(f *testing.F) { f.Fuzz(rapid.MakeFuzz(checkSomeQueries)) }

func TestQueriesGetTheSameFromWhatTheParserMends(t *testing.T) {
	for page, text := range map[string]string{
		"<body><template><p>a</p></template><p>b</p><p>c": "p",
		"<p>a</p><TaBle><td>b</table>":                    "table",
		"<p>a</p><image src=x>":                           "img",
		"<b>a</b><table><col>":                            "colgroup",
		"<p></p><p>a":                                     "p *::text",
		"<!--rows--><tr><td>a":                            "td",
		"<b>a</b><template><div></div><td>b":              "td",
		"<table><caption><p>a<th><p>b":                    "p",
		"<!DOCTYPE html><basefont></p>":                   "head *",
		"<p>a</p><a><div><span>b</span></a>":              "div > a > span",
		"<table><td><i>a</i></td><i>b</i></table>":        "i",
		"<body><h1>a</h1><p>b</p><body class=x lang=de>":  ".x h1",
		"<p><b>a</b><i>b</i></p><p>c</p>":                 "i, p:only-child",
		"<p></p><h1></h1><frameset>":                      "h1",
		"<p>a<h1>b</h1>" + strings.Repeat("<div>c", 600):  "div",
	} {
		checkQueries(t, page, []byte(page), first(text))
		checkQueries(t, page, []byte(page), every(text))
	}
}

func TestAPageWithoutTheTagIsNotParsed(t *testing.T) {
	page := "<p>a</p>" + strings.Repeat("<b><p>needs mending</b></p>", 100)
	require.Less(t, checkQueries(t, "absent", []byte(page), first("h1"), every("table td")), 0.05)
}

func TestOnlyWhatIsAskedForIsParsed(t *testing.T) {
	const page = `<!DOCTYPE html><html lang=en><title>Shop</title><nav><a href=/>Home</a></nav><ul><li><div><b class=price>1</b> each</div>` +
		`<li><p>Sold out</ul><table><td>a<td>b</table><h1>End</h1>`
	for want, q := range map[string]Query{
		`<b class="price">1</b>`:                                      every(".price"),
		`<li><b class="price"></b></li><li></li>`:                     every("li", first("b::attr(class)")),
		`<a href="/">Home</a>`:                                        first("a, h1"),
		`<table><tbody><tr><td>a</td><td>b</td></tr></tbody></table>`: first("//td[2]"),
	} {
		root, err := MarkupFor(q)(&components.Response{Body: []byte(page)})
		require.NoError(t, err)
		require.Equal(t, `<html lang="en"><head></head><body>`+want+`</body></html>`, root.Source())
	}
	for _, text := range []string{"p:not(li > p)", "//*[p]", "//h1/..", ".", "body", "count(//li)"} {
		require.Equal(t, 1.0, checkQueries(t, text, []byte(page), first(text)), text)
	}
}
