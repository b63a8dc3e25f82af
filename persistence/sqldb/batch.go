package sqldb

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
)

const (
	// maxParams bounds a statement of many rows, below any database's limit.
	maxParams = 900
	// maxBulkCells bounds the rows that go to a [Bulk] together.
	maxBulkCells = 30_000
)

// A batch is one transaction's rows.
type batch struct {
	*table
	ctx      context.Context
	conn     *sql.Conn
	tx       *sql.Tx              // on conn
	prepared map[string]*sql.Stmt // nil for a statement that has run only once

	// Rows that wait to be written together. They have the same columns, and
	// values for the same parts of the key, but no two have the same key.
	rows    []components.Record
	waiting []*column
	keys    []int // of waiting
	seen    map[uint64]bool
}

// write commits rows, and advances the run's count by items.
func (t *table) write(ctx context.Context, rows rowSource, items int) error {
	// A transaction is short, and one cut off at its commit has no known outcome.
	lasting := context.WithoutCancel(ctx)
	conn, err := t.db.Conn(lasting)
	if err != nil {
		return err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(lasting, nil)
	if err != nil {
		return err
	}
	b := &batch{table: t, ctx: ctx, conn: conn, tx: tx, prepared: map[string]*sql.Stmt{}, seen: map[uint64]bool{}}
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

func (b *batch) fill(rows rowSource, items int) error {
	if b.dialect.Lock != "" && len(b.key) > 0 {
		if _, err := b.exec(b.dialect.Lock); err != nil {
			return err
		}
	}
	if err := b.advance(items); err != nil {
		return err
	}
	if err := rows(b.add); err != nil {
		return err
	}
	return b.flush()
}

func (b *batch) add(rows []components.Record) (err error) {
	var columns []*column
	for _, r := range rows {
		if columns, r, err = b.cells(r, columns[:0]); err != nil {
			return err
		}
		if err := b.queue(columns, r); err != nil {
			return err
		}
	}
	return nil
}

// cells returns the columns that r has, and its fields as those must be given
// them. It copies r, which may be the item itself, only if they differ.
func (b *batch) cells(r components.Record, columns []*column) ([]*column, components.Record, error) {
	cells, copied := r[:0], false
	for _, f := range r {
		c := b.byField[f.Name]
		if !copied && (c == nil || c.rewrites()) {
			cells, copied = append(make(components.Record, 0, len(r)), cells...), true
		}
		if c == nil {
			continue
		}
		f, err := c.fit(f)
		if err != nil {
			return nil, nil, err
		}
		columns = append(columns, c)
		if copied {
			cells = append(cells, f)
		} else {
			cells = r[:len(columns)]
		}
	}
	if len(columns) == 0 { // an empty item is still a row
		return append(columns, b.columns[0]), components.Record{{}}, nil
	}
	return columns, cells, nil
}

func (b *batch) param(f components.Field) any {
	if f.Value == nil {
		return nil
	}
	return b.dialect.Value(b.ctx, f)
}

func (b *batch) queue(columns []*column, cells components.Record) error {
	keys, hash := b.keyOf(columns, cells, make([]int, 0, 4))
	room := maxParams
	if b.bulk {
		room = maxBulkCells
	}
	if !slices.Equal(columns, b.waiting) || !slices.Equal(keys, b.keys) || b.seen[hash] || (len(b.rows)+1)*len(cells) > room {
		if err := b.flush(); err != nil {
			return err
		}
		b.waiting, b.keys = append(b.waiting[:0], columns...), append(b.keys[:0], keys...)
	}
	b.rows = append(b.rows, cells)
	if len(keys) == 0 {
		return nil
	}
	b.seen[hash] = true
	if !b.dialect.UpdateFrom {
		return b.flush()
	}
	return nil
}

func (b *batch) flush() (err error) {
	rows := b.rows
	b.rows = b.rows[:0]
	clear(b.seen)
	if len(rows) > 0 && len(b.keys) > 0 {
		rows, err = b.update(rows)
	}
	if len(rows) == 0 || err != nil {
		return err
	}
	return b.insert(rows)
}

func (b *batch) insert(rows []components.Record) error {
	names := make([]string, len(b.waiting))
	for i, c := range b.waiting {
		names[i] = c.quoted
	}
	if b.bulk && len(rows) > 1 {
		return b.dialect.Bulk.Insert(b.ctx, b.conn, b.quoted, names, rows)
	}
	var q strings.Builder
	q.WriteString("INSERT INTO " + b.quoted + " (" + strings.Join(names, ", ") + ") VALUES (")
	args := make([]any, 0, len(rows)*len(names))
	for _, r := range rows {
		for i, f := range r {
			if i > 0 {
				q.WriteString(", ")
			} else if len(args) > 0 {
				q.WriteString("), (")
			}
			args = append(args, b.param(f))
			q.WriteString(b.dialect.Placeholder(len(args)))
		}
	}
	_, err := b.exec(q.String()+")", args...)
	return err
}

// prepare returns a statement from its second use on, and nil before.
func (b *batch) prepare(query string) (stmt *sql.Stmt, err error) {
	stmt, used := b.prepared[query]
	if used && stmt == nil {
		stmt, err = b.tx.PrepareContext(b.ctx, query)
	}
	b.prepared[query] = stmt
	return stmt, err
}

// exec runs a statement, and returns how many rows it matched.
func (b *batch) exec(query string, args ...any) (int64, error) {
	var result sql.Result
	stmt, err := b.prepare(query)
	switch {
	case stmt != nil:
		result, err = stmt.ExecContext(b.ctx, args...)
	case err == nil:
		result, err = b.tx.ExecContext(b.ctx, query, args...)
	}
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (b *batch) query(query string, args ...any) (*sql.Rows, error) {
	stmt, err := b.prepare(query)
	switch {
	case err != nil:
		return nil, err
	case stmt != nil:
		return stmt.QueryContext(b.ctx, args...)
	}
	return b.tx.QueryContext(b.ctx, query, args...)
}
