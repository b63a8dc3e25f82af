package jetstream_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/jetstream"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence/sqlite"
)

const (
	workerEnv  = "TRAWL_TEST_WORKER"
	serverEnv  = "TRAWL_TEST_SERVER"
	perHost    = 2
	shortLease = time.Second
	long       = 2 * time.Minute // for what must happen, on however slow a machine
)

// TestMain makes this program a worker or a server when a test starts it as one.
func TestMain(m *testing.M) {
	if settings := os.Getenv(serverEnv); settings != "" {
		servePeer(strings.Split(settings, ","))
		return
	}
	var j job
	if json.Unmarshal([]byte(os.Getenv(workerEnv)), &j) != nil {
		_ = flag.Set("test.parallel", "6") // the tests mostly wait for leases
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var p components.Persister[item]
	if j.Database != "" {
		p = sqlite.New[item](j.Database, nil)
	}
	report, err := j.run(ctx, p)
	stop()
	result := result{Totals: report.Totals, FailedBy: report.FailedBy}
	if err != nil {
		result.Err = err.Error()
	}
	_ = json.NewEncoder(os.Stdout).Encode(result)
}

func serve(t testing.TB, opts *server.Options) *server.Server {
	opts.Host, opts.Port, opts.StoreDir, opts.NoSigs, opts.NoLog = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true, true
	s, err := server.NewServer(opts)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(long))
	return s
}

// servePeer runs one server of a cluster, given its name, directory and a route,
// and prints its addresses. It ends with its standard input.
func servePeer(args []string) {
	s, err := server.NewServer(&server.Options{
		ServerName: args[0], StoreDir: args[1], Routes: server.RoutesFromStr("nats://" + args[2]),
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, NoLog: true,
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: server.RANDOM_PORT},
	})
	if err != nil {
		panic(err)
	}
	if s.Start(); s.ReadyForConnections(long) {
		fmt.Println(s.ClientURL(), s.ClusterAddr())
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}

func oneServer(t testing.TB) string { return serve(t, &server.Options{JetStream: true}).ClientURL() }

type item struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// A job is a worker's settings.
type job struct {
	URL, Name, Worker, Database string
	Seeds                       []string
	Replicas                    int
	Lease                       time.Duration
	Unique                      bool // by Text

	PerHost, MaxPages, MaxPagesPerSite, MaxDepth int
	Delay                                        time.Duration
	Fresh                                        bool
	Version                                      string
}

func newJob(url string, s *site) job {
	return job{URL: url, Name: rand.Text(), Seeds: s.seeds(), PerHost: perHost, Delay: trawl.None}
}

func (j job) store() *jetstream.Store {
	return jetstream.New(j.URL, j.Name, &jetstream.Options{Replicas: j.Replicas, Lease: j.Lease})
}

// parse reads a page whose first line is its item's text, and whose others are links.
func parse(_ context.Context, resp *components.Response) (parsed components.Parsed[item], _ error) {
	lines := strings.Split(string(resp.Body), "\n")
	if lines[0] == "poison" {
		os.Exit(9)
	}
	parsed.Items = []item{{resp.URL, lines[0]}}
	for _, link := range lines[1:] {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: link})
	}
	return parsed, nil
}

func (j job) run(ctx context.Context, p components.Persister[item]) (*trawl.Report, error) {
	web := sender.HTTP(nil)
	defer web.Close()
	signed := components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		own := *req
		own.Header = http.Header{"Worker": {j.Worker}, "Authorization": req.Header["Authorization"]}
		return web.Send(ctx, &own)
	})
	process := processor.Identity[item]()
	if j.Unique {
		process = processor.Unique(func(it item) string { return it.Text })
	}
	c, err := factory.New(signed, components.ParseFunc(parse), process, p).Pool(&trawl.Options{
		Store: j.store(), Scope: "any", PerHost: j.PerHost, Delay: j.Delay, Fresh: j.Fresh, Version: j.Version,
		MaxPages: j.MaxPages, MaxPagesPerSite: j.MaxPagesPerSite, MaxDepth: j.MaxDepth,
	})
	if err != nil {
		return &trawl.Report{}, err
	}
	return c.RunAndSave(ctx, seeds.URLs(j.Seeds...))
}

// together runs n workers in this process, and returns their reports.
func (j job) together(t *testing.T, n int, persister func(worker int) components.Persister[item]) []*trawl.Report {
	reports := make([]*trawl.Report, n)
	var workers sync.WaitGroup
	for i := range n {
		workers.Go(func() {
			var p components.Persister[item]
			if persister != nil {
				p = persister(i)
			}
			own := j
			own.Worker = strconv.Itoa(i)
			var err error
			reports[i], err = own.run(t.Context(), p)
			assert.NoError(t, err)
		})
	}
	workers.Wait()
	return reports
}

