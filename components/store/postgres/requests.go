package postgres

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// commitEvery is the longest that a request waits for others, while its slice has work.
	commitEvery = 100 * time.Millisecond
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
	keep  []int64   // the tasks that it is running or holds; it gives back any others
	want  int       // further tasks
	lanes int       // that the host may have; 0 leaves them as they are

	// An idle slice that gets neither tasks nor a wait has ended.
	tasks []takenTask
	wait  time.Duration
	done  chan error
}

func (r *request) idle() bool { return len(r.keep) == 0 }

// spare returns how many waiting tasks a slice that has work must leave. If some
// lanes held all of a short queue, the others would end.
func (r *request) spare() int { return (min(r.lanes, maxLanes) + 2) / 4 }

type takenTask struct {
	queuedTask
	skip string // the limit that it is beyond
}

// commitLoop commits all the requests that wait in one change, so a slow server
// gets fewer and larger ones.
func (w *worker) commitLoop(ctx context.Context) {
	var failure error
	for {
		select {
		case <-w.requests.alarm.C:
		case <-ctx.Done():
			return
		}
		requests := w.requests.take()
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
		c.run.SeedSecrets = c.run.SeedSecrets || w.pipeline.HasSecrets()
		if w.work.Live.Load() { // each worker has seeds of its own
			batch.SeedsRead = c.run.Tally.Seeds + int64(len(batch.Seeds)+len(batch.BadSeeds))
		}
		if receipt, err = c.commit(ctx, batch); err != nil || len(ofSlices) == 0 {
			return err
		}
		return w.handOut(ctx, c, ofSlices)
	})
	if err == nil {
		w.known.Learn(receipt)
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

// handOut takes back the tasks that the slices do not keep, and answers their requests.
func (w *worker) handOut(ctx context.Context, c *change, requests []*request) error {
	wanted, spare := map[string]int{}, map[string]int{}
	var starting []int64
	kept := []int64{}
	for _, req := range requests {
		wanted[req.slice.Host] += req.want
		spare[req.slice.Host] = max(spare[req.slice.Host], req.spare())
		kept = append(kept, req.keep...)
		if req.first {
			starting = append(starting, req.slice.ID)
		}
	}
	for host, n := range spare {
		wanted[host] += n
	}
	ids := column(requests, func(req *request) int64 { return req.slice.ID })
	c.exec(`UPDATE queue SET slice = NULL, deaths = CASE WHEN slice = ANY ($2) THEN `+afterDeath+` ELSE deaths END
		WHERE slice = ANY ($1) AND id NOT IN (SELECT unnest($3::bigint[]))`, ids, starting, kept)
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
	// Those with the least to do come first.
	slices.SortStableFunc(requests, func(a, b *request) int { return cmp.Compare(len(a.keep), len(b.keep)) })
	for _, req := range requests {
		host := req.slice.Host
		req.tasks, req.wait = nil, 0
		if !exists[req.slice.ID] { // a worker that took it over has ended it
			continue
		}
		wait := w.fill(req, waiting[host], waits[host], quota)
		waiting[host] = waiting[host][len(req.tasks):]
		for _, task := range req.tasks {
			sliceOf[task.ID] = req.slice.ID
		}
		switch busy := len(req.tasks) > 0 || !req.idle(); {
		case busy && req.lanes > 1:
			lanes[host] = req.lanes
		case busy:
		case wait > 0:
			req.wait = wait
		default:
			ended = append(ended, req.slice)
		}
	}
	c.assign(sliceOf)
	c.endSlices(ended)
	c.widen(lanes)
	return nil
}

// fill gives a request the first of its host's waiting tasks. If one must wait, it says how long.
func (w *worker) fill(req *request, waiting []queuedTask, hostWait time.Duration, quota *quota) time.Duration {
	offered := max(len(waiting)-req.spare(), 0)
	if req.idle() {
		offered = max(offered, min(len(waiting), 1))
	}
	for _, task := range waiting[:min(req.want, offered)] {
		skip := quota.skips(task.Task)
		if w.timeUp() {
			skip = crawl.SkipMaxTime
		}
		switch {
		case skip != "":
		case hostWait > longWait:
			return min(hostWait-longWait/2, w.longestSnooze())
		case !quota.take(task.Task):
			return pollEvery
		}
		req.tasks = append(req.tasks, takenTask{task, skip})
	}
	return 0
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
