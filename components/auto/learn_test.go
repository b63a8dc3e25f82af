package auto_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/auto"
)

func learn(t *testing.T, body string, specs ...string) (auto.Layout, error) {
	examples, err := auto.ParseExamples(specs...)
	require.NoError(t, err)
	return auto.Learn(page("https://shop.test/", body), examples)
}

// Each page is learnt with a 7 for its %, and then read with an 8.
func TestWhatIsLearntWorksOnAnotherPage(t *testing.T) {
	related := `<div class="related">` + thrice(`<div class="card"><a href="/#">Other tea #</a><p class="price">$%.50</p></div>`) + `</div>`
	for name, c := range map[string]struct {
		body     string
		examples []string
		count    int
		first    string
	}{
		"a list": {
			`<h1>Shelf %</h1>` + thrice(`<div class="card"><h3><a href="/%#">Tea %#</a></h3><p class="price">$#.%0</p></div>`),
			[]string{"name=Tea 72", "price:float=2.7", "link=https://shop.test/72", "shelf=Shelf 7"},
			3, `{"name":"Tea 81","price":1.8,"link":"https://shop.test/81","shelf":"Shelf 8"}`,
		},
		"a list within each record": {
			thrice(`<div class="card"><h3>Tea %#</h3><a class="tag" href="/g">green#</a><a class="tag" href="/l">loose%</a></div>`),
			[]string{"name=Tea 71", "tags:[]text=green1"},
			3, `{"name":"Tea 81","tags":["green1","loose8"]}`,
		},
		"one product among others": {
			related + `<div class="buy"><h1>Tea %</h1><p class="price">$%.50</p></div>`,
			[]string{"name=Tea 7", "price=$7.50"},
			1, `{"name":"Tea 8","price":"$8.50"}`,
		},
		"a table of properties": {
			`<table><tr><th>Origin</th><td>Estate %</td></tr><tr><th>Weight</th><td>%00 g</td></tr><tr><th>Flush</th><td>First</td></tr></table>`,
			[]string{"weight=700 g"},
			1, `{"weight":"800 g"}`,
		},
		"a list's first and last": {
			`<ul><li>Home<li>Help</ul><div class="notes"><ul>` + thrice(`<li>Note %#`) + `</ul></div>`,
			[]string{"notes:[]text=Note 71", "notes=Note 73"},
			1, `{"notes":["Note 81","Note 82","Note 83"]}`,
		},
		"part of a text": {
			`<p class="byline">Blended by Firm % on Monday</p>`,
			[]string{"maker=Firm 7"},
			1, `{"maker":"Firm 8"}`,
		},
		"a number as people write it": {
			`<html lang="de"><p class="price">1.%99,00 €</p>`,
			[]string{"price:float=1799"},
			1, `{"price":1899}`,
		},
		"a script's data": {
			`<div id="app"></div><script id="data" type="application/json">{"teas":[{"name":"A%"},{"name":"B%"}]}</script>`,
			[]string{"name=A7"},
			2, `{"name":"A8"}`,
		},
		"JSON": {
			`{"shelf":"S%","teas":[{"name":"A%","tags":[{"t":"x"},{"t":"y"}]},{"name":"B%","tags":[]}]}`,
			[]string{"name=A7", "tags:[]text=y", "shelf=S7"},
			2, `{"name":"A8","tags":["x","y"],"shelf":"S8"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := learn(t, strings.ReplaceAll(c.body, "%", "7"), c.examples...)
			require.NoError(t, err)
			all := items(t, l, page("https://shop.test/", strings.ReplaceAll(c.body, "%", "8")))
			require.Len(t, all, c.count, l)
			assert.Equal(t, c.first, all[0], l)
		})
	}
}

func TestAValueThatIsNotThereGetsTheNearestTexts(t *testing.T) {
	_, err := learn(t, `<h1>Green Sencha</h1><p>Delivery</p>`, "name=Green Sensha")
	assert.EqualError(t, err, `example name: "Green Sensha" is not on the page; the nearest texts are "Green Sencha"`)
}

func TestBadExamples(t *testing.T) {
	for _, specs := range [][]string{{"name"}, {"name= "}, {"=Tea"}, {"price:money=5"}, {"n:int=1", "n:float=2"}, {"n:count=tea"}} {
		_, err := auto.ParseExamples(specs...)
		assert.Error(t, err, specs)
	}
	_, err := learn(t, `<h1>Tea</h1><p>Pot</p>`, "name=Tea", "name=Pot")
	assert.ErrorContains(t, err, "name:[]text")
	_, err = learn(t, `<h1>Green tea, in tins</h1><p>An iron pot</p>`, "all:[]text=Green tea", "all=iron")
	assert.ErrorContains(t, err, "no one selector")
}

func TestAListIsLearntByTheHeadingOverIt(t *testing.T) {
	const facts = `<ul><li>2 hours<li>Easy</ul>`
	first := page("https://site.test/1", facts+`<h2>Tools</h2><ul><li>Saw<li>File<li>Vice</ul><h2>Steps</h2><ol><li>Cut<li>Smooth</ol>`)
	l, err := auto.Learn(first, []auto.Example{{Name: "tools", Type: "[]text", Values: []string{"Saw", "Vice"}}})
	require.NoError(t, err)
	for name, tools := range map[string]string{
		"at another level":    `<h3>Tools</h3><ul><li>Drill<li>Brush</ul>`,
		"in two parts":        `<h2>Tools</h2><p>To build:</p><ul><li>Drill</ul><p>To paint:</p><ul><li>Brush</ul>`,
		"with subheadings":    `<h2>Tools</h2><h3>To build</h3><ul><li>Drill</ul><h3>To paint</h3><ul><li>Brush</ul>`,
		"before another list": `<h2>Tools</h2><ul><li>Drill<li>Brush</ul><h2>Tips</h2><ul><li>Go slowly</ul>`,
	} {
		second := page("https://site.test/2", facts+tools+`<h2>Steps</h2><ol><li>Drill<li>Paint</ol>`)
		assert.Equal(t, []string{`{"tools":["Drill","Brush"]}`}, items(t, l, second), "%s: %s", name, l)
	}
}

// A page has more than a value around it, and the next page has something else there.
func TestWhatIsLearntHoldsOnAPageThatDiffers(t *testing.T) {
	for name, c := range map[string]struct{ first, example, second, want string }{
		"a box that gains an old price": {
			`<div id="buy"><p><span class="now">$5.50</span></p></div>`, "cost:float=5.5",
			`<div id="buy"><p><s>$9.00</s> <span class="now">$7.00</span></p></div>`, `{"cost":7}`,
		},
		"a duration that gains a part": {
			`<div class="steep"><span class="time"><span class="part">1 hour</span></span></div>`, "wait=1 hour",
			`<div class="steep"><span class="time"><span class="part">1 hour</span> <span class="part">10 minutes</span></span></div>`, `{"wait":"1 hour 10 minutes"}`,
		},
		"a weight that gains a unit": {
			`<p class="net"><b class="oz">4 oz</b></p>`, "weight=4 oz", `<p class="net"><b class="lb">1 lb</b> <b class="oz">2 oz</b></p>`, `{"weight":"1 lb 2 oz"}`,
		},
		"bullets with labels": {
			`<ul class="facts"><li><b>Maker:</b> Acme<li><b>Code:</b> A17<li><b>Size:</b> Large</ul>`, "code=A17",
			`<ul class="facts"><li><b>Code:</b> B4<li><b>Size:</b> Small</ul>`, `{"code":"B4"}`,
		},
		"a table of properties in parts": {
			`<div class="part"><table><tr><th>Maker<td>Acme</table></div><div class="part"><table><tr><th>Code<td>A17</table></div>`, "code=A17",
			`<div class="part"><table><tr><th>Maker<td>Apex<tr><th>Code<td>B4</table></div>`, `{"code":"B4"}`,
		},
		"a code after a name in an address": {
			`<link rel="canonical" href="/green-tea-ab12-x3.html">`, "code=AB12-X3",
			`<link rel="canonical" href="/iron-kettle-c7-y19.html">`, `{"code":"c7-y19"}`,
		},
		"a code under a key": {
			`<link rel="canonical" href="/green-tea?id=48213&from=1">`, "code=48213",
			`<link rel="canonical" href="/iron-kettle?id=77&from=2">`, `{"code":"77"}`,
		},
		"a price that goes on sale": {
			`<h1>Kettle</h1><p class="price"><span class="amount">$45.00</span></p><button>Add to cart</button>`, "price:float=45",
			`<h1>Pot</h1><p class="price"><del><span class="amount">$30.00</span></del> <ins><span class="amount">$22.00</span></ins></p><button>Add to cart</button>`, `{"price":22}`,
		},
		"a label with no colon": {
			`<div class="row"><div>Maker</div><div>Acme</div></div><div class="row"><div>Status</div><div>Open</div></div><div class="row"><div>Size</div><div>Large</div></div>`, "status=Open",
			`<div class="row"><div>Status</div><div>Closed</div></div><div class="row"><div>Size</div><div>Small</div></div>`, `{"status":"Closed"}`,
		},
		"lines after labels": {
			`<p><b>Filed:</b> March 4, 2024<br><b>Status:</b> Open</p>`, "filed:date=2024-03-04",
			`<p><b>Status:</b> Closed<br><b>Filed:</b> June 19, 2023</p>`, `{"filed":"2023-06-19"}`,
		},
		"an icon for a label": {
			`<ul><li><i class="fa-calendar"></i> Today<li><i class="fa-map"></i> Town hall</ul>`, "venue=Town hall",
			`<ul><li><i class="fa-calendar"></i> Today<li><i class="fa-clock"></i> Noon<li><i class="fa-map"></i> Library</ul>`, `{"venue":"Library"}`,
		},
		"a link by its words": {
			`<p><a href="/1.pdf">Agenda</a> <a href="/2.pdf">Minutes</a></p>`, "minutes:url=/2.pdf",
			`<p><a href="/3.pdf">Notice</a> <a href="/4.pdf">Agenda</a> <a href="/5.pdf">Minutes</a></p>`, `{"minutes":"https://shop.test/5.pdf"}`,
		},
		"a number by its unit": {
			`<ul class="facts"><li>3 beds<li>1,450 sqft</ul>`, "area:int=1450", `<ul class="facts"><li>2,620 sqft<li>Built 2004</ul>`, `{"area":2620}`,
		},
		"a number that a date has too": {
			`<p class="byline">May 3, 2024 | 3 min read</p>`, "mins=3", `<p class="byline">June 9, 2024 | 6 min read</p>`, `{"mins":"6"}`,
		},
		"a code before a name": {
			`<p class="ref">AB12 Green tea</p>`, "code=AB12", `<p class="ref">C7-1 Iron kettle</p>`, `{"code":"C7-1"}`,
		},
		"a number that is also the start of another": {
			`<p class="note">Sizes 5.5 to 9, pack of 5 here</p>`, "pack=5", `<p class="note">Sizes 3.5 to 9, pack of 12 here</p>`, `{"pack":"12"}`,
		},
		"a heading that is the product's name": {
			`<title>Green tea | Shop</title><p>Welcome</p><div class="top"><h4>Green tea</h4><p>From Uji</p><p>In tins</p></div>`, "origin=From Uji",
			`<title>Kettle | Shop</title><p>Welcome</p><div class="top"><h4>Kettle</h4><p>From Iwate</p><p>In a box</p></div>`, `{"origin":"From Iwate"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := learn(t, c.first, c.example)
			require.NoError(t, err)
			assert.Equal(t, []string{c.want}, items(t, l, page("https://shop.test/", c.second)), l)
		})
	}
}

