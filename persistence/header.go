package persistence

import (
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
)

// A header is the columns of a table that is written before all its rows are known.
type header struct {
	columns row.Columns
	cells   components.Record
}

// fix settles the columns as the known fields and those of the first rows.
func (h *header) fix(known components.Record, first ...components.Record) []row.Column {
	h.columns.Add(known)
	for _, r := range first {
		h.columns.Add(r)
	}
	h.cells = make(components.Record, len(h.columns.List))
	return h.columns.List
}

// align puts r's fields under the header, until the next call. It quotes the
// name of one whose value has no place there, if any.
func (h *header) align(r components.Record) (cells components.Record, late string) {
	clear(h.cells)
	for i, f := range r {
		if at := h.columns.Place(i, f); at < len(h.cells) {
			h.cells[at] = f
		} else if f.Value != nil {
			return nil, strconv.Quote(f.Name)
		}
	}
	return h.cells, ""
}

// outgrown reports whether any row had a field that the header lacks.
func (h *header) outgrown() bool { return len(h.columns.List) > len(h.cells) }
