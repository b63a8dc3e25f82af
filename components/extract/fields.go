package extract

import (
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
)

// entries lists the fields in the order in which they are shown.
func entries() []entry {
	const (
		text, number, truth = components.Text, components.Int, components.Bool
		moment, list        = components.Time, components.JSON
	)
	return []entry{
		{Usage{"url", "the page's address, after redirects"}, text, plain(pageURL)},
		{Usage{"requested_url", "the address asked for, before redirects"}, text, plain(requestedURL)},
		{Usage{"status", "the HTTP status code"}, number, plain(status)},
		{Usage{"header:NAME", "a response header"}, text, header},
		{Usage{"server", "the Server header"}, text, with(header, "Server")},
		{Usage{"fetched_at", "when the page was fetched"}, moment, plain(fetchedAt)},
		{Usage{"last_modified", "the Last-Modified header"}, moment, plain(headerTime("Last-Modified"))},
		{Usage{"expires", "the Expires header"}, moment, plain(headerTime("Expires"))},
		{Usage{"depth", "how many links lead from the seed to the page"}, number, plain(depth)},
		{Usage{"seed", "the seed that led to the page"}, text, plain(seed)},
		{Usage{"site", "the seed's host, without www."}, text, plain(site)},
		{Usage{"html", "the page's source, decoded"}, text, plain(source)},
		{Usage{"screenshot", "the path of a picture of the page, which a browser takes"}, text, with(header, "Trawl-Screenshot")},
		{Usage{"const=VALUE", "the same text for every page"}, text, constant},
		{Usage{"var:COLUMN", "a column of the seed's row in the input table"}, text, variable},

		{Usage{"directory_depth", "how many directories the URL's path has"}, number, plain(directoryDepth)},
		{Usage{"segment:N", "the Nth segment of the URL's path; -1 is the last"}, text, nth(segments)},
		{Usage{"subdomain:N", "the Nth label left of the registered domain; -1 is the leftmost"}, text, nth(subdomains)},

		{Usage{"title", "the page's title"}, text, plain(title)},
		{Usage{"description", "the description meta tag, else OpenGraph's"}, text, plain(dom.OnTree(description))},
		{Usage{"keywords", "the keywords meta tag, as a list"}, list, plain(dom.OnTree(keywords))},
		{Usage{"language", "the language that the page declares"}, text, plain(dom.OnTree(language))},
		{Usage{"canonical", "the canonical address, made absolute"}, text, plain(dom.OnTree(canonical))},
		{Usage{"meta:NAME", "a meta tag, by name, property, itemprop or http-equiv"}, text, meta},
		{Usage{"og:NAME", "an OpenGraph property, such as og:image"}, text, openGraph},
		{Usage{"opengraph", "all OpenGraph properties, as an object"}, list, plain(dom.OnTree(allOpenGraph))},
		{Usage{"jsonld", "all JSON-LD objects, as a list"}, list, plain(allObjects(readJSONLD))},
		{Usage{"jsonld:PATH", "the first JSON-LD value at a path, such as offers.price or Product.name"}, text, valueAt(readJSONLD)},
		{Usage{"schema", "all objects in JSON-LD, Microdata or RDFa, as a list"}, list, plain(allObjects(readJSONLD, readMicrodata, readRDFa))},
		{Usage{"schema:PATH", "the first value at a path in any of those three"}, text, valueAt(readJSONLD, readMicrodata, readRDFa)},
		{Usage{"links", "the addresses that the page links to"}, list, plain(links)},
		{Usage{"next_page", "the address of a listing's next page"}, text, plain(nextPage)},
		{Usage{"emails", "the addresses of the page's mailto: links"}, list, plain(contacts("mailto:"))},
		{Usage{"phones", "the numbers of the page's tel: links"}, list, plain(contacts("tel:"))},
		{Usage{"cms", "the system that built the page, such as WordPress"}, text, plain(dom.OnTree(cms))},
		{Usage{"mobile_ready", "whether the page fits its viewport to the device"}, truth, plain(dom.OnTree(mobileReady))},
		{Usage{"count=TERM", "how often a word or phrase occurs in the visible text, in any case"}, number, count},
		{Usage{"contains=TERM", "whether it occurs at all"}, truth, contains},
		{Usage{"tables", "the page's tables, each a list of rows"}, list, plain(allTables)},
		{Usage{"visible_text", "all the text that the page shows, a line to a block"}, text, plain(dom.OnTree(visibleText))},

		{Usage{"name", "the name of a product page's product"}, text, ofProduct(productName)},
		{Usage{"price", "the product's price today"}, components.Float, ofProduct(productPrice)},
		{Usage{"currency", "the price's currency, such as EUR"}, text, ofProduct(productCurrency)},
		{Usage{"sku", "the shop's code for the product"}, text, ofProduct(productSKU)},
		{Usage{"in_stock", "whether the product can be ordered"}, truth, ofProduct(productInStock)},
		{Usage{"brand", "the product's brand"}, text, ofProduct(productBrand)},
		{Usage{"gtin", "the product's barcode number: its EAN, UPC or ISBN"}, text, ofProduct(productGTIN)},
		{Usage{"image", "the address of the product's main picture"}, text, ofProduct(productImage)},

		{Usage: Usage{"text", "the main text, without menus, footers or comments"}},
		{Usage: Usage{"markdown", "the main content as Markdown, with tables and absolute links"}},
		{Usage: Usage{"date", "the day of first publication"}},
		{Usage: Usage{"author", "who wrote the page"}},
	}
}

// plain makes a field that takes no argument.
func plain(get Func) func(string) (Func, error) {
	return func(string) (Func, error) { return get, nil }
}

// with fixes a field's argument.
func with(field func(string) (Func, error), arg string) func(string) (Func, error) {
	return func(string) (Func, error) { return field(arg) }
}

// optional makes the empty text no value.
func optional(s string) (any, error) {
	if s == "" {
		return nil, nil
	}
	return s, nil
}
