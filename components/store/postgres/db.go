package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/pgurl"
)

const (
	patience = 5 * time.Minute // with a server that has gone away
	grace    = 5 * time.Second // for saving what was got, once the crawl is cancelled
)

// The advisory locks of a job, beside those that are its hosts' slots.
const (
	lockSchema  = "schema"  // held while the tables are made or dropped
	lockChange  = "change"  // held by the transaction that changes the job
	lockWorkers = "workers" // shared by the workers that are connected
	lockOutputs = "outputs" // held by the worker that feeds the outputs
	lockNotes   = "notes"   // held by the transaction that replaces the notes
)

// A db is the connections to one job's schema.
type db struct {
	pool   *pgxpool.Pool
	schema string
	where  string // the job and its server, for errors
	// silence is how long the server lets a worker keep its locks and say nothing.
	silence time.Duration
}

// connect fails at once if the server cannot be reached. Later calls wait for it.
func (s *Store) connect(ctx context.Context) (*db, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	config, err := pgurl.Parse(s.url)
	if err != nil {
		return nil, err
	}
	d := &db{schema: s.Schema(), where: fmt.Sprintf("job %s at %s", s.job, pgurl.Name(config.ConnConfig)), silence: s.opts.RescueAfter}
	config.MaxConns = 3
	config.AfterConnect = d.configure
	if d.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, d.wrap(err)
	}
	if err := d.pool.Ping(ctx); err != nil {
		d.pool.Close()
		return nil, d.wrap(pgurl.ConnectError{Err: err})
	}
	return d, nil
}

// configure has rows found by their indexes: a job's tables grow from nothing
// faster than they are analyzed, and a plan made for an empty one reads it all.
func (d *db) configure(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, fmt.Sprintf(`SET search_path = %s; SET idle_in_transaction_session_timeout = %d;
		SET default_transaction_isolation = 'read committed'; SET jit = off; SET plan_cache_mode = force_generic_plan;
		SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off`,
		d.schema, d.silence.Milliseconds()))
	return err
}

// lock returns the number of one of the job's advisory locks. There is room
// above it for a host's slots.
func (d *db) lock(name string) int64 {
	hash := store.HashKey(d.schema + " " + name)
	return int64(binary.BigEndian.Uint64(hash[:]) >> 2)
}

// wrap says where an error arose.
func (d *db) wrap(err error) error {
	const insufficientPrivilege = "42501"
	if err == nil {
		return nil
	}
	if code(err) == insufficientPrivilege {
		return fmt.Errorf("%s: %w; the user needs CREATE on the database, or to own the schema %s and its tables", d.where, err, d.schema)
	}
	return fmt.Errorf("%s: %w", d.where, err)
}

// code returns an error's SQLSTATE, or "" if it is not the server's.
func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// retry calls f, which must be safe to repeat, until it has an answer that
// waiting would not change. The context of f outlasts ctx by the grace.
func (d *db) retry(ctx context.Context, f func(context.Context) error) error {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		sleep(later, grace)
		cancel()
	})()

	var away time.Duration // summed, since a frozen process's clock runs on
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		err := f(later)
		if !transient(err) {
			return d.wrap(err)
		}
		away += wait
		if away > patience || !sleep(later, wait) {
			return d.wrap(fmt.Errorf("the server stays away: %w", pgurl.ConnectError{Err: err}))
		}
	}
}

// transient reports the errors of a lost connection, or of a server that is restarting.
func transient(err error) bool {
	const idleInTransaction, deadlock, tooManyConnections = "25P03", "40P01", "53300"
	if c := code(err); c != "" {
		return strings.HasPrefix(c, "08") || strings.HasPrefix(c, "57P") || c == idleInTransaction || c == deadlock || c == tooManyConnections
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	closed := errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	return network || connecting || closed || pgconn.SafeToRetry(err)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// exec runs one statement, which must be safe to repeat.
func (d *db) exec(ctx context.Context, sql string, args ...any) error {
	return d.retry(ctx, func(ctx context.Context) error {
		_, err := d.pool.Exec(ctx, sql, args...)
		return err
	})
}

// query returns all the rows of a query.
func query[T any](ctx context.Context, d *db, scan pgx.RowToFunc[T], sql string, args ...any) (all []T, err error) {
	err = d.retry(ctx, func(ctx context.Context) (err error) {
		rows, _ := d.pool.Query(ctx, sql, args...) // its error comes from the rows
		all, err = pgx.CollectRows(rows, scan)
		return err
	})
	return all, err
}

// A session is the connection that holds a worker's advisory locks. The server
// frees them when the worker dies or falls silent. It is safe for concurrent use.
type session struct {
	db     *db
	mu     sync.Mutex
	conn   *pgx.Conn // nil until it is needed, and after an error
	joined bool      // each new connection shares lockWorkers
}

// do calls f with the connection, and again with a new one if that is lost.
func (s *session) do(ctx context.Context, f func(context.Context, *pgx.Conn) error) error {
	return s.db.retry(ctx, func(ctx context.Context) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		err := s.connect(ctx)
		if err == nil {
			err = f(ctx, s.conn)
		}
		if err != nil { // there is no telling which locks it holds
			s.disconnect()
		}
		return err
	})
}

func (s *session) exec(ctx context.Context, sql string, args ...any) error {
	return s.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}

func (s *session) connect(ctx context.Context) error {
	if s.conn != nil {
		return nil
	}
	pooled, err := s.db.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	s.conn = pooled.Hijack()
	if !s.joined {
		return nil
	}
	return s.join(ctx)
}

// join counts the session among the job's workers. The caller is within do.
func (s *session) join(ctx context.Context) error {
	s.joined = true
	_, err := s.conn.Exec(ctx, fmt.Sprintf(`SET idle_session_timeout = %d; SET synchronous_commit = off; SELECT pg_advisory_lock_shared(%d)`,
		s.db.silence.Milliseconds(), s.db.lock(lockWorkers)))
	return err
}

// leave frees the locks before it returns, so that the next run finds this worker gone.
func (s *session) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joined = false
	s.disconnect()
}

func (s *session) disconnect() {
	if s.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	_, _ = s.conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`) // a lost connection has none
	_ = s.conn.Close(ctx)
	s.conn = nil
}

// text returns s as a text column can hold it.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// column returns one value of each row, as an array for unnest.
func column[R, V any](rows []R, value func(R) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
