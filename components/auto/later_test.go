package auto_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

// What is chosen on one page must hold on a later one that shows more.
func TestWhatOnlyALaterPageHas(t *testing.T) {
	const (
		amount = `<span class="amount">$#.50</span>`
		onSale = `<del><span class="amount">$#9.00</span></del> <ins>` + amount + `</ins>`
		priced = `{"title":"Green tea 2","url":"https://shop.test/2","price":2.5`
		header = `<table><tr><th>Tea<th>Garden<th>Kilos</tr>`
		tea    = `<tr><td><a href="/#">Green tea #</a>`
		row    = tea + `<td>Hill #<td>#0</tr>`
		named  = `{"Tea":"Green tea 2","url":"https://shop.test/2",`
	)
	for name, c := range map[string]struct{ first, later, second string }{
		"a sale":    {thrice(card(amount)), thrice(card(onSale)), priced + `}`},
		"no sale":   {thrice(card(onSale)), thrice(card(amount)), priced + `,"old_price":null}`},
		"old-price": {thrice(card(amount)), thrice(card(`<p class="old-price"><span class="amount">$#9.00</span></p>` + amount)), priced + `}`},
		"a sale within the price": {
			thrice(card(`<p class="price">$#.50</p>`)), thrice(card(`<p class="price"><s>$#9.00</s> $#.50</p>`)), priced + `}`,
		},
		"a sale in a box with the tax": {
			thrice(card(`<p class="price">$#.50 <i class="tax">Ex Tax: $#.00</i></p>`)),
			thrice(card(`<p class="price"><b class="price-new">$#.50</b> <b class="price-old">$#9.00</b> <i class="tax">Ex Tax: $#.00</i></p>`)), priced + `}`,
		},
		"a row with no link": {
			`<table><tr><td><b>Tea</b><td><b>Garden</b><td><b>Kilos</b></tr>` + thrice(row),
			`<table><tr><td><b>Tea</b><td><b>Garden</b><td><b>Kilos</b></tr>` + thrice(`<tr><td>Green tea #<td>Hill #<td>#0</tr>`),
			`{"Tea":"Green tea 2","url":null,"Garden":"Hill 2","Kilos":20}`,
		},
		"a cell that spans columns": {
			header + thrice(row), header + numbered(row, "1") + numbered(`<tr><td colspan=2><a href="/#">Green tea #</a><td>#0</tr>`, "2"),
			named + `"Garden":null,"Kilos":20}`,
		},
		"a cell that spans rows": {
			header + thrice(row), header + numbered(tea+`<td rowspan=2>Hill #<td>#0</tr>`, "1") + numbered(tea+`<td>#0</tr>`, "2"),
			named + `"Garden":"Hill 1","Kilos":20}`,
		},
		"a further column": {
			header + thrice(row), `<table><tr><th>Tea<th>Picker<th>Garden<th>Kilos ▲</tr>` + thrice(tea+`<td>Ann<td>Hill #<td>#0</tr>`), named + `"Garden":"Hill 2","Kilos":20}`,
		},
		"a further column under ordinary cells": {
			`<table><tr><td><b>Tea</b><td><b>Garden</b><td><b>Kilos</b></tr>` + thrice(row),
			`<table><tr><td><b>Tea</b><td><b>Picker</b><td><b>Garden</b><td><b>Kilos</b></tr>` + thrice(tea+`<td>Ann<td>Hill #<td>#0</tr>`),
			named + `"Garden":"Hill 2","Kilos":20}`,
		},
		"several posts on a day": {
			thrice(`<div class="day"><h2>March #, 2025</h2><div>` + card(teaText) + `</div></div>`),
			`<div class="day"><h2>March 9, 2025</h2><div>` + thrice(card(teaText)) + `</div></div>`,
			`{"title":"Green tea 2","url":"https://shop.test/2","description":` + teaStory + `,"section":"2025-03-09"}`,
		},
		"no header": {header + thrice(row), `<table>` + thrice(row), named + `"Garden":"Hill 2","Kilos":20}`},
		"no header of ordinary cells": {
			`<table><tr><td><b>Tea</b><td><b>Garden</b><td><b>Kilos</b></tr>` + thrice(row), `<table>` + thrice(row), named + `"Garden":"Hill 2","Kilos":20}`,
		},
		"several records under a date": {
			thrice(`<h2>March #, 2025</h2><p class="lot"><a href="/#">Green tea #</a> <i class="notes">Grassy #</i></p>`),
			`<h2>March 9, 2025</h2>` + thrice(`<p class="lot"><a href="/#">Green tea #</a> <i class="notes">Grassy #</i></p>`),
			`{"title":"Green tea 2","url":"https://shop.test/2","notes":"Grassy 2","section":"2025-03-09"}`,
		},
		"a subheading": {header + thrice(row), header + `<tr><td colspan=3>Last year's</tr>` + thrice(row), named + `"Garden":"Hill 2","Kilos":20}`},
		"a code that starts with a zero": {
			`<table><tr><th>Tea<th>ZIP</tr>` + thrice(tea+`<td>9700#</tr>`), `<table><tr><th>Tea<th>ZIP</tr>` + thrice(tea+`<td>0210#</tr>`), named + `"ZIP":"02102"}`,
		},
		"a labelled line in another's place": {
			thrice(`<p><b>Grower number #</b><br>Picker #<br>Phone: 555-010#<br><a href="/#">Write</a></p>`),
			thrice(`<p><b>Grower number #</b><br>Phone: 555-010#<br><a href="/#">Write</a></p>`),
			`{"title":"Grower number 2","url":"https://shop.test/2","text":null,"phone":"555-0102"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := auto.FindList(page("https://shop.test/", c.first))
			require.NoError(t, err)
			assert.Equal(t, c.second, items(t, l, page("https://shop.test/", c.later))[1], l)
		})
	}
}

func TestPartsThatAreBuiltAlike(t *testing.T) {
	const (
		role   = `<div class="field field-role"><b class="value">Picker #</b></div>`
		beds   = `<li><b>#1</b> <abbr>beds</abbr>`
		grower = `<a class="user" href="/u/#">Grower #</a>`
		titled = `{"title":"Green tea 2","url":"https://shop.test/2",`
	)
	for name, c := range map[string]struct {
		body, second string
		examples     []string
	}{
		"by a second class": {
			withoutInSecond(card(role+`<div class="field field-garden"><b class="value">Hill #</b></div>`), role),
			`"role":null,"garden":"Hill 2"}`, []string{"role=Picker 1", "garden=Hill 1"},
		},
		"by their units": {
			withoutInSecond(card(`<ul>`+beds+`<li><b>#7</b> <abbr>baths</abbr></ul>`), beds), `"beds":null,"baths":27}`, []string{"beds:int=11", "baths:int=17"},
		},
		"by what holds them": {
			withoutInSecond(card(`<p class="starter">`+grower+`</p><p class="latest"><a class="user" href="/v/#">Taster #</a></p>`+teaText), grower),
			`"starter":null,"latest":"Taster 2","description":` + teaStory + `}`,
			[]string{"starter=Grower 1", "latest=Taster 1", "description=" + strings.Replace(strings.Trim(teaStory, `"`), "2", "1", 1)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", c.body)
			found, err := auto.FindList(resp)
			require.NoError(t, err)
			assert.Equal(t, titled+c.second, items(t, found, resp)[1], found)
			learnt, err := learn(t, c.body, c.examples...)
			require.NoError(t, err)
			assert.Equal(t, "{"+c.second, items(t, learnt, resp)[1], learnt)
		})
	}
}

func TestPartsThatOnlyTheirFormOrPlaceTellsApart(t *testing.T) {
	const length, garden, picker = `<span>#h 10m</span>`, `<span>Hill #-a</span>`, `<span>Ann #-b</span>`
	const titled = `{"title":"Green tea 2","url":"https://shop.test/2",`
	film, plain := card(`<p><span>199#</span>`+length+`<span>PG-#</span></p>`), card(`<p>`+garden+picker+`</p>`)
	for name, c := range map[string]struct {
		first, later, found, learnt string
		examples                    []string
	}{
		"by their form": {
			withoutInSecond(film, length), withoutInSecond(film, length), `"number":1992,"text":null,"text_2":"PG-2"}`,
			`{"year":1992,"length":null,"rated":"PG-2"}`, []string{"year:int=1991", "length=1h 10m", "rated=PG-1"},
		},
		"by nothing": {
			withoutInSecond(plain, garden), withoutInSecond(plain, garden), `"text":["Ann 2-b"]}`,
			`{"name":"Green tea 2","garden":null,"picker":null}`, []string{"name=Green tea 1", "garden=Hill 1-a", "picker=Ann 1-b"},
		},
		"where only a later page lacks one": {
			thrice(film), withoutInSecond(film, length), `"number":1992,"text":null,"text_2":null}`,
			`{"year":1992,"length":null,"rated":null}`, []string{"year:int=1991", "length=1h 10m", "rated=PG-1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			later := page("https://shop.test/", c.later)
			found, err := auto.FindList(page("https://shop.test/", c.first))
			require.NoError(t, err)
			assert.Equal(t, titled+c.found, items(t, found, later)[1], found)
			learnt, err := learn(t, c.first, c.examples...)
			require.NoError(t, err)
			assert.Equal(t, c.learnt, items(t, learnt, later)[1], learnt)
		})
	}
}

func TestWhichPriceIsThePrice(t *testing.T) {
	const finance = `<p><span class="price">$#1</span> per month</p>`
	const split = `<span class="sign">USD </span><span class="digits">#.50</span>`
	const titled = `{"title":"Green tea 2","url":"https://shop.test/2",`
	checkSecondItems(t, map[string]struct{ body, second string }{
		"not an instalment": {thrice(card(finance + `<p class="cash"><span class="price">$#00</span></p>`)), titled + `"price":200}`},
		"the lower of two, where most have only that": {
			numbered(card(`<p><span class="x">$#.50</span></p>`), "1") + numbered(card(`<p><span class="y">$#9.00</span><span class="x">$#.50</span></p>`), "2") +
				numbered(card(`<p><span class="x">$#.50</span></p>`), "3", "4"), titled + `"price":2.5,"old_price":29}`,
		},
		"cents after the sign, and no discount": {thrice(card(`<p class="remise">-#0,00 €</p><p class="prix">#<sup>€50</sup></p>`)), titled + `"price":2.5}`},
		"a rent":                                {thrice(card(finance)), titled + `"price":21}`},
		"one that is wrapped in two ways": {
			numbered(card(`<p class="now">`+split+`</p>`), "1", "2") + numbered(card(`<p class="now"><i>Sale</i><span>`+split+`</span></p>`), "3", "4", "5"),
			titled + `"price":2.5}`,
		},
	})
}

func TestLearningAPriceBesideSales(t *testing.T) {
	body := numbered(card(`<b class="amount">$#.50</b>`), "1") + numbered(card(`<del><b class="amount">$#9.00</b></del> <b class="amount">$#.50</b>`), "2", "3")
	l, err := learn(t, body, "name=Green tea 1", "price:float=1.5")
	require.NoError(t, err)
	assert.Equal(t, `{"name":"Green tea 2","price":2.5}`, items(t, l, page("https://shop.test/", body))[1], l)
}

func TestLearningTheHeadingOfASection(t *testing.T) {
	body := `<h2>Spring</h2>` + thrice(card(`<p>Grassy #</p>`)) + `<h2>Autumn</h2>` + numbered(card(`<p>Grassy #</p>`), "4", "5")
	l, err := learn(t, body, "t=Green tea 1", "season=Spring")
	require.NoError(t, err)
	assert.Equal(t, `{"t":"Green tea 5","season":"Autumn"}`, items(t, l, page("https://shop.test/", body))[4], l)
}

func TestAListAmongAPagesQueries(t *testing.T) {
	facets := strings.Repeat(`{"label":"A rather long name for a kind of tea","count":3},`, 20) + `{"label":"Other","count":1}`
	l, err := auto.FindList(page("https://shop.test/", `{"facets":[`+facets+`],"queries":[
		{"state":{"teas":[`+thrice(`{"id":#,"name":"Green tea #","price":#.5},`)+`{"id":4,"name":"Sencha","price":4.5}]}},{"state":{"user":null}}]}`))
	require.NoError(t, err)
	assert.Equal(t, "path:queries.#(state.teas).state.teas", l.Each)
}

func TestQueriesInAnotherOrder(t *testing.T) {
	teas := `{"queryKey":["teas",1],"state":{"data":[` + thrice(`{"name":"Green tea #","price":#.5},`) + `{"name":"Sencha","price":4.5}]}}`
	const pots = `{"queryKey":["pots"],"state":{"data":[{"name":"Iron pot","price":30}]}}`
	const shop = `{"queryKey":["shop"],"state":{"data":{"name":"Leaf and Pot"}}}`
	script := func(queries ...string) string {
		return `<script id="data" type="application/json">{"queries":[` + strings.Join(queries, ",") + `]}</script>`
	}
	first, later := script(pots, shop, teas), page("https://shop.test/2", script(teas, pots, shop))

	found, err := auto.FindList(page("https://shop.test/", first))
	require.NoError(t, err)
	assert.Contains(t, items(t, found, later), `{"name":"Green tea 2","price":2.5}`, found)

	learnt, err := learn(t, first, "name=Green tea 1", "shop=Leaf and Pot")
	require.NoError(t, err)
	assert.Contains(t, items(t, learnt, later), `{"name":"Green tea 2","shop":"Leaf and Pot"}`, learnt)
}

func TestALabelBeforeATitleIsNotTaken(t *testing.T) {
	const label = `<a class="prefix" href="/solved">Solved</a> `
	const thread = `<div class="thread"><p class="subject">` + label + `<a href="/#">How long to brew green tea #</a></p><p class="replies">#7</p></div>`
	body := numbered(strings.Replace(thread, label, "", 1), "1", "3", "4") + numbered(thread, "2")
	checkForms(t, map[string]form{"in a forum": {body, 4, `{"title":"How long to brew green tea 2","url":"https://shop.test/2","replies":27}`}})
}

func TestLearningADateByItsLabel(t *testing.T) {
	const published = `<span>Published <time>March 3, 2025</time></span>`
	l, err := learn(t, published, "date:date=2025-03-03")
	require.NoError(t, err)
	assert.Equal(t, []string{`{"date":"2025-03-03"}`}, items(t, l, page("https://shop.test/", `<span>Updated <time>April 9, 2025</time></span>`+published)), l)
}

func TestALearntDateIsNotThatOfAnUpdate(t *testing.T) {
	for name, c := range map[string]struct{ date, update string }{
		"after bare words": {`<span><time>March 3, 2025</time></span>`, `<span>Updated <time>April 9, 2025</time></span>`},
		"after a label":    {`<p><time>March 3, 2025</time></p>`, `<p><b>Last modified:</b> <time>April 9, 2025</time></p>`},
		"in the same text": {`<p><i class="day">March 3, 2025</i></p>`, `<p><i class="day">Updated April 9, 2025</i></p>`},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := learn(t, c.date, "date:date=2025-03-03")
			require.NoError(t, err)
			assert.Equal(t, []string{`{"date":"2025-03-03"}`}, items(t, l, page("https://shop.test/", `<h1>Tea</h1>`+c.update+c.date)), l)
		})
	}
}

