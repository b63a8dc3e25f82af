package postgres

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/trawl/trawl/internal/engine/store"
)

// A slice is a few seconds of work on one host's queue, a page at a time, and
// is one River job. A host has a lane for each of its slots, with at most one
// slice in each, which is how workers share a site.

// maxLanes bounds the pages of one host that are in progress.
const maxLanes = 1024

// sliceArgs names a row of table slices.
type sliceArgs struct {
	ID   int64  `json:"id"`
	Host string `json:"host"`
	Lane int    `json:"lane"`
}

// Kind implements [river.JobArgs].
func (sliceArgs) Kind() string { return "trawl_slice" }

func (c *change) enqueue(tasks []*store.Task) {
	if len(tasks) == 0 {
		return
	}
	c.run.Ended, c.run.Good = time.Time{}, false // a late worker's new seeds reopen the run
	hosts := column(tasks, func(t *store.Task) string { return t.Host })
	c.exec(`INSERT INTO queue (id, priority, depth, hash, host, site, url, task)
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::uuid[], $5::text[], $6::text[], $7::text[], $8::bytea[])`,
		column(tasks, func(t *store.Task) int64 { return t.ID }),
		column(tasks, func(t *store.Task) int64 { return int64(t.Request.Priority) }),
		column(tasks, func(t *store.Task) int64 { return int64(t.Request.Depth) }),
		column(tasks, func(t *store.Task) [16]byte { return store.HashKey(t.Key) }),
		hosts,
		column(tasks, func(t *store.Task) string { return text(t.Site) }),
		column(tasks, func(t *store.Task) string { return text(t.Request.URL) }),
		column(tasks, encodeTask),
	)
	var firstLanes []sliceArgs
	listed := map[string]bool{}
	for _, host := range hosts {
		if !listed[host] {
			listed[host] = true
			firstLanes = append(firstLanes, sliceArgs{Host: host})
		}
	}
	c.fillLanes(firstLanes)
}

// addSlices adds a slice for each host and lane that a query gives, unless there is one.
func (c *change) addSlices(hostsAndLanes string, args ...any) {
	var s sliceArgs
	c.query(`INSERT INTO slices (host, lane) SELECT * FROM (`+hostsAndLanes+`) wanted (host, lane)
		WHERE NOT EXISTS (SELECT FROM slices WHERE host = wanted.host AND lane = wanted.lane)
		ON CONFLICT DO NOTHING RETURNING id, host, lane`, args...).into(func() error {
		c.newSlices = append(c.newSlices, s)
		return nil
	}, &s.ID, &s.Host, &s.Lane)
}

// fillLanes puts a slice in each of the lanes whose host has tasks waiting.
func (c *change) fillLanes(lanes []sliceArgs) {
	c.addSlices(`SELECT u.* FROM unnest($1::text[], $2::int[]) u (host, lane),
		LATERAL (SELECT FROM queue WHERE host = u.host AND slice IS NULL LIMIT 1) waiting`,
		column(lanes, func(s sliceArgs) string { return s.Host }), column(lanes, func(s sliceArgs) int { return s.Lane }))
}

// widen gives each host a further lane for each waiting task, up to a number of lanes in all.
func (c *change) widen(lanes map[string]int) {
	if len(lanes) == 0 {
		return
	}
	hosts := slices.Collect(maps.Keys(lanes))
	c.addSlices(`SELECT u.host, lane FROM unnest($1::text[], $2::int[]) u (host, n), LATERAL (
			SELECT lane FROM generate_series(1, u.n) lane WHERE lane NOT IN (SELECT s.lane FROM slices s WHERE s.host = u.host)
			LIMIT (SELECT count(*) FROM (SELECT FROM queue WHERE host = u.host AND slice IS NULL LIMIT u.n) waiting)
		) free`,
		hosts, column(hosts, func(host string) int { return min(lanes[host], maxLanes) - 1 }))
}

// insertJobs gives River the new slices. Every host gets its first lane worked
// before any gets a second, which would mostly wait out the host's delay.
func (b *backend) insertJobs(ctx context.Context, c *change) error {
	for chunk := range slices.Chunk(c.newSlices, 10_000) {
		jobs := column(chunk, func(s sliceArgs) river.InsertManyParams {
			return river.InsertManyParams{Args: s, InsertOpts: &river.InsertOpts{Priority: 1 + min(s.Lane, 1)}}
		})
		if _, err := b.inserter.InsertManyFastTx(ctx, c.tx, jobs); err != nil {
			return err
		}
	}
	return nil
}

func sliceIDs(all []sliceArgs) []int64 { return column(all, func(s sliceArgs) int64 { return s.ID }) }

