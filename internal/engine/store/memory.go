package store

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
)

// NewMemory returns a Store that holds one run in memory. Each Open starts
// anew, and it keeps neither items nor cached pages.
func NewMemory() Store { return &memory{} }

type memory struct {
	job       Job
	run       SavedRun
	marks     markMap
	hosts     map[string]*hostQueue // those that are claimed or have tasks
	waiting   []string              // those that are not claimed, longest waiting first
	taken     map[int64]*Task       // by ID, until their results are committed
	sitePages map[string]int64      // nil unless sites are counted
}

type markMap map[Hash]Mark

func (m markMap) Mark(h Hash) Mark          { return m[h] }
func (m markMap) SetMark(h Hash, mark Mark) { m[h] = mark }

func (m *memory) Open(_ context.Context, job Job) (*Run, error) {
	*m = memory{job: job, run: job.NewRun(nil), marks: markMap{}, hosts: map[string]*hostQueue{}, taken: map[int64]*Task{}}
	if job.CountSites {
		m.sitePages = map[string]int64{}
	}
	return m.run.Run(false, nil), nil
}

func (m *memory) Commit(_ context.Context, batch *Batch) (*Receipt, error) {
	receipt := m.run.Admit(batch, m.job, m.marks)
	for _, tasks := range Bundles(receipt.Queued()) {
		first := tasks[0]
		q := m.hosts[first.Host]
		if q == nil {
			q = &hostQueue{}
			m.hosts[first.Host] = q
			m.waiting = append(m.waiting, first.Host)
		}
		heap.Push(q, &bundle{priority: first.Request.Priority, depth: first.Request.Depth, id: first.ID, data: EncodeTasks(tasks)})
	}
	for _, recorded := range receipt.Results {
		r := recorded.Result
		delete(m.taken, r.Task.ID)
		if m.sitePages != nil && r.Fetched() {
			m.sitePages[r.Task.Site]++
		}
	}
	return receipt, nil
}

func (m *memory) Claim(_ context.Context, n int) ([]string, error) {
	n = min(n, len(m.waiting))
	hosts := m.waiting[:n:n]
	m.waiting = m.waiting[n:]
	for _, host := range hosts {
		m.hosts[host].claimed = true
	}
	return hosts, nil
}

func (m *memory) Take(_ context.Context, host string, n int) ([]*Task, error) {
	var tasks []*Task
	q := m.hosts[host]
	for q != nil && q.Len() > 0 && len(tasks) < n {
		b := q.bundles[0]
		if err := b.decode(); err != nil {
			return nil, err
		}
		for len(b.tasks) > 0 && len(tasks) < n {
			t := b.tasks[0]
			b.tasks[0] = nil
			b.tasks = b.tasks[1:]
			m.taken[t.ID] = t
			tasks = append(tasks, t)
		}
		if len(b.tasks) == 0 {
			heap.Pop(q)
		}
	}
	return tasks, nil
}

func (m *memory) Release(_ context.Context, hosts []string) error {
	for _, host := range hosts {
		switch q := m.hosts[host]; {
		case q == nil || !q.claimed:
		case q.Len() == 0:
			delete(m.hosts, host)
		default:
			q.claimed = false
			m.waiting = append(m.waiting, host)
		}
	}
	return nil
}

func (m *memory) Queued(context.Context) iter.Seq2[*Task, error] {
	return Sequence(func(yield func(*Task) bool) error {
		for _, t := range m.taken {
			if !yield(t) {
				return nil
			}
		}
		for _, q := range m.hosts {
			for _, stored := range q.bundles {
				b := *stored // decoded as a copy, so that the queue stays compact
				if err := b.decode(); err != nil {
					return err
				}
				for _, t := range b.tasks {
					if !yield(t) {
						return nil
					}
				}
			}
		}
		return nil
	})
}

func (m *memory) SitePages(_ context.Context, site string) (int64, error) {
	return m.sitePages[site], nil
}

func (m *memory) Items(context.Context, int64) iter.Seq2[Logged, error] {
	return Nothing[Logged]
}

func (m *memory) Finish(context.Context, bool) error { return nil }

func (m *memory) Close() error {
	*m = memory{}
	return nil
}

// A bundle stays encoded, at a tenth of the size, until a task is taken from it.
type bundle struct {
	priority, depth int
	id              int64
	data            []byte
	tasks           []*Task
}

func (b *bundle) decode() (err error) {
	if b.data != nil {
		b.tasks, err = DecodeTasks(b.data)
		b.data = nil
	}
	return err
}

// A hostQueue is a heap of one host's bundles.
type hostQueue struct {
	claimed bool
	bundles []*bundle
}

func (q *hostQueue) Len() int      { return len(q.bundles) }
func (q *hostQueue) Swap(i, j int) { q.bundles[i], q.bundles[j] = q.bundles[j], q.bundles[i] }
func (q *hostQueue) Push(b any)    { q.bundles = append(q.bundles, b.(*bundle)) }

func (q *hostQueue) Less(i, j int) bool {
	a, b := q.bundles[i], q.bundles[j]
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.depth, b.depth), cmp.Compare(a.id, b.id)) < 0
}

func (q *hostQueue) Pop() any {
	last := len(q.bundles) - 1
	b := q.bundles[last]
	q.bundles[last] = nil
	q.bundles = q.bundles[:last]
	return b
}
