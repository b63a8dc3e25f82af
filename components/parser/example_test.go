package parser_test

import (
	"context"
	"fmt"
	"log"
	"net/url"

	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
)

func ExampleStruct() {
	type Book struct {
		Title string   `css:"h3" required:"true"`
		Price float64  `xpath:".//p[@class='price']"`
		Stock *int     `css:".stock" regexp:"(\\d+) left"`
		Tags  []string `css:".tag"`
		Page  string   `extract:"url"`
	}
	books := parser.Struct[Book](&parser.Options{Each: "article", Follow: "a.next"})

	resp := componenttest.Response("https://books.example/", `
		<article><h3>Tides</h3><p class=price>£1,204.50</p><i class=tag>sea</i></article>
		<a class=next href="?page=2">Next</a>`)
	parsed, err := books.Parse(context.Background(), resp)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parsed.Items, parsed.Follow[0].URL)
	// Output: [{Tides 1204.5 <nil> [sea] https://books.example/}] https://books.example/?page=2
}

func ExampleFields() {
	prices := parser.Fields([]parser.Field{
		{Name: "name", Selector: "column:Name"},
		{Name: "price", Selector: "column:Price", Type: "float", Decimal: ','},
	}, nil)

	resp := componenttest.Response("https://shop.example/prices.csv", "Name;Price\nMug;1.204,50\n")
	parsed, err := prices.Parse(context.Background(), resp)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parsed.Items[0].Get("name"), parsed.Items[0].Get("price"))
	// Output: Mug 1204.5
}

func ExampleForm() {
	resp := componenttest.Response("https://shop.example/", `
		<form method=post action=/search><input type=hidden name=token value=t1><input name=q></form>`)

	req, err := parser.Form(resp, "", url.Values{"q": {"green tea"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(req.Method, req.URL, string(req.Body))
	// Output: POST https://shop.example/search token=t1&q=green+tea
}
