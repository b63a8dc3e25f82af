package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// A run only appends its memos, several to a row so that they compress. The next
// one indexes them as it starts, which costs far less than keeping an index all along.

// maxMemoRow is the size at which a row of memos is closed. Finding one reads its row.
const maxMemoRow = 8 << 10

func memoHash(key string) int64 {
	h := store.HashKey(key)
	return int64(binary.LittleEndian.Uint64(h[:]))
}

func (s *backend) saveMemos(pages []*store.Result) {
	row := s.spare
	for i, p := range pages {
		if m := p.Cached; m != nil && s.run.Version != "" {
			row = wire.Text(wire.Text(wire.Text(wire.Text(row, p.Task.Key), m.ETag), m.LastModified), m.Output)
		}
		if len(row) >= maxMemoRow || len(row) > 0 && i == len(pages)-1 {
			s.db.write(`INSERT INTO memos (data) VALUES (?)`, s.db.seal(row))
			row = row[:0]
		}
	}
	s.keepSpare(row)
}

// readMemo reads a row's next memo, whose parts are those of the row.
func readMemo(r *wire.Reader) (key, etag, lastModified, yield []byte) {
	return r.Bytes(), r.Bytes(), r.Bytes(), r.Bytes()
}

// inheritMemos puts the old run's memos in place of those that it had inherited.
func (s *backend) inheritMemos(ctx context.Context, old *run, job store.Job) {
	switch {
	case !old.readsAs(job):
		s.db.script(`DELETE FROM memos; DELETE FROM memo_index`)
	case old.answered():
		s.db.script(`DELETE FROM memos WHERE id <= (SELECT max(id) FROM memo_index);
			DELETE FROM memo_index;
			CREATE TEMP TABLE places (hash INT, id INT)`)
		var args []any
		flush := func() {
			s.db.writeRows(`INSERT OR FAIL INTO places VALUES %s`, `(?,?)`, args)
			args = args[:0]
		}
		s.db.fail(s.db.walk(ctx, `SELECT id, data FROM memos WHERE id > ? ORDER BY id LIMIT 1`, nil, 0, func(id int64, r *wire.Reader) bool {
			for r.More() {
				key, _, _, _ := readMemo(r)
				if args = append(args, memoHash(string(key)), id); len(args) == 2048 {
					flush()
				}
			}
			return true
		}))
		flush()
		s.db.script(`REPLACE INTO memo_index SELECT hash, id FROM places ORDER BY hash, id; DROP TABLE places`)
	}
}

// attachMemos gives the tasks the memos that the earlier run left for them. Pages
// come in much the same order in each run, so they share rows.
func (s *backend) attachMemos(tasks []*store.Task) {
	byKey, hashes := make(map[string]*store.Task, len(tasks)), make([]any, len(tasks))
	for i, t := range tasks {
		byKey[t.Key], hashes[i] = t, memoHash(t.Key)
	}
	var rows []int64
	var id int64
	for query, args := range batches(`SELECT id FROM (VALUES %s) JOIN memo_index ON hash = column1`, `(?)`, hashes) {
		for range s.db.query(query, args...).into(&id) {
			rows = append(rows, id)
		}
	}
	slices.Sort(rows)
	for _, id := range slices.Compact(rows) {
		var data []byte
		s.db.query(`SELECT data FROM memos WHERE id = ?`, id).first(&data)
		r := wire.NewReader(s.db.unseal(data))
		for r.More() {
			if key, etag, lastModified, yield := readMemo(r); byKey[string(key)] != nil {
				byKey[string(key)].Cached = &store.CachedPage{ETag: string(etag), LastModified: string(lastModified), Output: bytes.Clone(yield)}
			}
		}
		s.db.fail(r.Err())
	}
}
