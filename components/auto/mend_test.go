package auto_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

func TestWhatIsMended(t *testing.T) {
	const filler = `<h2>Delivery</h2><p>Parcels leave on Mondays.</p>`
	for name, c := range map[string]struct {
		each, field, before, after string
		want                       []string // the new selectors; "" for one that is declined
	}{
		"nothing, if nothing broke": {"", "name=h1", `<h1>Green Sencha</h1>`, `<main><h1>Black Assam</h1></main>`, nil},
		"the same value":            {"", "name=.name", `<p class="name">Green Sencha</p>`, filler + `<b class="label">Green Sencha</b>`, []string{".label"}},
		"a number written anew":     {"", "price:float=.price", `<p class="price">$1,049.50</p>`, filler + `<b class="amount">1049.50 USD</b>`, []string{".amount"}},
		"a new value that the page also states": {
			"", "name=.name", `<meta property="og:title" content="Green Sencha"><p class="name">Green Sencha</p>`,
			`<meta property="og:title" content="Black Assam"><h1>Black Assam</h1><aside><a href="/s">Green Sencha</a></aside>`, []string{"h1"},
		},
		"new values with the old look": {
			"", "notes:[]text=.notes li", `<div><ul class="notes">` + thrice(`<li>Steep for # minutes.`) + `</ul></div>`,
			`<ul class="tags"><li>green<li>loose</ul><div class="brewing-notes">` + thrice(`<p>Steep for #0 seconds.</p>`) + `</div>`, []string{".brewing-notes p"},
		},
		"the items of a list in sections, and not the sections": {
			"", "notes:[]text=.notes p", `<div><div class="notes">` + thrice(`<p>Steep the leaves for # minutes, and then pour it all out.</p>`) + `</div></div>`,
			`<div><div class="brewing-notes">` + strings.Repeat(`<ol>`+thrice(`<li>Steep for #0 seconds.`)+`</ol>`, 3) + `</div></div>`,
			[]string{".brewing-notes li"},
		},
		"not a title that the page words in two ways": {
			"", "name=h2.name", `<h1>Green Sencha</h1><h2 class="name">Green Sencha</h2>`, `<h1>Black Assam Tea (New!)</h1><h2 class="tea">Black Assam Tea</h2>`, []string{""},
		},
		"a selector that now gives something else": {
			"", "maker=.credit", `<p class="credit">Estate of Uji</p>`, `<p class="credit">Photo 12: a pot of tea on a wooden table, 2025.</p><p class="maker">Estate of Uji</p>`, []string{".maker"},
		},
		"not a value that is gone":      {"", "sku=.sku", `<p class="sku">HL-0101</p>`, filler, []string{""}},
		"not one of two that may be it": {"", "price=.price", `<p class="price">$5.00</p>`, `<p class="price-a">$6.00</p><p class="price-b">$7.00</p>`, []string{""}},
		"a list whose prices have changed": {
			".card", "price:float=.price", thrice(`<div class="card"><a href="/#">Green tea number #</a><p class="price">$#.50</p></div>`),
			`<ul>` + thrice(`<li class="tile"><a href="/#">Green tea number #</a><i class="stock"># left</i><b class="tile-price">$#.75</b></li>`) + `</ul>`,
			[]string{".tile", ".tile-price:not(:struck)"},
		},
		"not the last good prices, now that they are struck out": {
			".card", "price:float=.price", thrice(card(`<p class="price">$#.50</p>`)), thrice(card(`<del class="was">$#.50</del> <b class="now">$#.25</b>`)),
			[]string{".now:not(:struck)"},
		},
		"columns that have changed places": {
			"tbody tr", "phone=td:nth-child(2)",
			`<table><thead><tr><th>Name<th>Phone<th>Fax<tbody>` + thrice(`<tr><td>Grower #<td>555-010#<td>555-020#`),
			`<table><thead><tr><th>Name<th>Fax<th>Phone<tbody>` + thrice(`<tr><td>Grower #<td>555-020#<td>555-010#`), []string{`:cell("Phone", 3)`},
		},
		"the list, and not the filters beside it": {
			".card", "name=h3", thrice(card("")),
			`<div id="all"><div><ul>` + numbered(`<li><a href="?f=#">Maker #</a> <i>(#)</i>`, "1", "2", "3", "4") + `</ul></div><div><ul>` +
				thrice(`<li class="tile"><a href="/#"><h3>Green tea #</h3></a><p>Picked by hand in week #.</p>`) + `</ul></div></div>`,
			[]string{".tile"},
		},
		"not a place that shifts": {
			".card", "garden=.garden", thrice(card(`<p class="garden">Upper Hill, field #</p>`)),
			numbered(card(`<p>Upper Hill, field #</p><p>Grassy</p>`), "1", "2") + numbered(card(`<p>Upper Hill, field #</p><p>Sweet</p><p>New</p>`), "3"), []string{""},
		},
		"a value after its term": {
			"dt", "garden=+ .garden", `<dl>` + thrice(`<dt>Green tea #<dd class="garden">Upper Hill, field #`),
			`<dl>` + thrice(`<dt>Green tea #<dd class="origin">Upper Hill, field #`), []string{":until(dt) .origin"},
		},
		"keys of JSON": {
			"path:items", "name=path:name", `{"items":[{"name":"Assam"},{"name":"Sencha"}]}`,
			`{"data":{"teas":[{"id":1,"title":"Assam"},{"id":2,"title":"Sencha"}]}}`, []string{"path:data.teas", "path:title"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := layout(t, c.each, c.field)
			before, after := page("https://shop.test/", c.before), page("https://shop.test/", c.after)
			var got []string
			// A run after the redesign must not make it forget what was there before.
			for _, p := range mendAfter(t, parser.Fields(l.Fields, &parser.Options{Each: l.Each}), before, after) {
				got = append(got, p.New)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestTwoFieldsAreNotMendedToOne(t *testing.T) {
	l := layout(t, ".card", "replies:int=.replies", "views:int=.views")
	before := page("https://shop.test/", thrice(card(`<b class="replies">#1</b><b class="views">#7</b>`)))
	after := page("https://shop.test/", thrice(card(`<b class="replies-and-views">#4</b>`)))
	proposals := mendAfter(t, parser.Fields(l.Fields, &parser.Options{Each: l.Each}), before, after)
	require.Len(t, proposals, 2)
	assert.Empty(t, proposals[0].New+proposals[1].New)
}

func TestWhatIsKeptIsSmall(t *testing.T) {
	kept := memory{}
	w := auto.Watch("teas", parser.Fields([]parser.Field{{Name: "text", Selector: "p"}}, &parser.Options{Each: "div"}))
	body := strings.Repeat("<div><p>"+strings.Repeat("long ", 200)+"</p></div>", 500)
	for range 20 {
		_, err := w.Parse(crawl.WithRememberer(t.Context(), kept), page("https://ann:secret@shop.test/", body))
		require.NoError(t, err)
	}
	require.Len(t, kept, 1)
	for _, value := range kept {
		assert.Less(t, len(value), 3000)
		assert.NotContains(t, value, "secret")
	}
}

func TestMendNeedsAGoodRunOfTheSameSelectors(t *testing.T) {
	kept, resp := memory{}, page("https://shop.test/", "<h1>Tea</h1>")
	_, err := auto.Watch("teas", parser.Fields([]parser.Field{{Name: "name", Selector: "h1"}}, nil)).Parse(crawl.WithRememberer(t.Context(), kept), resp)
	require.NoError(t, err)
	sender := components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) { return resp, nil })
	_, err = auto.Watch("teas", parser.Fields([]parser.Field{{Name: "name", Selector: "h2"}}, nil)).Mend(t.Context(), sender, kept)
	assert.ErrorIs(t, err, auto.ErrNothingKept)
}
