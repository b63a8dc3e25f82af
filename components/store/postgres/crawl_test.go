package postgres_test

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/pgtest"
	output "github.com/trawl/trawl/persistence/postgres"
)

func TestWorkers(t *testing.T) {
	together(t, map[string]func(*testing.T, string){
		"share one site within its slots":        shareOneSite,
		"share the slots of one server's names":  shareOneServer,
		"keep the delay and the Crawl-delay":     keepDelays,
		"all obey a Retry-After":                 obeyRetryAfter,
		"all give up a host that asks an hour":   giveUpHost,
		"start together on a new database":       startTogether,
		"join a run whose pages are done":        joinLate,
		"run a finished job anew":                runAnew,
		"retry the failed pages":                 retryFailedPages,
		"keep the limits exactly":                keepLimits,
		"stop at the time limit":                 stopInTime,
		"stop when a component finishes":         stopWhenFinished,
		"resume after an interruption":           resumeInterrupted,
		"each bring live seeds":                  bringLiveSeeds,
		"each send the seeds' passwords":         sendPasswords,
		"feed their outputs":                     feedOutputs,
		"need the same settings":                 needSameSettings,
		"feed a table for each type of item":     feedSelections,
		"get only what is new":                   getOnlyNew,
		"share a host's backoff":                 shareBackoff,
		"hold nothing behind a slow page":        passSlowPage,
		"join before they have read all seeds":   joinAheadOfSeeds,
		"wait for the seeds that have passwords": awaitPasswords,
		"refuse a live seed with a password":     refuseLivePassword,
	}, pgtest.Start(t, "max_connections=400").URL(t))
}

func shareOneSite(t *testing.T, database string) {
	s := serve(t, 80, 200*time.Millisecond, nil)
	j := newJob(t, database, s)
	j.Options.PerHost, j.Options.Concurrency = 5, 2
	j.mustRun(t, 4)
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Len(t, s.hits(), 80)
	assert.Len(t, s.hits("/robots.txt"), 1)
	assert.GreaterOrEqual(t, len(s.agents()), 3)
	assert.LessOrEqual(t, s.mostAtOnce(), 5)
	assert.Greater(t, s.mostAtOnce(), 2, "more than one worker could")
}

func shareOneServer(t *testing.T, database string) {
	s := serve(t, 5, 200*time.Millisecond, nil)
	j := newJob(t, database)
	for _, name := range []string{"a", "b", "c", "d"} {
		j.Seeds = append(j.Seeds, strings.Replace(s.URL, "127.0.0.1", name+".shop.test", 1)+"/0")
	}
	j.sender = func() components.HTTPSender {
		return sender.HTTP(&sender.Options{AllowPrivate: true, Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}})
	}
	j.Options.PerHost, j.Options.Concurrency = 2, 1
	assert.Equal(t, 20, j.mustRun(t, 4).Items)
	assert.LessOrEqual(t, s.mostAtOnce(), 2)
}

// requirePace checks the site's log. A request may reach it late, and so
// close to the next, but none can come early.
func requirePace(t *testing.T, began time.Time, hits []hit, delay time.Duration) {
	for i, h := range hits {
		require.GreaterOrEqual(t, h.at.Sub(began), time.Duration(i)*delay, "request %d", i)
	}
}

func keepDelays(t *testing.T, database string) {
	var began [2]atomic.Pointer[time.Time]
	robots := func(i int, text string) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/robots.txt" {
				began[i].Store(new(time.Now()))
				fmt.Fprint(w, text)
			}
			return r.URL.Path == "/robots.txt"
		}
	}
	plain := serve(t, 40, 150*time.Millisecond, robots(0, ""))
	slow := serve(t, 5, 0, robots(1, "User-agent: *\nCrawl-delay: 1.2"))
	j := newJob(t, database, plain, slow)
	j.Options.Delay, j.Options.Concurrency = 120*time.Millisecond, 1
	j.mustRun(t, 4)
	assert.ElementsMatch(t, slices.Concat(plain.all(), slow.all()), j.items(t))
	assert.Greater(t, len(plain.agents()), 1)
	requirePace(t, *began[0].Load(), plain.hits(), 120*time.Millisecond)
	requirePace(t, *began[1].Load(), slow.hits(), 1200*time.Millisecond)
}

