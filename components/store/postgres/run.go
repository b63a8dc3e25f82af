package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/trawl/trawl/internal/engine/store"
)

// pollEvery is how often a worker looks at what the others have done.
const pollEvery = 100 * time.Millisecond

var errOthersLeaving = errors.New("the workers of a finished run have not yet left")

// A run is a row of table runs.
type run struct {
	store.SavedRun
	LastOutcome int64
	Changes     int64 // how many transactions have changed it
	// Opened is when a worker last found itself alone with the run, and Options
	// are that worker's, which all must share.
	Opened  time.Time
	Options map[string]string `json:",omitempty"`
	// SeedSecrets says that some seed has headers or a password.
	SeedSecrets bool `json:",omitempty"`
	// WindingDown says that a component has called crawl.Finish.
	WindingDown bool `json:",omitempty"`
}

// A backend does a Store's work. Apart from change, its methods are called by
// one goroutine.
type backend struct {
	owner    *Store
	job      store.Job
	db       *db
	session  *session
	inserter *river.Client[pgx.Tx]

	// run is as this worker last saw it. The engine has its Tally.
	run, last *run
	runID     string    // for any goroutine; "" while the run is being chosen
	opened    time.Time // run.Opened, by this machine's clock
	claimed   map[string]sliceArgs

	stopPinging context.CancelFunc
	pinging     sync.WaitGroup
}

// Open joins the run that others are working on. A worker that is alone
// resumes the unfinished run or starts a new one, as on one machine.
func (b *backend) Open(ctx context.Context, job store.Job) (_ *store.Run, err error) {
	d, err := b.owner.connect(ctx)
	if err != nil {
		return nil, err
	}
	*b = backend{owner: b.owner, job: job, db: d, session: &session{db: d}, claimed: map[string]sliceArgs{}, stopPinging: func() {}}
	defer func() {
		if err != nil {
			_ = b.Close()
		}
	}()
	if b.inserter, err = river.NewClient(riverpgxv5.New(d.pool), b.riverConfig()); err != nil {
		return nil, err
	}
	if err := b.prepareSchema(ctx); err != nil {
		return nil, err
	}
	resumed, err := b.enter(ctx, job)
	for errors.Is(err, errOthersLeaving) {
		if !sleep(ctx, pollEvery) {
			return nil, context.Cause(ctx)
		}
		resumed, err = b.enter(ctx, job)
	}
	if err != nil {
		return nil, err
	}
	b.startPinging(ctx)
	return b.run.Run(resumed, b.last.saved()), nil
}

func (r *run) saved() *store.SavedRun {
	if r == nil {
		return nil
	}
	return &r.SavedRun
}

func (b *backend) riverConfig() *river.Config {
	return &river.Config{
		Schema: b.db.schema, Logger: slog.New(slog.DiscardHandler),
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: pollEvery,
		MaxAttempts:                 10_000, // it is pages that are given up, not slices
		CompletedJobRetentionPeriod: time.Minute,
		JobTimeout:                  b.db.silence, RescueStuckJobsAfter: b.db.silence,
	}
}

func (b *backend) prepareSchema(ctx context.Context) error {
	return b.session.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, b.db.lock(lockSchema)); err != nil {
			return err
		}
		if err := b.db.migrate(ctx, conn); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, `SELECT pg_advisory_unlock($1)`, b.db.lock(lockSchema))
		return err
	})
}

// enter sets the run to work on, and reports whether it had begun before.
func (b *backend) enter(ctx context.Context, job store.Job) (resumed bool, err error) {
	b.run, err = b.change(ctx, func(ctx context.Context, c *change) (err error) {
		b.session.leave() // after a try that was lost
		workers, err := b.db.workers(ctx, c.tx)
		switch {
		case err != nil:
		case workers == 0 || c.run == nil:
			resumed, err = c.chooseRun(ctx, job)
		case c.run.Finished():
			err = errOthersLeaving
		case !c.run.IsOf(job):
			err = errors.New("its workers are running it with other seeds or fields; give all workers the same, or use another job name")
		default:
			resumed = true
		}
		if err != nil {
			return err
		}
		if err := c.flush(ctx); err != nil {
			return err
		}
		b.last, b.opened = c.last, time.Now().Add(c.run.Opened.Sub(c.now))
		return b.session.do(ctx, func(ctx context.Context, _ *pgx.Conn) error { return b.session.join(ctx) })
	})
	if err == nil {
		b.runID = b.run.ID
	}
	return resumed, err
}

