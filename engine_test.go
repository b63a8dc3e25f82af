package trawl_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/retry"
)

func TestSimpleVisitsBreadthFirstOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := site(map[string]*components.Response{
			"http://a.test/":    page("/1", "/old", "/3"),
			"http://b.test/":    page("/1"),
			"http://a.test/1":   page("/1/1"),
			"http://a.test/old": moved("/2"),
			"http://a.test/2":   page(), "http://a.test/3": page(), "http://a.test/1/1": page(), "http://b.test/1": page(),
		})
		w.takes = time.Second
		items, _, err := build(t, wire(w), "simple", nil).Run(t.Context(), seeds.URLs("http://a.test/", "http://b.test/"))
		require.NoError(t, err)
		assert.Equal(t, []string{
			"http://a.test/", "http://b.test/", "http://a.test/1", "http://a.test/2", "http://a.test/3", "http://b.test/1", "http://a.test/1/1",
		}, items)
		assert.GreaterOrEqual(t, slices.Min(gaps(w.log)), time.Second)
	})
}

func TestHigherPriorityGoesFirst(t *testing.T) {
	f := wireWith(everywhere(), func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		parsed := components.Parsed[string]{Items: []string{resp.URL}}
		if resp.Request.Depth == 0 {
			parsed.Follow = []*components.Request{{URL: resp.URL + "/late", Priority: -1}, {URL: resp.URL + "/soon", Priority: 1}}
		}
		return parsed, nil
	})
	items, _, err := build(t, f, "simple", fast()).Run(t.Context(), seeds.URLs("http://s.test/a", "http://s.test/b"))
	require.NoError(t, err)
	assert.Equal(t, "a a/soon b b/soon a/late b/late", strings.ReplaceAll(strings.Join(items, " "), "http://s.test/", ""))
}

func TestExecutorKeepsTheOrderOfTheSeedsWithinAWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		urls := numbered("http://h.test/%d/", 300)
		w := &web{}
		var whileFirstWaited int
		w.answer = func(req *components.Request, _ int) (*components.Response, error) {
			if req.URL == urls[0] {
				time.Sleep(20 * time.Second)
				whileFirstWaited = len(w.hits(""))
			}
			time.Sleep(time.Duration(len(req.URL)*37%50) * time.Millisecond)
			if strings.HasSuffix(req.URL, "0/") {
				return page("more"), nil
			}
			return page(), nil
		}
		items, _, err := build(t, wire(w), "executor", &trawl.Options{Concurrency: 4, Delay: trawl.None}).Run(t.Context(), seeds.URLs(urls...))
		require.NoError(t, err)
		var want []string
		for i, url := range urls {
			if want = append(want, url); i%10 == 0 {
				want = append(want, url+"more")
			}
		}
		assert.Equal(t, want, items)
		assert.Equal(t, 32, whileFirstWaited)
	})
}

func TestAChainOfSlowParsersIsFollowedToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := wireWith(everywhere(), func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
			time.Sleep(100 * time.Millisecond)
			parsed := components.Parsed[string]{Items: []string{resp.URL}}
			if resp.Request.Depth < 4 {
				parsed.Follow = append(parsed.Follow, resp.Follow(fmt.Sprint("/", resp.Request.Depth)))
			}
			return parsed, nil
		})
		items, _, err := build(t, f, "pool", &trawl.Options{Concurrency: 8}).Run(t.Context(), seeds.URLs("http://s.test/"))
		require.NoError(t, err)
		assert.Len(t, items, 5)
	})
}

func TestGoroutinesFollowTheWorkersNotTheQueue(t *testing.T) {
	w := everywhere()
	w.answer = func(req *components.Request, _ int) (*components.Response, error) {
		if req.Depth == 0 {
			return page(numbered("/%d", 100_000)...), nil
		}
		return page(), nil
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	before, most := runtime.NumGoroutine(), 0
	opts := &trawl.Options{Concurrency: 4, Delay: trawl.None, Observer: func(e trawl.Event) {
		if most = max(most, runtime.NumGoroutine()); e.Totals.Done >= 50 {
			cancel()
		}
	}}
	items, report, err := build(t, wire(w), "pool", opts).Run(ctx, seeds.URLs("http://s.test/"))
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, items, report.Done)
	assert.Less(t, report.Done, 100)
	assert.Equal(t, 100_001, report.Done+report.Queued)
	assert.Less(t, most-before, 30)
}

