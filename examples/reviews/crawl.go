package main

import (
	"context"
	"errors"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/factory"
)

type product struct {
	Category, Name string
	Reviews        []string
}

type parsed = components.Parsed[product]

func wire(web components.HTTPSender, out components.Persister[row]) *factory.Factory[row] {
	f := factory.New(web, components.ParseFunc(home), toRows, out)
	f.Add(factory.Route(factory.Label("listing"), nil, components.ParseState(listing, nil), toRows))
	f.Add(factory.Route(factory.Label("product"), nil, components.ParseState(detail, nil), toRows))
	f.Add(factory.Route(factory.Label("reviews"), nil, components.ParseState(reviews, keep), toRows))
	return f
}

func home(_ context.Context, resp *components.Response) (parsed, error) {
	categories, err := parser.Follow(resp, "nav a", "listing", product{})
	return parsed{Follow: categories}, err
}

func listing(_ context.Context, resp *components.Response, p product) (parsed, error) {
	p.Category = resp.Title()
	products, err1 := parser.Follow(resp, "li a", "product", p)
	next, err2 := parser.Follow(resp, "a.next", "listing", p)
	return parsed{Follow: append(products, next...)}, errors.Join(err1, err2)
}

func detail(ctx context.Context, resp *components.Response, p product) (parsed, error) {
	name, err1 := parser.Texts(resp, "h1")
	p.Name = strings.Join(name, " ")
	out, err2 := reviews(ctx, resp, p)
	return out, errors.Join(err1, err2)
}

func reviews(_ context.Context, resp *components.Response, p product) (parsed, error) {
	more, err1 := parser.Texts(resp, ".review")
	p.Reviews = append(p.Reviews, more...)
	next, err2 := parser.Follow(resp, "a.reviews", "reviews", p)
	if len(next) == 0 {
		return parsed{Items: []product{p}}, errors.Join(err1, err2)
	}
	return parsed{Follow: next}, errors.Join(err1, err2)
}

// keep gives a product with the reviews that it has, when a page of them fails.
func keep(_ context.Context, p product, _ error) (parsed, error) {
	return parsed{Items: []product{p}}, nil
}
