package sqlite

import (
	"context"
	"iter"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// SitePages returns how many of a site's pages were fetched in this run.
func (s *backend) SitePages(_ context.Context, site string) (int64, error) {
	var n int64
	s.db.query(`SELECT spent FROM sites WHERE name = ?`, site).first(&n)
	return n, s.db.err
}

// recountSites fills table sites from the log.
func (s *backend) recountSites(ctx context.Context) {
	s.db.write(`DELETE FROM sites`)
	s.db.fail(s.db.walk(ctx, nextLog, nil, 0, func(_ int64, r *wire.Reader) bool {
		s.addSitePages(store.ReadEntries(r))
		return true
	}))
}

// addSitePages adds the pages that were fetched, of one commit's entries, to table sites.
func (s *backend) addSitePages(entries iter.Seq[*store.Entry]) {
	bySite := map[string]int64{}
	for e := range entries {
		if e.Outcome.Fetched() {
			bySite[e.Task.Site]++
		}
	}
	var args []any
	for site, n := range bySite {
		args = append(args, site, n)
	}
	s.db.writeRows(`INSERT INTO sites VALUES %s ON CONFLICT DO UPDATE SET spent = spent + excluded.spent`, `(?,?)`, args)
}
