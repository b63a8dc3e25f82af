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
	store.Task
	Outcome          store.Outcome
	Reason           string
	Status, Attempts int
	Items            int
	Took             time.Duration
	Faults           []store.Fault
	ToURL, ToKey     string // where it moved
}

const (
	nextLog       = `SELECT id, data FROM log WHERE id > ? ORDER BY id LIMIT 1`
	nextFaultyLog = `SELECT id, data FROM log WHERE faults > 0 AND id > ? ORDER BY id LIMIT 1`
)

func (s *backend) logOutcomes(pages []*store.Page) {
	w := logWriter{data: s.spare}
	var fetched, items, bytes, faults int64
	for _, p := range pages {
		if p.Task != nil && !p.Task.Seen {
			e := entryOf(p)
			w.add(&e)
			items, bytes = items+int64(e.Items), bytes+int64(p.Bytes)
			if p.Fetched() {
				fetched++
			}
			if p.Outcome == store.Failed || len(p.Faults) > 0 {
				faults++
			}
		}
		for _, t := range p.Next {
			if t.Skip != "" && !t.Seen {
				w.add(&entry{Task: *t, Outcome: store.Skipped, Reason: t.Skip})
			}
		}
	}
	if len(w.data) > 0 {
		s.db.write(`INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)`, time.Now().UnixMilli(), fetched, items, bytes, faults, s.db.seal(w.data))
	}
}

func entryOf(p *store.Page) entry {
	e := entry{Task: *p.Task, Outcome: p.Outcome, Reason: p.Reason, Status: p.Status, Attempts: p.Attempts, Took: p.Took, Faults: p.Faults}
	for range keptItems(p) {
		e.Items++
	}
	if p.Outcome == store.Moved && len(p.Next) > 0 {
		e.ToURL, e.ToKey = p.Next[0].Request.URL, p.Next[0].Key
	}
	return e
}

type logWriter struct {
	data   []byte
	prev   store.Task
	reason string
}

func (w *logWriter) add(e *entry) {
	t := e.Task
	if e.Outcome != store.Failed { // only a failed request may be sent again
		t.Request.Header, t.Request.Body, t.Request.Vars, t.Request.Payload = nil, nil, nil, nil
	}
	b := store.AppendTask(w.data, &t, &w.prev)
	b = wire.Delta(wire.Int(b, e.Outcome), e.Reason, w.reason)
	for _, n := range [...]int{e.Status, e.Attempts, e.Items, int(e.Took.Milliseconds()), len(e.Faults)} {
		b = wire.Int(b, n)
	}
	for _, f := range e.Faults {
		b = wire.Text(wire.Text(wire.Delta(wire.Text(b, f.Stage), f.URL, t.Request.URL), f.Cause), f.Stack)
	}
	if e.Outcome == store.Moved {
		b = wire.Delta(wire.Delta(b, e.ToURL, t.Request.URL), e.ToKey, e.ToURL)
	}
	w.data, w.prev, w.reason = b, t, e.Reason
}

// entries reads a row. Each entry is overwritten by the next.
func entries(r *wire.Reader) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for e := new(entry); r.More(); {
			store.ReadTask(r, &e.Task)
			e.Outcome, e.Reason = store.Outcome(r.Int()), r.Delta(e.Reason)
			e.Status, e.Attempts, e.Items, e.Took = r.Int(), r.Int(), r.Int(), time.Duration(r.Int())*time.Millisecond
			e.Faults, e.ToURL, e.ToKey = nil, "", ""
			for range r.Count() {
				e.Faults = append(e.Faults, store.Fault{Stage: store.Stage(r.Text()), URL: r.Delta(e.Request.URL), Cause: r.Text(), Stack: r.Text()})
			}
			if e.Outcome == store.Moved {
				e.ToURL = r.Delta(e.Request.URL)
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
