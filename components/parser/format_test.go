package parser_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

func TestAFieldMayDifferInLanguageFromItsBlock(t *testing.T) {
	for _, c := range []struct {
		resp   *components.Response
		each   string
		fields []string
		want   string
	}{
		{
			page(`<h1>Shop</h1><script id=data>window.__STATE__ = {items: [{name: 'Mug', price: 1.299, html: '<a href="/1">x</a>'},]}</script>`),
			"#data >> path:items", []string{"name=path:name", "price:float=path:price", "url:url=path:html >> a", "shop=page:h1"},
			`{"name":"Mug","price":1.299,"url":"http://shop.test/1","shop":"Shop"}`,
		},
		{page(`<div data-item='{"id": 7}'></div>`), "div::attr(data-item)", []string{"id:int=path:id"}, `{"id":7}`},
		{page(`<script type=application/json id=s>{"id": 7}</script>`), "script", []string{"id:int=path:id", "tag=@id"}, `{"id":7,"tag":"s"}`},
		{typed("application/json", `{"cards": ["<h3>Mug</h3><b class=p>2</b>"]}`), "path:cards", []string{"name=h3", "n:int=.p"}, `{"name":"Mug","n":2}`},
		{typed("application/json", `{"html": "<li>A<li>B"}`), "path:html >> li", []string{"name=."}, "{\"name\":\"A\"}\n{\"name\":\"B\"}"},
		{page(`<table><tr><th>A<tr id=r><td>1 <i>x</i></table>`), "rows:table", []string{"id=@id", "i=column:A >> i"}, `{"id":"r","i":"x"}`},
		{
			page(`<rss><channel><item><description>&lt;img src=/a.jpg></description></item></channel></rss>`),
			"rows:feed", []string{"photo:url=column:summary >> img"}, `{"photo":"http://shop.test/a.jpg"}`,
		},
		{
			page(`<table><tr><th>Weight<td>2 kg</table><dl><dt>Colour:<dd>red</dl><script>x = {a: 1}</script>`),
			"", []string{"specs:json=table", "more:json=dl", "kg:int=table >> path:Weight", "x:json=script"},
			`{"specs":{"Weight":"2 kg"},"more":{"Colour":"red"},"kg":2,"x":{"a":1}}`,
		},
	} {
		assert.Equal(t, c.want, lines(t, parse(t, fields(t, &parser.Options{Each: c.each}, c.fields...), c.resp).Items), c.each)
	}
	_, err := fields(t, &parser.Options{Each: "path:@this"}, "n=.price").Parse(t.Context(), typed("application/json", `[{"price": 1}]`))
	assert.ErrorContains(t, err, "picked by path:")
}

func TestThePageSettlesWhatAValueLeavesOpen(t *testing.T) {
	resp := page(`<html lang=en><b>1.899</b><p>Rp 31.500</p><footer>Shipping: 4,90&nbsp;€</footer>`)
	assert.JSONEq(t, `{"a":1899,"b":31500}`, lines(t, parse(t, fields(t, nil, "a:float=b", `b:int=p::regexp([\d.]+)`), resp).Items))
}

func TestApproximateValuesAreReadOnRequest(t *testing.T) {
	resp := page(`<b>1.2k views</b><i>3 days ago</i><u>4 March 2021, 10:30 Sydney time</u>`)
	resp.FetchedAt = time.Date(2021, 3, 7, 12, 0, 0, 0, time.UTC)
	p := fields(t, &parser.Options{Approximate: true}, "n:int=b", "posted:date=i", "day:date=u")
	assert.JSONEq(t, `{"n":1200,"posted":"2021-03-04","day":"2021-03-04"}`, lines(t, parse(t, p, resp).Items))
	for spec, want := range map[string]string{"n:int=b": "Options.Approximate", "at:date=i": "Options.Approximate", "at:time=u": "Sydney"} {
		_, err := fields(t, nil, spec).Parse(t.Context(), resp)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFeedsLinksHeedItsBase(t *testing.T) {
	resp := page(`<?xml version="1.1"?><feed xml:base="https://blog.test/a/"><entry xml:base="2021/"><title>A&#11;</title><link href="one"/></entry></feed>`)
	const want = `{"url":"https://blog.test/a/2021/one"}`
	assert.JSONEq(t, want, lines(t, parse(t, fields(t, &parser.Options{Each: "rows:feed"}, "url:url=column:url"), resp).Items))
	assert.JSONEq(t, want, lines(t, parse(t, fields(t, &parser.Options{Each: "entry"}, "url:url=link"), resp).Items))
}
