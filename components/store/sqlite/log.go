package sqlite

import (
	"context"
	"iter"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// Queries for db.walk: all rows of the log, those with a failure of any kind,
// and all rows of the last good run's log.
const (
	nextLog       = `SELECT id, data FROM log WHERE id > ? ORDER BY id LIMIT 1`
	nextFaultyLog = `SELECT id, data FROM log WHERE faults > 0 AND id > ? ORDER BY id LIMIT 1`
	nextLastLog   = `SELECT id, data FROM last_log WHERE id > ? ORDER BY id LIMIT 1`
)

// logOutcomes adds a row to table log, with the entries of one commit.
func (s *backend) logOutcomes(receipt *store.Receipt) {
	w := store.EntryWriter{Data: s.rowBuffer}
	var fetched, items, bytes, faults int64
	for e := range store.Entries(receipt) {
		w.Add(e)
		items += int64(e.Items)
		bytes += int64(e.Bytes)
		if e.Outcome.Fetched() {
			fetched++
		}
		if e.Outcome == store.Failed || len(e.Faults) > 0 {
			faults++
		}
	}
	if len(w.Data) > 0 {
		s.db.write(`INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)`, time.Now().UnixMilli(), fetched, items, bytes, faults, s.db.packBlob(w.Data))
	}
}

// Logs returns what is kept of the current run and of the last good one.
func (s *backend) Logs(ctx context.Context) (current, last *store.Log) {
	if s.last != nil {
		last = s.db.log(ctx, s.last, nextLastLog)
	}
	return s.db.log(ctx, s.run, nextLog), last
}

// log returns a run's log, given the query for the rows of its entries.
func (d *db) log(ctx context.Context, r *run, rows string) *store.Log {
	return &store.Log{Run: r, Entries: d.entries(ctx, rows), Items: d.items(ctx, r.No, 0), Notes: d.notes(ctx, r.No)}
}

// entries yields the entries in the rows of one of the queries above.
func (d *db) entries(ctx context.Context, rows string) iter.Seq2[*store.Entry, error] {
	return store.Sequence(func(yield func(*store.Entry) bool) error {
		return d.walk(ctx, rows, nil, 0, func(_ int64, r *wire.Reader) bool {
			for e := range store.ReadEntries(r) {
				if !yield(e) {
					return false
				}
			}
			return true
		})
	})
}
