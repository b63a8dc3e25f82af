package auto_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

// A form is a way to lay a list out, with how many items it has and the last of them.
type form struct {
	body  string
	items int
	last  string
}

func checkForms(t *testing.T, forms map[string]form) {
	t.Helper()
	for name, f := range forms {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", menu+f.body)
			l, err := auto.FindList(resp)
			require.NoError(t, err)
			got := items(t, l, resp)
			require.Len(t, got, f.items, l)
			assert.Equal(t, f.last, got[len(got)-1], l)
		})
	}
}

func checkSecondItems(t *testing.T, cases map[string]struct{ body, second string }) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", menu+c.body)
			l, err := auto.FindList(resp)
			require.NoError(t, err)
			assert.Equal(t, c.second, items(t, l, resp)[1], l)
		})
	}
}

func TestRecordsInSectionsHaveTheirHeading(t *testing.T) {
	sections := func(heading, record, end string) string {
		return numbered(heading, "Spring") + numbered(record, "1", "2", "3") + end +
			numbered(heading, "Summer") + numbered(record, "4", "5") + end +
			numbered(heading, "Autumn") + numbered(record, "6", "7", "8", "9") + end
	}
	const bullet = `<li><a href="/#">Green tea from garden #</a> <span class="grade">Grade A#</span></li>`
	const last = `{"title":"Green tea from garden 9","url":"https://shop.test/9","grade":"Grade A9","section":"Autumn"}`
	checkForms(t, map[string]form{
		"headings between lists": {sections(`<h2>#</h2><ul>`, bullet, `</ul>`), 9, last},
		"a box for each section": {sections(`<div class="season"><h2>#</h2><ul>`, bullet, `</ul></div>`), 9, last},
		"rows that are headings": {
			`<table><tr><th>Lot<th>Tea</tr>` + sections(`<tr><td colspan=2>#</tr>`, `<tr><td><a href="/#.pdf">L-#</a><td>Green tea #</tr>`, ``), 9,
			`{"Lot":"L-9","url":"https://shop.test/9.pdf","Tea":"Green tea 9","section":"Autumn"}`,
		},
	})
}

func TestHeadersThatAreNotInTheTable(t *testing.T) {
	const last = `{"Lot":"L-3","url":"https://shop.test/3","Tea":"Green tea 3","Garden":"Hill 3"}`
	checkForms(t, map[string]form{
		"a header in a table of its own": {
			`<div><table><tr><th>Lot<th>Tea<th>Garden</table></div><div><table>` +
				thrice(`<tr><td><a href="/#">L-#</a><td>Green tea #<td>Hill #</tr>`) + `</table></div>`, 3, last,
		},
		"boxes laid out as a table": {
			`<div role="table"><div role="row">` + numbered(`<div role="columnheader">#</div>`, "Lot", "Tea", "Garden") + `</div>` +
				thrice(`<div role="row"><div><a href="/#">L-#</a></div><div>Green tea #</div><div>Hill #</div></div>`) + `</div>`, 3, last,
		},
	})
}

func TestAddressesThatAreNotInLinks(t *testing.T) {
	rows := func(row string) string { return `<table><tr><th>Lot<th>Tea</tr>` + thrice(row) + `</table>` }
	const last = `{"url":"https://shop.test/lots/3","Lot":"L-3","Tea":"Green tea from garden 3"}`
	checkForms(t, map[string]form{
		"a row with data-href": {rows(`<tr data-href="/lots/#"><td>L-#<td>Green tea from garden #</tr>`), 3, last},
		"a row with a script":  {rows(`<tr onclick="location.href='/lots/#'"><td>L-#<td>Green tea from garden #</tr>`), 3, last},
		"a link that opens a window": {
			rows(`<tr><td><a href="javascript:window.open('/lots/#')">L-#</a><td>Green tea from garden #</tr>`), 3,
			`{"Lot":"L-3","url":"https://shop.test/lots/3","Tea":"Green tea from garden 3"}`,
		},
		"a recording": {
			thrice(`<div class="talk"><h3>How to brew green tea, part #</h3><audio><source src="/#.mp3"></audio></div>`), 3,
			`{"title":"How to brew green tea, part 3","url":"https://shop.test/3.mp3"}`,
		},
	})
}

