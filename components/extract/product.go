package extract

import (
	"runtime"
	"sync"
	"weak"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/components/extract/internal/product"
)

// products has a reading for each response that is still in use, so that the
// product fields share it. Its keys are weak pointers to the responses.
var products sync.Map

type productReading struct {
	tree    weak.Pointer[html.Node] // a response gets a new one if it is changed
	product product.Product
}

func productOf(resp *components.Response, doc *html.Node) product.Product {
	key, tree := weak.Make(resp), weak.Make(doc)
	if stored, ok := products.Load(key); ok && stored.(productReading).tree == tree {
		return stored.(productReading).product
	}
	// Data that cannot be read leaves what the page shows.
	var objects []gjson.Result
	for _, read := range []syntax{readJSONLD, readMicrodata, readRDFa} {
		objects = append(objects, read(resp, doc).objects...)
	}
	found := product.Read(resp, doc, objects)
	if _, replaced := products.Swap(key, productReading{tree, found}); !replaced {
		runtime.AddCleanup(resp, func(key weak.Pointer[components.Response]) { products.Delete(key) }, key)
	}
	return found
}

// ofProduct makes a field of one fact of the page's product.
func ofProduct(fact func(product.Product) any) func(string) (Func, error) {
	return plain(dom.OnTree(func(resp *components.Response, doc *html.Node) (any, error) {
		return fact(productOf(resp, doc)), nil
	}))
}

func productName(p product.Product) any     { return p.Name }
func productCurrency(p product.Product) any { return p.Currency }
func productSKU(p product.Product) any      { return p.SKU }
func productBrand(p product.Product) any    { return p.Brand }
func productGTIN(p product.Product) any     { return p.GTIN }
func productImage(p product.Product) any    { return p.Image }

func productPrice(p product.Product) any {
	if p.Price == 0 {
		return nil
	}
	return p.Price
}

func productInStock(p product.Product) any {
	if p.Stock == product.StockUnknown {
		return nil
	}
	return p.Stock == product.InStock
}
