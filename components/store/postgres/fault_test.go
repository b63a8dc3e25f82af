//go:build unix

package postgres_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/testkit/pgtest"
)

const perHost = 5

// With TRAWL_TEST_WORKER set to a job, the test binary is one of its workers.
func TestMain(m *testing.M) {
	settings := os.Getenv("TRAWL_TEST_WORKER")
	if settings == "" {
		os.Exit(m.Run())
	}
	j := &job{Options: trawl.Options{Delay: trawl.None, Concurrency: 2, PerHost: perHost}}
	j.parse = func(ctx context.Context, resp *components.Response) (components.Parsed[page], error) {
		if resp.Header.Get("Deadly") != "" {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		return parsePage(ctx, resp)
	}
	err := json.Unmarshal([]byte(settings), j)
	if err == nil {
		_, err = j.work(context.Background(), os.Getpid())
	}
	if err != nil && !errors.Is(err, trawl.ErrPagesFailed) {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A process is a worker that ends with the test, at the latest.
type process struct {
	*exec.Cmd
	output bytes.Buffer
}

func (j *job) start(t *testing.T) *process {
	j.Store.RescueAfter = 3 * time.Second
	settings, err := json.Marshal(j)
	require.NoError(t, err)
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
	p.Env = append(os.Environ(), "TRAWL_TEST_WORKER="+string(settings), "GORACE=atexit_sleep_ms=0")
	p.Stdout, p.Stderr = &p.output, &p.output
	require.NoError(t, p.Start())
	return p
}

func (p *process) succeeds(t *testing.T) {
	err := p.Wait()
	require.NoError(t, err, p.output.String())
}

func (p *process) agent() string { return fmt.Sprint(p.Process.Pid) }

// hurryRiver has River elect a leader again and again until the test ends. A new
// one looks for stuck jobs at once, and not only every 30 seconds.
func (j *job) hurryRiver(t *testing.T) {
	sql := fmt.Sprintf(`DELETE FROM %[1]s.river_leader;
		NOTIFY "%[1]s.river_leadership", '{"action":"request_resign"}'; NOTIFY "%[1]s.river_leadership", '{"action":"resigned"}'`, j.store().Schema())
	var hurrying sync.WaitGroup
	t.Cleanup(hurrying.Wait)
	hurrying.Go(func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(1500 * time.Millisecond) {
			if conn, err := pgx.Connect(ctx, j.Database); err == nil { // the server or the schema may be missing
				_, _ = conn.Exec(ctx, sql)
				_ = conn.Close(ctx)
			}
		}
	})
}

// A trap holds the requests of one worker, so that a fault finds it at work.
type trap struct {
	victim atomic.Pointer[string]
	caught chan struct{}
	open   chan struct{}
}

func newTrap() *trap { return &trap{caught: make(chan struct{}, 100), open: make(chan struct{})} }

func (tr *trap) hook(_ http.ResponseWriter, r *http.Request) bool {
	if len(r.URL.Path) == len("/20") && r.URL.Path >= "/20" { // by when all workers are at it
		tr.victim.CompareAndSwap(nil, new(r.UserAgent()))
	}
	if victim := tr.victim.Load(); victim != nil && *victim == r.UserAgent() {
		select {
		case tr.caught <- struct{}{}:
		default:
		}
		select {
		case <-tr.open:
		case <-r.Context().Done():
		}
	}
	return false
}

// catch starts three workers, and returns the one that is caught, and the others.
func (tr *trap) catch(t *testing.T, j *job, s *site) (victim *process, others []*process) {
	j.Store.JoinWindow = 5 * time.Second
	all := []*process{j.start(t), j.start(t), j.start(t)}
	j.hurryRiver(t)
	<-tr.caught
	eventually(t, func() bool { return len(s.agents()) > 1 })
	i := slices.IndexFunc(all, func(p *process) bool { return p.agent() == *tr.victim.Load() })
	victim = all[i]
	return victim, slices.Delete(all, i, i+1)
}

func TestFaults(t *testing.T) {
	together(t, map[string]func(*testing.T, string){
		"a killed worker's pages are taken over": killedWorker,
		"a frozen worker doubles nothing":        frozenWorker,
		"a slow page stays with its worker":      slowPage,
		"a page that kills workers fails":        deadlyPage,
		"the server crashes":                     serverCrash,
	}, pgtest.Start(t).URL(t))
}

func killedWorker(t *testing.T, database string) {
	tr := newTrap()
	s := serve(t, 150, 100*time.Millisecond, tr.hook)
	j := newJob(t, database, s)
	victim, others := tr.catch(t, j, s)
	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	for _, p := range others {
		p.succeeds(t)
	}
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Greater(t, len(s.hits()), 150)
	assert.LessOrEqual(t, s.mostAtOnce(), perHost)
}

func frozenWorker(t *testing.T, database string) {
	tr := newTrap()
	last := make(chan struct{})
	s := serve(t, 150, 100*time.Millisecond, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/149" { // so that the run outlasts the freeze
			<-last
		}
		return tr.hook(w, r)
	})
	release := sync.OnceFunc(func() { close(last) })
	defer release()
	j := newJob(t, database, s)
	victim, others := tr.catch(t, j, s)
	require.NoError(t, victim.Process.Signal(syscall.SIGSTOP))
	close(tr.open) // its answers wait in its sockets
	queued := fmt.Sprintf(`SELECT count(*) FROM %s.queue WHERE url NOT LIKE '%%/149'`, j.store().Schema())
	for ask[int](t, database, queued)[0] > 0 {
		time.Sleep(200 * time.Millisecond)
	}
	require.NoError(t, victim.Process.Signal(syscall.SIGCONT))
	time.Sleep(time.Second)
	release()
	for _, p := range append(others, victim) {
		p.succeeds(t)
	}
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.Greater(t, len(s.hits()), 150)
	assert.LessOrEqual(t, s.mostAtOnce(), perHost)
}

