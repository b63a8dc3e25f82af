package sqlite

import (
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Summary holds the totals of a store's runs.
type Summary struct {
	Run  ledger.Run  `json:"run"`            // the latest
	Last *ledger.Run `json:"last,omitempty"` // the last good one before it
}

// Summary returns the totals.
func (l *Ledger) Summary() Summary {
	s := Summary{Run: l.run.summary()}
	if l.last != nil {
		s.Last = new(l.last.summary())
	}
	return s
}

func (r *run) summary() ledger.Run { return store.Summarise(r.ID, r.Began, r.Ended, r.Good, r.Tally) }
