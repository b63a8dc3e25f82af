package content_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/extract/content"
)

func page(source string) *components.Response {
	return &components.Response{URL: "https://site.test/docs/page.html", Body: []byte(source)}
}

const (
	menu   = `<nav><a href="/">Home</a> <a href="/about">About</a></nav>`
	footer = `<div id="cookie-notice">We use cookies to give you the best experience on our site, and by going on you agree to
		all of them, as our policy explains at length.</div><footer>All rights reserved by the company and its partners.</footer>`
	prose = "The river rose by two metres overnight, and the lower town woke to find its streets under brown water."
)

var article = `<meta property="og:type" content="article">` + menu + `<div class="content-sidebar-wrap"><article><h1>Flood</h1>
	<div class="byline">By <a href="/ann">Ann Lee</a> <time datetime="2021-03-04">Thursday</time></div>` +
	strings.Repeat("<p>"+prose+"</p>", 3) + `<figure><img src="i.png" alt="Street"><figcaption>A street</figcaption></figure>
	<p>It fell on <span class="date">Friday</span> morning.</p><div class="share-bar">Share this story with all of your friends</div></article>
	<div class="sidebar"><p>Our other stories are also very much worth reading today.</p></div></div>
	<div id="comments"><p>` + strings.Repeat("I disagree with all of this. ", 40) + `</p></div>` + footer

func TestText(t *testing.T) {
	blurb := "We make pumps that move water uphill for farms, towns and mines on all five continents, and we service each one of them for life."
	for name, c := range map[string]struct{ source, want string }{
		"an article":       {article, strings.Repeat(prose+"\n", 3) + "It fell on Friday morning."},
		"a short page":     {menu + `<h1>Contact</h1><p>Call 555 0100.</p>` + footer, "Contact\nCall 555 0100."},
		"bare words":       {"Hello", "Hello"},
		"furniture alone":  {menu, "Home About"},
		"an index":         {menu + `<h1>Guides</h1><ul><li><a href="a">Install</a><li><a href="b">Use</a></ul>`, "Guides\nInstall\nUse"},
		"a page in a form": {`<form><h2>Prices</h2><p>Ten euros.</p></form>` + footer, "Prices\nTen euros."},
		"a home page": {
			menu + `<header class="banner"><h1>Acme</h1><p>Pumps that last</p></header>` +
				strings.Repeat(`<section><h2>Pumps</h2><p>`+blurb+`</p></section>`, 3) + footer,
			"Acme\nPumps that last" + strings.Repeat("\nPumps\n"+blurb, 3),
		},
		"a manual": {
			menu + `<div role="main"><h1>Syntax</h1><p>` + prose + `</p><section id="comments"><h2>Comments<a class="headerlink" href="#comments">¶</a></h2>
			<pre>if x:` + "\n" + `    go() <span class="comment"># now</span></pre><table><tr><td class="date">May</td><td>3</td></tr></table></section></div>`,
			"Syntax\n" + prose + "\nComments\nif x:\n    go() # now\nMay 3",
		},
	} {
		assert.Equal(t, c.want, get(t, "text", page(c.source)), name)
	}
}

func TestPlainTextIsKeptAsItIs(t *testing.T) {
	resp := page("a <b>\n  c\n")
	resp.Header = http.Header{"Content-Type": {"text/plain"}}
	assert.Equal(t, "a <b>\n  c", get(t, "text", resp))
	assert.Equal(t, "a <b>\n  c", get(t, "markdown", resp))
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<base href="/v2/"><h2>Use</h2><p>See <a href="../a b#c">this</a>.`:    "## Use\n\nSee [this](https://site.test/a%20b#c).",
		`<p><a href="javascript:run()">Run</a> &lt;script&gt;x&lt;/script&gt;`: "Run &lt;script&gt;x&lt;/script&gt;",
		`<p>A <img src="data:image/gif;base64,AA" data-src="/i.png" alt="b">`:  "A ![b](https://site.test/i.png)",
		"<pre><code class=language-go>a := 1\n\tb()</code></pre>":              "```go\na := 1\n\tb()\n```",

		`<table><tr><th colspan=2>A<th>B<tr><td colspan=2>1<td rowspan=2><b>x|y</b><tr><td>2<td>3</table>`: "| A | A | B |\n|---|---|---|\n| 1 | 1 | **x\\|y** |\n| 2 | 3 | x\\|y |",
		`<table><tr><th>A<tr><td><ul><li>1<li>2</ul></table>`:                                              "| A |\n|---|\n| 1<br />2 |",
	} {
		assert.Equal(t, want, get(t, "markdown", page(source)), source)
	}
	got := get(t, "markdown", page(article))
	assert.Regexp(t, `^# Flood\n`, got)
	assert.Contains(t, got, "![Street](https://site.test/docs/i.png)")
	assert.NotRegexp(t, "Home|Share|disagree|cookies", got)
}

