package extract_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/extract"
)

var productFields = strings.Fields("name price currency sku in_stock brand gtin image")

func productOn(t *testing.T, url, body string) (values []any) {
	t.Helper()
	for _, name := range productFields {
		values = append(values, valueOn(t, name, url, body))
	}
	return values
}

func dataBlock(object string) string {
	return `<script type="application/ld+json">` + object + `</script>`
}

const (
	buyButton = `<button>Add to cart</button>`
	otherTea  = `<li class=card><a href=/p/2><img src=2.jpg>Assam</a><span class=price>£3.00</span>` + buyButton + `</li>`
)

func TestProductIsReadFromDataOrFromWhatIsShown(t *testing.T) {
	want := []any{"Sencha", 1299.5, "EUR", "T-17", true, "Uji & Co", "4006381333931", "http://shop.test/t.jpg"}
	for name, body := range map[string]string{
		"JSON-LD": dataBlock(`{"@graph": [{"@id": "#b", "@type": "Brand", "name": "Uji &amp; Co"}, {"@type": "Product", "name": "Sencha",
			"sku": "T-17", "brand": {"@id": "#b"}, "gtin13": 4006381333931, "image": [{"url": "/t.jpg"}],
			"offers": {"price": "1299.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}}]}`),
		"Microdata": `<div itemscope itemtype=https://schema.org/Product><h1 itemprop=name>Sencha</h1><img itemprop=image src=/t.jpg>
			<meta itemprop=sku content=T-17><meta itemprop=brand content="Uji & Co"><meta itemprop=gtin content=4006381333931>
			<p itemprop=offers itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299,50</b> €</div>`,
		"shown": `<img src=/logo.png><nav>Warenkorb: 5,00 €</nav><img src=/t.jpg alt=Sencha><h1>Sencha</h1>
			<p class=price><del>1.499,00 €</del> <b>1.299,50 €</b></p><button>In den Warenkorb</button><p>Art.-Nr.: T-17
			<table><tr><th>Marke<td>Uji &amp; Co<tr><th>EAN<td>4006381333931</table>`,
	} {
		assert.Equal(t, want, productOn(t, "http://shop.test/p/1", body), name)
	}
}

func TestPriceIsTodays(t *testing.T) {
	const heading = `<h1>Sencha</h1>`
	for name, body := range map[string]string{
		"struck":               heading + `<s>£12.00</s> <span>£9.50</span>`,
		"named old":            heading + `<span class=old-price>£12.00</span> <span class=price>£9.50</span>`,
		"called old":           heading + `<p class=price>RRP: £12.00<p class=price>You save £2.50<p class=price>£9.50`,
		"never replaced":       heading + `<p class=price-original>£9.50</p>`,
		"raised cents":         heading + `<p class=price><i>£</i>9<sup>50</sup></p>`,
		"neighbours":           heading + `<ul>` + otherTea + otherTea + `</ul><p class=price>£9.50</p>`,
		"free delivery":        heading + `<p>Free delivery over £50<p>£9.50</p>`,
		"cents after the sign": heading + `<p class=prix>9<sup>€50</sup></p>`,
		"labels after":         heading + `<p><b>£12.00</b><i>Regular Price</i><p><b>£9.50</b><i>Sale Price</i></p>`,
		"an extra":             heading + `<label class=protection><input type=checkbox> Add a plan for two years <b class=price>£2.00</b></label><p class=price>£9.50</p>`,
		"stale data":           dataBlock(`{"@type": "Product", "offers": {"price": 12}}`) + heading + `<p class=price><del>£12.00</del> <ins>£9.50</ins></p>`,
		"the shown offer":      dataBlock(`{"@type": "Product", "offers": [{"price": 5}, {"price": 9.5}]}`) + heading + `<p>£9.50</p>`,
		"others' data": dataBlock(`[{"@type": "Product", "name": "Assam", "offers": {"price": 3}},
			{"@type": "Product", "name": "Sencha", "offers": {"price": 9.5}}]`) + heading,
	} {
		assert.Equal(t, 9.5, valueOn(t, "price", "http://shop.test/p/1", body+buyButton), name)
	}
}

