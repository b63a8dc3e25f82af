package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/internal/engine/committer"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
)

// A worker is this process's part in a run. River runs its slices, each on a
// goroutine. One more goroutine commits their results, one asks the limiter, two
// handle the seeds, and one tells River that the slices are alive.
type worker struct {
	river.WorkerDefaults[sliceArgs]
	backend *backend
	db      *db
	work    *driver.Work
	limits  pageLimits

	life  context.Context // ends when the worker stops, with the cause
	stop  context.CancelCauseFunc
	pages context.Context // of the pages in progress

	pipeline  *pipeline.Pipeline
	scheduler *scheduler.Scheduler // only for its permits
	limiter   *limiter
	seeds     *seedFeed
	known     committer.SeenCache
	alone     chan struct{} // held by the one page in progress that workers have died with

	requests *requestQueue
	receipts chan *store.Receipt
	latest   atomic.Pointer[run]
	failed   atomic.Bool // set before pages ends, since a result may be the failure's

	mu      sync.Mutex
	jobs    map[int64]bool    // River's that are running here
	servers map[string]string // by host
}

// Drive implements [driver.Driver].
func (b *backend) Drive(ctx context.Context, work *driver.Work) error {
	opts := work.Options
	joined, err := b.agree(ctx, opts)
	if err != nil {
		return err
	}
	w := &worker{
		backend: b, db: b.db, work: work, limiter: newLimiter(b.session), jobs: map[int64]bool{}, servers: map[string]string{},
		limits: limitsOf(work),
		known:  committer.SeenCache{MaxBytes: 1 << 20},
		alone:  make(chan struct{}, 1), requests: newRequestQueue(), receipts: make(chan *store.Receipt, 4),
	}
	w.life, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	pages, endPages := w.pageContext(ctx)
	w.pages = pages
	w.pipeline = &pipeline.Pipeline{
		Inspector: work.Inspector,
		Config:    work.Pipeline, Robots: &pipeline.RobotsCache{Through: w.shareRobots}, Crawl: work.Crawl,
		NewPermit: w.newPermit, Known: w.known.Has,
		EarlierSeeds: joined.Changes << 32, // a live source is this worker's own, and so are its seeds' numbers
	}
	w.scheduler = scheduler.New(w.pages, scheduler.Config{
		Workers: opts.Concurrency, LimitOf: work.LimitOf, ServerOf: w.pipeline.ServerOf, Batched: true,
	}, work.Hosts)
	defer w.pipeline.Advise()
	defer w.scheduler.Close()
	defer endPages()
	w.seeds = &seedFeed{worker: w}
	w.latest.Store(joined)

	go func() {
		w.fail(w.run())
		close(w.receipts)
	}()
	return w.deliver(ctx)
}

// pageContext returns a context that ends at the time limit, and when the worker
// stops. If that is because ctx was cancelled, it first lets the pages drain.
func (w *worker) pageContext(ctx context.Context) (context.Context, context.CancelFunc) {
	opts := w.work.Options
	pages, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(w.life, func() {
		if ctx.Err() != nil && !w.work.Stopped.Load() {
			sleep(pages, opts.Drain)
		}
		cancel(context.Cause(w.life))
	})
	if opts.MaxTime <= 0 {
		return pages, func() { cancel(nil) }
	}
	timed, stopTimer := context.WithDeadlineCause(pages, w.backend.opened.Add(opts.MaxTime), scheduler.ErrTimeUp)
	return timed, func() {
		cancel(nil)
		stopTimer()
	}
}

// agree refuses a worker whose settings would break the others' limits.
func (b *backend) agree(ctx context.Context, o *trawl.Options) (*run, error) {
	ours := map[string]string{
		"PerHost": fmt.Sprint(o.PerHost), "Delay": o.Delay.String(), "IgnoreRobots": fmt.Sprint(o.IgnoreRobots),
		"Scope": fmt.Sprintf("%q", o.Scope), "Allow": fmt.Sprintf("%q", o.Allow), "Deny": fmt.Sprintf("%q", o.Deny), "Block": fmt.Sprintf("%q", o.Block),
		"IgnoreParams": fmt.Sprintf("%q", o.IgnoreParams), "DropQuery": fmt.Sprint(o.DropQuery),
		"MaxPages": fmt.Sprint(o.MaxPages), "MaxPagesPerSite": fmt.Sprint(o.MaxPagesPerSite), "MaxTime": o.MaxTime.String(),
		"MaxItems": fmt.Sprint(o.MaxItems), "MaxDepth": fmt.Sprint(o.MaxDepth), "MaxDirectoryDepth": fmt.Sprint(o.MaxDirectoryDepth),
	}
	return b.change(ctx, func(_ context.Context, c *change) error {
		if c.run.Options == nil {
			c.run.Options = ours
		}
		for _, name := range slices.Sorted(maps.Keys(ours)) {
			if theirs := c.run.Options[name]; theirs != ours[name] {
				return fmt.Errorf("the other workers have Options.%s at %s, and this one at %s; all need the same", name, theirs, ours[name])
			}
		}
		return nil
	})
}

