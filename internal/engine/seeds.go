package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// An intake reads the seeds on a goroutine of its own, a little ahead of the
// rounds, which own everything else in it.
type intake struct {
	*crawler
	seeds  chan seed
	cancel context.CancelCauseFunc

	got     []seed
	arrived time.Time // when the last one did
	read    int64
	queued  int64 // seeds in the store's queue, roughly
	ended   bool
	err     error

	// cut says that a cancel, not the source or a limit, ended the seeds. The
	// goroutine sets it before it closes the channel.
	cut atomic.Bool
}

// A seed is a task or, with an error, a failure or the end of the crawl.
type seed struct {
	task *store.Task
	err  error
}

func readSeeds(ctx context.Context, c *crawler, source components.Seeds) *intake {
	ctx, cancel := context.WithCancelCause(ctx)
	in := &intake{crawler: c, seeds: make(chan seed, 1024), cancel: cancel, arrived: time.Now()}
	go func() {
		defer close(in.seeds)
		v := &visit{queue: c.queue, task: &store.Task{}}
		send := func(s seed) bool {
			select {
			case in.seeds <- s:
			case <-ctx.Done():
			}
			return ctx.Err() == nil
		}
		err := fault.ErrExited
		defer func() {
			if err != nil && ctx.Err() == nil {
				send(seed{err: err})
			}
			cause := context.Cause(ctx)
			in.cut.Store(cause != nil && !errors.Is(cause, errTimeUp) && !errors.Is(cause, errEnough))
		}()
		err = fault.Guard(func() error {
			for req, err := range source(crawl.With(ctx, v)) {
				s := seed{err: err}
				if err == nil {
					s.task, s.err = v.plant(req)
				}
				if _, bad := errors.AsType[*components.SeedError](s.err); s.err != nil && !bad {
					return s.err
				}
				if ctx.Err() != nil || !send(s) {
					break
				}
				v.task.SeedNo++
			}
			return nil
		})
	}()
	return in
}

// plant makes the next seed into a task. One whose Seed is set already was
// found for that URL, as a sitemap's pages are, and meets the rules for links.
func (v *visit) plant(req *components.Request) (*store.Task, error) {
	if req == nil {
		return nil, errors.New("a seed is nil")
	}
	u, bare, err := weburl.ParseTyped(req.URL)
	if err == nil && len(u.String()) > maxURL {
		err = errLongURL
	}
	if err != nil {
		return nil, &components.SeedError{Where: fmt.Sprintf("%.256s", weburl.Redact(req.URL)), Err: err}
	}
	task := &store.Task{Request: *req, SeedNo: v.task.SeedNo, Bare: bare}
	task.Request.Depth = 0
	v.secrets.lift(task.SeedNo, &task.Request, u)
	v.address(task, u.WithoutUserinfo(), "", task.SeedNo)
	origin, _ := weburl.Parse(task.Request.Seed) // lift wrote it from a parsed URL
	task.Site = origin.SitePort()
	if req.Seed != "" {
		task.Home = task.Request.Seed
		if v.task.Request.Seed == task.Home && !v.Rules.scope(task.Home)(u) {
			task.Home = v.task.Home
		}
		task.Skip = v.Rules.skips(v.Rules.scope(task.Home), task, u)
	}
	return task, nil
}

// noteMove remembers that a seed source asked its seed's host for something
// and was sent to another. The pages that it then finds there are in scope.
func (v *visit) noteMove(seedURL string, asked weburl.URL, answered string) {
	origin, err1 := weburl.Parse(seedURL)
	final, err2 := weburl.Parse(answered)
	if cmp.Or(err1, err2) == nil && weburl.SameHost(origin, asked) && !weburl.SameHost(origin, final) {
		v.task.Request.Seed, v.task.Home = seedURL, final.Origin()+origin.Path()
	}
}

// source returns the channel to wait on for seeds, or nil if none are wanted.
func (in *intake) source(wanted bool) <-chan seed {
	if !wanted || in.ended {
		return nil
	}
	return in.seeds
}

func (in *intake) receive(s seed, ok bool) {
	_, bad := errors.AsType[*components.SeedError](s.err)
	switch {
	case !ok:
		in.ended = true
	case s.err != nil && !bad:
		in.ended, in.err = true, fmt.Errorf("read seeds: %w", s.err)
	default:
		in.got, in.arrived = append(in.got, s), time.Now()
	}
}

// next returns about n seeds, or what there is, as pages to commit.
func (in *intake) next(n int) []*store.Page {
	// Seeds that come promptly are queued before any link can take their place.
	var patience <-chan struct{}
	if n > 0 && !in.ended && (in.read == 0 || in.Order == OneByOne) {
		wait := 100 * time.Millisecond
		if in.Order == OneByOne {
			wait = time.Second // its order should not depend on a busy machine
		}
		limit, cancel := context.WithDeadline(context.Background(), in.arrived.Add(wait))
		defer cancel()
		patience = limit.Done()
	}
gather:
	for len(in.got) < n && !in.ended {
		select {
		case s, ok := <-in.seeds:
			in.receive(s, ok)
			continue
		default:
		}
		if patience == nil {
			break
		}
		select {
		case s, ok := <-in.seeds:
			in.receive(s, ok)
		case <-patience:
			break gather
		}
	}
	return in.pages()
}

func (in *intake) pages() []*store.Page {
	got := in.got
	if in.got = nil; len(got) == 0 || in.err != nil {
		return nil
	}
	good := &store.Page{Outcome: store.Seeded, Seeds: in.read + int64(len(got))}
	pages := []*store.Page{good}
	for _, s := range got {
		if bad, ok := errors.AsType[*components.SeedError](s.err); ok {
			pages = append(pages, &store.Page{
				Task:    &store.Task{Key: reasonBadSeed + " " + bad.Where, Request: components.Request{URL: bad.Where}},
				Outcome: store.Failed, Reason: reasonBadSeed,
				Faults: []store.Fault{{Stage: store.StageSeed, URL: bad.Where, Cause: bad.Err.Error(), Err: bad.Err}},
			})
		} else {
			good.Next = append(good.Next, s.task)
		}
	}
	if first := in.tally.FirstSeed; in.SameSeeds && in.read == 0 && first != "" && len(good.Next) > 0 && good.Next[0].Key != first {
		in.ended, in.err = true, fmt.Errorf("it began at %s: %w", first, store.ErrOtherJob)
		return nil
	}
	in.read = good.Seeds
	return pages
}

func (in *intake) committed(pages []*store.Page) {
	for _, p := range pages {
		switch {
		case p.Outcome == store.Seeded:
			for _, task := range p.Next {
				if queued(task) {
					in.queued++
				}
			}
		case p.Task.Request.Depth == 0 && p.Task.Hops == 0:
			in.queued = max(in.queued-1, 0)
		}
	}
}

// catchingUp reports whether another process has read seeds that this one has not.
func (in *intake) catchingUp() bool { return in.read < in.tally.Seeds && !in.ended }

var errEnough = errors.New("a limit is reached, so no more seeds are needed")

// stop gives up the seeds that are not yet read.
func (in *intake) stop() {
	in.ended = true
	in.cancel(errEnough)
}

// close waits for the goroutine.
func (in *intake) close() {
	in.cancel(nil)
	for range in.seeds { // draining
	}
}
