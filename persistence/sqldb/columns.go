package sqldb

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// plan assigns columns for the key and for the fields of rows, and returns the
// definitions of those to add. A field that has only been null takes a column
// that exists, since its nulls update and match rows; else it gets no column
// until its type is known.
func (t *table) plan(rows []components.Record) (definitions []string, untyped []row.Column) {
	var fields row.Columns
	stated, known := map[string]bool{}, map[string]bool{}
	for _, r := range rows {
		fields.Add(r)
		for _, f := range r {
			stated[f.Name] = stated[f.Name] || f.Kind != 0
			known[f.Name] = known[f.Name] || row.KindOf(f) != 0
		}
	}
	for _, key := range t.key {
		fields.Place(0, components.Field{Name: key})
	}
	var typed, null []row.Column
	for _, field := range fields.List {
		if known[field.Name] {
			typed = append(typed, field)
		} else {
			null = append(null, field)
		}
	}
	for _, field := range t.assignColumns(typed) {
		kind := field.Kind()
		if kind == components.JSON && slices.Contains(t.key, field.Name) {
			kind = components.Text // a type for JSON may have no equality
		}
		typ, ok := t.dialect.Types[0]
		if !ok || stated[field.Name] {
			typ = t.dialect.Types[kind]
		}
		definitions = append(definitions, t.byField[field.Name].quoted+" "+typ)
	}
	untyped = t.assignColumns(null)
	for _, field := range untyped {
		delete(t.byField, field.Name)
	}
	return definitions, untyped
}

// assignColumns gives each field a column of its own, and returns the fields whose
// columns do not exist yet. Letter case is ignored, as some databases do,
// unless two fields would then share a column: the later gets a suffix.
func (t *table) assignColumns(fields []row.Column) (missing []row.Column) {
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
		c := &column{name: name, quoted: t.dialect.Quote(name)}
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
	return t.dialect.Column(name), t.dialect.Column(fmt.Sprintf("%s_%08x", name, crc32.ChecksumIEEE([]byte(field))))
}
