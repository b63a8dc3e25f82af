package parser_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

type offer struct {
	Site    string   `extract:"site"`
	Section string   `css:"h1" from:"page"`
	Name    string   `css:"main h3"`
	Code    string   `css:"small" regexp:"#(\\d+)"`
	Price   *float64 `css:".price"`
	Tags    []string `xpath:".//li/text()"`
	Weight  *float64 `css:"dd" from:"detail"`
	Seller  struct {
		Name string `css:"b"`
		Page string `css:"b" type:"url"`
		Shop string `css:"title" from:"page"`
	} `css:"footer"`
}

func TestReadingLessOfAPageChangesNoItem(t *testing.T) {
	const (
		listing = `<title>Shop</title><base href=/shop/><meta http-equiv=content-language content=de><nav><a href=/>Home</a></nav><h1>Mugs</h1><main>
			<article><h3><a href=blue>Blue</a></h3><small>new</small><small>#7</small><div lang=en><p class=price>1,250</p></div>
				<ul><li>big<li>tall</ul><footer><a href=ann><span><b>Ann</b></span></a></footer></article>
			<article><h3>Red</h3><p class=price>1,250</article></main><a class=next href=2>Next</a>`
		detail = `<html lang=en><h1>Other</h1><dl><dt>Weight<dd>0.3</dl><p class=price>9`
	)
	p := parser.Struct[offer](&parser.Options{Each: "article", Detail: "h3 a", Follow: "a.next"})
	read := func(body string, req *components.Request) components.Parsed[offer] {
		part, whole := page(body), page(body)
		part.Request, whole.Request = req, req
		_, err := whole.HTML()
		require.NoError(t, err)
		want, err := p.Parse(t.Context(), whole)
		require.NoError(t, err)
		got, err := p.Parse(t.Context(), part)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, body == listing, part.HasHTML(), "only an ambiguous number with no language above it needs the whole tree")
		return got
	}
	first := read(listing, &components.Request{})
	require.InDelta(t, 1.25, *first.Items[0].Price, 0)
	require.Len(t, first.Follow, 2)
	blue := read(detail, first.Follow[0]).Items[0]
	require.Equal(t, []any{"Mugs", "Blue", "7", 1250.0, []string{"big", "tall"}, 0.3, "Ann", "Shop"},
		[]any{blue.Section, blue.Name, blue.Code, *blue.Price, blue.Tags, *blue.Weight, blue.Seller.Name, blue.Seller.Shop})
	require.Contains(t, blue.Seller.Page, "/shop/ann")
}
