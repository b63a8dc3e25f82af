package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/codec"
	"github.com/trawl/trawl/internal/store"
)

// Changes compares the run's items with the last good run's. It yields those
// that were added or changed and then those that were removed, each in the
// order of their keys. docs/store.md describes the records.
func (s *Store) Changes(ctx context.Context, key, ignore []string) iter.Seq2[components.Record, error] {
	return store.Sequence(func(yield func(components.Record) bool) error {
		if len(key) == 0 {
			return errors.New("changes need the fields that identify an item; name them with --key")
		}
		c := comparison{Store: s, layout: layout{key: key, ignore: ignore, byName: map[string]*column{}}, yield: yield}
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
	*Store
	layout
	yield func(components.Record) bool
	// doubtful holds the sites that may have pages which the run did not meet, and "" if any may.
	doubtful map[string]bool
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

// maxAge is how many good runs in a row carry an item that they cannot judge.
// Without it, the store of a job that always ends at a limit would grow forever.
const maxAge = 100

// judgeMissing reports the missing items that are surely gone, and carries the
// others over to the next run.
func (c *comparison) judgeMissing(ctx context.Context) error {
	c.db.write(`DELETE FROM items WHERE run = ?`, -c.run.No)
	if !c.db.query(`SELECT 1 FROM missing LIMIT 1`).first(new(int)) {
		return c.db.err
	}
	if err := c.loadVerdicts(ctx); err != nil {
		return err
	}
	carried := itemWriter{db: c.db, run: -c.run.No}
	var it item
	for range c.db.query(`SELECT age, page, site, data FROM missing ORDER BY rowid`).into(&it.Age, &it.Page, &it.Site, &it.Data) {
		if c.isGone(it.Page, it.Site) {
			if c.db.err != nil || ctx.Err() != nil || !c.yield(c.record("removed", c.read(it.Data), nil, nil)) {
				break
			}
		} else if it.Age++; it.Age <= maxAge {
			carried.add(it)
		}
	}
	carried.flush()
	return errors.Join(c.db.err, ctx.Err())
}

// What a run learned of a page. Where it has several outcomes, the highest counts.
const (
	unmet     = iota
	passed    // skipped by a rule
	cutOff    // skipped at a limit
	moved     // redirected to its target
	read      // done, or broken
	uncertain // it failed, or an item of it did
)

func verdictOf(e *entry) int64 {
	lostItem := func(f store.Fault) bool { return f.Stage != store.StageDownload }
	switch {
	case e.Outcome == store.Failed || slices.ContainsFunc(e.Faults, lostItem):
		return uncertain
	case e.Outcome == store.Moved:
		return moved
	case e.Outcome != store.Skipped:
		return read
	case strings.HasPrefix(e.Reason, store.ReasonLimit):
		return cutOff
	}
	return passed
}

func (c *comparison) loadVerdicts(ctx context.Context) error {
	c.doubtful = map[string]bool{"": c.run.Tally.Queued > 0}
	c.db.script(`CREATE TEMP TABLE unsorted (page TEXT, verdict INT, target TEXT)`)
	const insert = `INSERT OR FAIL INTO unsorted VALUES %s`
	var args []any
	err := c.db.eachEntry(ctx, nextLog, func(e *entry) bool {
		switch verdict := verdictOf(e); {
		case verdict == cutOff: // the seeds may not all have been read
			c.doubtful[""] = true
		case verdict == uncertain && (e.Request.Depth == 0 || e.Status != http.StatusNotFound && e.Status != http.StatusGone):
			c.doubtful[e.Site] = true // but a detail page that is missing leads nowhere
		}
		if args = append(args, e.Key, verdictOf(e), e.ToKey); len(args) == 3*256 {
			c.db.writeRows(insert, `(?,?,?)`, args)
			args = args[:0]
		}
		return true
	})
	c.db.writeRows(insert, `(?,?,?)`, args)
	c.db.script(`INSERT OR IGNORE INTO verdicts SELECT * FROM unsorted ORDER BY page, verdict; DROP TABLE unsorted`)
	return errors.Join(err, c.db.err)
}

// isGone reports whether the run would have found an item of this page, had
// the site still had it.
func (c *comparison) isGone(page, site string) bool {
	for hops := range maxHops {
		verdict := unmet
		c.db.query(`SELECT verdict, target FROM verdicts WHERE page = ? ORDER BY verdict DESC LIMIT 1`, page).first(&verdict, &page)
		switch verdict {
		case moved:
		case unmet:
			return !c.doubtful[site] && !c.doubtful[""]
		case passed:
			return hops > 0 // the page has moved out of the crawl
		default:
			return verdict == read
		}
	}
	return false
}

// maxHops bounds the following of redirects that may form a loop.
const maxHops = 32
