package changes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

// A layout knows the fields of two runs' items, and so how to compare two
// items and which fields every record of a change has.
type layout struct {
	key, ignore []string
	columns     []*column // in the order met
	byName      map[string]*column
}

type column struct {
	name         string
	kind         components.Kind
	compared     bool // it is neither a key nor ignored
	inOld, inNew bool
}

// addFields adds the fields of an item of the given age.
func (l *layout) addFields(item components.Record, age int) {
	for _, f := range item {
		col := l.byName[f.Name]
		if col == nil {
			col = &column{name: f.Name, compared: !slices.Contains(l.key, f.Name) && !slices.Contains(l.ignore, f.Name)}
			l.columns = append(l.columns, col)
			l.byName[f.Name] = col
		}
		col.kind = cmp.Or(col.kind, f.Kind)
		if age == Current {
			col.inNew = true
		} else {
			col.inOld = true
		}
	}
}

func (l *layout) names() (names []string) {
	for _, col := range l.columns {
		names = append(names, col.name)
	}
	return names
}

// identity returns what an item is matched by: its key fields or, if it has
// none of them, all that is compared. It is never empty.
func (l *layout) identity(item components.Record) string {
	id, keyed := "=", false
	for _, name := range l.key {
		value := item.Get(name)
		id += canonical(value) + ","
		if value != nil && value != "" {
			keyed = true
		}
	}
	if !keyed {
		for _, f := range item {
			if l.byName[f.Name].compared && f.Value != nil {
				id += strconv.Quote(f.Name) + canonical(f.Value)
			}
		}
	}
	return id
}

// canonical returns a text that is the same for values that mean the same.
func canonical(value any) string {
	switch v := value.(type) {
	case string:
		return strconv.Quote(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		return strconv.Quote(v.UTC().Format(time.RFC3339Nano))
	case []any:
		parts := make([]string, len(v))
		for i, e := range v {
			parts[i] = canonical(e)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		parts := make([]string, 0, len(v))
		for name, e := range v {
			parts = append(parts, strconv.Quote(name)+":"+canonical(e))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case json.RawMessage:
		var parsed any
		dec := json.NewDecoder(bytes.NewReader(v))
		dec.UseNumber()
		if dec.Decode(&parsed) != nil {
			return string(v)
		}
		return canonical(parsed)
	}
	return fmt.Sprint(value)
}

// differences names the fields, of those that both runs have, in which two
// items differ. A carried item is from an earlier run, which may have had fewer.
func (l *layout) differences(old, item components.Record, carried bool) (names []string) {
	for _, col := range l.columns {
		if !col.compared || !col.inOld || !col.inNew {
			continue
		}
		if carried && !slices.ContainsFunc(old, func(f components.Field) bool { return f.Name == col.name }) {
			continue
		}
		if canonical(old.Get(col.name)) != canonical(item.Get(col.name)) {
			names = append(names, col.name)
		}
	}
	return names
}

// record describes one change. Either item may be nil.
func (l *layout) record(change string, old, item components.Record, changed []string) components.Record {
	record := make(components.Record, 0, 2+2*len(l.columns))
	record = append(record, components.Field{Name: "change", Value: change, Kind: components.Text})
	keyed := item
	if item == nil {
		keyed = old
	}
	for _, name := range l.key {
		f := components.Field{Name: name, Value: keyed.Get(name)}
		if col := l.byName[name]; col != nil {
			f.Kind = col.kind
		}
		if l.clashes(name) {
			f.Name = "key_" + name
		}
		record = append(record, f)
	}
	fields := components.Field{Name: "changed_fields", Kind: components.Text}
	if len(changed) > 0 {
		fields.Value = strings.Join(changed, ", ")
	}
	record = append(record, fields)
	for _, col := range l.columns {
		if col.compared {
			record = append(record,
				components.Field{Name: "old_" + col.name, Value: old.Get(col.name), Kind: col.kind},
				components.Field{Name: "new_" + col.name, Value: item.Get(col.name), Kind: col.kind})
		}
	}
	return record
}

// clashes reports whether a record of a change has another field of this name.
func (l *layout) clashes(name string) bool {
	prefix, rest, _ := strings.Cut(name, "_")
	col := l.byName[rest]
	return name == "change" || name == "changed_fields" || (prefix == "old" || prefix == "new") && col != nil && col.compared
}