// workers counts the sessions that have joined the job.
func (d *db) workers(ctx context.Context, tx pgx.Tx) (n int, err error) {
	err = tx.QueryRow(ctx, `SELECT count(*) FROM pg_locks
		WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = $1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, d.lock(lockWorkers)).Scan(&n)
	return n, err
}

func (c *change) chooseRun(ctx context.Context, job store.Job) (resumed bool, err error) {
	if resumed, err = job.Resumes(c.run.saved()); err != nil {
		return false, err
	}
	if resumed {
		err = c.resume(ctx, job)
	} else {
		c.startNewRun(job)
	}
	c.run.Reopen(job)
	c.run.Opened, c.run.Options = c.now, nil
	c.exec(`DELETE FROM robots`)
	c.exec(`DELETE FROM hosts WHERE ready_at < now()`)
	return resumed, err
}

// startNewRun begins a run, and deletes all that it will not need.
func (c *change) startNewRun(job store.Job) {
	old := c.run
	c.run = &run{SavedRun: job.NewRun(old.saved())}
	c.run.Began = c.now
	if old == nil {
		return
	}
	if old.Good {
		c.last = old
	}
	var keep int64
	if c.last != nil {
		keep = c.last.No
	}
	c.exec(`DELETE FROM runs WHERE no <> $1`, keep)
	for _, table := range []string{"outcomes", "items", "notes"} {
		c.exec(fmt.Sprintf(`DELETE FROM %s WHERE run < $1 OR run > $1`, table), keep)
	}
	c.exec(`TRUNCATE queue, slices, sites`)
	if job.Incremental {
		c.exec(`DELETE FROM seen WHERE mark & $1 = 0`, int16(store.CarriedMarks(old.Good)))
		c.exec(`UPDATE seen SET mark = $1 WHERE mark <> $1`, int16(store.MarkEarlier))
	} else {
		c.exec(`TRUNCATE seen`)
	}
	c.exec(`DELETE FROM river_job`)
	switch {
	case !old.HasSameFields(job):
		c.exec(`TRUNCATE cache`)
	case old.HasAnswers(): // else the pages that it had inherited stay
		c.exec(`DELETE FROM cache WHERE run < $1`, old.No)
	}
}

// resume queues at once what dead workers had taken, without waiting for River.
func (c *change) resume(ctx context.Context, job store.Job) error {
	c.exec(`UPDATE queue SET slice = NULL, deaths = ` + afterDeath + ` WHERE slice IS NOT NULL`)
	c.exec(`DELETE FROM slices`)
	c.exec(`DELETE FROM river_job`)
	c.addSlices(`SELECT DISTINCT host, 0 FROM queue WHERE slice IS NULL`)
	if job.RetryFailed {
		if err := c.retryFailed(ctx); err != nil {
			return err
		}
	}
	if job.CountSites && (job.RetryFailed || !c.run.CountSites) {
		c.exec(`DELETE FROM sites`)
		c.exec(`INSERT INTO sites SELECT site, count(*) FROM outcomes
			WHERE run = $1 AND `+wasFetched+` GROUP BY site`, c.run.No)
	}
	return nil
}

// retryFailed moves the failed pages from the outcomes back to the queue.
func (c *change) retryFailed(ctx context.Context) error {
	c.run.BeginRetry()
	for after := int64(0); ; {
		var rows []numbered[*store.Entry]
		c.batch.Queue(`SELECT no, entry FROM outcomes WHERE run = $1 AND no > $2 AND (outcome = 'failed' OR error IS NOT NULL) ORDER BY no LIMIT $3`,
			c.run.No, after, pageRows).Query(func(found pgx.Rows) (err error) {
			rows, err = pgx.CollectRows(found, decoded(decodeEntry))
			return err
		})
		if err := c.flush(ctx); err != nil || len(rows) == 0 {
			return err
		}
		var again []*store.Task
		var gone []int64
		for _, row := range rows {
			if task := c.run.Retry(row.value); task != nil {
				again, gone = append(again, task), append(gone, row.no)
			}
			after = row.no
		}
		c.enqueue(again)
		c.exec(`DELETE FROM outcomes WHERE run = $1 AND no = ANY ($2)`, c.run.No, gone)
	}
}

// startPinging keeps the session from falling silent until Close.
func (b *backend) startPinging(ctx context.Context) {
	ctx, b.stopPinging = context.WithCancel(context.WithoutCancel(ctx))
	b.pinging.Go(func() {
		for sleep(ctx, b.db.silence/4) {
			_ = b.session.exec(ctx, `SELECT`) // whoever next needs the server meets the error
		}
	})
}

// latest reads the run as it is now.
func (b *backend) latest(ctx context.Context) (*run, error) {
	runs, err := b.db.runs(ctx, 1)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 || runs[0].ID != b.runID {
		return nil, b.db.wrap(errReplaced)
	}
	return runs[0], nil
}

// runs returns up to n runs, the latest first.
func (d *db) runs(ctx context.Context, n int) ([]*run, error) {
	rows, err := query(ctx, d, decoded(decodeRun), `SELECT no, state FROM runs ORDER BY no DESC LIMIT $1`, n)
	return column(rows, func(row numbered[*run]) *run { return row.value }), err
}

// updateTally brings the engine's Tally up to date, unless r is older.
func (b *backend) updateTally(r *run) {
	if r.Changes > b.run.Changes {
		b.run.Changes = r.Changes
		*b.run.Tally = *r.Tally.Clone()
	}
}

// Exclusively implements delivery.SharedLog.
func (b *backend) Exclusively(ctx context.Context, wait bool, f func() error) error {
	lock := b.db.lock(lockOutputs)
	for {
		var got bool
		if err := b.session.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, lock).Scan(&got)
		}); err != nil {
			return err
		}
		if got {
			break
		}
		if !wait || !sleep(ctx, pollEvery) {
			return context.Cause(ctx)
		}
	}
	r, err := b.latest(ctx)
	if err == nil {
		b.updateTally(r)
		err = f()
	}
	return errors.Join(err, b.session.exec(ctx, `SELECT pg_advisory_unlock($1)`, lock))
}

// Finish ends the run, unless a late worker has brought more seeds. Each worker
// calls it, and the run is good if it is for any.
func (b *backend) Finish(ctx context.Context, good bool) error {
	_, err := b.change(ctx, func(_ context.Context, c *change) error {
		if c.run.Tally.Queued > b.run.Tally.Queued {
			return nil
		}
		if !c.run.Finished() {
			c.run.Ended = c.now
		}
		c.run.Good = c.run.Good || good
		return nil
	})
	return err
}

// Close leaves the job.
func (b *backend) Close() error {
	if b.db == nil {
		return nil
	}
	b.stopPinging()
	b.pinging.Wait()
	b.session.leave()
	b.db.pool.Close()
	return nil
}
