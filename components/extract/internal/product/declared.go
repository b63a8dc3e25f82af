package product

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// declared is what a page's structured data and meta tags say of its product.
type declared struct {
	isProduct bool
	offers    []price
	stock     Stock
	otherCode string // the maker's or the database's, which serves where there is no SKU

	name, currency, sku, brand, gtin, image string

	hasOwnSKU bool // and not only its offers or variants

	page   *page
	byID   map[string]gjson.Result
	budget int // bytes left to follow references to, since many may lead to one large object
}

// declaredProduct merges the objects that describe the page's own product.
func declaredProduct(p *page, objects []gjson.Result) *declared {
	d := &declared{page: p, byID: map[string]gjson.Result{}, budget: 1<<20 + 4*len(p.resp.Body)}
	var products, offers []gjson.Result
	for _, object := range objects {
		if id := object.Get(`\@id`).Str; id != "" {
			d.byID[id] = object
		}
		products = appendProducts(products, object, 3)
		if hasType(object, "Offer", "AggregateOffer") {
			offers = append(offers, object)
		}
	}
	for _, object := range d.own(products) {
		d.addProduct(object)
	}
	if len(d.offers) == 0 && len(offers) == 1 {
		d.addOffer(offers[0])
	}
	return d
}

// appendProducts appends the object if it is a product, else those that it is about.
func appendProducts(products []gjson.Result, object gjson.Result, levels int) []gjson.Result {
	isSold := hasType(object, "Book", "Vehicle", "Car", "VideoGame") && object.Get("offers").Exists()
	if isSold || hasType(object, "Product", "ProductGroup", "IndividualProduct", "ProductModel") {
		return append(products, object)
	}
	if levels == 0 || hasType(object, "ItemList", "Review", "OfferCatalog") {
		return products
	}
	for _, key := range [...]string{"mainEntity", "mainEntityOfPage", "mainContentOfPage", "about", "itemOffered", "object"} {
		for _, inner := range object.Get(key).Array() {
			products = appendProducts(products, inner, levels-1)
		}
	}
	return products
}

func hasType(object gjson.Result, names ...string) bool {
	return slices.ContainsFunc(object.Get(`\@type`).Array(), func(t gjson.Result) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(dom.LocalName(t.Str), name) })
	})
}

// own returns the products that are named as the page is. A listing declares
// many, and none is its own.
func (d *declared) own(products []gjson.Result) (own []gjson.Result) {
	titles := []string{d.page.tags["og:title"], d.page.resp.Title()}
	for _, e := range d.page.topHeadings {
		if e.size < longestName && len(d.page.topHeadings) <= 3 {
			titles = append(titles, readable.Text(e.node))
		}
	}
	scores := make([]float64, len(products))
	names := map[string]bool{}
	for i, object := range products {
		name := d.text(object, "name")
		names[name] = true
		for _, title := range titles {
			scores[i] = max(scores[i], likeness(name, title))
		}
	}
	if len(names) <= 1 {
		return products
	}
	best := slices.Max(scores)
	if best < 0.5 || best < 0.8 && len(names) > 3 {
		return nil
	}
	for i, object := range products {
		if scores[i] == best {
			own = append(own, object)
		}
	}
	return own
}

// values returns the values of a property in any letter case, with references followed.
func (d *declared) values(object gjson.Result, key string) (values []gjson.Result) {
	if !object.IsObject() {
		return nil
	}
	object.ForEach(func(name, value gjson.Result) bool {
		if strings.EqualFold(name.Str, key) {
			values = value.Array()
		}
		return values == nil
	})
	for i, v := range values {
		if target, ok := d.byID[v.Get(`\@id`).Str]; ok && len(target.Raw) > len(v.Raw) && d.budget > 0 {
			d.budget -= len(target.Raw)
			values[i] = target
		}
	}
	return values
}

// text returns the first text at any of the keys. An object stands for its name.
func (d *declared) text(object gjson.Result, keys ...string) string {
	for _, key := range keys {
		for _, v := range d.values(object, key) {
			if v.IsObject() && key == "image" {
				v = gjson.Parse(cmp.Or(v.Get("contentUrl").Raw, v.Get("url").Raw))
			} else if v.IsObject() {
				v = gjson.Parse(cmp.Or(v.Get("name").Raw, v.Get(`\@value`).Raw, v.Get(`\@id`).Raw))
			}
			s := v.Str
			if v.Type == gjson.Number {
				s = v.Raw
			}
			if strings.Contains(s, ";") {
				s = html.UnescapeString(html.UnescapeString(s)) // templates escape what is already escaped
			}
			if s = readable.Fold(s); s != "" && !blanks.Is(dom.Plain(s)) {
				return s
			}
		}
	}
	return ""
}