// A synctest bubble fails if any of its goroutines outlives it.
func TestNothingIsLeftRunning(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &web{takes: time.Second, answer: func(req *components.Request, _ int) (*components.Response, error) {
					if strings.HasSuffix(req.URL, "7") {
						return status(503, "Retry-After", "300"), nil
					}
					return page(), nil
				}}
				c := build(t, wire(w), kind, nil)
				var read, got int
				for _, err := range c.Stream(t.Context(), endless("http://s.test/%d", &read)) {
					require.NoError(t, err)
					if got++; got == 3 {
						break
					}
				}
				assert.Less(t, read, 30_000)

				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				began := time.Now()
				items, report, err := c.Run(ctx, seeds.URLs(numbered("http://s.test/%d", 100)...))
				require.ErrorIs(t, err, context.DeadlineExceeded)
				assert.Equal(t, time.Minute, time.Since(began))
				assert.GreaterOrEqual(t, len(items), 7)
				assert.Zero(t, report.Failed)
			})
		})
	}
}

func TestFailuresCostOnlyThemselves(t *testing.T) {
	parser := components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[int], error) {
		switch resp.URL {
		case "http://s.test/panics":
			panic("boom")
		case "http://s.test/errs":
			return components.Parsed[int]{Items: []int{9}}, errors.New("no table")
		}
		return components.Parsed[int]{Items: []int{1, 2, 3, 4, 5}}, components.ItemErrors{errors.New("bad price")}
	})
	process := components.ProcessFunc(func(_ context.Context, n int) (int, error) {
		switch n {
		case 2:
			return 0, components.ErrDrop
		case 3:
			return 0, errors.New("three")
		case 4:
			panic("four")
		}
		return n, nil
	})
	c := build(t, factory.New(everywhere(), parser, process, nil), "simple", fast())
	from := seeds.URLs("http://s.test/panics", "http://s.test/errs", "http://s.test/ok")

	items, report, err := c.Run(t.Context(), from)
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Equal(t, []int{1, 5}, items)
	assert.Equal(t, map[string]int{"panic": 1, "parse error": 1}, report.FailedBy)
	assert.Equal(t, []int{1, 1, 3}, []int{report.Done, report.Dropped, report.FailedItems})
	assert.Contains(t, report.Failures[0].Stack, "engine_test.go")

	var told []string
	for n, err := range c.Stream(t.Context(), from) {
		if _, ok := errors.AsType[*trawl.PageError](err); ok {
			told = append(told, err.Error())
		} else {
			told = append(told, fmt.Sprint(n, err))
		}
	}
	assert.Equal(t, []string{
		"parse http://s.test/panics: panic: boom", "parse http://s.test/errs: no table", "1 <nil>", "5 <nil>",
		"parse http://s.test/ok: bad price", "process http://s.test/ok: three", "process http://s.test/ok: panic: four",
	}, told)
}

func TestAMissingLinkIsBrokenButAMissingSeedOrDetailFails(t *testing.T) {
	f := wireWith(site(map[string]*components.Response{"http://s.test/": page()}),
		func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
			detail, elsewhere := resp.Follow("/detail"), resp.Follow("http://other.test/")
			err := errors.Join(detail.SetPayload(1), elsewhere.SetPayload(2))
			return components.Parsed[string]{Follow: []*components.Request{resp.Follow("/link"), detail, elsewhere, resp.Follow("mailto:a@s.test")}}, err
		})
	_, report, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.URLs("http://s.test/", "http://s.test/seed"))
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Equal(t, []trawl.BrokenLink{{URL: "http://s.test/link", Referer: "http://s.test/"}}, report.BrokenLinks)
	assert.Equal(t, map[string]int{"HTTP 404": 2}, report.FailedBy)
	assert.Equal(t, 1, report.FailedItems)
	assert.Equal(t, map[string]int{"out of scope": 1, "not a web URL": 1}, report.SkippedBy)
}

