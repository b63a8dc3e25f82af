package componenttest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
)

// A processor that fetches and warns is tested in a fake crawl.
func ExampleCrawl() {
	stock := components.ProcessFunc(func(ctx context.Context, tea string) (string, error) {
		resp, err := crawl.Fetch(ctx, &components.Request{URL: "stock/" + tea})
		if err != nil {
			return "", err
		}
		if resp.Text() == "0" {
			crawl.Warn(ctx, tea+" is sold out")
		}
		return resp.Text(), nil
	})

	site := componenttest.NewSender().On("https://shop.test/stock/sencha", componenttest.JSON("0"))
	fake := componenttest.NewCrawl(site).SetPage(componenttest.Response("https://shop.test/", ""))
	left, err := stock.Process(fake.Context(context.Background()), "sencha")
	fmt.Println(left, err, fake.Warnings())
	// Output: 0 <nil> [sencha is sold out]
}

func TestAFakeCrawlFollowsRedirectsIntoASink(t *testing.T) {
	site := componenttest.NewSender().
		On("https://a.test/", componenttest.Redirect("https://b.test/file")).
		On("https://b.test/file", componenttest.Page("body")).
		On("https://a.test/loop", componenttest.Redirect("loop"))
	var got strings.Builder
	ctx := crawl.WithSink(componenttest.NewCrawl(site).Context(t.Context()), func(*components.Response) (io.Writer, error) { return &got, nil })

	resp, err := crawl.Fetch(ctx, &components.Request{
		Method: http.MethodPost, URL: "https://a.test/", Body: []byte("q"), Header: http.Header{"Authorization": {"secret"}},
	})
	require.NoError(t, err)
	assert.Equal(t, "body", got.String())
	assert.Empty(t, resp.Body)
	assert.Equal(t, &components.Request{Method: http.MethodGet, URL: "https://b.test/file", RedirectedFrom: "https://a.test/"}, resp.Request)

	_, err = crawl.Fetch(ctx, &components.Request{URL: "https://a.test/loop"})
	assert.ErrorContains(t, err, "20 redirects")
}

func TestAFakeCrawlRecordsWhatItIsTold(t *testing.T) {
	fake := componenttest.NewCrawl(nil)
	ctx := fake.Context(t.Context())
	assert.True(t, crawl.Running(ctx))
	for _, first := range []bool{true, false} {
		crawl.Warn(ctx, "once")
		crawl.Matched(ctx, "h1", first)
		crawl.Matched(ctx, "h2", false)
		crawl.Idle(ctx)
		crawl.Stop(ctx, fmt.Errorf("first: %t", first))
		assert.True(t, crawl.Unique(ctx, []string{"an owner that is not comparable"}, "twice"))
		crawl.Unique(ctx, first, "by two owners")
	}
	crawl.DownloadFailed(ctx, "https://a.test/a.png", io.EOF)
	require.NoError(t, crawl.WaitForHost(ctx, &components.Request{URL: "https://a.test/"}))
	_, err := crawl.Exchange(ctx, componenttest.NewSender(), &components.Request{URL: "https://b.test/"})
	require.NoError(t, err)

	assert.Equal(t, []string{"once"}, fake.Warnings())
	assert.Equal(t, map[string]bool{"h1": true, "h2": false}, fake.Matches())
	assert.Equal(t, 2, fake.Idles())
	assert.EqualError(t, fake.Err(), "first: true")
	assert.Equal(t, []string{"twice"}, fake.Duplicates())
	assert.Equal(t, map[string]error{"https://a.test/a.png": io.EOF}, fake.FailedDownloads())
	assert.Equal(t, []string{"https://a.test/", "https://b.test/"}, fake.Waits())
}
