package trawl_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

// A table is a persister that, like a database, counts what it holds of each run.
type table[U any] struct {
	rows   []U
	held   map[string]int64
	run    string
	failAt int // the number of rows at which it fails once
}

func (t *table[U]) Resume(_ context.Context, run string) (int64, error) {
	if t.run = run; t.held == nil {
		t.held = map[string]int64{}
	}
	return t.held[run], nil
}

func (t *table[U]) Persist(_ context.Context, items []U) error {
	if t.failAt > 0 && len(t.rows)+len(items) >= t.failAt {
		t.failAt = 0
		return errors.New("connection lost")
	}
	t.rows = append(t.rows, items...)
	t.held[t.run] += int64(len(items))
	return nil
}

func stored(t *testing.T) (trawl.Options, string) {
	path := filepath.Join(t.TempDir(), "job.trawl")
	return trawl.Options{Delay: trawl.None, Store: sqlite.New(path)}, path
}

// tree returns a web of n pages, each of which links to two more.
func tree(n int) *web {
	return &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		i, _ := strconv.Atoi(req.URL[strings.LastIndexByte(req.URL, '/')+1:])
		return page(fmt.Sprint("/", (2*i+1)%n), fmt.Sprint("/", (2*i+2)%n)), nil
	}}
}

// stopping runs c again and again, cancelling each time after some pages, until it finishes.
func stopping[U any](t *testing.T, f *factory.Factory[U], kind string, opts trawl.Options, from components.Seeds) *trawl.Report {
	for round := range 200 {
		ctx, cancel := context.WithCancel(t.Context())
		events := 0
		opts.Observer = func(trawl.Event) {
			if events++; events > 20 {
				cancel()
			}
		}
		report, err := build(t, f, kind, &opts).RunAndSave(ctx, from)
		cancel()
		assert.Equal(t, round > 0, report.Resumed)
		if err == nil {
			assert.Positive(t, round)
			return report
		}
		require.True(t, errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "connection lost"), err)
	}
	panic("the job never finished")
}

func TestAStoppedJobEndsWithEachItemOnce(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			opts, path := stored(t)
			w, db, file := tree(150), &table[string]{failAt: 70}, &persistence.Memory[string]{}
			f := factory.New(w, components.ParseFunc(urlAndLinks), processor.Identity[string](), persistence.FanOut[string](file, db))
			report := stopping(t, f, kind, opts, seeds.Requests(
				&components.Request{URL: "http://me:sesame@s.test/0", Header: http.Header{"X-Key": {"sesame"}}}))
			assert.ElementsMatch(t, numbered("http://s.test/%d", 150), db.rows)
			assert.Equal(t, db.rows, file.Items())
			assert.Equal(t, 151, report.Skipped)

			for _, h := range w.log {
				require.Equal(t, "sesame", h.Header.Get("X-Key"), "credentials outlive a restart")
			}
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.NotContains(t, string(data), "sesame")
		})
	}
}

func TestOrderLimitsAndUniquenessCarryOver(t *testing.T) {
	opts, _ := stored(t)
	db, urls := &table[string]{}, numbered("http://s.test/%03d", 900)
	opts.Concurrency = 4
	stopping(t, factory.New(everywhere(), components.ParseFunc(urlAndLinks), processor.Unique(func(url string) string { return url[15:] }), db),
		"executor", opts, seeds.URLs(urls...))
	assert.Equal(t, urls[:100], db.rows)

	for _, limit := range []*int{&opts.MaxPages, &opts.MaxPagesPerSite} {
		opts.Store, db = sqlite.New(filepath.Join(t.TempDir(), "job.trawl")), &table[string]{}
		*limit = 100
		stopping(t, factory.New(tree(1000), components.ParseFunc(urlAndLinks), processor.Identity[string](), db), "pool", opts, seeds.URLs("http://s.test/0"))
		assert.Len(t, db.rows, 100)
		*limit = 0
	}
}

func TestAnUnfinishedRunRefusesOtherSeeds(t *testing.T) {
	opts, _ := stored(t)
	db := &table[string]{failAt: 1}
	f := factory.New(tree(5), components.ParseFunc(urlAndLinks), processor.Identity[string](), db)
	_, err := build(t, f, "pool", &opts).RunAndSave(t.Context(), seeds.URLs("http://a.test/0"))
	require.ErrorContains(t, err, "connection lost")
	_, err = build(t, f, "pool", &opts).RunAndSave(t.Context(), seeds.URLs("http://b.test/0"))
	require.ErrorIs(t, err, sqlite.ErrOtherJob)
	opts.Fresh, db.rows = true, nil
	_, err = build(t, f, "pool", &opts).RunAndSave(t.Context(), seeds.URLs("http://b.test/0"))
	require.NoError(t, err)
	assert.ElementsMatch(t, numbered("http://b.test/%d", 5), db.rows)
}