func (j job) ledger(t *testing.T) *jetstream.Ledger {
	l, err := j.store().OpenLedger(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (j job) summary(t *testing.T) jetstream.Summary {
	s, err := j.ledger(t).Summary(t.Context())
	require.NoError(t, err)
	return s
}

// logged returns one field of the job's items.
func (j job) logged(t *testing.T, field string) (values []string) {
	for it, err := range j.ledger(t).Items(t.Context()) {
		require.NoError(t, err)
		require.Equal(t, it.URL, it.Record.Get("url"))
		values = append(values, it.Record.Get(field).(string))
	}
	return values
}

type result struct {
	trawl.Totals
	FailedBy map[string]int
	Err      string
}

// A process is a worker that can be killed.
type process struct {
	*exec.Cmd
	out strings.Builder
}

func (j job) start(t *testing.T, name string) *process {
	j.Worker = name
	settings, err := json.Marshal(j)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), long)
	p := &process{Cmd: exec.CommandContext(ctx, self)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), workerEnv+"="+string(settings), "GORACE=atexit_sleep_ms=0"), &p.out, os.Stderr
	require.NoError(t, p.Start())
	t.Cleanup(func() { cancel(); _ = p.Wait() })
	return p
}

func (p *process) result(t *testing.T) (r result) {
	require.NoError(t, p.Wait())
	require.NoError(t, json.Unmarshal([]byte(p.out.String()), &r))
	return r
}

// A site is several hosts, each a binary tree of pages that also link to the
// same page of the next host. It keeps a log.
type site struct {
	hosts []string
	pages int
	takes time.Duration
	// hook sees each request first, and reports whether it has answered it.
	hook func(w http.ResponseWriter, r *http.Request) bool

	mu  sync.Mutex
	log []*hit
}

type hit struct {
	host, path, worker string
	start, end         time.Time
}

func newSite(t *testing.T, hosts int, s *site) *site {
	var servers []*httptest.Server
	for i := range hosts {
		srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.answer(i, w, r) }))
		servers, s.hosts = append(servers, srv), append(s.hosts, "http://"+srv.Listener.Addr().String())
	}
	for _, srv := range servers {
		srv.Start()
		t.Cleanup(srv.Close)
	}
	return s
}

func (s *site) answer(host int, w http.ResponseWriter, r *http.Request) {
	h := &hit{host: s.hosts[host], path: r.URL.Path, worker: r.Header.Get("Worker")}
	s.mu.Lock()
	h.start, s.log = time.Now(), append(s.log, h)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		h.end = time.Now()
	}()
	if s.hook != nil && s.hook(w, r) {
		return
	}
	n, err := strconv.Atoi(r.URL.Path[1:])
	if err != nil {
		http.NotFound(w, r)
		return
	}
	time.Sleep(s.takes)
	page := fmt.Sprintf("page %d\n%s/%d", n, s.hosts[(host+1)%len(s.hosts)], n)
	for child := 2 * n; child <= min(2*n+1, s.pages); child++ {
		page += fmt.Sprintf("\n%s/%d", h.host, child)
	}
	_, _ = io.WriteString(w, page)
}

func (s *site) seeds() (urls []string) {
	for _, host := range s.hosts {
		urls = append(urls, host+"/1")
	}
	return urls
}

func (s *site) all() (urls []string) {
	for _, host := range s.hosts {
		for n := range s.pages {
			urls = append(urls, fmt.Sprintf("%s/%d", host, n+1))
		}
	}
	return urls
}

// hits returns the requests that match, in the order they came.
func (s *site) hits(match func(hit) bool) (hits []hit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.log {
		if match(*h) {
			hits = append(hits, *h)
		}
	}
	return hits
}

func isPage(h hit) bool { return h.path != "/robots.txt" }

func by(worker string) func(hit) bool {
	return func(h hit) bool { return h.worker == worker && isPage(h) }
}

func (s *site) await(t *testing.T, n int, match func(hit) bool) {
	t.Helper()
	require.Eventually(t, func() bool { return len(s.hits(match)) >= n }, long, 2*time.Millisecond)
}

// checkLimits checks each host's log. A request may reach the site late, and so
// come close to the next; but the nth cannot come before n delays have passed.
func (s *site) checkLimits(t *testing.T, delay time.Duration) {
	t.Helper()
	for _, host := range s.hosts {
		hits := s.hits(func(h hit) bool { return h.host == host })
		for i, h := range hits {
			others := slices.DeleteFunc(slices.Clone(hits[:i]), func(o hit) bool { return o.end.Before(h.start) })
			assert.Less(t, len(others), perHost, "%+v came during %+v", h, others)
			// The first is robots.txt, whose answer the second waits for.
			assert.GreaterOrEqual(t, h.start.Sub(hits[0].start), time.Duration(i-1)*delay, "%+v", h)
		}
	}
}
