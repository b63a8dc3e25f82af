//go:build unix

package jetstream_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKilledWorkerLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 6, &site{pages: 60, takes: 10 * time.Millisecond})
	j := newJob(oneServer(t), s)
	j.Lease, j.Delay, j.Database = shortLease, 15*time.Millisecond, filepath.Join(t.TempDir(), "items.db")

	first := j.start(t, "first") // which therefore feeds the database
	s.await(t, 60, by("first"))
	others := []*process{j.start(t, "second"), j.start(t, "third")}
	s.await(t, 120, isPage)
	require.NoError(t, first.Process.Kill())

	for _, p := range others {
		r := p.result(t)
		assert.Empty(t, r.Err)
		assert.Equal(t, []int{360, 360, 0}, []int{r.Done, r.Items, r.Queued})
	}
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
	assert.ElementsMatch(t, s.all(), rows(t, j.Database))
	s.checkLimits(t, j.Delay)
}

func TestAFrozenWorkerWakesAndGoesOn(t *testing.T) {
	t.Parallel()
	frozen, thawed := make(chan struct{}), make(chan struct{})
	s := newSite(t, 1, &site{pages: 60, takes: 10 * time.Millisecond, hook: func(_ http.ResponseWriter, r *http.Request) bool {
		switch worker := r.Header.Get("Worker"); {
		case r.URL.Path == "/5" && worker == "sleeper":
			<-frozen
		case r.URL.Path == "/20" && worker == "other":
			<-thawed
		}
		return false
	}})
	freeze, thaw := sync.OnceFunc(func() { close(frozen) }), sync.OnceFunc(func() { close(thawed) })
	defer freeze()
	defer thaw()
	j := newJob(oneServer(t), s)
	j.Lease, j.PerHost = shortLease, 1
	at := func(path string) func(hit) bool { return func(h hit) bool { return h.path == path } }

	// It wakes with page 5 in hand, and more in stock, while the other is on page 20.
	sleeper := j.start(t, "sleeper")
	s.await(t, 1, at("/5"))
	require.NoError(t, sleeper.Process.Signal(syscall.SIGSTOP))
	freeze()
	other := j.start(t, "other")
	s.await(t, 1, at("/20"))
	require.NoError(t, sleeper.Process.Signal(syscall.SIGCONT))
	l := j.ledger(t)
	require.Eventually(t, func() bool { now, _ := l.Summary(t.Context()); return now.Workers == 2 }, long, 20*time.Millisecond)
	thaw()
	s.await(t, 1, at("/21"))
	require.NoError(t, other.Process.Signal(syscall.SIGINT))

	r := sleeper.result(t)
	assert.Empty(t, r.Err)
	assert.Equal(t, 60, r.Done)
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
	assert.GreaterOrEqual(t, len(s.hits(at("/5"))), 2)
	assert.Equal(t, "sleeper", s.hits(at("/60"))[0].worker)
	hits := s.hits(isPage)
	for i, h := range hits[:slices.IndexFunc(hits, at("/21"))] {
		assert.True(t, hits[i+1].start.After(h.end), "%+v came during %+v", hits[i+1], h)
	}
}

func TestAHostsWaitOutlivesItsWorker(t *testing.T) {
	t.Parallel()
	const wait = 4 * time.Second
	url := oneServer(t)
	for name, refuse := range map[string]func(w http.ResponseWriter){
		"/1": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "4")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"/robots.txt": func(w http.ResponseWriter) { _, _ = io.WriteString(w, "User-agent: *\nCrawl-delay: 4") },
	} {
		t.Run(name[1:], func(t *testing.T) {
			t.Parallel()
			var asked atomic.Bool
			s := newSite(t, 1, &site{pages: 1, hook: func(w http.ResponseWriter, r *http.Request) bool {
				first := r.URL.Path == name && !asked.Swap(true)
				if first {
					refuse(w)
				}
				return first
			}})
			j := newJob(url, s)
			j.Lease = shortLease
			victim := j.start(t, "victim")
			s.await(t, 1, func(h hit) bool { return h.path == name })
			time.Sleep(wait / 2) // for the worker to tell the others
			require.NoError(t, victim.Process.Kill())
			assert.Equal(t, 1, j.start(t, "heir").result(t).Done)

			refusal := s.hits(func(h hit) bool { return h.path == name })[0]
			next := s.hits(func(h hit) bool { return h.worker == "heir" })[0]
			assert.GreaterOrEqual(t, next.start.Sub(refusal.start), wait*9/10)
		})
	}
}

func TestAPageThatKillsWorkersFailsAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2, &site{pages: 16, takes: 10 * time.Millisecond})
	s.hook = func(w http.ResponseWriter, r *http.Request) bool {
		deadly := "http://"+r.Host+r.URL.Path == s.hosts[0]+"/9"
		if deadly {
			_, _ = io.WriteString(w, "poison")
		}
		return deadly
	}
	j := newJob(oneServer(t), s)
	j.Lease, j.PerHost = shortLease, 4
	for deaths := 0; ; deaths++ {
		require.Less(t, deaths, 8)
		p := j.start(t, fmt.Sprint(deaths))
		if p.Wait() == nil {
			assert.GreaterOrEqual(t, deaths, 4)
			break
		}
	}
	summary := j.summary(t)
	require.Len(t, summary.Failures, 1)
	assert.Equal(t, s.hosts[0]+"/9", summary.Failures[0].URL)
	assert.Equal(t, "kills workers", summary.Run.Reasons[0].Reason)
	assert.ElementsMatch(t, slices.DeleteFunc(s.all(), func(url string) bool { return url == s.hosts[0]+"/9" }), j.logged(t, "url"))
}

// threeServers starts a cluster of processes, and returns them by name.
func threeServers(t *testing.T) (url string, servers map[string]*os.Process) {
	// A clustered server needs a route from the start. The first is given one
	// to a listener that never speaks, and the others find it.
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = mute.Close() })
	self, err := os.Executable()
	require.NoError(t, err)
	route, urls, servers := mute.Addr().String(), make([]string, 3), map[string]*os.Process{}
	for i, name := range []string{"a", "b", "c"} {
		cmd := exec.CommandContext(t.Context(), self)
		cmd.Env = append(os.Environ(), serverEnv+"="+strings.Join([]string{name, t.TempDir(), route}, ","))
		_, err := cmd.StdinPipe()
		require.NoError(t, err)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		_, err = fmt.Fscan(out, &urls[i], &route)
		require.NoError(t, err)
		servers[name] = cmd.Process
	}
	return strings.Join(urls, ","), servers
}

func TestTheJobSurvivesOneServerOfThree(t *testing.T) {
	t.Parallel()
	url, servers := threeServers(t)
	nc, err := nats.Connect(url)
	require.NoError(t, err)
	defer nc.Close()
	streams, err := js.New(nc, js.WithDefaultTimeout(time.Second))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := streams.CreateStream(t.Context(), js.StreamConfig{Name: "ready", Replicas: 3})
		return err == nil
	}, long, 50*time.Millisecond)

	s := newSite(t, 4, &site{pages: 60, takes: 10 * time.Millisecond})
	j := newJob(url, s)
	j.Replicas, j.Lease, j.Delay = 3, 2*time.Second, 15*time.Millisecond
	workers := []*process{j.start(t, "first"), j.start(t, "second")}
	s.await(t, 40, isPage)
	require.Eventually(t, func() bool {
		stream, err := streams.Stream(t.Context(), "trawl_"+j.Name)
		if err != nil {
			return false
		}
		leader := servers[stream.CachedInfo().Cluster.Leader]
		return leader != nil && leader.Kill() == nil
	}, long, time.Millisecond)

	for _, p := range workers {
		r := p.result(t)
		assert.Empty(t, r.Err)
		assert.Equal(t, 240, r.Done)
	}
	assert.ElementsMatch(t, s.all(), j.logged(t, "url"))
	s.checkLimits(t, j.Delay)
}
