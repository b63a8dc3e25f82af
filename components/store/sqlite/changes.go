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
		c := comparison{backend: s, layout: layout{key: key, ignore: ignore, byName: map[string]*column{}}, yield: yield}
		s.db.begin()
		s.db.script(`CREATE TEMP TABLE IF NOT EXISTS versions (key TEXT, age INT, page TEXT, site TEXT, data BLOB);
			CREATE TEMP TABLE IF NOT EXISTS missing (age INT, page TEXT, site TEXT, data BLOB);
			CREATE TEMP TABLE IF NOT EXISTS verdicts (page TEXT, verdict INT, target TEXT, PRIMARY KEY (page, verdict)) WITHOUT ROWID;
			DELETE FROM versions; DELETE FROM missing; DELETE FROM verdicts`)
		if err := c.load(ctx); err != nil {
			return err
		}
		if c.match(ctx) {
			return c.judgeMissing(ctx)
		}
		return errors.Join(s.db.err, ctx.Err())
	})
}

// A comparison lets SQLite sort both runs' items by key, in temporary files,
// so that memory stays flat.
type comparison struct {
	*backend
	layout
	yield func(components.Record) bool
	// doubtful holds the sites that may have pages which the run did not meet, and "" if any may.
	doubtful map[string]bool
	// barred holds, by site, the age of the most recently read page that a rule
	// now skips. That page may have been the way to items of its age or older.
	barred map[string]int
}

// current is the age, in table versions, of this run's items.
const current = -1

func (c *comparison) load(ctx context.Context) error {
	runs := []int64{c.run.No}
	if c.last != nil {
		runs = append(runs, c.last.No, -c.last.No)
	}
	const insert = `INSERT OR FAIL INTO versions VALUES %s`
	var args []any
	for _, no := range runs {
		err := c.db.eachItem(ctx, no, 0, func(it item) bool {
			if it.isTrail() {
				return true
			}
			if no == c.run.No {
				it.Age = current
			}
			record := c.read(it.Data)
			c.note(record, it.Age)
			if args = append(args, c.identity(record), int64(it.Age), it.Page, it.Site, it.Data); len(args) == 5*256 {
				c.db.writeRows(insert, `(?,?,?,?,?)`, args)
				args = args[:0]
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	c.db.writeRows(insert, `(?,?,?,?,?)`, args)
	for _, name := range c.key {
		if col := c.byName[name]; c.run.Tally.Items > 0 && (col == nil || !col.inNew) {
			return fmt.Errorf("changes: no item has the key field %q; the fields are %s", name, strings.Join(c.names(), ", "))
		}
	}
	return c.db.err
}

func (c *comparison) read(data []byte) components.Record {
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

// match reports what was added or changed, and sets aside what is missing. It
// returns whether it reached the end.
func (c *comparison) match(ctx context.Context) bool {
	var key, groupKey string
	var v version
	var now, before *version
	// Of items that share a key the first counts, in an order that does not
	// depend on which page came first.
	for range c.db.query(`SELECT key, age, page, site, data FROM versions ORDER BY key, age, page, rowid`).into(&key, &v.age, &v.page, &v.site, &v.data) {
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
		return c.yield(c.record("added", nil, c.read(now.data), nil))
	case !bytes.Equal(before.data, now.data):
		old, record := c.read(before.data), c.read(now.data)
		if changed := c.differences(old, record, before.age > 0); len(changed) > 0 {
			return c.yield(c.record("changed", old, record, changed))
		}
	}
	return c.db.err == nil
}
