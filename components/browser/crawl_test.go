package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

func TestAPagesRequestsArePacedAndHeedRobots(t *testing.T) {
	t.Parallel()
	const delay = 300 * time.Millisecond
	s := newSite(t, map[string]string{
		"/robots.txt": "User-agent: *\nCrawl-delay: 0.3\nDisallow: /private",
		"/{$}":        drawing(`show(location.hash + await Promise.all(["/part?1", "/private", "/part?2", "/part?3"].map(url => get(url))))`),
	})
	var inFlight atomic.Int32
	s.HandleFunc("/part", func(w http.ResponseWriter, r *http.Request) {
		assert.EqualValues(t, 1, inFlight.Add(1))
		defer inFlight.Add(-1)
		fmt.Fprint(w, r.URL.RawQuery)
	})
	paragraphs := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: texts(resp, "p")}, nil
	})
	r := newRig(t, viaProxy(t, s), browser.Options{})
	c, err := factory.New(r.Sender, paragraphs, processor.Identity[string](), nil).Pool(&trawl.Options{PerHost: 1, Concurrency: 1})
	require.NoError(t, err)

	began := time.Now()
	items, report, err := c.Run(t.Context(), seeds.URLs(shopURL+"/#/a", shopURL+"/#/b"))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"#/a1,failed,2,3", "#/b1,failed,2,3"}, items)
	assert.GreaterOrEqual(t, time.Since(began), 7*delay)
	assert.Zero(t, s.count("/private"))
	assert.Contains(t, fmt.Sprint(report.Warnings), "forbids a script or data")
}
