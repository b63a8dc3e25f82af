//go:build unix

package sqlite_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
)

// A web is a made-up crawl in which page n links to pages 10n+1 to 10n+10.
type web struct {
	pages, hosts int
	random       bool // the URLs have no order
	repeats      bool // each page also links to an earlier one, which only the store knows as seen
	cached       bool
	batch        int // pages to a commit, if not 200
}

func (w web) task(n int, referer string, depth int) *store.Task {
	host, path := "site"+strconv.Itoa(n%w.hosts)+".test", uint64(n)
	if w.random {
		path *= 0x9e3779b97f4a7c15
	}
	url := "https://" + host + "/page/" + strconv.FormatUint(path, 10)
	return &store.Task{
		Key: url, Host: host, Site: "site0.test", Home: "https://site0.test/", SeedNo: int64(n),
		Request: components.Request{Method: "GET", URL: url, Seed: "https://site0.test/", Referer: referer, Depth: depth},
	}
}

var records, _ = codec.For[components.Record]()

func (w web) visit(t *store.Task) *store.Result {
	data, _ := records.Encode(components.Record{{Name: "url", Value: t.Key}, {Name: "title", Value: "A small page"}})
	p := &store.Result{Task: t, Outcome: store.Done, Status: 200, Attempts: 1, Bytes: 900, Items: []store.Item{{Data: data}}}
	n := int(t.SeedNo)
	for child := 10*n + 1; child <= 10*n+10 && child < w.pages; child++ {
		p.Next = append(p.Next, w.task(child, t.Request.URL, t.Request.Depth+1))
	}
	if w.repeats && n > 0 {
		p.Next = append(p.Next, w.task(n*7919%1000003%n, t.Request.URL, t.Request.Depth+1))
	}
	if w.cached {
		p.Cached = &store.CachedPage{LastModified: "Mon, 02 Jan 2006 15:04:05 GMT", Output: make([]byte, 200)}
		_, _ = rand.Read(p.Cached.Output) // so that it does not compress
	}
	return p
}

// crawl calls the store as the engine does, until the queue
// is empty or stop pages are done.
func (w web) crawl(b *testing.B, s store.Store, stop int) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx := b.Context()
	run, err := s.Open(ctx, store.Job{Version: "1"})
	check(err)
	_, err = s.Commit(ctx, &store.Batch{SeedsRead: 1, Seeds: []*store.Task{w.task(0, "", 0)}})
	check(err)
	var claimed []string
	for run.Tally.Queued > 0 && run.Tally.Done < int64(stop) {
		more, err := s.Claim(ctx, 64-len(claimed))
		check(err)
		claimed = append(claimed, more...)
		var pages []*store.Result
		var busy, idle []string
		for _, host := range claimed {
			n := max(cmp.Or(w.batch, 200)/len(claimed), 4)
			tasks, err := s.Take(ctx, host, n)
			check(err)
			for _, t := range tasks {
				pages = append(pages, w.visit(t))
			}
			if len(tasks) < n {
				idle = append(idle, host)
			} else {
				busy = append(busy, host)
			}
		}
		_, err = s.Commit(ctx, &store.Batch{Results: pages})
		check(err)
		check(s.Release(ctx, idle))
		claimed = busy
	}
	if run.Tally.Queued == 0 {
		require.EqualValues(b, w.pages, run.Tally.Done)
		check(s.Finish(ctx, true))
	}
	check(s.Close())
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkCrawl(b *testing.B) {
	for _, c := range []struct {
		name string
		web
	}{
		{"1k/cached", web{pages: 1169, hosts: 1, cached: true}},
		{"10k/sequential", web{pages: 1e4, hosts: 1}},
		{"10k/random", web{pages: 1e4, hosts: 1, random: true}},
		{"10k/small-commits", web{pages: 1e4, hosts: 1, batch: 16}},
		{"1M/sequential", web{pages: 1e6, hosts: 1}},
		{"1M/random", web{pages: 1e6, hosts: 1, random: true}},
		{"1M/repeats", web{pages: 1e6, hosts: 1, repeats: true}},
		{"1M/cached", web{pages: 1e6, hosts: 1, cached: true}},
		{"1M/hosts", web{pages: 1e6, hosts: 1e5}},
	} {
		for _, kind := range []string{"memory", "sqlite"} {
			b.Run(fmt.Sprint(c.name, "/", kind), func(b *testing.B) {
				path, before := filepath.Join(b.TempDir(), "job.trawl"), cpuTime(b)
				for b.Loop() {
					s := store.NewMemory()
					if os.Remove(path); kind == "sqlite" {
						s = sqlite.New(path)
					}
					c.crawl(b, s, c.pages)
				}
				b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/float64(b.N*c.pages), "cpu-µs/page")
				if info, err := os.Stat(path); err == nil {
					b.ReportMetric(float64(info.Size())/float64(c.pages), "file-B/page")
				}
			})
		}
	}
}

func BenchmarkEmptyJob(b *testing.B) {
	path := filepath.Join(b.TempDir(), "job.trawl")
	for b.Loop() {
		os.Remove(path)
		s := sqlite.New(path)
		_, err := s.Open(b.Context(), store.Job{})
		require.NoError(b, err)
		require.NoError(b, s.Finish(b.Context(), true))
		require.NoError(b, s.Close())
	}
}

func count[E any](b *testing.B, seq iter.Seq2[E, error]) (n int) {
	for _, err := range seq {
		if n++; err != nil {
			b.Fatal(err)
		}
	}
	return n
}

// BenchmarkMillion times what follows a crawl of a million pages.
func BenchmarkMillion(b *testing.B) {
	const pages = 1_000_000
	path := filepath.Join(b.TempDir(), "job.trawl")
	s, ctx := sqlite.New(path), b.Context()
	measure := func(name string, work func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			before := cpuTime(b)
			for b.Loop() {
				work(b)
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
	var run *store.Run
	reopen := func(b *testing.B) {
		err := s.Close()
		require.NoError(b, err)
		run, err = s.Open(ctx, store.Job{Version: "1", RetryFailed: true})
		require.NoError(b, err)
	}
	web{pages: pages, hosts: 1}.crawl(b, s, pages)
	ledger, err := sqlite.OpenLedger(path)
	require.NoError(b, err)
	measure("export", func(b *testing.B) { require.Equal(b, pages, count(b, ledger.Items(ctx))) })
	measure("sites", func(b *testing.B) { require.Equal(b, 1, count(b, ledger.Sites(ctx))) })
	measure("trace", func(b *testing.B) {
		steps, err := ledger.Trace(ctx, "site0.test/page/999")
		require.NoError(b, err)
		require.Len(b, steps, 1)
	})
	require.NoError(b, ledger.Close())

	web{pages: pages - 10, hosts: 1}.crawl(b, s, pages)
	measure("resume", reopen)
	reopen(b)
	for name, key := range map[string][]string{"judge": nil, "changes": {"url"}} {
		measure(name, func(b *testing.B) {
			verdict, err := checks.Judge(ctx, &checks.Config{Key: key, ListChanges: key != nil}, s, run)
			require.NoError(b, err)
			defer verdict.Close()
			require.Equal(b, 10, count(b, verdict.Gone()))
			if key != nil {
				require.Equal(b, 10, count(b, verdict.Changes()))
			}
		})
	}
	require.NoError(b, s.Close())
}
