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

// An item that the latest run lacks is reported as removed only if the run would
// have found it. Otherwise the item is carried over, for the next run to decide.

const (
	// maxAge is how many good runs in a row carry an item over. Without it, the
	// store of a job that always ends at a limit would grow forever.
	maxAge = 100
	// maxHops bounds the following of redirects that may form a loop.
	maxHops = 32
)

// recordPages keeps a marker for each page of a good run before its log is
// deleted, since any of them may have linked to an item's page. A marker is an
// item with no data, and is carried over by the same rules.
func (s *backend) recordPages(ctx context.Context, r *run) {
	markers := itemWriter{db: s.db, run: -r.No}
	s.db.query(`SELECT coalesce(max(upto), 0) FROM items WHERE run = ?`, markers.run).first(&markers.upto)
	err := s.db.eachEntry(ctx, nextLog, func(e *store.Entry) bool {
		if e.Outcome != store.Skipped && e.Outcome != store.Broken {
			markers.add(item{url: e.Task.Key, site: e.Task.Site, pageKey: e.Task.Key})
		}
		return true
	})
	s.db.fail(err)
	markers.flush()
}

func (it *item) isPageMarker() bool { return len(it.data) == 0 }

// reportRemoved yields the missing items that are surely gone, and carries the
// others over to the next run.
func (c *comparison) reportRemoved(ctx context.Context) error {
	c.db.write(`DELETE FROM items WHERE run = ?`, -c.run.No)
	if !c.db.query(`SELECT 1 FROM missing LIMIT 1`).first(new(int)) {
		return c.db.err
	}
	cover := coverage{db: c.db, allIncomplete: c.run.Tally.Queued > 0}
	if err := cover.loadVerdicts(ctx); err != nil {
		return err
	}
	if err := c.loadMissingPages(ctx); err != nil {
		return err
	}
	cover.loadSkippedAges()

	carried := itemWriter{db: c.db, run: -c.run.No}
	var it item
	rows := c.db.query(`SELECT age, page, site, data FROM missing ORDER BY rowid`)
	for range rows.into(&it.age, &it.pageKey, &it.site, &it.data) {
		if !cover.wouldHaveFound(it) {
			it.age++
			if it.age <= maxAge {
				carried.add(it)
			}
			continue
		}
		if c.db.err != nil || ctx.Err() != nil {
			break
		}
		if !it.isPageMarker() && !c.yield(c.layout.record("removed", c.decode(it.data), nil, nil)) {
			break
		}
	}
	carried.flush()
	return errors.Join(c.db.err, ctx.Err())
}

// loadMissingPages adds to table missing the earlier runs' pages that this one did not read.
func (c *comparison) loadMissingPages(ctx context.Context) error {
	missing := c.db.inserter(`INSERT INTO missing SELECT *, NULL FROM (VALUES %s)
		WHERE (SELECT max(verdict) FROM verdicts WHERE page = column2) IS NOT `+strconv.Itoa(pageRead), `(?,?,?)`)
	err := c.db.eachItem(ctx, -c.last.No, 0, func(it item) bool {
		if it.isPageMarker() {
			missing.add(int64(it.age), it.pageKey, it.site)
		}
		return true
	})
	missing.flush()
	return err
}

// The verdicts: what a run learned of a page. Of several, the highest counts.
const (
	pageNotMet = iota
	pageSkippedByRule
	pageSkippedAtLimit
	pageRedirected
	pageRead   // done, or broken
	pageFailed // or one of its items did
)

func verdictOf(e *store.Entry) int64 {
	lostItem := func(f store.Fault) bool { return f.Stage != store.StageDownload }
	switch {
	case e.Outcome == store.Failed || slices.ContainsFunc(e.Faults, lostItem):
		return pageFailed
	case e.Outcome == store.Redirected:
		return pageRedirected
	case e.Outcome != store.Skipped:
		return pageRead
	case e.Reason == crawl.SkipMaxPages, e.Reason == crawl.SkipMaxSitePages, e.Reason == crawl.SkipMaxTime:
		return pageSkippedAtLimit
	}
	return pageSkippedByRule
}

