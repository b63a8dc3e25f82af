package committer

import "github.com/trawl/trawl/internal/engine/store"

// A detailOrder holds back the result of a detail page until those of the detail
// pages that were queued before it are committed, so that a listing's items keep
// its order.
type detailOrder struct {
	slots  []*detailSlot         // in the order of queueing
	byTask map[int64]*detailSlot // of the tasks that have not ended
}

type detailSlot struct {
	ended  bool
	result *store.Result // nil if it ended in a redirect that was not followed
}

func isDetail(task *store.Task) bool { return task.Request.Detail && task.Request.Depth > 0 }

// add gives a task the next slot, if it is a detail page's.
func (o *detailOrder) add(task *store.Task) {
	if isDetail(task) {
		slot := &detailSlot{}
		o.slots, o.byTask[task.ID] = append(o.slots, slot), slot
	}
}

// release takes results, and returns those that need not wait.
func (o *detailOrder) release(results []*store.Result) (due []*store.Result) {
	for _, r := range results {
		slot := o.byTask[r.Task.ID]
		if slot == nil || r.Outcome == store.Redirected {
			due = append(due, r)
			continue
		}
		slot.ended, slot.result = true, r
		delete(o.byTask, r.Task.ID)
	}
	for len(o.slots) > 0 && o.slots[0].ended {
		if r := o.slots[0].result; r != nil {
			due = append(due, r)
		}
		o.slots[0] = nil
		o.slots = o.slots[1:]
	}
	return due
}

// committed gives slots to a result's links. A redirect's target takes over the
// slot of the task that it came from.
func (o *detailOrder) committed(r store.Recorded) {
	slot := o.byTask[r.Result.Task.ID]
	delete(o.byTask, r.Result.Task.ID)
	switch {
	case slot == nil:
		for _, task := range r.Links.Queued {
			o.add(task)
		}
	case len(r.Links.Queued) == 0:
		slot.ended = true
	default:
		o.byTask[r.Links.Queued[0].ID] = slot
	}
}
