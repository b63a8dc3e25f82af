// Package storetest checks that a store keeps the contract of package store.
package storetest

import (
	"context"
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Subject is a kind of store.
type Subject struct {
	// New returns an empty store that is not open.
	New func(*testing.T) store.Store
	// Durable says that it keeps runs, items and cached pages from one Open to the next.
	Durable bool
}

// Run runs the suite.
func Run(t *testing.T, subject Subject) {
	run := func(cases map[string]func(*Crawl)) {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				c := Start(t, subject.New(t), store.Job{Name: "job", Version: "1", CountSites: true})
				defer c.Close()
				test(c)
			})
		}
	}
	run(queueCases)
	if subject.Durable {
		run(durableCases)
		run(historyCases)
	}
	t.Run("agrees with a model", func(t *testing.T) { checkModel(t, subject) })
}

// A Crawl drives an open store as the engine would, and fails the test at any
// error. It is also the test's assertions.
type Crawl struct {
	*require.Assertions
	Store store.Store
	Job   store.Job
	Run   *store.Run
}

var ctx = context.Background()

// Start opens s.
func Start(t require.TestingT, s store.Store, job store.Job) *Crawl {
	c := &Crawl{Assertions: require.New(t), Store: s}
	c.Open(job)
	return c
}

// Open opens the store, which must be closed.
func (c *Crawl) Open(job store.Job) {
	var err error
	c.Job = job
	c.Run, err = c.Store.Open(ctx, job)
	c.NoError(err)
}

// Close closes the store.
func (c *Crawl) Close() { c.NoError(c.Store.Close()) }

// Reopen closes the store and opens it for the same job, with the changes that edit makes.
func (c *Crawl) Reopen(edit ...func(*store.Job)) {
	c.Close()
	job := c.Job
	job.Fresh, job.RetryFailed, job.Accept = false, false, false
	for _, f := range edit {
		f(&job)
	}
	c.Open(job)
}

// CommitBatch commits a batch.
func (c *Crawl) CommitBatch(batch *store.Batch) *store.Receipt {
	receipt, err := c.Store.Commit(ctx, batch)
	c.NoError(err)
	return receipt
}

// Commit commits the results, and returns what was kept of each.
func (c *Crawl) Commit(results ...*store.Result) []store.Recorded {
	return c.CommitBatch(&store.Batch{Results: results}).Results
}

// CommitBadSeeds commits a bad seed for each URL, and returns those that were counted.
func (c *Crawl) CommitBadSeeds(urls ...string) []store.Recorded {
	var batch store.Batch
	for _, url := range urls {
		batch.BadSeeds = append(batch.BadSeeds, BadSeed(url))
	}
	return c.CommitBatch(&batch).Results
}

// Finish ends the run.
func (c *Crawl) Finish(good bool) { c.NoError(c.Store.Finish(ctx, good)) }

// Seed commits the tasks as all the job's seeds.
func (c *Crawl) Seed(tasks ...*store.Task) store.Admitted {
	for i, t := range tasks {
		t.SeedNo = int64(i)
	}
	return c.CommitBatch(&store.Batch{Seeds: tasks, SeedsRead: int64(len(tasks))}).Seeds
}

// Claim claims up to n hosts and returns their names.
func (c *Crawl) Claim(n int) []string {
	hosts, err := c.Store.Claim(ctx, n)
	c.NoError(err)
	return append([]string{}, hosts...)
}

// Take takes up to n of a host's tasks.
func (c *Crawl) Take(host string, n int) []*store.Task {
	tasks, err := c.Store.Take(ctx, host, n)
	c.NoError(err)
	return tasks
}

// Release releases a host.
func (c *Crawl) Release(host string) { c.NoError(c.Store.Release(ctx, []string{host})) }

// Drain commits what visit makes of each task, until there are none.
func (c *Crawl) Drain(visit func(*store.Task) *store.Result) {
	for hosts := c.Claim(100); len(hosts) > 0; hosts = c.Claim(100) {
		for _, host := range hosts {
			var results []*store.Result
			for _, t := range c.Take(host, 256) {
				result := visit(t)
				result.Task = t
				results = append(results, result)
			}
			c.Commit(results...)
			c.Release(host)
		}
	}
}

// SitePages returns how many of a site's pages were fetched.
func (c *Crawl) SitePages(site string) int64 {
	n, err := c.Store.SitePages(ctx, site)
	c.NoError(err)
	return n
}

// Items returns the Data of the logged items.
func (c *Crawl) Items(skip int64) []string {
	items := []string{}
	for _, item := range All(c, c.Store.Items(ctx, skip)) {
		items = append(items, string(item.Data))
	}
	return items
}

// All collects a sequence.
func All[E any](c *Crawl, seq iter.Seq2[E, error]) (all []E) {
	for e, err := range seq {
		c.NoError(err)
		all = append(all, e)
	}
	return all
}

// Task returns a task for a page of a host, which is its own site.
func Task(host, path string) *store.Task {
	url := "https://" + host + "/" + path
	return &store.Task{Key: url, Host: host, Site: host, Request: components.Request{URL: url}}
}

// Done returns the result of a page that was done, with an item for each text.
func Done(t *store.Task, items ...string) *store.Result {
	p := &store.Result{Task: t, Outcome: store.Done, Status: 200, Attempts: 1}
	for _, text := range items {
		p.Items = append(p.Items, store.Item{Data: []byte(text)})
	}
	return p
}

// Failed returns the result of a page that failed.
func Failed(t *store.Task) *store.Result {
	fault := store.Fault{Stage: store.StageSend, URL: t.Request.URL, Cause: "503 Service Unavailable"}
	return &store.Result{Task: t, Outcome: store.Failed, Reason: "status 503", Status: 503, Attempts: 4, Faults: []store.Fault{fault}}
}

// Redirected returns the result of a page that was redirected to next.
func Redirected(t, next *store.Task) *store.Result {
	next.Hops, next.Request.RedirectedFrom = t.Hops+1, t.Request.URL
	return &store.Result{Task: t, Outcome: store.Redirected, Status: 301, Attempts: 1, Next: []*store.Task{next}}
}

// BadSeed returns the fault of a seed that is no URL.
func BadSeed(url string) store.Fault {
	return store.Fault{Stage: store.StageSeed, URL: url, Cause: "not a URL"}
}

// Skip returns t, marked to be skipped.
func Skip(t *store.Task, reason string) *store.Task {
	t.Skip = reason
	return t
}
