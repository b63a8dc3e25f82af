package store

import (
	"cmp"
	"slices"
	"strings"
)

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
