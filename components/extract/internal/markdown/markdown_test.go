package markdown_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/markdown"
)

// convert returns a page's tree and its Markdown.
func convert(t require.TestingT, source string) (*html.Node, string) {
	resp := &components.Response{URL: "https://site.test/", Body: []byte(source)}
	doc, err := resp.HTML()
	require.NoError(t, err)
	text, err := markdown.Of(resp, doc)
	require.NoError(t, err)
	return doc, text
}

var commonMark = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(renderer.WithUnsafe()))

// render returns the tree that a reader of the Markdown is shown.
func render(t require.TestingT, text string) *html.Node {
	var out bytes.Buffer
	require.NoError(t, commonMark.Convert([]byte(text), &out))
	doc, err := html.Parse(&out)
	require.NoError(t, err)
	return doc
}

func check(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		_, got := convert(t, source)
		assert.Equal(t, want, got, source)
	}
}

func TestBlocks(t *testing.T) {
	check(t, map[string]string{
		`<h1>A<br>b #</h1><p>c<br>d<br><br>e<hr><p>f`:                      "# A b \\#\n\nc  \nd\n\ne\n\n* * *\n\nf",
		`<ol start=9><li>a<ul><li>b<li></ul><li><p>c<p>d</ol>`:             "9. a\n   - b\n10. c\n\n    d",
		`<blockquote><p>a<blockquote>b</blockquote><pre>c\n</pre>`:         "> a\n>\n> > b\n>\n> ```\n> c\\n\n> ```",
		`<a href="/x"><h2>Tea</h2><p>Green</p></a>`:                        "## [Tea](https://site.test/x)\n\n[Green](https://site.test/x)",
		`<p>1. a<p>- b<p>1.5 c<p>-5<p># d`:                                 "1\\. a\n\n\\- b\n\n1.5 c\n\n-5\n\n\\# d",
		`<h2>Use<a class="headerlink" href="#u">¶</a></h2><p hidden>x</p>`: "## Use",
	})
}

func TestInlineMarkup(t *testing.T) {
	check(t, map[string]string{
		`10<sup>3</sup> H<sub>2</sub>O`:                                "10<sup>3</sup> H<sub>2</sub>O",
		`a<b> b</b><b>c </b> <i></i><em><b>d</b></em>`:                 "a **bc** ***d***",
		`<b>Note:</b>text <s>$5</s> <del>6$</del>7`:                    "Note:text ~~$5~~ <del>6$</del>7",
		"<code>a`b</code> <code><a href=/f>f</a>()</code>":             "``a`b`` [`f`](https://site.test/f)`()`",
		`snake_case _x_ R&D, &amp;amp; a -> b`:                         `snake_case \_x\_ R&D, \&amp; a -> b`,
		`<a href="#a">1</a> <a href="p#b">2</a> <a href="p#c d">3</a>`: "[1](https://site.test/#a) [2](https://site.test/p#b) [3](https://site.test/p#c%20d)",
		`Look!<a href="/a_(b)">here</a>`:                               `Look\![here](https://site.test/a_\(b\))`,
	})
}

func TestLazyPictures(t *testing.T) {
	const want = "![a](https://site.test/p.jpg)"
	check(t, map[string]string{
		`<img alt=a src="/blank.gif" data-original="/p.jpg">`:           want,
		`<img alt=a src="data:image/gif;base64,A" data-lazy-src=p.jpg>`: want,
		`<img alt=a srcset="s.jpg 300w, p.jpg 900w">`:                   want,
		`<picture><source srcset="p.jpg"><img alt=a></picture>`:         want,
	})
}

func TestFormulas(t *testing.T) {
	check(t, map[string]string{
		`<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1^2</annotation>
		</semantics></math></span><span class="katex-html">x12</span></span>`: "$x_1^2$",
		`<span class="mwe-math-element"><span style="display:none"><math alttext="\pi"><mi>π</mi></math></span><img src="/pi.svg" alt="\pi"></span>`: `$\pi$`,
		`<p><script type="math/tex; mode=display">a<b</script>`: "$$a< b$$",
		`<math alttext="<img src=x>[a](b)"></math>`:             "$< img src=x>[a] (b)$",
	})
}

func TestCodeLosesItsLineNumbers(t *testing.T) {
	const want = "```\nif a:\n  b\n```"
	check(t, map[string]string{
		"<table class=highlighttable><tr><td class=linenos><div><pre>1\n2</pre></div><td class=code><div><pre>if a:\n  b\n</pre></div></table>":    want,
		"<pre><code><table><tr><td class=gutter><pre>1\n2</pre><td class=code><pre>if a:\n  b</pre></table></code></pre>":                          want,
		"<table><tr><td class=gutter><pre><span>1</span><br><span>2</span></pre><td><pre><span>if a:</span><br><span>  b</span></pre></table>":     want,
		"<table><tr><td class=blob-num data-line-number=1><td class=blob-code>if a:<tr><td class=blob-num><td class=blob-code>  b</table>":         want,
		"<table><tr><td class=gutter><div>1</div><div>2</div><td class=code><div><div><code>if a:</code></div><div><code>  b</code></div></table>": want,
		"<pre><span class=linenos>1</span>if a:\n<span class=linenos>2</span>  b<button>Copy</button></pre>":                                       want,

		"<div class=highlight-go><pre>```\nx</pre></div>":                   "````go\n```\nx\n````",
		"<table><tr><td>1<td><code>a</code><tr><td>2<td>b</table>":          "|  |  |\n|---|---|\n| 1 | `a` |\n| 2 | b |",
		"<table><tr><td>200<td><pre>OK</pre><tr><td>404<td><pre>No</table>": "200\n\n```\nOK\n```\n\n404\n\n```\nNo\n```",
	})
}

func TestTables(t *testing.T) {
	check(t, map[string]string{
		`<table><caption>Or</caption><tr><th>A<th>B<tr><td><code>a|b</code><td><p>c<p>d</table>`: "Or\n\n| A | B |\n|---|---|\n| `a\\|b` | c<br />d |",
		`<table><tr><td><p>a<p>b</table>`:            "a\n\nb",
		`<table><tr><td>Menu<td><h1>A</h1>b</table>`: "Menu\n\n# A\n\nb",
	})
	doc, text := convert(t, `<table><tr><th>A<th>B<tr><td><code>a\|b</code><td>c\|</table>`)
	assert.Equal(t, cells(doc), cells(render(t, text)), text)
}

// Whatever is written, a reader sees the same characters, and no element that the page lacks.
func TestTextStaysText(t *testing.T) {
	pieces := strings.Fields("a b 1 1. é * _ ` ``` ~ [ ] ( ) ! # - + = | : \\ &amp; amp; &lt; &gt; &lt;u&gt; . $ " +
		"<b> </b> <i> </i> <s> </s> <code> </code> <sup> </sup> </a> <br> <p> <h2> </h2> <ul><li> <li> </ul> <ol><li> </ol> " +
		"<blockquote> </blockquote> <pre> </pre> <hr> <table><tr><th> <td> <tr><td> </table>")
	pieces = append(pieces, " ", " ", "\n", `<a href="/x">`)
	rapid.Check(t, func(t *rapid.T) {
		source := "<body>" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
		doc, text := convert(t, source)
		shown := render(t, text)
		require.Equal(t, characters(doc), characters(shown), "%s\n%s", source, text)
		for n := range shown.Descendants() {
			require.False(t, n.Type == html.ElementNode && (n.Data == "u" || n.Data == "img"), text)
		}
	})
}
