package pipeline_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/web/weburl"
	"github.com/trawl/trawl/retry"
)

// openPermit never waits, and records what it is asked for.
type openPermit struct {
	acquired   []string
	crawlDelay time.Duration
}

func (p *openPermit) Acquire(_ context.Context, _ string, req *components.Request) error {
	p.acquired = append(p.acquired, req.URL)
	return nil
}

func (p *openPermit) RobotsRead(_ string, delay time.Duration) { p.crawlDelay = delay }
func (*openPermit) Release(*components.Response, error)        {}
func (*openPermit) Denied(string, error, func(string) bool)    {}
func (*openPermit) Idle()                                      {}
func (*openPermit) Unanswered(string, error, func() error)     {}

// run takes a link to https://shop.test/a through a pipeline. Its parser gives
// the title as the one item, follows every link, and returns parseErr.
func run(t *testing.T, site *componenttest.Sender, parseErr error) (*store.Result, *openPermit) {
	route := pipeline.Route{
		Sender: &pipeline.Sender{HTTP: retry.Wrap(site, retry.Constant(2, 0))}, Accepts: func(int) bool { return false },
		Parse: func(_ context.Context, resp *components.Response) (pipeline.Parsed, error) {
			parsed := pipeline.Parsed{Items: 1, Process: func(_ context.Context, _ int, keep func(any, error)) { keep(resp.Title(), nil) }}
			links, err := resp.Links()
			for _, link := range links {
				parsed.Follow = append(parsed.Follow, resp.Follow(link.URL))
			}
			return parsed, errors.Join(err, parseErr)
		},
	}
	scope, err := pipeline.ParseScope("host", func(weburl.URL) bool { return false })
	require.NoError(t, err)
	permit := &openPermit{}
	p := &pipeline.Pipeline{
		Inspector: new(suspect.Inspector),
		Config: &pipeline.Config{
			Wiring: pipeline.Wiring{Route: func(string, weburl.URL) (pipeline.Route, error) { return route, nil }},
			Rules:  pipeline.Rules{Scope: scope, MaxDepth: -1, MaxDirectory: -1},
			Encode: func(value any) (store.Item, error) { return store.Item{Value: value}, nil },
		},
		Robots: new(pipeline.RobotsCache), Crawl: crawl.NoEngine{},
		Known: func(key string, skipped bool) bool { return !skipped && key == "https://shop.test/known" },
	}
	task := &store.Task{Home: "https://shop.test/", Request: components.Request{Method: http.MethodGet, URL: "https://shop.test/a", Depth: 1}}
	return p.Run(t.Context(), task, permit), permit
}

func TestAPageGivesItsItemsAndLinks(t *testing.T) {
	site := componenttest.NewSender().
		On("https://shop.test/robots.txt", componenttest.Page("User-agent: *\nCrawl-delay: 2")).
		On("https://shop.test/a", componenttest.Status(503),
			componenttest.Page(`<title>A</title><a href=b></a><a href=known></a><a href=//other.test/></a>`))
	result, permit := run(t, site, nil)

	assert.Equal(t, store.Done, result.Outcome)
	assert.Equal(t, []store.Item{{Value: "A"}}, result.Items)
	assert.Equal(t, 2, result.Attempts)
	assert.Equal(t, 1, result.SeenLinks)
	require.Len(t, result.Next, 2)
	assert.Equal(t, []string{"", crawl.SkipScope}, []string{result.Next[0].Skip, result.Next[1].Skip})
	assert.Equal(t, 2, result.Next[0].Request.Depth)
	assert.Equal(t, site.URLs(), permit.acquired, "every exchange has a slot")
	assert.Equal(t, 2*time.Second, permit.crawlDelay)
}

func TestOutcomes(t *testing.T) {
	page := componenttest.Page("<title>A</title>")
	for name, c := range map[string]struct {
		robots   string
		answer   componenttest.Answer
		parseErr error
		outcome  store.Outcome
		reason   string
	}{
		"missing":            {answer: componenttest.Status(404), outcome: store.Broken},
		"refused":            {answer: componenttest.Status(403), outcome: store.Failed, reason: "HTTP 403"},
		"redirected":         {answer: componenttest.Redirect("/b"), outcome: store.Redirected},
		"forbidden":          {robots: "User-agent: *\nDisallow: /", answer: page, outcome: store.Skipped, reason: crawl.SkipRobots},
		"unreadable":         {answer: page, parseErr: errors.New("no"), outcome: store.Failed, reason: "parse error"},
		"skipped by parser":  {answer: page, parseErr: crawl.Skip("sold out"), outcome: store.Skipped, reason: "sold out"},
		"failed with reason": {answer: page, parseErr: crawl.Fail("paywall", errors.New("no")), outcome: store.Failed, reason: "paywall"},
	} {
		t.Run(name, func(t *testing.T) {
			site := componenttest.NewSender().On("https://shop.test/robots.txt", componenttest.Page(c.robots)).On("https://shop.test/a", c.answer)
			result, _ := run(t, site, c.parseErr)
			assert.Equal(t, c.outcome, result.Outcome)
			assert.Equal(t, c.reason, result.Reason)
			assert.Empty(t, result.Items)
		})
	}
}
