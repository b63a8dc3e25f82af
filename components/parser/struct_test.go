package parser_test

import (
	"context"
	"encoding/json"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
)

func page(body string) *components.Response {
	return componenttest.Response("http://shop.test/c/list", body)
}

func typed(contentType, body string) *components.Response {
	resp := page(body)
	resp.Header.Set("Content-Type", contentType)
	return resp
}

func parse[T any](t testing.TB, p components.ResponseParser[T], resp *components.Response) components.Parsed[T] {
	t.Helper()
	parsed, err := p.Parse(context.Background(), resp)
	require.NoError(t, err)
	return parsed
}

func TestStructReadsEveryType(t *testing.T) {
	type Review struct {
		By    string `css:"b"`
		Stars *uint8 `xpath:"@data-stars"`
	}
	type Common struct {
		Site string `extract:"url"`
	}
	type Product struct {
		Common
		Name     string         `css:"h1" required:"true"`
		Price    float64        `css:".price"`
		Stock    int            `css:".ref" regexp:"(\\d+) left"`
		InStock  bool           `xpath:"boolean(//p[@class='ref'])"`
		Added    time.Time      `css:"time"`
		Sold     *time.Time     `css:".sold" layout:"02/01/2006"`
		Link     url.URL        `css:"a"`
		Image    string         `css:"img" type:"url"`
		Markup   string         `css:"h1" type:"html"`
		Addr     netip.Addr     `css:".ip"`
		Sizes    []*int         `css:".size" null:"--|n/a"`
		Reviews  []Review       `css:"li"`
		Best     *Review        `css:"li.best"`
		Keywords []string       `extract:"keywords"`
		Data     map[string]any `css:"script"`
		Status   int16          `extract:"status"`
		Missing  string         `css:".nope"`
		Untagged int
	}
	items := parse(t, parser.Struct[*Product](nil), page(`<meta name=keywords content="a, b"><h1>Blue <i>mug</i></h1>
		<p class=price>€ 1.234,50<p class=ref>No 7, 12 left<time datetime=2024-03-05>yesterday</time><p class=sold>04/03/2024
		<p><a href="../x?y=1">x</a><img src=m.jpg><p class=ip>10.0.0.1<p class=size>38<p class=size>--
		<ul><li data-stars=4><b>A</b><li><b>B</b></ul><script>{"id": 12345678901234567891}</script>`)).Items
	assert.Equal(t, []*Product{{
		Common: Common{"http://shop.test/c/list"}, Name: "Blue mug", Price: 1234.5, Stock: 12, InStock: true,
		Added: time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), Sold: new(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)),
		Link: url.URL{Scheme: "http", Host: "shop.test", Path: "/x", RawQuery: "y=1"}, Image: "http://shop.test/c/m.jpg",
		Markup: "<h1>Blue <i>mug</i></h1>", Addr: netip.MustParseAddr("10.0.0.1"), Sizes: []*int{new(38), nil},
		Reviews: []Review{{"A", new(uint8(4))}, {By: "B"}}, Keywords: []string{"a", "b"},
		Data: map[string]any{"id": json.Number("12345678901234567891")}, Status: 200,
	}}, items)
}

func TestABadValueFailsOnlyItsItem(t *testing.T) {
	type Row struct {
		Name string `css:"b" required:"true"`
		N    int8   `css:"i"`
	}
	parsed, err := parser.Struct[Row](&parser.Options{Each: "li"}).Parse(t.Context(), page(
		`<li><b>a</b><i>1</i><li><b>b</b><i>many</i><li><b>c</b><li><b>d</b><i>300</i><li><b></b><i>2</i><li><b>f</b><i>0</i>`))
	assert.Equal(t, []Row{{"a", 1}, {"f", 0}}, parsed.Items)
	var failed components.ItemErrors
	require.ErrorAs(t, err, &failed)
	require.Len(t, failed, 4)
	assert.ErrorContains(t, failed[0], `item 2: field N: "many"`)
	assert.ErrorContains(t, failed[1], "make it a *int8")
	assert.ErrorContains(t, failed[2], "300 does not fit")
	assert.ErrorContains(t, failed[3], "field Name: it is required")
}

