package jetstream

import (
	"context"
	"errors"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// A seat is a Store as its crawler sees it.
type seat struct {
	owner   *Store
	*worker // from Join to Close
}

// Open is Join with no terms.
func (s *seat) Open(ctx context.Context, job store.Job) (*store.Run, error) {
	return s.Join(ctx, job, store.Terms{})
}

// Join makes this process a worker of the job's run, beginning one if need be.
func (s *seat) Join(ctx context.Context, job store.Job, terms store.Terms) (*store.Run, error) {
	if s.worker != nil {
		return nil, errors.New("the store is in use; give each crawler its own")
	}
	if job.RetryFailed {
		return nil, errors.New("a cluster cannot retry a run's failures")
	}
	c, err := s.owner.connect(ctx, true)
	if err != nil {
		return nil, err
	}
	want := &header{Name: job.Name, Version: job.Version, ItemType: job.ItemType, CountSites: job.CountSites, Terms: terms, Lease: s.owner.opts.Lease}
	l, err := c.enter(ctx, want, job.Fresh)
	if err == nil {
		if err = l.run.admits(want); err != nil && job.Fresh {
			err = errors.New("workers with other settings are running it; stop them before starting it anew")
		}
	}
	if err == nil {
		s.worker, err = startWorker(ctx, c, l)
	}
	if err != nil {
		c.nc.Close()
		return nil, c.wrap(err)
	}
	s.run.Resumed = l.run.ID != want.ID
	return s.run, nil
}

// Close hands the worker's hosts to the others, and disconnects.
func (s *seat) Close() error {
	w := s.worker
	if w == nil {
		return nil
	}
	s.worker = nil
	// If the server is away, the lease lapses instead.
	defer time.AfterFunc(2*attemptTime, func() { w.stop(nil) }).Stop()
	_ = w.announce(&entry{kind: kindLeave})
	w.stop(nil)
	w.running.Wait()
	w.conn.nc.Close()
	return nil
}
