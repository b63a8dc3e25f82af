package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// The cache holds the pages that may answer 304 in the next run. A run only
// appends them to table memos, several to a row so that they compress. The next
// run builds table memo_index as it starts, which costs far less than keeping
// an index up to date.

// maxCacheRow is the size at which a row is closed. Finding a page reads its whole row.
const maxCacheRow = 8 << 10

func cacheHash(key string) int64 {
	h := store.HashKey(key)
	return int64(binary.LittleEndian.Uint64(h[:]))
}

func (s *backend) saveCache(results []*store.Result) {
	if s.run.Version == "" {
		return
	}
	row := s.rowBuffer
	for i, r := range results {
		if r.Cached != nil {
			row = appendCacheEntry(row, r.Task.Key, r.Cached)
		}
		isLast := i == len(results)-1
		if len(row) >= maxCacheRow || isLast && len(row) > 0 {
			s.db.write(`INSERT INTO memos (data) VALUES (?)`, s.db.packBlob(row))
			row = row[:0]
		}
	}
	s.keepBuffer(row)
}

func appendCacheEntry(row []byte, key string, page *store.CachedPage) []byte {
	row = wire.Text(row, key)
	row = wire.Text(row, page.ETag)
	row = wire.Text(row, page.LastModified)
	return wire.Text(row, page.Output)
}

// readCacheEntry reads a row's next page. The results are parts of the row.
func readCacheEntry(r *wire.Reader) (key, etag, lastModified, output []byte) {
	return r.Bytes(), r.Bytes(), r.Bytes(), r.Bytes()
}

// inheritCache makes the pages that the old run cached available to the new
// one. If the old run got no answers, the pages that it had inherited stay.
func (s *backend) inheritCache(ctx context.Context, old *run, job store.Job) {
	switch {
	case !old.HasSameFields(job):
		s.db.script(`DELETE FROM memos; DELETE FROM memo_index`)
	case old.HasAnswers():
		s.db.script(`DELETE FROM memos WHERE id <= (SELECT max(id) FROM memo_index); DELETE FROM memo_index`)
		s.indexCache(ctx)
	}
}

// indexCache fills memo_index in the order of its key, which is much the fastest.
func (s *backend) indexCache(ctx context.Context) {
	s.db.script(`CREATE TEMP TABLE unsorted_index (hash INT, id INT)`)
	unsorted := s.db.inserter(`INSERT OR FAIL INTO unsorted_index VALUES %s`, `(?,?)`)
	err := s.db.walk(ctx, `SELECT id, data FROM memos WHERE id > ? ORDER BY id LIMIT 1`, nil, 0, func(id int64, r *wire.Reader) bool {
		for r.More() {
			key, _, _, _ := readCacheEntry(r)
			unsorted.add(cacheHash(string(key)), id)
		}
		return true
	})
	s.db.fail(err)
	unsorted.flush()
	s.db.script(`REPLACE INTO memo_index SELECT hash, id FROM unsorted_index ORDER BY hash, id; DROP TABLE unsorted_index`)
}

// attachCached sets Task.Cached from what the earlier run left. Pages come in
// much the same order in each run, so the tasks tend to share rows.
func (s *backend) attachCached(tasks []*store.Task) {
	byKey := make(map[string]*store.Task, len(tasks))
	for _, t := range tasks {
		byKey[t.Key] = t
	}
	for _, id := range s.findCacheRows(tasks) {
		var data []byte
		s.db.query(`SELECT data FROM memos WHERE id = ?`, id).first(&data)
		r := wire.NewReader(s.db.unpackBlob(data))
		for r.More() {
			key, etag, lastModified, output := readCacheEntry(r)
			if t := byKey[string(key)]; t != nil {
				t.Cached = &store.CachedPage{ETag: string(etag), LastModified: string(lastModified), Output: bytes.Clone(output)}
			}
		}
		s.db.fail(r.Err())
	}
}

// findCacheRows returns, once each, the rows that may hold the tasks' pages.
func (s *backend) findCacheRows(tasks []*store.Task) []int64 {
	hashes := make([]any, len(tasks))
	for i, t := range tasks {
		hashes[i] = cacheHash(t.Key)
	}
	var rows []int64
	var id int64
	for query, args := range batches(`SELECT id FROM (VALUES %s) JOIN memo_index ON hash = column1`, `(?)`, hashes) {
		for range s.db.query(query, args...).into(&id) {
			rows = append(rows, id)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
