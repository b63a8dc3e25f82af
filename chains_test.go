package trawl_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	running "github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

// chained reads a listing of six products, each of which is complete two pages after its own.
func chained(ctx context.Context, resp *components.Response, finish bool) (out components.Parsed[string], _ error) {
	switch steps := strings.Count(resp.URL, "/more"); {
	case resp.Request.Depth == 0:
		for _, href := range numbered("/product/%d", 6) {
			req := resp.Follow(href).WithState("", href)
			req.Detail = true
			out.Follow = append(out.Follow, req)
		}
	case steps < 2:
		if finish {
			running.Finish(ctx)
		}
		out.Follow = append(out.Follow, resp.Follow(resp.URL+"/more").WithState("", "half-built"))
	default:
		out.Items = []string{resp.URL}
	}
	return out, nil
}

func TestItemsThatSpanPagesSurviveFinishAndIncrementalLimits(t *testing.T) {
	out, path := new(persistence.Memory[string]), filepath.Join(t.TempDir(), "job")
	night := func(opts trawl.Options, finish bool) []string {
		parse := components.ParseFunc(func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
			return chained(ctx, resp, finish)
		})
		opts.Delay = trawl.None
		c := build(t, factory.New(everywhere(), parse, processor.Identity[string](), out), "simple", &opts)
		_, err := c.RunAndSave(t.Context(), seeds.URLs("https://a.test/"))
		require.NoError(t, err)
		return out.Items()
	}
	assert.Len(t, night(trawl.Options{}, true), 6)
	assert.Len(t, night(trawl.Options{Incremental: true, Store: sqlite.New(path), MaxItems: 2}, false), 2)
	assert.Len(t, night(trawl.Options{Incremental: true, Store: sqlite.New(path)}, false), 4)
}

func TestAnOptionalFieldMakesNoKnownItemNew(t *testing.T) {
	type before struct{ URL string }
	type after struct {
		URL  string
		Note *string
	}
	opts, start := &trawl.Options{Incremental: true, Store: sqlite.New(filepath.Join(t.TempDir(), "job"))}, seeds.URLs("https://a.test/")
	toBefore := components.ProcessFunc(func(_ context.Context, url string) (before, error) { return before{url}, nil })
	_, err := build(t, factory.New(everywhere(), components.ParseFunc(urlAndLinks), toBefore, new(persistence.Memory[before])), "pool", opts).RunAndSave(t.Context(), start)
	require.NoError(t, err)
	toAfter := components.ProcessFunc(func(_ context.Context, url string) (after, error) { return after{URL: url}, nil })
	report, err := build(t, factory.New(everywhere(), components.ParseFunc(urlAndLinks), toAfter, new(persistence.Memory[after])), "pool", opts).RunAndSave(t.Context(), start)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{report.Items, report.Known})
}

func TestAKeyThatARedirectRepeatsStaysOutOfThePagesURL(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/new?"+r.URL.RawQuery, http.StatusFound)
			return
		}
		fmt.Fprint(w, "<title>new</title>")
	}))
	defer s.Close()
	keyed := sender.Wrap(sender.HTTP(nil), func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error) {
		req.URL += "&api_key=SECRET"
		return next.Send(ctx, req)
	})
	items, _, err := crawl(t, keyed, &trawl.Options{IgnoreRobots: true}, s.URL+"/old?id=1")
	require.NoError(t, err)
	assert.Equal(t, []string{s.URL + "/new?id=1"}, items)
}
