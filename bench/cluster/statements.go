package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// lines runs a query on the server, and returns its one column.
func (b *bench) lines(ctx context.Context, sql string, args ...any) ([]string, error) {
	conn, err := pgx.Connect(ctx, b.server.URL)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql, args...) // its error comes from the rows
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// printStatements prints the statements that took the server longest since the last call.
func (b *bench) printStatements(ctx context.Context, pages int64) error {
	if b.profiles == "" {
		return nil
	}
	if _, err := b.lines(ctx, `CREATE EXTENSION IF NOT EXISTS pg_stat_statements`); err != nil {
		return err
	}
	top, err := b.lines(ctx, `SELECT format('    %6s µs a page %6s calls  %s', round(total_exec_time * 1000 / $1), calls, left(regexp_replace(query, '\s+', ' ', 'g'), 110))
		FROM pg_stat_statements ORDER BY total_exec_time DESC LIMIT 20`, pages)
	if err != nil {
		return err
	}
	fmt.Println(strings.Join(top, "\n"))
	_, err = b.lines(ctx, `SELECT pg_stat_statements_reset()::text`)
	return err
}
