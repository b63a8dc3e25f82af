package sqlite

import (
	"context"
	"iter"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// An item is an element of a row of table items. Column run is the number of
// the run that found the items, and upto counts them up to the row's last.
type item struct {
	data      []byte
	url, site string

	// Only format 1 made use of these; see migrate.go.
	pageKey string
	age     int
}

// maxItemRow is the size at which a row of items is closed.
const maxItemRow = 256 << 10

// An itemWriter appends items to table items. The last ones are written by flush.
type itemWriter struct {
	db        *db
	run, upto int64
	data      []byte
	prev      item
}

func (w *itemWriter) add(it item) {
	w.data = wire.Delta(w.data, it.url, w.prev.url)
	w.data = wire.Delta(w.data, it.site, w.prev.site)
	w.data = wire.Delta(w.data, it.pageKey, it.url)
	w.data = wire.Int(w.data, it.age)
	w.data = wire.Text(w.data, it.data)
	w.prev = it
	w.upto++
	if len(w.data) >= maxItemRow {
		w.flush()
	}
}

// readItem undoes itemWriter.add. The item's data is a part of the row.
func readItem(r *wire.Reader, prev item) (it item) {
	it.url = r.Delta(prev.url)
	it.site = r.Delta(prev.site)
	it.pageKey = r.Delta(it.url)
	it.age = r.Int()
	it.data = r.Bytes()
	return it
}

func (w *itemWriter) flush() {
	if len(w.data) > 0 {
		w.db.write(`INSERT INTO items VALUES (?, ?, ?)`, w.run, w.upto, w.db.packBlob(w.data))
		w.data = w.data[:0]
		w.prev = item{}
	}
}

func (s *backend) logItems(results []store.Recorded) {
	w := itemWriter{db: s.db, run: s.run.No, upto: s.run.Tally.Items, data: s.rowBuffer}
	for _, recorded := range results {
		task := recorded.Result.Task
		for _, kept := range recorded.Items {
			w.add(item{data: kept.Data, url: task.Request.URL, site: task.Site, pageKey: task.Request.URL})
		}
	}
	w.flush()
	s.keepBuffer(w.data)
}

// Items yields the run's items in the order they were committed, but for the first skip.
func (s *backend) Items(ctx context.Context, skip int64) iter.Seq2[store.Logged, error] {
	return s.db.items(ctx, s.run.No, skip)
}

func (d *db) items(ctx context.Context, run, skip int64) iter.Seq2[store.Logged, error] {
	return store.Sequence(func(yield func(store.Logged) bool) error {
		return d.eachItem(ctx, run, skip, func(it item) bool {
			return yield(store.Logged{Data: it.data, URL: it.url, Site: it.site})
		})
	})
}

func (d *db) eachItem(ctx context.Context, run, skip int64, yield func(item) bool) error {
	var row []item
	const next = `SELECT upto, data FROM items WHERE run = ? AND upto > ? ORDER BY upto LIMIT 1`
	return d.walk(ctx, next, []any{run}, skip, func(upto int64, r *wire.Reader) bool {
		row = row[:0]
		var it item
		for r.More() {
			it = readItem(r, it)
			row = append(row, it)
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
