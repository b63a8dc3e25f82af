package main

import (
	"maps"
	"slices"
	"time"
)

// holders works out which worker held each host at each entry, by the rules
// that the workers applied. A page counted only if its worker held its host.
type holders struct {
	lease   time.Duration
	now     time.Time
	hosts   map[string]*host
	waiting []*host // those with tasks and no holder, longest waiting first
	workers map[string]*worker
	alive   []*worker
}

type host struct {
	name   string
	holder *worker
	tasks  map[int64]bool // that have no outcome yet
}

type worker struct {
	expires time.Time // zero once its lease has lapsed
	number  int64     // of its last entry
	lapses  int
	left    bool
	sharing bool // it has claimed under this lease, and so is due a share
	hosts   map[string]*host
}

// accept returns the worker whose entry is to be applied, or nil if it is void.
func (h *holders) accept(e *entry) *worker {
	if e.at.After(h.now) {
		h.now = e.at
	}
	for _, w := range slices.Clone(h.alive) {
		if h.now.After(w.expires) {
			w.lapses++
			h.dismiss(w)
		}
	}
	w := h.workers[e.worker]
	if w == nil {
		w = &worker{hosts: map[string]*host{}}
		h.workers[e.worker] = w
	}
	if w.left {
		return nil
	}
	if w.expires.IsZero() {
		h.alive = append(h.alive, w)
	}
	w.expires = h.now.Add(h.lease)
	if e.number != 0 && e.number <= w.number {
		return nil // a copy, from a publish that was tried again
	}
	w.number = max(w.number, e.number)
	return w
}

func (h *holders) dismiss(w *worker) {
	h.release(w, slices.Sorted(maps.Keys(w.hosts)))
	w.expires, w.sharing = time.Time{}, false
	h.alive = slices.DeleteFunc(h.alive, func(other *worker) bool { return other == w })
}

func (h *holders) release(w *worker, names []string) {
	for _, name := range names {
		held := w.hosts[name]
		if held == nil {
			continue
		}
		delete(w.hosts, name)
		held.holder = nil
		if len(held.tasks) > 0 {
			h.waiting = append(h.waiting, held)
		} else {
			delete(h.hosts, name)
		}
	}
}

func (h *holders) claim(w *worker, n int) {
	w.sharing = true
	for range min(n, h.allowance(w)) {
		next := h.waiting[0]
		h.waiting = h.waiting[1:]
		next.holder, w.hosts[next.name] = w, next
	}
}

// allowance returns how many waiting hosts w may claim, so that each worker gets an even share.
func (h *holders) allowance(w *worker) int {
	hosts, sharers := len(h.waiting), 0
	for _, each := range h.alive {
		hosts += len(each.hosts)
		if each.sharing {
			sharers++
		}
	}
	least, most := hosts/sharers, (hosts+sharers-1)/sharers
	owed := 0
	for _, each := range h.alive {
		if each.sharing && each != w {
			owed += max(least-len(each.hosts), 0)
		}
	}
	held := len(w.hosts)
	return max(min(len(h.waiting), most-held, max(least-held, len(h.waiting)-owed)), 0)
}

func (h *holders) enqueue(name string, task int64) {
	queue := h.hosts[name]
	if queue == nil {
		queue = &host{name: name, tasks: map[int64]bool{}}
		h.hosts[name] = queue
		h.waiting = append(h.waiting, queue)
	}
	queue.tasks[task] = true
}

// dequeue reports whether the task had no outcome yet, and w held its host.
func (w *worker) dequeue(name string, task int64) bool {
	held := w.hosts[name]
	if held == nil || !held.tasks[task] {
		return false
	}
	delete(held.tasks, task)
	return true
}
