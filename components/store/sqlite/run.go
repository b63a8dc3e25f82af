package sqlite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// A run is a row of table runs, which holds the latest run and the last good
// one before it.
type run struct {
	No                      int64 // from 1
	ID                      string
	Name, Version, ItemType string
	Began, Ended            time.Time
	Good                    bool
	Accepted                bool `json:",omitempty"` // it was opened with Accept
	CountSites              bool // table sites is being kept
	LastTask                int64
	Tally                   *store.Tally
}

func (r *run) finished() bool { return !r.Ended.IsZero() }

// acceptable reports whether checking the run again with Accept could make it good.
func (r *run) acceptable() bool { return !r.Good && !r.Accepted && r.Tally.Items > 0 }

// isOf reports whether the run was started for this job.
func (r *run) isOf(job store.Job) bool {
	return r.Name == asStored(job.Name) && r.hasSameFields(job)
}

func (r *run) hasSameFields(job store.Job) bool {
	return r.Version == asStored(job.Version) && r.ItemType == asStored(job.ItemType)
}

// asStored returns s as JSON gives it back, with invalid UTF-8 replaced.
func asStored(s string) string { return string([]rune(s)) }

// hasAnswers reports whether any page of the run was done or found broken.
func (r *run) hasAnswers() bool { return r.Tally.Done+r.Tally.Broken > 0 }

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

var errNothingToRetry = errors.New("it holds no run whose failures could be retried; run the job without Options.RetryFailed")

// chooseRun sets the run to work on, and reports whether it had begun before.
func (s *backend) chooseRun(ctx context.Context, job store.Job) (resumed bool) {
	s.run, s.last = s.db.loadRuns()
	switch r := s.run; {
	case r == nil && job.RetryFailed:
		s.db.fail(errNothingToRetry)
	case r == nil || job.Fresh:
	case r.isOf(job):
		resumed = !r.finished() || job.RetryFailed || job.Accept && r.acceptable()
	case job.RetryFailed || !r.finished() && (r.hasAnswers() || len(r.Tally.Failed) > 0):
		s.db.fail(fmt.Errorf("%w (it began %s)", ErrOtherJob, r.Began.Format("2006-01-02 15:04")))
	}
	if s.db.err != nil {
		return false
	}
	if resumed {
		s.resume(ctx, job)
	} else {
		s.startNewRun(ctx, job)
	}
	s.run.CountSites, s.run.Accepted = job.CountSites, job.Accept
	s.db.saveRun(s.run)
	return resumed
}

// startNewRun begins a run, and deletes all that it will not need.
func (s *backend) startNewRun(ctx context.Context, job store.Job) {
	old := s.run
	fresh := store.NewRun()
	s.run = &run{No: 1, ID: fresh.ID, Name: job.Name, Version: job.Version, ItemType: job.ItemType, Began: fresh.Began, Tally: fresh.Tally}
	if old == nil {
		return
	}
	s.run.No = old.No + 1
	if old.Good {
		if s.last != nil && old.Tally.SameJob(old.Name, s.last.Tally, s.last.Name) {
			old.Tally.Inherit(s.last.Tally)
			s.db.saveRun(old)
		}
		s.last = old
		s.recordPages(ctx, old)
		s.db.write(`DELETE FROM last_log`)
		s.db.write(`INSERT INTO last_log SELECT id, data FROM log`)
	}
	var keep int64
	if s.last != nil {
		keep = s.last.No
	}
	s.db.write(`DELETE FROM runs WHERE id != ?`, keep)
	s.db.write(`DELETE FROM items WHERE abs(run) != ?`, keep)
	s.db.write(`DELETE FROM notes WHERE run != ?`, keep)
	s.db.script(`DELETE FROM log; DELETE FROM queue; DELETE FROM hosts; DELETE FROM sites;
		DELETE FROM seen; DELETE FROM seen_recent; DELETE FROM seen_filter`)
	s.inheritCache(ctx, old, job)
}

func (s *backend) resume(ctx context.Context, job store.Job) {
	s.run.Ended, s.run.Good = time.Time{}, false
	s.queue.resume()
	if job.RetryFailed {
		s.retryFailed(ctx)
	}
	if job.CountSites && (job.RetryFailed || !s.run.CountSites) {
		s.recountSites(ctx)
	}
}

// retryFailed moves the failed pages from the log back to the queue. The
// attempts and the bytes that they cost stay counted.
func (s *backend) retryFailed(ctx context.Context) {
	tally := s.run.Tally
	tally.Faults = nil
	for _, route := range tally.Routes {
		route.Failed = 0
	}
	err := s.db.walk(ctx, nextFaultyLog, nil, 0, func(id int64, r *wire.Reader) bool {
		var kept store.EntryWriter
		var again []*store.Task
		for e := range store.ReadEntries(r) {
			isBadSeed := e.Task.ID == 0
			if e.Outcome != store.Failed || isBadSeed {
				kept.Add(e)
				tally.Faults = append(tally.Faults, e.Faults...)
				continue
			}
			tally.Failed[e.Reason]--
			if tally.Failed[e.Reason] == 0 {
				delete(tally.Failed, e.Reason)
			}
			tally.Queued++
			s.run.LastTask++
			task := e.Task
			task.ID = s.run.LastTask
			again = append(again, &task)
		}
		tally.Faults = slices.Delete(tally.Faults, min(len(tally.Faults), store.MaxSamples), len(tally.Faults))
		s.queue.add(again)
		s.db.write(`UPDATE log SET data = ? WHERE id = ?`, s.db.packBlob(kept.Data), id)
		return true
	})
	s.db.fail(err)
}
