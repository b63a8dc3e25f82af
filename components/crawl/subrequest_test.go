package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

// A partsSender asks for a page's parts, all at once, as a browser would.
type partsSender struct {
	site  components.HTTPSender
	parts []string
}

func (partsSender) Renders() bool { return true }

func (s partsSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	resp, err := s.site.Send(ctx, req)
	if err != nil || strings.HasSuffix(req.URL, "/robots.txt") {
		return resp, err
	}
	var all sync.WaitGroup
	outcomes := make([]string, len(s.parts))
	for i, part := range s.parts {
		all.Go(func() {
			_, err := crawl.Subrequest(ctx, s.site, &components.Request{URL: part, Seed: req.Seed})
			outcomes[i] = fmt.Sprint(err)
		})
	}
	all.Wait()
	resp.Body = []byte(strings.Join(outcomes, ", "))
	return resp, nil
}

func crawlBodies(t *testing.T, s components.HTTPSender, opts *trawl.Options, urls ...string) []string {
	bodies := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{resp.URL + " " + resp.Text()}}, nil
	})
	c, err := factory.New(s, bodies, processor.Identity[string](), nil).Pool(opts)
	require.NoError(t, err)
	items, _, err := c.Run(t.Context(), seeds.URLs(urls...))
	require.NoError(t, err)
	return items
}

func TestSubrequestsShareTheHostsOneSlotAndHeedRobots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight atomic.Int32
		var starts []time.Time
		site := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
			if strings.HasSuffix(req.URL, "/robots.txt") {
				return &components.Response{StatusCode: http.StatusOK, Body: []byte("User-agent: *\nCrawl-delay: 1\nDisallow: /private")}, nil
			}
			assert.EqualValues(t, 1, inFlight.Add(1))
			defer inFlight.Add(-1)
			assert.NotContains(t, req.URL, "private")
			starts = append(starts, time.Now())
			time.Sleep(1500 * time.Millisecond * time.Duration(len(starts)%2))
			return &components.Response{StatusCode: http.StatusOK}, nil
		})
		s := partsSender{site, []string{"http://a.test/a.js", "http://a.test/private", "http://a.test/data"}}
		items := crawlBodies(t, s, &trawl.Options{PerHost: 1, Concurrency: 1}, "http://a.test/1", "http://a.test/2", "http://a.test/3")
		require.Len(t, items, 3)
		assert.Contains(t, items, "http://a.test/1 <nil>, forbidden by robots.txt, <nil>")
		require.Len(t, starts, 9)
		for i := range starts[1:] {
			assert.GreaterOrEqual(t, starts[i+1].Sub(starts[i]), time.Second)
		}
	})
}

func TestSubrequestsWaitNeitherForAHeldOneNorForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held sync.WaitGroup // each answer waits until both have been asked for
		held.Add(2)
		site := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
			switch req.URL {
			case "http://a.test/held":
				held.Done()
				held.Wait()
			case "http://cdn.test/busy":
				return &components.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"86400"}}}, nil
			}
			return &components.Response{StatusCode: http.StatusOK}, nil
		})
		began := time.Now()
		s := partsSender{site, []string{"http://a.test/held", "http://a.test/held", "http://cdn.test/busy", "http://cdn.test/busy"}}
		assert.Len(t, crawlBodies(t, s, &trawl.Options{PerHost: 1}, "http://a.test/"), 1)
		assert.Less(t, time.Since(began), time.Minute)
	})
}

func TestHashRoutesArePagesOnlyForASenderThatRenders(t *testing.T) {
	site := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		if strings.Contains(req.URL, "/old") {
			return &components.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {"/"}}}, nil
		}
		return &components.Response{StatusCode: http.StatusOK}, nil
	})
	opts := &trawl.Options{Delay: trawl.None}
	urls := []string{"http://a.test/#/a", "http://a.test/#!b", "http://a.test/#/a", "http://a.test/#top", "http://a.test/#/", "http://a.test/old#/c"}
	assert.ElementsMatch(t, []string{"http://a.test/#/a ", "http://a.test/#!b ", "http://a.test/ ", "http://a.test/#/c "},
		crawlBodies(t, partsSender{site: site}, opts, urls...))
	assert.Equal(t, []string{"http://a.test/ "}, crawlBodies(t, site, opts, urls...))
}
