package storetest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

// queueCases hold for every store.
var queueCases = map[string]func(*Crawl){
	"a task comes back whole":                  taskComesBackWhole,
	"a long queue keeps its order":             longQueue,
	"a skipped key can still be queued":        skippedKey,
	"a redirect may come back, once":           redirectBack,
	"a bad seed is counted once":               badSeed,
	"seeds read again are not skips":           seedsReadAgain,
	"only a kept item makes its keys seen":     itemKeys,
	"a receipt follows the order of its batch": receiptOrder,
	"an empty batch changes nothing":           emptyBatch,
	"a batch may hold only remembered values":  onlyRemembered,
	"hosts take turns":                         hostsTakeTurns,
}

func fullTask() *store.Task {
	return &store.Task{
		Key: "https://a/find 0f", Host: "a", Site: "site", Home: "https://home/", Hops: 2, NoScheme: true,
		Request: components.Request{
			Method: "POST", URL: "https://a/find", Header: http.Header{"Accept": {"a", "b"}}, Body: []byte{0, 0xff},
			Label: "label", Key: "key", Priority: -3, Expect: components.PageContent, Again: true, Idempotent: true,
			Vars: map[string]string{"row": "7"}, Payload: json.RawMessage(`{"price":1}`),
			Seed: "https://seed/", Depth: 4, Referer: "https://a/", RedirectedFrom: "https://a/old",
		},
	}
}

func taskComesBackWhole(c *Crawl) {
	sent, want := fullTask(), fullTask()
	c.Seed(sent)
	want.ID = sent.ID
	c.Equal([]*store.Task{want}, All(c, c.Store.Queued(ctx)))
	c.Equal([]string{"a"}, c.Claim(9))
	c.Equal([]*store.Task{want}, c.Take("a", 9))
}

func longQueue(c *Crawl) {
	const n = 3*store.MaxBundle + 1
	var tasks []*store.Task
	for i := range n {
		tasks = append(tasks, Task("", strconv.Itoa(i)))
	}
	c.Seed(tasks...)
	c.Equal([]string{""}, c.Claim(1))
	for i := 0; i < n; i += 50 {
		got := c.Take("", 50)
		c.Equal(tasks[i:min(i+50, n)], got)
		var results []*store.Result
		for _, t := range got {
			results = append(results, Done(t))
		}
		c.Commit(results...)
	}
	c.Empty(All(c, c.Store.Queued(ctx)))
	c.Release("")
	c.Empty(c.Claim(1))
}

func skippedKey(c *Crawl) {
	tasks := []*store.Task{Skip(Task("a", "1"), "scope"), Skip(Task("a", "1"), "trap"), Task("a", "1"), Task("a", "1")}
	c.Equal(store.Admitted{Queued: tasks[2:3], Skipped: tasks[:1], Seen: 2}, c.Seed(tasks...))
	c.Equal(map[string]int64{"scope": 1, crawl.SkipSeen: 2}, c.Run.Tally.Skipped)
	c.EqualValues(1, c.Run.Tally.Queued)
}

func redirectBack(c *Crawl) {
	c.Seed(Task("a", ""), Task("b", "before"), Task("b", "after"))
	c.Claim(2)
	c.Commit(Redirected(c.Take("a", 1)[0], Task("a", "consent")))

	others := c.Take("b", 2)
	link, backAgain := Done(others[0]), Redirected(others[1], Task("a", ""))
	link.Next = []*store.Task{Task("a", "")}
	back := Redirected(c.Take("a", 1)[0], Task("a", ""))
	recorded := c.Commit(link, back, backAgain)
	c.Equal(store.Admitted{Seen: 1}, recorded[0].Links)
	c.Equal(store.Admitted{Queued: back.Next}, recorded[1].Links)
	c.Equal(store.Admitted{Seen: 1}, recorded[2].Links)
}

