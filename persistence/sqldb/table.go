package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A table is one run's view of its table.
type table struct {
	db           *sql.DB
	dialect      Database // with its defaults
	name, quoted string
	key          []string

	columns     []*column          // as the database has them; nil if there is no table
	byField     map[string]*column // the ones that fields of this run have claimed
	untyped     map[string]bool    // fields that have only been null, and found no column
	ours        bool               // trawl made the table
	bulk        bool               // Bulk suits the table
	indexedKeys int                // how many of the key's columns the index has

	runID string // empty without a store
	held  int64
}

func newTable(db *sql.DB, d Database, opts Options) *table {
	if d.Quote == nil {
		d.Quote = func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	}
	if d.Placeholder == nil {
		d.Placeholder = func(int) string { return "?" }
	}
	if d.Column == nil {
		d.Column = func(field string) string { return field }
	}
	if d.Value == nil {
		d.Value = func(_ context.Context, f components.Field) any {
			switch f.Value.(type) {
			case string, int64, float64, bool:
				return f.Value
			}
			return row.Text(f)
		}
	}
	types := map[components.Kind]string{
		components.Text: "TEXT", components.Int: "BIGINT", components.Float: "DOUBLE PRECISION", components.Bool: "BOOLEAN",
		components.Date: "TEXT", components.Time: "TEXT", components.JSON: "TEXT",
	}
	maps.Copy(types, d.Types)
	d.Types = types
	t := &table{
		db: db, dialect: d, name: opts.Table, quoted: d.Quote(opts.Table), key: opts.Key,
		byField: map[string]*column{}, untyped: map[string]bool{},
	}
	if schema, name, ok := strings.Cut(opts.Table, "."); ok && d.Schemas {
		t.quoted = d.Quote(schema) + "." + d.Quote(name)
	}
	return t
}

