package persistence

import (
	"bufio"
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A Format is a kind of file. It only turns rows into bytes: [File], [Files]
// and [Writer] make rows of the items, find the columns, compress, and put the
// files in place. The As functions return the built-in formats, here and in
// packages xlsx and parquet.
//
// Outputs may share a Format, so whatever belongs to one file goes in its Encoder.
type Format interface {
	// Layout says how the format takes its rows.
	Layout() Layout
	// NewEncoder begins a file. The columns are given only for a [Table] or a
	// [TypedTable]. The output flushes w and reports its errors, so an encoder
	// may ignore them. An output may drop an encoder without calling End, and
	// may begin the same file again.
	NewEncoder(ctx context.Context, w *bufio.Writer, columns []Column) (Encoder, error)
}

// An Encoder writes one file. It is called by one goroutine at a time, and an
// error from it ends the run.
type Encoder interface {
	// Encode writes one row, which it must not keep. A nested value may have
	// become a json.RawMessage.
	Encode(row components.Record) error
	// End completes the file.
	End() error
}

// A FormatChecker is a [Format] that can be refused before the crawl starts.
type FormatChecker interface {
	// CheckFields reports a bad setting, or items that the format cannot hold.
	// It is given the fields that are known before any item: those of a struct,
	// and Layout.Columns.
	CheckFields(known components.Record) error
}

// A Layout says how a [Format] takes its rows. The zero value asks for each
// item's own fields.
type Layout struct {
	Shape      Shape
	Columns    []string // these come first in a table, whether or not any item has them
	MaxColumns int      // the most that a TypedTable can hold; zero is no limit
}

// A Shape is the form of the rows that an [Encoder] is given.
type Shape uint8

const (
	// Fields rows hold each item's own fields.
	Fields Shape = iota
	// Page is like Fields, but [Files] gives each item a file of its own.
	Page
	// JSONValue rows have one field: the item as a json.RawMessage.
	JSONValue
	// Table rows have a cell for each column, in order. A cell that the item
	// lacks is the zero Field.
	Table
	// TypedTable is a Table whose columns have a Kind. That depends on every
	// row, so nothing is written until the run ends.
	TypedTable
)

func (s Shape) isTable() bool { return s == Table || s == TypedTable }

// A Column is one column of a table.
type Column struct {
	Name string
	// Kind is set in a [TypedTable]. It is the narrowest that holds all the
	// values: a Float column may hold integers, and a Text column anything.
	Kind components.Kind
}

// AppendText appends f's value as the built-in formats write it in a cell. A
// time is RFC 3339, a nested value is JSON, and a null is nothing.
func AppendText(b []byte, f components.Field) []byte { return row.AppendText(b, f) }
