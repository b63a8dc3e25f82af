// Package postgres shares one job among any number of equal workers, through a
// PostgreSQL server. Give each worker's Pool crawler a [Store] with the same
// job name, and call RunAndSave.
//
// The job's queue, seen set, outcomes and items are plain tables in a schema of
// its own. River hands out the work, and rescues it from workers that die.
package postgres

// The package, from the bottom up:
//
//	db.go        connections, and trying again; schema.go, the tables
//	run.go       how runs begin and end
//	change.go    the one transaction at a time that changes a job
//	commit.go    results into the tables; log.go, outcomes and items
//	queue.go     slices of the hosts' queues; limits.go, the limits on pages
//	limiter.go   the hosts' limits across workers; limitedhost.go, one host's
//	permit.go    joins the limiter to the pipeline
//	worker.go    one process's part in a run; seeds.go, its seeds
//	slice.go     one River job; task.go, one task to its result
//	requests.go  how slices get tasks and commit results; requestqueue.go, when
//	ledger.go    reading a job from outside

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/pgurl"
)

var (
	// ErrOtherJob is the cause of a crawl's error when the job's run was started
	// with other seeds, fields or types.
	ErrOtherJob = store.ErrOtherJob
	// ErrNoJob says that the database has no job of that name.
	ErrNoJob = errors.New("there is no such job")

	errNATS = errors.New("a cluster now runs on PostgreSQL, not NATS: give it a postgres:// URL, " +
		"and move the jobs that a NATS server holds with trawl-from-nats, as docs/cluster.md shows")
)

// Options are a store's settings. The zero value, or nil, is safe.
type Options struct {
	// RescueAfter is how long a worker may be silent before the others may take
	// over its pages; 20 seconds by default. River looks for those every 30.
	RescueAfter time.Duration
	// JoinWindow is the least time that a run stays open, so that workers which
	// start together share it however small it is; 3 seconds by default.
	JoinWindow time.Duration
}

// A Store is one worker's access to a job. Give each crawler its own.
type Store struct {
	engineMethods
	url, job string
	opts     Options
}

// engineMethods are the methods that only the crawler calls. Embedding them as
// an interface keeps them out of the package's documentation.
type engineMethods interface {
	driver.Driver
	store.History
}

// New returns the store of the named job in the database at a postgres:// URL.
// What the URL leaves out comes from the PG environment variables and the
// password file, as with psql. Nothing is connected until the store is used.
func New(url, job string, opts *Options) *Store {
	s := &Store{url: url, job: job, opts: *cmp.Or(opts, &Options{})}
	s.opts.RescueAfter = cmp.Or(s.opts.RescueAfter, 20*time.Second)
	s.opts.JoinWindow = cmp.Or(s.opts.JoinWindow, 3*time.Second)
	s.engineMethods = &backend{owner: s}
	return s
}

// Check reports a bad setting.
func (s *Store) Check() error {
	scheme, _, _ := strings.Cut(s.url, "://")
	if slices.Contains([]string{"nats", "tls", "ws", "wss"}, strings.ToLower(scheme)) {
		return errNATS
	}
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9_-]{1,100}$`, s.job); !ok {
		return fmt.Errorf("the job name %q must be 1 to 100 letters, digits, hyphens or underscores", s.job)
	}
	if s.opts.RescueAfter < time.Second {
		return errors.New("Options.RescueAfter must be at least a second")
	}
	if _, err := pgurl.Parse(s.url); err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	return nil
}

// Schema returns the schema that holds the job's tables: "trawl_" and its name.
// A name with capitals or hyphens, or of over 31 bytes, is simplified and gets a checksum.
func (s *Store) Schema() string {
	const longest = 31 // River allows a schema 46 bytes
	plain := strings.ToLower(strings.ReplaceAll(s.job, "-", "_"))
	if plain == s.job && len(plain) <= longest {
		return "trawl_" + plain
	}
	return fmt.Sprintf("trawl_%.*s_%08x", longest, plain, crc32.ChecksumIEEE([]byte(s.job)))
}
