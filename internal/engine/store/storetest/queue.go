package storetest

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
)

// queueCases hold for every store.
var queueCases = map[string]func(*Crawl){
	"a task comes back whole":              taskComesBackWhole,
	"a long queue keeps its order":         longQueue,
	"a skipped key can still be queued":    skippedKey,
	"a redirect may come back, once":       redirectBack,
	"a bad seed is counted once":           badSeed,
	"seeds read again are not skips":       seedsReadAgain,
	"only a kept item makes its keys seen": itemKeys,
	"hosts take turns":                     hostsTakeTurns,
}

func fullTask() *store.Task {
	return &store.Task{
		Key: "https://a/find 0f", Host: "a", Site: "site", Home: "https://home/", Hops: 2, Bare: true,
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
		var pages []*store.Page
		for _, t := range got {
			pages = append(pages, Done(t))
		}
		c.Commit(pages...)
	}
	c.Empty(All(c, c.Store.Queued(ctx)))
	c.Release("")
	c.Empty(c.Claim(1))
}

func skippedKey(c *Crawl) {
	tasks := []*store.Task{Skip(Task("a", "1"), "scope"), Skip(Task("a", "1"), "trap"), Task("a", "1"), Task("a", "1")}
	c.Seed(tasks...)
	for i, seen := range []bool{false, true, false, true} {
		c.Equal(seen, tasks[i].Seen, i)
	}
	c.Equal(map[string]int64{"scope": 1, store.ReasonSeen: 2}, c.Run.Tally.Skipped)
	c.EqualValues(1, c.Run.Tally.Queued)
}

func redirectBack(c *Crawl) {
	c.Seed(Task("a", ""))
	c.Claim(1)
	c.Commit(Moved(c.Take("a", 1)[0], Task("a", "consent")))
	link, back, backAgain := Task("a", ""), Task("a", ""), Task("a", "")
	backAgain.Hops = 1
	c.Commit(&store.Page{Next: []*store.Task{link}}, Moved(c.Take("a", 1)[0], back), &store.Page{Next: []*store.Task{backAgain}})
	c.Equal([]bool{true, false, true}, []bool{link.Seen, back.Seen, backAgain.Seen})
}

func badSeed(c *Crawl) {
	c.Commit(Failed(Task("a", "bad")), Failed(Task("a", "bad")))
	c.Commit(Failed(Task("a", "bad")))
	c.Equal(map[string]int64{"status 503": 1}, c.Run.Tally.Failed)
	c.Zero(c.Run.Tally.Queued)
	c.Empty(c.Claim(1))
}

func seedsReadAgain(c *Crawl) {
	c.Seed(Task("a", "1"), Task("a", "2"))
	c.Seed(Task("a", "1"), Task("a", "2"), Task("a", "1"), Task("a", "3"))
	c.Equal(map[string]int64{store.ReasonSeen: 1}, c.Run.Tally.Skipped)
	c.EqualValues(3, c.Run.Tally.Queued)
	c.EqualValues(4, c.Run.Tally.Seeds)
}

func itemKeys(c *Crawl) {
	c.Seed(Task("a", ""))
	c.Claim(1)
	page := Done(c.Take("a", 1)[0])
	page.Items = []store.Item{{Keys: []string{"x", "x"}}, {Keys: []string{"y", "x"}}, {Keys: []string{"y"}}, {Keys: []string{page.Task.Key}}, {}, {}}
	c.Commit(page)
	for i, item := range page.Items {
		c.Equal(i == 1, item.Duplicate, i)
	}
}

func hostsTakeTurns(c *Crawl) {
	c.Seed(Task("z", "1"), Task("y", "1"), Task("z", "2"), Task("x", "1"))
	c.Equal([]string{"z", "y"}, c.Claim(2))
	c.Commit(Done(c.Take("z", 1)[0]), Done(c.Take("y", 1)[0]))
	c.Release("z")
	c.Release("y")
	c.Equal([]string{"x", "z"}, c.Claim(9))
	c.Commit(&store.Page{Next: []*store.Task{Task("x", "2"), Task("y", "2")}})
	c.Equal([]string{"y"}, c.Claim(9))
}
