package sqldb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/web/fault"
)

// chunkRows is how many rows are made at a time.
const chunkRows = 1000

var errNeedsChange = errors.New("the table needs a change")

// A rowSource calls each with a batch's rows, some at a time, until there is an error.
type rowSource func(each func([]components.Record) error) error

// write writes items as one transaction, and returns how many rows they made.
func (p *Persister[U]) write(ctx context.Context, items []U) (rows int, err error) {
	t, count := p.table, len(items)
	absent := func(item U) bool { return row.Absent(ctx, item) }
	if slices.ContainsFunc(items, absent) {
		items = slices.DeleteFunc(slices.Clone(items), absent)
	}
	// A table seldom changes, so a large batch is begun before all of it is looked at.
	if len(items) > chunkRows && len(t.byField) > 0 {
		if err := t.write(ctx, p.rowsAhead(items), count); !errors.Is(err, errNeedsChange) {
			return len(items), err
		}
	}
	all := p.rows(items)
	if err := t.fit(ctx, all); err != nil {
		return 0, err
	}
	if err := t.ensureExists(ctx, all); err != nil {
		return 0, err
	}
	return len(all), t.write(ctx, func(each func([]components.Record) error) error { return each(all) }, count)
}

func (p *Persister[U]) rows(items []U) []components.Record {
	rows := make([]components.Record, len(items))
	for i, item := range items {
		rows[i] = p.row(item)
	}
	return rows
}

// rowsAhead makes rows on another goroutine, while the database takes the earlier
// ones. It ends with errNeedsChange at a row that the table cannot take as it is.
func (p *Persister[U]) rowsAhead(items []U) rowSource {
	return func(each func([]components.Record) error) (err error) {
		made, stopped := make(chan []components.Record, 8), make(chan struct{})
		makeErr := fault.ErrExited
		go func() {
			defer close(made)
			makeErr = fault.Guard(func() error { return p.makeRows(items, made, stopped) })
		}()
		defer func() {
			close(stopped)
			for range made { // this waits for the goroutine
			}
			err = cmp.Or(err, makeErr)
		}()
		for rows := range made {
			if err := each(rows); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *Persister[U]) makeRows(items []U, made chan<- []components.Record, stopped <-chan struct{}) error {
	for chunk := range slices.Chunk(items, chunkRows) {
		rows := p.rows(chunk)
		if slices.ContainsFunc(rows, p.table.needsChange) {
			return errNeedsChange
		}
		select {
		case made <- rows:
		case <-stopped:
			return nil
		}
	}
	return nil
}