func TestWhatIsARecord(t *testing.T) {
	const result = `<li><a href="/#">Green tea from garden #</a><p>Picked by hand in week #.</p></li>`
	checkForms(t, map[string]form{
		"no advert": {
			`<div><h3>Sponsored links</h3><ul>` + numbered(result, "7", "8") + `</ul><h3>Results</h3><ul>` + thrice(result) +
				`</ul><h3>Sponsored links</h3><ul>` + numbered(result, "9") + `</ul></div>`, 3,
			`{"title":"Green tea from garden 3","url":"https://shop.test/3","text":"Picked by hand in week 3."}`,
		},
		"records after an advert's slot": {
			`<div><ul>` + thrice(result) + `</ul><div>Advertisement</div><ul>` + numbered(result, "4", "5") + `</ul></div>`, 5,
			`{"title":"Green tea from garden 5","url":"https://shop.test/5","text":"Picked by hand in week 5."}`,
		},
		"each cell of a grid": {
			`<table>` + thrice(`<tr>`+numbered(`<td><a href="/#">Green tea from garden #</a><p class="grade">Grade A#</p></td>`, "#1", "#2", "#3")) + `</table>`, 9,
			`{"title":"Green tea from garden 33","url":"https://shop.test/33","grade":"Grade A33"}`,
		},
		"a row of bullets, and not each bullet": {
			thrice(`<ul class="topic"><li class="bbp-topic-title"><a href="/t/#">How long to brew green tea #</a></li><li class="bbp-replies">#0</li>` +
				`<li class="bbp-topic-author"><a href="/u/#">Member number #</a></li></ul>`), 3,
			`{"title":"How long to brew green tea 3","url":"https://shop.test/t/3","bbp_replies":30,"author":"Member number 3"}`,
		},
	})
}

func TestLongLists(t *testing.T) {
	each := func(n int, block string) (all string) {
		for i := range n {
			all += numbered(block, strconv.Itoa(i+1))
		}
		return all
	}
	const card = `<div class="tea"><a href="/#"><img src="/#.jpg"></a><h3><a href="/#">Green tea #</a></h3></div>`
	checkForms(t, map[string]form{
		"two rows for each record": {
			`<table>` + each(30, `<tr class="story"><td>#.<td><a href="/vote/#"></a><td><a href="/#">What happened to the green tea of garden #</a></tr>`+
				`<tr><td colspan=2><td><a class="author" href="/u/#">Grower #</a> <a href="/hide/#">hide</a> <a href="/talk/#">discuss</a></tr><tr></tr>`) + `</table>`,
			30, `{"title":"What happened to the green tea of garden 30","url":"https://shop.test/30","author":"Grower 30"}`,
		},
		"sections of one length": {
			`<table><tr><th>Lot<th>Tea</tr>` + each(60, `<tr><td colspan=2>Week #</tr>`+`<tr><td><a href="/#a.pdf">K-#</a><td>Black tea #</tr><tr><td><a href="/#.pdf">L-#</a><td>Green tea #</tr>`) + `</table>`,
			120, `{"Lot":"L-60","url":"https://shop.test/60.pdf","Tea":"Green tea 60","section":"Week 60"}`,
		},
		"a list that is there twice": {
			`<div id="grid">` + each(24, card) + `</div><div id="rows">` + each(24, card) + `</div>`,
			24, `{"title":"Green tea 24","url":"https://shop.test/24","image":"https://shop.test/24.jpg"}`,
		},
		"an index of short links": {
			`<ul>` + each(150, `<li><a href="/#">Tea #</a>`) + `</ul>` +
				thrice(`<p><a href="/about/#">How we choose the teas, part #</a> has more on that.</p>`),
			150, `{"title":"Tea 150","url":"https://shop.test/150"}`,
		},
	})
}

