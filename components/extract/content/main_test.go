package content_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

// both returns a page's text and Markdown.
func both(t *testing.T, source string) []string {
	return []string{get(t, "text", page(source)).(string), get(t, "markdown", page(source)).(string)}
}

// sites returns the content on a bare page, on one that says it is an article,
// and within the markup of a large site.
func sites(content string) map[string]string {
	var links strings.Builder
	for i := range 80 {
		fmt.Fprintf(&links, `<li class="item-%c%c"><a href="/%d">Department %d</a>`, 'a'+i/26, 'a'+i%26, i, i)
	}
	large := `<header class="site-header"><nav><ul>` + links.String() + `</ul></nav></header>`
	return map[string]string{
		"bare":    menu + content + footer,
		"article": `<meta property="og:type" content="article">` + large + `<article>` + content + `</article>` + footer,
		"large":   large + `<main><div class="container">` + content + `</div></main>` + footer,
	}
}

func paragraphs(from, to int) (markup string) {
	for i := from; i < to; i++ {
		markup += fmt.Sprintf("<p>On day %d, more rain came. %s</p>", i, prose)
	}
	return markup
}

func TestThePointOfAPageIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		markup string
		want   []string
	}{
		"questions in buttons": {
			`<h3><button aria-expanded="false">Can I return it?</button></h3><div class="accordion-panel" hidden><p>Yes, within thirty days of delivery.</p></div>
			<h3><button class="btn">Do you ship abroad?</button></h3><div><p>We ship to all of Europe.</p></div>
			<details><summary>Is it safe?</summary><p>It has passed every test.</p></details>
			<div class="faq-item"><button class="faq-question" aria-controls="a4">Who makes it?</button><div id="a4" style="display:none"><p>A workshop in Porto does.</p></div></div>`,
			[]string{"Can I return it?", "within thirty days", "Do you ship abroad?", "all of Europe", "Is it safe?", "every test", "Who makes it?", "in Porto"},
		},
		"call-outs": {
			`<aside class="callout warning"><p>Never wade into moving water.</p></aside><p>The council has more advice for those who live nearby.</p>
			<div class="alert alert-info" role="alert">Boil tap water first.</div><p>The mayor said that the repairs would take a month.</p>
			<aside role="note">Sandbags are free.</aside><div class="admonition tip"><p class="admonition-title">Tip</p><p>Keep a torch.</p></div>`,
			[]string{"Never wade", "Boil tap water", "Sandbags are free", "Tip", "Keep a torch"},
		},
		"code and tables": {
			`<h2>Levels</h2><pre>level(2)</pre><ul><pre><li>level(3)</li></pre></ul><table><tr><th>Day<th>Metres<tr><td>Mon<td>4.25<tr><td><a href="/tue">Tue</a><td>6.5</table>`,
			[]string{"Levels", "level(2)", "level(3)", "Metres", "4.25", "Tue"},
		},
	} {
		for site, source := range sites(`<h1>Flood</h1>` + paragraphs(0, 4) + c.markup + paragraphs(4, 6)) {
			for _, got := range both(t, source) {
				for _, want := range c.want {
					assert.Contains(t, strings.ReplaceAll(got, prose, ""), want, "%s, %s", name, site)
				}
				assert.NotRegexp(t, "Department|About|cookies|rights", got, "%s, %s", name, site)
			}
		}
	}
}

func TestAProductKeepsItsPriceAndSpecifications(t *testing.T) {
	product := `<div class="product"><div class="summary"><h1>Bilge pump</h1><form action="/cart"><span class="price">$129.00</span>
		<button>Add to cart</button></form></div><div class="description">` + paragraphs(0, 5) + `</div>
		<div class="product-meta"><h2>Specifications</h2><table><tr><th>Weight<td>2.4 kg<tr><th>Flow<td>90 l/min</table>
		<dl><dt>Warranty<dd>Two years</dl></div></div>`
	for site, source := range sites(product) {
		for _, got := range both(t, source) {
			for _, want := range []string{"Bilge pump", "$129.00", "On day 4", "Specifications", "2.4 kg", "90 l/min", "Two years"} {
				assert.Contains(t, got, want, site)
			}
			assert.NotContains(t, got, "Add to cart", site)
		}
	}
}

