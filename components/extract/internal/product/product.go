// Package product reads the one product that a page is about. It sets what the
// page declares for programs beside what it shows near the product's heading.
package product

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Product has the zero value for each fact that its page does not give.
// It shares no memory with the page.
type Product struct {
	Name, Currency, SKU, Brand, GTIN, Image string

	Price float64
	Stock Stock
}

// Stock is whether a product can be ordered.
type Stock uint8

// The states of stock.
const (
	StockUnknown Stock = iota
	OutOfStock
	InStock
)

// Read returns the zero Product if the page is not about one. objects are its
// structured data, as JSON-LD.
func Read(resp *components.Response, doc *html.Node, objects []gjson.Result) Product {
	p := readPage(resp, doc)
	data := declaredProduct(p, objects)
	data.addTags(p)
	p.findHeading(data.name)
	p.markLists()

	prices := p.shownPrices()
	price, isShown := choosePrice(data.offers, prices)
	stock, canBuy := p.shownStock()
	sku := p.chooseSKU(data.skuAt(price.amount))
	isForSale := isShown && p.heading != nil && (canBuy || price.score >= certain && (stock != StockUnknown || sku != ""))
	if !data.isProduct && !isForSale {
		return Product{}
	}

	found := Product{
		Name:  cmp.Or(data.name, p.headingText(), p.tags["og:title"]),
		Price: price.amount,
		SKU:   cmp.Or(sku, p.codeInAddress(), data.otherCode, p.codeInMarkup(), p.codeInScripts(), p.labelled(modelLabels, asCode), p.keyInAddress()),
		Brand: cmp.Or(data.brand, p.labelled(brandLabels, asName), p.named(brandNames, asName)),
		GTIN:  cmp.Or(data.gtin, p.labelled(gtinLabels, asGTIN)),
		Image: p.absolute(cmp.Or(data.image, p.tags["og:image"], p.mainPicture())),
		Stock: cmp.Or(data.stock, stock),
	}
	if found.Price != 0 {
		found.Currency = cmp.Or(price.currency, p.currencyOf(price.sign, data.currency))
	}
	if found.Price != 0 || canBuy {
		found.Stock = cmp.Or(found.Stock, InStock)
	}
	for _, text := range []*string{&found.Name, &found.Currency, &found.SKU, &found.Brand, &found.GTIN, &found.Image} {
		*text = strings.Clone(*text)
	}
	return found
}

// absolute returns "" for what is no web address.
func (p *page) absolute(href string) string {
	address, err := p.resp.Resolve(href)
	if href == "" || err != nil || !strings.HasPrefix(address, "http") {
		return ""
	}
	return weburl.Redact(address)
}

// mainPicture returns the address, as written, of the likeliest picture near the heading.
func (p *page) mainPicture() (address string) {
	most, heading := 0.0, p.headingText()
	for _, e := range p.elements {
		if e.node.DataAtom != atom.Img || e.isAside {
			continue
		}
		src := readable.Picture(e.node)
		names := e.namesUp(3) + dom.Split(src)
		if src == "" || strings.HasPrefix(src, "data:") || names.Has("logo", " icon", "sprite", "badge", "banner", " svg ", " flag", "rating") {
			continue
		}
		score := 3 - p.remoteness(e)
		if names.Has("product", "gallery", "zoom", " main ", "photo") {
			score += 2
		}
		if names.Has("thumb") {
			score--
		}
		score += 3 * likeness(readable.Attr(e.node, "alt"), heading)
		if score > most {
			address, most = src, score
		}
	}
	return address
}
