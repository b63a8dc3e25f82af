package auto_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

const (
	teaHeading = `<h3><a href="/#">Green tea #</a></h3>`
	teaText    = `<p>The leaves of garden # are picked by hand in the spring, and are <a href="/steam">steamed</a> on the same day.</p>`
	teaStory   = `"The leaves of garden 2 are picked by hand in the spring, and are steamed on the same day."`
)

// withoutInSecond returns five records, of which the second lacks a part.
func withoutInSecond(record, part string) string {
	return numbered(record, "1") + numbered(strings.Replace(record, part, "", 1), "2") + numbered(record, "3", "4", "5")
}

func TestAMissingPartMovesNoOther(t *testing.T) {
	const (
		date   = `<p><em>March #, 2025</em></p>`
		phone  = `<p><b>Phone:</b> 555-010#</p>`
		hours  = `<p><b>Hours:</b> # to 6</p>`
		titled = `{"title":"Green tea 2","url":"https://shop.test/2",`
	)
	checkSecondItems(t, map[string]struct{ body, second string }{
		"after a heading": {withoutInSecond(teaHeading+date+teaText, date), titled + `"date":null,"description":` + teaStory + `}`},
		"after a term": {
			`<dl>` + withoutInSecond(`<dt><a href="/#">Green tea #</a><dd class="phone">555-010#<dd class="garden">Hill #`, `<dd class="phone">555-010#`),
			titled + `"phone":null,"garden":"Hill 2"}`,
		},
		"labels after a heading": {
			withoutInSecond(teaHeading+teaText+phone+hours, phone), titled + `"description":` + teaStory + `,"phone":null,"hours":"2 to 6"}`,
		},
		"labels in a box": {withoutInSecond(card(phone+hours), phone), titled + `"phone":null,"hours":"2 to 6"}`},
		"labels with no colon": {
			withoutInSecond(card(`<div><b>Picker</b><p>Ann #</p></div><div><b>Garden</b><p>Hill #</p></div>`), `<div><b>Picker</b><p>Ann #</p></div>`),
			titled + `"picker":null,"garden":"Hill 2"}`,
		},
		"a date among other words": {
			withoutInSecond(card(`<p><span>Episode #</span><span>March #, 2025</span><span>#0 min</span></p>`), `<span>Episode #</span>`),
			titled + `"episode":null,"date":"2025-03-02","min":20}`,
		},
		"labels in bullets": {
			withoutInSecond(card(`<ul><li>Phone: 555-010#<li>Hours: # to 6</ul>`), `<li>Phone: 555-010#`), titled + `"phone":null,"hours":"2 to 6"}`,
		},
	})
}

func TestAPartThatOnlyALaterPageLacks(t *testing.T) {
	const phone = `<dd class="phone">555-010#`
	const record = `<dt><a href="/#">Green tea #</a>` + phone + `<dd class="garden">Hill #`
	l, err := auto.FindList(page("https://shop.test/", `<dl>`+thrice(record)))
	require.NoError(t, err)
	assert.Equal(t, `{"title":"Green tea 2","url":"https://shop.test/2","phone":null,"garden":"Hill 2"}`,
		items(t, l, page("https://shop.test/", `<dl>`+withoutInSecond(record, phone)))[1], l)
}

func TestLearningRecordsWithNoElementOfTheirOwn(t *testing.T) {
	const date = `<p><em>March #, 2025</em></p>`
	body := withoutInSecond(teaHeading+date+`<p>Grassy #</p>`, date)
	l, err := learn(t, body, "name=Green tea 1", "picked=March 1, 2025", "taste=Grassy 1")
	require.NoError(t, err)
	assert.Equal(t, `{"name":"Green tea 2","picked":null,"taste":"Grassy 2"}`, items(t, l, page("https://shop.test/", body))[1], l)
}

func TestLikePartsAfterAHeading(t *testing.T) {
	body := numbered(teaHeading+`<p>Hill #-a</p><p>Ann #-b</p><p>March #, 2025</p>`, "1", "2", "3", "4")
	resp := page("https://shop.test/", body)
	found, err := auto.FindList(resp)
	require.NoError(t, err)
	assert.Equal(t, `{"title":"Green tea 2","url":"https://shop.test/2","text":"Hill 2-a","text_2":"Ann 2-b","date":"2025-03-02"}`, items(t, found, resp)[1], found)
	learnt, err := learn(t, body, "name=Green tea 1", "picker=Ann 1-b")
	require.NoError(t, err)
	assert.Equal(t, `{"name":"Green tea 2","picker":"Ann 2-b"}`, items(t, learnt, resp)[1], learnt)
}

