package postgres_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/factory"
)

// A site is a tree of pages, /0 to /n-1, that logs its requests.
type site struct {
	URL   string
	pages int
	// hook, if set, sees each request first, and reports whether it has answered.
	hook func(w http.ResponseWriter, r *http.Request) bool

	mu           sync.Mutex
	log          []hit
	active, peak int
}

type hit struct {
	path, agent string
	at          time.Time
}

func serve(t *testing.T, pages int, latency time.Duration, hook func(http.ResponseWriter, *http.Request) bool) *site {
	s := &site{pages: pages, hook: hook}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.note(r)
		select {
		case <-time.After(latency):
		case <-r.Context().Done():
		}
		s.mu.Lock()
		s.active--
		s.mu.Unlock()
		w.Header().Set("Content-Type", "text/html")
		if s.hook == nil || !s.hook(w, r) {
			s.answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *site) note(r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, hit{r.URL.Path, r.UserAgent(), time.Now()})
	s.active++
	s.peak = max(s.peak, s.active)
}

func (s *site) answer(w http.ResponseWriter, r *http.Request) {
	const fanOut = 8
	n, err := strconv.Atoi(r.URL.Path[1:])
	if err != nil {
		http.NotFound(w, r)
		return
	}
	fmt.Fprint(w, `<a href="/0">home</a>`)
	for child := fanOut*n + 1; child <= fanOut*n+fanOut && child < s.pages; child++ {
		fmt.Fprintf(w, `<a href="/%d">more</a>`, child)
	}
}

// hits returns the requests for pages, or if a path is given, for that.
func (s *site) hits(path ...string) []hit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.log), func(h hit) bool {
		return len(path) == 0 && h.path == "/robots.txt" || len(path) > 0 && h.path != path[0]
	})
}

func (s *site) mostAtOnce() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

// agents returns the names of the workers that have asked for pages.
func (s *site) agents() (names []string) {
	for _, h := range s.hits() {
		names = append(names, h.agent)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (s *site) all() (urls []string) {
	for n := range s.pages {
		urls = append(urls, fmt.Sprint(s.URL, "/", n))
	}
	return urls
}

type page struct{ URL string }

func parsePage(_ context.Context, resp *components.Response) (components.Parsed[page], error) {
	parsed := components.Parsed[page]{Items: []page{{resp.URL}}}
	links, err := resp.Links()
	for _, link := range links {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: link.URL})
	}
	return parsed, err
}

// A job is what each of its workers is started with.
type job struct {
	Database, Name string
	Seeds          []string
	Store          postgres.Options
	Options        trawl.Options `json:"-"`

	parse     func(context.Context, *components.Response) (components.Parsed[page], error)
	sender    func() components.HTTPSender
	source    func(worker int) components.Seeds
	persister func(worker int) components.Persister[page]
}

func newJob(t *testing.T, database string, sites ...*site) *job {
	j := &job{
		Database: database, Name: fmt.Sprintf("%.90s", strings.NewReplacer("/", "-", ",", "", "'", "", ".", "").Replace(t.Name())),
		Store:   postgres.Options{JoinWindow: time.Millisecond},
		Options: trawl.Options{Delay: trawl.None, Concurrency: 4},
	}
	for _, s := range sites {
		j.Seeds = append(j.Seeds, s.URL+"/0")
	}
	return j
}

func (j *job) store() *postgres.Store { return postgres.New(j.Database, j.Name, &j.Store) }

// work is one worker, whose number is its User-Agent.
func (j *job) work(ctx context.Context, worker int) (*trawl.Report, error) {
	parse, source := parsePage, seeds.URLs(j.Seeds...)
	if j.parse != nil {
		parse = j.parse
	}
	if j.source != nil {
		source = j.source(worker)
	}
	var persister components.Persister[page]
	if j.persister != nil {
		persister = j.persister(worker)
	}
	opts := j.Options
	opts.Store = j.store()
	var client components.HTTPSender = sender.HTTP(&sender.Options{UserAgent: strconv.Itoa(worker)})
	if j.sender != nil {
		client = j.sender()
	}
	c, err := factory.New(client, components.ParseFunc(parse), processor.Identity[page](), persister).Pool(&opts)
	if err != nil {
		return nil, err
	}
	return c.RunAndSave(ctx, source)
}

// run has n workers share a run, and returns the first's report. None fetches
// anything until all have joined.
func (j *job) run(t *testing.T, n int) (*trawl.Report, error) {
	reports, errs := make([]*trawl.Report, n), make([]error, n)
	var joined, ended sync.WaitGroup
	joined.Add(n)
	for i := range n {
		own, join := *j, sync.OnceFunc(joined.Done)
		own.Options.Observer = func(trawl.Event) {
			join()
			joined.Wait()
		}
		ended.Go(func() {
			defer join()
			reports[i], errs[i] = own.work(t.Context(), i)
		})
	}
	ended.Wait()
	for i := range n {
		require.Equal(t, errs[0] == nil, errs[i] == nil, "%v", errs)
		require.Equal(t, reports[0].Items, reports[i].Items, "every worker reports the whole job")
	}
	return reports[0], errs[0]
}

func (j *job) mustRun(t *testing.T, n int) *trawl.Report {
	report, err := j.run(t, n)
	require.NoError(t, err)
	return report
}

func (j *job) ledger(t *testing.T) *postgres.Ledger {
	l, err := j.store().OpenLedger(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// items returns the URLs that are the job's items.
func (j *job) items(t *testing.T) (urls []string) {
	for item, err := range j.ledger(t).Items(t.Context()) {
		require.NoError(t, err)
		urls = append(urls, item.Record[0].Value.(string))
	}
	return urls
}

// ask returns the first column of a query's rows.
func ask[T any](t *testing.T, database, sql string) []T {
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(t, err)
	return values
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 2*time.Minute, 10*time.Millisecond)
}

// together runs cases that mostly wait, all at once.
func together(t *testing.T, cases map[string]func(*testing.T, string), database string) {
	var running sync.WaitGroup
	for name, test := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, database) }) })
	}
	running.Wait()
}
