package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

const (
	// sliceTime is how long a slice goes on before other hosts have their turn.
	sliceTime = 3 * time.Second
	// A slice takes about batchTime's worth of tasks at once, up to maxBatch, and
	// commits their results together.
	batchTime = 200 * time.Millisecond
	maxBatch  = 64
	// widenAfter is how long a slice runs before its host is worth further lanes.
	widenAfter = 100 * time.Millisecond
)

// A task's deaths rise when a worker dies with it. At aloneDeaths it runs with
// no other such task beside it, and only a death during that counts further.
const (
	aloneDeaths = 2
	maxDeaths   = 4
	afterDeath  = `greatest(deaths, least(deaths + 1, 2))`
)

// Work implements [river.Worker]. It does not use River's context, which ends
// at the job's timeout. It returns nil only once the slice is out of its table,
// so a worker that River took for dead does no harm by ending a job late.
func (w *worker) Work(_ context.Context, job *river.Job[sliceArgs]) error {
	w.setRunning(job.ID, true)
	defer w.setRunning(job.ID, false)
	began := time.Now()
	req := &request{slice: job.Args, want: 1, first: true}
	for {
		if w.life.Err() != nil || time.Since(began) > sliceTime {
			req.want = 0
		}
		if err := w.submit(req); err != nil {
			return err
		}
		switch {
		case req.wait > 0:
			return river.JobSnooze(req.wait)
		case len(req.tasks) == 0:
			return nil
		}
		last := req.tasks[len(req.tasks)-1]
		start := time.Now()
		req = &request{slice: job.Args, batch: store.Batch{Results: w.runTasks(req.tasks)}}
		req.want = batchSize(len(req.batch.Results), time.Since(start))
		if time.Since(began) > widenAfter {
			req.lanes = w.work.LimitOf(&last.Request).Slots
		}
	}
}

// NextRetry has a rescued slice worked again at once.
func (w *worker) NextRetry(*river.Job[sliceArgs]) time.Time { return time.Now() }

// batchSize returns how many tasks to take, after some have taken a time.
func batchSize(done int, took time.Duration) int {
	fit := int(time.Duration(done) * batchTime / max(took, time.Microsecond))
	return max(min(fit, 4*done, maxBatch), 1)
}

// runTasks returns the results of the first tasks. It leaves the rest if those
// were slow, or the worker is stopped.
func (w *worker) runTasks(tasks []takenTask) (results []*store.Result) {
	start := time.Now()
	for _, task := range tasks {
		result := w.runTask(task)
		if result == nil {
			break
		}
		results = append(results, result)
		if time.Since(start) > 2*batchTime || w.life.Err() != nil {
			break
		}
	}
	return results
}

func (w *worker) timeUp() bool { return errors.Is(context.Cause(w.pages), scheduler.ErrTimeUp) }

// runTask returns nil if the worker is stopped before the task has its result.
func (w *worker) runTask(task takenTask) (result *store.Result) {
	late := w.work.Finished.Load()
	switch {
	case task.skip != "":
		return store.SkippedResult(task.Task, task.skip)
	case late && len(task.Request.Payload) == 0:
		return store.SkippedResult(task.Task, crawl.SkipFinished)
	case task.deaths >= maxDeaths:
		return store.FailedResult(task.Task, crawl.FailKillsJob, errors.New("workers die whenever they work on this page"))
	case !w.seeds.await(task.SeedNo):
	case task.deaths >= aloneDeaths:
		result = w.runAlone(task.Task)
	default:
		result = w.runPipeline(task.Task)
	}
	switch {
	case w.timeUp(): // what a task gives once its context has ended may be cut short
		return store.SkippedResult(task.Task, crawl.SkipMaxTime)
	case w.pages.Err() != nil || w.failed.Load():
		return nil
	case late && result != nil:
		result.WindDown()
	}
	return result
}

// runPipeline gives the task a goroutine, which a component may end.
func (w *worker) runPipeline(task *store.Task) *store.Result {
	var result *store.Result
	done := make(chan struct{})
	go func() {
		defer close(done)
		permit := w.newPermit()
		defer permit.Idle()
		account := w.work.Memory.Open(permit.Idle)
		defer account.Close()
		result = w.pipeline.Run(memory.With(w.pages, account), task, permit)
	}()
	<-done
	if result == nil {
		return store.ExitedResult(task)
	}
	return result
}

// runAlone counts a death against the task beforehand, and takes it back if the worker lives.
func (w *worker) runAlone(task *store.Task) *store.Result {
	select {
	case w.alone <- struct{}{}:
		defer func() { <-w.alone }()
	case <-w.pages.Done():
		return nil
	}
	const count = `UPDATE queue SET deaths = deaths + $2 WHERE id = $1`
	w.fail(w.db.exec(w.life, count, task.ID, 1))
	result := w.runPipeline(task)
	w.fail(w.db.exec(w.life, count, task.ID, -1))
	return result
}
