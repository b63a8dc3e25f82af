package storetest

import (
	"errors"
	"strings"

	"github.com/trawl/trawl/internal/engine/store"
)

// historyCases hold for the stores that are a store.History, as all durable ones are.
var historyCases = map[string]func(*Crawl){
	"the log has every outcome, in the order of the items": logOfEveryOutcome,
	"the last good run keeps its log, items and notes":     lastGoodRunIsKept,
	"notes are replaced, all or nothing":                   notesAreReplaced,
	"a retried page leaves the log":                        retriedPageLeavesTheLog,
}

func (c *Crawl) history() store.History {
	h, ok := c.Store.(store.History)
	c.True(ok, "a durable store must be a store.History")
	return h
}

func (c *Crawl) currentLog() *store.Log {
	current, _ := c.history().Logs(ctx)
	return current
}

// logged returns a run's log, as each entry's outcome and key.
func (c *Crawl) logged(log *store.Log) (lines []string) {
	for e, err := range log.Entries {
		c.NoError(err)
		lines = append(lines, e.Outcome.String()+" "+e.Task.Key)
	}
	return lines
}

func (c *Crawl) notes(log *store.Log) (notes []string) {
	for note, err := range log.Notes {
		c.NoError(err)
		notes = append(notes, string(note))
	}
	return notes
}

// setNotes gives the store the notes, all in one buffer, and then the failure, if any.
func (c *Crawl) setNotes(failure error, notes ...string) error {
	return c.history().SetNotes(ctx, store.Sequence(func(yield func([]byte) bool) error {
		var buffer []byte
		for _, note := range notes {
			buffer = append(buffer[:0], note...)
			yield(buffer)
		}
		return failure
	}))
}

func logOfEveryOutcome(c *Crawl) {
	c.Seed(Task("a", "list"), Task("a", "old"), Task("a", "down"), Skip(Task("a", "x"), "denied"))
	c.Claim(1)
	tasks := c.Take("a", 3)
	list := Done(tasks[0], "one", "twin", "two")
	list.Items[0].Keys, list.Items[1].Keys = []string{"k"}, []string{"k"}
	list.Bytes, list.Look = 900, store.Look{Found: 3, Frame: []byte{0, 1, 0xff}}
	list.Next = []*store.Task{Skip(Task("b", "far"), "scope")}
	c.Commit(list)
	c.Commit(Redirected(tasks[1], Task("a", "new")), Failed(tasks[2]))
	c.Reopen()

	c.Equal([]string{
		"skipped https://a/x", "done https://a/list", "skipped https://b/far", "redirected https://a/old", "failed https://a/down",
	}, c.logged(c.currentLog()))
	for e, err := range c.currentLog().Entries {
		c.NoError(err)
		switch e.Outcome {
		case store.Done:
			c.Equal([]int{2, 900}, []int{e.Items, e.Bytes})
			c.Equal(list.Look, e.Look)
			c.Equal([]store.Duplicate{{Key: e.Keys[0], Data: []byte("twin")}}, e.Duplicates)
		case store.Redirected:
			c.Equal("https://a/new", e.ToURL)
		case store.Failed:
			c.Equal("503 Service Unavailable", e.Faults[0].Cause)
		}
	}
}

func lastGoodRunIsKept(c *Crawl) {
	crawl := func(name string, good bool) {
		c.Seed(Task("a", name))
		c.Drain(done)
		c.NoError(c.setNotes(nil, name))
		c.Finish(good)
		c.Reopen()
	}
	requireLast := func(name string) {
		current, last := c.history().Logs(ctx)
		c.Equal([]string{"done https://a/" + name}, c.logged(last))
		c.Equal([]string{name}, c.notes(last))
		url := "https://a/" + name
		c.Equal([]store.Logged{{Data: []byte(url), URL: url, Site: "a"}}, All(c, last.Items))
		c.Empty(c.logged(current))
		c.Empty(c.notes(current))
	}
	crawl("bad", false)
	_, last := c.history().Logs(ctx)
	c.Nil(last)
	crawl("first", true)
	requireLast("first")
	crawl("bad", false)
	requireLast("first")
	crawl("second", true)
	requireLast("second")
}

func notesAreReplaced(c *Crawl) {
	long := strings.Repeat("long", 100_000)
	c.NoError(c.setNotes(nil, "dropped"))
	c.NoError(c.setNotes(nil, "a", long, long, "b"))
	failure := errors.New("no more notes")
	c.ErrorIs(c.setNotes(failure, long, long, "c"), failure)
	c.Reopen()
	c.Equal([]string{"a", long, long, "b"}, c.notes(c.currentLog()))
}

func retriedPageLeavesTheLog(c *Crawl) {
	c.Seed(Task("a", "1"))
	c.Drain(Failed)
	c.Finish(false)
	c.Reopen(func(j *store.Job) { j.RetryFailed = true })
	c.Drain(done)
	c.Equal([]string{"done https://a/1"}, c.logged(c.currentLog()))
}
