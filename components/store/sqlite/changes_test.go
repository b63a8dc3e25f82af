package sqlite_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
	"github.com/trawl/trawl/internal/record/codec"
)

// record makes a Record of names and values in turn.
func record(pairs ...any) (r components.Record) {
	for pair := range slices.Chunk(pairs, 2) {
		r = append(r, components.Field{Name: pair[0].(string), Value: pair[1]})
	}
	return r
}

func pageOf(c *storetest.Crawl, records ...components.Record) *store.Result {
	items, err := codec.For[components.Record]()
	c.NoError(err)
	p := storetest.Done(nil)
	for _, r := range records {
		data, err := items.Encode(r)
		c.NoError(err)
		p.Items = append(p.Items, store.Item{Data: data, Fields: store.FillOf(r, nil)})
	}
	return p
}

func judge(c *storetest.Crawl, key string) (*checks.Verdict, error) {
	config := &checks.Config{Key: []string{key}, FetchTimes: []string{"at"}, ListChanges: true, Version: "1"}
	return checks.Judge(context.Background(), config, c.Store, c.Run)
}

func listChanges(c *storetest.Crawl, key string) []components.Record {
	verdict, err := judge(c, key)
	c.NoError(err)
	defer verdict.Close()
	return storetest.All(c, verdict.Changes())
}

// A site says what comes of each path. One that starts with ">" is no seed.
type site map[string]*store.Result

// changes makes a good run, and returns its changes by "id" as text, without their nulls.
func changes(c *storetest.Crawl, pages site) (lines []string) {
	var seeds []*store.Task
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		if !strings.HasPrefix(path, ">") {
			seeds = append(seeds, storetest.Task("a", path))
		}
	}
	c.Seed(seeds...)
	c.Drain(func(t *store.Task) *store.Result { return pages[t.Key[len("https://a/"):]] })
	for _, r := range listChanges(c, "id") {
		line := r[0].Value.(string)
		for _, f := range r[1:] {
			if f.Value != nil {
				line += fmt.Sprintf(" %s=%v", f.Name, f.Value)
			}
		}
		lines = append(lines, line)
	}
	c.Finish(true)
	c.Reopen()
	return lines
}

func TestChangesAreByKeyWhereverTheItemIs(t *testing.T) {
	c, _ := start(t)
	item := func(id string, price float64) components.Record {
		return record("id", id, "price", price, "at", time.Now())
	}
	c.Equal([]string{"added id=a new_price=1", "added id=b new_price=2", "added id=c new_price=3"},
		changes(c, site{"1": pageOf(c, item("c", 3), item("a", 1), item("b", 2))}))
	c.Equal([]string{"changed id=c changed_fields=price old_price=3 new_price=3.5", "added id=d new_price=4", "removed id=a old_price=1"},
		changes(c, site{"1": pageOf(c, item("c", 3.5), item("d", 4)), "2": pageOf(c, item("b", 2))}))
}

func TestEveryChangeHasTheSameFields(t *testing.T) {
	c, _ := start(t)
	c.Seed(tasks(1)...)
	c.Drain(func(*store.Task) *store.Result {
		return pageOf(c, record("change", "a"), append(record("change", "b"), components.Field{Name: "n", Kind: components.Int}))
	})
	got := listChanges(c, "change")
	c.Equal(components.Record{
		{Name: "change", Value: "added", Kind: components.Text}, {Name: "key_change", Value: "a"},
		{Name: "changed_fields", Kind: components.Text},
		{Name: "old_n", Kind: components.Int}, {Name: "new_n", Kind: components.Int},
	}, got[0])

	_, err := judge(c, "sku")
	c.ErrorContains(err, `no item has the key field "sku"; the fields are change, n`)
}

func TestWhatIsNoChange(t *testing.T) {
	c, _ := start(t)
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	twin := func(n int64) components.Record { return record("id", "twin", "n", n) }
	changes(c, site{
		"1": pageOf(c, record("id", int64(1), "dropped", "x", "n", int64(2), "when", noon, "data", json.RawMessage(`{"a":1,"b":2}`)), twin(1)),
		"2": pageOf(c, twin(2), record("id", nil, "n", int64(1)), record("id", nil, "n", int64(2))),
	})
	c.Empty(changes(c, site{
		"1": pageOf(c, record("id", 1.0, "n", 2.0, "when", noon.In(time.FixedZone("", 3600)), "data", json.RawMessage(`{"b": 2, "a": 1}`), "new", "y"), twin(1)),
		"2": pageOf(c, twin(2), record("id", nil, "n", int64(2)), record("id", nil, "n", int64(1))),
	}))
}

