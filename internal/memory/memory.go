// Package memory shares a budget among the pages in flight. It allocates
// nothing: whoever is about to build something large reserves its size first.
//
// A page learns its needs a step at a time, so pages that each held a part of
// the budget could wait for one another for ever. A third of it is therefore
// shared, and one page at a time is exempt: it takes what it needs, which the
// limits on a page keep to about the rest of the default budget.
package memory

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultBudget is the size of a budget unless the user sets one.
const DefaultBudget = 512 << 20

// BodyCost returns what to reserve for a body: itself, its decoded text, and
// the copies of that which parsing makes.
func BodyCost(size int64) int64 { return 4 * size }

// maxStall is how long pages wait for an exempt page that shows no sign of
// life, before another is exempt too. It may be waiting for a lock of theirs.
const maxStall = time.Minute

// collectAfter is how much one page must give back to be worth a collection.
// The collector sets its next goal at twice what was live, and would otherwise
// let the next large page pile up on the garbage of this one.
const collectAfter = 128 << 20

// A Budget is the memory of one crawl. It is safe for concurrent use.
type Budget struct {
	garbage atomic.Bool // a collection is due

	mu      sync.Mutex
	free    int64 // of the shared part
	exempt  int   // accounts
	waiting []*waiter
	stall   *time.Timer // runs while any wait
}

type waiter struct {
	account *Account
	size    int64
	granted chan struct{}
}

// NewBudget returns a budget of this many bytes.
func NewBudget(size int64) *Budget { return &Budget{free: size / 3} }

// Waiting returns how many reservations wait for room.
func (b *Budget) Waiting() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}

// An Account is what one page holds of a budget. It is safe for concurrent
// use. A nil or closed Account grants everything at once.
type Account struct {
	budget *Budget // its lock guards the rest
	idle   func()

	held           int64
	exempt, closed bool
}

// Open returns an empty account. It calls idle before each wait.
func (b *Budget) Open(idle func()) *Account { return &Account{budget: b, idle: idle} }

type accountKey struct{}

// With returns a context whose reservations go to a.
func With(ctx context.Context, a *Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

// From returns the account that ctx carries, or nil.
func From(ctx context.Context) *Account {
	a, _ := ctx.Value(accountKey{}).(*Account)
	return a
}

// TryReserve adds size bytes to the account if that needs no wait.
func (a *Account) TryReserve(size int64) bool {
	if a == nil || size <= 0 {
		return true
	}
	a.budget.collect()
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.take(size)
}

// Reserve adds size bytes to the account, and waits for room if need be. It
// fails only if ctx ends first.
func (a *Account) Reserve(ctx context.Context, size int64) error {
	if a.TryReserve(size) {
		return nil
	}
	a.idle()
	b, w := a.budget, &waiter{a, size, make(chan struct{})}
	b.update(func() { b.waiting = append(b.waiting, w) })
	select {
	case <-w.granted:
		b.collect()
		return nil
	case <-ctx.Done():
		b.update(func() { b.waiting = slices.DeleteFunc(b.waiting, func(other *waiter) bool { return other == w }) })
		return context.Cause(ctx)
	}
}

// Held returns how many bytes the account has.
func (a *Account) Held() int64 {
	if a == nil {
		return 0
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.held
}

// Shrink gives back all but size bytes.
func (a *Account) Shrink(size int64) {
	if a != nil {
		a.budget.update(func() { a.shrink(size) })
	}
}

// Close gives back everything.
func (a *Account) Close() {
	if a == nil {
		return
	}
	a.budget.update(func() {
		a.shrink(0)
		a.closed = true
	})
}

func (a *Account) take(size int64) bool {
	b := a.budget
	switch {
	case a.closed:
		return true
	case a.exempt:
		b.noteProgress()
	case size <= b.free:
		b.free -= size
	case b.exempt == 0:
		a.setExempt()
	default:
		return false
	}
	a.held += size
	return true
}

func (a *Account) setExempt() {
	a.exempt = true
	a.budget.exempt++
	a.budget.free += a.held
	a.budget.noteProgress()
}

func (a *Account) shrink(size int64) {
	b := a.budget
	size = min(size, a.held)
	if a.held-size >= collectAfter {
		b.garbage.Store(true)
	}
	switch {
	case !a.exempt:
		b.free += a.held - size
	case size <= b.free:
		a.exempt = false
		b.exempt--
		b.free -= size
	default:
		b.noteProgress()
	}
	a.held = size
}

// update makes a change, and grants what then fits, oldest first.
func (b *Budget) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	b.waiting = slices.DeleteFunc(b.waiting, func(w *waiter) bool {
		if !w.account.take(w.size) {
			return false
		}
		close(w.granted)
		return true
	})
	switch {
	case len(b.waiting) > 0 && b.stall == nil:
		b.stall = time.AfterFunc(maxStall, func() { b.update(b.exemptOldest) })
	case len(b.waiting) == 0 && b.stall != nil:
		b.stall.Stop()
		b.stall = nil
	}
}

func (b *Budget) collect() {
	if b.garbage.Swap(false) {
		runtime.GC()
	}
}

func (b *Budget) exemptOldest() {
	if len(b.waiting) > 0 {
		b.waiting[0].account.setExempt()
	}
}

func (b *Budget) noteProgress() {
	if b.stall != nil {
		b.stall.Reset(maxStall)
	}
}
