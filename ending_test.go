package trawl_test

import (
	"context"
	"iter"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
)

func TestACancelWhileWaitingForSeedsIsNotTheirEnd(t *testing.T) {
	for _, kind := range kinds {
		for _, urls := range [][]string{nil, {"http://s.test/"}} {
			for _, after := range []time.Duration{50 * time.Millisecond, 1500 * time.Millisecond} {
				synctest.Test(t, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), after)
					defer cancel()
					_, report, err := build(t, wire(everywhere()), kind, fast()).Run(ctx, func(ctx context.Context) iter.Seq2[*components.Request, error] {
						return func(yield func(*components.Request, error) bool) {
							for _, url := range urls {
								yield(&components.Request{URL: url}, nil)
							}
							<-ctx.Done()
						}
					})
					require.ErrorIs(t, err, context.DeadlineExceeded, kind)
					assert.False(t, report.Good, kind)
				})
			}
		}
	}
}

func TestADetailPageThatIsMediaIsAFailure(t *testing.T) {
	for _, link := range []string{"/sheet.pdf", "/moved", "/typed"} {
		w := site(map[string]*components.Response{
			"http://s.test/": page(), "http://s.test/moved": moved("/sheet.pdf"), "http://s.test/typed": status(200, "Content-Type", "application/pdf"),
		})
		f := wireWith(w, func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
			detail := resp.Follow(link)
			detail.Expect = components.TextContent
			return components.Parsed[string]{Follow: []*components.Request{detail}}, detail.SetPayload("half an item")
		})
		_, _, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs("http://s.test/"))
		require.ErrorIs(t, err, trawl.ErrPagesFailed, link)
		assert.ErrorContains(t, err, "completes the item", link)
	}
}
