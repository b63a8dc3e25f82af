package sqldb

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

// maxParams bounds a statement of many rows, below any database's limit.
const maxParams = 900

// A batch is one transaction's rows.
type batch struct {
	*table
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // nil for a statement that has run only once

	// Rows that wait to be written together. They have the same columns, and
	// values for the same parts of the key, but no two have the same key.
	waiting []*column
	keys    []int // of waiting
	args    []any
	seen    map[string]bool
}

// write commits rows, and advances the run's count by items.
func (t *table) write(ctx context.Context, rows []components.Record, items int) error {
	// A transaction is short, and one cut off at its commit has no known outcome.
	tx, err := t.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	b := &batch{table: t, ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}, seen: map[string]bool{}}
	if err := b.fill(rows, items); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	t.held += int64(items)
	return nil
}

func (b *batch) fill(rows []components.Record, items int) (err error) {
	if b.Lock != "" && len(b.Key) > 0 {
		if _, err := b.exec(b.Lock); err != nil {
			return err
		}
	}
	if err := b.advance(items); err != nil {
		return err
	}
	var columns []*column
	var args []any
	for _, r := range rows {
		if columns, args, err = b.cells(r, columns[:0], args[:0]); err != nil {
			return err
		}
		if err := b.queue(columns, args); err != nil {
			return err
		}
	}
	return b.flush()
}

func (b *batch) cells(r components.Record, columns []*column, args []any) ([]*column, []any, error) {
	for _, f := range r {
		c := b.byField[f.Name]
		if c == nil {
			continue
		}
		f, err := c.fit(f)
		if err != nil {
			return nil, nil, err
		}
		columns, args = append(columns, c), append(args, b.param(c, f))
	}
	if len(columns) == 0 { // an empty item is still a row
		return append(columns, b.columns[0]), append(args, nil), nil
	}
	return columns, args, nil
}

func (b *batch) param(c *column, f components.Field) any {
	if f.Value == nil {
		return nil
	}
	if c.kind == components.JSON {
		f.Value = string(value.AppendJSON(nil, f.Value, f.Kind == components.Date))
	}
	return b.Value(b.ctx, f)
}

func (b *batch) queue(columns []*column, args []any) error {
	keys, folded := b.keyOf(columns, args)
	if !slices.Equal(columns, b.waiting) || !slices.Equal(keys, b.keys) || b.seen[folded] || len(b.args)+len(args) > maxParams {
		if err := b.flush(); err != nil {
			return err
		}
		b.waiting, b.keys = append(b.waiting[:0], columns...), keys
	}
	b.args = append(b.args, args...)
	if keys == nil {
		return nil
	}
	b.seen[folded] = true
	if !b.UpdateFrom {
		return b.flush()
	}
	return nil
}

func (b *batch) flush() (err error) {
	rows := slices.Collect(slices.Chunk(b.args, max(len(b.waiting), 1)))
	b.args = b.args[:0]
	clear(b.seen)
	if len(rows) > 0 && b.keys != nil {
		rows, err = b.update(rows)
	}
	if len(rows) == 0 || err != nil {
		return err
	}
	names := make([]string, len(b.waiting))
	for i, c := range b.waiting {
		names[i] = c.quoted
	}
	var q strings.Builder
	q.WriteString("INSERT INTO " + b.quoted + " (" + strings.Join(names, ", ") + ") VALUES (")
	args := slices.Concat(rows...)
	for i := range args {
		if i%len(names) != 0 {
			q.WriteString(", ")
		} else if i > 0 {
			q.WriteString("), (")
		}
		q.WriteString(b.Placeholder(i + 1))
	}
	_, err = b.exec(q.String()+")", args...)
	return err
}

// exec runs a statement, prepared from its second use on, and returns how many
// rows it matched.
func (b *batch) exec(query string, args ...any) (_ int64, err error) {
	stmt, used := b.prepared[query]
	if used && stmt == nil {
		if stmt, err = b.tx.PrepareContext(b.ctx, query); err != nil {
			return 0, err
		}
	}
	b.prepared[query] = stmt
	var result sql.Result
	if used {
		result, err = stmt.ExecContext(b.ctx, args...)
	} else {
		result, err = b.tx.ExecContext(b.ctx, query, args...)
	}
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
