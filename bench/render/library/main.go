// Library does the rendering job as a program would with trawl.
package main

import (
	"context"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/bench/spec"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

type product struct {
	URL   string `json:"url" extract:"url"`
	Name  string `json:"name" css:"h3"`
	Price string `json:"price" css:"p.price"`
}

func main() {
	job := spec.Load()
	crawler, err := factory.New(
		browser.Render(sender.HTTP(nil), nil),
		parser.Struct[product](&parser.Options{Each: job.Each.CSS}),
		processor.Identity[product](),
		persistence.CSV[product](spec.OutputFile),
	).Pool(&trawl.Options{Delay: trawl.None, PerHost: spec.Parallel})
	spec.Must(err)
	_, err = crawler.RunAndSave(context.Background(), seeds.URLs(job.Seeds...))
	spec.Must(err)
}
