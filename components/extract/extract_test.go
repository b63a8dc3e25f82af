package extract_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract"
)

func ExampleLookup() {
	resp := &components.Response{URL: "https://shop.test/mugs/blue", Body: []byte(`<title>Blue mug</title>
		<script type="application/ld+json">{"@type": "Product", "offers": [{"price": 9.50}]}</script>`)}
	for _, spec := range []string{"title", "segment:1", "jsonld:offers.price"} {
		field, err := extract.Lookup(spec)
		if err != nil {
			panic(err)
		}
		fmt.Println(field.Get(resp))
	}
	// Output:
	// Blue mug <nil>
	// mugs <nil>
	// 9.50 <nil>
}

func page(source string) *components.Response {
	return &components.Response{URL: "https://shop.test/a/b.html", Body: []byte(source)}
}

func assertFields(t *testing.T, resp *components.Response, want map[string]any) {
	t.Helper()
	for spec, value := range want {
		field, err := extract.Lookup(spec)
		require.NoError(t, err)
		got, err := field.Get(resp)
		require.NoError(t, err, spec)
		assert.Equal(t, value, got, spec)
	}
}

func TestFieldsOfTheResponseAndItsURL(t *testing.T) {
	noon := time.Date(2021, 3, 4, 12, 0, 0, 0, time.UTC)
	assertFields(t, &components.Response{
		URL: "https://eu.cdn.shop.co.uk/a/caf%C3%A9/p.html?q=/x", StatusCode: 203, FetchedAt: noon, Body: []byte("<p>caf\xe9"),
		Header: http.Header{"Server": {"nginx"}, "Vary": {"A", "B"}, "Last-Modified": {noon.Format(http.TimeFormat)}, "Expires": {"0"}},
		Request: &components.Request{
			Seed: "me:secret@www.Shop.co.uk", RedirectedFrom: "https://me:secret@shop.co.uk/old", Depth: 2, Vars: map[string]string{"id": "7"},
		},
	}, map[string]any{
		"url": "https://eu.cdn.shop.co.uk/a/caf%C3%A9/p.html?q=/x", "requested_url": "https://shop.co.uk/old", "status": int64(203),
		"server": "nginx", "header:vary": "A, B", "header:Age": nil, "fetched_at": noon, "last_modified": noon, "expires": nil,
		"depth": int64(2), "seed": "www.Shop.co.uk", "site": "shop.co.uk", "html": "<p>café", "const=a=b:c": "a=b:c", "var:id": "7",
		"directory_depth": int64(2), "segment:2": "café", "segment:-1": "p.html", "segment:4": nil,
		"subdomain:1": "cdn", "subdomain:-1": "eu", "subdomain:3": nil,
	})
}

func TestFieldsOfThePage(t *testing.T) {
	assertFields(t, page(`<html lang="en_GB"><title> A  mug </title><base href="/shop/">
		<meta name="Description" content=" Holds
		tea "><meta name=keywords content="mug, tea,,mug"><meta name=robots content=noindex>
		<meta name=viewport content="width = device-width"><link rel="Canonical" href="mug">
		<meta property="og:image" content="i.png?a&amp;b"><meta property="og:image" content="j.png"><meta property="og:type" content="product">
		<h1>Mug</h1><a href="cup#top">Cup</a> <a href="cup">again</a><script>hidden</script>
		<p><a href="MAILTO:a%40b.test,c@d.test?subject=x">Write</a> <a href="tel:+44%2020">Call</a>`), map[string]any{
		"title": "A mug", "description": "Holds tea", "keywords": []any{"mug", "tea"}, "language": "en-GB",
		"canonical": "https://shop.test/shop/mug", "meta:ROBOTS": "noindex", "meta:author": nil, "mobile_ready": true,
		"og:image":  "https://shop.test/shop/i.png?a&b",
		"opengraph": json.RawMessage(`{"image":"https://shop.test/shop/i.png?a&b","type":"product"}`),
		"links":     []any{"https://shop.test/shop/cup"}, "emails": []any{"a@b.test", "c@d.test"}, "phones": []any{"+44 20"},
		"visible_text": "Mug\nCup again\nWrite Call",
	})
}

