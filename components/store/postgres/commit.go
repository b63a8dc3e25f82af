package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

// Commit records the batch, all or nothing.
func (b *backend) Commit(ctx context.Context, batch *store.Batch) (receipt *store.Receipt, err error) {
	saved, err := b.change(ctx, func(ctx context.Context, c *change) (err error) {
		receipt, err = c.commit(ctx, *batch)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.updateTally(saved)
	return receipt, nil
}

// commit records a batch, less the results whose tasks have left the queue.
// Another worker took those over, or an earlier try committed them. This is
// what keeps any item from being doubled.
func (c *change) commit(ctx context.Context, batch store.Batch) (*store.Receipt, error) {
	if batch.Empty() {
		return &store.Receipt{}, nil
	}
	ended := map[int64]bool{}
	var id int64
	ids := column(batch.Results, func(r *store.Result) int64 { return r.Task.ID })
	c.query(`DELETE FROM queue WHERE id = ANY ($1) RETURNING id`, ids).into(func() error {
		ended[id] = true
		return nil
	}, &id)
	seen := c.fetchMarks(store.Hashes(&batch, c.job))
	if err := c.flush(ctx); err != nil {
		return nil, err
	}
	batch.Results = slices.DeleteFunc(slices.Clone(batch.Results), func(r *store.Result) bool {
		counts := ended[r.Task.ID]
		delete(ended, r.Task.ID)
		return !counts
	})

	itemsBefore := c.run.Tally.Items
	receipt := c.run.Admit(&batch, c.job, seen)

	c.saveMarks(seen)
	c.enqueue(receipt.Queued())
	c.logOutcomes(receipt)
	c.logItems(receipt.Results, itemsBefore)
	c.saveCache(batch.Results)
	c.countSitePages(receipt.Results)
	return receipt, nil
}

// marks is the part of the seen set that one batch needs.
type marks struct{ stored, changed map[store.Hash]store.Mark }

func (m marks) Mark(h store.Hash) store.Mark {
	if mark, ok := m.changed[h]; ok {
		return mark
	}
	return m.stored[h]
}

func (m marks) SetMark(h store.Hash, mark store.Mark) { m.changed[h] = mark }

func uuid(h store.Hash) [16]byte { return h }

// fetchMarks returns marks that the next flush fills.
func (c *change) fetchMarks(hashes []store.Hash) marks {
	m := marks{map[store.Hash]store.Mark{}, map[store.Hash]store.Mark{}}
	var hash [16]byte
	var mark int16
	c.query(`SELECT hash, mark FROM seen WHERE hash = ANY ($1)`, column(hashes, uuid)).into(func() error {
		m.stored[hash] = store.Mark(mark)
		return nil
	}, &hash, &mark)
	return m
}

func (c *change) saveMarks(m marks) {
	var added, updated []store.Hash
	for hash := range m.changed {
		if m.stored[hash] == 0 {
			added = append(added, hash)
		} else {
			updated = append(updated, hash)
		}
	}
	markOf := func(h store.Hash) int16 { return int16(m.changed[h]) }
	if len(added) > 0 {
		c.exec(`INSERT INTO seen SELECT * FROM unnest($1::uuid[], $2::smallint[])`, column(added, uuid), column(added, markOf))
	}
	if len(updated) > 0 {
		c.exec(`UPDATE seen SET mark = u.mark FROM unnest($1::uuid[], $2::smallint[]) u (hash, mark) WHERE seen.hash = u.hash`,
			column(updated, uuid), column(updated, markOf))
	}
}

func encodeTask(t *store.Task) []byte { return store.EncodeTasks([]*store.Task{t}) }

func decodeTask(data []byte) (*store.Task, error) {
	tasks, err := store.DecodeTasks(data)
	if err != nil || len(tasks) != 1 {
		return nil, errDamaged
	}
	return tasks[0], nil
}

func (c *change) saveCache(results []*store.Result) {
	byKey := map[string]*store.Result{}
	for _, r := range results {
		if r.Cached != nil && c.run.Version != "" {
			byKey[r.Task.Key] = r
		}
	}
	if len(byKey) == 0 {
		return
	}
	rows := slices.Collect(maps.Values(byKey))
	c.exec(`INSERT INTO cache (run, hash, etag, last_modified, output) SELECT $1, * FROM unnest($2::uuid[], $3::bytea[], $4::bytea[], $5::bytea[])
		ON CONFLICT (hash) DO UPDATE SET run = excluded.run, etag = excluded.etag, last_modified = excluded.last_modified, output = excluded.output`,
		c.run.No,
		column(rows, func(r *store.Result) [16]byte { return store.HashKey(r.Task.Key) }),
		column(rows, func(r *store.Result) []byte { return []byte(r.Cached.ETag) }),
		column(rows, func(r *store.Result) []byte { return []byte(r.Cached.LastModified) }),
		column(rows, func(r *store.Result) []byte { return r.Cached.Output }),
	)
}

func (c *change) countSitePages(results []store.Recorded) {
	var sites []string
	for _, recorded := range results {
		if r := recorded.Result; r.Fetched() && c.run.CountSites {
			sites = append(sites, text(r.Task.Site))
		}
	}
	if len(sites) > 0 {
		c.exec(`INSERT INTO sites SELECT site, count(*) FROM unnest($1::text[]) site GROUP BY site
			ON CONFLICT (site) DO UPDATE SET pages = sites.pages + excluded.pages`, sites)
	}
}
