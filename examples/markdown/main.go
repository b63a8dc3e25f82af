// Markdown saves a site's help pages as Markdown files under docs/. It keeps a
// store, so it would resume after a crash.
package main

import (
	"context"
	"fmt"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence"
)

type Page struct {
	Markdown string `json:"markdown" extract:"markdown"`
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, url string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Links(parser.Struct[Page](&parser.Options{Extract: content.Fields()}), nil),
		processor.Identity[Page](),
		persistence.Files[Page]("docs/{path}.md", persistence.AsText("markdown"), nil),
	)
	c, err := f.Pool(&trawl.Options{Scope: "auto", Store: sqlite.New("docs.trawl"), Version: "1"})
	if err != nil {
		return err
	}
	report, err := c.RunAndSave(ctx, seeds.URLs(url+"/help/"))
	fmt.Println(report)
	return err
}
