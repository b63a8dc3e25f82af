package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"iter"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/wire"
)

// A queue is a run's tasks. A row of table queue holds a bundle of them, with a
// bit for each that is done, and is deleted when all are. Table hosts is the
// line of hosts that have tasks; its column turn is a host's position, and
// not_before is unused.
//
// What is claimed or taken is known only in memory, so a crash undoes it.
type queue struct {
	db           *db
	claimed      map[string]bool
	lastPosition int64               // the last that was given to a host
	claimedUpTo  int64               // the position of the host claimed last
	open         map[int64]*bundle   // by ID
	taken        map[int64]takenTask // by task ID
}

// A bundle is a row of table queue with tasks that are taken but not yet done.
type bundle struct {
	id               int64
	all, taken, done uint64 // a bit for each task; taken includes done
}

// A takenTask says where in the queue a task is.
type takenTask struct {
	bundle *bundle
	bit    uint64
}

func newQueue(d *db) *queue {
	return &queue{db: d, claimed: map[string]bool{}, open: map[int64]*bundle{}, taken: map[int64]takenTask{}}
}

// resume forgets the hosts that had no tasks left but were never released.
func (q *queue) resume() {
	q.db.write(`DELETE FROM hosts WHERE NOT EXISTS (SELECT 1 FROM queue WHERE host = name)`)
	q.db.query(`SELECT coalesce(max(turn), 0) FROM hosts`).first(&q.lastPosition)
}

func (q *queue) add(tasks []*store.Task) {
	var bundles, hosts []any
	for _, tasks := range store.Bundles(tasks) {
		t := tasks[0]
		bundles = append(bundles, t.ID, t.Host, int64(t.Request.Priority), int64(t.Request.Depth), q.db.packBlob(store.EncodeTasks(tasks)))
		if !q.claimed[t.Host] {
			q.lastPosition++
			hosts = append(hosts, q.lastPosition, t.Host)
		}
	}
	// OR FAIL and OR IGNORE spare SQLite a journal for undoing the one statement.
	q.db.writeRows(`INSERT OR FAIL INTO queue VALUES %s`, `(?,?,?,?,0,?)`, bundles)
	q.db.writeRows(`INSERT OR IGNORE INTO hosts VALUES %s`, `(?,?,0)`, hosts)
}

// remove takes the results' own tasks out of the queue.
func (q *queue) remove(results []*store.Result) {
	changed := map[*bundle]bool{}
	for _, r := range results {
		task, ok := q.taken[r.Task.ID]
		if !ok {
			q.db.fail(fmt.Errorf("the outcome of task %d is known already, or it was never taken", r.Task.ID))
			return
		}
		delete(q.taken, r.Task.ID)
		task.bundle.done |= task.bit
		changed[task.bundle] = true
	}
	var finished []any
	for b := range changed {
		if b.done == b.taken {
			delete(q.open, b.id)
		}
		if b.done == b.all {
			finished = append(finished, b.id)
		} else {
			q.db.write(`UPDATE queue SET done = ? WHERE id = ?`, int64(b.done), b.id)
		}
	}
	q.db.writeRows(`DELETE FROM queue WHERE id IN (%s)`, `?`, finished)
}

// Claim returns up to n unclaimed hosts that have tasks, longest waiting first.
func (s *backend) Claim(_ context.Context, n int) ([]string, error) {
	q := s.queue
	if q.claimedUpTo == q.lastPosition || n <= 0 {
		return nil, s.db.err
	}
	var hosts []string
	var name string
	rows := s.db.query(`SELECT turn, name FROM hosts WHERE turn > ? ORDER BY turn`, q.claimedUpTo)
	for range rows.into(&q.claimedUpTo, &name) {
		q.claimed[name] = true
		hosts = append(hosts, name)
		if len(hosts) == n {
			break
		}
	}
	return hosts, s.db.err
}

// Release gives up hosts. It reaches the disk with the next commit.
func (s *backend) Release(_ context.Context, hosts []string) error {
	q := s.queue
	var names, again []any
	for _, host := range hosts {
		if q.claimed[host] {
			delete(q.claimed, host)
			q.lastPosition++
			names = append(names, host)
			again = append(again, q.lastPosition, host)
		}
	}
	s.db.writeRows(`DELETE FROM hosts WHERE name IN (%s)`, `?`, names)
	// Those that still have tasks go to the end of the line.
	s.db.writeRows(`INSERT OR FAIL INTO hosts SELECT * FROM (VALUES %s)
		WHERE EXISTS (SELECT 1 FROM queue WHERE host = column2)`, `(?,?,0)`, again)
	return s.db.err
}

// Take returns up to n of a claimed host's tasks that were not yet taken.
func (s *backend) Take(_ context.Context, host string, n int) ([]*store.Task, error) {
	tasks := s.queue.take(host, n)
	if s.hasCache {
		s.attachCached(tasks)
	}
	if s.db.err != nil {
		return nil, s.db.err
	}
	return tasks, nil
}

func (q *queue) take(host string, n int) (tasks []*store.Task) {
	var id, done int64
	var data sql.RawBytes
	rows := q.db.query(`SELECT id, done, data FROM queue WHERE host = ? ORDER BY priority DESC, depth, id`, host)
	for range rows.into(&id, &done, &data) {
		b := q.open[id]
		if b == nil {
			b = &bundle{id: id, taken: uint64(done), done: uint64(done)}
		} else if b.taken == b.all {
			continue
		}
		all, err := store.DecodeTasks(q.db.unpackBlob(data))
		q.db.fail(err)
		b.all = 1<<len(all) - 1
		for i, t := range all {
			if bit := uint64(1) << i; b.taken&bit == 0 && len(tasks) < n {
				b.taken |= bit
				q.open[id] = b
				q.taken[t.ID] = takenTask{bundle: b, bit: bit}
				tasks = append(tasks, t)
			}
		}
		if len(tasks) >= n {
			break
		}
	}
	return tasks
}

// Queued yields every task that has no outcome yet.
func (s *backend) Queued(ctx context.Context) iter.Seq2[*store.Task, error] {
	return s.db.queued(ctx)
}

func (d *db) queued(ctx context.Context) iter.Seq2[*store.Task, error] {
	return store.Sequence(func(yield func(*store.Task) bool) error {
		return d.walk(ctx, `SELECT id, data FROM queue WHERE id > ? ORDER BY id LIMIT 1`, nil, 0, func(id int64, r *wire.Reader) bool {
			var done int64
			d.query(`SELECT done FROM queue WHERE id = ?`, id).first(&done)
			for t := (store.Task{}); r.More(); done >>= 1 {
				store.ReadTask(r, &t)
				if r.Err() != nil || d.err != nil {
					break // walk reports it
				}
				if done&1 == 0 && !yield(new(t)) {
					return false
				}
			}
			return true
		})
	})
}
