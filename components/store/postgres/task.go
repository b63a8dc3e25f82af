package postgres

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

// A task's deaths rise when a worker dies with it. At aloneDeaths it runs with
// no other such task beside it, and only a death during that counts further.
const (
	aloneDeaths = 2
	maxDeaths   = 4
	afterDeath  = `greatest(deaths, least(deaths + 1, 2))`
)

func (w *worker) timeUp() bool { return errors.Is(context.Cause(w.pages), scheduler.ErrTimeUp) }

// runTasks sends a result for each task, which is nil if the worker was stopped
// first. If a component ends the goroutine, another takes its place.
func (w *worker) runTasks(tasks <-chan takenTask, results chan<- *store.Result) {
	var running *store.Task
	defer func() {
		if running != nil {
			results <- w.unlessCutShort(running, store.ExitedResult(running))
			go w.runTasks(tasks, results)
		}
	}()
	for task := range tasks {
		running = task.Task
		result := w.runTask(task)
		running = nil
		results <- result
	}
}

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
	if late && result != nil {
		result.WindDown()
	}
	return w.unlessCutShort(task.Task, result)
}

// unlessCutShort returns a task's result, unless the task's context has ended.
func (w *worker) unlessCutShort(task *store.Task, result *store.Result) *store.Result {
	switch {
	case w.timeUp():
		return store.SkippedResult(task, crawl.SkipMaxTime)
	case w.pages.Err() != nil || w.failed.Load():
		return nil
	}
	return result
}

func (w *worker) runPipeline(task *store.Task) *store.Result {
	permit := w.newPermit()
	defer permit.Idle()
	account := w.work.Memory.Open(permit.Idle)
	defer account.Close()
	return w.pipeline.Run(memory.With(w.pages, account), task, permit)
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
	defer func() { w.fail(w.db.exec(w.life, count, task.ID, -1)) }()
	return w.runPipeline(task)
}
