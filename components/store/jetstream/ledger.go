package jetstream

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sort"
	"time"

	js "github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/codec"
	"github.com/trawl/trawl/internal/store"
)

// A Summary shows a job as it was at most a quarter of a lease ago.
type Summary struct {
	Run     ledger.Run  `json:"run"`            // the latest
	Last    *ledger.Run `json:"last,omitempty"` // the last good one before it
	Workers int         `json:"workers"`        // that are running

	Failures    []ledger.Failure    `json:"failures"`     // the first 100
	BrokenLinks []ledger.BrokenLink `json:"broken_links"` // the first 100
}

// A Ledger reads a job from outside, while it runs or afterwards, and changes
// nothing. It is for one goroutine at a time.
type Ledger struct{ conn *conn }

// OpenLedger connects to the job. If there is none, the error wraps [ErrNoJob].
func (s *Store) OpenLedger(ctx context.Context) (*Ledger, error) {
	c, err := s.connect(ctx, false)
	if err != nil {
		return nil, err
	}
	return &Ledger{c}, nil
}

// Close disconnects.
func (l *Ledger) Close() error {
	l.conn.nc.Close()
	return nil
}

func (l *Ledger) look(ctx context.Context) (look, error) {
	now, err := l.conn.look(ctx)
	if err == nil && now.run == nil {
		err = ErrNoJob
	}
	return now, l.conn.wrap(err)
}

// Summary returns the totals. It is quick, however large the job is.
func (l *Ledger) Summary(ctx context.Context) (Summary, error) {
	now, err := l.look(ctx)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Run: now.status.summary(), Failures: []ledger.Failure{}, BrokenLinks: []ledger.BrokenLink{}}
	if now.run.Last != nil {
		s.Last = new(now.run.Last.summary())
	}
	if !now.idle {
		s.Workers = now.status.Workers
	}
	for _, f := range now.status.Tally.Faults {
		s.Failures = append(s.Failures, ledger.Failure{URL: f.URL, Stage: string(f.Stage), Cause: f.Cause, Stack: f.Stack})
	}
	for _, link := range now.status.Tally.BrokenLinks {
		s.BrokenLinks = append(s.BrokenLinks, ledger.BrokenLink{URL: link.URL, Referer: link.Referer})
	}
	return s, nil
}

func (st *status) summary() ledger.Run {
	return store.Summarise(st.ID, st.Began, st.Ended, st.Good, st.Tally)
}

// Items yields the items that the latest run has so far, in the order they were
// committed, and ends at its first error. It first reads the run's log, in the
// time and memory that a worker needs to join.
func (l *Ledger) Items(ctx context.Context) iter.Seq2[ledger.Item, error] {
	return store.Sequence(func(yield func(ledger.Item) bool) error {
		now, err := l.look(ctx)
		if err != nil || now.logEnd == 0 {
			return err
		}
		s := newState(now.run)
		if err := l.conn.follow(ctx, now.run, func(e *entry) error {
			if err := s.apply(e, &call{}); err != nil || e.seq < now.logEnd {
				return err
			}
			return errEnough
		}); !errors.Is(err, errEnough) {
			return l.conn.wrap(err)
		}
		for logged, err := range l.conn.items(ctx, s.log, 0, s.tally.Items) {
			item := ledger.Item{URL: logged.URL, Site: logged.Site}
			if err == nil {
				item.Record, err = codec.Record(logged.Data)
			}
			if err != nil || !yield(item) {
				return err
			}
		}
		return nil
	})
}

// items yields a log's items from one number up to another, which ends a batch.
func (c *conn) items(ctx context.Context, log []batch, from, to int64) iter.Seq2[store.Logged, error] {
	const atOnce = 16 // batches
	endingAfter := func(n int64) int { return sort.Search(len(log), func(i int) bool { return log[i].end > n }) }
	return store.Sequence(func(yield func(store.Logged) bool) error {
		for batches := range slices.Chunk(log[endingAfter(min(from, to)):endingAfter(to)], atOnce) {
			lists := make([][]store.Logged, len(batches))
			var reads errgroup.Group
			for i, b := range batches {
				reads.Go(func() error {
					data, err := c.get(ctx, b.parts)
					if err == nil {
						lists[i], err = decodeItems(data, b.dropped)
					}
					lists[i] = lists[i][max(len(lists[i])-int(b.end-from), 0):]
					return err
				})
			}
			if err := reads.Wait(); err != nil {
				return c.wrap(err)
			}
			for _, item := range slices.Concat(lists...) {
				if !yield(item) {
					return nil
				}
			}
		}
		return nil
	})
}

// Delete removes the job and its items from the cluster. It is refused while
// workers are running, which can take a lease to find out. If there is no such
// job, the error wraps [ErrNoJob].
func (s *Store) Delete(ctx context.Context) error {
	c, err := s.connect(ctx, false)
	if err != nil {
		return err
	}
	defer c.nc.Close()
	began := time.Now()
	l, err := c.await(ctx, func(first, now look) bool {
		return now.end > first.end && (now.status.Ended.IsZero() || time.Since(began) > now.run.Lease)
	})
	if err == nil && !l.idle {
		err = errors.New("its workers are still running; stop them first")
	}
	if err == nil {
		err = c.retry(ctx, 0, func(ctx context.Context) error { return c.js.DeleteStream(ctx, c.streamName()) })
	}
	if errors.Is(err, js.ErrStreamNotFound) {
		return nil
	}
	return c.wrap(err)
}
