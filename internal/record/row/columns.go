package row

import (
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

// AppendText appends f's value as a table's cell shows it.
func AppendText(b []byte, f components.Field) []byte {
	return value.AppendText(b, f.Value, f.Kind == components.Date)
}

// Text returns f's value as a table's cell shows it.
func Text(f components.Field) string {
	if s, ok := f.Value.(string); ok {
		return s
	}
	return string(AppendText(make([]byte, 0, 40), f))
}

// Lookup returns the named field of r.
func Lookup(r components.Record, name string) (components.Field, bool) {
	for _, f := range r {
		if f.Name == name {
			return f, true
		}
	}
	return components.Field{}, false
}

// KindOf returns the kind of f's value, or the stated kind if it is nil. Only
// a time at midnight is a Date.
func KindOf(f components.Field) components.Kind {
	switch v := f.Value.(type) {
	case nil:
		return f.Kind
	case string:
		return components.Text
	case int64:
		return components.Int
	case float64:
		return components.Float
	case bool:
		return components.Bool
	case time.Time:
		if f.Kind == components.Date && value.Midnight(v) {
			return components.Date
		}
		return components.Time
	}
	return components.JSON
}

// A Column is the fields of one name in many rows.
type Column struct {
	Name   string
	stated components.Kind
	seen   uint8 // a bit for each kind of value, and inexact
}

const inexact = 1 // an integer that a float64 would round

// Kind returns the narrowest kind that holds all the column's values.
func (c Column) Kind() components.Kind {
	for k := components.Text; k <= components.JSON; k++ {
		if c.seen&^inexact == 1<<k || c.seen == 0 && c.stated == k {
			return k
		}
	}
	switch c.seen {
	case 1<<components.Int | 1<<components.Float:
		return components.Float
	case 1<<components.Date | 1<<components.Time:
		return components.Time
	}
	return components.Text
}

// Columns is the union of some rows' fields, in order of first appearance.
// The zero value is empty.
type Columns struct {
	List  []Column
	index map[string]int // built when a row departs from List's order
}

// Place returns the position of the column for a row's i'th field, which it
// adds if it is new.
func (c *Columns) Place(i int, f components.Field) int {
	if i >= len(c.List) || c.List[i].Name != f.Name {
		i = c.find(f.Name)
	}
	col := &c.List[i]
	if f.Value == nil {
		col.stated = max(col.stated, f.Kind)
		return i
	}
	col.seen |= 1 << KindOf(f)
	if n, ok := f.Value.(int64); ok && (n > 1<<53 || n < -1<<53) {
		col.seen |= inexact
	}
	return i
}

// Add adds the columns that r needs.
func (c *Columns) Add(r components.Record) {
	for i, f := range r {
		c.Place(i, f)
	}
}

func (c *Columns) find(name string) int {
	const few = 16 // quicker to scan than to hash, and no map for each of many small files
	if len(c.List) <= few {
		for i := range c.List {
			if c.List[i].Name == name {
				return i
			}
		}
	} else {
		if c.index == nil {
			c.index = map[string]int{}
		}
		for i := len(c.index); i < len(c.List); i++ {
			c.index[c.List[i].Name] = i
		}
		if i, ok := c.index[name]; ok {
			return i
		}
	}
	c.List = append(c.List, Column{Name: name})
	return len(c.List) - 1
}