func TestMarkdownRefusesEndlessSpans(t *testing.T) {
	_, err := content.Fields()["markdown"].Get(page("<table><tr><td colspan=1000 rowspan=0>x" + strings.Repeat("<tr>", 5000)))
	assert.ErrorContains(t, err, "span too many")
}

func TestMarkdownKeepsDeeplyNestedText(t *testing.T) {
	assert.Contains(t, get(t, "markdown", page(strings.Repeat("<blockquote>", 400)+"deep")), "deep")
}

func TestDate(t *testing.T) {
	for source, want := range map[string]string{
		article: "2021-03-04",
		`<meta property="article:modified_time" content="2022-01-01"><meta property="article:published_time" content="2021-03-04T23:30:00-05:00">`: "2021-03-04",
		`<script type="application/ld+json">{"@graph":[{"datePublished":"2021-03-04"}]}</script><p>5 May 2022`:                                     "2021-03-04",
		`<meta name="pubdate" content="2021-03-05T02:00:00Z"><link rel=canonical href="/2021/03/04/flood">`:                                        "2021-03-04",
		`<p>Updated 9 May 2022</p><p>Veröffentlicht am 4. März 2021</p>`:                                                                           "2021-03-04",
		`<aside><time>2022-05-09</time></aside><p class="date">March 4th, 2021</p>`:                                                                "2021-03-04",
		`<html lang="fr"><p class="date">04/03/2021</p>`:                                                                                           "2021-03-04",

		`<html lang="en"><p class="date">04/03/2021</p>`:              "",
		`<meta name="date" content="1970-01-01">`:                     "",
		`<p>Opens on 4 March 2099</p>`:                                "",
		`<table><thead><tr><th>Born<tbody><tr><td>1999-01-08</table>`: "",
		`<pre>SELECT '1999-01-08'</pre>© 2020`:                        "",
	} {
		var got string
		if day, ok := get(t, "date", page(source)).(time.Time); ok {
			got = strings.TrimSuffix(day.Format(time.RFC3339), "T00:00:00Z")
		}
		assert.Equal(t, want, got, source)
	}
}

func TestAuthor(t *testing.T) {
	const ld = `<script type="application/ld+json">%s</script>`
	for source, want := range map[string]any{
		article:                                "Ann Lee",
		`<meta name=author content="Ann Lee">`: "Ann Lee",
		fmt.Sprintf(ld, `{"author":[{"name":"Ann Lee"},{"name":"Bo Ek"}]}`):                  "Ann Lee; Bo Ek",
		fmt.Sprintf(ld, `{"@graph":[{"author":{"@id":"#a"}},{"@id":"#a","name":"Bo Ek"}]}`):  "Bo Ek",
		`<meta property="article:author" content="https://site.test/ann">`:                   nil,
		`<p>Text</p><div class="comments"><span class="author">Someone</span> said no</div>`: nil,
	} {
		assert.Equal(t, want, get(t, "author", page(source)), source)
	}
}

func TestEmptyPageHasNoValues(t *testing.T) {
	for name := range content.Fields() {
		assert.Nil(t, get(t, name, page("")), name)
		assert.Nil(t, get(t, name, page("<frameset></frameset>")), name)
	}
}

func TestFieldsShareTheTreeWithoutChangingIt(t *testing.T) {
	resp := page(article + "<table><tr><td rowspan=2>a</table>")
	doc, err := resp.HTML()
	require.NoError(t, err)
	var before, after bytes.Buffer
	require.NoError(t, html.Render(&before, doc))
	var wg sync.WaitGroup
	for _, field := range content.Fields() {
		for range 3 {
			wg.Go(func() {
				_, err := field.Get(resp)
				assert.NoError(t, err)
			})
		}
	}
	wg.Wait()
	require.NoError(t, html.Render(&after, doc))
	assert.Equal(t, before.String(), after.String())
}

func TestPackageExtractPointsHere(t *testing.T) {
	for name := range content.Fields() {
		_, err := extract.Lookup(name)
		assert.ErrorContains(t, err, "content.Fields()", name)
	}
}

func TestASectionBesideTheHeadlineIsKept(t *testing.T) {
	rest := `<div id="content">` + strings.Repeat("<p>"+prose+"</p>", 8) + `</div>`
	name := `<h1>mv(1)</h1><h2>NAME</h2><div><p>mv - Move a file</p></div>`
	for _, source := range []string{`<div id="header">` + name + `</div>` + rest, name + rest} {
		assert.Equal(t, "mv(1)\nNAME\nmv - Move a file"+strings.Repeat("\n"+prose, 8), get(t, "text", page(source)))
		assert.Equal(t, "# mv(1)\n\n## NAME\n\nmv - Move a file"+strings.Repeat("\n\n"+prose, 8), get(t, "markdown", page(source)))
	}
	contents := `<div><h1>mv(1)</h1><h2>Contents</h2><ul><li><a href="#a">Options</a><li><a href="#b">Bugs</a></ul></div>`
	assert.NotContains(t, get(t, "markdown", page(contents+rest)), "Contents")
}