func TestParagraphsBetweenTheExamplesAreNotPassedOver(t *testing.T) {
	body := `<p>Menu</p><article><p>First</p><section>` + thrice(`<p>Part #</p>`) + `</section><p>Last</p></article>`
	l, err := learn(t, body, "body:[]text=First", "body=Last")
	require.NoError(t, err)
	assert.Equal(t, []string{`{"body":["First","Part 1","Part 2","Part 3","Last"]}`}, items(t, l, page("https://shop.test/", body)), l)
}

func TestWhatBelongsToALearntList(t *testing.T) {
	for name, c := range map[string]struct{ body, first, last, want string }{
		"headings that the page has elsewhere too": {
			`<div><h4 class="name">Frame</h4><p>Oak</p></div><div class="steps"><h4 class="name">Frame</h4><p class="step">Cut</p><p class="step">Glue</p></div>`,
			"Frame", "Glue", `{"all":["Frame","Cut","Glue"]}`,
		},
		"paragraphs, and no blank one": {
			`<div class="method"><p>Cut</p><p>&nbsp;</p><p>Glue<br>well</p><p>Paint</p></div>`, "Cut", "Paint", `{"all":["Cut","Glue well","Paint"]}`,
		},
		"rows, and no header between them": {
			`<table class="parts"><tr><td>2<td>legs<tr><th colspan=2>Top<tr><td>1<td>board</table>`,
			"2 legs", "1 board", `{"all":["2 legs","1 board"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := learn(t, c.body, "all:[]text="+c.first, "all="+c.last)
			require.NoError(t, err)
			assert.Equal(t, []string{c.want}, items(t, l, page("https://shop.test/", c.body)), l)
		})
	}
}

func TestAListIsLearntByTheBoldLineOverIt(t *testing.T) {
	const tasks, needs = `<p><b>Tasks</b></p><ul><li>Pick<li>Dry</ul>`, `<p><b>Needs</b></p><ul><li>Boots<li>A hat</ul>`
	l, err := learn(t, tasks+needs, "wear:[]text=Boots", "wear=A hat")
	require.NoError(t, err)
	assert.Equal(t, []string{`{"wear":["Boots","A hat"]}`}, items(t, l, page("https://shop.test/", needs+tasks)), l)
}

func TestALabelWithNoValueDoesNotTakeTheNextOnes(t *testing.T) {
	l, err := learn(t, `<p><b>Judge:</b> Ann Lee<br><b>Status:</b> Open</p>`, "judge=Ann Lee", "status=Open")
	require.NoError(t, err)
	got := items(t, l, page("https://shop.test/", `<p><b>Judge:</b><br><b>Status:</b> Closed</p>`))
	assert.Equal(t, []string{`{"judge":null,"status":"Closed"}`}, got, l)
}
