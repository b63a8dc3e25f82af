package parser_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

func TestChildrenAreCarriedToAndGathered(t *testing.T) {
	site := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		return componenttest.Response(req.URL, map[string]string{
			"http://shop.test/":    `[{"id": 1, "day": "2025-01-31"}, {"id": 2, "day": "soon"}]`,
			"http://shop.test/p/1": `[{"id": "a"}, {"id": "b"}]`,
			"http://shop.test/p/2": `[{"id": "a"}]`,
			"http://shop.test/r/a": `[{"stars": 5}]`,
			"http://shop.test/r/b": `[]`,
		}[req.URL]), nil
	})
	list := &parser.Options{Each: "path:@this"}
	groups := parser.Children(fields(t, list, "id:int=path:id", "day:date=path:day::lenient"),
		[]parser.Child{{Name: "products", Link: "url:/p/{id}"}}, &parser.ChildOptions{Replace: true})
	products := parser.Children(parser.Carried(fields(t, list)),
		[]parser.Child{{Name: "reviews", Link: "url:/r/{id}", Gather: fields(t, list)}}, nil)

	same := processor.Identity[components.Record]()
	f := factory.New(site, groups, same, nil)
	f.Add(factory.Route(factory.Label("products"), nil, products, same))
	c, err := f.Pool(&trawl.Options{IgnoreRobots: true, Delay: trawl.None})
	require.NoError(t, err)
	items, report, err := c.Run(t.Context(), seeds.URLs("http://shop.test/"))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		`{"parent_id":1,"day":"2025-01-31","id":"a","reviews":[{"stars":5}]}`,
		`{"parent_id":1,"day":"2025-01-31","id":"b","reviews":[]}`,
		`{"parent_id":2,"day":null,"id":"a","reviews":[{"stars":5}]}`,
	}, strings.Fields(lines(t, items)))
	assert.Equal(t, map[string]int{"Values of day that did not convert": 1}, report.Counts)
}
