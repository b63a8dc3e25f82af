package store

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
)

// A Hash stands for a task's key, or an item's, in a seen set.
type Hash [16]byte

// HashKey returns the Hash of a task's key.
func HashKey(key string) Hash { return hash('t', key) }

func hash(namespace byte, key string) Hash {
	var buf [256]byte
	sum := sha256.Sum256(append(append(buf[:0], namespace), key...))
	return Hash(sum[:len(Hash{})])
}

// A Mark is what a run knows of a key; zero is nothing. Stored runs hold these bits.
type Mark uint8

const (
	markSeen    Mark = 1 << iota // a task was queued, or an item kept
	markSkipped                  // a task was only recorded
	markMoved                    // its task was redirected, and a redirect may come back
)

// Marks is a store's seen set.
type Marks interface {
	Mark(Hash) Mark
	SetMark(Hash, Mark)
}

// A Judge applies the rules that all stores share: which tasks are new, and
// which items are duplicates.
type Judge struct {
	Marks  Marks
	LastID int64 // of the task queued last
}

// Pages sets Task.Seen, Task.ID and Item.Duplicate, adds the pages to the
// tally, and returns the tasks to be queued.
func (j *Judge) Pages(pages []*Page, tally *Tally) []*Task {
	var queue []*Task
	for _, p := range pages {
		j.outcome(p)
		for _, t := range p.Next {
			if t.Seen = j.seen(t); !t.Seen && t.Skip == "" {
				j.LastID++
				t.ID = j.LastID
				queue = append(queue, t)
			}
		}
		tally.Add(p)
	}
	return queue
}

// Hashes returns, some more than once, every Hash whose mark a Judge may ask
// for in judging the pages, so that a store can fetch them together.
func Hashes(pages []*Page) []Hash {
	var all []Hash
	for _, p := range pages {
		if p.Outcome != Seeded && (p.Task.ID == 0 || p.Outcome == Moved) {
			all = append(all, HashKey(p.Task.Key))
		}
		for _, t := range p.Next {
			all = append(all, HashKey(t.Key))
		}
		for _, item := range p.Items {
			for _, key := range item.Keys {
				all = append(all, hash('i', key))
			}
		}
	}
	return all
}

func (j *Judge) outcome(p *Page) {
	switch {
	case p.Outcome == Seeded:
	case p.Task.ID == 0:
		p.Task.Seen = j.seen(p.Task)
	case p.Outcome == Moved:
		h := HashKey(p.Task.Key)
		j.Marks.SetMark(h, j.Marks.Mark(h)|markMoved)
	case p.Outcome == Done:
		for i := range p.Items {
			p.Items[i].Duplicate = j.duplicate(p.Items[i].Keys)
		}
	}
}

// seen reports whether t is to be dropped, and if not, marks its key.
func (j *Judge) seen(t *Task) bool {
	h := HashKey(t.Key)
	mark := j.Marks.Mark(h)
	returning := t.Hops > 0 && mark&markMoved != 0
	switch {
	case mark&markSeen != 0 && !returning:
		return true
	case t.Skip == "":
		j.Marks.SetMark(h, mark&^markMoved|markSeen)
	case mark&markSkipped != 0:
		return true
	default:
		j.Marks.SetMark(h, mark|markSkipped)
	}
	return false
}

// duplicate reports whether a kept item had any of the keys, and if not, marks them.
func (j *Judge) duplicate(keys []string) bool {
	hashes := make([]Hash, 0, 4)
	for _, key := range keys {
		h := hash('i', key)
		if j.Marks.Mark(h) != 0 {
			return true
		}
		hashes = append(hashes, h)
	}
	for _, h := range hashes {
		j.Marks.SetMark(h, markSeen)
	}
	return false
}

// MaxBundle is the most tasks that a bundle holds.
const MaxBundle = 64

// Bundles reorders the tasks of one commit and cuts them into bundles: runs
// that share a host, a priority and a depth, in the order of their IDs, which
// it returns in the order of their first IDs. A queue that keeps a host's
// bundles in the order of their first tasks has all its tasks in order.
func Bundles(tasks []*Task) [][]*Task {
	level := func(t, u *Task) int {
		return cmp.Or(strings.Compare(t.Host, u.Host),
			cmp.Compare(t.Request.Priority, u.Request.Priority), cmp.Compare(t.Request.Depth, u.Request.Depth))
	}
	slices.SortFunc(tasks, func(t, u *Task) int { return cmp.Or(level(t, u), cmp.Compare(t.ID, u.ID)) })

	const maxBytes = 64 << 10 // so that taking one task does not load many large ones
	var bundles [][]*Task
	for len(tasks) > 0 {
		n, size := 0, 0
		for ; n < min(len(tasks), MaxBundle) && size < maxBytes && level(tasks[0], tasks[n]) == 0; n++ {
			size += len(tasks[n].Request.Body) + len(tasks[n].Request.Payload)
		}
		bundles, tasks = append(bundles, tasks[:n]), tasks[n:]
	}
	slices.SortFunc(bundles, func(a, b []*Task) int { return cmp.Compare(a[0].ID, b[0].ID) })
	return bundles
}
