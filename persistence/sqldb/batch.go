package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/crawl"
	"github.com/trawl/trawl/internal/row"
	"github.com/trawl/trawl/internal/row/value"
)

// maxParams bounds a statement of many rows, below any database's limit.
const maxParams = 900

// A batch is one transaction's rows.
type batch struct {
	*table
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // nil for a statement that has run only once

	// Rows with the same columns, waiting to be inserted together.
	waiting []*column
	args    []any
}

func (t *table) write(ctx context.Context, rows []components.Record) error {
	// A transaction is short, and one cut off at its commit has no known outcome.
	tx, err := t.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	b := &batch{table: t, ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
	if err := b.fill(rows); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	t.held += int64(len(rows))
	return nil
}

func (b *batch) fill(rows []components.Record) error {
	if b.Lock != "" && len(b.Key) > 0 {
		if _, err := b.exec(b.Lock); err != nil {
			return err
		}
	}
	if err := b.advance(len(rows)); err != nil {
		return err
	}
	var columns []*column
	var args []any
	for _, r := range rows {
		columns, args = b.cells(r, columns[:0], args[:0])
		updated, err := b.update(r, columns, args)
		if err == nil && !updated {
			err = b.insert(columns, args)
		}
		if err != nil {
			return err
		}
	}
	return b.flush()
}

func (b *batch) cells(r components.Record, columns []*column, args []any) ([]*column, []any) {
	for _, f := range r {
		if c := b.byField[f.Name]; c != nil {
			columns, args = append(columns, c), append(args, b.param(c, f))
		}
	}
	if len(columns) == 0 { // an empty item is still a row
		return append(columns, b.columns[0]), append(args, nil)
	}
	return columns, args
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

// update writes r over the rows that have its key, and reports whether there
// were any. Unlike ON CONFLICT, this needs no constraint on the table.
func (b *batch) update(r components.Record, columns []*column, args []any) (bool, error) {
	var where []string
	args = slices.Clip(args)
	for _, key := range b.Key {
		f, _ := row.Lookup(r, key)
		switch c := b.byField[key]; {
		case f.Value != nil:
			args = append(args, b.param(c, f))
			where = append(where, c.quoted+" = "+b.Placeholder(len(args)))
			if c.prefixed {
				args = append(args, args[len(args)-1])
				where = append(where, b.indexed(c, c.quoted)+" = "+b.indexed(c, b.Placeholder(len(args))))
			}
		case c != nil:
			where = append(where, b.indexed(c, c.quoted)+" IS NULL")
		}
	}
	if len(args) == len(columns) {
		if len(b.Key) > 0 {
			crawl.Warn(b.ctx, fmt.Sprintf("table %q: items with no value for the key (%s) were appended", b.Table, strings.Join(b.Key, ", ")))
		}
		return false, nil
	}
	if err := b.flush(); err != nil { // an earlier item may have the same key
		return false, err
	}
	set := make([]string, len(columns))
	for i, c := range columns {
		set[i] = c.quoted + " = " + b.Placeholder(i+1)
	}
	changed, err := b.exec("UPDATE "+b.quoted+" SET "+strings.Join(set, ", ")+" WHERE "+strings.Join(where, " AND "), args...)
	return changed > 0, err
}

func (b *batch) insert(columns []*column, args []any) error {
	if !slices.Equal(columns, b.waiting) || len(b.args)+len(args) > maxParams {
		if err := b.flush(); err != nil {
			return err
		}
		b.waiting = append(b.waiting[:0], columns...)
	}
	b.args = append(b.args, args...)
	return nil
}

func (b *batch) flush() error {
	if len(b.args) == 0 {
		return nil
	}
	names := make([]string, len(b.waiting))
	for i, c := range b.waiting {
		names[i] = c.quoted
	}
	var q strings.Builder
	q.WriteString("INSERT INTO " + b.quoted + " (" + strings.Join(names, ", ") + ") VALUES (")
	for i := range b.args {
		if i%len(names) != 0 {
			q.WriteString(", ")
		} else if i > 0 {
			q.WriteString("), (")
		}
		q.WriteString(b.Placeholder(i + 1))
	}
	_, err := b.exec(q.String()+")", b.args...)
	b.args = b.args[:0]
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