func TestAShopsLabelsDoNotRunTogether(t *testing.T) {
	shop := `<title>Pumps | Shop</title><link rel=canonical href="https://shop.test/collections/pumps">
		<script type="application/ld+json">{"@type": "CollectionPage"}</script><h1>Pumps</h1><ul class="collection product-grid">`
	for i := range 60 {
		shop += fmt.Sprintf(`<li class="product-card product-%d"><img src="/%[1]d.jpg"><h3 class="product-title"><a href="/products/%[1]d"><span>Acme</span><span>Bilge pump %[1]d</span></a></h3>
			<div class="price">$1%[1]d.00</div>`, i)
	}
	for _, got := range both(t, sites(shop + "</ul>")["large"]) {
		assert.Contains(t, got, "Acme Bilge pump 7")
	}
	for site, source := range sites(`<h1>Trees</h1>` + paragraphs(0, 3) + `<p><span>ast.</span><span>AST</span> is in <b>Java</b><b>Script</b> too. ` + prose) {
		assert.Contains(t, both(t, source)[0], "ast.AST is in JavaScript too", site)
	}
}

func TestHiddenTextIsLeftOut(t *testing.T) {
	hidden := `<p style="display:none">Unseen words, which are quite as long as the others, and read like them too.</p>
		<p>The level was <span hidden>unseen</span> high, and it stayed so for the whole of the week.</p>`
	for site, source := range sites(paragraphs(0, 3) + hidden + paragraphs(3, 6)) {
		for _, got := range both(t, source) {
			assert.NotRegexp(t, "[Uu]nseen", got, site)
			assert.Contains(t, got, "The level was high", site)
		}
	}
}

func TestAThreadKeepsItsReplies(t *testing.T) {
	thread := `<h1>Which pump?</h1>`
	for i := range 5 {
		thread += fmt.Sprintf(`<div class="post"><div class="author"><a href="/u/%d">user%[1]d</a></div><div class="postbody">%s</div></div>`, i, paragraphs(i, i+1))
	}
	for site, source := range sites(thread) {
		for _, got := range both(t, source) {
			assert.Equal(t, 5, strings.Count(got, prose), site)
		}
	}
}

func TestAWikiKeepsItsHeadingsWithoutTheirControls(t *testing.T) {
	const edit = `<span class="mw-editsection"><span class="mw-editsection-bracket">[</span><a href="/w?action=edit">edit</a><span class="mw-editsection-bracket">]</span></span>`
	wiki := `<h1 id="firstHeading">River</h1><div id="mw-content-text"><div class="mw-parser-output">` + paragraphs(0, 2) +
		`<h2><span class="mw-headline" id="Comments">Comments</span>` + edit + `</h2>` + paragraphs(2, 4) +
		`<div class="mw-heading mw-heading2"><h2 id="Navigation">Navigation</h2>` + edit + `</div>` + paragraphs(4, 6) + `</div></div>`
	for site, source := range sites(wiki) {
		got := both(t, source)
		assert.Regexp(t, `(?s)\nComments\nOn day 2.*\nNavigation\nOn day 4`, got[0], site)
		assert.Regexp(t, `(?s)^# River\n.*\n## Comments\n.*\n## Navigation\n`, got[1], site)
		assert.NotContains(t, got[0]+got[1], "edit", site)
	}
}

func TestAFormulaIsGivenOnce(t *testing.T) {
	const katex = `<p>The flow is <span class="katex"><span class="katex-mathml"><math><semantics><msup><mi>v</mi><mn>2</mn></msup>
		<annotation encoding="application/x-tex">v^2</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">v2</span></span> at most.</p>`
	got := both(t, paragraphs(0, 2)+katex)
	assert.Contains(t, got[0], "The flow is v^2 at most.")
	assert.Contains(t, got[1], "The flow is $v^2$ at most.")
}

func TestManualPagesComeWhole(t *testing.T) {
	for path, wants := range map[string][]string{
		"apache2-doc/manual/en/mod/mod_buffer.html": {"Apache Module mod", "Support for request buffering", "BufferSize Directive", "BufferSize 131072", "The default is 128 kilobytes"},
		"git-doc/howto/update-hook-example.html":    {"When your developer runs git-push", "So if your policy is", "umask 002", "This uses two files", "With this, Linus can push"},
	} {
		source, err := os.ReadFile("/usr/share/doc/" + path)
		if err != nil {
			testenv.Missing(t, path)
		}
		for _, got := range both(t, string(source)) {
			for _, want := range wants {
				assert.Contains(t, strings.Join(strings.Fields(got), " "), want, path)
			}
		}
	}
}
