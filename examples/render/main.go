// Render reads a page that a script draws, pressing its button for more until
// there is none. It needs Chromium, Chrome or Edge.
package main

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

type Deal struct {
	Name  string  `css:"h3"`
	Price float64 `css:".price"`
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, site string) error {
	f := factory.New(
		browser.Render(sender.HTTP(nil), &browser.Options{Click: "button#more"}),
		parser.Struct[Deal](&parser.Options{Each: "article.product"}),
		processor.Identity[Deal](),
		nil,
	)
	c, err := f.Pool(nil)
	if err != nil {
		return err
	}
	deals, _, err := c.Run(ctx, seeds.URLs(site+"/deals"))
	fmt.Println(len(deals), "deals")
	return err
}
