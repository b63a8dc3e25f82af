package sqlite

// MergeAt makes an open store move its recent marks to the tree once it has n.
func (s *Store) MergeAt(n int) { s.sealed.(*backend).seen.limit = n }

// LimitPages makes an open store's disk seem full at n pages.
func (s *Store) LimitPages(n string) { s.sealed.(*backend).db.script(`PRAGMA max_page_count=` + n) }