func obeyRetryAfter(t *testing.T, database string) {
	var refused atomic.Pointer[time.Time]
	s := serve(t, 50, 100*time.Millisecond, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/12" || !refused.CompareAndSwap(nil, new(time.Now())) {
			return false
		}
		w.Header().Set("Retry-After", "4")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	j := newJob(t, database, s)
	j.Options.Concurrency = 1
	j.mustRun(t, 3)
	assert.ElementsMatch(t, s.all(), j.items(t))
	for _, h := range s.hits() {
		after := h.at.Sub(*refused.Load())
		assert.False(t, after > 1500*time.Millisecond && after < 4*time.Second, "%s came %s after", h.path, after)
	}
}

func giveUpHost(t *testing.T, database string) {
	s := serve(t, 9, 0, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/0" || r.URL.Path == "/robots.txt" {
			return false
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	j := newJob(t, database, s)
	j.Options.PerHost = 1
	report, err := j.run(t, 3)
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Equal(t, map[string]int{"Retry-After too long": 8}, report.FailedBy)
	assert.Len(t, s.hits(), 2)
}

func startTogether(t *testing.T, database string) {
	s := serve(t, 1, 0, nil)
	j := newJob(t, database, s)
	j.Options.Fresh = true
	assert.Equal(t, 1, j.mustRun(t, 10).Items)
	assert.Len(t, s.hits(), 1)
}

func joinLate(t *testing.T, database string) {
	s := serve(t, 1, 0, nil)
	j := newJob(t, database, s)
	j.Options.Fresh = true
	early := *j
	early.Store.JoinWindow = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	var first sync.WaitGroup
	defer first.Wait()
	defer cancel()
	var done atomic.Bool
	early.Options.Observer = func(e trawl.Event) { done.CompareAndSwap(false, e.Outcome == trawl.Done) }
	first.Go(func() {
		_, err := early.work(ctx, 0)
		assert.ErrorIs(t, err, context.Canceled, "it kept the run open")
	})
	eventually(t, done.Load)
	time.Sleep(time.Second) // in which it would have ended the run
	report, err := j.work(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, 1, report.Items)
	assert.Len(t, s.hits(), 1)
}

func runAnew(t *testing.T, database string) {
	s := serve(t, 20, 0, func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Etag", `"1"`)
		unchanged := r.Header.Get("If-None-Match") == `"1"` && r.URL.Path != "/5"
		if unchanged {
			w.WriteHeader(http.StatusNotModified)
		}
		return unchanged
	})
	j := newJob(t, database, s)
	j.Options.Version = "1"
	j.mustRun(t, 2)
	first := j.ledger(t).Summary().Run.ID
	assert.Equal(t, 19, j.mustRun(t, 2).Unchanged)
	assert.Len(t, s.hits(), 40)
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Equal(t, first, j.ledger(t).Summary().Last.ID)
}

func retryFailedPages(t *testing.T, database string) {
	var mended atomic.Bool
	s := serve(t, 20, 0, func(w http.ResponseWriter, r *http.Request) bool {
		fails := r.URL.Path == "/1" && !mended.Load()
		if fails {
			w.WriteHeader(http.StatusForbidden)
		}
		return fails
	})
	j := newJob(t, database, s)
	_, err := j.run(t, 2)
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	mended.Store(true)
	j.Options.RetryFailed = true
	j.mustRun(t, 2)
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Len(t, s.hits(), 21)
}

func keepLimits(t *testing.T, database string) {
	a, b := serve(t, 200, 20*time.Millisecond, nil), serve(t, 200, 20*time.Millisecond, nil)
	for _, c := range []struct {
		options trawl.Options
		items   int
	}{
		{trawl.Options{MaxPages: 31}, 31}, {trawl.Options{MaxPagesPerSite: 13}, 26}, {trawl.Options{MaxDepth: 2}, 146}, {trawl.Options{MaxItems: 17}, 17},
	} {
		j, before := newJob(t, database, a, b), len(a.hits())+len(b.hits())
		j.Options = c.options
		j.Options.Delay, j.Options.Accept = trawl.None, true
		assert.Equal(t, c.items, j.mustRun(t, 3).Items)
		if c.options.MaxItems == 0 {
			assert.Equal(t, c.items, len(a.hits())+len(b.hits())-before, "no page is fetched in vain")
		}
	}
}

func stopInTime(t *testing.T, database string) {
	s := serve(t, 9, 0, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/0" && r.URL.Path != "/robots.txt" {
			<-r.Context().Done()
		}
		return false
	})
	j := newJob(t, database, s)
	j.Options.MaxTime = 8 * time.Second
	report := j.mustRun(t, 2)
	assert.Zero(t, report.Queued)
	assert.Positive(t, report.SkippedBy[crawl.SkipMaxTime])
}