func slowPage(t *testing.T, database string) {
	s := serve(t, 1, 0, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/0" {
			time.Sleep(10 * time.Second)
		}
		return false
	})
	j := newJob(t, database, s)
	first, second := j.start(t), j.start(t)
	j.hurryRiver(t)
	first.succeeds(t)
	second.succeeds(t)
	assert.Len(t, s.hits(), 1)
}

func deadlyPage(t *testing.T, database string) {
	s := serve(t, 30, 50*time.Millisecond, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/20" {
			w.Header().Set("Deadly", "yes")
		}
		return false
	})
	j := newJob(t, database, s)
	j.hurryRiver(t)
	deaths := 0
	for j.start(t).Wait() != nil {
		deaths++
		require.LessOrEqual(t, deaths, 4)
	}
	assert.ElementsMatch(t, slices.Delete(s.all(), 20, 21), j.items(t))
	var failures []string
	for f, err := range j.ledger(t).Failures(t.Context()) {
		require.NoError(t, err)
		failures = append(failures, strings.TrimPrefix(f.URL, s.URL)+" "+f.Reason)
	}
	assert.Equal(t, []string{"/20 kills the job"}, failures)
}

func serverCrash(t *testing.T, _ string) {
	server := pgtest.Start(t)
	s := serve(t, 600, 20*time.Millisecond, nil)
	j := newJob(t, server.URL(t), s)
	workers := []*process{j.start(t), j.start(t)}
	j.hurryRiver(t)
	eventually(t, func() bool { return len(s.agents()) == 2 })
	for range 2 {
		before := len(s.hits())
		eventually(t, func() bool { return len(s.hits()) > before+50 })
		server.Crash(t, 500*time.Millisecond)
	}
	for _, p := range workers {
		p.succeeds(t)
	}
	assert.ElementsMatch(t, s.all(), j.items(t))
	assert.LessOrEqual(t, s.mostAtOnce(), perHost)
}
