// Package sqlite writes items as rows of a table in an SQLite file.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence/internal/stage"
	"github.com/trawl/trawl/persistence/sqldb"
)

// Options say which table to write, and by what key.
type Options = sqldb.Options

// New returns a persister that writes to the database at path, which it
// creates if need be. See package [sqldb] for what it does there.
func New[U any](path string, opts *Options) *sqldb.Persister[U] {
	return sqldb.New[U](sqldb.Database{
		Name: path,
		Open: func(ctx context.Context) (*sql.DB, error) { return open(ctx, path, opts != nil && len(opts.Key) > 0) },
		Check: func() error {
			if _, device := stage.Resolve(path); device {
				return errors.New("a database must be a regular file")
			}
			return stage.Check(path)
		},
		// A column with no type keeps each value as it is given.
		Types:          map[components.Kind]string{0: "", components.Int: "INTEGER", components.Float: "REAL", components.Bool: "INTEGER"},
		UpdateFrom:     true,
		NumberAffinity: true,
		Flush:          "PRAGMA wal_checkpoint",
	}, opts)
}

func open(ctx context.Context, path string, keyed bool) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)",
	}
	if keyed { // up to 64 MiB of the index stays in memory
		name.RawQuery += "&_pragma=cache_size(-65536)"
	}
	// A new file gets a write-ahead log, so that it can be read during the
	// crawl. An existing one keeps its owner's choice.
	pragma := "PRAGMA journal_mode"
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		pragma += " = WAL"
	}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var mode string
	if err = db.QueryRowContext(ctx, pragma).Scan(&mode); err == nil && mode == "wal" {
		// A power cut may then undo the last transactions, but undoes their
		// count with them, so a resumed job writes them again. Keys
		// touch index pages all over, which a longer log copies back less often.
		_, err = db.ExecContext(ctx, "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16000")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