func TestCMS(t *testing.T) {
	for source, want := range map[string]any{
		`<meta name=generator content="Slider 6.1"><meta name=generator content="WordPress 6.4">`: "WordPress",
		`<meta name=generator content="Slider 6.1"><script src="/wp-includes/a.js"></script>`:     "WordPress",
		`<meta name=generator content="Hugo 0.120.4">`:                                            "Hugo",
		`<p>See <a href="https://blog.test/wp-content/a.pdf">WordPress</a>`:                       nil,
	} {
		assertFields(t, page(source), map[string]any{"cms": want})
	}
}

func TestTermsAreWholeWordsOfTheVisibleText(t *testing.T) {
	assertFields(t, page(`<title>art</title><p class=art>Art, ART and artists start <b>Open</b>
		source C++ für Äpfel. It’s 東京都<script>art</script>`), map[string]any{
		"count=art": int64(2), "count=art*": int64(3), "count=*art*": int64(4), "count=open  source": int64(1), "count=c++": int64(1),
		"count=äpfel": int64(1), "count=pfel": int64(0), "count=it's": int64(1), "contains=東京": true, "contains=tea": false,
	})
}

func TestJSONLDPathsCrossBlocksListsAndGraphs(t *testing.T) {
	resp := page(`<script type="application/ld+json">{"cut": </script>
		<script type="application/ld+json">/*<![CDATA[*/ [{"@type":"Organization","@id":"#o","name":"A &amp; B"}] /*]]>*/</script>
		<script type="application/ld+json">{"@graph":[{"@type":["Product"],"name":"Blue
mug","brand":{"@id":"#o"},"gtin":12345678901234567890,"offers":[{"sku":null},{"price":9.5}]}]}</script>`)
	assertFields(t, resp, map[string]any{
		"jsonld:name": "A & B", "jsonld:Product.name": "Blue mug", "jsonld:offers.price": "9.5", "jsonld:offers.1": `{"price":9.5}`,
		"jsonld:brand.name": "A & B", "jsonld:brand.logo": nil, "jsonld:gtin": "12345678901234567890", "jsonld:offers.sku": nil,
		"jsonld:@type": "Organization",
	})
	assertFields(t, page(`<script type="application/ld+json">{"a": 1}</script><script type="application/ld+json">[{"b": 2}]</script>`),
		map[string]any{"jsonld": json.RawMessage(`[{"a":1},{"b":2}]`)})
}

func TestLookupSaysWhatIsWrong(t *testing.T) {
	for spec, want := range map[string]string{
		"titel": `did you mean "title"`, "URL": `did you mean "url"`, "header": `did you mean "header:NAME"`,
		"count:x": `did you mean "count=TERM"`, "meta:": "lacks its NAME", "segment:0": "count from 1", "count=*": "give a word",
		"jsonld:a..b": "between dots", "flavour": "give it a selector", "": "no ready-made field",
	} {
		_, err := extract.Lookup(spec)
		assert.ErrorContains(t, err, want, spec)
	}
	field, err := extract.Lookup("var:ID")
	require.NoError(t, err)
	_, err = field.Get(&components.Response{Request: &components.Request{Vars: map[string]string{"id": "7"}}})
	assert.ErrorContains(t, err, `no column "ID"; it has ["id"]`)
}

func TestEveryFieldIsDocumentedAndReadsAnEmptyPage(t *testing.T) {
	docs, err := os.ReadFile("../../docs/fields.md")
	require.NoError(t, err)
	contentDocs, err := os.ReadFile("../../docs/content.md")
	require.NoError(t, err)
	docs = append(docs, contentDocs...)
	for _, usage := range extract.List() {
		assert.True(t, strings.Contains(string(docs), "| `"+usage.Spec+"` | "), usage.Spec)
		field, err := extract.Lookup(strings.NewReplacer("NAME", "x", ":N", ":1").Replace(usage.Spec))
		if err != nil {
			assert.ErrorContains(t, err, "extract/content")
			continue
		}
		assert.NotZero(t, field.Kind, usage.Spec)
		_, err = field.Get(page(""))
		assert.NoError(t, err, usage.Spec)
	}
}

func TestDefaultFieldsBuildNoTree(t *testing.T) {
	source := "<title>T</title>" + strings.Repeat("<p>x", 2000)
	for _, spec := range []string{"url", "status", "title"} {
		field, err := extract.Lookup(spec)
		require.NoError(t, err)
		assert.Less(t, testing.AllocsPerRun(3, func() { _, _ = field.Get(page(source)) }), 200.0, spec)
	}
}
