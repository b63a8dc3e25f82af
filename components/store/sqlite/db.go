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
	path     string
	pool     *sql.DB
	conn     *sql.Conn
	stmts    map[string]*sql.Stmt
	writing  bool          // a transaction is open
	syncGap  time.Duration // commits that follow a synced one within this time are not synced
	lastSync time.Time
	syncOff  bool   // PRAGMA synchronous is NORMAL, not FULL
	scratch  []byte // for packBlob
	err      error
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

// fail records err, explained for the user, unless it is nil or an error came
// before. It reports whether the db has an error.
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
		stmt, err = d.conn.PrepareContext(context.Background(), query)
		if d.fail(err) {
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

func (d *db) exec(query string, args ...any) {
	if stmt := d.prepare(query); stmt != nil {
		_, err := stmt.Exec(args...)
		d.fail(err)
	}
}

func (d *db) begin() {
	if !d.writing {
		d.writing = true
		d.planSync()
		d.exec(`BEGIN`)
	}
}

// planSync decides whether the next commit waits for the disk. Either way the
// commit is all or nothing, and a sync also makes the commits before it durable.
func (d *db) planSync() {
	skip := time.Since(d.lastSync) < d.syncGap
	if !skip {
		d.lastSync = time.Now()
	}
	if skip == d.syncOff {
		return
	}
	d.syncOff = skip
	if skip {
		d.script(`PRAGMA synchronous=NORMAL`)
	} else {
		d.script(`PRAGMA synchronous=FULL`)
	}
}

func (d *db) write(query string, args ...any) {
	d.begin()
	d.exec(query, args...)
}

func (d *db) commit() error {
	if d.writing {
		d.writing = false
		d.exec(`COMMIT`)
	}
	return d.err
}

// batches cuts the rows in args into batches, and yields each with its
// statement. The query has %s where a list of tuples goes. Batches come in only
// three sizes, so that few statements need to be prepared.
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

// writeRows runs a statement over many rows; see batches.
func (d *db) writeRows(query, tuple string, args []any) {
	for query, args := range batches(query, tuple, args) {
		d.write(query, args...)
	}
}

// An inserter writes a long series of rows, a few hundred at a time.
type inserter struct {
	db           *db
	query, tuple string // as for batches
	args         []any
}

func (d *db) inserter(query, tuple string) *inserter {
	return &inserter{db: d, query: query, tuple: tuple}
}

// add adds a row, which may not be written until flush is called.
func (in *inserter) add(row ...any) {
	const maxRows = 256
	in.args = append(in.args, row...)
	if len(in.args) >= maxRows*len(row) {
		in.flush()
	}
}

func (in *inserter) flush() {
	in.db.writeRows(in.query, in.tuple, in.args)
	in.args = in.args[:0]
}

// A result is a query's rows, to be read once.
type result struct {
	db   *db
	rows *sql.Rows // nil after an error
}

func (d *db) query(query string, args ...any) result {
	r := result{db: d}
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
			if r.db.fail(r.rows.Scan(dest...)) || !yield() {
				return
			}
		}
		r.db.fail(r.rows.Err())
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
		r := wire.NewReader(d.unpackBlob(data))
		if d.err != nil || !visit(cursor, r) || d.fail(r.Err()) {
			break
		}
	}
	if d.err != nil {
		return d.err
	}
	return ctx.Err()
}
