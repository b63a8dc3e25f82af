package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
)

// Changes compares the run's items with the last good run's. It yields those
// that were added or changed and then those that were removed, each in the
// order of their keys. docs/store.md describes the records.
func (s *backend) Changes(ctx context.Context, key, ignore []string) iter.Seq2[components.Record, error] {
	return store.Sequence(func(yield func(components.Record) bool) error {
		if len(key) == 0 {
			return errors.New("changes need the fields that identify an item; name them in Options.Key")
		}
		c := comparison{
			db: s.db, run: s.run, last: s.last, yield: yield,
			layout: layout{key: key, ignore: ignore, byName: map[string]*column{}},
		}
		s.db.begin()
		s.db.script(`CREATE TEMP TABLE IF NOT EXISTS versions (key TEXT, age INT, page TEXT, site TEXT, data BLOB);
			CREATE TEMP TABLE IF NOT EXISTS missing (age INT, page TEXT, site TEXT, data BLOB);
			CREATE TEMP TABLE IF NOT EXISTS verdicts (page TEXT, verdict INT, target TEXT, PRIMARY KEY (page, verdict)) WITHOUT ROWID;
			DELETE FROM versions; DELETE FROM missing; DELETE FROM verdicts`)
		if err := c.load(ctx); err != nil {
			return err
		}
		if c.match(ctx) {
			return c.reportRemoved(ctx)
		}
		return errors.Join(s.db.err, ctx.Err())
	})
}

// A comparison lets SQLite sort both runs' items by key, in temporary files,
// so that memory stays flat.
type comparison struct {
	db        *db
	run, last *run // last may be nil
	layout    layout
	yield     func(components.Record) bool
}

// current is the age, in table versions, of this run's items.
const current = -1

// load fills table versions with the items of both runs.
func (c *comparison) load(ctx context.Context) error {
	runs := []int64{c.run.No}
	if c.last != nil {
		runs = append(runs, c.last.No, -c.last.No)
	}
	versions := c.db.inserter(`INSERT OR FAIL INTO versions VALUES %s`, `(?,?,?,?,?)`)
	for _, no := range runs {
		err := c.db.eachItem(ctx, no, 0, func(it item) bool {
			if it.isPageMarker() {
				return true
			}
			if no == c.run.No {
				it.age = current
			}
			record := c.decode(it.data)
			c.layout.addFields(record, it.age)
			versions.add(c.layout.identity(record), int64(it.age), it.pageKey, it.site, it.data)
			return true
		})
		if err != nil {
			return err
		}
	}
	versions.flush()
	for _, name := range c.layout.key {
		if col := c.layout.byName[name]; c.run.Tally.Items > 0 && (col == nil || !col.inNew) {
			return fmt.Errorf("changes: no item has the key field %q; the fields are %s", name, strings.Join(c.layout.names(), ", "))
		}
	}
	return c.db.err
}

func (c *comparison) decode(data []byte) components.Record {
	record, err := codec.Record(data)
	c.db.fail(err)
	return record
}

// A version is an item as one of the runs has it.
type version struct {
	age  int64
	page string
	site string
	data []byte
}

// match reports what was added or changed, and puts what this run lacks in table
// missing. It returns whether it reached the end.
func (c *comparison) match(ctx context.Context) bool {
	var key, groupKey string
	var v version
	var now, before *version
	// Of items that share a key the first counts, in an order that does not
	// depend on which page came first.
	rows := c.db.query(`SELECT key, age, page, site, data FROM versions ORDER BY key, age, page, rowid`)
	for range rows.into(&key, &v.age, &v.page, &v.site, &v.data) {
		if key != groupKey {
			if ctx.Err() != nil || !c.compare(before, now) {
				return false
			}
			groupKey, now, before = key, nil, nil
		}
		if v.age == current && now == nil {
			now = new(v)
		} else if v.age != current && before == nil {
			before = new(v)
		}
	}
	return c.db.err == nil && c.compare(before, now)
}

func (c *comparison) compare(before, now *version) bool {
	switch {
	case now == nil && before != nil:
		c.db.write(`INSERT INTO missing VALUES (?, ?, ?, ?)`, before.age, before.page, before.site, before.data)
	case now == nil:
	case before == nil:
		return c.yield(c.layout.record("added", nil, c.decode(now.data), nil))
	case !bytes.Equal(before.data, now.data):
		old, record := c.decode(before.data), c.decode(now.data)
		if changed := c.layout.differences(old, record, before.age > 0); len(changed) > 0 {
			return c.yield(c.layout.record("changed", old, record, changed))
		}
	}
	return c.db.err == nil
}
