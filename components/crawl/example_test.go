package crawl_test

import (
	"context"
	"fmt"
	"net/http"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

// A processor looks up each product's stock, as politely as pages are fetched.
func Example() {
	type Product struct {
		SKU   string `css:".sku"`
		Stock string
	}
	addStock := components.ProcessFunc(func(ctx context.Context, p Product) (Product, error) {
		resp, err := crawl.Fetch(ctx, &components.Request{URL: "/stock/" + p.SKU})
		if err != nil {
			return p, err
		}
		if resp.StatusCode != http.StatusOK {
			crawl.Warn(ctx, "no stock figure for "+crawl.Page(ctx).URL)
			return p, nil
		}
		p.Stock = resp.Text()
		return p, nil
	})

	site := componenttest.NewSender().
		On("https://shop.test/tea", componenttest.Page(`<li><b class=sku>t1</b><li><b class=sku>t2</b>`)).
		On("https://shop.test/stock/t1", componenttest.Page("12"))
	c, _ := factory.New(site, parser.Struct[Product](&parser.Options{Each: "li"}), addStock, nil).Pool(nil)
	products, report, err := c.Run(context.Background(), seeds.URLs("https://shop.test/tea"))
	fmt.Println(products, report.Warnings, err)
	// Output: [{t1 12} {t2 }] [no stock figure for https://shop.test/tea] <nil>
}
