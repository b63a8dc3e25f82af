package sqlite

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/store"
)

// maxAge is how many good runs in a row carry an item that they cannot judge.
// Without it, the store of a job that always ends at a limit would grow forever.
const maxAge = 100

// A group is the items of one site that went missing in the same run.
type group struct {
	site string
	age  int
}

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
	c.loadBarred()
	carried := itemWriter{db: c.db, run: -c.run.No}
	var it item
	for range c.db.query(`SELECT age, page, site, data FROM missing ORDER BY rowid`).into(&it.Age, &it.Page, &it.Site, &it.Data) {
		if c.isGone(it.Page, group{it.Site, it.Age}) {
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
	shut := map[string]bool{} // sites with a seed that a rule skipped
	err := c.db.eachEntry(ctx, nextLog, func(e *entry) bool {
		verdict := verdictOf(e)
		switch {
		case verdict == passed && e.Request.Depth == 0:
			shut[e.Site] = true
		case verdict == cutOff: // the seeds may not all have been read
			c.doubtful[""] = true
		case verdict == uncertain && (e.Request.Depth == 0 || e.Status != http.StatusNotFound && e.Status != http.StatusGone):
			c.doubtful[e.Site] = true // but a detail page that is missing leads nowhere
		}
		if args = append(args, e.Key, verdict, e.ToKey); len(args) == 3*256 {
			c.db.writeRows(insert, `(?,?,?)`, args)
			args = args[:0]
		}
		return true
	})
	c.db.writeRows(insert, `(?,?,?)`, args)
	c.db.script(`INSERT OR IGNORE INTO verdicts SELECT * FROM unsorted ORDER BY page, verdict; DROP TABLE unsorted`)
	if err == nil && len(shut) > 0 { // only those on which nothing was read are in doubt
		err = c.db.eachEntry(ctx, nextLog, func(e *entry) bool {
			if verdictOf(e) == read {
				delete(shut, e.Site)
			}
			return len(shut) > 0
		})
		maps.Copy(c.doubtful, shut)
	}
	return errors.Join(err, c.db.err)
}

func (c *comparison) loadBarred() {
	c.barred = map[group]bool{}
	var g group
	for range c.db.query(`SELECT DISTINCT site, age FROM missing
		WHERE (SELECT max(verdict) FROM verdicts WHERE page = missing.page) = ?`, int64(passed)).into(&g.site, &g.age) {
		c.barred[g] = true
	}
}

// isGone reports whether the run would have found an item of this page, had
// the site still had it.
func (c *comparison) isGone(page string, g group) bool {
	for hops := range maxHops {
		verdict := unmet
		c.db.query(`SELECT verdict, target FROM verdicts WHERE page = ? ORDER BY verdict DESC LIMIT 1`, page).first(&verdict, &page)
		switch verdict {
		case moved:
		case unmet:
			return !c.doubtful[g.site] && !c.doubtful[""] && !c.barred[g]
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