func TestAScaledPriceIsNotTakenForItsDigits(t *testing.T) {
	for _, shown := range []string{"$1.2 million", "£450k", "Rs 5 lakh", "¥12万"} {
		assert.Nil(t, valueOn(t, "price", "http://shop.test/", `<h1>House</h1><p class=price>`+shown+`</p>`+buyButton), shown)
	}
}

func TestASharedSignNeedsACountry(t *testing.T) {
	const body = `<h1>Sencha</h1><p class=price>$9.50</p>` + buyButton
	assert.Nil(t, valueOn(t, "currency", "http://shop.test/", body))
	assert.Equal(t, "AUD", valueOn(t, "currency", "http://shop.test/", strings.Replace(body, "9.50", "9.50 AUD", 1)))
	assert.Equal(t, "CAD", valueOn(t, "currency", "http://shop.ca/", `<html lang=en-US>`+body))
	assert.Equal(t, "USD", valueOn(t, "currency", "http://shop.test/", `<html lang=en-US>`+body))
}

func TestStock(t *testing.T) {
	for body, want := range map[string]bool{
		`<p>In stock (22 available)`:                                                            true,
		`<p>Availability: Out of stock</p>` + buyButton:                                         false,
		`<table><tr><th>In stock<td>0</table>`:                                                  false,
		`<p>Item no: 4412</p><button>Notify me when available</button>`:                         false,
		`<p>Nicht auf Lager`:                                                                    false,
		`<p>Sold out</p><button disabled>Add to cart</button>`:                                  false,
		`<p hidden>Sold out</p>` + buyButton:                                                    true,
		dataBlock(`{"@type": "Product", "offers": {"availability": "OutOfStock"}}`) + buyButton: false,
	} {
		assert.Equal(t, want, valueOn(t, "in_stock", "http://shop.test/", `<h1>Sencha</h1><p class=price>£9.50</p>`+body), body)
	}
}

func TestAGTINMustCheck(t *testing.T) {
	assert.Nil(t, valueOn(t, "gtin", "http://shop.test/", dataBlock(`{"@type": "Product", "gtin13": "4006381333932"}`)))
}

func TestOtherPagesHaveNoProduct(t *testing.T) {
	for name, body := range map[string]string{
		"an article": `<meta property=og:image content=/a.jpg><h1>Tea is dearer</h1><p>A pound now costs £9.50.`,
		"a listing":  `<h1>Teas</h1><ul>` + otherTea + otherTea + `</ul>`,
		"a listing's data": `<h1>Teas</h1>` + dataBlock(`[{"@type": "Product", "name": "Assam", "offers": {"price": 3}},
			{"@type": "Product", "name": "Sencha", "offers": {"price": 9.5}}]`),
	} {
		assert.Equal(t, make([]any, len(productFields)), productOn(t, "http://shop.test/", body), name)
	}
}

func TestAChangedResponseIsReadAgain(t *testing.T) {
	field, err := extract.Lookup("name")
	require.NoError(t, err)
	resp := labelledPage{URL: "http://shop.test/"}.response()
	for _, name := range []string{"Sencha", "Assam"} {
		resp.Body = []byte(dataBlock(`{"@type": "Product", "name": "` + name + `"}`))
		got, err := field.Get(resp)
		require.NoError(t, err)
		assert.Equal(t, name, got)
	}
}

func TestSKUIsFoundWhereShopsKeepIt(t *testing.T) {
	const page = `<h1>Sencha</h1><p class=price>£9.50</p>` + buyButton
	for name, body := range map[string]string{
		"shown, not declared": `<p>Product code: 80417</p>` + dataBlock(`{"@type": "Product", "sku": "9"}`),
		"the shown variant":   dataBlock(`{"@type": "Product", "offers": [{"price": 5, "sku": "80416"}, {"price": 9.5, "sku": "80417"}]}`),
		"a class":             `<span class=sku>80417</span>`,
		"an attribute":        `<form data-product-sku=80417></form>`,
		"a script":            `<script>track({"sku": "80417"})</script>`,
		"the address":         `<input type=hidden name=product_id value=80417>`,
	} {
		assert.Equal(t, "80417", valueOn(t, "sku", "http://shop.test/sencha-p80417", page+body), name)
	}
	assert.Nil(t, valueOn(t, "sku", "http://shop.test/p/80417", page+`<script>list([{sku: "A1"}, {sku: "B2"}])</script>`))
}