func (d *declared) addProduct(object gjson.Result) {
	// A product with only a rating is how many sites ask for stars in search results.
	d.isProduct = d.isProduct || !object.Get("aggregateRating").Exists() && !object.Get("review").Exists() ||
		object.Get("offers").Exists() || object.Get("sku").Exists() || object.Get("hasVariant").Exists()
	d.name = cmp.Or(d.name, d.text(object, "name"))
	d.hasOwnSKU = d.hasOwnSKU || d.text(object, "sku") != ""
	d.image = cmp.Or(d.image, d.text(object, "image"))
	if brand := d.text(object, "brand", "manufacturer"); !strings.Contains(brand, "://") {
		d.brand = cmp.Or(d.brand, brand)
	}
	for _, variant := range append([]gjson.Result{object}, d.values(object, "hasVariant")...) {
		first := len(d.offers)
		d.addCodes(variant)
		d.addPrices(variant)
		for _, offer := range d.values(variant, "offers") {
			d.addOffer(offer)
			for _, inner := range d.values(offer, "offers") {
				d.addOffer(inner)
			}
		}
		d.setSKU(d.offers[first:], variant)
	}
}

// setSKU gives prices the SKU of the offer or the variant that they are in, unless they have their own.
func (d *declared) setSKU(prices []price, object gjson.Result) {
	sku := withoutLabel(d.text(object, "sku"))
	for i := range prices {
		prices[i].sku = cmp.Or(prices[i].sku, sku)
	}
}

// skuAt returns the product's own SKU, or else that of the variant that has a price.
func (d *declared) skuAt(amount float64) string {
	if i := slices.IndexFunc(d.offers, func(offer price) bool { return offer.amount == amount }); i >= 0 && !d.hasOwnSKU {
		return cmp.Or(d.offers[i].sku, d.sku)
	}
	return d.sku
}

func (d *declared) addCodes(object gjson.Result) {
	d.sku = cmp.Or(d.sku, withoutLabel(d.text(object, "sku")))
	d.otherCode = cmp.Or(d.otherCode, withoutLabel(d.text(object, "productID", "mpn")))
	for _, key := range [...]string{"gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn"} {
		d.gtin = cmp.Or(d.gtin, asGTIN(d.text(object, key)))
	}
}

func (d *declared) addOffer(offer gjson.Result) {
	first := len(d.offers)
	d.addCodes(offer)
	d.addPrices(offer)
	for _, spec := range d.values(offer, "priceSpecification") {
		if kind := dom.LocalName(d.text(spec, "priceType")); kind == "" || kind == "SalePrice" {
			d.addPrices(spec)
		}
	}
	d.setSKU(d.offers[first:], offer)
}

func (d *declared) addPrices(object gjson.Result) {
	d.addPrice(d.text(object, "price", "lowPrice"), d.text(object, "priceCurrency"))
	d.stock = max(d.stock, stockOf(d.text(object, "availability"))) // one variant in stock is enough
}

func (d *declared) addPrice(amount, currency string) {
	currency = currencyCode(currency)
	d.currency = cmp.Or(d.currency, currency)
	value, err := strconv.ParseFloat(amount, 64)
	if err != nil || strings.Trim(amount, digits+".") != "" {
		value, err = convert.Float(amount, d.page.format)
	}
	if err == nil && value >= 0 {
		d.offers = append(d.offers, price{amount: value, currency: currency})
	}
}

// addTags fills the gaps from OpenGraph's tags.
func (d *declared) addTags(p *page) {
	tag := func(name string) string {
		return cmp.Or(p.tags["product:"+name], p.tags["og:"+name], p.tags["og:product:"+name])
	}
	kind := strings.ToLower(p.tags["og:type"])
	d.isProduct = d.isProduct || cmp.Or(tag("price:amount"), tag("price")) != "" || kind == "product" || kind == "og:product" || kind == "product.item"
	d.addPrice(tag("sale_price:amount"), tag("sale_price:currency"))
	d.addPrice(cmp.Or(tag("price:amount"), tag("price")), tag("price:currency"))
	d.stock = cmp.Or(d.stock, stockOf(tag("availability")))
	d.brand = cmp.Or(d.brand, tag("brand"))
	d.otherCode = cmp.Or(d.otherCode, tag("retailer_item_id"), tag("sku"))
	d.gtin = cmp.Or(d.gtin, asGTIN(cmp.Or(tag("ean"), tag("upc"), tag("gtin"), tag("isbn"))))
}

func stockOf(availability string) Stock {
	switch strings.ReplaceAll(dom.Plain(dom.LocalName(availability)), " ", "") {
	case "":
		return StockUnknown
	case "instock", "limitedavailability", "onlineonly", "instoreonly", "preorder", "presale", "backorder", "madetoorder", "availablefororder":
		return InStock
	case "outofstock", "soldout", "discontinued", "oos":
		return OutOfStock
	}
	return stockSaid(dom.Plain(availability))
}
