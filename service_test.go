package trawl_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	running "github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
)

// A recordingDB is a persister that keeps its rows from run to run, as a database does.
type recordingDB struct {
	mu      sync.Mutex
	rows    []string
	batches []int
	run     string
	held    map[string]int64
}

func (d *recordingDB) Resume(_ context.Context, run string) (int64, error) {
	d.run = run
	return d.held[run], nil
}

func (d *recordingDB) Persist(_ context.Context, items []string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.held == nil {
		d.held = map[string]int64{}
	}
	d.rows, d.batches = append(d.rows, items...), append(d.batches, len(items))
	d.held[d.run] += int64(len(items))
	return nil
}

func (d *recordingDB) count() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.rows)
}

func saving(t *testing.T, w components.HTTPSender, db *recordingDB, opts *trawl.Options) trawl.Crawler[string] {
	return build(t, factory.New(w, components.ParseFunc(urlAndLinks), processor.Identity[string](), db), "pool", opts)
}

// runService runs a crawler as a service while use gives it seeds. It then closes the
// channel or, if use says so, cancels the crawl.
func runService(t *testing.T, c trawl.Crawler[string], use func(chan<- *components.Request) (cancel bool)) (report *trawl.Report, err error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	requests := make(chan *components.Request)
	var service sync.WaitGroup
	service.Go(func() { report, err = c.RunAndSave(ctx, seeds.Channel(requests)) })
	if use(requests) {
		cancel()
	} else {
		close(requests)
	}
	service.Wait()
	return report, err
}

func TestAServiceWritesRowsAsTheyComeOnEveryStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, db := everywhere(), &recordingDB{}
		c := saving(t, w, db, &trawl.Options{Store: sqlite.New(filepath.Join(t.TempDir(), "job"))})
		total := 0
		for _, start := range []struct {
			seeds  int
			cancel bool
		}{{3, true}, {5, true}, {40, false}, {2, false}, {0, false}} {
			_, err := runService(t, c, func(requests chan<- *components.Request) bool {
				for range start.seeds {
					requests <- &components.Request{URL: "https://a.test/price", Again: true}
					time.Sleep(time.Second)
					total++
					assert.Equal(t, total, db.count())
				}
				return start.cancel
			})
			if !start.cancel {
				require.NoError(t, err)
			}
		}
		assert.Len(t, w.hits("/price"), 50)
	})
}

func TestSeedsFromAChannelAreTakenAsNeededAndNoneIsLost(t *testing.T) {
	for _, stored := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			w, db, opts := everywhere(), &recordingDB{}, &trawl.Options{Concurrency: 8}
			if stored {
				opts.Store = sqlite.New(filepath.Join(t.TempDir(), "job"))
			}
			requests := make(chan *components.Request, 1000)
			for _, url := range numbered("https://a.test/%d", 1000) {
				requests <- &components.Request{URL: url, Header: http.Header{"X-Token": {"hush"}}}
			}
			close(requests)
			ctx, cancel := context.WithTimeout(t.Context(), 1250*time.Millisecond)
			defer cancel()
			c := saving(t, w, db, opts)
			report, err := c.RunAndSave(ctx, seeds.Channel(requests))
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Greater(t, len(requests), 950)

			assert.Equal(t, stored, len(report.Unfetched) == 0)
			for _, req := range report.Unfetched {
				assert.Equal(t, "hush", req.Header.Get("X-Token"))
			}
			_, err = c.RunAndSave(t.Context(), seeds.Concat(seeds.Requests(report.Unfetched...), seeds.Channel(requests)))
			require.NoError(t, err)
			assert.ElementsMatch(t, numbered("https://a.test/%d", 1000), db.rows)
		})
	}
}

func TestAHostThatWasDownIsTriedAgainAfterAPause(t *testing.T) {
	for name, trouble := range map[string]func(*components.Request) (*components.Response, error){
		"host": func(*components.Request) (*components.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: assert.AnError}
		},
		"robots.txt": func(*components.Request) (*components.Response, error) { return status(500), nil },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				back, db := time.Now().Add(10*time.Second), &recordingDB{}
				w := &web{robots: "answer", answer: func(req *components.Request, _ int) (*components.Response, error) {
					if time.Now().Before(back) {
						return trouble(req)
					}
					return page(), nil
				}}
				report, err := runService(t, saving(t, w, db, nil), func(requests chan<- *components.Request) bool {
					for _, url := range numbered("https://a.test/%d", 60) {
						requests <- &components.Request{URL: url}
						time.Sleep(time.Second)
					}
					return false
				})
				require.ErrorIs(t, err, trawl.ErrPagesFailed)
				assert.GreaterOrEqual(t, report.Done, 38)
				assert.Equal(t, 60, report.Done+report.Failed)
			})
		})
	}
}

func TestBatchesHaveTheChosenSizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &recordingDB{}
		opts := &trawl.Options{Delay: trawl.None, BatchSize: 10, BatchAge: time.Minute, Store: sqlite.New(filepath.Join(t.TempDir(), "job"))}
		_, err := runService(t, saving(t, everywhere(), db, opts), func(requests chan<- *components.Request) bool {
			for i, url := range numbered("https://a.test/%d", 27) {
				requests <- &components.Request{URL: url}
				if i == 23 {
					time.Sleep(59 * time.Second)
					assert.Equal(t, 20, db.count())
					time.Sleep(2 * time.Second)
				}
			}
			time.Sleep(time.Second)
			return true
		})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, []int{10, 10, 4, 3}, db.batches)
	})
}

