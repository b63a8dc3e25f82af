package postgres

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// bulk is an [sqldb.Bulk] that inserts by COPY, and sends other rows as an array for each column.
type bulk struct{}

// Suits rules out what COPY refuses or ignores: views, rules, row security and
// GENERATED ALWAYS. Nor can unnest give back an array or a composite whole.
func (bulk) Suits(ctx context.Context, db *sql.DB, table string) (suits bool) {
	err := db.QueryRowContext(ctx, `SELECT relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity AND NOT EXISTS (
			SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND attnum > 0
			AND (attidentity = 'a' OR typcategory IN ('A', 'C') OR typarray = 0 OR typdelim <> ','))
		FROM pg_class c WHERE oid = to_regclass($1)`, table).Scan(&suits)
	return err == nil && suits
}

func (bulk) Insert(ctx context.Context, conn *sql.Conn, table string, columns []string, rows []components.Record) error {
	return conn.Raw(func(raw any) error {
		statement := "COPY " + table + " (" + strings.Join(columns, ", ") + ") FROM STDIN"
		_, err := raw.(*stdlib.Conn).Conn().PgConn().CopyFrom(ctx, &copyReader{ctx: ctx, rows: rows}, statement)
		return err
	})
}

// A copyReader gives rows in COPY's text format. It makes a few at a time, so
// the server reads the first while the rest are made.
type copyReader struct {
	ctx  context.Context
	rows []components.Record
	buf  bytes.Buffer
}

func (r *copyReader) Read(p []byte) (int, error) {
	const chunk = 32 << 10
	for ; len(r.rows) > 0 && r.buf.Len() < chunk; r.rows = r.rows[1:] {
		for i, f := range r.rows[0] {
			if i > 0 {
				r.buf.WriteByte('\t')
			}
			if f.Value == nil {
				r.buf.WriteString(`\N`)
			} else {
				writeValue(r.ctx, &r.buf, f, copyEscapes)
			}
		}
		r.buf.WriteByte('\n')
	}
	return r.buf.Read(p)
}

// Select has the server read each array as its column's type, which COALESCE gives the parameter.
func (bulk) Select(ctx context.Context, table string, columns []string, values []iter.Seq[components.Field]) (query string, args []any) {
	arrays := make([]string, len(columns))
	for i, column := range columns {
		arrays[i] = fmt.Sprintf("COALESCE($%d, ARRAY(SELECT %s FROM %s WHERE false))", i+1, column, table)
		args = append(args, array(ctx, values[i]))
	}
	return "SELECT * FROM unnest(" + strings.Join(arrays, ", ") + ") WITH ORDINALITY", args
}

// array returns the literal of an array.
func array(ctx context.Context, values iter.Seq[components.Field]) string {
	var buf bytes.Buffer
	buf.WriteByte('{')
	for f := range values {
		if buf.Len() > 1 {
			buf.WriteByte(',')
		}
		if f.Value == nil {
			buf.WriteString("NULL")
			continue
		}
		buf.WriteByte('"')
		writeValue(ctx, &buf, f, arrayEscapes)
		buf.WriteByte('"')
	}
	buf.WriteByte('}')
	return buf.String()
}

var (
	copyEscapes  = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// writeValue writes the text of a field that is not null.
func writeValue(ctx context.Context, buf *bytes.Buffer, f components.Field, escapes *strings.Replacer) {
	switch f.Value.(type) {
	case int64, float64, bool, time.Time: // nothing in them needs escaping
		buf.Write(row.AppendText(buf.AvailableBuffer(), f))
	default:
		_, _ = escapes.WriteString(buf, storable(ctx, f.Name, row.Text(f))) // a buffer does not fail
	}
}
