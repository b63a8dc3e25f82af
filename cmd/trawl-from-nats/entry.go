package main

import (
	"cmp"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// The kinds of entry. Every one also renews its worker's lease.
const (
	kindCommit  = 1 // pages, whose items are in parts
	kindClaim   = 2 // up to n hosts
	kindRelease = 3 // the hosts
	kindFinish  = 7 // the run is over, and good if n is 1
	kindLeave   = 8 // the worker gives up all that it holds
	kindLarge   = 9 // the real entry is in parts
)

// An entry is one step of one worker.
type entry struct {
	kind   int
	worker string
	number int64 // rises with each of the worker's entries; 0 where a repeat does no harm
	lapses int   // how many lapses of its lease the worker had dealt with
	n      int
	hosts  []string
	parts  []uint64
	pages  []byte
	at     time.Time // by the server's clock
}

func decodeEntry(data []byte) (*entry, error) {
	r := wire.NewReader(data)
	e := &entry{kind: r.Int(), worker: r.Text(), number: r.Int64(), lapses: r.Int()}
	r.Int64() // when it was sent
	e.n = r.Int()
	_, _, _ = r.Text(), r.Int64(), r.Int() // the task that it begins
	for range r.Count() {
		e.hosts = append(e.hosts, r.Text())
		_, _ = r.Int64(), r.Int64() // the host's wait and delay
	}
	for range r.Count() {
		e.parts = append(e.parts, uint64(r.Int64()))
	}
	e.pages = r.Bytes()
	return e, r.Err()
}

// A page is a result or, if that has no Task, the seeds in its Next.
type page struct {
	store.Result
	seedsRead int64
}

// decodePages reads a commit, given the value that holds its items' data.
func decodePages(data, itemData []byte) ([]*page, error) {
	var pages []*page
	r, items := wire.NewReader(data), wire.NewReader(itemData)
	var prev store.Task
	nextTask := func() *store.Task {
		store.ReadTask(r, &prev)
		return new(prev)
	}
	var fields []store.Fill
	var url, site string
	for r.More() {
		p := &page{}
		p.Outcome, p.seedsRead, p.SeenLinks = store.Outcome(r.Int()), r.Int64(), r.Int()
		if p.Outcome != 0 {
			p.Task = nextTask()
			_, _ = r.Int64(), r.Int() // its place in the queue, which its ID says too
			readResult(r, &p.Result)
		}
		for range r.Count() {
			p.Next = append(p.Next, nextTask())
		}
		for range r.Count() {
			keys := r.Strings()
			fields = readFields(r, fields)
			p.Items = append(p.Items, store.Item{Keys: keys, Fields: fields, Data: items.Bytes()})
			url, site = items.Delta(url), items.Delta(site)
		}
		pages = append(pages, p)
	}
	return pages, cmp.Or(r.Err(), items.Err())
}

func readResult(r *wire.Reader, p *store.Result) {
	p.Reason, p.Route = r.Text(), r.Text()
	p.Status, p.Bytes, p.Attempts, p.Dropped, p.Reused = r.Int(), r.Int(), r.Int(), r.Int(), r.Int() != 0
	for range r.Count() {
		p.Faults = append(p.Faults, store.Fault{Stage: store.Stage(r.Text()), URL: r.Text(), Cause: r.Text(), Stack: r.Text()})
	}
	p.Matched = map[string]bool{}
	for range r.Count() {
		selector := r.Text()
		p.Matched[selector] = r.Int() != 0
	}
}

func readFields(r *wire.Reader, prev []store.Fill) []store.Fill {
	if same := r.Int() != 0; same {
		return prev
	}
	fields := make([]store.Fill, r.Count())
	for i := range fields {
		fields[i] = store.Fill{Name: r.Text(), Filled: r.Int() != 0}
	}
	return fields
}
