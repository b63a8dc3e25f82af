package store

import (
	"crypto/sha256"
	"math"
	"slices"

	"github.com/trawl/trawl/components"
)

// A Hash stands for a task's key, or an item's, in a seen set. Stored runs hold these.
type Hash [16]byte

// HashKey returns the Hash of a task's key.
func HashKey(key string) Hash { return hash('t', key) }

func hashItemKey(key string) Hash { return hash('i', key) }

func hash(namespace byte, key string) Hash {
	var buf [256]byte
	sum := sha256.Sum256(append(append(buf[:0], namespace), key...))
	return Hash(sum[:len(Hash{})])
}

// A Mark is what a run knows of a key; zero is nothing. Stored runs hold these bits.
type Mark uint8

const (
	markSeen       Mark = 1 << iota // a task was queued, or an item kept
	markSkipped                     // a task was only recorded
	markRedirected                  // its task was redirected, and a redirect may come back
	markGot                         // an incremental run kept its item, or read its detail page
	// MarkEarlier says that an earlier run did.
	MarkEarlier
)

// Marks is a store's seen set.
type Marks interface {
	Mark(Hash) Mark
	SetMark(Hash, Mark)
}

// A deduper applies the rules that all stores share: which tasks are new, and
// which items are duplicates.
type deduper struct {
	run   *SavedRun
	job   *Job
	marks Marks
}

// Admit decides what is kept of a batch, marks those keys as seen, numbers the
// tasks to be queued, and adds it all to the tally.
func (r *SavedRun) Admit(batch *Batch, job Job, marks Marks) *Receipt {
	d, tally := &deduper{run: r, job: &job, marks: marks}, r.Tally
	receipt := &Receipt{
		Seeds:   d.admitTasks(batch.Seeds, tally.Seeds),
		Results: make([]Recorded, 0, len(batch.Results)),
	}
	for _, fault := range batch.BadSeeds {
		result := badSeedResult(fault)
		if d.markTask(result.Task) {
			receipt.Results = append(receipt.Results, Recorded{Result: result})
		}
	}
	room := int64(math.MaxInt64)
	if d.job.MaxItems > 0 {
		room = d.job.MaxItems - tally.Items
	}
	for _, result := range batch.Results {
		recorded := d.admitResult(result, room)
		room -= int64(len(recorded.Items))
		receipt.Results = append(receipt.Results, recorded)
	}
	tally.Add(batch, receipt)
	return receipt
}

// Hashes returns, some more than once, every Hash whose mark [SavedRun.Admit] may
// ask for with this batch, so that a store can fetch them together.
func Hashes(batch *Batch, job Job) []Hash {
	var all []Hash
	if job.Incremental {
		all = job.incrementalHashes(batch)
	}
	for _, t := range batch.Seeds {
		all = append(all, HashKey(t.Key))
	}
	for _, fault := range batch.BadSeeds {
		all = append(all, HashKey(badSeedResult(fault).Task.Key))
	}
	for _, r := range batch.Results {
		if r.Outcome == Redirected {
			all = append(all, HashKey(r.Task.Key))
		}
		for _, t := range r.Next {
			all = append(all, HashKey(t.Key))
		}
		for _, item := range r.Items {
			for _, key := range item.Keys {
				all = append(all, hashItemKey(key))
			}
		}
	}
	return all
}

func badSeedResult(fault Fault) *Result {
	task := &Task{Key: ReasonBadSeed + " " + fault.URL, Request: components.Request{URL: fault.URL}}
	return &Result{Task: task, Outcome: Failed, Reason: ReasonBadSeed, Faults: []Fault{fault}}
}

// admitResult keeps at most room of the result's items.
func (d *deduper) admitResult(r *Result, room int64) Recorded {
	recorded := Recorded{Result: r}
	switch r.Outcome {
	case Redirected:
		h := HashKey(r.Task.Key)
		d.marks.SetMark(h, d.marks.Mark(h)|markRedirected)
	case Done:
		d.admitItems(&recorded, room)
		if d.job.Incremental {
			d.markKept(recorded)
		}
	}
	recorded.Links = d.admitTasks(r.Next, math.MinInt64)
	return recorded
}

// admitTasks sorts new tasks by what becomes of them. A seen one is counted
// only if its SeedNo is at least countFrom.
func (d *deduper) admitTasks(tasks []*Task, countFrom int64) Admitted {
	var admitted Admitted
	for i, t := range tasks {
		if d.job.Incremental {
			d.skipIfKnown(t)
		}
		isNew := d.markTask(t)
		switch {
		case isNew && t.Skip != "":
			admitted.Skipped = append(admitted.Skipped, t)
		case isNew:
			d.run.LastTask++
			t.ID = d.run.LastTask
			if admitted.Queued == nil {
				admitted.Queued = make([]*Task, 0, len(tasks)-i)
			}
			admitted.Queued = append(admitted.Queued, t)
		case t.SeedNo >= countFrom:
			admitted.Seen++
		}
	}
	return admitted
}

// markTask reports whether t is new, and if so, marks its key.
func (d *deduper) markTask(t *Task) bool {
	h := HashKey(t.Key)
	mark := d.marks.Mark(h)
	redirectedBack := t.Hops > 0 && mark&markRedirected != 0
	switch {
	case mark&markSeen != 0 && !redirectedBack:
		return false
	case t.Skip == "":
		d.marks.SetMark(h, mark&^markRedirected|markSeen)
	case mark&markSkipped != 0:
		return false
	default:
		d.marks.SetMark(h, mark|markSkipped)
	}
	return true
}

// admitItems keeps the result's items that are new, up to room of them. It
// copies them only if some are left out.
func (d *deduper) admitItems(r *Recorded, room int64) {
	all := r.Result.Items
	for i, item := range all {
		switch {
		case d.job.Incremental && slices.ContainsFunc(d.job.identities(item), d.gotEarlier):
			r.Known++
		case int64(len(r.Items)) >= room:
			r.OverLimit++
		case !d.markItem(item.Keys): // a duplicate
		case len(r.Items) == i:
			r.Items = all[: i+1 : i+1]
		default:
			r.Items = append(r.Items, item)
		}
	}
}

// markItem reports whether no kept item had any of the keys, and if so, marks them.
func (d *deduper) markItem(keys []string) bool {
	hashes := make([]Hash, 0, 4)
	for _, key := range keys {
		h := hashItemKey(key)
		if d.marks.Mark(h) != 0 {
			return false
		}
		hashes = append(hashes, h)
	}
	for _, h := range hashes {
		d.marks.SetMark(h, markSeen)
	}
	return true
}