func TestATypeThatWouldNotComeBackWholeIsRefused(t *testing.T) {
	type lossy struct{ Name, secret string }
	opts, _ := stored(t)
	_, err := factory.New(everywhere(), components.ParseFunc(urlAndLinks),
		components.ProcessFunc(func(context.Context, string) (lossy, error) { return lossy{secret: "x"}, nil }), nil).Pool(&opts)
	assert.ErrorContains(t, err, "secret")
}

type offer struct {
	Name  string   `json:"name" css:"h1"`
	Price *float64 `json:"price" css:".price"`
	Seen  string   `json:"seen" extract:"fetched_at"`
}

// A market is a shop that changes between runs of one job.
type market struct {
	*testing.T
	opts     trawl.Options
	products int
	answers  map[int]*components.Response // in place of the usual page
	db       table[offer]
	file     persistence.Memory[offer]
	web      *web
}

func newMarket(t *testing.T, products int) *market {
	opts, _ := stored(t)
	return &market{T: t, opts: opts, products: products, answers: map[int]*components.Response{}}
}

func product(i int, class string, price int) *components.Response {
	resp := html(fmt.Sprintf(`<h1>p%d</h1><p class="%s">%d</p>`, i, class, price))
	resp.Header.Set("Etag", fmt.Sprintf(`"%s-%d"`, class, price))
	return resp
}

func (m *market) run() (*trawl.Report, error) {
	m.web = &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		i, err := strconv.Atoi(strings.TrimPrefix(req.URL, "http://s.test/"))
		if err != nil {
			return page(numbered("/%d", m.products)...), nil
		}
		resp := m.answers[i]
		if resp == nil {
			resp = product(i, "price", 10)
		}
		if tag := req.Header.Get("If-None-Match"); tag != "" && tag == resp.Header.Get("Etag") {
			return status(304), nil
		}
		return resp, nil
	}}
	f := factory.New(m.web, parser.Links(parser.Struct[offer](nil), nil), processor.Identity[offer](), persistence.FanOut[offer](&m.db, &m.file))
	return build(m, f, "pool", &m.opts).RunAndSave(m.Context(), seeds.URLs("http://s.test/"))
}

func (m *market) mustRun() *trawl.Report {
	report, err := m.run()
	require.NoError(m, err)
	return report
}

func TestACollapsedFieldFailsTheRunUntilItIsAccepted(t *testing.T) {
	m := newMarket(t, 40)
	assert.Contains(t, m.mustRun().Fields, trawl.FillRate{Field: "price", Filled: 40, Items: 40})
	for i := range 40 {
		m.answers[i] = product(i, "cost", 10)
	}
	for range 2 { // a bad run is no baseline
		report, err := m.run()
		require.ErrorIs(t, err, trawl.ErrCheckFailed)
		assert.ErrorContains(t, err, "field price was filled in 40 of 40 items and is now in 0 of 40, as at http://s.test/")
		assert.False(t, report.Good)
		assert.Len(t, m.db.rows, 40, "what cannot be taken back is not written")
	}
	m.opts.Accept = true
	assert.Equal(t, []string{"price (.price)"}, m.mustRun().Unmatched)
	assert.Empty(t, m.web.log, "accepting fetches nothing")
	assert.Len(t, m.db.rows, 80)
	m.opts.Accept = false
	m.mustRun()
}

func TestWhatCountsAsACollapse(t *testing.T) {
	for _, c := range []struct {
		before, after, unpriced int
		alarm                   bool
	}{
		{100, 40, 0, true}, {100, 60, 0, false}, {8, 3, 0, false}, {2, 0, 0, true},
		{90, 90, 30, true}, {90, 90, 10, false}, {6, 6, 3, false}, {3, 3, 3, true}, {1, 1, 1, true}, {10, 1, 0, true},
	} {
		m := newMarket(t, c.before)
		m.mustRun()
		m.products = c.after
		for i := range c.unpriced {
			m.answers[i] = product(i, "cost", 10)
		}
		_, err := m.run()
		assert.Equal(t, c.alarm, errors.Is(err, trawl.ErrCheckFailed), "%+v: %v", c, err)
	}
}

