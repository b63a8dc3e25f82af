// Package parquet writes items as an Apache Parquet file.
//
// Every column is optional, and has the narrowest type that holds all its
// values; one of mixed values is text.
package parquet

import (
	"bufio"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence"
)

// groupBytes bounds a row group, which is held in memory until it is full.
const groupBytes = 16 << 20

// File writes a Parquet file to path.
func File[U any](path string) *persistence.Output[U] { return persistence.File[U](path, AsParquet()) }

// AsParquet is the Parquet format, for [persistence.Files] and [persistence.Writer].
func AsParquet() persistence.Format { return format{} }

type format struct{}

func (format) Layout() persistence.Layout {
	return persistence.Layout{Shape: persistence.TypedTable, MaxColumns: parquet.MaxColumnIndex}
}

type encoder struct {
	w     *parquet.GenericWriter[any]
	kinds []components.Kind
	row   [1]parquet.Row
	text  []byte
	bytes int // in this row group
}

func (format) NewEncoder(_ context.Context, w *bufio.Writer, columns []persistence.Column) (persistence.Encoder, error) {
	if len(columns) == 0 { // readers refuse a file with none
		columns = []persistence.Column{{Name: "value"}}
	}
	e, root := new(encoder), ordered{Group: parquet.Group{}}
	for i, c := range columns {
		node := parquet.Optional(leaf(c.Kind))
		root.Group[c.Name] = node
		root.fields = append(root.fields, parquet.Group{c.Name: node}.Fields()...)
		e.kinds = append(e.kinds, c.Kind)
		e.row[0] = append(e.row[0], parquet.NullValue().Level(0, 0, i))
	}
	e.w = parquet.NewGenericWriter[any](w, parquet.NewSchema("item", root),
		parquet.WriteBufferSize(0), parquet.PageBufferSize(64<<10),
		// The oldest forms, which every reader knows.
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		// These would repeat two whole values, uncompressed, in each page's header.
		parquet.DataPageStatistics(false))
	return e, nil
}

// ordered keeps the columns' order, where a Group sorts them by name.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (o ordered) Fields() []parquet.Field { return slices.Clone(o.fields) }

func leaf(kind components.Kind) parquet.Node {
	switch kind {
	case components.Int:
		return parquet.Int(64)
	case components.Float:
		return parquet.Leaf(parquet.DoubleType)
	case components.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case components.Date:
		return parquet.Date()
	case components.Time:
		return parquet.Timestamp(parquet.Microsecond)
	case components.JSON:
		return parquet.JSON()
	}
	return parquet.String()
}

func (e *encoder) Encode(r components.Record) error {
	e.text = e.text[:0]
	for i, f := range r {
		if f.Value == nil {
			e.row[0][i] = parquet.NullValue().Level(0, 0, i)
		} else {
			e.row[0][i] = e.value(e.kinds[i], f).Level(0, 1, i)
		}
	}
	if _, err := e.w.WriteRows(e.row[:]); err != nil {
		return err
	}
	e.bytes += len(e.text) + 8*len(r)
	if e.bytes < groupBytes {
		return nil
	}
	e.bytes = 0
	return e.w.Flush()
}

func (e *encoder) value(kind components.Kind, f components.Field) parquet.Value {
	switch kind {
	case components.Int:
		return parquet.Int64Value(f.Value.(int64))
	case components.Float:
		if n, ok := f.Value.(int64); ok {
			return parquet.DoubleValue(float64(n))
		}
		return parquet.DoubleValue(f.Value.(float64))
	case components.Bool:
		return parquet.BooleanValue(f.Value.(bool))
	case components.Date:
		t := f.Value.(time.Time)
		_, zone := t.Zone()
		return parquet.Int32Value(int32((t.Unix() + int64(zone)) / 86400))
	case components.Time:
		return parquet.Int64Value(f.Value.(time.Time).UnixMicro())
	}
	if s, ok := f.Value.(string); ok && !utf8.ValidString(s) {
		f.Value = strings.ToValidUTF8(s, "\uFFFD")
	}
	start := len(e.text)
	e.text = persistence.AppendText(e.text, f)
	return parquet.ByteArrayValue(e.text[start:])
}

func (e *encoder) End() error { return e.w.Close() }
