package sqldb

import (
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

var keySeed = maphash.MakeSeed()

// keyOf appends to keys which of a row's cells hold its key, leaving out the null
// ones. The hash is the same for keys that a database may take to be equal.
func (b *batch) keyOf(columns []*column, cells components.Record, keys []int) (_ []int, hash uint64) {
	for _, key := range b.key {
		if i := slices.Index(columns, b.byField[key]); i >= 0 && cells[i].Value != nil {
			keys = append(keys, i)
			hash = 31*hash + maphash.String(keySeed, foldValue(b.param(cells[i])))
		}
	}
	if len(keys) == 0 && len(b.key) > 0 {
		crawl.Warn(b.ctx, fmt.Sprintf("table %q: items with no value for the key (%s) were appended", b.name, strings.Join(b.key, ", ")))
	}
	return keys, hash
}

// foldValue drops what a column's type or collation may ignore.
func foldValue(v any) string {
	text, isText := v.(string)
	if !isText {
		text = fmt.Sprint(v)
	}
	text = strings.TrimSpace(text)
	if !mayBeNumber(text) {
		return strings.ToLower(text)
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(n, 'g', -1, 64)
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return strings.TrimSuffix(t.UTC().Format(time.RFC3339), "T00:00:00Z")
	}
	return strings.ToLower(text)
}

// update writes rows over those that have their keys, and returns the ones that
// found none. Unlike ON CONFLICT, this needs no constraint on the table.
func (b *batch) update(rows []components.Record) (fresh []components.Record, err error) {
	if len(rows) == 1 {
		return b.updateOne(rows[0])
	}
	found, err := b.find(rows)
	if err != nil || !slices.Contains(found, true) {
		return rows, err
	}
	var old []components.Record
	for i, r := range rows {
		if found[i] {
			old = append(old, r)
		} else {
			fresh = append(fresh, r)
		}
	}
	all := make([]int, len(b.waiting))
	for i := range all {
		all[i] = i
	}
	with, args := b.with(old, all)
	_, err = b.exec(with+b.set(rowsCell)+" FROM trawl_rows"+b.where(rowsCell), args...)
	return fresh, err
}

// updateOne needs nothing but standard SQL.
func (b *batch) updateOne(r components.Record) (fresh []components.Record, err error) {
	var args []any
	param := func(cell int) string {
		args = append(args, b.param(r[cell]))
		return b.dialect.Placeholder(len(args))
	}
	query := b.set(param) + b.where(param)
	if changed, err := b.exec(query, args...); changed > 0 || err != nil {
		return nil, err
	}
	return []components.Record{r}, nil
}

// find reports, for each of rows, whether the table has its key.
func (b *batch) find(rows []components.Record) ([]bool, error) {
	with, args := b.with(rows, b.keys)
	result, err := b.query(with+"SELECT trawl_rows.n FROM trawl_rows, "+b.quoted+b.where(rowsCell), args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	found := make([]bool, len(rows))
	for result.Next() {
		var n int
		if err := result.Scan(&n); err != nil {
			return nil, err
		}
		found[n-1] = true
	}
	return found, result.Err()
}

// with returns a clause that makes a table, trawl_rows, of some cells of rows,
// numbered from 1 in n.
func (b *batch) with(rows []components.Record, cells []int) (clause string, args []any) {
	var names string
	for _, cell := range cells {
		names += "c" + strconv.Itoa(cell) + ", "
	}
	var query string
	if b.bulk {
		query, args = b.bulkRows(rows, cells)
	} else {
		query, args = b.values(rows, cells)
	}
	return "WITH trawl_rows (" + names + "n) AS (" + query + ") ", args
}

func (b *batch) bulkRows(rows []components.Record, cells []int) (query string, args []any) {
	names := make([]string, len(cells))
	values := make([]iter.Seq[components.Field], len(cells))
	for i, cell := range cells {
		names[i] = b.waiting[cell].quoted
		values[i] = func(yield func(components.Field) bool) {
			for _, r := range rows {
				if !yield(r[cell]) {
					return
				}
			}
		}
	}
	return b.dialect.Bulk.Select(b.ctx, b.quoted, names, values)
}

// values begins with a row of nulls, which match no key but give each parameter
// the type of its column.
func (b *batch) values(rows []components.Record, cells []int) (query string, args []any) {
	var q strings.Builder
	q.WriteString("VALUES (")
	for _, cell := range cells {
		q.WriteString("(SELECT " + b.waiting[cell].quoted + " FROM " + b.quoted + " WHERE 1 = 0), ")
	}
	q.WriteString("0)")
	args = make([]any, 0, len(rows)*len(cells))
	for i, r := range rows {
		q.WriteString(", (")
		for _, cell := range cells {
			args = append(args, b.param(r[cell]))
			q.WriteString(b.dialect.Placeholder(len(args)) + ", ")
		}
		q.WriteString(strconv.Itoa(i+1) + ")")
	}
	return q.String(), args
}

// rowsCell is an expression, not a bare column, so that SQLite converts it for a
// comparison as it would a parameter.
func rowsCell(cell int) string { return "COALESCE(trawl_rows.c" + strconv.Itoa(cell) + ", NULL)" }

// set begins an UPDATE, given the expression for each cell's value.
func (b *batch) set(value func(cell int) string) string {
	parts := make([]string, len(b.waiting))
	for i, c := range b.waiting {
		parts[i] = c.quoted + " = " + value(i)
	}
	return "UPDATE " + b.quoted + " SET " + strings.Join(parts, ", ")
}

// where returns the clause that matches a key.
func (b *batch) where(value func(cell int) string) string {
	var tests []string
	for _, key := range b.key {
		c := b.byField[key]
		if c == nil {
			continue
		}
		name, cell := b.quoted+"."+c.quoted, slices.Index(b.waiting, c)
		if !slices.Contains(b.keys, cell) {
			tests = append(tests, b.indexed(c, name)+" IS NULL")
			continue
		}
		tests = append(tests, name+" = "+value(cell))
		if c.prefixed {
			tests = append(tests, b.indexed(c, name)+" = "+b.indexed(c, value(cell)))
		}
	}
	return " WHERE " + strings.Join(tests, " AND ")
}
