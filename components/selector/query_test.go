package selector

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/testenv"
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
	tidyNames = strings.Fields(`div div div p p span span a b i ul li li dl dd dt h1 h2 section table tr td td x-y sup pre`)
	rareNames = strings.Fields(`DIV Li ol th tbody thead caption colgroup col form button select option optgroup input img br hr
		meta link script style title noscript textarea iframe object template svg svg path foreignObject desc image math mi ruby rt
		address dialog details nobr font head body html frameset plaintext xmp`)
	attributes = []string{"", "", "", ` class=x`, ` class="y x"`, ` CLASS='xx'`, ` class="&#120;"`, ` id=k href="?a&amp;b"`, ` lang=de`, ` class=y class=x`, "/", ` d=1/`}
	asides     = []string{"t", "u ", " ", "\n", "\r\n", "&#32;", "&amp", "<", "\x00", "<!--c-->", "<![CDATA[><i>]]>", "</>", "<!DOCTYPE html>"}
)

// someMarkup returns elements that are mostly well nested.
func someMarkup(t *rapid.T, depth int) string {
	name := func() string {
		if pick(t, "", "", "", "rare") == "rare" {
			return pick(t, rareNames...)
		}
		return pick(t, tidyNames...)
	}
	var b strings.Builder
	for range rapid.IntRange(0, min(depth, 3)).Draw(t, "") {
		switch n := rapid.IntRange(0, 24).Draw(t, ""); {
		case n == 24:
			b.WriteString("</" + name() + ">")
		case n > 18:
			b.WriteString(pick(t, asides...))
		default:
			tag := name()
			b.WriteString("<" + tag + pick(t, attributes...) + ">")
			b.WriteString(map[string]string{"table": pick(t, "<tr><td>", "<td>", ""), "select": "<option>", "ul": pick(t, "<li>", "")}[tag])
			if b.WriteString(someMarkup(t, depth-1)); n < 16 {
				b.WriteString("</" + tag + ">")
			}
		}
	}
	return b.String()
}

var someSelectors = []string{
	"a", "p", "li", "h1", "td", "span", "div", ".x", "#k", "p > a", "div > span", "div span", "b > div", "li li", "ul > li.x", "body.x i",
	"tbody > tr", "p::text", "a::attr(href)", ".x::attr(id)", "[class~=y] *", "h2, dd", "div:nth-child(2)", "span:nth-last-of-type(1) b", "> p", "::attr(id)",
	"title", "meta", "option", "svg *", "img", "//p/text()", "./div/p", ".//td[2]", "//*[@class='x']/@id", "//DIV | //dt", "//foreignObject", "/html/body/div[1]//i",
}

func someQuery(t *rapid.T, depth int) Query {
	q := first(pick(t, someSelectors...))
	q.All = rapid.Bool().Draw(t, "all")
	for range rapid.IntRange(0, depth).Draw(t, "within") {
		q.Within = append(q.Within, someQuery(t, depth/2))
	}
	return q
}

func TestQueriesGetTheSameFromGeneratedPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := pick(t, "", "<!DOCTYPE html><html lang=en><head><title>T</title></head><body>", "<meta><body class=x>", "<head></head> ") +
			someMarkup(t, 5) + someMarkup(t, 4) + pick(t, "", "</body><!--c--></html>") + someMarkup(t, 2)
		for range 6 {
			checkQueries(t, page, []byte(page), []Query{someQuery(t, 2), someQuery(t, 0)}[:rapid.IntRange(1, 2).Draw(t, "")]...)
		}
	})
}

// FuzzQueries reads each pair of bytes as a tag or a text.
func FuzzQueries(f *testing.F) {
	f.Add([]byte("\x00\x00\x03\x04\x07\x02\x03\x10"), uint8(7), uint8(0))
	names := slices.Concat(tidyNames, rareNames)
	f.Fuzz(func(t *testing.T, recipe []byte, outer, inner uint8) {
		var page []byte
		for pair := range slices.Chunk(recipe[:min(len(recipe), 200)&^1], 2) {
			switch name, kind := names[int(pair[0])%len(names)], int(pair[1])%24; {
			case kind < len(attributes):
				page = append(page, "<"+name+attributes[kind]+">"...)
			case kind < 21:
				page = append(page, "</"+name+">"...)
			default:
				page = append(page, asides[int(pair[0])%len(asides)]...)
			}
		}
		q := first(someSelectors[int(outer)%len(someSelectors)])
		if q.All = outer >= 128; inner >= 128 {
			q.Within = []Query{every(someSelectors[int(inner)%len(someSelectors)])}
		}
		checkQueries(t, string(page), page, q)
	})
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
		require.Equal(t, `<!DOCTYPE html><html lang="en"><head></head><body>`+want+`</body></html>`, root.Source())
	}
	for _, text := range []string{"h1:last-child", "ul + table", "//li[p]", "//h1/..", ".", "body", "count(//li)"} {
		require.Equal(t, 1.0, checkQueries(t, text, []byte(page), first(text)), text)
	}
}
