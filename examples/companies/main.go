// Companies reads a table of company domains, some of them dead, and writes one
// CSV for each site, with every page's title, date, text and term counts.
package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence"
)

type Page struct {
	Company  string     `json:"company" extract:"var:Company"`
	URL      string     `json:"url" extract:"url"`
	Title    string     `json:"title" extract:"title"`
	Date     *time.Time `json:"date" extract:"date"`
	Shipping int        `json:"shipping" extract:"count=shipping"`
	Text     string     `json:"text" extract:"text"`
}

func main() {
	shop.Run(func(ctx context.Context, url string) error {
		gone, stop, err := shop.Start("")
		if err != nil {
			return err
		}
		stop()
		return scrape(ctx, "Our customers\n\nCompany;Website\nHarbour Lane;"+url+"\nGone Ltd;"+gone+"\n")
	})
}

func scrape(ctx context.Context, table string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Links(parser.Struct[Page](&parser.Options{Extract: content.Fields()}), nil),
		processor.Identity[Page](),
		persistence.Files[Page]("out/{site}.csv", persistence.AsCSV(nil), nil),
	)
	c, err := f.Pool(&trawl.Options{MaxPagesPerSite: 200, Delay: trawl.None}) // the sites are our own
	if err != nil {
		return err
	}
	report, err := c.RunAndSave(ctx, seeds.Reader("customers", strings.NewReader(table), &seeds.FileOptions{Keep: []string{"Company"}}))
	if errors.Is(err, trawl.ErrPagesFailed) { // the other sites are written all the same
		fmt.Println(report, report.FailedBy)
		return nil
	}
	return err
}
