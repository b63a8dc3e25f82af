package selector_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

func page(body string) *components.Response {
	return &components.Response{URL: "http://shop.test/", Body: []byte(body)}
}

func compile(t testing.TB, text string) *selector.Selector {
	t.Helper()
	s, err := selector.Compile(text)
	require.NoError(t, err)
	return s
}

func texts(nodes []selector.Node) string {
	var all []string
	for _, n := range nodes {
		all = append(all, n.Text())
	}
	return strings.Join(all, "|")
}

// expect checks the texts that each selector finds, joined by |.
func expect(t *testing.T, resp *components.Response, want map[string]string) {
	t.Helper()
	for text, want := range want {
		nodes, err := compile(t, text).Find(resp)
		require.NoError(t, err, text)
		assert.Equal(t, want, texts(nodes), text)
	}
}

func TestLanguageIsReadFromTheStart(t *testing.T) {
	for want, texts := range map[selector.Language][]string{
		selector.XPath: {"//a", "./a", "../a", ".", "(//a)[1]", "@href", "count(//a)", "xpath:a/b", "following-sibling::dd"},
		selector.CSS:   {"a", ".a", "#a", "> a", "a::text", "css:path:first-child", ":not(a)", "parent-card::text"},
		selector.Path:  {"path:a.b", `path:a.#(b=="it's")#.c`, "path:[a,b]", "path:$ref"},
	} {
		for _, text := range texts {
			assert.Equal(t, want, compile(t, text).Language(), text)
		}
	}
}

func TestBadSelectorsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "css:", "//a]", "//a[", "//a b", "//a[1] foo", "//a) | (//b", "//a[@b='c]", "xpath:sum('a')", "//a[nope()]", "//a[$x]",
		"a,", "a >", "a > > b", "a::before", "a::text b", "a::attr()", "a:nope", "a[href", ":scope.a", "a :scope", "a/b", `a\`,
		"path:$.a", "path:items[0].a", "path:.a", strings.Repeat("a ", 70),
	} {
		_, err := selector.Compile(text)
		assert.Error(t, err, text)
	}
}

func TestAFaultAtRunTimeIsAnError(t *testing.T) {
	_, err := compile(t, "//p[sum('a') > 0]").Find(page("<p>x"))
	assert.ErrorContains(t, err, "sum")
}

func TestTablesAreAsInABrowser(t *testing.T) {
	expect(t, page("<table><tr><td>1</td></tr><tr><td>2</td></tr></table>"), map[string]string{
		"table > tbody > tr": "1|2", "table tr": "1|2", "//table/tr": "",
	})
	expect(t, page("<tr><td>7</td></tr>"), map[string]string{"tr > td": "7", "//tr/td": "7"})

	fragment, err := selector.Fragment("<td>7</td><td>8</td>")
	require.NoError(t, err)
	cells, err := compile(t, "> td").All(fragment)
	require.NoError(t, err)
	assert.Equal(t, "7|8", texts(cells))
}

func TestTextNodesAndAttributesComeOnceEach(t *testing.T) {
	expect(t, page(`<p>12<sup>50</sup></p><i data-n=5></i><i data-n=5></i><i data-n=8></i>`), map[string]string{
		"//p//text()": "12|50", "//p/text()": "12", "p::text": "12", "p ::text": "12⁵⁰",
		"//i/@data-n": "5|5|8", "i::attr(data-n)": "5|5|8", "//@data-n": "5|5|8", "i::attr('DATA-N'), i::attr(x)": "5|5|8",
	})
}

func TestPositions(t *testing.T) {
	expect(t, page(`<ul><li class=k>A<li class=k>B<li>C</ul><ul><li class=k>D<li>E</ul>`), map[string]string{
		"//li[1]": "A|D", "(//li)[1]": "A", "(//li)[last()]": "E", "//li[@class='k'][last()]": "B|D", "(//li)[9]": "",
		"(//ul)[2]/li": "D|E", "//li[position()>1]": "B|C|E", "li:nth-child(odd)": "A|C|D", "li.k:nth-child(2)": "B",
	})
}

func TestNoscriptIsSearched(t *testing.T) {
	expect(t, page(`<body><noscript><img src="/full.jpg"></noscript>`), map[string]string{"noscript img::attr(src)": "/full.jpg"})
}

func TestTextIsReadable(t *testing.T) {
	expect(t, page(`<div><h2>Mug</h2><p>Blue<br>La<b>rge</b></p><script>x  =1</script></div>`), map[string]string{
		"div": "Mug Blue Large", "script": "x  =1", "//script/text()": "x  =1",
	})
}

func TestDeepNestingIsSearched(t *testing.T) {
	expect(t, page(strings.Repeat("<font>", 600)+"<a href=/x>deep</a>"), map[string]string{"font font font a": "deep", "//font//a/@href": "/x"})
}

func TestASelectorStaysWithinItsNode(t *testing.T) {
	blocks, err := compile(t, "dt").Find(page(`<main><dl><dt id=a><b>1</b><i><b>2</b></i><dd>x<dt id=b><b>3</b><dd>y</dl></main>`))
	require.NoError(t, err)
	for text, want := range map[string]string{
		"b": "3", "//b": "3", ".//b": "3", "(//b)[1]": "3", "string(//b)": "3", "//b[not(//i)]": "3", "main dt > b": "3", "nav b": "",
		"dt": "", "> b": "3", ":scope > b": "3", ":scope": "3", ".": "3", "@id": "b", "::attr(id)": "b",
		"+ dd": "y", "./following-sibling::dd[1]": "y", "./preceding-sibling::dd[1]": "x", "../dd": "x|y",
	} {
		all, err := compile(t, text).All(blocks[1])
		require.NoError(t, err)
		assert.Equal(t, want, texts(all), text)
		first, found, err := compile(t, text).First(blocks[1])
		require.NoError(t, err)
		assert.Equal(t, want != "", found, text)
		assert.Equal(t, strings.Split(want, "|")[0], first.Text(), text)
	}
}

func TestNodes(t *testing.T) {
	resp := page(`<html lang=de><p class=x>a <b lang=fr title=" t ">&lt;</b></p><svg><linearGradient id=g /></svg>`)
	find := func(text string) selector.Node {
		nodes, err := compile(t, text).Find(resp)
		require.NoError(t, err)
		require.Len(t, nodes, 1, text)
		return nodes[0]
	}
	assert.Equal(t, `<p class="x">a <b lang="fr" title=" t ">&lt;</b></p>`, find("p").Source())
	assert.Equal(t, "de", find("p").Lang())
	assert.Equal(t, "fr", find("//b/@title").Lang())
	assert.Equal(t, "title", find("//b/@title").AttrName())
	assert.Equal(t, " t ", find("//b/@title").Source())
	assert.Nil(t, find("//b/@title").Element())
	assert.True(t, find("count(//b)").IsNumber())
	assert.Equal(t, "g", find("linearGradient::attr(id)").Text())
}

func TestOneSelectorServesManyGoroutines(t *testing.T) {
	selectors := []*selector.Selector{
		compile(t, "//a[contains(@href,'item')]"), compile(t, "//a[contains(normalize-space(concat(., @href)),'item')]"),
		compile(t, "//a[translate(substring(., 1, 1), 'x', 'y') = 'y']/../a"), compile(t, "a:contains(x)"),
	}
	count := compile(t, "count(//a)")
	var wg sync.WaitGroup
	for i := 1; i <= 50; i++ {
		wg.Go(func() {
			resp := page(strings.Repeat("<a href=/item>x</a>", i))
			for _, s := range selectors {
				links, err := s.Find(resp)
				assert.NoError(t, err)
				assert.Len(t, links, i)
			}
			n, err := count.Find(resp)
			assert.NoError(t, err)
			assert.Equal(t, fmt.Sprint(i), texts(n))
		})
	}
	wg.Wait()
}

func TestJSONPaths(t *testing.T) {
	expect(t, page("\uFEFF"+`{"items": [{"n": "a  \u00e9", "id": 12345678901234567891}, {"n": null, "id": 2}], "next": null}`), map[string]string{
		"path:items.#.n": "a  é", "path:items.#.id": "12345678901234567891|2", "path:items.#": "2", "path:next": "", "path:nope": "",
		"path:items.1": `{"n": null, "id": 2}`,
	})
	for _, body := range []string{`{"a": 1, "b": [`, "<html>", "", strings.Repeat("[", 100_000)} {
		_, err := compile(t, "path:a").Find(page(body))
		assert.ErrorContains(t, err, "not valid JSON")
	}
}

func TestXML(t *testing.T) {
	resp := page("\n<?xml version='1.0' encoding='iso-8859-1'?>\n<shop xmlns='urn:x' xmlns:g='urn:g'>" +
		"<Item><link>/a?b=1&c=2</link><title>Caf\xe9 <![CDATA[<1>]]>&nbsp;\x0b!</title><g:id>7</g:id></Item></shop>")
	resp.Header = http.Header{"Content-Type": {"application/xml"}}
	expect(t, resp, map[string]string{
		"/shop/Item/link": "/a?b=1&c=2", "//item": "", "Item > title": "Café <1> !", "//g:id": "7", `g\:id`: "7",
		"//*[local-name()='id']": "7", "//g:id/../g:id": "7",
	})
	links, err := compile(t, "link").Find(resp)
	require.NoError(t, err)
	assert.Equal(t, "<link>/a?b=1&amp;c=2</link>", links[0].Source())

	for text, want := range map[string]string{"<a><b>": "ends inside <b>", "hello": "no element", strings.Repeat("<a>", 600): "512"} {
		_, err := selector.XML(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestMarkupTellsXMLFromPages(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<rss><link>x</link></rss>", "x"},
		{"", "<?xml version='1.0'?><a><link>x</link></a>", "x"},
		{"text/xml", "<rss><link>x</link><d><![CDATA[<html>]]></d></rss>", "x"},
		{"text/xml", "<?xml version='1.0'?><html><link>x</html>", ""},
		{"text/html", "<?xml version='1.0'?><div><link>x", ""},
	} {
		resp := page(c.body)
		resp.Header = http.Header{"Content-Type": {c.contentType}}
		expect(t, resp, map[string]string{"link": c.want})
	}
}
