package sqlite_test

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
)

var update = flag.Bool("update", false, "write the store of the latest format in testdata anew")

// fixture is a store as the release of format 1 wrote it, and latestFixture one of today's format.
const fixture, latestFixture = "testdata/format1.trawl", "testdata/format2.trawl"

var shopJob = store.Job{Name: "shop", Version: "1", ItemType: "record", CountSites: true}

func tea(price any) components.Record {
	return record("id", "tea", "price", price, "tags", []any{"green", int64(1), true}, "at", time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC))
}

func link(path string) *store.Task {
	t := storetest.Task("shop.test", path)
	t.Request.Referer, t.Request.Depth = "https://shop.test/", 1
	return t
}

func detail() *store.Task {
	t := link("down")
	t.Request.Payload, t.Request.Vars = []byte(`{"id":"cup"}`), map[string]string{"row": "1"}
	return t
}

// writeShop makes a good run, and then an unfinished one with every outcome.
func writeShop(t *testing.T, path string) {
	c := storetest.Start(t, sqlite.New(path), shopJob)
	defer c.Close()
	c.Seed(link("tea?a=1&b=2"), link("later"))
	c.Drain(func(*store.Task) *store.Result {
		p := pageOf(c, tea(1.5))
		p.Items[0].Keys = []string{"tea"}
		long := strings.Repeat("compressed ", 200)
		p.Cached = &store.CachedPage{ETag: `"1"`, LastModified: long, Output: store.AppendOutput(nil, p.Items, []*components.Request{&detail().Request})}
		return p
	})
	c.Finish(true)

	c.Reopen()
	c.Seed(storetest.Task("shop.test", ""), storetest.Task("blog.test", ""))
	c.Claim(2)
	home := pageOf(c)
	home.Task, home.Bytes, home.Matched = c.Take("shop.test", 1)[0], 100, map[string]bool{"h1": true, ".sale": false}
	home.Next = []*store.Task{link("tea?a=1&b=2"), link("gone"), detail(), link("old"), storetest.Skip(link("cart"), "robots"), link("later")}
	blog := pageOf(c, record("id", "post", "price", nil))
	blog.Task, blog.Faults = c.Take("blog.test", 1)[0], []store.Fault{{Stage: store.StageProcess, URL: "https://blog.test/", Cause: "panic", Stack: "stack"}}
	c.Commit(home, blog)
	next, item := c.Take("shop.test", 4), pageOf(c, tea(2.5))
	item.Task = next[0]
	c.Commit(item, &store.Result{Task: next[1], Outcome: store.Broken, Status: 404}, storetest.Failed(next[2]), storetest.Redirected(next[3], link("tea?a=1&b=2")))
}

// shops runs a test on a store written just now, and on those kept from each format's first version.
func shops(t *testing.T, test func(t *testing.T, path string)) {
	t.Run("new", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "shop.trawl")
		writeShop(t, path)
		if *update {
			require.NoError(t, os.WriteFile(latestFixture, contents(t, path), 0o644))
		}
		test(t, path)
	})
	for _, kept := range []string{fixture, latestFixture} {
		t.Run(filepath.Base(kept), func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "shop.trawl")
			require.NoError(t, os.WriteFile(path, contents(t, kept), 0o600))
			test(t, path)
		})
	}
}

