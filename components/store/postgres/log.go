package postgres

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/wire"
)

// pageRows is how many rows are read at a time.
const pageRows = 1000

// wasFetched is [store.Outcome.Fetched] for a row of table outcomes.
const wasFetched = `outcome IN ('done', 'broken', 'failed')`

func (c *change) logOutcomes(receipt *store.Receipt) {
	var rows []*store.Entry
	for e := range store.Entries(receipt) {
		rows = append(rows, new(*e))
	}
	if len(rows) == 0 {
		return
	}
	c.exec(`INSERT INTO outcomes SELECT $1, $2 + n, $3, bytes, status, items, outcome, reason, url, site, error, entry
		FROM unnest($4::bigint[], $5::int[], $6::int[], $7::text[], $8::text[], $9::text[], $10::text[], $11::text[], $12::bytea[])
		WITH ORDINALITY u (bytes, status, items, outcome, reason, url, site, error, entry, n)`,
		c.run.No, c.run.LastOutcome, c.now,
		column(rows, func(e *store.Entry) int64 { return int64(e.Bytes) }),
		column(rows, func(e *store.Entry) int32 { return int32(e.Status) }),
		column(rows, func(e *store.Entry) int32 { return int32(e.Items) }),
		column(rows, func(e *store.Entry) string { return e.Outcome.String() }),
		column(rows, func(e *store.Entry) string { return text(e.Reason) }),
		column(rows, func(e *store.Entry) string { return text(e.Task.Request.URL) }),
		column(rows, func(e *store.Entry) string { return text(e.Task.Site) }),
		column(rows, firstError),
		column(rows, encodeEntry),
	)
	c.run.LastOutcome += int64(len(rows))
}

func firstError(e *store.Entry) *string {
	if len(e.Faults) == 0 {
		return nil
	}
	return new(text(e.Faults[0].Cause))
}

func encodeEntry(e *store.Entry) []byte {
	var w store.EntryWriter
	w.Add(e)
	return w.Data
}

func decodeEntry(data []byte) (*store.Entry, error) {
	for e := range store.ReadEntries(wire.NewReader(data)) {
		return e, nil
	}
	return nil, errDamaged
}

func (c *change) logItems(results []store.Recorded, before int64) {
	var tasks []*store.Task
	var data [][]byte
	for _, recorded := range results {
		for _, item := range recorded.Items {
			tasks = append(tasks, recorded.Result.Task)
			data = append(data, item.Data)
		}
	}
	if len(data) == 0 {
		return
	}
	c.exec(`INSERT INTO items SELECT $1, $2 + n, url, site, item, coalesce(data, '')
		FROM unnest($3::text[], $4::text[], $5::json[], $6::bytea[]) WITH ORDINALITY u (url, site, item, data, n)`,
		c.run.No, before,
		column(tasks, func(t *store.Task) string { return text(t.Request.URL) }),
		column(tasks, func(t *store.Task) string { return text(t.Site) }),
		column(data, itemJSON), data,
	)
}

// itemJSON returns an item for queries, or nil if JSON cannot hold it.
func itemJSON(data []byte) []byte {
	record, err := codec.Record(data)
	if err != nil {
		return nil
	}
	encoded, err := json.Marshal(record)
	if err != nil {
		return nil
	}
	return []byte(text(string(encoded)))
}

// A numbered is a value and the number of its row.
type numbered[T any] struct {
	no    int64
	value T
}

// walk yields the rows of a query that takes the last number read as $1, and
// gives the next few in order. No connection is held while the caller has one.
func walk[T any](ctx context.Context, d *db, after int64, scan pgx.RowToFunc[numbered[T]], sql string, args ...any) iter.Seq2[T, error] {
	return store.Sequence(func(yield func(T) bool) error {
		for last := after; ; {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			rows, err := query(ctx, d, scan, sql, append([]any{last}, args...)...)
			if err != nil || len(rows) == 0 {
				return err
			}
			for _, row := range rows {
				if !yield(row.value) {
					return nil
				}
				last = row.no
			}
		}
	})
}

