package jetstream_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
)

// A wire leads to a server. While it is locked, nothing passes, and nothing is lost.
type wire struct {
	sync.RWMutex
	url string
}

type gated struct {
	io.Writer
	*wire
}

func (g gated) Write(p []byte) (int, error) {
	g.RLock()
	defer g.RUnlock()
	return g.Writer.Write(p)
}

func newWire(t *testing.T, serverURL string) *wire {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	w := &wire{url: l.Addr().String()}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(gated{to, w}, from)
		_ = to.Close()
	}
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			if far, err := net.Dial("tcp", strings.TrimPrefix(serverURL, "nats://")); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return w
}

// cutOff starts a worker behind a wire, and returns a function that waits for its end.
func (j job) cutOff(t *testing.T, p components.Persister[item]) (w *wire, wait func()) {
	w = newWire(t, j.URL)
	j.URL, j.Worker = w.url, "cut off"
	var worker sync.WaitGroup
	worker.Go(func() {
		_, err := j.run(t.Context(), p)
		assert.NoError(t, err)
	})
	t.Cleanup(worker.Wait)
	return w, worker.Wait
}

func TestAWorkerThatIsCutOffStopsAsking(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1, &site{pages: 70})
	j := newJob(oneServer(t), s)
	j.Lease, j.Delay, j.Seeds = shortLease, 50*time.Millisecond, s.all() // so that it has plenty in stock
	w, wait := j.cutOff(t, nil)
	s.await(t, 3, isPage)
	w.Lock()
	assert.Equal(t, 70, j.together(t, 1, nil)[0].Done)
	w.Unlock()
	wait()

	own, other := s.hits(by("cut off")), s.hits(by("0"))
	assert.True(t, own[len(own)-1].start.Before(other[0].start), "it asked after its host had gone to another")
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
}

func TestALapsedWorkerClaimsAgainWhatOthersHeld(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4, &site{pages: 100})
	j := newJob(oneServer(t), s)
	j.Lease, j.Delay = shortLease, 30*time.Millisecond
	w, wait := j.cutOff(t, nil)
	s.await(t, 4, isPage)
	stop := j.background(t, "other")
	s.await(t, 4, by("other"))
	stop()
	w.Lock()
	time.Sleep(shortLease * 3 / 2)
	w.Unlock()
	wait()
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
}

// A table is a database that, like the real ones, refuses a writer whose count is stale.
type table struct {
	mu   sync.Mutex
	urls []string
}

type writer struct {
	*table
	held   int
	before func()
}

func (w *writer) Resume(context.Context, string) (int64, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held = len(w.urls)
	return int64(w.held), nil
}

func (w *writer) Persist(_ context.Context, items []item) error {
	w.before()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held != len(w.urls) {
		return errors.New("another process is writing this run")
	}
	for _, it := range items {
		w.urls = append(w.urls, it.URL)
	}
	w.held = len(w.urls)
	return nil
}

func TestADatabasesLeaderMayWakeLate(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2, &site{pages: 15})
	j := newJob(oneServer(t), s)
	j.Lease = shortLease
	var db table
	var writing atomic.Bool
	wake := make(chan struct{})
	w, wait := j.cutOff(t, &writer{table: &db, before: func() { writing.Store(true); <-wake }})
	assert.Eventually(t, writing.Load, long, time.Millisecond)
	w.Lock()
	j.together(t, 1, func(int) components.Persister[item] { return &writer{table: &db, before: func() {}} })
	close(wake)
	w.Unlock()
	wait()
	assert.ElementsMatch(t, s.all(), db.urls)
}
