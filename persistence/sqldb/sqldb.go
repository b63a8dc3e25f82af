// Package sqldb writes items as rows of a table, through any database/sql
// driver. Packages sqlite and postgres are ready-made uses of it.
//
// The table is created if need be, and gains a column for each new field. Each
// Persist is one transaction. In a job with a store, that transaction also
// counts the run's rows in a table called trawl_runs, so that a resumed job
// writes each item exactly once. Where columns can be widened, trawl_runs also
// records which tables trawl made. No other table is touched.
package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// Options say where rows go.
type Options struct {
	Table string // "items" when empty
	// Key names the fields that identify a row. An item then updates the row
	// with its key, if there is one. An item whose key is all null, like any
	// item when there is no Key, is appended.
	Key []string
}

// A Database is what [New] needs to know of one. Only Open is required; the
// rest defaults to standard SQL with "?" for parameters.
type Database struct {
	// Name stands for the database in errors. It must hold no password.
	Name string
	// Open connects, once for each run. The persister closes the result.
	Open func(ctx context.Context) (*sql.DB, error)
	// Check reports a bad setting without connecting.
	Check func() error

	// Quote makes an identifier of a name. By default it is in double quotes.
	Quote func(name string) string
	// Placeholder returns the mark for the n'th parameter, counted from 1.
	Placeholder func(n int) string
	// Types replaces the standard column types. A type for kind zero is used
	// for fields that state no kind.
	Types map[components.Kind]string
	// Column returns a name that the database allows for a field's column.
	Column func(field string) string
	// Value turns a field that is not null into a parameter. By default, times
	// and nested values are text.
	Value func(ctx context.Context, f components.Field) any
	// Schemas says that a table may be named as SCHEMA.TABLE.
	Schemas bool
	// UpdateFrom says that UPDATE may have a WITH list of VALUES and a FROM
	// clause. Items with a key are then written many at a time.
	UpdateFrom bool
	// Bulk, if set, writes many rows in place of statements that list them.
	Bulk Bulk
	// NumberAffinity says that, as in SQLite, a column of any type that is not
	// for text turns a text that looks like a number into one.
	NumberAffinity bool

	// Lock is a statement that makes other trawl writers wait until the
	// transaction ends. It is needed unless writers exclude each other anyway.
	// It begins each transaction that writes by key.
	Lock string
	// Retype is a format for the statement that changes a column's type, given
	// the table, the column and the type. It is used when a value does not fit
	// a table that trawl made, and needs Types to be as the driver names them.
	Retype string
	// Indexed is a format for the part of a text key that is indexed, for a
	// database that refuses long entries.
	Indexed string
	// TextIndex is a format for what follows the table in CREATE INDEX, given the
	// column, when that is the whole key and is text. It is used with Indexed.
	TextIndex string
	// Flush is a statement that runs before the database is closed.
	Flush string
}

// A Bulk is a database's own way to take many rows at once. The names that it
// is given are quoted, and it must store the values that Database.Value would.
type Bulk interface {
	// Suits reports whether the other methods do for a table what INSERT and
	// VALUES would. If not, they are not called.
	Suits(ctx context.Context, db *sql.DB, table string) bool
	// Insert adds rows, which have a field for each column, in conn's transaction.
	Insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows []components.Record) error
	// Select returns a query that gives each column's values, in that column's
	// type, and last the row's number from 1. It is used with UpdateFrom.
	Select(ctx context.Context, table string, columns []string, values []iter.Seq[components.Field]) (query string, args []any)
}

// A Persister writes to one table. It can be opened again for another run.
type Persister[U any] struct {
	database Database
	opts     Options
	row      func(U) components.Record
	table    *table // nil between runs
	written  bool
}

// New returns a persister that writes to a table of the database.
func New[U any](database Database, opts *Options) *Persister[U] {
	p := &Persister[U]{database: database, row: row.Of[U]()}
	if opts != nil {
		p.opts = *opts
	}
	p.opts.Table = cmp.Or(p.opts.Table, "items")
	return p
}

// Check reports a bad setting. It does not connect.
func (p *Persister[U]) Check() error {
	switch name := p.opts.Table; {
	case p.database.Open == nil:
		return p.wrap(errors.New("the Database has no Open function"))
	case strings.EqualFold(name[strings.LastIndexByte(name, '.')+1:], runsTable), strings.ContainsRune(name, 0):
		return p.wrap(errors.New("that name cannot be used; choose another table"))
	}
	fields := row.Fields[U]()
	for i, key := range p.opts.Key {
		if _, ok := row.Lookup(fields, key); key == "" || !ok && len(fields) > 0 {
			return p.wrap(fmt.Errorf("the key %q is not a field of the items", key))
		}
		if slices.Contains(p.opts.Key[:i], key) {
			return p.wrap(fmt.Errorf("the key names %q twice", key))
		}
	}
	if p.database.Check != nil {
		return p.wrap(p.database.Check())
	}
	return nil
}

// Open connects, and creates the table if the items' type tells its columns.
func (p *Persister[U]) Open(ctx context.Context) error {
	if p.table != nil {
		return p.wrap(errors.New("it is already open"))
	}
	if err := p.Check(); err != nil {
		return err
	}
	db, err := p.database.Open(ctx)
	if err != nil {
		return p.wrap(err)
	}
	t := newTable(db, p.database, p.opts)
	if err = db.PingContext(ctx); err == nil {
		err = t.fit(ctx, []components.Record{row.Fields[U]()})
	}
	if err != nil {
		return p.wrap(errors.Join(err, db.Close()))
	}
	p.table, p.written = t, false
	return nil
}

func (p *Persister[U]) ready(ctx context.Context) error {
	if p.table == nil {
		return p.Open(ctx)
	}
	return nil
}

// WantsBatches implements [components.BatchPersister].
func (p *Persister[U]) WantsBatches() bool { return true }

// Resume returns how many of the run's items the table holds, and counts those
// that follow. If two persisters write the same run, one of them fails.
func (p *Persister[U]) Resume(ctx context.Context, runID string) (held int64, err error) {
	if err := p.ready(ctx); err != nil {
		return 0, err
	}
	err = p.table.resume(ctx, runID)
	p.written = p.table.held > 0
	return p.table.held, p.wrap(err)
}

// Persist writes all the items or none.
func (p *Persister[U]) Persist(ctx context.Context, items []U) error {
	if err := p.ready(ctx); err != nil || len(items) == 0 {
		return err
	}
	rows, err := p.write(ctx, items)
	p.written = p.written || err == nil && rows > 0
	return p.wrap(err)
}

// Written returns the database's name, if it holds rows of the last run.
func (p *Persister[U]) Written() []string {
	if !p.written {
		return nil
	}
	return []string{cmp.Or(p.database.Name, "the database")}
}

// Close disconnects.
func (p *Persister[U]) Close() (err error) {
	t := p.table
	if t == nil {
		return nil
	}
	p.table = nil
	if t.dialect.Flush != "" {
		_, err = t.db.Exec(t.dialect.Flush)
	}
	return p.wrap(errors.Join(err, t.db.Close()))
}

func (p *Persister[U]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write table %q in %s: %w", p.opts.Table, cmp.Or(p.database.Name, "the database"), err)
}