func TestEachTableIsReadByItsOwnHeader(t *testing.T) {
	body := `<table><tr><th>Tea<th>Picker<th>Garden<th>Kilos</tr>` + thrice(`<tr><td><a href="/#">Green tea #</a><td>Ann #<td>Hill #<td>#7</tr>`) + `</table>` +
		`<table><tr><th>Tea<th>Garden<th>Kilos</tr>` + numbered(`<tr><td><a href="/#">Green tea #</a><td>Hill #<td>#7</tr>`, "4", "5", "6") + `</table>`
	checkForms(t, map[string]form{"one lacks a column": {body, 6, `{"Tea":"Green tea 6","url":"https://shop.test/6","Picker":null,"Garden":"Hill 6","Kilos":67}`}})
}

func TestALearntLabelHoldsBesideOthers(t *testing.T) {
	for name, c := range map[string]struct{ first, later, example, want string }{
		"a longer one": {
			`<dl><dt>Leaf<dd>Whole<dt>Origin<dd>Uji</dl>`, `<dl><dt>Origin code<dd>JP<dt>Origin<dd>Yame</dl>`, "from=Uji", `{"from":"Yame"}`,
		},
		"a further line": {
			`<p class="tea"><b>Garden:</b> Uji<br><b>Shop:</b> <a href="/s">Ours</a></p>`,
			`<p class="tea"><b>Picker:</b> Ann<br><b>Garden:</b> Yame<br></p>`, "from=Uji", `{"from":"Yame"}`,
		},
		"words before a number": {`<p>Grassy</p><p>Serves 6</p>`, `<p>Sweet</p><p>Mild</p><p>Serves 8</p>`, "cups:int=6", `{"cups":8}`},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := learn(t, c.first, c.example)
			require.NoError(t, err)
			assert.Equal(t, []string{c.want}, items(t, l, page("https://shop.test/", c.later)), l)
		})
	}
}

func TestListsInJSONThatOnlyLookLikeWrapping(t *testing.T) {
	teas := `[` + strings.Repeat(thrice(`{"name":"Green tea #","price":#.5},`), 4) + `{"name":"Sencha","price":4.5}]`
	for body, each := range map[string]string{
		`{"menu":` + teas + `,"hours":[{"day":"Monday"},{"day":"Tuesday"}]}`:                       "path:menu",
		`{"gardens":[{"garden":"Uji","teas":` + teas + `},{"garden":"Yame","teas":` + teas + `}]}`: "path:gardens",
	} {
		l, err := auto.FindList(page("https://shop.test/", body))
		require.NoError(t, err)
		assert.Equal(t, each, l.Each)
	}
}
