package sqldb

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const (
	runsTable   = "trawl_runs"
	runsVersion = 1
	// madeByUs, in place of a run, marks a table that trawl created.
	madeByUs = "(created)"
)

// runs returns a statement on the runs table, which lives beside t.
func (t *table) runs(statement string) string {
	name := runsTable
	if schema, _, ok := strings.Cut(t.name, "."); ok && t.dialect.Schemas {
		name = t.dialect.Quote(schema) + "." + name
	}
	var b strings.Builder
	for i, part := range strings.Split(statement, "?") {
		if i > 0 {
			b.WriteString(t.dialect.Placeholder(i))
		}
		b.WriteString(strings.ReplaceAll(part, "RUNS", name))
	}
	return b.String()
}

func (t *table) resume(ctx context.Context, runID string) error {
	if runID == "" {
		return errors.New("the run has no ID")
	}
	held, err := t.registerRun(ctx, runID)
	if err == nil {
		t.runID, t.held = runID, held
	}
	return err
}

func (t *table) count(ctx context.Context, runID string) (held int64, err error) {
	var version int
	err = t.db.QueryRowContext(ctx, t.runs("SELECT held, version FROM RUNS WHERE run = ? AND target = ?"), runID, t.name).Scan(&held, &version)
	if err == nil && version != runsVersion {
		return 0, fmt.Errorf("%s is in format %d, and this version of trawl reads format %d", runsTable, version, runsVersion)
	}
	return held, err
}

// registerRun returns a run's count, which it begins if there is none.
func (t *table) registerRun(ctx context.Context, runID string) (held int64, err error) {
	if held, err := t.count(ctx, runID); err == nil {
		return held, nil
	}
	// Either may lose a race with another writer, which does no harm.
	_, createErr := t.db.ExecContext(ctx, t.runs("CREATE TABLE IF NOT EXISTS RUNS (run VARCHAR(255) NOT NULL, "+
		"target VARCHAR(255) NOT NULL, held BIGINT NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (run, target))"))
	_, insertErr := t.db.ExecContext(ctx, t.runs("INSERT INTO RUNS (run, target, held, version) VALUES (?, ?, 0, ?)"), runID, t.name, runsVersion)
	if held, err = t.count(ctx, runID); err != nil {
		return 0, errors.Join(err, createErr, insertErr)
	}
	return held, nil
}

// advance adds n to the run's count, if it is still as this writer left it.
func (b *batch) advance(n int) error {
	if b.runID == "" {
		return nil
	}
	changed, err := b.exec(b.runs("UPDATE RUNS SET held = ? WHERE run = ? AND target = ? AND held = ?"), b.held+int64(n), b.runID, b.name, b.held)
	if err == nil && changed != 1 {
		return errors.New("another process has written items of the same run; let only one write, and resume it")
	}
	return err
}
