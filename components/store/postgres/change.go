package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/internal/engine/store"
)

var (
	errReplaced = errors.New("the run was replaced by a new one while this worker was away")
	errDamaged  = errors.New("a row of the job is damaged")
)

// A change is a transaction that changes the job. There is one at a time among
// all the workers, so what it reads stays true until it commits. To keep it
// short, its statements wait in a batch and go to the server together.
type change struct {
	tx    pgx.Tx
	batch *pgx.Batch
	job   store.Job
	// run and last are as in table runs. The first is saved with the change.
	run, last *run
	now       time.Time // by the server's clock
	newSlices []sliceArgs
}

// change calls f in a transaction, and again in another if the connection is
// lost. The first may have committed by then. It returns the run as f left it.
func (b *backend) change(ctx context.Context, f func(context.Context, *change) error) (saved *run, err error) {
	err = b.db.retry(ctx, func(ctx context.Context) error {
		return pgx.BeginFunc(ctx, b.db.pool, func(tx pgx.Tx) error {
			c := &change{tx: tx, batch: &pgx.Batch{}, job: b.job}
			if err := b.begin(ctx, c); err != nil {
				return err
			}
			if err := f(ctx, c); err != nil {
				return err
			}
			saved = c.run
			return b.end(ctx, c)
		})
	})
	return saved, err
}

func (b *backend) begin(ctx context.Context, c *change) error {
	c.exec(`SELECT pg_advisory_xact_lock($1)`, b.db.lock(lockChange))
	c.query(`SELECT clock_timestamp()`).into(nil, &c.now)
	var runs []*run
	var state []byte
	c.query(`SELECT state FROM runs ORDER BY no DESC LIMIT $1`, b.runsNeeded()).into(func() error {
		r, err := decodeRun(state)
		runs = append(runs, r)
		return err
	}, &state)
	if err := c.flush(ctx); err != nil {
		return err
	}
	runs = append(runs, nil, nil)
	c.run, c.last = runs[0], runs[1]
	if b.runID != "" && (c.run == nil || c.run.ID != b.runID) {
		return errReplaced
	}
	return nil
}

// runsNeeded is 2 only while a run is being chosen.
func (b *backend) runsNeeded() int {
	if b.runID == "" {
		return 2
	}
	return 1
}

func (b *backend) end(ctx context.Context, c *change) error {
	c.run.Changes++
	if err := c.save(c.run); err != nil {
		return err
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	return b.insertJobs(ctx, c)
}

func (c *change) save(r *run) error {
	state, err := json.Marshal(r)
	c.exec(`INSERT INTO runs VALUES ($1, $2) ON CONFLICT (no) DO UPDATE SET state = excluded.state`, r.No, state)
	return err
}

func decodeRun(state []byte) (*run, error) {
	r := &run{SavedRun: store.SavedRun{Tally: store.NewTally()}}
	return r, json.Unmarshal(state, r)
}

func (c *change) exec(sql string, args ...any) { c.batch.Queue(sql, args...) }

func (c *change) query(sql string, args ...any) pendingQuery {
	return pendingQuery{c.batch.Queue(sql, args...)}
}

// A pendingQuery gets its rows at the next flush.
type pendingQuery struct{ queued *pgx.QueuedQuery }

// into has each row scanned into the targets, and then calls each, unless it is nil.
func (q pendingQuery) into(each func() error, targets ...any) {
	if each == nil {
		each = func() error { return nil }
	}
	q.queued.Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, each)
		return err
	})
}

// flush runs the statements that wait.
func (c *change) flush(ctx context.Context) error {
	batch := c.batch
	c.batch = &pgx.Batch{}
	if batch.Len() == 0 {
		return nil
	}
	return c.tx.SendBatch(ctx, batch).Close()
}
