package sqlite

import (
	"context"
	"iter"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// An entry is the outcome of a task, or a link that was only recorded. A row
// of table log holds the entries of one commit.
type entry struct {
	Task             store.Task
	Outcome          store.Outcome
	Reason           string
	Status, Attempts int
	Items            int
	Took             time.Duration
	Faults           []store.Fault
	ToURL, ToKey     string // where it was redirected to
}

// Queries for db.walk: all rows of the log, and those with a failure of any kind.
const (
	nextLog       = `SELECT id, data FROM log WHERE id > ? ORDER BY id LIMIT 1`
	nextFaultyLog = `SELECT id, data FROM log WHERE faults > 0 AND id > ? ORDER BY id LIMIT 1`
)

// logOutcomes adds a commit's row to table log.
func (s *backend) logOutcomes(receipt *store.Receipt) {
	w := logWriter{data: s.rowBuffer}
	w.addSkipped(receipt.Seeds.Skipped)
	var fetched, items, bytes, faults int64
	for _, recorded := range receipt.Results {
		e := entryOf(recorded)
		w.add(&e)
		w.addSkipped(recorded.Links.Skipped)
		items += int64(e.Items)
		bytes += int64(recorded.Result.Bytes)
		if e.Outcome.Fetched() {
			fetched++
		}
		if e.Outcome == store.Failed || len(e.Faults) > 0 {
			faults++
		}
	}
	if len(w.data) > 0 {
		s.db.write(`INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)`, time.Now().UnixMilli(), fetched, items, bytes, faults, s.db.packBlob(w.data))
	}
}

func entryOf(recorded store.Recorded) entry {
	r := recorded.Result
	e := entry{
		Task: *r.Task, Outcome: r.Outcome, Reason: r.Reason, Status: r.Status, Attempts: r.Attempts,
		Items: len(recorded.Items), Took: r.Took, Faults: r.Faults,
	}
	if r.Outcome == store.Redirected && len(r.Next) > 0 {
		e.ToURL, e.ToKey = r.Next[0].Request.URL, r.Next[0].Key
	}
	return e
}

// A logWriter encodes a row of table log.
type logWriter struct {
	data       []byte
	prev       store.Task
	prevReason string
}

func (w *logWriter) addSkipped(tasks []*store.Task) {
	for _, t := range tasks {
		w.add(&entry{Task: *t, Outcome: store.Skipped, Reason: t.Skip})
	}
}

func (w *logWriter) add(e *entry) {
	t := e.Task
	if e.Outcome != store.Failed { // only a failed request may be sent again
		t.Request.Header, t.Request.Body, t.Request.Vars, t.Request.Payload = nil, nil, nil, nil
	}
	b := store.AppendTask(w.data, &t, &w.prev)
	b = wire.Int(b, e.Outcome)
	b = wire.Delta(b, e.Reason, w.prevReason)
	for _, n := range [...]int{e.Status, e.Attempts, e.Items, int(e.Took.Milliseconds()), len(e.Faults)} {
		b = wire.Int(b, n)
	}
	for _, f := range e.Faults {
		b = wire.Text(b, f.Stage)
		b = wire.Delta(b, f.URL, t.Request.URL)
		b = wire.Text(b, f.Cause)
		b = wire.Text(b, f.Stack)
	}
	if e.Outcome == store.Redirected {
		b = wire.Delta(b, e.ToURL, t.Request.URL)
		b = wire.Delta(b, e.ToKey, e.ToURL)
	}
	w.data = b
	w.prev, w.prevReason = t, e.Reason
}

// entries reads a row. Each entry is overwritten by the next.
func entries(r *wire.Reader) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for e := new(entry); r.More(); {
			store.ReadTask(r, &e.Task)
			e.Outcome = store.Outcome(r.Int())
			e.Reason = r.Delta(e.Reason)
			e.Status, e.Attempts, e.Items = r.Int(), r.Int(), r.Int()
			e.Took = time.Duration(r.Int()) * time.Millisecond
			e.Faults, e.ToURL, e.ToKey = nil, "", ""
			for range r.Count() {
				e.Faults = append(e.Faults, store.Fault{Stage: store.Stage(r.Text()), URL: r.Delta(e.Task.Request.URL), Cause: r.Text(), Stack: r.Text()})
			}
			if e.Outcome == store.Redirected {
				e.ToURL = r.Delta(e.Task.Request.URL)
				e.ToKey = r.Delta(e.ToURL)
			}
			if r.Err() != nil || !yield(e) {
				return
			}
		}
	}
}

// eachEntry gives yield the entries in the rows of nextLog or nextFaultyLog.
func (d *db) eachEntry(ctx context.Context, rows string, yield func(*entry) bool) error {
	return d.walk(ctx, rows, nil, 0, func(_ int64, r *wire.Reader) bool {
		for e := range entries(r) {
			if !yield(e) {
				return false
			}
		}
		return true
	})
}
