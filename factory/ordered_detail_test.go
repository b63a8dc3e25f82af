package factory_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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

// slowestFirst is a shop of three listings, whose earlier products answer later.
// Every fourth product has moved, and number 5 is gone.
func slowestFirst(_ context.Context, req *components.Request) (*components.Response, error) {
	u, _ := url.Parse(req.URL)
	kind, number, _ := strings.Cut(u.Path[1:], "/")
	n, _ := strconv.Atoi(number)
	resp := componenttest.Response(req.URL, "<h1>"+number+"</h1>")
	switch {
	case kind == "list":
		for i := range 10 {
			resp.Body = fmt.Appendf(resp.Body, `<li><a href="/p/%d"></a></li>`, 10*n+i)
		}
		resp.Body = fmt.Appendf(resp.Body, `<a rel=next href="/list/%d"></a>`, min(n+1, 2))
		return resp, nil
	case kind == "p" && n%4 == 0:
		resp.StatusCode, resp.Header = http.StatusFound, http.Header{"Location": {"/moved/" + number}}
	case n == 5:
		resp.StatusCode = http.StatusNotFound
	}
	time.Sleep(time.Duration(30-n) * time.Second / 10)
	return resp, nil
}

func TestAnExecutorKeepsTheOrderOfAListing(t *testing.T) {
	type product struct {
		N int `css:"h1"`
	}
	var want []product
	for n := range 30 {
		if n != 5 {
			want = append(want, product{n})
		}
	}
	for _, maxDepth := range []int{0, 9} {
		synctest.Test(t, func(t *testing.T) {
			p := parser.Struct[product](&parser.Options{Each: "li", Detail: "a", Follow: "auto"})
			c, err := factory.New(components.SendFunc(slowestFirst), p, processor.Identity[product](), nil).
				Executor(&trawl.Options{IgnoreRobots: true, MaxDepth: maxDepth})
			require.NoError(t, err)
			items, _, err := c.Run(t.Context(), seeds.URLs("http://shop.test/list/0"))
			require.ErrorIs(t, err, trawl.ErrPagesFailed)
			assert.Equal(t, want, items)
		})
	}
}
