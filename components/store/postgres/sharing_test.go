package postgres_test

import (
	"context"
	"fmt"
	"iter"
	"net/http"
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
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/persistence"
	output "github.com/trawl/trawl/persistence/postgres"
)

func getOnlyNew(t *testing.T, database string) {
	var grown atomic.Bool
	s := serve(t, 12, 0, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/0" && grown.Load() {
			fmt.Fprint(w, `<a href="/100">new</a>`)
		}
		return false
	})
	j := newJob(t, database, s)
	j.Options.Incremental = true
	assert.Equal(t, 12, j.mustRun(t, 2).Items)
	grown.Store(true)
	assert.Equal(t, 12, j.mustRun(t, 2).Known)
	assert.Equal(t, []string{s.URL + "/100"}, j.items(t))
	assert.Equal(t, 13, j.mustRun(t, 2).Known)
}

// shareBackoff has a host answer 429 for good, with no Retry-After. A worker that
// has learnt a gap from that must have the server keep it for all.
func shareBackoff(t *testing.T, database string) {
	s := serve(t, 0, 0, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/robots.txt" {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return false
	})
	j := newJob(t, database)
	for n := range 50 {
		j.Seeds = append(j.Seeds, fmt.Sprint(s.URL, "/", n))
	}
	defer j.background(t, 0)()
	eventually(t, func() bool { return len(s.hits()) > 0 })
	slowed := fmt.Sprintf(`SELECT count(*) FROM %s.hosts WHERE ready_at > clock_timestamp() + interval '100 ms'`, j.store().Schema())
	for deadline := time.Now().Add(time.Minute); ask[int](t, database, slowed)[0] == 0; time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the server never heard of the backoff")
	}
}

// background starts a worker, and returns the function that interrupts it.
func (j *job) background(t *testing.T, worker int) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if _, err := j.work(ctx, worker); err != nil {
			assert.ErrorIs(t, err, context.Canceled)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// passSlowPage has one page answer only when all the others are committed.
func passSlowPage(t *testing.T, database string) {
	others := make(chan struct{})
	s := serve(t, 73, 0, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/30" {
			select {
			case <-others:
			case <-r.Context().Done():
			}
		}
		return false
	})
	j := newJob(t, database, s)
	release := sync.OnceFunc(func() { close(others) })
	j.Options.Observer = func(e trawl.Event) {
		if e.Totals.Done == 72 {
			release()
		}
	}
	_, err := j.work(t.Context(), 0)
	require.NoError(t, err)
	assert.Len(t, s.hits(), 73)
}

// joinWithSlowSeeds has worker 0 queue all the seeds and stay on its first page.
// It then starts worker 1, whose source gives the first seed, and the rest on release.
func joinWithSlowSeeds(t *testing.T, database, userinfo string) (s *site, release func()) {
	s = serve(t, 0, 0, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.UserAgent() == "0" && r.URL.Path != "/robots.txt" {
			<-r.Context().Done()
		}
		if _, _, sent := r.BasicAuth(); r.URL.Path != "/0" && r.URL.Path != "/robots.txt" {
			assert.Equal(t, userinfo != "", sent, r.URL.Path)
		}
		return false
	})
	j := newJob(t, database, s)
	for n := 1; n < 10; n++ {
		j.Seeds = append(j.Seeds, fmt.Sprint(strings.Replace(s.URL, "//", "//"+userinfo, 1), "/", n))
	}
	j.Options.Concurrency = 1
	t.Cleanup(j.background(t, 0))
	eventually(t, func() bool { return len(s.hits()) > 0 })

	released := make(chan struct{})
	late := *j
	late.source = func(int) components.Seeds {
		return func(ctx context.Context) iter.Seq2[*components.Request, error] {
			return func(yield func(*components.Request, error) bool) {
				for _, url := range j.Seeds {
					if !yield(&components.Request{URL: url}, nil) {
						return
					}
					select {
					case <-released:
					case <-ctx.Done():
					}
				}
			}
		}
	}
	t.Cleanup(late.background(t, 1))
	return s, func() { close(released) }
}

func joinAheadOfSeeds(t *testing.T, database string) {
	s, _ := joinWithSlowSeeds(t, database, "")
	eventually(t, func() bool { return len(s.hits("/9")) > 0 })
}

func awaitPasswords(t *testing.T, database string) {
	s, release := joinWithSlowSeeds(t, database, "me:hush@")
	time.Sleep(3 * time.Second)
	assert.False(t, slices.Contains(s.agents(), "1"))
	release()
	eventually(t, func() bool { return len(s.hits("/9")) > 0 })
}

func refuseLivePassword(t *testing.T, database string) {
	s := serve(t, 0, 0, nil)
	j := newJob(t, database)
	requests := make(chan *components.Request, 1)
	requests <- &components.Request{URL: strings.Replace(s.URL, "//", "//me:hush@", 1)}
	j.source = func(int) components.Seeds { return seeds.Channel(requests) }
	_, err := j.work(t.Context(), 0)
	require.ErrorContains(t, err, "has headers or a password")
	assert.NotContains(t, err.Error(), "hush")
	assert.Empty(t, s.hits())
}

func feedSelections(t *testing.T, database string) {
	s := serve(t, 100, 100*time.Millisecond, nil)
	odd := func(p page) bool { return p.URL[len(p.URL)-1]%2 == 1 }
	for name, withFile := range map[string]bool{"tables": false, "mixed": true} {
		j := newJob(t, database, s)
		j.Name += name
		j.Options.PerHost = 8
		var files [2]persistence.Memory[page]
		j.persister = func(worker int) components.Persister[page] {
			table := func(part string) components.Persister[page] {
				return output.New[page](database, &output.Options{Table: name + part})
			}
			odds := table("_odd")
			if withFile {
				odds = persistence.FanOut(&files[worker], odds)
			}
			return persistence.FanOut(
				persistence.Select(func(p page) (page, bool) { return p, odd(p) }, odds),
				persistence.Select(func(p page) (page, bool) { return p, !odd(p) }, table("_even")),
			)
		}
		j.mustRun(t, 2)
		assert.ElementsMatch(t, s.all(), ask[string](t, database, fmt.Sprintf(`SELECT "URL" FROM %[1]s_odd UNION ALL SELECT "URL" FROM %[1]s_even`, name)))
		for i := 0; withFile && i < len(files); i++ {
			assert.Len(t, files[i].Items(), 50)
		}
	}
}
