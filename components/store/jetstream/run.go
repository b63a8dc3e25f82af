package jetstream

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/trawl/trawl/internal/store"
)

// A header begins a run. Storing it removes all of the run before.
type header struct {
	ID                      string
	Name, Version, ItemType string
	CountSites              bool
	Terms                   store.Terms
	Lease                   time.Duration
	Last                    *status `json:",omitempty"` // of the last good run

	// The server sets these.
	seq   uint64
	began time.Time
}

// A status is a run's totals as of one entry, for those who have not read its log.
type status struct {
	ID, Name     string
	Began, Ended time.Time
	Good         bool
	Seq          uint64
	Workers      int
	Tally        *store.Tally
}

func (s *state) status() *status {
	return &status{
		ID: s.run.ID, Name: s.run.Name, Began: s.run.began, Ended: s.ended, Good: s.good,
		Seq: s.seq, Workers: len(s.alive), Tally: s.tally.Clone(),
	}
}

// header returns the job's current run, or nil.
func (c *conn) header(ctx context.Context) (*header, error) {
	msg, err := c.last(ctx, "log.run")
	if err != nil || msg.Sequence == 0 {
		return nil, err
	}
	run := &header{seq: msg.Sequence, began: msg.Time}
	return run, json.Unmarshal(msg.Data, run)
}

// verify fails if run is no longer the job's current one.
func (c *conn) verify(ctx context.Context, run *header) error {
	now, err := c.header(ctx)
	if errors.Is(err, js.ErrStreamNotFound) || err == nil && (now == nil || now.ID != run.ID) {
		return errGone
	}
	return err
}

// status returns a run's latest status, and the sequence of its message.
func (c *conn) status(ctx context.Context, run *header) (*status, uint64, error) {
	st := newState(run).status()
	msg, err := c.last(ctx, "status."+run.ID)
	if err != nil || msg.Sequence == 0 {
		return st, 0, err
	}
	return st, msg.Sequence, json.Unmarshal(msg.Data, st)
}

// post stores a status, unless a later one is there.
func (c *conn) post(ctx context.Context, run *header, st *status) error {
	data, err := json.Marshal(st)
	if t := st.Tally; len(data) > c.partSize() {
		t.Faults, t.BrokenLinks = nil, nil
		data, err = json.Marshal(st)
	}
	for err == nil {
		old, seq, err := c.status(ctx, run)
		if err != nil || old.Seq >= st.Seq {
			return err
		}
		rollup := nats.Header{js.MsgRollup: {js.MsgRollupSubject}}
		if _, err = c.publish(ctx, "status."+run.ID, data, rollup, js.WithExpectLastSequencePerSubject(seq)); !outraced(err) {
			return err
		}
	}
	return err
}

// A look is a job as it is at one moment.
type look struct {
	run    *header // nil if there is none
	status *status
	end    uint64 // the stream's last sequence
	logEnd uint64 // that of the run's last entry
	idle   bool   // no worker can hold a lease
	blank  bool   // every worker has left, and none had fetched a page
}

func (c *conn) look(ctx context.Context) (l look, err error) {
	var info *js.StreamInfo
	if err := c.retry(ctx, 0, func(ctx context.Context) (err error) {
		info, err = c.stream.Info(ctx)
		return err
	}); err != nil {
		return l, err
	}
	l.end, l.idle = info.State.LastSeq, true
	if l.run, err = c.header(ctx); err != nil || l.run == nil {
		return l, err
	}
	if l.status, _, err = c.status(ctx, l.run); err != nil {
		return l, err
	}
	last, err := c.last(ctx, "log."+l.run.ID)
	if err != nil {
		return l, err
	}
	l.logEnd = last.Sequence
	allLeft := l.status.Workers == 0 && l.status.Seq == l.logEnd
	t := l.status.Tally
	l.blank = allLeft && t.Done+t.Broken == 0 && len(t.Failed) == 0
	l.idle = allLeft || info.TimeStamp.Sub(info.State.LastTime) > l.run.Lease
	return l, nil
}

// await watches a job until it is idle, or until settled says that it has seen
// enough since the first look.
func (c *conn) await(ctx context.Context, settled func(first, now look) bool) (look, error) {
	first, err := c.look(ctx)
	now := first
	for err == nil && now.run != nil && !settled(first, now) && !now.idle {
		if err = sleep(ctx, 100*time.Millisecond); err == nil {
			now, err = c.look(ctx)
		}
	}
	return now, err
}

// enter finds the run to work on, beginning want if there is none. A fresh
// start replaces only a run that nobody is working on: it waits for the workers
// of a finished run to write their outputs, and joins a run that is under way,
// so that workers which are all started fresh share one. A run that came to
// nothing gives way to one with other settings.
func (c *conn) enter(ctx context.Context, want *header, fresh bool) (look, error) {
	for want.ID = rand.Text(); ; {
		join := !fresh
		l, err := c.await(ctx, func(first, now look) bool {
			join = join || now.run.ID != first.run.ID || now.logEnd > first.logEnd && first.status.Ended.IsZero()
			return join
		})
		if err != nil || l.run != nil && join && (!l.blank || l.run.admits(want) == nil) {
			return l, err
		}
		if err := c.begin(ctx, want, l); err != nil && !outraced(err) {
			return l, err
		}
		now, err := c.header(ctx)
		if err != nil {
			return l, err
		}
		if now != nil && (l.run == nil || now.ID != l.run.ID) {
			fresh = false // this worker has begun it, or another has
		}
	}
}

// begin replaces the run that l shows, if nothing has been written since.
func (c *conn) begin(ctx context.Context, run *header, l look) error {
	if l.run != nil {
		if run.Last = l.run.Last; l.status.Good {
			if last := run.Last; last != nil && l.status.Tally.SameJob(l.status.Name, last.Tally, last.Name) {
				l.status.Tally.Inherit(last.Tally)
			}
			run.Last = l.status
			run.Last.Tally.Faults, run.Last.Tally.BrokenLinks = nil, nil
		}
	}
	data, err := json.Marshal(run)
	if err == nil {
		_, err = c.publish(ctx, "log.run", data, nats.Header{js.MsgRollup: {js.MsgRollupAll}}, js.WithExpectLastSequence(l.end))
	}
	return err
}

// admits returns why a worker that wants another run cannot work on this one.
func (run *header) admits(want *header) error {
	if run.Name != want.Name || run.Version != want.Version || run.ItemType != want.ItemType {
		return store.ErrOtherJob
	}
	for _, name := range slices.Sorted(maps.Keys(want.Terms.Settings)) {
		if theirs, ours := run.Terms.Settings[name], want.Terms.Settings[name]; theirs != ours {
			return fmt.Errorf("the %s: the run has %s, and this worker %s; all workers need the same settings", name, theirs, ours)
		}
	}
	return nil
}