func TestRequiredFields(t *testing.T) {
	m := newMarket(t, 3)
	m.answers[1], m.opts.Require, m.opts.Accept = product(1, "cost", 10), []string{"name", "price"}, true
	report, err := m.run()
	require.ErrorIs(t, err, trawl.ErrCheckFailed)
	assert.Equal(t, []string{"field price is required, but is empty in 1 of 3 items, as at http://s.test/1"}, report.FailedChecks)
}

func TestUnchangedPagesAreReusedOnlyUnderTheSameVersion(t *testing.T) {
	m := newMarket(t, 10)
	for _, c := range []struct {
		version   string
		unchanged int
	}{{"", 0}, {"", 0}, {"1", 0}, {"1", 9}, {"1", 9}, {"2", 0}} {
		m.opts.Version, m.answers[3] = c.version, product(3, "price", len(m.db.rows))
		want := float64(len(m.db.rows))
		assert.Equal(t, c.unchanged, m.mustRun().Unchanged)
		items := m.file.Items()
		require.Len(t, items, 10)
		assert.Equal(t, want, *items[slices.IndexFunc(items, func(o offer) bool { return o.Name == "p3" })].Price)
	}
}

func TestChangesAndRetriedFailures(t *testing.T) {
	m := newMarket(t, 20)
	var changes persistence.Memory[components.Record]
	m.opts.Changes, m.opts.Key = &changes, []string{"name"}
	listed := func() (all []string) {
		for _, c := range changes.Items() {
			all = append(all, fmt.Sprint(c.Get("change"), " ", c.Get("name")))
		}
		return all
	}
	assert.Equal(t, 20, m.mustRun().Changes)

	m.products, m.answers = 21, map[int]*components.Response{1: product(1, "price", 9), 2: status(404), 3: status(403)}
	_, err := m.run()
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.ElementsMatch(t, []string{"changed p1", "removed p2", "added p20"}, listed())

	m.opts.RetryFailed, m.answers[3] = true, product(3, "price", 8)
	assert.Zero(t, m.mustRun().Failed)
	assert.Len(t, m.web.log, 1)
	assert.Len(t, m.file.Items(), 20)
	assert.Len(t, m.db.rows, 40)
	assert.ElementsMatch(t, []string{"changed p1", "removed p2", "added p20", "changed p3"}, listed())
}

func TestAFreshRunHasNoFailuresToRetry(t *testing.T) {
	_, err := wire(everywhere()).Pool(&trawl.Options{RetryFailed: true, Fresh: true})
	assert.ErrorContains(t, err, "use one of them")
}

func TestWithNoStoreADatabaseStillWaitsForTheChecks(t *testing.T) {
	m := newMarket(t, 3)
	m.opts.Store, m.opts.MinItems, m.db.held = nil, 4, map[string]int64{}
	_, err := m.run()
	require.ErrorIs(t, err, trawl.ErrCheckFailed)
	assert.Empty(t, m.db.rows)
	m.products = 1500
	m.mustRun()
	assert.Len(t, m.db.rows, 1500)
	assert.Equal(t, m.db.rows, m.file.Items())
}

func TestARetryAfterOutlivesTheProcess(t *testing.T) {
	for _, kind := range kinds {
		for _, killed := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				opts, path := stored(t)
				w := &web{answer: func(_ *components.Request, nth int) (*components.Response, error) {
					if nth == 1 {
						return status(429, "Retry-After", "300"), nil
					}
					return page(), nil
				}}
				f := factory.New(w, components.ParseFunc(urlAndLinks), processor.Identity[string](), &table[string]{})
				ctx, stop := context.WithCancel(t.Context())
				left := t.TempDir()
				time.AfterFunc(time.Second, func() {
					assert.NoError(t, os.CopyFS(left, os.DirFS(filepath.Dir(path)))) // what a kill would leave
					stop()
				})
				_, err := build(t, f, kind, &opts).RunAndSave(ctx, seeds.URLs("http://s.test/"))
				require.ErrorIs(t, err, context.Canceled)
				if killed {
					opts.Store = sqlite.New(filepath.Join(left, filepath.Base(path)))
				}
				_, err = build(t, f, kind, &opts).RunAndSave(t.Context(), seeds.URLs("http://s.test/"))
				require.NoError(t, err)
				assert.Equal(t, []time.Duration{300 * time.Second}, gaps(w.log), "%s, killed: %v", kind, killed)
			})
		}
	}
}
