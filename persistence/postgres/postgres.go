// Package postgres writes items as rows of a PostgreSQL table.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/pgurl"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence/sqldb"
)

// Options say which table to write, and by what key. A table may be named as
// SCHEMA.TABLE.
type Options = sqldb.Options

// lock takes the lock whose number is "trawl" in ASCII. It also has keys looked
// up one by one: until a growing table is analyzed, the planner would rather
// read all of it for each statement.
const lock = "SELECT pg_advisory_xact_lock(500068610924), set_config('enable_hashjoin', 'off', true), " +
	"set_config('enable_mergejoin', 'off', true), set_config('enable_material', 'off', true), set_config('jit', 'off', true)"

// New returns a persister that writes to the database at a postgres:// URL.
// What the URL leaves out comes from the PG environment variables and the
// password file, as with psql. See package [sqldb] for what it does there.
func New[U any](url string, opts *Options) *sqldb.Persister[U] {
	config, err := parse(url)
	name := "PostgreSQL"
	if err == nil {
		name = pgurl.Name(config)
	}
	return sqldb.New[U](sqldb.Database{
		Name:        name,
		Check:       func() error { return err },
		Open:        func(ctx context.Context) (*sql.DB, error) { return open(ctx, config) },
		Placeholder: func(n int) string { return "$" + strconv.Itoa(n) },
		Types: map[components.Kind]string{
			components.Text: "text", components.Int: "int8", components.Float: "numeric", components.Bool: "bool",
			components.Date: "date", components.Time: "timestamptz",
			components.JSON: "json", // jsonb refuses some valid JSON
		},
		Column:     column,
		Value:      text,
		Schemas:    true,
		UpdateFrom: true,
		Bulk:       bulk{},
		Lock:       lock,
		Indexed:    "left(%s, 200)",
		TextIndex:  "USING hash (%s)", // quicker than a tree, and the more so under a language's collation
		Retype:     "ALTER TABLE %s ALTER COLUMN %s TYPE %s",
	}, opts)
}

func open(ctx context.Context, config *pgx.ConnConfig) (*sql.DB, error) {
	db := stdlib.OpenDB(*config)
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(pgurl.ConnectError{Err: err}, db.Close())
	}
	return db, nil
}

func parse(url string) (*pgx.ConnConfig, error) {
	parsed, err := pgurl.Parse(url)
	if err != nil {
		return nil, err
	}
	config := parsed.ConnConfig
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a cached statement would outlive a column's type
	config.RuntimeParams["timezone"] = "UTC"            // for a day in a column of times
	return config, nil
}

// column avoids the system columns, and names that the server would cut.
func column(field string) string {
	switch field {
	case "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid":
		return field + "_"
	}
	if len(field) <= 63 {
		return field
	}
	return fmt.Sprintf("%s_%08x", strings.ToValidUTF8(field[:54], ""), crc32.ChecksumIEEE([]byte(field)))
}

// text leaves it to the server to read each value as its column's type.
func text(ctx context.Context, f components.Field) any {
	return storable(ctx, f.Name, row.Text(f))
}

// storable returns a field's text as the server can hold it.
func storable(ctx context.Context, field, s string) string {
	if strings.IndexByte(s, 0) < 0 && utf8.ValidString(s) {
		return s
	}
	crawl.Warn(ctx, fmt.Sprintf("field %q: PostgreSQL's text cannot hold NUL or bytes that are not UTF-8; they became U+FFFD", field))
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}
