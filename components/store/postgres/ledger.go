package postgres

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Ledger reads a job's latest run, while it goes on or afterwards, and
// changes nothing. Each iterator ends at its first error.
type Ledger struct {
	db      *db
	run     *run
	summary Summary
}

// A Summary holds the totals of a job's runs.
type Summary struct {
	Run     ledger.Run  `json:"run"`            // the latest
	Last    *ledger.Run `json:"last,omitempty"` // the last good one before it
	Workers int         `json:"workers"`        // that are running
}

// OpenLedger connects to the job. If there is none, the error wraps [ErrNoJob].
func (s *Store) OpenLedger(ctx context.Context) (*Ledger, error) {
	d, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	l := &Ledger{db: d}
	if err := l.load(ctx); err != nil {
		d.pool.Close()
		return nil, err
	}
	return l, nil
}

func (l *Ledger) load(ctx context.Context) error {
	if err := l.db.requireJob(ctx); err != nil {
		return l.db.wrap(err)
	}
	runs, err := l.db.runs(ctx, 2)
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		return l.db.wrap(ErrNoJob)
	}
	l.run, l.summary.Run = runs[0], runs[0].Summary()
	if len(runs) > 1 {
		l.summary.Last = new(runs[1].Summary())
	}
	return l.db.wrap(pgx.BeginFunc(ctx, l.db.pool, func(tx pgx.Tx) (err error) {
		l.summary.Workers, err = l.db.workers(ctx, tx)
		return err
	}))
}

func (d *db) requireJob(ctx context.Context) error {
	version, err := d.format(ctx)
	if err == nil && version == 0 {
		return ErrNoJob
	}
	return err
}

// Close disconnects.
func (l *Ledger) Close() error {
	l.db.pool.Close()
	return nil
}

// Summary returns the totals as they were when the ledger was opened.
func (l *Ledger) Summary() Summary { return l.summary }

// Items yields the items that the summary counts, in the order they were committed.
func (l *Ledger) Items(ctx context.Context) iter.Seq2[ledger.Item, error] {
	return checks.FinalItems(l.db.log(ctx, l.run))
}

// Findings says what the checks found wrong with the run, if it has finished.
func (l *Ledger) Findings(ctx context.Context) (ledger.Findings, error) {
	return checks.FindingsIn(l.db.log(ctx, l.run))
}

// UnknownItems yields the items of earlier runs that the run, if it has
// finished, neither saw nor found to be gone.
func (l *Ledger) UnknownItems(ctx context.Context) iter.Seq2[ledger.UnknownItem, error] {
	return checks.UnknownItems(l.db.log(ctx, l.run))
}

// Failures yields all the run's failures, in the order they were committed.
func (l *Ledger) Failures(ctx context.Context) iter.Seq2[ledger.Failure, error] {
	return store.Failures(l.db.entries(ctx, l.run.No, `error IS NOT NULL`))
}

// BrokenLinks yields all the run's broken links, in the order they were committed.
func (l *Ledger) BrokenLinks(ctx context.Context) iter.Seq2[ledger.BrokenLink, error] {
	return store.BrokenLinks(l.db.entries(ctx, l.run.No, `outcome = 'broken'`))
}

// Sites yields the run's sites, the one with the most pages fetched first.
func (l *Ledger) Sites(ctx context.Context) iter.Seq2[ledger.Site, error] {
	return store.Sequence(func(yield func(ledger.Site) bool) error {
		rows, _ := l.db.pool.Query(ctx, `SELECT site,
				count(*) FILTER (WHERE outcome = 'done'), count(*) FILTER (WHERE outcome = 'skipped'),
				count(*) FILTER (WHERE outcome = 'broken'), count(*) FILTER (WHERE outcome = 'failed'), sum(items)
			FROM outcomes WHERE run = $1 GROUP BY site ORDER BY count(*) FILTER (WHERE `+wasFetched+`) DESC, site`, l.run.No)
		defer rows.Close()
		for rows.Next() {
			site, err := pgx.RowToStructByPos[ledger.Site](rows)
			if err != nil || !yield(site) {
				return l.db.wrap(err)
			}
		}
		return l.db.wrap(rows.Err())
	})
}

// Throughput cuts the run, from its beginning to its last page, into at most n
// periods of equal length.
func (l *Ledger) Throughput(ctx context.Context, n int) ([]ledger.Period, error) {
	last, err := query(ctx, l.db, pgx.RowTo[time.Time], `SELECT at FROM outcomes WHERE run = $1 ORDER BY no DESC LIMIT 1`, l.run.No)
	if n <= 0 || len(last) == 0 {
		return nil, err
	}
	width := (last[0].Sub(l.run.Began) / time.Duration(n)).Truncate(time.Millisecond) + time.Millisecond
	return query(ctx, l.db, pgx.RowToStructByPos[ledger.Period], `
		SELECT start, extract(epoch FROM $4::interval)::float8, coalesce(pages, 0), coalesce(faulty, 0), coalesce(items, 0), coalesce(bytes, 0)
		FROM generate_series($2::timestamptz, $3, $4) start LEFT JOIN (
			SELECT date_bin($4, at, $2) AS start, count(*) FILTER (WHERE `+wasFetched+`) AS pages, count(error) AS faulty,
				sum(items) AS items, sum(bytes)::bigint AS bytes
			FROM outcomes WHERE run = $1 GROUP BY 1
		) counted USING (start) ORDER BY start`, l.run.No, l.run.Began, last[0], width)
}

// Trace tells what became of a URL, which may lack a scheme: the steps of the
// requests for it, and then those of the redirects that followed, 100 at most.
// There are none if the run never met it.
func (l *Ledger) Trace(ctx context.Context, url string) ([]ledger.Step, error) {
	return store.Trace(url, l.db.entries(ctx, l.run.No, "true"), l.db.queued(ctx))
}

// Delete drops the job's schema, with all that it holds. It is refused while
// workers are running. If there is no such job, the error wraps [ErrNoJob].
func (s *Store) Delete(ctx context.Context) error {
	d, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer d.pool.Close()
	return d.wrap(pgx.BeginFunc(ctx, d.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1), pg_advisory_xact_lock($2)`, d.lock(lockSchema), d.lock(lockChange)); err != nil {
			return err
		}
		if err := d.requireJob(ctx); err != nil {
			return err
		}
		workers, err := d.workers(ctx, tx)
		if err != nil {
			return err
		}
		if workers > 0 {
			return errors.New("its workers are still running; stop them first")
		}
		_, err = tx.Exec(ctx, `DROP SCHEMA `+d.schema+` CASCADE`)
		return err
	}))
}
