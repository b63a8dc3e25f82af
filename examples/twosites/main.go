// Twosites reads a shop's pages and a supplier's API, each into a type of its
// own, and writes both to one output.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence"
)

// An Offer is what is kept, and what the shop's pages are parsed into.
type Offer struct {
	Name  string  `json:"name" css:"h1"`
	Price float64 `json:"price" css:".price"`
}

// A Crate is what the supplier sells: a dozen at once.
type Crate struct {
	Name      string  `path:"data.1.1"`
	UnitPrice float64 `path:"data.1.3"`
}

func crateToOffer(_ context.Context, c Crate) (Offer, error) {
	return Offer{Name: "12 × " + c.Name, Price: 12 * c.UnitPrice}, nil
}

func main() {
	shop.Run(func(_ context.Context, shopURL string) error {
		shop.Run(func(ctx context.Context, supplierURL string) error { return scrape(ctx, shopURL, supplierURL) })
		return nil
	})
}

func scrape(ctx context.Context, shopURL, supplierURL string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Struct[Offer](nil),
		processor.Identity[Offer](),
		persistence.Writer[Offer](os.Stdout, persistence.AsCSV(nil)),
	)
	supplier := factory.Host(strings.TrimPrefix(supplierURL, "http://"))
	f.Add(factory.Route(supplier, nil, parser.Struct[Crate](nil), components.ProcessFunc(crateToOffer)))
	c, err := f.Executor(nil)
	if err != nil {
		return err
	}
	_, err = c.RunAndSave(ctx, seeds.URLs(shopURL+"/product/sage-kettle", supplierURL+"/api/stock?date=2025-01-31"))
	return err
}
