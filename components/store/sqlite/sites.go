package sqlite

import (
	"context"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// SitePages returns how many of a site's pages were fetched in this run.
func (s *backend) SitePages(_ context.Context, site string) (int64, error) {
	var n int64
	s.db.query(`SELECT spent FROM sites WHERE name = ?`, site).first(&n)
	return n, s.db.err
}

func (s *backend) countSitePages(results []store.Recorded) {
	if !s.run.CountSites {
		return
	}
	bySite := map[string]int64{}
	for _, recorded := range results {
		if r := recorded.Result; r.Fetched() {
			bySite[r.Task.Site]++
		}
	}
	s.addSitePages(bySite)
}

// recountSites fills table sites from the log.
func (s *backend) recountSites(ctx context.Context) {
	s.db.write(`DELETE FROM sites`)
	s.db.fail(s.db.walk(ctx, nextLog, nil, 0, func(_ int64, r *wire.Reader) bool {
		bySite := map[string]int64{}
		for e := range store.ReadEntries(r) {
			if e.Outcome.Fetched() {
				bySite[e.Task.Site]++
			}
		}
		s.addSitePages(bySite)
		return true
	}))
}

func (s *backend) addSitePages(bySite map[string]int64) {
	var args []any
	for site, n := range bySite {
		args = append(args, site, n)
	}
	s.db.writeRows(`INSERT INTO sites VALUES %s ON CONFLICT DO UPDATE SET spent = spent + excluded.spent`, `(?,?)`, args)
}
