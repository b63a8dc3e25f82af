// Service crawls the pages that it is asked for, for as long as it runs. Here
// the requests come from a goroutine; in a real service, from handlers or a queue.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

type Product struct {
	Name  string  `css:"h1"`
	Price float64 `css:".price"`
}

func main() { shop.Run(ask) }

// ask requests three prices, each when the last has come, and ends the service.
func ask(ctx context.Context, site string) error {
	folder, err := os.MkdirTemp("", "service")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	names := []string{"sage-kettle", "clay-watering-can", "sage-kettle"}
	requests, products := make(chan *components.Request), make(chan Product, len(names))
	go func() {
		defer close(requests)
		for _, name := range names {
			requests <- &components.Request{URL: site + "/product/" + name, Again: true}
			p := <-products
			fmt.Println(p.Name, p.Price)
		}
	}()
	return serve(ctx, requests, products, filepath.Join(folder, "prices.trawl"))
}

func serve(ctx context.Context, requests <-chan *components.Request, products chan<- Product, store string) error {
	deliver := components.PersistFunc(func(_ context.Context, batch []Product) error {
		for _, p := range batch {
			products <- p
		}
		return nil
	})
	f := factory.New(sender.HTTP(nil), parser.Struct[Product](nil), processor.Identity[Product](), deliver)
	c, err := f.Pool(&trawl.Options{Store: sqlite.New(store), Drain: 10 * time.Second})
	if err != nil {
		return err
	}
	report, err := c.RunAndSave(ctx, seeds.Channel(requests))
	fmt.Println(report.Done, "pages done")
	return err
}
