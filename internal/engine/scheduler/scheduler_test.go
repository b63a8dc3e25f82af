package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
)

// queues is a Source with a fixed list of tasks for each host.
type queues struct {
	unclaimed []string
	tasks     map[string][]*store.Task
}

func tasksFor(n int, hosts ...string) *queues {
	q := &queues{tasks: map[string][]*store.Task{}}
	for _, host := range hosts {
		q.unclaimed = append(q.unclaimed, host)
		for i := range n {
			req := components.Request{URL: fmt.Sprintf("http://%s/%d", host, i)}
			q.tasks[host] = append(q.tasks[host], &store.Task{ID: int64(i + 1), Host: host, Site: host, Request: req})
		}
	}
	return q
}

func (q *queues) Claim(int) (hosts []string, _ error) {
	hosts, q.unclaimed = q.unclaimed, nil
	return hosts, nil
}

func (q *queues) Take(host string, n int) ([]*store.Task, error) {
	all := q.tasks[host]
	n = min(n, len(all))
	q.tasks[host] = all[n:]
	return all[:n], nil
}

func (*queues) Release([]string) error          { return nil }
func (*queues) SitePages(string) (int64, error) { return 0, nil }

// A site records when each exchange began, in milliseconds.
type site struct {
	answer func() *components.Response
	began  time.Time

	mu     sync.Mutex
	starts map[string][]int64
}

func newSite() *site {
	return &site{began: time.Now(), starts: map[string][]int64{}, answer: func() *components.Response {
		time.Sleep(100 * time.Millisecond)
		return &components.Response{StatusCode: http.StatusOK}
	}}
}

func (s *site) config(limit scheduler.Limit) scheduler.Config {
	return scheduler.Config{
		Workers: 8, PagesLeft: math.MaxInt64, MaxDepth: -1,
		LimitOf: func(*components.Request) scheduler.Limit { return limit },
		Run: func(ctx context.Context, task *store.Task, permit *scheduler.Permit) *store.Result {
			if err := permit.Acquire(ctx, task.Host, &task.Request); err != nil {
				return &store.Result{Task: task, Outcome: store.Failed}
			}
			s.mu.Lock()
			s.starts[task.Host] = append(s.starts[task.Host], time.Since(s.began).Milliseconds())
			s.mu.Unlock()
			permit.Release(s.answer(), nil)
			return &store.Result{Task: task, Outcome: store.Done}
		},
	}
}

// drive runs a scheduler until it has given n results.
func drive(t *testing.T, config scheduler.Config, hosts *scheduler.Hosts, source *queues, n int) (all []*store.Result) {
	ctx, cancel := context.WithCancel(t.Context())
	s := scheduler.New(ctx, config, hosts)
	defer s.Close()
	defer cancel()
	for {
		results, _ := s.Collect(true)
		receipt := &store.Receipt{}
		for _, r := range results {
			receipt.Results = append(receipt.Results, store.Recorded{Result: r})
		}
		s.Committed(receipt)
		s.Delivered(results)
		assert.NoError(t, s.Refill(source))
		if all = append(all, results...); len(all) >= n {
			return all
		}
		<-s.Attention()
	}
}

func TestEachHostHasItsOwnSlotsAndDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := newSite()
		drive(t, site.config(scheduler.Limit{Slots: 2, Delay: 10 * time.Millisecond}), new(scheduler.Hosts), tasksFor(4, "a", "b"), 8)
		assert.Equal(t, map[string][]int64{"a": {0, 10, 100, 110}, "b": {0, 10, 100, 110}}, site.starts)
	})
}

func TestSchedulersThatShareHostsShareTheirLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, hosts := newSite(), new(scheduler.Hosts)
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() { drive(t, site.config(scheduler.Limit{Slots: 1}), hosts, tasksFor(2, "a"), 2) })
		}
		both.Wait()
		assert.Equal(t, []int64{0, 100, 200, 300}, site.starts["a"])
	})
}

func TestRetryAfterPausesTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := newSite()
		site.answer = func() *components.Response {
			return &components.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"7"}}}
		}
		drive(t, site.config(scheduler.Limit{Slots: 1}), new(scheduler.Hosts), tasksFor(2, "a"), 2)
		assert.Equal(t, []int64{0, 7000}, site.starts["a"])
	})
}

func TestTasksBeyondAPageLimitAreSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := newSite().config(scheduler.Limit{Slots: 4})
		config.PagesLeft, config.MaxPagesPerSite = 5, 3
		reasons := map[string]int{}
		for _, r := range drive(t, config, new(scheduler.Hosts), tasksFor(4, "a", "b"), 8) {
			reasons[r.Reason]++
		}
		assert.Equal(t, 5, reasons[""])
		assert.Equal(t, 3, reasons[crawl.SkipMaxPages]+reasons[crawl.SkipMaxSitePages])
	})
}

func TestAHostThatIsGivenUpIsNotAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var errs []error
		config := newSite().config(scheduler.Limit{Slots: 1})
		config.Workers = 1
		config.Run = func(ctx context.Context, task *store.Task, permit *scheduler.Permit) *store.Result {
			err := permit.Acquire(ctx, task.Host, &task.Request)
			if errs = append(errs, err); err == nil {
				permit.Unanswered(task.Host, context.DeadlineExceeded, func() error { return errors.New("no robots.txt either") })
			}
			return &store.Result{Task: task, Outcome: store.Failed}
		}
		drive(t, config, new(scheduler.Hosts), tasksFor(5, "a"), 5)
		require.Equal(t, 3, slices.IndexFunc(errs, func(err error) bool { return err != nil }))
		assert.ErrorContains(t, errs[4], "host given up")
	})
}

func TestWorkersGrowOnlyWhileTasksAreQuick(t *testing.T) {
	var hosts []string
	for i := range 100 {
		hosts = append(hosts, fmt.Sprint("host", i))
	}
	for latency, want := range map[time.Duration]int{200 * time.Millisecond: 32, 3 * time.Second: 8} {
		synctest.Test(t, func(t *testing.T) {
			site := newSite()
			var atOnce, most int
			count := func(n int) {
				site.mu.Lock()
				defer site.mu.Unlock()
				atOnce += n
				most = max(most, atOnce)
			}
			site.answer = func() *components.Response {
				count(1)
				defer count(-1)
				time.Sleep(latency)
				return &components.Response{StatusCode: http.StatusOK}
			}
			config := site.config(scheduler.Limit{Slots: 1})
			config.MaxWorkers = 32
			drive(t, config, new(scheduler.Hosts), tasksFor(4, hosts...), 400)
			assert.Equal(t, want, most)
		})
	}
}
