package sqlite

import "github.com/trawl/trawl/internal/ledger"

// A Summary holds the totals of a store's runs.
type Summary struct {
	Run  Run  `json:"run"`            // the latest
	Last *Run `json:"last,omitempty"` // the last good one before it
}

type (
	Run       = ledger.Run
	Reason    = ledger.Reason
	FieldFill = ledger.FieldFill
	Item      = ledger.Item
	State     = ledger.State
)

const (
	Unfinished = ledger.Unfinished
	Good       = ledger.Good
	Rejected   = ledger.Rejected
)

// Summary returns the totals.
func (l *Ledger) Summary() Summary {
	s := Summary{Run: l.run.summary()}
	if l.last != nil {
		s.Last = new(l.last.summary())
	}
	return s
}

func (r *run) summary() Run { return ledger.Summarise(r.ID, r.Began, r.Ended, r.Good, r.Tally) }
