package sqlite

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

// maxAge is how many good runs in a row carry an item that they cannot judge.
// Without it, the store of a job that always ends at a limit would grow forever.
const maxAge = 100

// leaveTrail notes the pages of a good run before its log goes, since any of
// them may have been the way to an item. Each is a carried item with no data,
// and like one it is carried on until a run can judge its page.
func (s *backend) leaveTrail(ctx context.Context, r *run) {
	trail := itemWriter{db: s.db, run: -r.No}
	s.db.query(`SELECT coalesce(max(upto), 0) FROM items WHERE run = ?`, trail.run).first(&trail.upto)
	s.db.fail(s.db.eachEntry(ctx, nextLog, func(e *entry) bool {
		if e.Outcome != store.Skipped && e.Outcome != store.Broken {
			trail.add(item{Logged: store.Logged{URL: e.Key, Site: e.Site}, Page: e.Key})
		}
		return true
	}))
	trail.flush()
}

func (it *item) isTrail() bool { return len(it.Data) == 0 }

// loadTrail adds to what is missing the earlier runs' pages that this one did not read.
func (c *comparison) loadTrail(ctx context.Context) error {
	insert := `INSERT INTO missing SELECT *, NULL FROM (VALUES %s)
		WHERE (SELECT max(verdict) FROM verdicts WHERE page = column2) IS NOT ` + strconv.Itoa(read)
	var args []any
	err := c.db.eachItem(ctx, -c.last.No, 0, func(it item) bool {
		if it.isTrail() {
			args = append(args, int64(it.Age), it.Page, it.Site)
		}
		if len(args) == 3*256 {
			c.db.writeRows(insert, `(?,?,?)`, args)
			args = args[:0]
		}
		return true
	})
	c.db.writeRows(insert, `(?,?,?)`, args)
	return err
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
	if err := c.loadTrail(ctx); err != nil {
		return err
	}
	c.loadBarred()
	carried := itemWriter{db: c.db, run: -c.run.No}
	var it item
	for range c.db.query(`SELECT age, page, site, data FROM missing ORDER BY rowid`).into(&it.Age, &it.Page, &it.Site, &it.Data) {
		if c.isGone(it) {
			if c.db.err != nil || ctx.Err() != nil || !it.isTrail() && !c.yield(c.record("removed", c.read(it.Data), nil, nil)) {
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
	case e.Outcome == store.Redirected:
		return moved
	case e.Outcome != store.Skipped:
		return read
	case e.Reason == crawl.SkipMaxPages, e.Reason == crawl.SkipMaxSitePages, e.Reason == crawl.SkipMaxTime:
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
	c.barred = map[string]int{}
	var site string
	var age int
	for range c.db.query(`SELECT site, min(age) FROM missing
		WHERE (SELECT max(verdict) FROM verdicts WHERE page = missing.page) = ? GROUP BY site`, int64(passed)).into(&site, &age) {
		c.barred[site] = age
	}
}

// isGone reports whether the run would have found the item, had the site still had it.
func (c *comparison) isGone(it item) bool {
	page := it.Page
	for hops := range maxHops {
		verdict := unmet
		c.db.query(`SELECT verdict, target FROM verdicts WHERE page = ? ORDER BY verdict DESC LIMIT 1`, page).first(&verdict, &page)
		switch verdict {
		case moved:
		case unmet:
			age, barred := c.barred[it.Site]
			return !c.doubtful[it.Site] && !c.doubtful[""] && (!barred || it.Age < age)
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
