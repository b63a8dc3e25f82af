// Package sqlite keeps a job in one SQLite file: its queue, seen set, outcomes
// and items. A crawl with a [Store] survives a crash and resumes where it was,
// and a [Ledger] tells afterwards what became of every page.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
)

// ErrOtherJob is the cause of a crawl's error when the stored run cannot go
// on, because it was started with other seeds, fields or types.
var ErrOtherJob = store.ErrOtherJob

// A Store keeps a job in a file. Give it to a crawler, and read it with [OpenLedger].
type Store struct {
	engineMethods
	path string
}

// engineMethods are the methods that only the crawler calls. Embedding them as
// an interface keeps them out of the package's documentation.
type engineMethods interface {
	store.History
}

// New returns the store in the file at path, which is created, for its owner
// alone, when a crawl first opens it. Only one crawl at a time can have it open.
func New(path string) *Store {
	return &Store{engineMethods: &backend{path: path}, path: path}
}

// Path returns the path of the store's file.
func (s *Store) Path() string { return s.path }

// Check reports a bad setting.
func (s *Store) Check() error {
	if s.path == "" {
		return errors.New("the store needs the path of a file")
	}
	return nil
}

// A backend does a Store's work.
type backend struct {
	path string

	job       store.Job
	db        *db
	run, last *run // last is the last good run before this one, or nil
	seen      *seenSet
	queue     *queue
	rowBuffer []byte // an empty buffer for making rows
	hasCache  bool   // an earlier run left cached pages
}

// Open resumes the unfinished run or starts a new one.
func (s *backend) Open(ctx context.Context, job store.Job) (*store.Run, error) {
	if _, err := os.Stat(s.path); job.RetryFailed && errors.Is(err, fs.ErrNotExist) { // so that no file is made
		return nil, fmt.Errorf("store %s: %w", s.path, store.ErrNothingToRetry)
	}
	d := openToWrite(ctx, s.path)
	if job.Rewritten {
		d.syncGap = 250 * time.Millisecond
	}
	next := backend{path: s.path, job: job, db: d, queue: newQueue(d)}
	resumed := next.chooseRun(ctx, job)
	next.seen = loadSeen(d)
	next.hasCache = d.query(`SELECT 1 FROM memo_index LIMIT 1`).first(new(int))
	if d.commit() == nil && !job.Rewritten {
		// A database knows the run by its ID. Were that only in the write-ahead log,
		// losing the log would begin another run, and double the rows.
		d.script(`PRAGMA wal_checkpoint`)
	}
	if err := d.err; err != nil {
		d.close()
		return nil, err
	}
	*s = next
	return s.run.Run(resumed, s.last), nil
}

// Commit records the batch, all or nothing. Once it returns, the batch survives
// a crash and, unless the job is Rewritten, a power cut.
func (s *backend) Commit(_ context.Context, batch *store.Batch) (*store.Receipt, error) {
	if s.db.err != nil {
		return nil, s.db.err
	}
	if batch.Empty() {
		return &store.Receipt{}, nil
	}
	// Work on a copy of the run, so that a failed commit leaves the totals as they were.
	next := *s.run
	next.Tally = s.run.Tally.Clone()

	s.seen.fetch(batch, s.job)
	receipt := next.Admit(batch, s.job, s.seen)

	s.queue.remove(batch.Results)
	s.queue.add(receipt.Queued())
	s.seen.save()
	s.logOutcomes(receipt)
	s.logItems(receipt.Results)
	s.saveCache(batch.Results)
	if s.run.CountSites {
		s.addSitePages(store.Entries(receipt))
	}
	s.db.saveRun(&next)
	if err := s.db.commit(); err != nil {
		return nil, err
	}
	*s.run.Tally = *next.Tally // in place, since the caller of Open holds the pointer
	s.run.LastTask = next.LastTask
	return receipt, nil
}

// keepBuffer keeps a row's buffer for the next row, unless it has grown large.
func (s *backend) keepBuffer(row []byte) {
	if cap(row) <= 2*maxItemRow {
		s.rowBuffer = row[:0]
	}
}

// Finish ends the run. A good one is what the next compares itself with.
func (s *backend) Finish(_ context.Context, good bool) error {
	s.run.Ended, s.run.Good = time.Now(), good
	s.db.saveRun(s.run)
	return s.db.commit()
}

// Close gives up the file, and leaves no other file beside it.
func (s *backend) Close() error {
	if s.db == nil {
		return nil
	}
	var err error
	if s.db.err == nil {
		err = s.db.commit()
	}
	s.seen = nil
	return errors.Join(err, s.db.close())
}
