package sqlite

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// maxRecent bounds the marks that are held in memory, at about 5 MB.
	maxRecent = 200_000
	// filterSize is the bytes of the Bloom filter. It rules out 99.98% of new
	// keys when it holds a million, and 76% when it holds ten million.
	filterSize = 4 << 20
	markSize   = len(store.Hash{}) + 1
)

// A seenSet is a run's marks. Inserting each into table seen as it came would
// write a page of the file for every key. So the recent ones are held in memory,
// and saved as one row of table seen_recent for each commit. When there are
// enough, they are merged into table seen together and in order.
type seenSet struct {
	db      *db
	limit   int // the size at which recent is merged
	recent  map[store.Hash]store.Mark
	fetched map[store.Hash]store.Mark // from table seen, for the current commit
	unsaved []byte                    // hashes, each followed by its mark
	filter  filter                    // of the hashes in table seen; nil while there are none
}

func loadSeen(d *db) *seenSet {
	s := &seenSet{db: d, limit: maxRecent, recent: map[store.Hash]store.Mark{}, fetched: map[store.Hash]store.Mark{}}
	var data sql.RawBytes
	for range d.query(`SELECT data FROM seen_recent ORDER BY id`).into(&data) {
		for b := d.unpackBlob(data); len(b) >= markSize; b = b[markSize:] {
			s.recent[store.Hash(b)] = store.Mark(b[markSize-1])
		}
	}
	for range d.query(`SELECT data FROM seen_filter ORDER BY id`).into(&data) {
		if s.filter == nil {
			s.filter = make(filter, 0, filterSize)
		}
		s.filter = append(s.filter, d.unpackBlob(data)...)
	}
	if s.filter != nil && len(s.filter) != filterSize {
		d.fail(errDamaged)
	}
	return s
}

// fetch reads from table seen, many at a time, the marks that the batch will need.
func (s *seenSet) fetch(batch *store.Batch, job store.Job) {
	clear(s.fetched)
	if s.filter == nil {
		return
	}
	var args []any
	for _, h := range store.Hashes(batch, job) {
		if _, ok := s.recent[h]; !ok && s.filter.mayHold(h) {
			args = append(args, bytes.Clone(h[:]))
		}
	}
	var hash sql.RawBytes
	var mark int64
	for query, args := range batches(`SELECT hash, mark FROM (VALUES %s) JOIN seen ON hash = column1`, `(?)`, args) {
		for range s.db.query(query, args...).into(&hash, &mark) {
			s.fetched[store.Hash(hash)] = store.Mark(mark)
		}
	}
}

func (s *seenSet) Mark(h store.Hash) store.Mark {
	if mark, ok := s.recent[h]; ok {
		return mark
	}
	return s.fetched[h]
}

func (s *seenSet) SetMark(h store.Hash, mark store.Mark) {
	s.recent[h] = mark
	s.unsaved = append(s.unsaved, h[:]...)
	s.unsaved = append(s.unsaved, byte(mark))
}

// save writes the marks that were set since the last call.
func (s *seenSet) save() {
	if len(s.recent) >= s.limit {
		s.merge()
	} else if len(s.unsaved) > 0 {
		s.db.write(`INSERT INTO seen_recent (data) VALUES (?)`, s.db.packBlob(s.unsaved))
	}
	s.unsaved = s.unsaved[:0]
}

// merge moves the recent marks into table seen.
func (s *seenSet) merge() {
	if s.filter == nil {
		s.filter = make(filter, filterSize)
	}
	hashes := slices.AppendSeq(make([]store.Hash, 0, len(s.recent)), maps.Keys(s.recent))
	slices.SortFunc(hashes, func(a, b store.Hash) int {
		return cmp.Compare(binary.BigEndian.Uint64(a[:]), binary.BigEndian.Uint64(b[:]))
	})
	seen := s.db.inserter(`REPLACE INTO seen VALUES %s`, `(?,?)`)
	for i, h := range hashes {
		s.filter.add(h)
		seen.add(hashes[i][:], int64(s.recent[h]))
	}
	seen.flush()
	s.saveFilter()
}

// carry drops the marks but those with one of these bits, which become an earlier run's.
func (s *seenSet) carry(bits store.Mark) {
	maps.DeleteFunc(s.recent, func(_ store.Hash, mark store.Mark) bool { return mark&bits == 0 })
	s.merge()
	s.db.write(`DELETE FROM seen WHERE mark & ? = 0`, int64(bits))
	s.db.write(`UPDATE seen SET mark = ?1 WHERE mark != ?1`, int64(store.MarkEarlier))
	clear(s.filter)
	var hash sql.RawBytes
	for range s.db.query(`SELECT hash FROM seen`).into(&hash) {
		s.filter.add(store.Hash(hash))
	}
	s.saveFilter()
}

// saveFilter ends a change to table seen, which then holds the recent marks too.
func (s *seenSet) saveFilter() {
	s.db.script(`DELETE FROM seen_recent; DELETE FROM seen_filter`)
	var row []byte
	for part := range slices.Chunk(s.filter, 64<<10) {
		row = s.db.packBlob(append(row[:0], part...))
		s.db.write(`INSERT INTO seen_filter (data) VALUES (?)`, row)
	}
	clear(s.recent)
}

// A filter is a Bloom filter in which each quarter of a hash picks a bit.
type filter []byte

func (f filter) add(h store.Hash) {
	for i := 0; i < len(h); i += 4 {
		n := binary.LittleEndian.Uint32(h[i:])
		f[n/8%filterSize] |= 1 << (n % 8)
	}
}

func (f filter) mayHold(h store.Hash) bool {
	for i := 0; i < len(h); i += 4 {
		if n := binary.LittleEndian.Uint32(h[i:]); f[n/8%filterSize]&(1<<(n%8)) == 0 {
			return false
		}
	}
	return true
}