// endSlices removes slices that have no tasks taken, and leaves no host with
// waiting tasks without one.
func (c *change) endSlices(ended []sliceArgs) {
	if len(ended) == 0 {
		return
	}
	c.exec(`DELETE FROM slices WHERE id = ANY ($1)`, sliceIDs(ended))
	firstLanes := column(ended, func(s sliceArgs) sliceArgs { return sliceArgs{Host: s.Host} })
	c.fillLanes(append(firstLanes, ended...))
}

// A queuedTask is a row of table queue.
type queuedTask struct {
	*store.Task
	deaths int
}

// peek returns, by host, lists that the next flush fills with up to n of its waiting tasks.
func (c *change) peek(n map[string]int) map[string][]queuedTask {
	found := map[string][]queuedTask{}
	hosts := slices.Collect(maps.Keys(n))
	var data, etag, lastModified, output []byte
	var deaths int
	c.query(`SELECT q.task, q.deaths, cache.etag, cache.last_modified, cache.output
		FROM unnest($1::text[], $2::int[]) u (host, n),
		LATERAL (SELECT * FROM queue WHERE host = u.host AND slice IS NULL ORDER BY priority DESC, depth, id LIMIT u.n) q
		LEFT JOIN cache ON $3::bigint > 1 AND cache.hash = q.hash AND cache.run < $3
		ORDER BY q.priority DESC, q.depth, q.id`,
		hosts, column(hosts, func(host string) int { return n[host] }), c.run.No,
	).into(func() error {
		task, err := decodeTask(data)
		if err != nil {
			return err
		}
		if etag != nil {
			task.Cached = &store.CachedPage{ETag: string(etag), LastModified: string(lastModified), Output: output}
		}
		found[task.Host] = append(found[task.Host], queuedTask{task, deaths})
		return nil
	}, &data, &deaths, &etag, &lastModified, &output)
	return found
}

// assign notes which slice has taken each task, by their IDs.
func (c *change) assign(sliceOf map[int64]int64) {
	if len(sliceOf) == 0 {
		return
	}
	tasks := slices.Collect(maps.Keys(sliceOf))
	c.exec(`UPDATE queue SET slice = u.slice FROM unnest($1::bigint[], $2::bigint[]) u (id, slice) WHERE queue.id = u.id`,
		tasks, column(tasks, func(id int64) int64 { return sliceOf[id] }))
}

// Claim returns hosts whose first lanes this store has not claimed. With Take
// and Release it works the queue without River, for a process that is alone.
func (b *backend) Claim(ctx context.Context, n int) ([]string, error) {
	claimed := slices.AppendSeq([]string{}, maps.Keys(b.claimed))
	found, err := query(ctx, b.db, pgx.RowToStructByPos[sliceArgs],
		`SELECT id, host, lane FROM slices WHERE lane = 0 AND host <> ALL ($1) ORDER BY id LIMIT $2`, claimed, n)
	for _, s := range found {
		b.claimed[s.Host] = s
	}
	return column(found, func(s sliceArgs) string { return s.Host }), err
}

// Take returns up to n of a claimed host's waiting tasks.
func (b *backend) Take(ctx context.Context, host string, n int) (tasks []*store.Task, err error) {
	_, err = b.change(ctx, func(ctx context.Context, c *change) error {
		found := c.peek(map[string]int{host: n})
		if err := c.flush(ctx); err != nil {
			return err
		}
		tasks = column(found[host], func(t queuedTask) *store.Task { return t.Task })
		sliceOf := map[int64]int64{}
		for _, t := range tasks {
			sliceOf[t.ID] = b.claimed[host].ID
		}
		c.assign(sliceOf)
		return nil
	})
	return tasks, err
}

// Release gives up claimed hosts.
func (b *backend) Release(ctx context.Context, hosts []string) error {
	ended := column(hosts, func(host string) sliceArgs { return b.claimed[host] })
	for _, host := range hosts {
		delete(b.claimed, host)
	}
	_, err := b.change(ctx, func(_ context.Context, c *change) error {
		c.endSlices(ended)
		return nil
	})
	return err
}

// Queued yields every task that has no outcome yet.
func (b *backend) Queued(ctx context.Context) iter.Seq2[*store.Task, error] {
	return b.db.queued(ctx)
}

// SitePages returns how many of a site's pages all the workers have fetched.
func (b *backend) SitePages(ctx context.Context, site string) (int64, error) {
	pages, err := query(ctx, b.db, pgx.RowTo[int64], `SELECT pages FROM sites WHERE site = $1`, text(site))
	if len(pages) == 0 {
		return 0, err
	}
	return pages[0], nil
}
