package postgres

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// sliceTime is how long a slice takes tasks before other hosts have their turn.
	sliceTime = 3 * time.Second
	// A slice holds about aheadTime's worth of tasks, up to maxAhead, so that it
	// need not wait for the server. It holds none behind a slow page.
	aheadTime = 4 * commitEvery
	maxAhead  = 32
	slowPage  = time.Second
	// widenAfter is how long a slice runs before its host is worth further lanes.
	widenAfter = 100 * time.Millisecond
)

// A slice is a River job at work. It runs one task at a time, and meanwhile has
// a request under way that commits the earlier ones and takes the next.
type slice struct {
	worker *worker
	args   sliceArgs
	began  time.Time
	lanes  int // that its host may have

	running *store.Task
	started time.Time // when that did
	ahead   []takenTask
	results []*store.Result // that no request has yet
	done    int
	took    time.Duration // by the tasks that are done

	pending  *request
	requests int
	// due says that the server should hear from the slice, even without a result.
	due bool
}

// Work implements [river.Worker]. It does not use River's context, which ends
// at the job's timeout. It returns nil only once the slice is out of its table,
// so a worker that River took for dead does no harm by ending a job late.
func (w *worker) Work(_ context.Context, job *river.Job[sliceArgs]) error {
	w.setRunning(job.ID, true)
	defer w.setRunning(job.ID, false)
	return (&slice{worker: w, args: job.Args, began: time.Now()}).run()
}

// NextRetry has a rescued slice worked again at once.
func (w *worker) NextRetry(*river.Job[sliceArgs]) time.Time { return time.Now() }

func (s *slice) run() error {
	tasks, results := make(chan takenTask), make(chan *store.Result)
	go s.worker.runTasks(tasks, results)
	defer close(tasks)
	// While a page takes long, the slice still looks whether its host needs more lanes.
	waited := time.NewTimer(slowPage)
	for {
		if s.worker.life.Err() != nil || s.isSlow() && len(s.ahead) > 0 {
			s.giveBack()
		}
		if s.running == nil && len(s.ahead) > 0 {
			tasks <- s.next()
			waited.Reset(s.patience())
		}
		select {
		case result := <-results:
			s.finish(result)
		case <-waited.C:
			s.due = true
			waited.Reset(slowPage)
		case err := <-s.ask():
			req := s.pending
			s.pending, s.ahead = nil, append(s.ahead, req.tasks...)
			switch {
			case err != nil && s.running != nil:
				<-results // the failure has ended its context
				return err
			case err != nil:
				return err
			case req.wait > 0:
				return river.JobSnooze(req.wait)
			case req.idle() && len(req.tasks) == 0:
				return nil
			}
		}
	}
}

// patience returns how long a page may run before the server hears from the slice.
func (s *slice) patience() time.Duration {
	if s.done == 0 {
		return widenAfter
	}
	return slowPage
}

func (s *slice) isSlow() bool { return s.running != nil && time.Since(s.started) >= slowPage }

// giveBack has the next request return the tasks that have not started.
func (s *slice) giveBack() {
	s.due = s.due || len(s.ahead) > 0
	s.ahead = nil
}

func (s *slice) next() takenTask {
	task := s.ahead[0]
	s.ahead = s.ahead[1:]
	s.running, s.started = task.Task, time.Now()
	s.lanes = s.worker.work.LimitOf(&task.Request).Slots
	return task
}

func (s *slice) finish(result *store.Result) {
	s.running = nil
	s.done++
	s.took += time.Since(s.started)
	if result != nil {
		s.results = append(s.results, result)
	}
}

// ask makes a request, if there is a reason and none is under way. It returns
// the channel of the one that is, or nil.
func (s *slice) ask() <-chan error {
	idle := s.running == nil
	if s.pending == nil && (idle || s.due || len(s.results) > 0) {
		s.pending = s.request()
		s.worker.requests.send(s.pending, s.slack())
	}
	if s.pending == nil {
		return nil
	}
	if idle {
		s.worker.requests.hurry(s.pending)
	}
	return s.pending.done
}

func (s *slice) request() *request {
	req := &request{slice: s.args, batch: store.Batch{Results: s.results}, first: s.requests == 0, want: s.wanted()}
	if s.running != nil {
		req.keep = append(column(s.ahead, func(t takenTask) int64 { return t.ID }), s.running.ID)
	}
	if time.Since(s.began) >= widenAfter {
		req.lanes = s.lanes
	}
	s.results, s.due = nil, false
	s.requests++
	return req
}

// pageTime returns how long a task has taken, on average. One must be done.
func (s *slice) pageTime() time.Duration { return max(s.took/time.Duration(s.done), time.Microsecond) }

// slack returns how long a request may wait, and still be answered before the tasks run out.
func (s *slice) slack() time.Duration {
	if s.done == 0 {
		return commitEvery / 2
	}
	return min(s.pageTime()*time.Duration(len(s.ahead)+1)/2, commitEvery)
}

// wanted returns how many more tasks to take.
func (s *slice) wanted() int {
	if s.worker.life.Err() != nil || time.Since(s.began) > sliceTime || s.isSlow() {
		return 0
	}
	if s.done == 0 {
		return max(1-len(s.ahead), 0)
	}
	var ahead int
	if each := s.pageTime(); each < slowPage {
		ahead = max(min(int(aheadTime/each), 8*s.done, maxAhead), 1)
	}
	if s.running == nil {
		ahead++
	}
	return max(ahead-len(s.ahead), 0)
}
