package sqlite

import (
	"context"
	"iter"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// SetNotes replaces the run's notes, all or nothing.
func (s *backend) SetNotes(_ context.Context, notes iter.Seq2[[]byte, error]) error {
	s.db.setNotes(s.run.No, notes)
	return s.db.commit()
}

func (d *db) setNotes(run int64, notes iter.Seq2[[]byte, error]) {
	d.write(`DELETE FROM notes WHERE run = ?`, run)
	var row []byte
	flush := func() {
		d.write(`INSERT INTO notes (run, data) VALUES (?, ?)`, run, d.packBlob(row))
		row = row[:0]
	}
	for note, err := range notes {
		if d.fail(err) {
			return
		}
		row = wire.Text(row, note)
		if len(row) >= maxItemRow {
			flush()
		}
	}
	if len(row) > 0 {
		flush()
	}
}

func (d *db) notes(ctx context.Context, run int64) iter.Seq2[[]byte, error] {
	const next = `SELECT id, data FROM notes WHERE run = ? AND id > ? ORDER BY id LIMIT 1`
	return store.Sequence(func(yield func([]byte) bool) error {
		return d.walk(ctx, next, []any{run}, 0, func(_ int64, r *wire.Reader) bool {
			for r.More() {
				if note := r.Bytes(); r.Err() == nil && !yield(note) {
					return false
				}
			}
			return true
		})
	})
}
