package main

import (
	"context"
	"database/sql"
	"errors"
)

// A table is a persister that writes each item once, whenever the process dies.
// With each batch it commits how many of the run's items it holds.
type table[U any] struct {
	db     *sql.DB // a named field: embedded, its Close would be the persister's
	name   string
	insert string
	values func(U) []any

	run  string
	held int64
}

func (t *table[U]) Resume(ctx context.Context, runID string) (int64, error) {
	t.run, t.held = runID, 0
	_, err := t.db.ExecContext(ctx, `INSERT INTO progress VALUES (?, ?, 0) ON CONFLICT DO NOTHING`, t.run, t.name)
	if err == nil {
		err = t.db.QueryRowContext(ctx, `SELECT held FROM progress WHERE run = ? AND name = ?`, t.run, t.name).Scan(&t.held)
	}
	return t.held, err
}

func (t *table[U]) Persist(ctx context.Context, items []U) error {
	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	for _, item := range items {
		if _, err := tx.ExecContext(ctx, t.insert, t.values(item)...); err != nil {
			return err
		}
	}
	if t.run != "" { // the job has a store
		result, err := tx.ExecContext(ctx, `UPDATE progress SET held = held + ? WHERE run = ? AND name = ? AND held = ?`,
			len(items), t.run, t.name, t.held)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); n != 1 {
			return errors.Join(err, errors.New("another process is writing this run"))
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	t.held += int64(len(items))
	return nil
}