// A coverage knows which pages a run read, in table verdicts, and where it may
// have missed some.
type coverage struct {
	db            *db
	incomplete    map[string]bool // sites that may have pages which the run did not meet
	allIncomplete bool            // any site may
	// skippedAge holds, by site, the age of the most recently read page that a
	// rule now skips. That page may have led to items of its age or older.
	skippedAge map[string]int
}

// loadVerdicts reads the run's log.
func (c *coverage) loadVerdicts(ctx context.Context) error {
	c.incomplete = map[string]bool{}
	c.db.script(`CREATE TEMP TABLE unsorted (page TEXT, verdict INT, target TEXT)`)
	unsorted := c.db.inserter(`INSERT OR FAIL INTO unsorted VALUES %s`, `(?,?,?)`)
	seedSkipped := map[string]bool{} // by site
	err := c.db.eachEntry(ctx, nextLog, func(e *store.Entry) bool {
		verdict := verdictOf(e)
		isSeed := e.Task.Request.Depth == 0
		notFound := e.Status == http.StatusNotFound || e.Status == http.StatusGone
		switch {
		case verdict == pageSkippedByRule && isSeed:
			seedSkipped[e.Task.Site] = true
		case verdict == pageSkippedAtLimit:
			c.allIncomplete = true // the seeds may not all have been read
		case verdict == pageFailed && (isSeed || !notFound): // a missing detail page hides no others
			c.incomplete[e.Task.Site] = true
		}
		unsorted.add(e.Task.Key, verdict, e.ToKey)
		return true
	})
	unsorted.flush()
	c.db.script(`INSERT OR IGNORE INTO verdicts SELECT * FROM unsorted ORDER BY page, verdict; DROP TABLE unsorted`)
	if err == nil && len(seedSkipped) > 0 {
		// A skipped seed leaves its site incomplete only if nothing was read there.
		err = c.db.eachEntry(ctx, nextLog, func(e *store.Entry) bool {
			if verdictOf(e) == pageRead {
				delete(seedSkipped, e.Task.Site)
			}
			return len(seedSkipped) > 0
		})
		maps.Copy(c.incomplete, seedSkipped)
	}
	if c.incomplete[""] { // a bad seed has no site, and may have been meant for any
		c.allIncomplete = true
	}
	return errors.Join(err, c.db.err)
}

// loadSkippedAges reads table missing, which must hold the missing pages too.
func (c *coverage) loadSkippedAges() {
	c.skippedAge = map[string]int{}
	var site string
	var age int
	rows := c.db.query(`SELECT site, min(age) FROM missing
		WHERE (SELECT max(verdict) FROM verdicts WHERE page = missing.page) = ? GROUP BY site`, int64(pageSkippedByRule))
	for range rows.into(&site, &age) {
		c.skippedAge[site] = age
	}
}

// wouldHaveFound reports whether the run would have found the item, had the site still had it.
func (c *coverage) wouldHaveFound(it item) bool {
	page := it.pageKey
	for hops := range maxHops {
		verdict := pageNotMet
		var target string
		c.db.query(`SELECT verdict, target FROM verdicts WHERE page = ? ORDER BY verdict DESC LIMIT 1`, page).first(&verdict, &target)
		switch verdict {
		case pageRedirected:
			page = target
		case pageNotMet:
			age, anySkipped := c.skippedAge[it.site]
			behindSkipped := anySkipped && it.age >= age
			return !c.allIncomplete && !c.incomplete[it.site] && !behindSkipped
		case pageSkippedByRule:
			return hops > 0 // the page has moved out of the crawl
		default:
			return verdict == pageRead
		}
	}
	return false
}
