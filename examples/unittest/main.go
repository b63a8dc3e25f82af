// Unittest has one component of each kind. Its point is main_test.go, which
// tests each of them alone, with no crawler and no network.
package main

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/retry"
)

type Product struct {
	Name  string  `css:"h3"`
	Price float64 `css:".price"`
}

func newSender(inner components.HTTPSender) components.HTTPSender {
	return retry.Wrap(inner, retry.Constant(2, 0))
}

func newParser() components.ResponseParser[Product] {
	return parser.Struct[Product](&parser.Options{Each: "article"})
}

// bargain keeps the names of cheap products.
func bargain(_ context.Context, p Product) (string, error) {
	if p.Price >= 13 {
		return "", components.ErrDrop
	}
	return p.Name, nil
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, url string) error {
	var names persistence.Memory[string]
	c, err := factory.New(newSender(sender.HTTP(nil)), newParser(), components.ProcessFunc(bargain), &names).Pool(nil)
	if err != nil {
		return err
	}
	_, err = c.RunAndSave(ctx, seeds.URLs(url))
	fmt.Printf("%q\n", names.Items())
	return err
}
