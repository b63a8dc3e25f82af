package jetstream_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/jetstream"
	"github.com/trawl/trawl/internal/store"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/sqlite"
)

func TestWorkersFetchEachPageOnceAndAllReportTheJob(t *testing.T) {
	t.Parallel()
	s := newSite(t, 8, &site{pages: 30, takes: 5 * time.Millisecond})
	j := newJob(oneServer(t), s)
	j.Delay = 10 * time.Millisecond
	dir := t.TempDir()
	file := func(i int) string { return filepath.Join(dir, strconv.Itoa(i)+".jsonl") }
	reports := j.together(t, 3, func(i int) components.Persister[item] { return persistence.JSONLines[item](file(i)) })

	for i, r := range reports {
		assert.Equal(t, []int{240, 240, 0, 240}, []int{r.Done, r.Items, r.Queued, r.SkippedBy["seen"]})
		assert.Equal(t, []trawl.FillRate{{Field: "url", Filled: 240, Items: 240}, {Field: "text", Filled: 240, Items: 240}}, r.Fields)
		written, err := os.ReadFile(file(i))
		require.NoError(t, err)
		assert.Equal(t, 240, strings.Count(string(written), "\n"))
	}
	assert.Len(t, s.hits(isPage), 240)
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
	s.checkLimits(t, j.Delay)
	summary := j.summary(t)
	assert.EqualValues(t, "good", summary.Run.State)
	assert.Equal(t, []int64{8, 240, 0}, []int64{summary.Run.Seeds, summary.Run.Items, int64(summary.Workers)})
}

func rows(t *testing.T, path string) (urls []string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	rows, err := db.Query(`SELECT url FROM items`)
	require.NoError(t, err)
	for rows.Next() {
		var url string
		require.NoError(t, rows.Scan(&url))
		urls = append(urls, url)
	}
	require.NoError(t, rows.Err())
	return urls
}

func TestADatabaseBesideAFileGetsEachItemOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3, &site{pages: 20})
	dir := t.TempDir()
	db := filepath.Join(dir, "items.db")
	newJob(oneServer(t), s).together(t, 3, func(i int) components.Persister[item] {
		return persistence.FanOut(sqlite.New[item](db, nil), persistence.CSV[item](filepath.Join(dir, fmt.Sprint(i, ".csv"))))
	})
	assert.ElementsMatch(t, s.all(), rows(t, db))
}

func TestUniquenessHoldsAcrossWorkers(t *testing.T) {
	t.Parallel()
	j := newJob(oneServer(t), newSite(t, 6, &site{pages: 15, takes: 5 * time.Millisecond}))
	j.Unique = true
	assert.Equal(t, 75, j.together(t, 3, nil)[0].Dropped)
	texts := j.logged(t, "text")
	assert.Len(t, texts, 15)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(texts))), 15)
}

func TestLimitsAreExact(t *testing.T) {
	t.Parallel()
	url := oneServer(t)
	for name, limit := range map[string]func(*job) int{
		"pages":          func(j *job) int { j.MaxPages = 25; return 25 },
		"pages per site": func(j *job) int { j.MaxPagesPerSite, j.Seeds = 20, j.Seeds[:1]; return 20 },
		"depth":          func(j *job) int { j.MaxDepth = 1; return 4 * 3 },
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(url, newSite(t, 4, &site{pages: 100, takes: 5 * time.Millisecond}))
			want := limit(&j)
			assert.Equal(t, want, j.together(t, 3, nil)[0].Done)
			assert.Len(t, j.logged(t, "url"), want)
		})
	}
}

// background runs a worker in this process until the returned function stops it.
func (j job) background(t *testing.T, name string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var worker sync.WaitGroup
	j.Worker = name
	worker.Go(func() {
		_, err := j.run(ctx, nil)
		assert.ErrorIs(t, err, context.Canceled)
	})
	stop = func() { cancel(); worker.Wait() }
	t.Cleanup(stop)
	return stop
}

