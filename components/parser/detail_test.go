package parser_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
)

func answer(req *components.Request, body string) *components.Response {
	resp := componenttest.Response(req.URL, body)
	resp.Request = req
	return resp
}

func TestDetailCompletesTheItem(t *testing.T) {
	type Size struct {
		N uint64 `xpath:"."`
	}
	type Product struct {
		Name    string     `css:"b"`
		Price   float64    `css:".price"`
		Added   *time.Time `css:"time"`
		Sizes   []Size     `css:"i"`
		Long    string     `css:"b" from:"detail"`
		Badge   string     `css:"u" from:"listing"`
		Shop    string     `css:"h1" from:"page"`
		URL     string     `extract:"url"`
		Listing string     `extract:"url" from:"listing"`
	}
	p := parser.Struct[Product](&parser.Options{Each: "li", Detail: "a", Follow: "a.next"})
	listing := page(`<html lang=de><h1>S</h1><ul>
		<li><a href=/p/1><b>Mug</b></a><time>2024-03-05</time><i>1.200</i><i>0</i>
		<li><a href="#"><b>Pot</b></a><p class=price>3,50</ul><a class=next href=?p=2>more</a>`)
	listing.Request.Label, listing.Request.Priority = "shop", 2
	parsed := parse(t, p, listing)
	assert.Equal(t, []Product{{Name: "Pot", Price: 3.5, Shop: "S", URL: listing.URL, Listing: listing.URL}}, parsed.Items)
	require.Equal(t, []string{"http://shop.test/p/1", "http://shop.test/c/list?p=2"}, urls(parsed.Follow))
	assert.Equal(t, "shop", parsed.Follow[0].Label)
	assert.Equal(t, "shop", parsed.Follow[1].Label)
	assert.Equal(t, 3, parsed.Follow[0].Priority)

	detail := parse(t, p, answer(parsed.Follow[0], `<html lang=en><h1>Other</h1><b>Blue mug</b><u>new</u><p class=price>1,299
		<li><a class=next href=/p/2>related</a>`))
	assert.Empty(t, detail.Follow)
	assert.Equal(t, []Product{{
		Name: "Mug", Price: 1299, Added: new(time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC)), Sizes: []Size{{1200}, {0}},
		Long: "Blue mug", Shop: "S", URL: "http://shop.test/p/1", Listing: listing.URL,
	}}, detail.Items)

	_, err := p.Parse(t.Context(), answer(parsed.Follow[0], "<p>sold out"))
	assert.ErrorAs(t, err, new(components.ItemErrors))
}

func TestItemsThatShareADetailPageDifferByKey(t *testing.T) {
	p := fields(t, &parser.Options{Each: "a", Detail: "."}, "url", "name=.")
	reqs := parse(t, p, page(`<a href=/p>red</a><a href=/p>blue</a><a href=/p#again>red</a>`)).Follow
	require.Len(t, reqs, 3)
	assert.NotEqual(t, reqs[0].Key, reqs[1].Key)
	assert.Equal(t, reqs[0], reqs[2])
}

func TestAListingAndItsDetailMayDifferInFormat(t *testing.T) {
	p := fields(t, &parser.Options{Each: "path:@this", Detail: "path:link"}, "id:int=path:id", "gone=path:gone", "raw:json=path:o", "name=h1")
	reqs := parse(t, p, typed("application/json", `[{"id": 9007199254740993, "link": "/p/1", "o": {"a":[1]}}]`)).Follow
	require.Len(t, reqs, 1)
	assert.Equal(t, `{"id":9007199254740993,"gone":null,"raw":{"a":[1]},"name":"Mug"}`, lines(t, parse(t, p, answer(reqs[0], "<h1>Mug")).Items))

	_, err := p.Parse(t.Context(), page("<h1>Please log in"))
	assert.ErrorContains(t, err, "not valid JSON")
}

func TestAUsersPayloadIsNoDetailPage(t *testing.T) {
	listing := page(`<li><a href=/p>x</a>`)
	require.NoError(t, listing.Request.SetPayload(map[string]int{"page": 1}))
	assert.Len(t, parse(t, fields(t, &parser.Options{Each: "li", Detail: "a"}, "url"), listing).Follow, 1)
}

func TestAnEmptyElementInTheListingGivesWayToTheDetailPage(t *testing.T) {
	p := fields(t, &parser.Options{Each: "li", Detail: "a"}, "price=.price", "note=.note")
	listed := parse(t, p, page(`<li><a href="/1">Tea</a><span class="price"></span><span class="note"></span>`))
	assert.Equal(t, `{"price":"5","note":""}`, lines(t, parse(t, p, answer(listed.Follow[0], `<p class="price">5`)).Items))
}
