package sqldb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components/crawl"
)

// keyOf returns which of a row's cells hold its key, leaving out the null ones,
// and a text that is the same for keys that a database may take to be equal.
func (b *batch) keyOf(columns []*column, args []any) (keys []int, folded string) {
	for _, key := range b.Key {
		if i := slices.Index(columns, b.byField[key]); i >= 0 && args[i] != nil {
			keys, folded = append(keys, i), folded+foldValue(args[i])+"\x00"
		}
	}
	if keys == nil && len(b.Key) > 0 {
		crawl.Warn(b.ctx, fmt.Sprintf("table %q: items with no value for the key (%s) were appended", b.Table, strings.Join(b.Key, ", ")))
	}
	return keys, folded
}

// foldValue drops what a column's type or collation may ignore.
func foldValue(v any) string {
	text := strings.TrimSpace(fmt.Sprint(v))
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
func (b *batch) update(rows [][]any) (fresh [][]any, err error) {
	if len(rows) == 1 {
		return b.updateOne(rows[0])
	}
	found, err := b.find(rows)
	if err != nil {
		return nil, err
	}
	var old [][]any
	for i, r := range rows {
		if found[i] {
			old = append(old, r)
		} else {
			fresh = append(fresh, r)
		}
	}
	if old != nil {
		all := make([]int, len(b.waiting))
		for i := range all {
			all[i] = i
		}
		with, args := b.with(old, all)
		_, err = b.exec(with+b.set(rowsCell)+" FROM trawl_rows"+b.where(rowsCell), args...)
	}
	return fresh, err
}

// updateOne needs nothing but standard SQL.
func (b *batch) updateOne(r []any) (fresh [][]any, err error) {
	var args []any
	param := func(cell int) string {
		args = append(args, r[cell])
		return b.Placeholder(len(args))
	}
	query := b.set(param) + b.where(param)
	if changed, err := b.exec(query, args...); changed > 0 || err != nil {
		return nil, err
	}
	return [][]any{r}, nil
}

// find reports, for each of rows, whether the table has its key.
func (b *batch) find(rows [][]any) ([]bool, error) {
	with, args := b.with(rows, b.keys)
	result, err := b.tx.QueryContext(b.ctx, with+"SELECT trawl_rows.n FROM trawl_rows, "+b.quoted+b.where(rowsCell), args...)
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
		found[n] = true
	}
	return found, result.Err()
}

// with returns a clause that makes a table, trawl_rows, of some cells of rows,
// numbered in n. Its first row is nulls, which match no key but give each
// parameter the type of its column.
func (b *batch) with(rows [][]any, cells []int) (clause string, args []any) {
	var q strings.Builder
	q.WriteString("WITH trawl_rows (n")
	for _, cell := range cells {
		q.WriteString(", c" + strconv.Itoa(cell))
	}
	q.WriteString(") AS (VALUES (-1")
	for _, cell := range cells {
		q.WriteString(", (SELECT " + b.waiting[cell].quoted + " FROM " + b.quoted + " WHERE 1 = 0)")
	}
	for n, r := range rows {
		q.WriteString("), (" + strconv.Itoa(n))
		for _, cell := range cells {
			args = append(args, r[cell])
			q.WriteString(", " + b.Placeholder(len(args)))
		}
	}
	return q.String() + ")) ", args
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
	for _, key := range b.Key {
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
