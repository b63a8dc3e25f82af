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
	"github.com/trawl/trawl/internal/row"
)

// A table is one run's view of its table.
type table struct {
	Database
	Options
	db     *sql.DB
	quoted string

	columns  []*column          // as the database has them; nil if there is no table
	byField  map[string]*column // the ones that fields of this run have claimed
	ours     bool               // trawl made the table
	hasIndex bool

	runID string // empty without a store
	held  int64
}

type column struct {
	name, quoted string
	kind         components.Kind // zero if it cannot be retyped
	prefixed     bool            // an index holds only its start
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
	t := &table{Database: d, Options: opts, db: db, quoted: d.Quote(opts.Table), byField: map[string]*column{}}
	if schema, name, ok := strings.Cut(opts.Table, "."); ok && d.Schemas {
		t.quoted = d.Quote(schema) + "." + d.Quote(name)
	}
	return t
}

// fit changes the table, if it must, to take rows.
func (t *table) fit(ctx context.Context, rows []components.Record) (err error) {
	if !slices.ContainsFunc(rows, t.misfit) {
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

// ensure creates the table if the rows so far, of which r is one, have had no
// value to type a column by.
func (t *table) ensure(ctx context.Context, r components.Record) error {
	if t.columns != nil || t.look(ctx) == nil {
		return nil
	}
	first := components.Field{Name: "value", Kind: components.Text}
	if len(r) > 0 {
		first.Name = r[0].Name
	}
	return t.fit(ctx, []components.Record{{first}})
}

func (t *table) misfit(r components.Record) bool {
	for _, f := range r {
		c, kind := t.byField[f.Name], row.KindOf(f)
		if c == nil && kind != 0 || c != nil && f.Value != nil && widen(c.kind, kind) != c.kind {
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
	var fields row.Columns
	typed, known := map[string]bool{}, map[string]bool{}
	for _, r := range rows {
		fields.Add(r)
		for _, f := range r {
			typed[f.Name] = typed[f.Name] || f.Kind != 0
			known[f.Name] = known[f.Name] || row.KindOf(f) != 0
		}
	}
	// A field that has only been null waits for its column until its type is known.
	wanted := slices.DeleteFunc(fields.List, func(c row.Column) bool { return !known[c.Name] && t.byField[c.Name] == nil })
	_ = t.look(ctx) // no portable error says "no such table"; any other recurs below
	exists := t.columns != nil
	var added []string
	for _, field := range t.claim(wanted) {
		typ, ok := t.Types[0]
		if !ok || typed[field.Name] {
			typ = t.Types[field.Kind()]
		}
		added = append(added, t.byField[field.Name].quoted+" "+typ)
	}
	err := t.add(ctx, added, exists)
	if lookErr := t.look(ctx); err != nil || lookErr != nil {
		return errors.Join(err, lookErr)
	}
	if err := t.retype(ctx, rows); err != nil {
		return err
	}
	t.index(ctx)
	return nil
}

// look reads the table's columns, and drops the claims on any that are gone.
func (t *table) look(ctx context.Context) error {
	types, err := t.probe(ctx)
	if t.columns = nil; err == nil && t.Retype != "" && !t.ours {
		_, err := t.count(ctx, madeByUs)
		t.ours = err == nil
	}
	byName := map[string]*column{}
	for _, typ := range types {
		c := &column{name: typ.Name(), quoted: t.Quote(typ.Name())}
		c.prefixed = t.Indexed != "" && strings.EqualFold(t.Types[components.Text], typ.DatabaseTypeName())
		for kind, name := range t.Types {
			if t.ours && strings.EqualFold(name, typ.DatabaseTypeName()) {
				c.kind = kind
			}
		}
		t.columns, byName[c.name] = append(t.columns, c), c
	}
	for field, c := range t.byField {
		if t.byField[field] = byName[c.name]; byName[c.name] == nil {
			delete(t.byField, field)
		}
	}
	return err
}

func (t *table) probe(ctx context.Context) ([]*sql.ColumnType, error) {
	// Prepared by hand, as a driver's cached statement would outlive the columns.
	stmt, err := t.db.PrepareContext(ctx, "SELECT * FROM "+t.quoted+" WHERE 1 = 0")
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

// claim gives each field a column of its own, and returns the fields whose
// columns do not exist yet. Letter case is ignored, as some databases do,
// unless two fields would then share a column: the later gets a suffix.
func (t *table) claim(fields []row.Column) (missing []row.Column) {
	exact, folded, taken := map[string]*column{}, map[string]*column{}, map[*column]bool{}
	for _, c := range t.columns {
		exact[c.name], folded[strings.ToLower(c.name)] = c, c
	}
	for _, c := range t.byField {
		taken[c] = true
	}
	take := func(field string, candidates ...*column) {
		for _, c := range candidates {
			if c != nil && !taken[c] && t.byField[field] == nil {
				t.byField[field], taken[c] = c, true
			}
		}
	}
	for _, f := range fields {
		name, spare := t.names(f.Name)
		take(f.Name, exact[spare], exact[name])
	}
	for _, f := range fields {
		name, spare := t.names(f.Name)
		rival := folded[strings.ToLower(name)]
		if take(f.Name, rival); t.byField[f.Name] != nil {
			continue
		}
		if rival != nil {
			name = spare
		}
		c := &column{name: name, quoted: t.Quote(name)}
		folded[strings.ToLower(name)] = c
		take(f.Name, c)
		missing = append(missing, f)
	}
	return missing
}

// names returns the name for a field's column, and one to use if that is taken.
func (t *table) names(field string) (name, spare string) {
	name = strings.ToValidUTF8(strings.ReplaceAll(field, "\x00", "\uFFFD"), "\uFFFD")
	if name == "" {
		name = "_"
	}
	return t.Column(name), t.Column(fmt.Sprintf("%s_%08x", name, crc32.ChecksumIEEE([]byte(field))))
}

func (t *table) add(ctx context.Context, definitions []string, exists bool) error {
	if !exists {
		if _, err := t.db.ExecContext(ctx, "CREATE TABLE "+t.quoted+" ("+strings.Join(definitions, ", ")+")"); err != nil || t.Retype == "" {
			return err
		}
		_, err := t.enrol(ctx, madeByUs)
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
				if _, err := t.db.ExecContext(ctx, fmt.Sprintf(t.Retype, t.quoted, c.quoted, t.Types[kind])); err != nil {
					return err
				}
				c.kind = kind
			}
		}
	}
	return nil
}

// indexed returns what the index holds of an expression for c's value.
func (t *table) indexed(c *column, expr string) string {
	if c.prefixed {
		return fmt.Sprintf(t.Indexed, expr)
	}
	return expr
}

// index makes upserts quick. The index is not unique, so rows that were
// appended before, or will be later, do not clash with it.
func (t *table) index(ctx context.Context) {
	var columns []string
	for _, key := range t.Key {
		if c := t.byField[key]; c != nil {
			columns = append(columns, t.indexed(c, c.quoted))
		}
	}
	if t.hasIndex || len(columns) == 0 {
		return
	}
	t.hasIndex = true
	list := strings.Join(columns, ", ")
	name := fmt.Sprintf("trawl_key_%08x", crc32.ChecksumIEEE([]byte(t.quoted+list)))
	// A user who may write rows may still not own the table; upserts work regardless.
	_, _ = t.db.ExecContext(ctx, "CREATE INDEX IF NOT EXISTS "+name+" ON "+t.quoted+" ("+list+")")
}