func ledgerOf(t *testing.T, path string) (*sqlite.Ledger, *storetest.Crawl) {
	l, err := sqlite.OpenLedger(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	return l, &storetest.Crawl{Assertions: require.New(t)}
}

func TestLedgerSummary(t *testing.T) {
	shops(t, func(t *testing.T, path string) {
		l, c := ledgerOf(t, path)
		s := l.Summary()
		c.Equal(ledger.Good, s.Last.State)
		c.EqualValues(1, s.Last.Duplicates)
		c.Equal(ledger.FieldFill{Name: "price", Filled: 1, Items: 2, Rate: 0.5, EmptyAt: "https://blog.test/"}, s.Run.Fields[1])
		c.Equal(ledger.Run{
			ID: s.Run.ID, State: ledger.Unfinished, Began: s.Run.Began, Fields: s.Run.Fields,
			Seeds: 2, Queued: 1, Done: 3, Skipped: 2, Broken: 1, Failed: 1, Items: 2, FailedItems: 1, Retries: 3, Bytes: 100,
			Reasons: []ledger.Reason{
				{Outcome: "failed", Reason: "status 503", Count: 1},
				{Outcome: "skipped", Reason: "robots", Count: 1, Example: "https://shop.test/cart"},
				{Outcome: "skipped", Reason: "seen", Count: 1},
			},
			Unmatched: []string{".sale"},
		}, s.Run)

		for _, n := range []int{1, 3, 1000} {
			periods, err := l.Throughput(t.Context(), n)
			c.NoError(err)
			c.LessOrEqual(len(periods), n)
			var sum sqlite.Period
			for _, p := range periods {
				sum.Pages, sum.Faulty, sum.Items, sum.Bytes = sum.Pages+p.Pages, sum.Faulty+p.Faulty, sum.Items+p.Items, sum.Bytes+p.Bytes
			}
			c.Equal(sqlite.Period{Pages: 5, Faulty: 2, Items: 2, Bytes: 100}, sum)
		}
	})
}

func TestLedgerLists(t *testing.T) {
	shops(t, func(t *testing.T, path string) {
		l, c := ledgerOf(t, path)
		for range 2 {
			c.Equal([]sqlite.Site{{Name: "shop.test", Done: 2, Skipped: 1, Broken: 1, Failed: 1, Items: 1}, {Name: "blog.test", Done: 1, Items: 1}},
				storetest.All(c, l.Sites(t.Context())))
		}
		c.Equal([]ledger.BrokenLink{{URL: "https://shop.test/gone", Referer: "https://shop.test/", Status: 404}}, storetest.All(c, l.BrokenLinks(t.Context())))
		c.Equal([]ledger.Failure{
			{Of: "item", URL: "https://blog.test/", Site: "blog.test", Stage: "process", Cause: "panic", Stack: "stack"},
			{
				Of: "page", URL: "https://shop.test/down", Site: "shop.test", Referer: "https://shop.test/",
				Stage: "send", Reason: "status 503", Cause: "503 Service Unavailable", Status: 503, Attempts: 4,
			},
		}, storetest.All(c, l.Failures(t.Context())))
		c.Equal([]ledger.Item{
			{Record: record("id", "post", "price", nil), URL: "https://blog.test/", Site: "blog.test"},
			{Record: tea(2.5), URL: "https://shop.test/tea?a=1&b=2", Site: "shop.test"},
		}, storetest.All(c, l.Items(t.Context())))
	})
}

func TestLedgerTracesAURLAsTyped(t *testing.T) {
	shops(t, func(t *testing.T, path string) {
		l, c := ledgerOf(t, path)
		for typed, want := range map[string]string{
			"shop.test":                      "done ;",
			"HTTPS://Shop.test:443/cart#top": "skipped robots;",
			"shop.test/tea?b=2&a=1":          "done ;",
			"https://shop.test/old":          "redirected ;done ;",
			"shop.test/down":                 "failed status 503;",
			"shop.test/later":                "queued ;",
			"shop.test/tea":                  "",
		} {
			steps, err := l.Trace(t.Context(), " "+typed)
			c.NoError(err)
			var got string
			for _, step := range steps {
				got += step.Outcome + " " + step.Reason + ";"
			}
			c.Equal(want, got, typed)
		}
	})
}

func TestAStoredJobResumesWhole(t *testing.T) {
	shops(t, func(t *testing.T, path string) {
		job := shopJob
		job.RetryFailed = true
		c := storetest.Start(t, sqlite.New(path), job)
		c.EqualValues(3, c.SitePages("shop.test"))
		c.Seed(storetest.Task("shop.test", ""), storetest.Task("blog.test", ""))
		c.Claim(1)
		next := c.Take("shop.test", 9)
		c.Len(next, 2)
		c.Equal(detail().Request, next[1].Request)
		items, links, err := store.DecodeOutput(next[0].Cached.Output)
		c.NoError(err)
		c.Equal(pageOf(c, tea(1.5)).Items[0].Data, items[0].Data)
		c.Equal([]*components.Request{&detail().Request}, links)
		c.Commit(storetest.Done(next[0]), storetest.Done(next[1]))

		got := listChanges(c, "id")
		c.Equal([]any{"added", "changed", 1.5}, []any{got[0].Get("change"), got[1].Get("change"), got[1].Get("old_price")})
		c.Finish(false)
		c.Close()

		l, _ := ledgerOf(t, path)
		c.Equal(ledger.Rejected, l.Summary().Run.State)
		c.Len(storetest.All(c, l.Failures(t.Context())), 1)
	})
}

func TestLedgersLeaveNoTrace(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o400} {
		path, before := filepath.Join(t.TempDir(), "shop.trawl"), contents(t, fixture)
		require.NoError(t, os.WriteFile(path, before, mode))
		first, c := ledgerOf(t, path)
		second, _ := ledgerOf(t, path)
		c.Len(storetest.All(c, second.Sites(t.Context())), 2)
		c.NoError(first.Close())
		c.NoError(second.Close())
		c.True(bytes.Equal(before, contents(t, path)))
		requireAlone(t, path)
	}
}

func TestLedgerNeedsAStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.trawl")
	_, err := sqlite.OpenLedger(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoFileExists(t, path)
	for want, data := range map[string][]byte{"holds no run": nil, "not a trawl store": bytes.Repeat([]byte("text"), 999)} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err = sqlite.OpenLedger(path)
		require.ErrorContains(t, err, want)
	}
}
