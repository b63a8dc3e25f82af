package metrics_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/factory/metrics"
)

func scrape(m *metrics.Metrics) string {
	w := httptest.NewRecorder()
	m.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func TestACrawlIsCounted(t *testing.T) {
	send := components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		status := map[string]int{"https://shop.test/": 200, "https://shop.test/locked": 403}[req.URL]
		if status == 0 {
			status = 404
		}
		return &components.Response{StatusCode: status, Body: []byte("12345")}, nil
	})
	parse := components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[string], error) {
		links := []*components.Request{{URL: "/locked"}, {URL: "/gone"}, {URL: "https://other.test/"}}
		return components.Parsed[string]{Items: []string{"a", "b"}, Follow: links}, nil
	})
	m := metrics.New()
	c, err := factory.New(send, parse, processor.Identity[string](), nil).Pool(&trawl.Options{Observer: m.Observe, Delay: trawl.None})
	require.NoError(t, err)
	_, _, err = c.Run(t.Context(), seeds.URLs("https://shop.test/"))
	require.ErrorIs(t, err, trawl.ErrPagesFailed)

	text := scrape(m)
	assert.Subset(t, strings.Split(text, "\n"), []string{
		`trawl_pages_total{outcome="done",reason=""} 1`,
		`trawl_pages_total{outcome="broken link",reason=""} 1`,
		`trawl_pages_total{outcome="failed",reason="HTTP 403"} 1`,
		`trawl_pages_total{outcome="skipped",reason="out of scope"} 1`,
		`trawl_responses_total{class="4xx"} 2`,
		`trawl_failures_total{stage="send"} 1`,
		`trawl_items_total 2`,
		`trawl_response_bytes_total 15`,
		`trawl_page_duration_seconds_count 3`,
		`trawl_job_pages{state="queued"} 0`,
		`trawl_job_items 2`,
	})
	assert.NotContains(t, text, "shop.test")
}

func TestReasonsAreBounded(t *testing.T) {
	m := metrics.New()
	for status := range 500 {
		m.Observe(trawl.Event{Outcome: trawl.Failed, Reason: fmt.Sprint("HTTP ", status)})
	}
	text := scrape(m)
	assert.Equal(t, 64, strings.Count(text, "trawl_pages_total{"))
	assert.Contains(t, text, `trawl_pages_total{outcome="failed",reason="other"} 437`)
}