func TestSeedErrors(t *testing.T) {
	from := func(last error) components.Seeds {
		return func(context.Context) iter.Seq2[*components.Request, error] {
			return func(yield func(*components.Request, error) bool) {
				_ = yield(&components.Request{URL: "http://s.test/"}, nil) && yield(&components.Request{URL: "not a url"}, nil) && yield(nil, last)
			}
		}
	}
	w := everywhere()
	c := build(t, wire(w), "pool", fast())
	_, _, err := c.Run(t.Context(), from(errors.New("disk gone")))
	require.ErrorContains(t, err, "disk gone")
	assert.Empty(t, w.log)

	items, report, err := c.Run(t.Context(), from(&components.SeedError{Where: "urls.txt:3", Err: errors.New("not a URL")}))
	require.ErrorIs(t, err, trawl.ErrPagesFailed)
	assert.Len(t, items, 1)
	assert.Equal(t, map[string]int{"bad seed": 2}, report.FailedBy)
	assert.EqualError(t, report.Failures[1], "seed urls.txt:3: not a URL")
}

func TestRequestsAreTheSameByMethodURLBodyLabelAndKey(t *testing.T) {
	w := everywhere()
	const url = "http://s.test/api?a=1&b=2"
	f := wire(w)
	f.Add(factory.Route(factory.Label("x"), nil, components.ParseFunc(urlAndLinks), processor.Identity[string]()))
	_, report, err := build(t, f, "pool", fast()).Run(t.Context(), seeds.Requests(
		&components.Request{URL: url}, &components.Request{URL: "http://s.test/api?b=2&a=1#top", Method: "get"},
		&components.Request{URL: url, Method: "POST", Body: []byte("page=1")},
		&components.Request{URL: url, Method: "POST", Body: []byte("page=2")},
		&components.Request{URL: url, Method: "POST", Body: []byte("page=1")},
		&components.Request{URL: url, Label: "x"}, &components.Request{URL: url, Key: "x"},
		&components.Request{URL: url, Again: true}, &components.Request{URL: url, Again: true},
	))
	require.NoError(t, err)
	assert.Len(t, w.log, 7)
	assert.Equal(t, map[string]int{"seen": 2}, report.SkippedBy)
}

func TestErrRetrySharesThePolicysAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &web{answer: func(req *components.Request, nth int) (*components.Response, error) {
			if nth == 1 {
				return status(500), nil
			}
			if nth == 3 && strings.HasSuffix(req.URL, "/clears") {
				return html("ready"), nil
			}
			return html("wait"), nil
		}}
		f := wireWith(w, func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
			if string(resp.Body) == "wait" {
				return components.Parsed[string]{}, components.ErrRetry
			}
			return components.Parsed[string]{Items: []string{resp.URL}}, nil
		})
		items, report, err := build(t, f, "pool", nil).Run(t.Context(), seeds.URLs("http://s.test/clears", "http://s.test/never"))
		require.ErrorIs(t, err, trawl.ErrPagesFailed)
		assert.Equal(t, []string{"http://s.test/clears"}, items)
		assert.Equal(t, map[string]int{"http://s.test/clears": 3, "http://s.test/never": 4}, w.counts)
		assert.Equal(t, 5, report.Retries)
	})
}

func TestAttemptsNeverMultiply(t *testing.T) {
	for name, wrap := range map[string]func(components.HTTPSender) components.HTTPSender{
		"wrapped": func(s components.HTTPSender) components.HTTPSender {
			return retry.Wrap(s, retry.Constant(2, time.Second))
		},
		"wrapped, and hidden": func(s components.HTTPSender) components.HTTPSender {
			return components.SendFunc(retry.Wrap(s, retry.Constant(2, time.Second)).Send)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := site(map[string]*components.Response{"http://s.test/": status(502)})
				_, report, _ := crawl(t, wrap(w), nil, "http://s.test/")
				assert.Equal(t, []time.Duration{time.Second}, gaps(w.log))
				assert.Equal(t, map[string]int{"HTTP 502": 1}, report.FailedBy)
			})
		})
	}
}

func TestASlowPersisterSlowsTheFetching(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := everywhere()
		var saved, lead int
		var busy atomic.Bool
		persister := components.PersistFunc(func(_ context.Context, items []string) error {
			assert.False(t, busy.Swap(true))
			time.Sleep(time.Second)
			lead = max(lead, len(w.hits(""))-saved)
			saved += len(items)
			busy.Store(false)
			return nil
		})
		f := factory.New(w, components.ParseFunc(urlAndLinks), processor.Identity[string](), persister)
		_, err := build(t, f, "pool", &trawl.Options{Concurrency: 4, Delay: trawl.None}).RunAndSave(t.Context(), seeds.URLs(numbered("http://s.test/%d", 200)...))
		require.NoError(t, err)
		assert.Equal(t, 200, saved)
		assert.LessOrEqual(t, lead, 12)
	})
}

