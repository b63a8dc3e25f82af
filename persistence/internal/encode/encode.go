// Package encode is the contract between file formats and the outputs that
// write them.
package encode

import (
	"bufio"
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// Sealed is a Spec whose fields cannot be reached from outside the module.
type Sealed struct{ spec Spec }

// Seal hides a Spec.
func Seal(spec Spec) Sealed { return Sealed{spec} }

// Spec returns what was sealed.
func (s Sealed) Spec() Spec { return s.spec }

// A Spec says how rows become the bytes of one file.
type Spec struct {
	// New begins a file. Errors of w are sticky, so an Encoder may ignore them.
	New func(ctx context.Context, w *bufio.Writer, columns []row.Column) (Encoder, error)
	// Check, if set, reports a bad setting, given the fields that all items have.
	Check func(fields components.Record) error
	Shape Shape
	// First names columns that lead, whether or not any item has them.
	First []string
	// MaxColumns, if set, is the most that a file can hold.
	MaxColumns int
}

// A Shape is the form in which a format takes items.
type Shape uint8

// The shapes.
const (
	Fields     Shape = iota // each item's own fields
	Page                    // the same, and among many files each item gets its own
	JSON                    // one field, holding the item as a json.RawMessage
	Table                   // one field for each column, in order
	TypedTable              // the same, and the columns' kinds must be final, so it cannot stream
)

// Tabular reports whether rows must be arranged under columns.
func (s Shape) Tabular() bool { return s == Table || s == TypedTable }

// An Encoder writes one file. It must not keep the rows that it is given.
type Encoder interface {
	Write(r components.Record) error
	// End completes the file, and leaves its writer open.
	End() error
}
