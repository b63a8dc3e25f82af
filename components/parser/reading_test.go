package parser_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

// routes returns parsers that each reach the same cell in their own way.
func routes(t *testing.T) map[string]parser.Parser[components.Record] {
	rows := &parser.Options{Each: "rows:table"}
	return map[string]parser.Parser[components.Record]{
		"css":            fields(t, nil, "n:float=td"),
		"xpath":          fields(t, nil, "n:float=//td"),
		"pattern":        fields(t, nil, `n:float=td::regexp(\d[\d.,]*)`),
		"column":         fields(t, rows, "n:float=column:Price"),
		"column pattern": fields(t, rows, `n:float=column:Price::regexp(\d[\d.,]*)`),
	}
}

func cell(content string) *components.Response {
	return page("<html lang=de><table><tr><th>Price<tr><td>" + content + "</table>")
}

func TestEveryRouteReadsTheSameNumber(t *testing.T) {
	for content, want := range map[string]float64{
		`from 271<sup>99</sup>`:                       271.99,
		`19<sup>99</sup> €`:                           19.99,
		`1.299<sup>00</sup>`:                          1299,
		`<sup>$</sup>1,299 <sup>50</sup>`:             1299.5,
		`19.<sup>99</sup>`:                            19.99,
		`19<sup>.99</sup>`:                            19.99,
		`19€<sup>99</sup>`:                            19.99,
		`$19<span class=cents>99</span>`:              19.99,
		`19<small>99</small> €`:                       19.99,
		`<b>1</b><b>234</b>`:                          1234,
		`<i>4</i><i>2</i>`:                            42,
		`<del>$25</del> $19`:                          19,
		`<b><i class=old-price>25 EUR</i></b> 19 EUR`: 19,
		`727<sup><a href="#n2">[2]</a></sup>`:         727,
		`129<sup>€99</sup>`:                           129.99,
		`<i class=sr-only>Now:</i>$19 <i class=sr-only>Original price:</i><s>$25</s>`: 19,
		`$19<span class=sr-only>.</span>99`:                                           19.99,
		`<s>$25</s> $19<span class=sr-only>.</span>99`:                                19.99,
		`<s>$25</s>`:                           25,
		`<s>$25</s> Sold out`:                  25,
		`85 m<sup>2</sup>`:                     85,
		`<span style="display:none">7</span>4`: 4,
		`<span itemprop=price content="1299.00">From $99/mo</span>`: 1299,
	} {
		for route, p := range routes(t) {
			assert.Equal(t, want, parse(t, p, cell(content)).Items[0].Get("n"), "%s by %s", content, route)
		}
	}
}

func TestDigitsThatMayNotBelongTogetherAreRefused(t *testing.T) {
	for _, content := range []string{`$<b>19</b><span>99</span>`, `10<sup>12</sup>`, `2<sup>32</sup>`, `250<sup>14</sup>`} {
		for route, p := range routes(t) {
			_, err := p.Parse(t.Context(), cell(content))
			assert.ErrorContains(t, err, "joins digits", "%s by %s", content, route)
		}
	}
	for _, content := range []string{`10<sup>3</sup>`, `<s>$25</s> -$5`, `<s>$25</s> (12)`, `<s>$25</s> Save $5`, `<i class=sr-only>4.5 stars</i> (12)`} {
		_, err := routes(t)["column"].Parse(t.Context(), cell(content))
		assert.ErrorContains(t, err, "more than one number", content)
	}
}

func TestXPathsStringOfANumberIsReadAsItsElement(t *testing.T) {
	p := fields(t, nil, "n:float=normalize-space(//td)", "text=string(//td)")
	assert.JSONEq(t, `{"n":19.99,"text":"71999"}`, lines(t, parse(t, p, cell(`<i hidden>7</i>19<sup>99</sup>`)).Items))
}

func TestElementsGiveTheValuesThatTheyState(t *testing.T) {
	resp := page(`<link itemprop=availability href="https://schema.org/InStock"><b content=1299.00>From $99/mo</b>` +
		`<img id=a src=/grey.gif data-src=/a.jpg><img id=b srcset="/s.jpg 1x, /b.jpg 2x">`)
	p := fields(t, nil, "stock=link", "shown=b", `rate:int=b::regexp((\d+)/mo)`, "a:url=#a", "b:url=#b")
	assert.JSONEq(t, `{"stock":"https://schema.org/InStock","shown":"From $99/mo","rate":99,"a":"http://shop.test/a.jpg","b":"http://shop.test/b.jpg"}`,
		lines(t, parse(t, p, resp).Items))
}

func TestAColumnIsReadAsItsCell(t *testing.T) {
	resp := page(`<table><tr><th>Name<th>Added<th>Note<tr><td><a href=/p/1>Mug</a><td><time datetime=2021-03-04>today</time><td></table>`)
	p := fields(t, &parser.Options{Each: "rows:table"}, "name=column:Name", "url:url=column:Name", "added:date=column:Added", "note=column:Note")
	assert.JSONEq(t, `{"name":"Mug","url":"http://shop.test/p/1","added":"2021-03-04","note":null}`, lines(t, parse(t, p, resp).Items))
}

func TestAPagePastALimitFailsAsAPageWhateverReadsIt(t *testing.T) {
	type item struct {
		Text string `extract:"description"`
	}
	_, err := parser.Struct[item](nil).Parse(t.Context(), page(strings.Repeat("<div>", 30_000)))
	require.ErrorContains(t, err, "nesting limit")
	assert.NotErrorAs(t, err, new(components.ItemErrors))
}