// A recorder is a persister that notes which of its methods are called.
type recorder struct {
	calls []string
	err   error
}

func (r *recorder) note(call string) error {
	r.calls = slices.Compact(append(r.calls, call))
	return nil
}
func (r *recorder) Open(context.Context) error   { return r.note("open") }
func (r *recorder) Commit(context.Context) error { return r.note("commit") }
func (r *recorder) Provisional() bool            { return true }
func (r *recorder) Close() error                 { return r.note("close") }
func (r *recorder) Persist(context.Context, []string) error {
	return errors.Join(r.note("persist"), r.err)
}

type wrapper struct{ components.Persister[string] }

func (w wrapper) Unwrap() components.Persister[string] { return w.Persister }

func TestOnlyAGoodRunIsCommitted(t *testing.T) {
	w := site(map[string]*components.Response{"http://s.test/": page(), "http://s.test/2": page()})
	for name, c := range map[string]struct {
		urls     []string
		minItems int
		err      error
		want     string
	}{
		"good":              {urls: []string{"/", "/2", "/gone"}, want: "open persist commit close"},
		"as many failed":    {urls: []string{"/", "/gone"}, want: "open persist close"},
		"no items":          {urls: []string{"/gone"}, want: "open close"},
		"a failed check":    {urls: []string{"/"}, minItems: 2, want: "open persist close"},
		"persister's error": {urls: []string{"/"}, err: errors.New("disk full"), want: "open persist close"},
	} {
		t.Run(name, func(t *testing.T) {
			r := &recorder{err: c.err}
			for i := range c.urls {
				c.urls[i] = "http://s.test" + c.urls[i]
			}
			f := factory.New(w, components.ParseFunc(urlAndLinks), processor.Identity[string](), wrapper{r})
			report, err := build(t, f, "pool", &trawl.Options{Delay: trawl.None, MinItems: c.minItems}).RunAndSave(t.Context(), seeds.URLs(c.urls...))
			assert.Equal(t, c.want, strings.Join(r.calls, " "))
			assert.Equal(t, name == "good", report.Good)
			assert.Equal(t, c.minItems > 0, errors.Is(err, trawl.ErrCheckFailed))
			assert.Equal(t, c.err != nil, c.err != nil && errors.Is(err, c.err))
		})
	}
}

func TestUniqueKeepsEachInstancesKeysApart(t *testing.T) {
	same := func(string) string { return "one key" }
	f := factory.New(everywhere(), components.ParseFunc(urlAndLinks), processor.Unique(same), nil)
	f.Add(factory.Route(factory.Host("b.test"), nil, components.ParseFunc(urlAndLinks), processor.Unique(same)))
	c := build(t, f, "executor", fast())
	for range 2 {
		items, report, err := c.Run(t.Context(), seeds.URLs("http://a.test/1", "http://a.test/2", "http://b.test/1", "http://b.test/2"))
		require.NoError(t, err)
		assert.Equal(t, []string{"http://a.test/1", "http://b.test/1"}, items)
		assert.Equal(t, 2, report.Dropped)
	}
}

func TestTheObserverAndTheLogHearOfEveryRequestButNoPassword(t *testing.T) {
	w := site(map[string]*components.Response{
		"http://s.test/": page("/old", "/gone", "/no", "http://other.test/"), "http://s.test/old": moved("/new"),
		"http://s.test/new": page(), "http://s.test/no": status(403),
	})
	var events []string
	var log strings.Builder
	opts := &trawl.Options{
		Delay: trawl.None, Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Observer: func(e trawl.Event) { events = append(events, fmt.Sprint(e.Outcome, " ", e.URL)) },
	}
	_, report, err := crawl(t, w, opts, "http://me:sesame@s.test/")
	assert.ElementsMatch(t, []string{
		"started ", "done http://s.test/", "skipped http://other.test/", "redirected http://s.test/old",
		"done http://s.test/new", "broken link http://s.test/gone", "failed http://s.test/no",
	}, events)
	assert.Contains(t, log.String(), "HTTP 403 Forbidden")
	assert.NotContains(t, fmt.Sprintf("%s %#v %v", log.String(), report, err), "sesame")
}