// fit changes the table, if it must, to take rows.
func (t *table) fit(ctx context.Context, rows []components.Record) (err error) {
	if !slices.ContainsFunc(rows, t.needsChange) {
		return nil
	}
	// Another writer may be making the same change; a second look will see it.
	for try := range 3 {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		if err = t.alter(ctx, rows); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

// ensureExists creates the table even though no row so far has had a value
// from which to tell a column's type.
func (t *table) ensureExists(ctx context.Context, rows []components.Record) error {
	if len(rows) == 0 || t.columns != nil || t.readColumns(ctx) == nil {
		return nil
	}
	first := components.Field{Name: "value", Kind: components.Text}
	if len(rows[0]) > 0 {
		first.Name = rows[0][0].Name
	}
	return t.fit(ctx, []components.Record{{first}})
}

func (t *table) needsChange(r components.Record) bool {
	for _, f := range r {
		c, kind := t.byField[f.Name], row.KindOf(f)
		if c == nil && (kind != 0 || !t.untyped[f.Name]) || c != nil && f.Value != nil && widen(c.kind, kind) != c.kind {
			return true
		}
	}
	return false
}

// widen returns the kind that a column needs to take a value too.
func widen(column, value components.Kind) components.Kind {
	switch low, high := min(column, value), max(column, value); {
	case column == 0, column == value, column == components.JSON:
		return column
	case low == components.Int && high == components.Float, low == components.Date && high == components.Time:
		return high
	}
	return components.Text
}

func (t *table) alter(ctx context.Context, rows []components.Record) error {
	_ = t.readColumns(ctx) // no portable error says "no such table"; any other recurs below
	definitions, untyped := t.plan(rows)
	if t.columns == nil && len(definitions) == 0 {
		return nil
	}
	err := t.add(ctx, definitions)
	if err := errors.Join(err, t.readColumns(ctx)); err != nil {
		return err
	}
	if err := t.retype(ctx, rows); err != nil {
		return err
	}
	for _, field := range untyped {
		t.untyped[field.Name] = true
	}
	t.index(ctx)
	t.bulk = t.dialect.Bulk != nil && t.dialect.Bulk.Suits(ctx, t.db, t.quoted)
	return nil
}

// readColumns reads the table's columns, and unassigns any that are gone.
func (t *table) readColumns(ctx context.Context) error {
	types, err := t.probe(ctx)
	t.columns = nil
	if err == nil && t.dialect.Retype != "" && !t.ours {
		_, err := t.count(ctx, madeByUs)
		t.ours = err == nil
	}
	byName := map[string]*column{}
	for _, typ := range types {
		c := &column{name: typ.Name(), quoted: t.dialect.Quote(typ.Name())}
		c.readType(typ, t.dialect.NumberAffinity)
		c.prefixed = t.dialect.Indexed != "" && strings.EqualFold(t.dialect.Types[components.Text], typ.DatabaseTypeName())
		for kind, name := range t.dialect.Types {
			if t.ours && strings.EqualFold(name, typ.DatabaseTypeName()) {
				c.kind = kind
			}
		}
		t.columns, byName[c.name] = append(t.columns, c), c
	}
	for field, c := range t.byField {
		t.byField[field] = byName[c.name]
		if byName[c.name] == nil {
			delete(t.byField, field)
		}
	}
	return err
}

func (t *table) probe(ctx context.Context) ([]*sql.ColumnType, error) {
	// Prepared by hand, as a driver's cached statement would outlive the columns,
	// and in a transaction, as a pooler may give each its own connection.
	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // it only read
	stmt, err := tx.PrepareContext(ctx, "SELECT * FROM "+t.quoted+" WHERE 1 = 0")
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	rows, err := stmt.QueryContext(ctx)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.ColumnTypes()
}

func (t *table) add(ctx context.Context, definitions []string) error {
	if t.columns == nil {
		if _, err := t.db.ExecContext(ctx, "CREATE TABLE "+t.quoted+" ("+strings.Join(definitions, ", ")+")"); err != nil || t.dialect.Retype == "" {
			return err
		}
		_, err := t.registerRun(ctx, madeByUs)
		return err
	}
	for _, definition := range definitions {
		if _, err := t.db.ExecContext(ctx, "ALTER TABLE "+t.quoted+" ADD COLUMN "+definition); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) retype(ctx context.Context, rows []components.Record) error {
	for _, r := range rows {
		for _, f := range r {
			if f.Value == nil {
				continue
			}
			c := t.byField[f.Name]
			if c == nil {
				return fmt.Errorf("the database did not keep the name of column %q", f.Name)
			}
			if kind := widen(c.kind, row.KindOf(f)); kind != c.kind {
				if _, err := t.db.ExecContext(ctx, fmt.Sprintf(t.dialect.Retype, t.quoted, c.quoted, t.dialect.Types[kind])); err != nil {
					return err
				}
				c.kind, c.holds = kind, anything
			}
		}
	}
	return nil
}

// indexed returns what the index holds of an expression for c's value.
func (t *table) indexed(c *column, expr string) string {
	if c.prefixed {
		return fmt.Sprintf(t.dialect.Indexed, expr)
	}
	return expr
}

// index makes upserts quick. The index is not unique, so rows that were
// appended before, or will be later, do not clash with it.
func (t *table) index(ctx context.Context) {
	var columns []string
	for _, key := range t.key {
		if c := t.byField[key]; c != nil {
			columns = append(columns, t.indexed(c, c.quoted))
		}
	}
	if len(columns) <= t.indexedKeys {
		return
	}
	t.indexedKeys = len(columns)
	list := strings.Join(columns, ", ")
	name := fmt.Sprintf("trawl_key_%08x", crc32.ChecksumIEEE([]byte(t.quoted+list)))
	definition := "(" + list + ")"
	if c := t.byField[t.key[0]]; len(t.key) == 1 && c.prefixed && t.dialect.TextIndex != "" {
		definition = fmt.Sprintf(t.dialect.TextIndex, c.quoted)
	}
	// A user who may write rows may still not own the table; upserts work regardless.
	_, _ = t.db.ExecContext(ctx, "CREATE INDEX IF NOT EXISTS "+name+" ON "+t.quoted+" "+definition)
}