func TestALateWorkerGetsItsShareAndTheSeedsPassword(t *testing.T) {
	t.Parallel()
	var anonymous atomic.Int64
	s := newSite(t, 4, &site{pages: 1 << 30, takes: 5 * time.Millisecond, hook: func(w http.ResponseWriter, r *http.Request) bool {
		n, err := strconv.Atoi(r.URL.Path[1:])
		if _, _, ok := r.BasicAuth(); !ok && err == nil {
			anonymous.Add(1)
		}
		_, _ = fmt.Fprintf(w, "text\n/%d\n/%d", 2*n, 2*n+1)
		return true
	}})
	j := newJob(oneServer(t), s)
	j.Delay, j.Lease = 20*time.Millisecond, 4*time.Second
	for i := range j.Seeds {
		j.Seeds[i] = strings.Replace(j.Seeds[i], "//", "//ann:s3cret@", 1)
	}
	stopEarly := j.background(t, "early")
	s.await(t, 20, by("early"))
	stopLate := j.background(t, "late")
	hostsOf := func(worker string) int {
		hosts := map[string]bool{}
		for _, h := range s.hits(by(worker)) {
			hosts[h.host] = true
		}
		return len(hosts)
	}
	require.Eventually(t, func() bool { return hostsOf("late") >= 2 }, long, 5*time.Millisecond)
	l := j.ledger(t)
	require.Eventually(t, func() bool {
		live, err := l.Summary(t.Context())
		return err == nil && live.Workers == 2 && live.Run.Done > 0 && live.Run.State == "unfinished"
	}, long, 20*time.Millisecond)
	require.ErrorContains(t, j.store().Delete(t.Context()), "still running")

	stopEarly()
	require.Eventually(t, func() bool { return hostsOf("late") == 4 }, long, 5*time.Millisecond)
	stopLate()
	assert.Zero(t, anonymous.Load())
	s.checkLimits(t, j.Delay)
}

func TestAWorkerWithOtherSettingsIsRefused(t *testing.T) {
	t.Parallel()
	j := newJob(oneServer(t), newSite(t, 1, &site{pages: 3}))
	j.together(t, 1, nil)
	other := j
	other.Delay = time.Second
	_, err := other.run(t.Context(), nil)
	require.ErrorContains(t, err, "the delay: the run has 0s, and this worker 1s")
	other = j
	other.Version = "2"
	_, err = other.run(t.Context(), nil)
	require.ErrorIs(t, err, store.ErrOtherJob)
}

func TestAFinishedJobIsJoinedRunAnewOrDeleted(t *testing.T) {
	t.Parallel()
	var gate sync.RWMutex
	s := newSite(t, 2, &site{pages: 7, hook: func(http.ResponseWriter, *http.Request) bool {
		gate.RLock()
		defer gate.RUnlock()
		return false
	}})
	j := newJob(oneServer(t), s)
	j.Lease = 4 * time.Second
	j.together(t, 1, nil)
	first := j.summary(t).Run.ID

	var got []item
	late, err := j.run(t.Context(), components.PersistFunc(func(_ context.Context, items []item) error {
		got = append(got, items...)
		return nil
	}))
	require.NoError(t, err)
	assert.Equal(t, []int{14, 14, 14}, []int{late.Items, len(got), len(s.hits(isPage))}, "a late worker fetches nothing")

	gate.Lock()
	j.Fresh = true
	l := j.ledger(t)
	go func() {
		defer gate.Unlock()
		assert.Eventually(t, func() bool { now, _ := l.Summary(t.Context()); return now.Workers == 3 }, long, 20*time.Millisecond)
	}()
	j.together(t, 3, nil)
	assert.Len(t, s.hits(isPage), 28, "workers that are all fresh share one run")
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
	assert.Equal(t, first, j.summary(t).Last.ID)

	require.NoError(t, j.store().Delete(t.Context()))
	require.ErrorIs(t, j.store().Delete(t.Context()), jetstream.ErrNoJob)
}

func TestPagesLargerThanAMessage(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("0123456789", 50_000)
	s := newSite(t, 1, &site{hook: func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, text)
		for i := range 5000 {
			_, _ = fmt.Fprintf(w, "\n/%d/deeper", i)
		}
		return true
	}})
	j := newJob(serve(t, &server.Options{JetStream: true, MaxPayload: 32 << 10}).ClientURL(), s)
	j.MaxDepth = trawl.Zero
	for _, r := range j.together(t, 2, nil) {
		assert.Equal(t, 5000, r.Skipped)
	}
	assert.Equal(t, []string{text}, j.logged(t, "text"))
}

func TestASlowPageStaysWithItsWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1, &site{pages: 1, takes: 5 * time.Second})
	j := newJob(oneServer(t), s)
	j.Lease = 3 * time.Second
	for _, r := range j.together(t, 2, nil) {
		assert.Equal(t, 1, r.Done, "no worker leaves before the end")
	}
	assert.Len(t, s.hits(isPage), 1)
}