var errComplete = errors.New("every request has its outcome")

// fail stops the worker if err is not nil. Pages in progress stay queued.
func (w *worker) fail(err error) {
	if err != nil {
		w.failed.Store(true)
		w.stop(err)
	}
}

// run starts the worker's goroutines and, once it is stopped, ends them in
// such an order that all finished pages are committed.
func (w *worker) run() error {
	config := w.backend.riverConfig()
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: min(w.work.Options.Concurrency, river.QueueNumWorkersMax)}}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, w)
	client, err := river.NewClient(riverpgxv5.New(w.db.pool), config)
	if err != nil {
		return err
	}

	var support, seeds sync.WaitGroup
	defer support.Wait()
	supporting, endSupport := context.WithCancel(context.WithoutCancel(w.life))
	defer endSupport()
	support.Go(func() { w.fail(w.limiter.run(supporting)) })
	support.Go(func() { w.commitLoop(supporting) })
	support.Go(func() { w.keepJobsAlive(supporting) })
	defer seeds.Wait()
	seeds.Go(func() { w.fail(w.seeds.run()) })

	w.fail(w.db.retry(w.life, func(context.Context) error { return client.Start(supporting) }))
	for sleep(w.life, pollEvery) {
		seeded := w.seeds.complete.Load() // before the queue is read
		w.fail(w.refresh())
		if seeded && w.latest.Load().Tally.Queued == 0 && time.Since(w.backend.opened) >= w.backend.owner.opts.JoinWindow {
			w.stop(errComplete)
		}
	}
	return client.Stop(supporting)
}

func (w *worker) refresh() error {
	r, err := w.backend.latest(w.life)
	if err == nil {
		w.publish(r, &store.Receipt{})
	}
	return err
}

// publish notes the run as it now is, and hands a receipt to the engine.
func (w *worker) publish(r *run, receipt *store.Receipt) {
	w.mu.Lock()
	if r.Changes > w.latest.Load().Changes {
		w.latest.Store(r)
	}
	w.mu.Unlock()
	if r.WindingDown {
		w.work.Crawl.Finish()
	}
	w.receipts <- receipt
}

// deliver hands the receipts to the engine until the worker has ended.
func (w *worker) deliver(ctx context.Context) (err error) {
	for receipt := range w.receipts {
		w.backend.updateTally(w.latest.Load())
		if err == nil {
			err = w.work.Deliver(receipt)
			w.fail(err)
		}
	}
	cause := context.Cause(w.life)
	if errors.Is(cause, errComplete) || errors.Is(cause, err) {
		return err
	}
	if ctx.Err() != nil && !errors.Is(cause, context.Cause(ctx)) {
		cause = errors.Join(cause, context.Cause(ctx))
	}
	return errors.Join(cause, err)
}

// keepJobsAlive moves up the start of the River jobs that are running here.
// River rescues a job by its age alone, and a page may rightly take minutes.
func (w *worker) keepJobsAlive(ctx context.Context) {
	for sleep(ctx, w.db.silence/4) {
		w.mu.Lock()
		jobs := slices.Collect(maps.Keys(w.jobs))
		w.mu.Unlock()
		w.fail(w.db.exec(ctx, `UPDATE river_job SET attempted_at = now() WHERE id IN (
			SELECT id FROM river_job WHERE id = ANY ($1) AND state = 'running' FOR UPDATE SKIP LOCKED)`, jobs))
	}
}

func (w *worker) setRunning(job int64, running bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if running {
		w.jobs[job] = true
	} else {
		delete(w.jobs, job)
	}
}
