package extract_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/extract"
)

func jsonLD(block string) string { return `<script type="application/ld+json">` + block + `</script>` }

func TestSchemaReadsEverySyntaxAlike(t *testing.T) {
	for name, source := range map[string]string{
		"JSON-LD": jsonLD("//<![CDATA[\n" + `{"@type":"WebPage","mainEntity":{"@type":"https://schema.org/Product","name":"27" screen",
			"image":"https://shop.test/a.jpg","brand":{"name":"Acme"},"isRelatedTo":{"@type":"Product","sku":"other"},
			"offers":{"@type":"Offer","price":1299,"availability":"https://schema.org/InStock",}}}` + "\n// ]]&gt;"),
		"Microdata": `<html lang=de><div itemscope itemtype="https://schema.org/Product" itemref=b><a itemprop=name href=/p>27" screen</a>
			<img itemprop=image src=/blank.gif data-src=/a.jpg><p itemprop=isRelatedTo itemscope itemtype=http://schema.org/Product><i itemprop=sku>other</i>
			<p itemprop=offers itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299</b> €
			<link itemprop=availability href=https://schema.org/InStock></div>
			<p id=b itemprop=brand itemscope itemref=b><meta itemprop=name content=Acme>`,
		"RDFa": `<div vocab="https://schema.org/" typeof=Product><h1 property="schema:name">27" screen</h1><img property=image src=/a.jpg>
			<link property=brand resource=#acme><p property=offers typeof=Offer><b property=price content=1299>From $99/mo</b>
			<link property=availability href=https://schema.org/InStock></div><p resource=#acme typeof=Brand><b property=name>Acme</b>`,
	} {
		t.Run(name, func(t *testing.T) {
			assertFields(t, page(`<template><p itemscope><b itemprop=name>{{name}}</b></template>`+source), map[string]any{
				"schema:name": `27" screen`, "schema:Product.name": `27" screen`, "schema:offers.price": "1299", "schema:Offer.price": "1299",
				"schema:image": "https://shop.test/a.jpg", "schema:offers.availability": "https://schema.org/InStock",
				"schema:brand.name": "Acme", "schema:Product.sku": nil,
			})
		})
	}
}

func TestSchemaListsEveryObject(t *testing.T) {
	assertFields(t, page(jsonLD(`{"a": 1}`)+`<p itemscope itemtype=http://schema.org/Book><b itemprop=author>A</b><b itemprop=author>B</b>`), map[string]any{
		"schema": json.RawMessage(`[{"a":1},{"@type":"Book","author":["A","B"]}]`), "schema:author.1": "B", "jsonld:author": nil,
	})
}

func TestStructuredDataThatCannotBeReadIsReported(t *testing.T) {
	repeats := `<p itemscope itemref="` + strings.Repeat("a ", 10_000) + `"><p id=a itemprop=text>` + strings.Repeat("word ", 10_000)
	for _, c := range []struct{ source, spec, want string }{
		{jsonLD(`{"offers": {"price": `), "jsonld:offers.price", "cannot be read"},
		{jsonLD(`{"offers": {"price": `), "jsonld", "cannot be read"},
		{repeats, "schema:text", "repeats too much"},
	} {
		field, err := extract.Lookup(c.spec)
		require.NoError(t, err)
		_, err = field.Get(page(c.source))
		assert.ErrorContains(t, err, c.want)
	}
}
