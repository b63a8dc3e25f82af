package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"github.com/trawl/trawl/internal/record/wire"
)

// A db is one connection to a store's file. Its first error sticks: the open
// transaction is never committed, later calls do nothing, and so a caller need
// only look at err when it is done.
//
// A write begins a transaction if none is open, and only commit ends one.
// Statements get no context, as an interrupt would undo that transaction.
type db struct {
	path    string
	pool    *sql.DB
	conn    *sql.Conn
	stmts   map[string]*sql.Stmt
	writing bool
	syncGap time.Duration // commits that follow a synced one within this time are not synced
	synced  time.Time
	lax     bool   // the pragma says not to sync
	scratch []byte // for seal
	err     error
}

// connect opens a file that exists. params is the query of a SQLite URI.
func connect(path, params string) *db {
	d := &db{path: path, stmts: map[string]*sql.Stmt{}}
	abs, err := filepath.Abs(path)
	if err == nil {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: params}
		d.pool, err = sql.Open("sqlite", uri.String())
	}
	if err == nil {
		d.conn, err = d.pool.Conn(context.Background())
	}
	d.fail(err)
	return d
}

// close undoes what was not committed, and gives up the file's lock.
func (d *db) close() error {
	var errs []error
	for _, stmt := range d.stmts {
		errs = append(errs, stmt.Close())
	}
	if d.conn != nil {
		errs = append(errs, d.conn.Close())
	}
	if d.pool != nil {
		errs = append(errs, d.pool.Close())
	}
	*d = db{path: d.path}
	d.fail(errClosed)
	return errors.Join(errs...)
}

var (
	errClosed  = errors.New("it is not open")
	errInUse   = errors.New("it is in use by a running crawl or report; wait for that to end")
	errForeign = errors.New("the file is not a trawl store, and was left as it is; move it away, or name another file")
	errDamaged = errors.New("the file is damaged, and was left as it is; restore it from a copy, or remove it to start anew")
	errFull    = errors.New("the disk is full or cannot be written; make room and run the job again, and it will resume")
)

// fail keeps the first error, said in the user's terms, and reports whether there is one.
func (d *db) fail(err error) bool {
	if err != nil && d.err == nil {
		d.err = fmt.Errorf("store %s: %w", d.path, explain(err))
	}
	return d.err != nil
}

func explain(err error) error {
	switch code := codeOf(err); {
	case code&0xff == lib.SQLITE_BUSY:
		return errInUse
	case code == lib.SQLITE_NOTADB:
		return errForeign
	case code&0xff == lib.SQLITE_CORRUPT, errors.Is(err, wire.ErrMalformed):
		return errDamaged
	case code == lib.SQLITE_FULL, code == lib.SQLITE_IOERR_WRITE, code == lib.SQLITE_IOERR_FSYNC:
		return errFull
	case code&0xff == lib.SQLITE_CANTOPEN, code&0xff == lib.SQLITE_READONLY:
		return fmt.Errorf("check the permissions of the file and its directory: %w", err)
	}
	return err
}

// codeOf returns SQLite's extended result code, or zero.
func codeOf(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

func (d *db) prepare(query string) *sql.Stmt {
	if d.err != nil {
		return nil
	}
	stmt := d.stmts[query]
	if stmt == nil {
		var err error
		if stmt, err = d.conn.PrepareContext(context.Background(), query); d.fail(err) {
			return nil
		}
		d.stmts[query] = stmt
	}
	return stmt
}

// script runs statements that are not worth preparing, and begins no transaction.
func (d *db) script(statements string) {
	if d.err == nil {
		_, err := d.conn.ExecContext(context.Background(), statements)
		d.fail(err)
	}
}

func (d *db) run(query string, args ...any) {
	if stmt := d.prepare(query); stmt != nil {
		_, err := stmt.Exec(args...)
		d.fail(err)
	}
}

func (d *db) begin() {
	if !d.writing {
		d.writing = true
		d.planSync()
		d.run(`BEGIN`)
	}
}

// planSync decides whether the next commit waits for the disk. Either way it is
// all or nothing, and one that does brings those before it along.
func (d *db) planSync() {
	lax := time.Since(d.synced) < d.syncGap
	if !lax {
		d.synced = time.Now()
	}
	if lax && !d.lax {
		d.script(`PRAGMA synchronous=NORMAL`)
	} else if !lax && d.lax {
		d.script(`PRAGMA synchronous=FULL`)
	}
	d.lax = lax
}

func (d *db) write(query string, args ...any) {
	d.begin()
	d.run(query, args...)
}

func (d *db) commit() error {
	if d.writing {
		d.writing = false
		d.run(`COMMIT`)
	}
	return d.err
}

// batches cuts the rows in args into a few sizes of batch, and yields each with
// its statement. The query has %s where a list of tuples goes.
func batches(query, tuple string, args []any) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for _, rows := range []int{32, 4, 1} {
			size := rows * strings.Count(tuple, "?")
			if len(args) < size {
				continue
			}
			many := fmt.Sprintf(query, strings.Repeat(","+tuple, rows)[1:])
			for ; len(args) >= size; args = args[size:] {
				if !yield(many, args[:size]) {
					return
				}
			}
		}
	}
}

func (d *db) writeRows(query, tuple string, args []any) {
	for query, args := range batches(query, tuple, args) {
		d.write(query, args...)
	}
}

// A result is a query's rows, to be read once.
type result struct {
	d    *db
	rows *sql.Rows // nil after an error
}

func (d *db) query(query string, args ...any) result {
	r := result{d: d}
	if stmt := d.prepare(query); stmt != nil {
		var err error
		r.rows, err = stmt.Query(args...)
		d.fail(err)
	}
	return r
}

// into returns an iterator that fills dest from each row in turn.
func (r result) into(dest ...any) func(func() bool) {
	return func(yield func() bool) {
		if r.rows == nil {
			return
		}
		defer r.rows.Close()
		for r.rows.Next() {
			if r.d.fail(r.rows.Scan(dest...)) || !yield() {
				return
			}
		}
		r.d.fail(r.rows.Err())
	}
}

// first fills dest from the first row, and reports whether there is one.
func (r result) first(dest ...any) bool {
	for range r.into(dest...) {
		return true
	}
	return false
}

// walk gives visit the blobs that a query selects, until it returns false. The
// query takes args and then a cursor, and selects the first (cursor, blob)
// past that. As no statement stays open, visit may write.
func (d *db) walk(ctx context.Context, query string, args []any, cursor int64, visit func(int64, *wire.Reader) bool) error {
	var data []byte
	for ctx.Err() == nil && d.query(query, append(args, cursor)...).first(&cursor, &data) {
		r := wire.NewReader(d.unseal(data))
		if d.err != nil || !visit(cursor, r) || d.fail(r.Err()) {
			break
		}
	}
	if d.err != nil {
		return d.err
	}
	return ctx.Err()
}
