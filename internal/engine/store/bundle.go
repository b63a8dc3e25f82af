package store

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// MaxBundle is the most tasks that a bundle holds.
	MaxBundle = 64
	// maxBundleBytes closes a bundle early, so that taking one task does not
	// load many large ones.
	maxBundleBytes = 64 << 10
)

// Bundles groups the tasks of one commit into bundles, which a store encodes
// and queues as one. The tasks of a bundle share a host, a priority and a depth,
// and are in the order of their IDs. A queue that orders a host's bundles by
// their first tasks therefore has all its tasks in order.
//
// The bundles are returned in the order of their first IDs. They are parts of
// tasks, which is sorted in place.
func Bundles(tasks []*Task) [][]*Task {
	slices.SortFunc(tasks, func(t, u *Task) int { return cmp.Or(compareGroup(t, u), cmp.Compare(t.ID, u.ID)) })
	var bundles [][]*Task
	for len(tasks) > 0 {
		n := firstBundleLen(tasks)
		bundles = append(bundles, tasks[:n])
		tasks = tasks[n:]
	}
	slices.SortFunc(bundles, func(a, b []*Task) int { return cmp.Compare(a[0].ID, b[0].ID) })
	return bundles
}

// compareGroup returns 0 for tasks that may share a bundle.
func compareGroup(t, u *Task) int {
	return cmp.Or(
		strings.Compare(t.Host, u.Host),
		cmp.Compare(t.Request.Priority, u.Request.Priority),
		cmp.Compare(t.Request.Depth, u.Request.Depth),
	)
}

func firstBundleLen(sorted []*Task) int {
	size := 0
	for i, t := range sorted {
		if i == MaxBundle || size >= maxBundleBytes || compareGroup(sorted[0], t) != 0 {
			return i
		}
		size += len(t.Request.Body) + len(t.Request.Payload)
	}
	return len(sorted)
}