func TestEachSubheadingHasItsColumn(t *testing.T) {
	const (
		release = `<h2><a href="/#">Release 1.#</a></h2>`
		added   = `<h3>Added</h3><ul><li>Support for green tea #<li>A timer for <code>pot #</code></ul>`
		fixed   = `<h3>Fixed</h3><ul><li>A crash when boiling kettle #</ul>`
	)
	for name, around := range map[string]string{"after a heading": `%s`, "in a box": `<section class="release">%s</section>`} {
		t.Run(name, func(t *testing.T) {
			record := func(parts string, numbers ...string) string {
				return numbered(fmt.Sprintf(around, release+parts), numbers...)
			}
			body := record(added+fixed, "1") + record(fixed, "2") + record(added, "3", "4") + record(added+fixed, "5")
			resp := page("https://shop.test/", body)
			found, err := auto.FindList(resp)
			require.NoError(t, err)
			assert.Equal(t, []string{
				`{"title":"Release 1.2","url":"https://shop.test/2","added":null,"fixed":["A crash when boiling kettle 2"]}`,
				`{"title":"Release 1.3","url":"https://shop.test/3","added":["Support for green tea 3","A timer for pot 3"],"fixed":null}`,
			}, items(t, found, resp)[1:3], found)

			learnt, err := learn(t, body, "name=Release 1.1", "new:[]text=Support for green tea 1")
			require.NoError(t, err)
			assert.Equal(t, `{"name":"Release 1.2","new":null}`, items(t, learnt, resp)[1], learnt)
		})
	}
}

func TestARecordStartsAtItsHeading(t *testing.T) {
	const site = `<p><a href="https://garden#.test/">The garden's own pages, number #</a></p>`
	body := numbered(`<h2>Green tea #</h2>`+teaText+site, "1", "2", "3", "4", "5")
	l, err := auto.FindList(page("https://shop.test/", body))
	require.NoError(t, err)
	assert.Contains(t, items(t, l, page("https://shop.test/", body))[1], `{"title":"Green tea 2","url":"https://garden2.test/","description":`+teaStory, l)
}

func TestASentenceIsNoLeadInToTheNextHeading(t *testing.T) {
	body := `<p><a href="/all.jpg"><img src="/all.jpg"></a></p>` +
		numbered(`<h2>#. Green tea</h2>`+strings.ReplaceAll(teaText, "a href", "a title")+`<p>Order this tea <a href="/#">here</a>.</p>`, "1", "2", "3", "4", "5")
	l, err := auto.FindList(page("https://shop.test/", body))
	require.NoError(t, err)
	assert.Contains(t, items(t, l, page("https://shop.test/", body))[1], `{"title":"2. Green tea","url":"https://shop.test/2"`, l)
}

func TestParagraphsBecomeOneList(t *testing.T) {
	const more = `<p>It keeps for # months in a tin that is closed well, and away from the light.</p>`
	body := numbered(card(teaText+more+more), "1") + numbered(card(teaText+more), "2", "3") + numbered(card(teaText), "4", "5")
	checkSecondItems(t, map[string]struct{ body, second string }{"in a box": {
		body, `{"title":"Green tea 2","url":"https://shop.test/2","description":[` + teaStory +
			`,"It keeps for 2 months in a tin that is closed well, and away from the light."]}`,
	}})
}

