// Stock reads a JSON API over a range of days, and turns its rows of strings,
// such as "1,234,567", into typed rows.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

// A Row is one element of the answer's "data".
type Row struct {
	Day    time.Time `path:"date" from:"page"`
	SKU    string    `path:"0"`
	Units  int64     `path:"2"`
	Price  float64   `path:"3"`
	Change *int64    `path:"4" null:"--"`
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, url string) error {
	f := factory.New(
		sender.HTTP(nil),
		parser.Struct[Row](&parser.Options{Each: "path:data", Decimal: '.'}),
		processor.Filter(func(r Row) bool { return r.SKU == "HL-0104" }),
		nil,
	)
	c, err := f.Executor(nil) // the rows come in the order of the days
	if err != nil {
		return err
	}
	first := time.Date(2025, time.January, 30, 0, 0, 0, 0, time.UTC)
	days := seeds.Template(url+"/api/stock?date={day}", seeds.Dates("day", first, first.AddDate(0, 0, 2), nil))
	for row, err := range c.Stream(ctx, days) {
		if err != nil {
			return err
		}
		fmt.Println(row.Day.Format(time.DateOnly), row.Units, row.Price)
	}
	return nil
}
