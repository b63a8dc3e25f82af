package auto_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

func page(url, body string) *components.Response {
	return &components.Response{URL: url, StatusCode: http.StatusOK, Body: []byte(body)}
}

// items returns what a layout gives on a page, as JSON.
func items(t testing.TB, l auto.Layout, resp *components.Response) (all []string) {
	parsed, err := parser.Fields(l.Fields, &parser.Options{Each: l.Each}).Parse(t.Context(), resp)
	require.NoError(t, err, l)
	for _, item := range parsed.Items {
		text, err := item.MarshalJSON()
		require.NoError(t, err)
		all = append(all, string(text))
	}
	return all
}

var menu = `<nav><ul>` + strings.Repeat(thrice(`<li><a href="/c/#">Department number #</a>`), 10) + `</ul></nav>`

func TestTheColumnsOfAList(t *testing.T) {
	for name, c := range map[string]struct{ body, second string }{
		"cards, without their buttons": {
			thrice(`<div class="card"><a href="/p/#"><img src="data:," data-src="/#.jpg"></a><h3><a href="/p/#">Green tea #</a></h3>` +
				`<span class="price">$#.50</span><a class="more" href="/p/#">Details</a><button>Buy #</button></div>`),
			`{"title":"Green tea 2","url":"https://shop.test/p/2","price":2.5,"image":"https://shop.test/2.jpg"}`,
		},
		"a price on sale": {
			`<ul><li class="tea"><a href="/0">Plain black tea</a><p class="price"><b class="amount">$9.00</b></p></li>` +
				thrice(`<li class="tea"><a href="/#">Green tea #</a><p class="price"><del><b class="amount">$#9.00</b></del> <ins><b class="amount">$#.00</b></ins></p></li>`),
			`{"title":"Green tea 1","url":"https://shop.test/1","price":1,"old_price":19}`,
		},
		"a grid in rows": {
			`<div class="row">` + thrice(`<div class="cell"><a href="/a#">Assam number #</a><p class="origin">Estate #</p></div>`) + `</div>` +
				`<div class="row">` + thrice(`<div class="cell"><a href="/b#">Sencha number #</a><p class="origin">Field #</p></div>`) + `</div>`,
			`{"title":"Assam number 2","url":"https://shop.test/a2","origin":"Estate 2"}`,
		},
		"a table's own headers": {
			`<table><tr><th>Name<th>Picked<th>Kilos</tr>` + thrice(`<tr><td><a href="/#">Tea #</a><td>2025-01-0#<td>#0</tr>`) + `</table>`,
			`{"Name":"Tea 2","url":"https://shop.test/2","Picked":"2025-01-02","Kilos":20}`,
		},
		"terms and their descriptions": {
			`<dl>` + thrice(`<dt><a href="/#">Green tea #</a></dt><dd class="notes">Grassy, with # spoons of leaves</dd>`) + `</dl>`,
			`{"title":"Green tea 2","url":"https://shop.test/2","notes":"Grassy, with 2 spoons of leaves"}`,
		},
		"lines with labels": {
			thrice(`<div class="lot"><a href="/#">Auction lot #</a><br>Seller: Firm #<br>Chests: #0</div>`),
			`{"title":"Auction lot 2","url":"https://shop.test/2","seller":"Firm 2","chests":20}`,
		},
		"titles that are cut short": {
			thrice(`<article><h3><a href="/#" title="Tea # of the first flush">Tea # of the ...</a></h3><p class="price">€ #,50</p></article>`),
			`{"title":"Tea 2 of the first flush","url":"https://shop.test/2","price":2.5}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", menu+"<main>"+c.body)
			l, err := auto.FindList(resp)
			require.NoError(t, err)
			all := items(t, l, resp)
			require.GreaterOrEqual(t, len(all), 3, l)
			assert.Equal(t, c.second, all[1], l)
		})
	}
}

func TestAListInJSON(t *testing.T) {
	resp := page("https://shop.test/", `{"facets":[{"n":1},{"n":2}],"data":{"edges":[
		{"node":{"id":1,"name":"Assam","price":4,"code":"007","url":"/a","maker":{"name":"A"},"tags":["x"]}},
		{"node":{"id":2,"name":"Sencha","price":5,"code":"008","url":"/s","maker":null,"tags":[]}}]}}`)
	l, err := auto.FindList(resp)
	require.NoError(t, err)
	assert.Equal(t, "path:data.edges", l.Each)
	assert.Equal(t, `{"id":1,"name":"Assam","price":4,"code":"007","url":"https://shop.test/a","maker_name":"A","tags":["x"]}`, items(t, l, resp)[0])
}

func TestRowsOfValuesInJSON(t *testing.T) {
	resp := page("https://shop.test/", `{"fields":["sku","stock"],"data":[["A1",5],["A2",7],["A3",0]]}`)
	l, err := auto.FindList(resp)
	require.NoError(t, err)
	assert.Equal(t, `{"sku":"A1","stock":5}`, items(t, l, resp)[0])
}

func TestAListInAScript(t *testing.T) {
	records := `[{id: 1, name: "Assam"}, {id: 2, name: "Sencha"}, {id: 3, name: "Oolong"}]`
	for _, script := range []string{`window.STATE = {shelf: {teas: ` + records + `}};`, `var teas = ` + records + `;`} {
		resp := page("https://shop.test/", menu+`<div id="app"></div><script>track({page: "teas"})</script><script>`+script+`</script>`)
		l, err := auto.FindList(resp)
		require.NoError(t, err, script)
		assert.Equal(t, []string{`{"id":1,"name":"Assam"}`, `{"id":2,"name":"Sencha"}`, `{"id":3,"name":"Oolong"}`}, items(t, l, resp))
	}
}

func TestPagesWithNoList(t *testing.T) {
	for name, body := range map[string]string{
		"empty":      "",
		"an article": menu + "<h1>Tea</h1>" + thrice(`<p>Paragraph # tells at some length how the leaves are picked, and <a href="/#">dried</a> in the sun.</p>`),
		"a failure":  `{"data":null,"errors":[{"message":"Bad credentials"},{"message":"Try again"}]}`,
		"one object": `{"name":"Assam","price":4}`,
	} {
		l, err := auto.FindList(page("https://shop.test/", body))
		assert.ErrorIs(t, err, auto.ErrNoList, "%s: %s", name, l)
	}
}

func teas(prices ...string) string {
	var b strings.Builder
	for i, price := range prices {
		fmt.Fprintf(&b, `<div class="tea"><h3><a href="/%d">Green tea %[1]d</a></h3><p class="price">%s</p></div>`, i, price)
	}
	return menu + b.String()
}

func TestEveryPageOfAKindHasTheSameColumns(t *testing.T) {
	var warnings []string
	ctx := crawl.OnWarning(t.Context(), func(message string) { warnings = append(warnings, message) })
	p := auto.Parser(nil, nil)
	parse := func(url, body string) []components.Record {
		parsed, err := p.Parse(ctx, page(url, body))
		require.NoError(t, err)
		return parsed.Items
	}
	assert.Len(t, parse("https://shop.test/page/1", teas("$1.50", "$2.50", "$3.50")), 3)
	assert.Equal(t, []string{"for pages like https://shop.test/page/1, chose --each .tea -f title=h3 -f 'url:url=h3 a' -f 'price:float=.price:not(:struck)'"}, warnings)

	one := parse("https://shop.test/sale", teas("$4.50"))
	require.Len(t, one, 1, "one record is no list by itself, but this kind of page is known")
	assert.Equal(t, 4.5, one[0][2].Value)
	assert.Empty(t, parse("https://shop.test/page/3", thrice(`<div class="tip"><a href="/t#">Brewing tip number #</a><p>Mind the water #</p></div>`)))

	mixed := parse("https://shop.test/page/2", teas("$5.50", "Ask us"))
	require.Len(t, mixed, 2, "a guessed type fails no item")
	assert.Equal(t, []any{5.5, "Ask us"}, []any{mixed[0][2].Value, mixed[1][2].Value})

	assert.Empty(t, parse("https://shop.test/about", "<p>About us"))
	assert.Contains(t, warnings, "found no list on https://shop.test/about")
}

func TestGivenFieldsAreReadInTheList(t *testing.T) {
	p := auto.Parser([]parser.Field{{Name: "name", Selector: "h3"}}, &parser.Options{Follow: "nav a"})
	parsed, err := p.Parse(t.Context(), page("https://shop.test/", teas("$1.50", "$2.50", "$3.50")))
	require.NoError(t, err)
	require.Len(t, parsed.Items, 3)
	assert.Equal(t, components.Record{{Name: "name", Value: "Green tea 0", Kind: components.Text}}, parsed.Items[0])
	assert.NotEmpty(t, parsed.Follow)
	assert.Error(t, auto.Parser([]parser.Field{{Name: "name", Selector: "h3["}}, nil).Check())
}

func BenchmarkFindList(b *testing.B) {
	for _, n := range []int{50, 5000, 50000} {
		prices := make([]string, n)
		for i := range prices {
			prices[i] = fmt.Sprint("$", i)
		}
		body := teas(prices...)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				_, err := auto.FindList(page("https://shop.test/", body))
				require.NoError(b, err)
			}
		})
	}
}
