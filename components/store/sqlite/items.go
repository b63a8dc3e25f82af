package sqlite

import (
	"context"
	"iter"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// An item is an element of a row of table items. The rows of a run have its
// number, and are numbered by their last item. Items that a run carries over
// from the one before, without having seen them, have the negative number.
type item struct {
	store.Logged
	Page string // the Key of its task
	Age  int    // how many runs have carried it
}

// maxItemRow is the size at which a row of items is closed.
const maxItemRow = 256 << 10

type itemWriter struct {
	db        *db
	run, upto int64
	data      []byte
	prev      item
}

func (w *itemWriter) add(it item) {
	b := wire.Delta(wire.Delta(w.data, it.URL, w.prev.URL), it.Site, w.prev.Site)
	w.data = wire.Text(wire.Int(wire.Delta(b, it.Page, it.URL), it.Age), it.Data)
	w.prev = it
	if w.upto++; len(w.data) >= maxItemRow {
		w.flush()
	}
}

func (w *itemWriter) flush() {
	if len(w.data) > 0 {
		w.db.write(`INSERT INTO items VALUES (?, ?, ?)`, w.run, w.upto, w.db.seal(w.data))
		w.data, w.prev = w.data[:0], item{}
	}
}

func (s *backend) logItems(results []store.Recorded) {
	w := itemWriter{db: s.db, run: s.run.No, upto: s.run.Tally.Items, data: s.spare}
	for _, recorded := range results {
		task := recorded.Result.Task
		for _, kept := range recorded.Items {
			w.add(item{Logged: store.Logged{Data: kept.Data, URL: task.Request.URL, Site: task.Site}, Page: task.Key})
		}
	}
	w.flush()
	s.keepSpare(w.data)
}

// Items yields the run's items in the order they were committed, but for the first skip.
func (s *backend) Items(ctx context.Context, skip int64) iter.Seq2[store.Logged, error] {
	return store.Sequence(func(yield func(store.Logged) bool) error {
		return s.db.eachItem(ctx, s.run.No, skip, func(it item) bool { return yield(it.Logged) })
	})
}

func (d *db) eachItem(ctx context.Context, run, skip int64, yield func(item) bool) error {
	var row []item
	const next = `SELECT upto, data FROM items WHERE run = ? AND upto > ? ORDER BY upto LIMIT 1`
	return d.walk(ctx, next, []any{run}, skip, func(upto int64, r *wire.Reader) bool {
		row = row[:0]
		for it := (item{}); r.More(); row = append(row, it) {
			it.URL, it.Site = r.Delta(it.URL), r.Delta(it.Site)
			it.Page, it.Age, it.Data = r.Delta(it.URL), r.Int(), r.Bytes()
		}
		if d.fail(r.Err()) {
			return false
		}
		for i, it := range row {
			if number := upto - int64(len(row)-1-i); number > skip && !yield(it) {
				return false
			}
		}
		return true
	})
}
