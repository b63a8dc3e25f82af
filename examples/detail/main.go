// Detail goes from a listing to each product's page, and merges the two.
package main

import (
	"context"
	"fmt"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

// A Product takes each field from the listing if it is there, and otherwise
// from the product's own page.
type Product struct {
	Name   string  `css:"h3"`
	Price  float64 `css:".price"`
	Stock  int     `css:".stock"`
	Rating float64 `css:".rating"`
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, url string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Struct[Product](&parser.Options{Each: "article", Detail: "h3 a", Follow: "li.next a"}),
		processor.Identity[Product](),
		nil,
	)
	c, err := f.Simple(&trawl.Options{Delay: trawl.None}) // the shop is our own
	if err != nil {
		return err
	}
	products, _, err := c.Run(ctx, seeds.URLs(url+"/category/kitchen"))
	if err != nil {
		return err
	}
	fmt.Printf("%d products, the first %+v\n", len(products), products[0])
	return nil
}