func stopWhenFinished(t *testing.T, database string) {
	s := serve(t, 1_000_000, 50*time.Millisecond, nil)
	j := newJob(t, database, s)
	j.parse = func(ctx context.Context, resp *components.Response) (components.Parsed[page], error) {
		if strings.HasSuffix(resp.URL, "/10") {
			crawl.Finish(ctx)
		}
		return parsePage(ctx, resp)
	}
	report := j.mustRun(t, 3)
	assert.True(t, report.Good)
	assert.Positive(t, report.SkippedBy[crawl.SkipFinished])
}

func resumeInterrupted(t *testing.T, database string) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, 40, 50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/15" {
			cancel()
		}
		return false
	})
	j := newJob(t, database, s)
	j.Options.Drain = time.Minute
	report, err := j.work(ctx, 0)
	require.ErrorIs(t, err, context.Canceled)
	assert.Positive(t, report.Queued)
	assert.True(t, j.mustRun(t, 2).Resumed)
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Len(t, s.hits(), 40, "the pages in progress were drained")
}

func bringLiveSeeds(t *testing.T, database string) {
	s := serve(t, 0, 0, nil)
	j := newJob(t, database)
	j.Store.JoinWindow = 8 * time.Second
	j.source = func(worker int) components.Seeds {
		requests := make(chan *components.Request, 20)
		for n := range 20 {
			requests <- &components.Request{URL: fmt.Sprint(s.URL, "/", 20*worker+n)}
		}
		close(requests)
		return seeds.Channel(requests)
	}
	var workers sync.WaitGroup
	for i := range 2 {
		workers.Go(func() {
			_, err := j.work(t.Context(), i)
			assert.NoError(t, err)
		})
	}
	workers.Wait()
	assert.Len(t, j.items(t), 40)
	assert.EqualValues(t, 40, j.ledger(t).Summary().Run.Seeds)
}

func sendPasswords(t *testing.T, database string) {
	s := serve(t, 30, 100*time.Millisecond, func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		if password != "hush" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return password != "hush"
	})
	j := newJob(t, database)
	j.Seeds, j.Options.Concurrency = []string{strings.Replace(s.URL, "//", "//me:hush@", 1) + "/0"}, 1
	j.mustRun(t, 3)
	assert.ElementsMatch(t, s.all(), j.items(t))
	stored := ask[string](t, database, fmt.Sprintf(`SELECT encode(entry, 'escape') || url FROM %s.outcomes`, j.store().Schema()))
	assert.NotContains(t, strings.Join(stored, ""), "hush")
}

func feedOutputs(t *testing.T, database string) {
	s := serve(t, 100, 50*time.Millisecond, nil)
	j := newJob(t, database, s)
	var own []string
	j.persister = func(worker int) components.Persister[page] {
		if worker > 0 {
			return output.New[page](database, &output.Options{Table: "fed"})
		}
		return components.PersistFunc(func(_ context.Context, pages []page) error {
			for _, p := range pages {
				own = append(own, p.URL)
			}
			return nil
		})
	}
	j.mustRun(t, 4)
	assert.ElementsMatch(t, s.all(), own)
	assert.ElementsMatch(t, s.all(), ask[string](t, database, `SELECT json_each_text.value FROM fed, json_each_text(row_to_json(fed))`))
	assert.ElementsMatch(t, s.all(), ask[string](t, database, fmt.Sprintf(`SELECT value FROM %s.items, json_each_text(item)`, j.store().Schema())))
}

func needSameSettings(t *testing.T, database string) {
	release := make(chan struct{})
	s := serve(t, 1, 0, func(http.ResponseWriter, *http.Request) bool {
		<-release
		return false
	})
	j := newJob(t, database, s)
	var first sync.WaitGroup
	defer first.Wait()
	defer close(release)
	first.Go(func() {
		_, err := j.work(t.Context(), 0)
		assert.NoError(t, err)
	})
	eventually(t, func() bool { return len(s.hits("/robots.txt")) > 0 })

	other := *j
	other.Options.PerHost = 50
	_, err := other.work(t.Context(), 1)
	assert.ErrorContains(t, err, "the other workers have Options.PerHost at 4, and this one at 50")
	other.Options.Job, other.Options.Fresh = "other", true
	_, err = other.work(t.Context(), 1)
	assert.ErrorContains(t, err, "other seeds or fields")
	assert.ErrorContains(t, j.store().Delete(t.Context()), "still running")
}
