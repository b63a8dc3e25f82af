package parser_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

func listing(items int) string {
	var b strings.Builder
	b.WriteString(`<!DOCTYPE html><html lang="en"><title>Shop</title><main><div class="grid">`)
	for i := range items {
		fmt.Fprintf(&b, `<article class="product card"><div class="photo"><img src="/i/%d.jpg" alt=""></div>
			<h3><a href="/p/%[1]d">Product number %[1]d</a></h3><div class="facts"><p class="price">$1,%03d.50</p>
			<p class="stock">%[1]d in stock</p><span class="sale">yes</span><time datetime="2024-03-05">5 March</time></div></article>`, i, i%1000)
	}
	return b.String()
}

type byCSS struct {
	Name  string    `css:"h3 a"`
	URL   string    `css:"h3 a::attr(href)" type:"url"`
	Price float64   `css:"p.price"`
	Stock int       `css:".stock"`
	Sale  bool      `css:".sale"`
	Added time.Time `css:"time::attr(datetime)"`
}

type byXPath struct {
	Name  string    `xpath:".//h3/a"`
	URL   string    `xpath:".//h3/a/@href" type:"url"`
	Price float64   `xpath:".//p[@class='price']"`
	Stock int       `xpath:".//p[contains(@class,'stock')]"`
	Sale  bool      `xpath:".//span[@class='sale']/text()"`
	Added time.Time `xpath:".//time/@datetime"`
}

// BenchmarkListing times the parsers on a tree that is already built, and the
// building of that tree for comparison.
func BenchmarkListing(b *testing.B) {
	body := listing(20)
	b.Run("tree", func(b *testing.B) {
		for b.Loop() {
			_, err := page(body).HTML()
			require.NoError(b, err)
		}
	})
	bench(b, "css", parser.Struct[byCSS](&parser.Options{Each: "article.product"}), page(body))
	bench(b, "xpath", parser.Struct[byXPath](&parser.Options{Each: "//article"}), page(body))
	bench(b, "records", fields(b, &parser.Options{Each: "article.product"},
		"name=h3 a", "url:url=h3 a", "price:float=p.price", "stock:int=.stock", "sale:bool=.sale", "added:date=time"), page(body))
}

func BenchmarkLongPages(b *testing.B) {
	for _, n := range []int{2_000, 20_000} {
		resp := page(listing(n))
		_, err := resp.HTML()
		require.NoError(b, err)
		bench(b, fmt.Sprint("css/", n), parser.Struct[byCSS](&parser.Options{Each: "article"}), resp)
		bench(b, fmt.Sprint("detail/", n), parser.Struct[byCSS](&parser.Options{Each: "article", Detail: "a"}), resp)
		bench(b, fmt.Sprint("links/", n), parser.Links(yields("", nil), nil), resp)
		bench(b, fmt.Sprint("json/", n), fields(b, &parser.Options{Each: "path:@this"}, "a=path:a", "b:int=path:b"),
			typed("application/json", "["+strings.Repeat(`{"a":"name","b":12},`, n)+"{}]"))
		bench(b, fmt.Sprint("csv/", n), fields(b, nil, "a=column:a", "b:int=column:b"), typed("text/csv", "a,b\n"+strings.Repeat("name,12\n", n)))
		bench(b, fmt.Sprint("feed/", n), parser.Feed(nil),
			page("<rss><channel>"+strings.Repeat("<item><title>T</title><link>/1</link></item>", n)+"</channel></rss>"))
	}
}

func bench[T any](b *testing.B, name string, p components.ResponseParser[T], resp *components.Response) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if _, err := p.Parse(b.Context(), resp); err != nil {
				b.Fatal(err)
			}
		}
	})
}