func TestAPageThatMatchesNothingHasNoItem(t *testing.T) {
	type Product struct {
		URL   string  `extract:"url"`
		Price float64 `css:".price" required:"true"`
	}
	assert.Empty(t, parse(t, parser.Struct[Product](nil), page("<h1>About us</h1>")).Items)

	type Page struct {
		Title string `extract:"title"`
	}
	assert.Equal(t, []Page{{}}, parse(t, parser.Struct[Page](nil), page("<p>")).Items)
}

func TestXPathStaysInItsBlock(t *testing.T) {
	type Row struct {
		Name string `xpath:"//b"`
		Shop string `xpath:"//h1" from:"page"`
	}
	assert.Equal(t, []Row{{"a", "S"}, {"b", "S"}},
		parse(t, parser.Struct[Row](&parser.Options{Each: "li"}), page("<h1>S</h1><li><b>a</b><li><b>b</b>")).Items)
}

func TestStructReadsJSONByPath(t *testing.T) {
	type Seller struct{ Name string }
	type Quote struct {
		ID     uint64   `path:"id"`
		Volume int64    `path:"row.0" decimal:"."`
		Price  float64  `path:"price"`
		Tags   []string `path:"tags"`
		Seller Seller   `path:"seller"`
		Note   *string  `path:"note"`
	}
	p := parser.Struct[Quote](&parser.Options{Each: "path:data", Decimal: ',', Follow: "path:next"})
	parsed := parse(t, p, typed("application/json", `{"next": "?page=2", "data": [
		{"id": 12345678901234567891, "row": ["1,234,567"], "price": 1.234, "tags": ["a"], "seller": {"name": "S"}, "note": null}]}`))
	assert.Equal(t, []Quote{{12345678901234567891, 1234567, 1.234, []string{"a"}, Seller{"S"}, nil}}, parsed.Items)
	assert.Equal(t, []string{"http://shop.test/c/list?page=2"}, urls(parsed.Follow))

	assert.Empty(t, parse(t, p, typed("application/json", `{"next": null, "data": []}`)).Follow)
	_, err := p.Parse(t.Context(), typed("application/json", `{"next": 2}`))
	assert.ErrorContains(t, err, "not a link")
	parsed, err = p.Parse(t.Context(), typed("application/json", `{"data": [{"id": 1, "row": ["1"], "price": 1}, {"id"`))
	assert.ErrorContains(t, err, "not valid JSON")
	assert.Empty(t, parsed.Items)
}

type tree struct {
	Children []tree `css:"> ul > li"`
}

func TestCheckNamesEveryBadField(t *testing.T) {
	type Bad struct {
		A string   `css:"a["`
		B string   `xpath:"//a]"`
		C chan int `css:"a"`
		D string   `css:"a" xpath:"//a"`
		E string   `css:"a" regexp:"("`
		F string   `extract:"titel"`
		G float64  `css:"a" decimal:";"`
		H string   `css:"a" from:"detail"`
		I string   `css:"a" required:"yes"`
		J string   `xpath:"/html/body/h1"`
		K string   `column:"a"`
		L [][]int  `css:"a"`
		M tree     `css:"ul"`
		N string   `css:"a" regexp:"\d"` //nolint:govet,staticcheck // the slip under test
		o string   `css:"a"`
	}
	p := parser.Struct[Bad](&parser.Options{Each: "li", Follow: "a >"})
	err := p.Check()
	for _, name := range "ABCDEFGHIJKLNo" {
		assert.ErrorContains(t, err, "field "+string(name)+": ")
	}
	assert.ErrorContains(t, err, "contains itself")
	assert.ErrorContains(t, err, "follow: ")
	_, parseErr := p.Parse(t.Context(), page(Bad{}.o))
	assert.Equal(t, err, parseErr)

	assert.ErrorContains(t, parser.Struct[int](nil).Check(), "must be a struct")
	assert.ErrorContains(t, parser.Struct[struct{ A string }](nil).Check(), "must be a struct with")
}
