// Login signs in through a form with a CSRF token, and turns the pages of a
// list by POST. The session expires midway, and is renewed.
package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
)

type Order struct {
	ID    string  `css:".id"`
	Total float64 `css:".total"`
}

var rows = parser.Struct[Order](&parser.Options{Each: "tr.order"})

// ordersAndNext reads a page's orders, and presses its Next button if it has one.
func ordersAndNext(ctx context.Context, resp *components.Response) (components.Parsed[Order], error) {
	parsed, err := rows.Parse(ctx, resp)
	if next, none := parser.Form(resp, "form#next", nil); none == nil {
		parsed.Follow = append(parsed.Follow, next)
	}
	return parsed, err
}

func main() { shop.Run(scrape) }

func scrape(ctx context.Context, site string) error {
	login := sender.FormLogin(site+"/login", "", url.Values{"username": {shop.Username}, "password": {shop.Password}})
	f := factory.New(sender.Session(sender.HTTP(nil), login, nil), components.ParseFunc(ordersAndNext), processor.Identity[Order](), nil)
	c, err := f.Pool(nil)
	if err != nil {
		return err
	}
	orders, report, err := c.Run(ctx, seeds.URLs(site+"/members/orders"))
	fmt.Println(len(orders), "orders on", report.Done, "pages")
	return err
}
