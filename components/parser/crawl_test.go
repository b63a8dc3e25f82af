package parser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
)

func TestACrawlYieldsEachListedItemOnce(t *testing.T) {
	pages := map[string]string{
		"/":    `<li><a href=/old>red</a><li><a href=/mug>blue</a><li>sample</li><p><a rel=next href=/2>more</a>`,
		"/2":   `<li><a href=/mug>blue</a><li><a href=/pot>pot</a>`,
		"/mug": `<b>$4</b><li><a href=/pot>related</a>`,
		"/pot": `<b>$9</b>`,
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/mug", http.StatusMovedPermanently)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	defer site.Close()

	type Product struct {
		Name  string `xpath:"."`
		Price *int   `css:"b"`
	}
	p := parser.Struct[Product](&parser.Options{Each: "li", Detail: "a", Follow: "[rel=next]"})
	c, err := factory.New(sender.HTTP(nil), p, processor.Identity[Product](), nil).Pool(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	items, _, err := c.Run(t.Context(), seeds.URLs(site.URL))
	require.NoError(t, err)
	assert.ElementsMatch(t, []Product{{"red", new(4)}, {"blue", new(4)}, {"sample", nil}, {"pot", new(9)}}, items)
}
