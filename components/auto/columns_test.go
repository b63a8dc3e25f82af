package auto_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

func card(inside string) string {
	return `<div class="card"><h3><a href="/#">Green tea #</a></h3>` + inside + `</div>`
}

func TestColumnsNeedNoCleaning(t *testing.T) {
	const price = `<p class="price">$#.50</p>`
	for name, c := range map[string]struct{ body, second string }{
		"a number and its unit":      {thrice(card(`<p class="x1">#0 Reviews</p>`)), `"reviews":20`},
		"a theme's names":            {thrice(card(`<p class="river-vendor-name">Estate #</p><p class="feed__excerpt">Grassy #</p>`)), `"brand":"Estate 2","description":"Grassy 2"`},
		"names from values":          {thrice(card(`<p class="gray">4.# out of 5</p><p class="bold">#0% off</p>`)), `"rating":"4.2 out of 5","discount":"20% off"`},
		"bullets":                    {thrice(card(`<ul class="notes"><li>Grassy #<li>Sweet #</ul>`)), `"notes":["Grassy 2","Sweet 2"]`},
		"pieces of the price":        {thrice(card(price + `<p class="price-whole">#</p><p class="swatches">+#</p>`)), `"price":2.5`},
		"a value again, in brackets": {thrice(card(`<p class="discount">-#0%</p><p class="phone">(-#0%)</p>`)), `"discount":"-20%"`},
		"the title again, in a call": {thrice(card(price + `<p class="hover">Shop Green tea # ></p>`)), `"price":2.5`},
		"a number after a rating":    {thrice(card(`<p>4.# out of 5</p><p>#70</p>`)), `"rating":"4.2 out of 5","reviews":270`},
		"a label of three words":     {thrice(card(`<p>Number of reviews: #0</p><b class="badge-brand">Our own</b>`)), `"reviews":20`},
		"a number before an old price": {
			thrice(card(price + `<p class="was">30-day low: $#9</p>`)), `"price":2.5,"old_price":29`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", c.body)
			l, err := auto.FindList(resp)
			require.NoError(t, err)
			assert.Equal(t, `{"title":"Green tea 2","url":"https://shop.test/2",`+c.second+`}`, items(t, l, resp)[1], l)
		})
	}
}

func TestListsThatPeopleType(t *testing.T) {
	const header = `<table><tr><th>Picked<th>Lot<th>Tea</tr>`
	row := `<td><a href="/#.pdf">L-#</a><td>Green tea #</tr>`
	checkSecondItems(t, map[string]struct{ body, second string }{
		"a cell that spans rows": {
			header + `<tr><td rowspan=4>Spring<td><a href="/0.pdf">L-0</a><td>Black tea</tr>` + thrice(`<tr>`+row),
			`{"Picked":"Spring","Lot":"L-1","url":"https://shop.test/1.pdf","Tea":"Green tea 1"}`,
		},
		"a row of details": {
			header + thrice(`<tr><td>Week #`+row+`<tr><td colspan=3 class="notes">Grassy #</tr>`),
			`{"Picked":"Week 2","Lot":"L-2","url":"https://shop.test/2.pdf","Tea":"Green tea 2","notes":"Grassy 2"}`,
		},
		"stripes under a plain header": {
			`<table><tr><td>Lot<td>Tea</tr>` + thrice(`<tr class="light">`+row+`<tr class="dark">`+strings.ReplaceAll(row, "#", "#0")),
			`{"Lot":"L-10","url":"https://shop.test/10.pdf","Tea":"Green tea 10"}`,
		},
		"paragraphs that end in a document": {
			thrice(`<p>The harvest of week # was weighed and graded at the estate. <a href="/get?lot=#">Download</a></p>`),
			`{"title":"The harvest of week 2 was weighed and graded at the estate.","url":"https://shop.test/get?lot=2"}`,
		},
	})
}

func TestANumberWithAnotherUnitIsNotTaken(t *testing.T) {
	l, err := auto.FindList(page("https://shop.test/", thrice(card(`<p>#0 reviews</p>`))))
	require.NoError(t, err)
	assert.Contains(t, items(t, l, page("https://shop.test/", thrice(card(`<p>#.2k reviews</p>`))))[0], `"reviews":null`)
}

func TestAWordAmongPricesLeavesTheirCents(t *testing.T) {
	body := thrice(card(`<p class="price">$#<span class="cents">99</span></p>`)) + strings.ReplaceAll(card(`<p class="price">Ask us</p>`), "#", "4")
	parsed, err := auto.Parser(nil, nil).Parse(t.Context(), page("https://shop.test/", body))
	require.NoError(t, err)
	require.Len(t, parsed.Items, 4)
	assert.Equal(t, []any{1.99, "Ask us"}, []any{parsed.Items[0][2].Value, parsed.Items[3][2].Value})
}
