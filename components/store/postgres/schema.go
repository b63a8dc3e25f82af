package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed format1.sql
var format1 string

// migrations[n] takes a schema from format n to n+1. Stored jobs depend on
// those that were released, so a change to the tables is a new one.
var migrations = []string{format1}

// format returns the format of the job's tables, or 0 if there are none.
func (d *db) format(ctx context.Context) (version int, err error) {
	var exists bool
	err = d.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'trawl_format')`, d.schema).Scan(&exists)
	if err != nil || !exists {
		return 0, err
	}
	if err := d.pool.QueryRow(ctx, `SELECT version FROM `+d.schema+`.trawl_format`).Scan(&version); err != nil {
		return 0, err
	}
	if version > len(migrations) {
		return 0, fmt.Errorf("it is stored in format %d, and this trawl reads up to format %d; use a newer one", version, len(migrations))
	}
	return version, nil
}

// migrate makes the tables, River's too, or brings them up to date. The
// caller holds lockSchema on conn.
func (d *db) migrate(ctx context.Context, conn *pgx.Conn) error {
	version, err := d.format(ctx)
	if err != nil {
		return err
	}
	if version < len(migrations) {
		if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return d.migrateFrom(ctx, tx, version) }); err != nil {
			return err
		}
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(d.pool), &rivermigrate.Config{Schema: d.schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (d *db) migrateFrom(ctx context.Context, tx pgx.Tx, version int) error {
	// Not IF NOT EXISTS, which needs the right to create even a schema that is there.
	var exists bool
	if err := tx.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, d.schema).Scan(&exists); err != nil {
		return err
	}
	var script string
	if !exists {
		script = "CREATE SCHEMA " + d.schema + ";"
	}
	if version == 0 {
		script += "CREATE TABLE " + d.schema + ".trawl_format AS SELECT 0 AS version;"
	}
	for _, migration := range migrations[version:] {
		script += migration + "UPDATE trawl_format SET version = version + 1;"
	}
	_, err := tx.Exec(ctx, script)
	return err
}
