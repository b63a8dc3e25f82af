package sqlite

import (
	"context"
	"encoding/json"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// A run is a row of table runs, which holds the latest run and the last good
// one before it.
type run = store.SavedRun

func (d *db) saveRun(r *run) {
	data, err := json.Marshal(r)
	d.fail(err)
	d.write(`REPLACE INTO runs VALUES (?, ?)`, r.No, d.packBlob(data))
}

// loadRuns returns the latest run and the last good one before it; either may be nil.
func (d *db) loadRuns() (latest, last *run) {
	var data []byte
	for range d.query(`SELECT data FROM runs ORDER BY id`).into(&data) {
		r := &run{Tally: store.NewTally()}
		if json.Unmarshal(d.unpackBlob(data), r) != nil {
			d.fail(errDamaged)
		}
		latest, last = r, latest
	}
	return latest, last
}

// chooseRun sets the run to work on, and reports whether it had begun before.
func (s *backend) chooseRun(ctx context.Context, job store.Job) (resumed bool) {
	s.run, s.last = s.db.loadRuns()
	resumed, err := job.Resumes(s.run)
	s.db.fail(err)
	if s.db.err != nil {
		return false
	}
	if resumed {
		s.resume(ctx, job)
	} else {
		s.startNewRun(ctx, job)
	}
	s.run.Reopen(job)
	s.db.saveRun(s.run)
	return resumed
}

// startNewRun begins a run, and deletes all that it will not need.
func (s *backend) startNewRun(ctx context.Context, job store.Job) {
	old := s.run
	s.run = new(job.NewRun(old))
	if old == nil {
		return
	}
	if old.Good {
		s.last = old
		s.db.write(`DELETE FROM last_log`)
		s.db.write(`INSERT INTO last_log SELECT id, data FROM log`)
	}
	var keep int64
	if s.last != nil {
		keep = s.last.No
	}
	s.db.write(`DELETE FROM runs WHERE id != ?`, keep)
	s.db.write(`DELETE FROM items WHERE run != ?`, keep)
	s.db.write(`DELETE FROM notes WHERE run != ?`, keep)
	s.db.script(`DELETE FROM log; DELETE FROM queue; DELETE FROM hosts; DELETE FROM sites`)
	if job.Incremental {
		loadSeen(s.db).carry(store.CarriedMarks(old.Good))
	} else {
		s.db.script(`DELETE FROM seen; DELETE FROM seen_recent; DELETE FROM seen_filter`)
	}
	s.inheritCache(ctx, old, job)
}

func (s *backend) resume(ctx context.Context, job store.Job) {
	s.queue.resume()
	if job.RetryFailed {
		s.retryFailed(ctx)
	}
	if job.CountSites && (job.RetryFailed || !s.run.CountSites) {
		s.recountSites(ctx)
	}
}

// retryFailed moves the failed pages from the log back to the queue.
func (s *backend) retryFailed(ctx context.Context) {
	s.run.BeginRetry()
	err := s.db.walk(ctx, nextFaultyLog, nil, 0, func(id int64, r *wire.Reader) bool {
		var kept store.EntryWriter
		var again []*store.Task
		for e := range store.ReadEntries(r) {
			if task := s.run.Retry(e); task != nil {
				again = append(again, task)
			} else {
				kept.Add(e)
			}
		}
		s.queue.add(again)
		s.db.write(`UPDATE log SET data = ? WHERE id = ?`, s.db.packBlob(kept.Data), id)
		return true
	})
	s.db.fail(err)
}
