package componenttest_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/retry"
)

type Tea struct {
	Name  string  `json:"name" css:"h1"`
	Price float64 `json:"price" css:".price"`
}

// A parser is tested on a response made from a string.
func ExampleResponse() {
	page := componenttest.Response("https://shop.test/tea", `<h1>Sencha</h1><p class="price">€4.50</p>`)
	parsed, err := parser.Struct[Tea](nil).Parse(context.Background(), page)
	fmt.Println(parsed.Items, err)
	// Output: [{Sencha 4.5}] <nil>
}

// A sender that wraps another is tested on a scripted one.
func ExampleSender() {
	site := componenttest.NewSender().
		On("https://shop.test/tea", componenttest.Status(503), componenttest.Page("<h1>Sencha</h1>"))
	patient := retry.Wrap(site, retry.Constant(3, time.Millisecond))
	resp, err := patient.Send(context.Background(), &components.Request{URL: "https://shop.test/tea"})
	fmt.Println(resp.StatusCode, err, len(site.Requests()))
	// Output: 200 <nil> 2
}

// The files in testdata also pin the formats of fixtures and golden items.
func TestTea(t *testing.T) {
	t.Setenv("TRAWL_UPDATE", "") // there is no such shop to record
	site := componenttest.Replay(t, "testdata/fixtures", nil)
	page, err := site.Send(t.Context(), &components.Request{URL: "https://shop.test/tea"})
	require.NoError(t, err)
	parsed, err := parser.Struct[Tea](nil).Parse(t.Context(), page)
	require.NoError(t, err)
	componenttest.Golden(t, "testdata/tea.json", parsed.Items)
}