func badSeed(c *Crawl) {
	c.Len(c.CommitBadSeeds("bad", "bad"), 1)
	c.Empty(c.CommitBadSeeds("bad"))
	c.Equal(map[string]int64{store.ReasonBadSeed: 1}, c.Run.Tally.Failed)
	c.Zero(c.Run.Tally.Queued)
	c.Empty(c.Claim(1))
}

func seedsReadAgain(c *Crawl) {
	c.Seed(Task("a", "1"), Task("a", "2"))
	admitted := c.Seed(Task("a", "1"), Task("a", "2"), Task("a", "1"), Task("a", "3"))
	c.Equal(1, admitted.Seen)
	c.Equal(map[string]int64{crawl.SkipSeen: 1}, c.Run.Tally.Skipped)
	c.EqualValues(3, c.Run.Tally.Queued)
	c.EqualValues(4, c.Run.Tally.Seeds)
}

func itemKeys(c *Crawl) {
	c.Seed(Task("a", ""))
	c.Claim(1)
	result := Done(c.Take("a", 1)[0])
	result.Items = []store.Item{{Keys: []string{"x", "x"}}, {Keys: []string{"y", "x"}}, {Keys: []string{"y"}}, {Keys: []string{result.Task.Key}}, {}, {}}
	all := slices.Clone(result.Items)
	c.Equal(slices.Concat(all[:1], all[2:]), c.Commit(result)[0].Items)
	c.Equal(all, result.Items, "the batch is left as it was")
	c.EqualValues(1, c.Run.Tally.Duplicates)
}

func receiptOrder(c *Crawl) {
	c.Seed(Task("a", "1"), Task("a", "2"))
	c.Claim(1)
	taken := c.Take("a", 2)
	done, failed := Done(taken[1], "kept"), Failed(taken[0])
	done.Next = []*store.Task{Task("a", "3"), Task("a", "4")}
	failed.Items = []store.Item{{Data: []byte("lost")}}
	seed := Task("a", "3")
	seed.SeedNo = 2

	receipt := c.CommitBatch(&store.Batch{
		Seeds: []*store.Task{seed}, SeedsRead: 4, BadSeeds: []store.Fault{BadSeed("bad")},
		Results: []*store.Result{done, failed},
	})
	bad := &store.Result{
		Task:    &store.Task{Key: "bad seed bad", Request: components.Request{URL: "bad"}},
		Outcome: store.Failed, Reason: store.ReasonBadSeed, Faults: []store.Fault{BadSeed("bad")},
	}
	c.Equal(&store.Receipt{
		Seeds: store.Admitted{Queued: []*store.Task{seed}},
		Results: []store.Recorded{
			{Result: bad},
			{Result: done, Links: store.Admitted{Queued: done.Next[1:], Seen: 1}, Items: done.Items},
			{Result: failed},
		},
	}, receipt)
	c.Less(seed.ID, done.Next[1].ID)
}

func emptyBatch(c *Crawl) {
	c.Empty(c.Commit())
	c.Equal(store.NewTally(), c.Run.Tally)
}

// The committer makes such a batch when it holds all the results back.
func onlyRemembered(c *Crawl) {
	values := map[string]store.Remembered{"key": {Value: "value", Run: c.Run.ID}}
	c.CommitBatch(&store.Batch{Remembered: values})
	c.Equal(values, c.Run.Tally.Remembered)
}

func hostsTakeTurns(c *Crawl) {
	c.Seed(Task("z", "1"), Task("y", "1"), Task("z", "2"), Task("x", "1"))
	c.Equal([]string{"z", "y"}, c.Claim(2))
	c.Commit(Done(c.Take("z", 1)[0]), Done(c.Take("y", 1)[0]))
	c.Release("z")
	c.Release("y")
	c.Equal([]string{"x", "z"}, c.Claim(9))
	c.Seed(Task("x", "2"), Task("y", "2"))
	c.Equal([]string{"y"}, c.Claim(9))
}