func TestAShutdownCanDrainThePagesInProgress(t *testing.T) {
	for drain, want := range map[time.Duration]int{0: 0, time.Second: 0, time.Minute: 4} {
		synctest.Test(t, func(t *testing.T) {
			w := everywhere()
			w.takes = 10 * time.Second
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			began := time.Now()
			items, report, err := build(t, wire(w), "pool", &trawl.Options{Drain: drain}).Run(ctx, seeds.URLs(numbered("https://a.test/%d", 9)...))
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Len(t, items, want)
			assert.Len(t, report.Unfetched, 9-want)
			assert.Len(t, w.hits("/"), 4)
			assert.Less(t, time.Since(began), 11*time.Second)
		})
	}
}

// archive is a site of endless listings, each with two articles.
func archive(newest int) *web {
	return &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		var n int
		if _, err := fmt.Sscanf(req.URL, "https://a.test/list/%d", &n); err != nil {
			return page(), nil
		}
		return page(fmt.Sprint("/list/", n+1), fmt.Sprint("/article/", newest-2*n), fmt.Sprint("/article/", newest-2*n-1)), nil
	}}
}

// articles yields the URL of each article, and finishes the crawl at the listing that has article 95.
func articles(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
	parsed, err := urlAndLinks(ctx, resp)
	if len(parsed.Follow) > 0 {
		parsed.Items = nil
	}
	for _, req := range parsed.Follow {
		req.WithState("", "some state")
		req.Detail = strings.Contains(req.URL, "/article/")
		if strings.HasSuffix(req.URL, "/article/95") {
			running.Finish(ctx)
		}
	}
	return parsed, err
}

func TestAComponentCanFinishTheCrawlAsAGoodRun(t *testing.T) {
	for _, kind := range kinds {
		items, report, err := build(t, wireWith(archive(100), articles), kind, fast()).Run(t.Context(), seeds.URLs("https://a.test/list/0"))
		require.NoError(t, err)
		assert.True(t, report.Good)
		assert.Len(t, items, 6)
		assert.Equal(t, 3, report.SkippedBy[running.SkipFinished])
	}
}

func TestMaxItemsIsExact(t *testing.T) {
	three := processor.Expand(func(_ context.Context, url string) ([]string, error) { return []string{url, url, url}, nil })
	for _, kind := range kinds {
		f := factory.New(archive(100), components.ParseFunc(urlAndLinks), three, nil)
		items, report, err := build(t, f, kind, &trawl.Options{Delay: trawl.None, MaxItems: 20}).Run(t.Context(), seeds.URLs("https://a.test/list/0"))
		require.NoError(t, err)
		assert.True(t, report.Good)
		assert.Len(t, items, 20)
	}
}

func TestEachSiteCanHaveItsOwnPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := everywhere()
		f := wire(w)
		f.Pace(factory.Host("slow.test"), factory.Pace{Delay: 5 * time.Second})
		f.Pace(factory.Path("/search"), factory.Pace{Delay: time.Second})
		f.Pace(factory.Host("own.test"), factory.Pace{Delay: trawl.None})
		var urls []string
		for _, format := range []string{"https://slow.test/%d", "https://a.test/search/%d", "https://own.test/%d", "https://b.test/%d"} {
			urls = append(urls, numbered(format, 2)...)
		}
		_, _, err := build(t, f, "pool", nil).Run(t.Context(), seeds.URLs(urls...))
		require.NoError(t, err)
		for host, gap := range map[string]time.Duration{"slow.test": 5 * time.Second, "a.test": time.Second, "own.test": 0, "b.test": 100 * time.Millisecond} {
			assert.Equal(t, []time.Duration{gap}, gaps(w.hits(host)), host)
		}
	})
}

func TestSlowHostsDoNotSlowAFastOne(t *testing.T) {
	for _, slowHosts := range []int{20, 50} {
		synctest.Test(t, func(t *testing.T) {
			w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
				if strings.Contains(req.URL, "slow") {
					time.Sleep(10 * time.Second)
				}
				time.Sleep(20 * time.Millisecond)
				return page(), nil
			}}
			var urls []string
			for _, host := range numbered("https://slow%d.test", slowHosts) {
				urls = append(urls, numbered(host+"/%d", 20)...)
			}
			began := time.Now()
			_, _, err := crawl(t, w, &trawl.Options{Concurrency: 64}, append(urls, numbered("https://fast.test/%d", 200)...)...)
			require.NoError(t, err)
			assert.Less(t, w.hits("fast.test")[199].at.Sub(began), 21*time.Second, "alone it takes 20 s")
		})
	}
}

func TestCallsAndCrawlersSharePoliteness(t *testing.T) {
	for _, oneCrawler := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			w := everywhere()
			w.robots = "answer"
			opts := &trawl.Options{Delay: time.Second}
			if !oneCrawler {
				opts.Politeness = new(trawl.Politeness)
			}
			c := build(t, wire(w), "pool", opts)
			var calls sync.WaitGroup
			for _, folder := range numbered("https://a.test/%d", 3) {
				own := c
				if !oneCrawler {
					own = build(t, wire(w), "pool", opts)
				}
				calls.Go(func() {
					items, _, err := own.Run(t.Context(), seeds.URLs(numbered(folder+"/%d", 3)...))
					assert.NoError(t, err)
					assert.Len(t, items, 3)
				})
			}
			calls.Wait()
			assert.Len(t, w.hits("robots.txt"), 1)
			for _, gap := range gaps(w.hits("/")) {
				assert.Equal(t, time.Second, gap)
			}
		})
	}
}
