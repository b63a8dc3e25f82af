package componenttest

import (
	"github.com/trawl/trawl/components"
)

type persisterCase[U any] struct {
	name string
	run  func(persisterTest[U])
}

// itemCases returns the cases that hold for any type of item.
func itemCases[U any]() []persisterCase[U] {
	return []persisterCase[U]{
		{"keeps the order over batches of any size", persisterTest[U].batches},
		{"takes a run with no items", persisterTest[U].empty},
		{"can be opened again", persisterTest[U].reopen},
		{"changes nothing without Commit", persisterTest[U].uncommitted},
		{"resumes with each item once", persisterTest[U].resume},
		{"does not double a run with two writers", persisterTest[U].twoWriters},
	}
}

func (t persisterTest[U]) batches() {
	r, next := t.open(t.newPersister()), 0
	for _, size := range []int{1, 0, 1, 2, 1200, 1, 7} {
		r.persist(t.items(next, next+size))
		next += size
	}
	r.commit()
	t.expect(t.items(0, next))
}

func (t persisterTest[U]) empty() {
	t.open(t.newPersister()).commit()
	t.expect(nil)
}

// reopen allows a second run either to replace the first or to follow it.
func (t persisterTest[U]) reopen() {
	p := t.newPersister()
	t.open(p).persist(t.items(0, 3)).commit()
	t.open(p).persist(t.items(3, 5)).commit()
	if len(t.written()) == 2 {
		t.expect(t.items(3, 5))
	} else {
		t.expect(t.items(0, 5))
	}
}

func (t persisterTest[U]) uncommitted() {
	if _, ok := components.Find[components.Committer](t.newPersister()); !ok {
		t.Skip("the persister has no Commit")
	}
	t.open(t.newPersister()).persist(t.items(0, 3)).commit()
	r := t.open(t.newPersister()).persist(t.items(3, 1000))
	t.expect(t.items(0, 3))
	r.close()
	t.expect(t.items(0, 3))
}

func (t persisterTest[U]) resume() {
	items := t.items(0, 10)
	var r *persisterRun[U]
	for _, stop := range []int{0, 3, 4, 10, 10} {
		if r != nil {
			r.close()
		}
		r = t.open(t.newPersister())
		held := r.held("first")
		if held < 0 || held > stop {
			t.Fatalf("Resume says that %d items are held, of at most %d", held, stop)
		}
		r.persist(items[held:stop])
	}
	r.commit()
	t.expect(items)
	if held := t.open(t.newPersister()).held("second"); held != 0 {
		t.Fatalf("Resume says that %d items of a new run are held", held)
	}
}

func (t persisterTest[U]) twoWriters() {
	items := t.items(0, 3)
	first, second := t.open(t.newPersister()), t.open(t.newPersister())
	first.held("run")
	second.held("run")
	first.persist(items).commit()
	if second.p.Persist(t.Context(), items) == nil {
		second.commit()
	}
	second.close()
	t.expect(items)
}