func TestAnItemIsRemovedOnlyWhenThatIsSure(t *testing.T) {
	failed := func() *store.Result { return storetest.Failed(storetest.Task("a", "")) }
	outcome := func(o store.Outcome, reason string) *store.Result { return &store.Result{Outcome: o, Reason: reason} }
	faulty := func(stage store.Stage) *store.Result {
		return &store.Result{Outcome: store.Done, Faults: []store.Fault{{Stage: stage}}}
	}
	moved := func(to, skip string) *store.Result {
		return storetest.Redirected(storetest.Task("a", ""), storetest.Skip(storetest.Task("a", to), skip))
	}
	for name, test := range map[string]struct {
		pages   site
		removed bool
	}{
		"done":                         {site{"p": outcome(store.Done, ""), "other": failed()}, true},
		"broken":                       {site{"p": outcome(store.Broken, "")}, true},
		"a failed download":            {site{"p": faulty(store.StageDownload)}, true},
		"moved to a page done":         {site{"p": moved(">q", ""), ">q": outcome(store.Done, "")}, true},
		"moved out of scope":           {site{"p": moved(">q", "scope")}, false},
		"unmet in a whole run":         {site{"other": outcome(store.Skipped, "robots"), "read": outcome(store.Done, "")}, true},
		"unmet on a site that is shut": {site{"other": outcome(store.Skipped, "robots")}, false},
		"failed":                       {site{"p": failed()}, false},
		"a failed item":                {site{"p": faulty(store.StageProcess)}, false},
		"skipped by a rule":            {site{"p": outcome(store.Skipped, "robots")}, false},
		"skipped at a limit":           {site{"p": outcome(store.Skipped, crawl.SkipMaxPages)}, false},
		"moved to a failure":           {site{"p": moved(">q", ""), ">q": failed()}, false},
		"moved past a limit":           {site{"p": moved(">q", crawl.SkipMaxSitePages)}, false},
		"unmet after a failure":        {site{"other": failed()}, false},
		"unmet after a failed item":    {site{"other": faulty(store.StageParse)}, false},
		"unmet after a page limit":     {site{"other": outcome(store.Skipped, crawl.SkipMaxPages), "read": outcome(store.Done, "")}, false},
		"unmet after a site limit":     {site{"other": outcome(store.Skipped, crawl.SkipMaxSitePages), "read": outcome(store.Done, "")}, false},
		"unmet after a time limit":     {site{"other": outcome(store.Skipped, crawl.SkipMaxTime), "read": outcome(store.Done, "")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := start(t)
			whole := func() site { return site{"p": pageOf(c, record("id", "x"))} }
			changes(c, whole())
			second, third := changes(c, test.pages), changes(c, whole())
			if test.removed {
				c.Equal([]string{"removed id=x", "added id=x"}, append(second, third...))
			} else {
				c.Empty(append(second, third...))
			}
		})
	}
}

func TestABadSeedKeepsUnmetItemsFromBeingRemoved(t *testing.T) {
	c, _ := start(t)
	changes(c, site{"p": pageOf(c, record("id", "x"))})
	c.CommitBadSeeds("bad")
	c.Empty(changes(c, site{"other": pageOf(c)}))
	c.Equal([]string{"removed id=x"}, changes(c, site{"other": pageOf(c)}))
}

func TestACarriedItemWaitsForARunThatCanTell(t *testing.T) {
	c, _ := start(t)
	changes(c, site{"p": pageOf(c, record("id", "x", "n", "1"), record("id", "y", "n", "1"))})
	for range 2 {
		c.Empty(changes(c, site{"p": storetest.Failed(storetest.Task("a", "p"))}))
	}
	c.Equal([]string{"changed id=x changed_fields=n old_n=1 new_n=2", "removed id=y old_n=1"}, changes(c, site{"p": pageOf(c, record("id", "x", "n", "2"))}))
	c.Empty(changes(c, site{"p": pageOf(c, record("id", "x", "n", "2"))}))
}

func TestItemsBehindAPageThatIsNowSkippedAreNotRemoved(t *testing.T) {
	c, _ := start(t)
	page := func(id string) *store.Result { return pageOf(c, record("id", id)) }
	skipped := func() *store.Result { return &store.Result{Outcome: store.Skipped, Reason: "depth limit"} }
	changes(c, site{"1": page("a"), "2": page("b"), "3": page("c"), "sold": page("d")})
	c.Empty(changes(c, site{"1": page("a"), "2": skipped(), "sold": page("d")}))
	c.Equal([]string{"removed id=d"}, changes(c, site{"1": page("a"), "2": skipped()}), "what goes later was not behind it")
	c.Empty(changes(c, site{"1": page("a"), "2": page("b"), "3": page("c")}))
}

func TestItemsBehindASkippedListingAreNotRemoved(t *testing.T) {
	done := func() *store.Result { return storetest.Done(nil) }
	skipped := func() *store.Result { return &store.Result{Outcome: store.Skipped, Reason: "robots.txt"} }
	failed := func() *store.Result { return storetest.Failed(storetest.Task("a", "")) }
	for name, between := range map[string]site{
		"at once":               {"home": done(), "list": skipped()},
		"after it failed":       {"home": done(), "list": failed()},
		"after it was not met":  {"home": failed()},
		"after the item failed": {"home": done(), "list": done(), "p": failed()},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := start(t)
			c.Seed(storetest.Task("a", "list"), storetest.Task("a", "p")) // in a run that lists no changes
			c.Drain(func(t *store.Task) *store.Result {
				return site{"list": done(), "p": pageOf(c, record("id", "x"))}[t.Key[len("https://a/"):]]
			})
			c.Finish(true)
			c.Reopen()
			c.Empty(changes(c, between))
			for range 2 {
				c.Empty(changes(c, site{"home": done(), "list": skipped()}))
			}
			c.Equal([]string{"removed id=x"}, changes(c, site{"home": done(), "list": done(), "never read": skipped()}))
		})
	}
}