func TestWhatIsATitle(t *testing.T) {
	checkForms(t, map[string]form{
		"the name that the address repeats": {
			thrice(`<div class="tea"><a href="/green-tea-#"><span class="label">Green tea #</span></a><a href="/green-tea-#"><span class="teaser">Shop for green tea # now</span></a><p class="price">$#.50</p></div>`),
			3, `{"title":"Green tea 3","url":"https://shop.test/green-tea-3","price":3.5,"text":"Shop for green tea 3 now"}`,
		},
		"headings of two levels": {
			numbered(`<div class="story"><h2>The harvest of week #</h2><a href="/#">Read more</a></div>`, "1", "2", "3", "4") +
				numbered(`<div class="story"><h3>The harvest of week #</h3><a href="/#">Read more</a></div>`, "5"),
			5, `{"title":"The harvest of week 5","url":"https://shop.test/5"}`,
		},
		"a name that only the picture has": {
			thrice(`<div class="tea"><a href="/green-tea-#"><img src="/#.jpg" alt="Green tea #"></a><p class="size">Tin of #00 g</p></div>`),
			3, `{"title":"Green tea 3","url":"https://shop.test/green-tea-3","image":"https://shop.test/3.jpg","size":"Tin of 300 g"}`,
		},
	})
}

func TestRecordsThatLackAPart(t *testing.T) {
	const (
		row    = `<tr><td><a href="/#.pdf">L-#</a><td>Green tea #<td>Hill #</tr>`
		notes  = `<tr><td><td colspan=2 class="notes">Grassy #</tr>`
		paper  = `<li>Ann Lee. On the drying of green tea, part #. <i>Leaves</i>, 2024. `
		filing = `<table class="lot"><tr><td>Tea:<td><a href="/#">Green tea from garden #</a>@<tr><td>Picked:<td>Week #</table>`
	)
	checkSecondItems(t, map[string]struct{ body, second string }{
		"a row of details": {
			`<table><tr><th>Lot<th>Tea<th>Garden</tr>` + numbered(row+notes, "1") + numbered(row, "2") + numbered(row+notes, "3", "4", "5") + `</table>`,
			`{"Lot":"L-2","url":"https://shop.test/2.pdf","Tea":"Green tea 2","Garden":"Hill 2","notes":null}`,
		},
		"a link": {
			`<ul>` + numbered(paper+`<a href="/#.pdf">pdf</a>`, "1") + numbered(paper, "2") + numbered(paper+`<a href="/#.pdf">pdf</a>`, "3", "4", "5", "6") + `</ul>`,
			`{"title":"Ann Lee. On the drying of green tea, part 2. Leaves, 2024.","url":null}`,
		},
		"a labelled row": {
			numbered(strings.Replace(filing, "@", `<tr><td>Grade:<td>A#`, 1), "1") + numbered(strings.Replace(filing, "@", "", 1), "2") +
				numbered(strings.Replace(filing, "@", `<tr><td>Grade:<td>A#`, 1), "3", "4"),
			`{"title":"Green tea from garden 2","url":"https://shop.test/2","grade":null,"picked":"Week 2"}`,
		},
		"a price among other bullets": {
			numbered(card(`<ul class="meta"><li>Leeds<li>£#00<li>Full time</ul>`), "1") + numbered(card(`<ul class="meta"><li>Leeds<li>Full time</ul>`), "2") +
				numbered(card(`<ul class="meta"><li>Leeds<li>£#00<li>Full time</ul>`), "3", "4", "5"),
			`{"title":"Green tea 2","url":"https://shop.test/2","price":null}`,
		},
	})
}

func TestASaleAmongOtherPrices(t *testing.T) {
	const sale = `{"title":"Green tea 4","url":"https://shop.test/4","price":4,"old_price":49}`
	for name, c := range map[string]struct{ usual, onSale string }{
		"only classes for styling": {`<p class="text-sm">$#</p>`, `<p class="text-sm"><span class="line-through">$#9</span> <span class="text-red-600">$#</span></p>`},
		"a label beside the old price": {
			`<span class="price">$#</span>`,
			`<span class="special-price"><span class="price">$#</span></span><span class="old-price"><span>Regular Price</span> <span class="price">$#9</span></span>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			resp := page("https://shop.test/", thrice(card(c.usual))+numbered(card(c.onSale), "4", "5"))
			l, err := auto.FindList(resp)
			require.NoError(t, err)
			got := items(t, l, resp)
			assert.Equal(t, `{"title":"Green tea 3","url":"https://shop.test/3","price":3,"old_price":null}`, got[2], l)
			assert.Equal(t, sale, got[3], l)
		})
	}
}
