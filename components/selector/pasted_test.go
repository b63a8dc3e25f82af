package selector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
)

func TestScrapysSelectorsWork(t *testing.T) {
	resp := page(`<div class="card big"><h2>This is the <em>new</em> one<script>x</script></h2><p><img src=/a.jpg></p></div>` +
		`<img class=card src=/b.jpg><a href=/Item-12>x</a><a>y</a><svg viewBox="0 0"><use xlink:href=#icon /></svg>`)
	expect(t, resp, map[string]string{
		"h2 *::text": "This is the|new|one", ":is(div, h2) *::text": "This is the|new|one", "h2 > *::text": "new|x", "h2 ::text": "This is the new one",
		".card ::attr(src)": "/a.jpg|/b.jpg", ".card *::attr(src)": "/a.jpg|/b.jpg", ".card::attr(src)": "/b.jpg",
		"use::attr(xlink:href)": "#icon", "//use/@xlink:href": "#icon", "//use/../use/@xlink:href": "#icon", "[*|href^='#']::attr(href)": "#icon",
		"[viewBox]::attr(viewBox)":              "0 0",
		"//*[has-class('card')]/@src":           "/b.jpg",
		`//*[has-class("big", "card")]//em`:     "new",
		`//a[re:test(@href, "item-\d+$", "i")]`: "x", `//a[re:test(@href, "item-\d+$")]`: "", `//a[not(re:test(@href, '\)|\d'))]`: "y",
		`re:replace(//a/@href, '.*-(\d+)', 'g', 'no. \1')`: "no. 12",
		`//a[. = 'has-class(']`:                            "",
	})
	doc, err := selector.Markup(resp)
	require.NoError(t, err)
	whole, _, err := compile(t, "h2 *::text").First(doc)
	require.NoError(t, err)
	assert.Equal(t, "This is the new one", whole.Text())

	for _, text := range []string{"//a[has-class()]", "//a[re:test(.)]", "//a[re:test(., '(')]", "a:has()", "a:is(> b)", "a:nth-child(x)", "a:nth-child"} {
		_, err := selector.Compile(text)
		assert.Error(t, err, text)
	}
}

func TestATemplateIsInertUnlessItIsNamed(t *testing.T) {
	expect(t, page(`<main><template><div class=card>{{name}}</div></template><div class=card>Mug</div>`+
		`<p><template shadowrootmode=open><b>Shown</b></template></p>`), map[string]string{
		".card": "Mug", "main .card": "Mug", "//div": "Mug", "(//div)[1]": "Mug", "//div[1]/../div": "Mug", "//*/div/self::*": "Mug", "count(//div)": "1",
		"template .card": "{{name}}", "//template/div": "{{name}}", "(//template//div[1])[1]": "{{name}}", "b": "Shown",
	})
}

func TestManyBlocksShareASearchOfTheirSiblings(t *testing.T) {
	rows := strings.Repeat("<tr><td>a", 50)
	blocks, err := compile(t, "tr").Find(page("<table>" + rows + "<tr class=mid><td>m" + rows + "</table>"))
	require.NoError(t, err)
	for text, matches := range map[string]func(row int) bool{
		"~ .mid td":            func(row int) bool { return row < 50 },
		".mid ~ tr td":         func(row int) bool { return row > 50 },
		"tr:nth-child(odd) td": func(row int) bool { return row%2 == 0 },
	} {
		s := compile(t, text)
		for row, block := range blocks {
			_, found, err := s.First(block)
			require.NoError(t, err)
			assert.Equal(t, matches(row), found, "%s from row %d", text, row)
		}
	}
}
