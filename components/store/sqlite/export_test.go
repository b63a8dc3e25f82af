package sqlite

// MergeAt makes an open store move its recent marks to table seen once it has n.
func (s *Store) MergeAt(n int) { s.engineMethods.(*backend).seen.limit = n }

// LimitPages makes an open store's disk seem full at n pages.
func (s *Store) LimitPages(n string) {
	s.engineMethods.(*backend).db.script(`PRAGMA max_page_count=` + n)
}