func TestWhatStandsAmongRecordsIsNone(t *testing.T) {
	five := func(record string) string { return numbered(record, "1", "2", "3", "4", "5") }
	const link = `<a href="/#.pdf">The harvest of green tea in week #</a>`
	const last = `{"title":"The harvest of green tea in week 5","url":"https://shop.test/5.pdf"`
	checkForms(t, map[string]form{
		"remarks": {
			`<p>These are the reports. See <a href="/old">the archive</a> for older ones.</p>` + five(`<p>`+link+` - March #, 2025</p>`) +
				`<p>Questions? <a href="/ask">Write to us</a>.</p>`, 5, last + `,"date":"2025-03-05"}`,
		},
		"a pager":                 {five(link+`<br>`) + `<a href="/reports/page/2">2</a> <a href="/reports/page/2">Next</a>`, 5, last + `}`},
		"links that sort a table": {`<pre><a href="?C=N">Name</a> <a href="../">../</a>` + "\n" + five(link+"  #.2K\n") + `</pre>`, 5, last + `,"text":"5.2K"}`},
		"a record whose address is only a query": {
			five(`<a href="?lot=#">The harvest of green tea in week #</a><br>`) + `<a href="?lot=6">Sencha</a>`, 6,
			`{"title":"Sencha","url":"https://shop.test/?lot=6"}`,
		},
		"a summary after numbered headings": {
			five(`<h2>#. Green tea</h2><p>Grassy, from garden #</p><p><a href="/#">Order tea # here</a></p>`) + `<h2>Summary</h2><p>All are good.</p>`, 5,
			`{"title":"5. Green tea","url":"https://shop.test/5","text":"Grassy, from garden 5","text_2":"Order tea 5 here"}`,
		},
		"an advert": {
			`<div class="result result--ad"><h3><a href="/ad">Cheap tea here</a></h3><p>Buy it now.</p></div>` +
				five(`<div class="result"><h3>`+link+`</h3><p>Grassy #</p></div>`), 5, last + `,"text":"Grassy 5"}`,
		},
		"a paid listing, and a class that only has those letters": {
			strings.NewReplacer(`result-1`, "top-ad", `result-2`, "c82ad41").Replace(
				numbered(`<div class="result result-#"><h3>`+link+`</h3><p>Grassy #</p></div>`, "0", "6", "7", "1", "2", "3", "4", "5")),
			8, last + `,"text":"Grassy 5"}`,
		},
		"a day's text around its link": {
			five(`<div class="day"><h3>March #, 2025</h3><p>Garden # has sent us its figures, which are in <a href="/#.pdf">report #</a>.</p></div>`), 5,
			`{"title":"report 5","url":"https://shop.test/5.pdf","date":"2025-03-05","text":"Garden 5 has sent us its figures, which are in report 5."}`,
		},
		"a date before each link": {`<p>` + five(`March #, 2025 - `+link+`<br>`), 5, last + `,"date":"2025-03-05"}`},
	})
}

func TestRepliesAreRecords(t *testing.T) {
	const comment = `<li class="comment"><article class="comment-body"><footer><p class="by"><b class="author">Grower #</b> says:</p>` +
		`<p class="when"><time>March #, 2025</time></p></footer><h4><a href="/#">On brewing green tea #</a></h4></article>`
	body := `<ol>` + numbered(comment, "1", "2", "3") + `<ol>` + numbered(comment, "4") + `<ol>` + numbered(comment, "5") + `</ol></ol></ol>`
	checkForms(t, map[string]form{"at any depth": {
		body, 5, `{"title":"On brewing green tea 5","url":"https://shop.test/5","author":"Grower 5","date":"2025-03-05"}`,
	}})
}

func TestRelatedProductsAreNoList(t *testing.T) {
	_, err := auto.FindList(page("https://shop.test/", `<h1>Sencha</h1><p class="price">£9.50</p><button>Add to cart</button><p>`+
		strings.Repeat("It is steamed on the day that it is picked. ", 4)+`</p><div class="related">`+thrice(card(`<p class="price">£#.50</p>`))+`</div>`))
	assert.ErrorIs(t, err, auto.ErrNoList)
}

