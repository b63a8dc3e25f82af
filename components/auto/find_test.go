package auto_test

import (
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func find(t testing.TB, body, text string) auto.Findings {
	result, err := auto.Find(&components.Response{URL: "https://shop.test/", Body: []byte(body)}, text)
	require.NoError(t, err)
	return result
}

func layout(t testing.TB, each string, fields ...string) auto.Layout {
	l := auto.Layout{Each: each}
	for _, spec := range fields {
		f, err := parser.ParseField(spec)
		require.NoError(t, err)
		l.Fields = append(l.Fields, f)
	}
	return l
}

// thrice repeats a block, with 1, 2 and 3 for its #.
func thrice(block string) string { return numbered(block, "1", "2", "3") }

// numbered repeats a block, with each of the numbers in place of its #.
func numbered(block string, numbers ...string) (all string) {
	for _, n := range numbers {
		all += strings.ReplaceAll(block, "#", n)
	}
	return all
}

func TestTheBestSuggestion(t *testing.T) {
	for name, c := range map[string]struct{ body, text, each, field string }{
		"a class":                       {`<p>a</p><p class="price">£5</p>`, "£5", "", "price=.price"},
		"any case and spacing":          {"<h1>Green\n <b>Tea</b></h1>", "green  TEA", "", "title=h1"},
		"no generated class":            {`<b class="cost"><i class="css-1x9z sc-bdVaJa kXyZab mt-4 flex">5</i></b><i>6</i>`, "5", "", "cost=.cost i"},
		"a CSS module's stem":           {`<p>4</p><p class="Price_amount__3xK9a">5</p>`, "5", "", `price_amount=[class*="Price_amount__"]`},
		"no numbered id":                {`<p id="post-8812" itemprop="sku">A5</p>`, "A5", "", `sku=p[itemprop="sku"]`},
		"a label, not a position":       {`<dl><dt>Size</dt><dd>L</dd><dt>Weight</dt><dd>2 kg</dd></dl>`, "2 kg", "", `weight=dt:matches(^\s*Weight\W*$) + dd`},
		"a link by its caption":         {`<p><a href="/1">Back</a> <a href="/3">Next</a>`, "next", "", `next=a:contains("Next")`},
		"the only match, not the first": {`<p class="tag">Tea</p><h1>Tea</h1><div><b class="tag">Pot</b></div><i><p class="tag">Cup</p></i>`, "Tea", "", "title=h1"},
		"an attribute":                  {`<time datetime="2025-01-31">Friday</time>`, "2025-01-31", "", "datetime=time::attr(datetime)"},
		"an element's own text":         {`<p class="price"><del>9</del> 5 €</p>`, "5 €", "", "price=.price::text"},
		"a whole value first":           {`<p class="blurb">Try Sencha</p><p class="name">Sencha</p>`, "Sencha", "", "name=.name"},
		"JSON-LD": {
			`<script type="application/ld+json">{"@graph":[{"@type":"Product","offers":[{"price":4.5}]}]}</script>`,
			"4.5", "", "price=extract:jsonld:Product.offers.price",
		},
		"a block":                {thrice(`<div class="card post-#"><h3><a>Tea #</a></h3></div>`), "Tea 2", ".card", "title=h3 a"},
		"a block in a grid":      {thrice(`<div class="row">` + thrice(`<div class="cell"><p class="n">#</p></div>`) + `</div>`), "2", ".cell", "value=p"},
		"a list, not the menu":   {`<ul><li>Home<li>Help</ul><ul id="teas">` + thrice(`<li>Tea #`) + `</ul>`, "Tea 2", "#teas li", "value=:scope"},
		"a table's cell":         {`<table>` + thrice(`<tr><td>Tea #<td>#.50`) + `</table>`, "2.50", "tr", "value=td:nth-of-type(2)"},
		"XML":                    {`<rss><channel>` + thrice(`<item><dc:creator>Ann #</dc:creator></item>`) + `</channel></rss>`, "Ann 2", "item", `dc_creator=dc\:creator`},
		"a JSON list":            {`{"data":{"teas":[{"a.b":{"n":1}},{"a.b":{"n":25}}]}}`, "25", "path:data.teas", `n=path:a\.b.n`},
		"a JSON list at the top": {`[{"name":"Caf\u00e9"},{"name":"Tea"}]`, "café", "path:@this", "name=path:name"},
		"a JSON member":          {`{"page":{"total":90}}`, "90", "", "total=path:page.total"},
	} {
		if found := find(t, c.body, c.text).Suggestions; assert.NotEmpty(t, found, name) {
			assert.Equal(t, layout(t, c.each, c.field), found[0].Layout, name)
		}
	}
}

func TestAPositionIsTheLastResortAndSaysSo(t *testing.T) {
	found := find(t, `<div id="box"><p>a</p><p>b</p></div><p>c</p>`, "b").Suggestions
	require.NotEmpty(t, found)
	assert.Equal(t, auto.Suggestion{Layout: layout(t, "", "box=#box > p:nth-of-type(2)"), Values: []string{"b"}, Blocks: 1, Positional: true}, found[0])
}

func TestAValueThatIsOnlyInAScript(t *testing.T) {
	body := `<p>Loading</p><script>draw({"name":"Pen \u0026 Ink"})</script>`
	found := find(t, body, "Pen & Ink").Suggestions
	require.Len(t, found, 1)
	assert.Equal(t, layout(t, "", "name=script >> path:name"), found[0].Layout)
	assert.Equal(t, auto.Findings{InScript: true, Scripted: true}, find(t, `<script>draw("Pen & Ink")</script>`, "Pen & Ink"))
	assert.Equal(t, auto.Findings{Scripted: true}, find(t, body, "Kettle"))
	assert.Zero(t, find(t, "<p>Tea", "Kettle"))
}

func TestDeepAndLongPages(t *testing.T) {
	assert.NotEmpty(t, find(t, strings.Repeat("<div>", 2000)+"needle", "needle").Suggestions)
	found := find(t, "<ul>"+strings.Repeat(`<li class="tea"><b>Sencha</b>`, 5000), "Sencha").Suggestions
	require.Len(t, found, 1)
	assert.Equal(t, 5000, found[0].Blocks)
}

// Texts are picked at random from real pages. Run it with -v for the counts.
func TestFindOnRealPages(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "articles", "html"), "*.gz"))
	require.NoError(t, err)
	texts, err := selector.Compile("h1, h2, h3, a, time, td, li, span")
	require.NoError(t, err)
	dice := rand.New(rand.NewPCG(1, 2))
	var asked, positional int
	for _, path := range paths {
		f, err := os.Open(path)
		require.NoError(t, err)
		r, err := gzip.NewReader(f)
		require.NoError(t, err)
		body, err := io.ReadAll(r)
		require.NoError(t, err)
		require.NoError(t, f.Close())
		page := &components.Response{Body: body}
		nodes, err := texts.Find(page)
		require.NoError(t, err)
		nodes = slices.DeleteFunc(nodes, func(n selector.Node) bool { return len(n.Text()) < 8 || len(n.Text()) > 100 })
		for range min(len(nodes), 3) {
			text := nodes[dice.IntN(len(nodes))].Text()
			result, err := auto.Find(page, text)
			require.NoError(t, err)
			if asked++; assert.NotEmpty(t, result.Suggestions, "%s: %s", path, text) {
				if result.Suggestions[0].Positional {
					positional++
				}
			}
		}
	}
	t.Logf("%d texts, %d found only by position", asked, positional)
	assert.Less(t, positional, asked/5)
}
