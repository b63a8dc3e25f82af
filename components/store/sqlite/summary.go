package sqlite

import (
	"github.com/trawl/trawl/components/store/ledger"
)

// A Summary holds the totals of a store's runs.
type Summary struct {
	Run  ledger.Run  `json:"run"`            // the latest
	Last *ledger.Run `json:"last,omitempty"` // the last good one before it
}

// Summary returns the totals.
func (l *Ledger) Summary() Summary {
	s := Summary{Run: l.run.Summary()}
	if l.last != nil {
		s.Last = new(l.last.Summary())
	}
	return s
}
