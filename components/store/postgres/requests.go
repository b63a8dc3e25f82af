package postgres

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// longWait is the longest that a slice keeps its place for a host that is not ready.
	longWait = time.Second
	// maxSnooze is the longest that a slice sleeps, since a limit may end its wait.
	maxSnooze = 20 * time.Second
)

// A request is a slice's results going in and its next tasks coming out, or
// else a batch of seeds.
type request struct {
	batch store.Batch
	slice sliceArgs // zero for seeds
	first bool      // any tasks that the slice has are a dead worker's
	want  int       // tasks; 0 ends the slice
	lanes int       // that the host may have; 0 leaves them as they are

	// With neither tasks nor a wait, the slice has ended.
	tasks []takenTask
	wait  time.Duration
	done  chan error
}

type takenTask struct {
	queuedTask
	skip string // the limit that it is beyond
}

// submit returns once the request is committed, and has its answer.
func (w *worker) submit(req *request) error {
	req.done = make(chan error, 1)
	w.requests <- req
	return <-req.done
}

// commitLoop commits all the requests that wait in one change, so a slow server
// gets fewer and larger ones.
func (w *worker) commitLoop(ctx context.Context) {
	var failure error
	for {
		var requests []*request
		select {
		case req := <-w.requests:
			requests = append(requests, req)
		case <-ctx.Done():
			return
		}
		for more := true; more; {
			select {
			case req := <-w.requests:
				requests = append(requests, req)
			default:
				more = false
			}
		}
		if failure == nil {
			failure = w.commit(requests)
			w.fail(failure)
		}
		for _, req := range requests {
			req.done <- failure
		}
	}
}

func (w *worker) commit(requests []*request) error {
	var batch store.Batch
	var ofSlices []*request
	for _, req := range requests {
		batch.Results = append(batch.Results, req.batch.Results...)
		if req.slice.ID != 0 {
			ofSlices = append(ofSlices, req)
		} else {
			batch.Seeds, batch.BadSeeds, batch.SeedsRead = req.batch.Seeds, req.batch.BadSeeds, req.batch.SeedsRead
		}
	}
	w.work.Remember(&batch)
	ours := batch.Remembered
	var receipt *store.Receipt
	saved, err := w.backend.change(w.life, func(ctx context.Context, c *change) (err error) {
		batch.Remembered = c.run.mergeRemembered(ours)
		c.run.WindingDown = c.run.WindingDown || w.work.Finished.Load()
		if w.work.Live.Load() { // each worker has seeds of its own
			batch.SeedsRead = c.run.Tally.Seeds + int64(len(batch.Seeds)+len(batch.BadSeeds))
		}
		if receipt, err = c.commit(ctx, batch); err != nil || len(ofSlices) == 0 {
			return err
		}
		return w.handOut(ctx, c, ofSlices)
	})
	if err == nil {
		w.known.learn(receipt)
		w.publish(saved, receipt)
	}
	return err
}

// mergeRemembered adds one worker's values to those of the others. What it has
// only from an earlier run replaces nothing.
func (r *run) mergeRemembered(ours map[string]store.Remembered) map[string]store.Remembered {
	if ours == nil {
		return nil
	}
	all := maps.Clone(ours)
	for key, theirs := range r.Tally.Remembered {
		if theirs.Run == r.ID && all[key].Run != r.ID {
			all[key] = theirs
		}
	}
	return all
}

// handOut takes back the tasks that the slices still have, and answers their requests.
func (w *worker) handOut(ctx context.Context, c *change, requests []*request) error {
	wanted := map[string]int{}
	var starting []int64
	for _, req := range requests {
		wanted[req.slice.Host] += req.want
		if req.first {
			starting = append(starting, req.slice.ID)
		}
	}
	ids := column(requests, func(req *request) int64 { return req.slice.ID })
	c.exec(`UPDATE queue SET slice = NULL, deaths = CASE WHEN slice = ANY ($2) THEN `+afterDeath+` ELSE deaths END
		WHERE slice = ANY ($1)`, ids, starting)
	exists := c.existing(ids)
	waits := c.hostWaits(slices.Collect(maps.Keys(wanted)))
	waiting := c.peek(wanted)
	if err := c.flush(ctx); err != nil {
		return err
	}
	quota, err := c.quota(ctx, w.limits, waiting)
	if err != nil {
		return err
	}

	sliceOf, lanes := map[int64]int64{}, map[string]int{}
	var ended []sliceArgs
	for _, req := range requests {
		host := req.slice.Host
		req.tasks, req.wait = nil, 0
		if !exists[req.slice.ID] { // a worker that took it over has ended it
			continue
		}
		w.fill(req, waiting[host], waits[host], quota)
		waiting[host] = waiting[host][len(req.tasks):]
		for _, task := range req.tasks {
			sliceOf[task.ID] = req.slice.ID
		}
		if len(req.tasks) > 0 && req.lanes > 1 {
			lanes[host] = req.lanes
		}
		if len(req.tasks) == 0 && req.wait == 0 {
			ended = append(ended, req.slice)
		}
	}
	c.assign(sliceOf)
	c.endSlices(ended)
	for host, n := range lanes {
		c.widen(host, n)
	}
	return nil
}

// fill gives a request the first of its host's waiting tasks, or else a wait.
func (w *worker) fill(req *request, waiting []queuedTask, hostWait time.Duration, quota *quota) {
	for _, task := range waiting[:min(req.want, len(waiting))] {
		skip := quota.skips(task.Task)
		if w.timeUp() {
			skip = crawl.SkipMaxTime
		}
		var wait time.Duration
		switch {
		case skip != "":
		case hostWait > longWait:
			wait = min(hostWait-longWait/2, w.longestSnooze())
		case !quota.take(task.Task):
			wait = pollEvery
		}
		if wait > 0 {
			if len(req.tasks) == 0 {
				req.wait = wait
			}
			return
		}
		req.tasks = append(req.tasks, takenTask{task, skip})
	}
}

func (w *worker) longestSnooze() time.Duration {
	if deadline, ok := w.pages.Deadline(); ok {
		return max(min(time.Until(deadline), maxSnooze), pollEvery)
	}
	return maxSnooze
}

// existing returns a set that the next flush fills with those of the slices that exist.
func (c *change) existing(ids []int64) map[int64]bool {
	exists := map[int64]bool{}
	var id int64
	c.query(`SELECT id FROM slices WHERE id = ANY ($1)`, ids).into(func() error {
		exists[id] = true
		return nil
	}, &id)
	return exists
}

// hostWaits returns a map that the next flush fills with how long the hosts must be left alone.
func (c *change) hostWaits(hosts []string) map[string]time.Duration {
	waits := map[string]time.Duration{}
	var host string
	var wait time.Duration
	c.query(`SELECT host, ready_at - clock_timestamp() FROM hosts WHERE host = ANY ($1) AND refused_until < now()`, hosts).into(func() error {
		waits[host] = wait
		return nil
	}, &host, &wait)
	return waits
}