func TestTablesThatPeopleType(t *testing.T) {
	const tea = `<tr><td><a href="/#">Green tea #</a><td>`
	const row = tea + `#7<td>#9</tr>`
	checkSecondItems(t, map[string]struct{ body, second string }{
		"a header of two rows": {
			`<table><tr><th rowspan=2>Tea<th colspan=2>Kilos</tr><tr><th>2024<th>2025</tr>` + thrice(row),
			`{"Tea":"Green tea 2","url":"https://shop.test/2","Kilos 2024":27,"Kilos 2025":29}`,
		},
		"a footnote in the header": {
			`<table><tr><th>Tea<th>Spring<sup><a href="#n">[1]</a></sup><th>Autumn</tr>` + thrice(row),
			`{"Tea":"Green tea 2","url":"https://shop.test/2","Spring":27,"Autumn":29}`,
		},
		"links that say which they are": {
			`<table><tr><th>Tea<th>Papers</tr>` + withoutInSecond(tea+`<a href="/a#.pdf">Analysis</a> <a href="/i#.pdf">Invoice</a></tr>`, `<a href="/a#.pdf">Analysis</a> `),
			`{"Tea":"Green tea 2","url":"https://shop.test/2","Papers":"Invoice","Analysis url":null,"Invoice url":"https://shop.test/i2.pdf"}`,
		},
		"a title over the header": {
			`<table><tr><th colspan=3>Harvests</tr><tr><th>Tea<th>Spring<th>Autumn</tr>` + thrice(row),
			`{"Tea":"Green tea 2","url":"https://shop.test/2","Spring":27,"Autumn":29}`,
		},
		"a link that few rows have": {
			`<table><tr><th>Tea<th>Film</tr>` + numbered(tea, "1") + numbered(tea+`<a href="/#.mp4">Watch</a>`, "2") + numbered(tea, "3", "4", "5", "6", "7", "8", "9"),
			`{"Tea":"Green tea 2","url":"https://shop.test/2","Film":"Watch","Film url":"https://shop.test/2.mp4"}`,
		},
		"a link that says its address": {
			`<table><tr><th>Name<th>Size</tr>` + thrice(`<tr><td><a href="harvest-of-week-#.csv">harvest-of-week-#.csv</a><td>#.2K</tr>`),
			`{"Name":"harvest-of-week-2.csv","url":"https://shop.test/harvest-of-week-2.csv","Size":"2.2K"}`,
		},
	})
}

func TestRowsOfDetailsUnderAHeader(t *testing.T) {
	const record = `<tr class="tea"><td><a href="/#">Green tea #</a><td>Hill #<td>#7</tr>` +
		`<tr class="notes"><td colspan=3>Grassy, with # spoons</tr><tr class="more"><td colspan=3><a href="/g/#">Grower #</a></tr>`
	resp := page("https://shop.test/", `<table><tr><th>Tea<th>Garden<th>Kilos</tr>`+numbered(record, "1", "2", "3", "4", "5"))
	l, err := auto.FindList(resp)
	require.NoError(t, err)
	assert.Contains(t, items(t, l, resp)[1], `"Garden":"Hill 2","Kilos":27,"notes":"Grassy, with 2 spoons"`, l)
}

func TestPartsAreToldApartByTheirIcons(t *testing.T) {
	for name, fact := range map[string]string{
		"a font's icon": `<li><i class="fa fa-%s"></i> %d</li>`,
		"a drawing":     `<li><a href="/#"><svg class="icon icon-%s"><path d=""/></svg><span class="text-bold">%d</span></a></li>`,
		"a sprite":      `<li><svg><use href="/icons.svg#%s"/></svg> <span class="value">%d</span></li>`,
		"a picture":     `<li><img src="/icons/%s.svg"><span>%d</span></li>`,
	} {
		t.Run(name, func(t *testing.T) {
			var body string
			for i := 1; i <= 8; i++ {
				var facts string
				if i%4 != 0 {
					facts = fmt.Sprintf(fact, "bed", 10+i*i)
				}
				if i%3 != 0 {
					facts += fmt.Sprintf(fact, "bath", 100+i*i)
				}
				body += fmt.Sprintf(`<div class="home"><h3><a href="/%d">House on hill %[1]d</a></h3><ul>%s</ul></div>`, i, facts)
			}
			resp := page("https://shop.test/", body)
			found, err := auto.FindList(resp)
			require.NoError(t, err)
			assert.Equal(t, []string{
				`{"title":"House on hill 3","url":"https://shop.test/3","bed":19,"bath":null}`,
				`{"title":"House on hill 4","url":"https://shop.test/4","bed":null,"bath":116}`,
			}, items(t, found, resp)[2:4], found)

			learnt, err := learn(t, body, "name=House on hill 2", "beds:int=14", "baths:int=104")
			require.NoError(t, err)
			assert.Equal(t, `{"name":"House on hill 4","beds":null,"baths":116}`, items(t, learnt, resp)[3], learnt)
		})
	}
}

func TestATitleOfOwnerAndNameLeadsToTheName(t *testing.T) {
	resp := page("https://shop.test/", numbered(`<article><h3><a href="/grower#">Grower #</a> / <a href="/grower#/tea">Green tea</a></h3>`+
		`<p>Leaves from the garden on hill #</p></article>`, "1", "2", "3", "4"))
	found, err := auto.FindList(resp)
	require.NoError(t, err)
	assert.Contains(t, items(t, found, resp)[1], `"url":"https://shop.test/grower2/tea"`, found)
}