// decoded scans a row that is a number and some bytes.
func decoded[T any](decode func([]byte) (T, error)) pgx.RowToFunc[numbered[T]] {
	return func(row pgx.CollectableRow) (n numbered[T], err error) {
		var data []byte
		if err = row.Scan(&n.no, &data); err == nil {
			n.value, err = decode(data)
		}
		return n, err
	}
}

func (d *db) queued(ctx context.Context) iter.Seq2[*store.Task, error] {
	return walk(ctx, d, 0, decoded(decodeTask), `SELECT id, task FROM queue WHERE id > $1 ORDER BY id LIMIT $2`, pageRows)
}

// entries yields the entries of a run whose rows meet a condition.
func (d *db) entries(ctx context.Context, run int64, condition string) iter.Seq2[*store.Entry, error] {
	return walk(ctx, d, 0, decoded(decodeEntry),
		`SELECT no, entry FROM outcomes WHERE run = $2 AND no > $1 AND (`+condition+`) ORDER BY no LIMIT $3`, run, pageRows)
}

// items yields a run's items, from after the first skip to number last.
func (d *db) items(ctx context.Context, run, skip, last int64) iter.Seq2[store.Logged, error] {
	scan := func(row pgx.CollectableRow) (n numbered[store.Logged], err error) {
		err = row.Scan(&n.no, &n.value.Data, &n.value.URL, &n.value.Site)
		return n, err
	}
	return store.Sequence(func(yield func(store.Logged) bool) error {
		read := skip
		for item, err := range walk(ctx, d, skip, scan,
			`SELECT no, data, url, site FROM items WHERE run = $2 AND no > $1 AND no <= $3 ORDER BY no LIMIT $4`, run, last, pageRows) {
			if err != nil || !yield(item) {
				return err
			}
			read++
		}
		if read < last {
			return d.wrap(errReplaced)
		}
		return nil
	})
}

// Items yields the items that the run's Tally counts.
func (b *backend) Items(ctx context.Context, skip int64) iter.Seq2[store.Logged, error] {
	return b.db.items(ctx, b.run.No, skip, b.run.Tally.Items)
}

// Logs implements [store.History].
func (b *backend) Logs(ctx context.Context) (current, last *store.Log) {
	if b.last != nil {
		last = b.db.log(ctx, b.last)
	}
	return b.db.log(ctx, b.run), last
}

func (d *db) log(ctx context.Context, r *run) *store.Log {
	return &store.Log{Run: &r.SavedRun, Entries: d.entries(ctx, r.No, "true"), Items: d.items(ctx, r.No, 0, r.Tally.Items), Notes: d.notes(ctx, r.No)}
}

func (d *db) notes(ctx context.Context, run int64) iter.Seq2[[]byte, error] {
	whole := func(note []byte) ([]byte, error) { return note, nil }
	return walk(ctx, d, math.MinInt64, decoded(whole), `SELECT no, note FROM notes WHERE run = $2 AND no > $1 ORDER BY no LIMIT $3`, run, pageRows)
}

// SetNotes implements [store.History]. The notes can be read only once, so a
// lost connection is an error.
func (b *backend) SetNotes(ctx context.Context, notes iter.Seq2[[]byte, error]) error {
	return b.db.wrap(pgx.BeginFunc(ctx, b.db.pool, func(tx pgx.Tx) error {
		// The notes of a large run may be long in coming.
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '1h'`); err != nil {
			return err
		}
		c := &change{tx: tx, batch: &pgx.Batch{}}
		c.exec(`SELECT pg_advisory_xact_lock($1)`, b.db.lock(lockNotes))
		c.exec(`DELETE FROM notes WHERE run = $1`, b.run.No)
		var no int64
		for note, err := range notes {
			if err == nil && c.batch.Len() == pageRows {
				err = c.flush(ctx)
			}
			if err != nil {
				return err
			}
			no++
			c.exec(`INSERT INTO notes VALUES ($1, $2, $3)`, b.run.No, no, slices.Clone(note))
		}
		return c.flush(ctx)
	}))
}
