package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Seed is a task, or else why none could be made, and its place among the seeds.
type Seed struct {
	Number int64
	Task   *store.Task
	Bad    *components.SeedError
}

// ReadSeeds gives yield each of source's seeds, until it returns false. The
// error is one that concerns more than one seed.
func (p *Pipeline) ReadSeeds(ctx context.Context, source components.Seeds, yield func(Seed) bool) error {
	r := &seedReader{Engine: p.Crawl, pipeline: p}
	for req, err := range source(crawl.With(ctx, r)) {
		seed := Seed{Number: r.number}
		if err == nil {
			seed.Task, err = r.task(req)
		}
		bad, isBad := errors.AsType[*components.SeedError](err)
		refusal, isRefusal := errors.AsType[*crawl.Refusal](err)
		switch {
		case isBad && isRefusal && refusal.Reason == crawl.SkipEmptySource:
			seed.Task = emptySource(bad.Where, r.number)
		case isBad:
			seed.Bad = bad
		case err != nil:
			return err
		}
		if !yield(seed) {
			break
		}
		r.number++
	}
	return nil
}

// SeedOf returns the request that a seed's task was made of, with its credentials.
func (p *Pipeline) SeedOf(task *store.Task) *components.Request {
	req := task.Request
	u, _ := weburl.Parse(req.URL) // it was written from a parsed URL
	req.Header = merged(req.Header, p.secrets.header(task.SeedNo, u))
	if task.Home == "" {
		req.Seed = ""
	}
	return &req
}

// A seedReader makes tasks of seeds, and answers package crawl for their source.
type seedReader struct {
	crawl.Engine
	pipeline *Pipeline
	number   int64 // of the next seed

	// The last seed whose host sent its source to another, and its URL there.
	movedSeed, movedTo string
}

// task makes the next seed into a task. One whose Seed is set already was found
// for that URL, as a sitemap's pages are, and meets the rules for links.
func (r *seedReader) task(req *components.Request) (*store.Task, error) {
	if req == nil {
		return nil, errors.New("a seed is nil")
	}
	u, noScheme, err := weburl.ParseTyped(req.URL)
	if err == nil && len(u.String()) > maxURL {
		err = errLongURL
	}
	if err != nil {
		return nil, &components.SeedError{Where: fmt.Sprintf("%.256s", weburl.Redact(req.URL)), Err: err}
	}
	task := &store.Task{Request: *req, SeedNo: r.number, NoScheme: noScheme}
	task.Request.Depth = 0
	r.pipeline.secrets.take(task.SeedNo, &task.Request, u)
	r.pipeline.address(task, u.WithoutUserinfo(), "", task.SeedNo)
	origin, _ := weburl.Parse(task.Request.Seed) // take wrote it from a parsed URL
	task.Site = origin.SitePort()
	if req.Seed != "" {
		rules := &r.pipeline.Config.Rules
		task.Home = task.Request.Seed
		if r.movedSeed == task.Home && !rules.scope(task.Home)(u) {
			task.Home = r.movedTo
		}
		task.Skip = rules.skips(rules.scope(task.Home), task, u)
	}
	return task, nil
}

// Live numbers the seeds after those of earlier processes, which do not come again.
func (r *seedReader) Live() {
	r.number = max(r.number, r.pipeline.EarlierSeeds)
	r.Engine.Live()
}

func (r *seedReader) Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	own := *req
	r.pipeline.secrets.take(r.number, &own, u)
	resp, err := r.pipeline.sideFetch(ctx, r, r.number, &own, u)
	if err == nil {
		r.noteMove(own.Seed, u, resp.URL)
	}
	return resp, err
}

func (r *seedReader) WaitForHost(ctx context.Context, req *components.Request) error {
	return r.pipeline.waitForHost(ctx, req)
}

// noteMove remembers that the source asked its seed's host for something and
// was sent to another. The pages that it then finds there are in scope.
func (r *seedReader) noteMove(seedURL string, asked weburl.URL, answered string) {
	origin, err1 := weburl.Parse(seedURL)
	final, err2 := weburl.Parse(answered)
	if cmp.Or(err1, err2) == nil && weburl.SameHost(origin, asked) && !weburl.SameHost(origin, final) {
		r.movedSeed, r.movedTo = seedURL, final.Origin()+origin.Path()
	}
}

// emptySource returns the record of a source of seeds that listed nothing.
func emptySource(url string, number int64) *store.Task {
	const reason = crawl.SkipEmptySource
	task := &store.Task{Key: reason + " " + url, Request: components.Request{URL: url}, SeedNo: number, Skip: reason}
	if u, err := weburl.Parse(url); err == nil {
		task.Site = u.SitePort()
	}
	return task
}
