// Books scrapes a paginated listing into books.csv.
package main

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence"
)

func main() { shop.Run(scrape) }

type Book struct {
	Title string  `json:"title" css:"h3 a::attr(title)"`
	Price float64 `json:"price" xpath:".//p[@class='price']"`
}

func scrape(ctx context.Context, url string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Struct[Book](&parser.Options{Each: "article", Follow: "li.next a"}),
		processor.Identity[Book](),
		persistence.CSV[Book]("books.csv"),
	)
	c, err := f.Pool(nil)
	if err != nil {
		return err // a bad selector or path is reported here, before any request
	}
	report, err := c.RunAndSave(ctx, seeds.URLs(url))
	fmt.Println(report)
	return err
}
