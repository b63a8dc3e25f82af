package sqlite

import (
	"encoding/binary"

	"github.com/trawl/trawl/internal/codec/wire"
	"github.com/trawl/trawl/internal/store"
)

// A run only appends its memos. The next one indexes them as it starts, which
// costs far less than keeping an index all along.

func memoHash(key string) int64 {
	h := store.HashKey(key)
	return int64(binary.LittleEndian.Uint64(h[:]))
}

func (s *backend) saveMemos(pages []*store.Page) {
	var args []any
	for _, p := range pages {
		if m := p.Memo; m != nil && p.Task != nil && s.run.Version != "" {
			b := make([]byte, 0, len(p.Task.Key)+len(m.ETag)+len(m.LastModified)+len(m.Yield)+24)
			b = wire.Text(wire.Text(wire.Text(wire.Text(b, p.Task.Key), m.ETag), m.LastModified), m.Yield)
			args = append(args, memoHash(p.Task.Key), s.db.seal(b))
		}
	}
	s.db.writeRows(`INSERT OR FAIL INTO memos (hash, data) VALUES %s`, `(?,?)`, args)
}

// inheritMemos puts the old run's memos in place of those that it had inherited.
func (s *backend) inheritMemos(old *run, job store.Job) {
	switch {
	case !old.readsAs(job):
		s.db.script(`DELETE FROM memos; DELETE FROM memo_index`)
	case old.answered():
		s.db.script(`DELETE FROM memos WHERE id <= (SELECT max(id) FROM memo_index);
			DELETE FROM memo_index;
			REPLACE INTO memo_index SELECT hash, id FROM memos ORDER BY hash, id`)
	}
}

func (s *backend) memo(key string) *store.Memo {
	var data []byte
	if !s.db.query(`SELECT data FROM memo_index i JOIN memos USING (id) WHERE i.hash = ?`, memoHash(key)).first(&data) {
		return nil
	}
	r := wire.NewReader(s.db.unseal(data))
	if string(r.Bytes()) != key {
		return nil
	}
	m := &store.Memo{ETag: r.Text(), LastModified: r.Text(), Yield: r.Bytes()}
	s.db.fail(r.Err())
	return m
}
