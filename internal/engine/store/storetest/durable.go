package storetest

import (
	"strings"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
)

// durableCases hold for the stores that outlive a process.
var durableCases = map[string]func(*Crawl){
	"a resumed run has the tasks that were in flight": resume,
	"another job is refused until it asks for Fresh":  otherJob,
	"a run that fetched nothing is replaced":          emptyRunIsReplaced,
	"only a good run becomes the last":                lastGoodRun,
	"failed pages are retried in the same run":        retryFailed,
	"a rejected run can be accepted":                  accept,
	"cached pages last for one version":               cachedPages,
	"a pause outlives the process":                    pause,
	"sites are counted from the start of the run":     lateSiteCount,
}

func done(t *store.Task) *store.Result { return Done(t, t.Key) }

func fresh(j *store.Job) { j.Fresh = true }

func resume(c *Crawl) {
	c.False(c.Run.Resumed)
	c.Seed(Task("a", "1"), Task("a", "2"), Task("a", "3"), Task("b", "1"))
	c.Claim(2)
	taken := c.Take("a", 2)
	c.Commit(done(taken[1]), done(c.Take("b", 1)[0]))
	before := c.Run

	c.Reopen()
	c.True(c.Run.Resumed)
	c.Equal(before.ID, c.Run.ID)
	c.True(before.Began.Equal(c.Run.Began))
	c.Equal(before.Tally, c.Run.Tally)
	c.Seed(Task("a", "1"), Task("a", "2"), Task("a", "3"), Task("b", "1"))
	c.Drain(done)
	c.Equal([]string{"https://a/2", "https://b/1", "https://a/1", "https://a/3"}, c.Items(0))
	c.Equal(store.Logged{Data: []byte("https://b/1"), URL: "https://b/1", Site: "b"}, All(c, c.Store.Items(ctx, 1))[0])
}

func otherJob(c *Crawl) {
	c.Seed(Task("a", "1"))
	c.Drain(done)
	id, job := c.Run.ID, c.Job
	c.Close()
	for _, other := range []store.Job{{Name: "other", Version: "1"}, {Name: "job", Version: "2"}, {Name: "job", Version: "1", ItemType: "T"}} {
		_, err := c.Store.Open(ctx, other)
		c.ErrorIs(err, store.ErrOtherJob)
		c.ErrorContains(err, "Options.Fresh")
	}
	c.Open(job)
	c.Equal(id, c.Run.ID)

	c.Reopen(fresh, func(j *store.Job) { j.Name = "other" })
	c.NotEqual(id, c.Run.ID)
	c.Equal(store.NewTally(), c.Run.Tally)
	c.Empty(c.Items(0))
	c.Zero(c.SitePages("a"))
	c.Seed(Task("a", "1"))
	c.EqualValues(1, c.Run.Tally.Queued)
}

func emptyRunIsReplaced(c *Crawl) {
	c.Seed(Task("a", "1"))
	c.Reopen(func(j *store.Job) { j.Name = "other" })
	c.False(c.Run.Resumed)
	c.Empty(c.Claim(1))
	c.Empty(All(c, c.Store.Queued(ctx)))
}

func lastGoodRun(c *Crawl) {
	crawl := func(items ...string) {
		c.Seed(Task("a", "1"))
		c.Drain(func(t *store.Task) *store.Result { return Done(t, items...) })
	}
	crawl("one")
	c.Finish(true)
	c.Reopen(func(j *store.Job) { j.RetryFailed = true })
	c.Nil(c.Run.Last, "a reopened run is not compared with itself")
	c.Finish(true)

	c.Reopen()
	crawl("one", "two")
	c.Finish(false)
	c.Reopen()
	crawl("one", "two", "three")
	c.Reopen(fresh)
	c.False(c.Run.Resumed)
	c.EqualValues(1, c.Run.Last.Items)
	_, last := c.history().Logs(ctx)
	c.Equal("job", last.Run.Name)

	crawl("one", "two", "three", "four")
	c.Finish(true)
	c.Reopen()
	c.EqualValues(4, c.Run.Last.Items)
	c.Empty(c.Items(0))
}

func retryFailed(c *Crawl) {
	c.Seed(Task("a", "good"), fullTask())
	c.CommitBadSeeds("bad")
	c.Drain(func(t *store.Task) *store.Result {
		if t.Request.Payload != nil {
			return Failed(t)
		}
		return done(t)
	})
	c.Finish(true)
	id := c.Run.ID
	c.EqualValues(1, c.SitePages("site"))

	for range 2 { // a second time changes nothing
		c.Reopen(func(j *store.Job) { j.RetryFailed = true })
		c.True(c.Run.Resumed)
		c.Equal(id, c.Run.ID)
		c.EqualValues(1, c.Run.Tally.Queued)
		c.Equal(map[string]int64{store.ReasonBadSeed: 1}, c.Run.Tally.Failed)
		c.Equal([]store.Fault{BadSeed("bad")}, c.Run.Tally.Faults)
		c.Zero(c.SitePages("site"))
	}
	c.Reopen()
	c.Drain(func(t *store.Task) *store.Result {
		c.Equal(fullTask().Request, t.Request)
		return Done(t, "late")
	})
	c.Equal([]string{"late"}, c.Items(1))
	c.Zero(c.Run.Tally.Queued)
}

func accept(c *Crawl) {
	accept := func(j *store.Job) { j.Accept = true }
	c.Seed(Task("a", "1"))
	c.Drain(done)
	c.Finish(false)
	id := c.Run.ID

	c.Reopen(accept)
	c.Equal(id, c.Run.ID)
	c.Seed(Task("a", "1"))
	c.Empty(c.Claim(1))
	c.Len(c.Items(0), 1)
	c.Finish(true)

	c.Reopen(accept)
	c.NotEqual(id, c.Run.ID)
	c.EqualValues(1, c.Run.Last.Items)
}

func cachedPages(c *Crawl) {
	cached := func(etag string) *store.CachedPage {
		return &store.CachedPage{ETag: etag, LastModified: "then", Output: []byte(strings.Repeat(etag, 5000))}
	}
	crawl := func(version string, want, give map[string]*store.CachedPage) {
		c.Reopen(func(j *store.Job) { j.Version = version })
		c.Seed(Task("a", "1"), Task("a", "2"))
		c.Drain(func(t *store.Task) *store.Result {
			path := t.Key[len("https://a/"):]
			c.Equal(want[path], t.Cached, "version %q, page %s", version, path)
			return &store.Result{Outcome: store.Done, Cached: give[path]}
		})
		c.Finish(true)
	}
	both, one := map[string]*store.CachedPage{"1": cached("a"), "2": cached("b")}, map[string]*store.CachedPage{"1": cached("c")}
	crawl("1", nil, both)
	crawl("1", both, one)
	crawl("1", one, both)
	crawl("2", nil, both)
	crawl("", nil, both)
	crawl("", nil, both)
}

func pause(c *Crawl) {
	later := time.Now().Add(time.Hour)
	c.CommitBatch(&store.Batch{Pauses: map[string]time.Time{"a": later, "over": time.Now().Add(-time.Hour)}})
	c.Reopen()
	c.Len(c.Run.Tally.Pauses, 1)
	c.True(later.Equal(c.Run.Tally.Pauses["a"]))
}

func lateSiteCount(c *Crawl) {
	c.Reopen(func(j *store.Job) { j.CountSites = false })
	c.Seed(Task("a", "1"), Task("a", "2"), Skip(Task("a", "3"), "trap"))
	c.Drain(done)
	c.Reopen(func(j *store.Job) { j.CountSites = true })
	c.EqualValues(2, c.SitePages("a"))
}
