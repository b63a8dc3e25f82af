package trawl_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/retry"
)

// A tangle is three hosts whose pages link and redirect at random, a crawler's
// settings, and what a whole crawl must come to.
type tangle struct {
	pages map[string]*components.Response // those that can be reached
	seeds []string
	kind  string
	opts  trawl.Options

	items    []string
	requests int
}

func drawTangle(t *rapid.T) tangle {
	n := rapid.IntRange(1, 60).Draw(t, "pages")
	url := func(i int) string { return fmt.Sprintf("http://h%d.test/%d", i%3, i) }
	codes := rapid.SliceOfN(rapid.SampledFrom([]int{200, 200, 200, 404, 500, 302}), n, n).Draw(t, "statuses")
	links := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, n-1), 1, 5), n, n).Draw(t, "links")
	starts := rapid.IntRange(1, n).Draw(t, "seeds")
	g := tangle{
		pages: map[string]*components.Response{}, requests: starts, kind: rapid.SampledFrom(kinds).Draw(t, "crawler"),
		opts: trawl.Options{
			Scope: "any", Concurrency: rapid.IntRange(1, 20).Draw(t, "workers"), PerHost: rapid.IntRange(1, 5).Draw(t, "per host"),
			Delay: rapid.SampledFrom([]time.Duration{trawl.None, 0}).Draw(t, "delay"),
		},
	}
	var meet func(i int)
	meet = func(i int) {
		if g.pages[url(i)] != nil {
			return
		}
		g.pages[url(i)] = status(codes[i])
		switch codes[i] {
		case 302:
			g.pages[url(i)] = moved(url(links[i][0]))
			meet(links[i][0])
		case 200:
			var hrefs []string
			for _, j := range slices.Compact(slices.Sorted(slices.Values(links[i]))) {
				hrefs = append(hrefs, url(j))
				meet(j)
			}
			g.pages[url(i)], g.items, g.requests = page(hrefs...), append(g.items, url(i)), g.requests+len(hrefs)
		}
	}
	for i := range starts {
		g.seeds = append(g.seeds, url(i))
		meet(i)
	}
	return g
}

func TestEveryURLEndsInExactlyOneOutcome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawTangle(t)
		rapid.SyncTest(t, func(t *rapid.T) {
			w := site(g.pages)
			w.takes = 7 * time.Millisecond
			items, report, _ := build(t, wire(w), g.kind, &g.opts).Run(t.Context(), seeds.URLs(g.seeds...))
			assert.ElementsMatch(t, g.items, items)
			assert.Equal(t, g.requests, report.Done+report.Skipped+report.Broken+report.Failed)
			assert.Zero(t, report.Queued)
			assert.Len(t, w.counts, len(g.pages))
			for _, url := range g.items {
				assert.Equal(t, 1, w.counts[url], url)
			}
		})
	})
}

// A store on disk is too slow for rapid's hundred cases, so this takes fewer.
func TestCancelsAndLimitsNeitherLoseNorDoubleAnItem(t *testing.T) {
	for seed := range 24 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := rapid.Custom(drawTangle).Example(seed)
			opts, _ := stored(t)
			g.opts.Store, g.opts.Delay = opts.Store, trawl.None
			limit := 1 + seed/2
			switch seed % 4 {
			case 1:
				g.opts.MaxPages = limit
			case 2:
				g.opts.MaxPagesPerSite = limit
			case 3:
				g.opts.MaxDepth = 100 // cuts nothing off, but has depths wait for each other
			}
			rows := &table[string]{}
			f := factory.New(retry.Wrap(site(g.pages), retry.None()), components.ParseFunc(urlAndLinks), processor.Identity[string](), rows)
			report, fetched := resumeUntilDone(t, f, g, 5+seed)

			assert.Zero(t, report.Queued)
			assert.Len(t, rows.rows, report.Done)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(rows.rows))), report.Done, "an item is doubled")
			assert.Subset(t, g.items, rows.rows)
			switch {
			case report.SkippedBy["limit on pages"] > 0:
				assert.Equal(t, limit, report.Done+report.Broken+report.Failed)
			case report.SkippedBy["limit on pages per site"] > 0:
				assert.Equal(t, limit, slices.Max(fetched))
			default:
				assert.ElementsMatch(t, g.items, rows.rows, "skipped: %v", report.SkippedBy)
				assert.Equal(t, g.requests, report.Done+report.Skipped+report.Broken+report.Failed)
			}
		})
	}
}

// resumeUntilDone cancels each run after some events. It returns the last
// report, and how many pages were fetched for each site.
func resumeUntilDone(t *testing.T, f *factory.Factory[string], g tangle, every int) (*trawl.Report, []int) {
	fetched := make([]int, 3)
	for range 200 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		events := 0
		g.opts.Observer = func(e trawl.Event) {
			if e.Outcome == trawl.Done || e.Outcome == trawl.Broken || e.Outcome == trawl.Failed {
				fetched[e.Site[1]-'0']++
			}
			if events++; events > every {
				cancel()
			}
		}
		report, err := build(t, f, g.kind, &g.opts).RunAndSave(ctx, seeds.URLs(g.seeds...))
		cancel()
		if !errors.Is(err, context.Canceled) {
			if err != nil {
				require.ErrorIs(t, err, trawl.ErrPagesFailed)
			}
			return report, fetched
		}
	}
	require.FailNow(t, "the job makes no progress")
	return nil, nil
}
