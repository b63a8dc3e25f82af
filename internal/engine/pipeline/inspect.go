package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/web/paging"
	"github.com/trawl/trawl/internal/web/weburl"
)

// inspect notes how a parsed page looks. If it is suspect, the error is a
// [*suspect.Finding], or a skip for a link that merely leads to a login.
func (v *visit) inspect(ctx context.Context, resp *components.Response, parsed Parsed) error {
	const moment = 200 * time.Millisecond
	look, finding := v.pipeline.Inspector.Examine(&suspect.Page{
		Task: v.task, Response: resp, Items: parsed.Items + len(v.result.Faults), Follow: parsed.Follow,
		Wait: func() bool { return v.wait(ctx, moment) == nil },
	})
	v.result.Look = look
	req := &v.task.Request
	switch {
	case finding == nil:
		v.noteNextLink(resp, parsed.Follow)
		return nil
	case finding.IsGate && req.Expect == components.PageContent && !v.essential():
		return crawl.Skip(crawl.SkipLoginPage)
	}
	return finding
}

func (v *visit) wait(ctx context.Context, d time.Duration) error {
	v.fetcher.permit.Idle()
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// fetch gets and handles the page. One that is suspect is asked for again, after
// longer waits than other failures, and fails if it stays so.
func (v *visit) fetch(ctx context.Context) (err error) {
	const maxRetries, slower = 2, 2
	var policy crawl.Attempts
	attempt := func(ctx context.Context, made int) error {
		defer func() { policy = *crawl.AttemptsFrom(ctx) }()
		return v.attempt(ctx, made)
	}
	v.result.Attempts, err = v.fetcher.repeat(ctx, attempt)
	finding, isSuspect := errors.AsType[*suspect.Finding](err)
	if !isSuspect {
		return err
	}
	req, inspector := &v.task.Request, v.pipeline.Inspector
	repeatable := req.Method == http.MethodGet || req.Idempotent
	for retry := 1; isSuspect && repeatable && retry <= maxRetries && v.result.Attempts < policy.Limit && inspector.WorthRetrying(v.task.Site); retry++ {
		if err := v.wait(ctx, slower*policy.Backoff(retry)); err != nil {
			return err
		}
		v.result.Attempts++
		v.result.Faults, v.task.Cached = nil, nil
		err = v.fetchAgain(ctx)
		finding, isSuspect = errors.AsType[*suspect.Finding](err)
	}
	inspector.Retried(v.task.Site, !isSuspect)
	switch {
	case !isSuspect:
		return err
	case req.RedirectedFrom != "":
		return crawl.Fail(crawl.FailSuspect, fmt.Errorf("%s redirects here, and %w", weburl.Redact(req.RedirectedFrom), finding))
	}
	return crawl.Fail(crawl.FailSuspect, finding)
}

// fetchAgain asks for the page once more. If a redirect to a gate led to it,
// the address that was first asked for is the one that may now answer otherwise.
func (v *visit) fetchAgain(ctx context.Context) error {
	req := v.task.Request
	from, err := weburl.Parse(req.RedirectedFrom)
	if err != nil || req.Method != http.MethodGet || !paging.IsGate(req.URL) {
		_, err := v.fetcher.repeat(ctx, v.attempt)
		return err
	}
	v.stage, v.page = store.StageSend, nil
	req.URL, req.RedirectedFrom = from.String(), ""
	resp, err := v.pipeline.sideFetch(ctx, v.fetcher.engine, v.task.SeedNo, &req, from)
	switch {
	case err != nil:
		return err
	case resp.URL != from.String():
		_, err := v.fetcher.repeat(ctx, v.attempt)
		return err
	case resp.StatusCode != http.StatusOK:
		return statusError(resp.StatusCode)
	}
	v.url, v.sideFetched = from, true
	return v.parse(ctx, resp)
}

// endsListingEarly reports whether a missing page is the next one of a listing,
// with no earlier run to tell that the listing ends so.
func (v *visit) endsListingEarly() bool {
	req := &v.task.Request
	return v.pipeline.Inspector.IsFirstRun() && req.Expect == components.TextContent && paging.IsPaged(req.URL)
}

// noteNextLink cuts the listing short if its Link header names a next page that
// nothing leads to. Where the seeds name its pages, they may end where they like.
func (v *visit) noteNextLink(resp *components.Response, follow []*components.Request) {
	link := paging.NextLink(resp.Header)
	leadsOn := func(req *components.Request) bool { return req != nil && len(req.Payload) == 0 && !req.Detail }
	if link == "" || v.result.Look.Found < 2 || slices.ContainsFunc(follow, leadsOn) || v.task.Request.Depth > 0 && v.task.Request.Expect == components.PageContent {
		return
	}
	next, err := v.url.Resolve(link)
	if err != nil || v.pipeline.Known(next.Canonical(v.pipeline.Config.Rules.IgnoreParams), false) {
		return
	}
	const why = "the listing goes on, by a Link header with rel=next that is not followed"
	if v.task.Request.Depth == 0 && paging.IsPaged(v.task.Request.URL) {
		v.pipeline.Crawl.Warn(v.task.Site + ": " + why)
	} else {
		v.addFault(store.StageFollow, v.task.Request.URL, errors.New(why+"; set parser.Options.Follow to auto"))
	}
}

func (e pageEngine) CutShort(why string) {
	e.visit.addFault(store.StageFollow, e.visit.task.Request.URL, errors.New(why))
}

// skippedSource returns the record of a source of seeds that was empty, if that is what err says.
func skippedSource(err error, number int64) *store.Task {
	bad, isSeed := errors.AsType[*components.SeedError](err)
	refusal, isRefusal := errors.AsType[*crawl.Refusal](err)
	if !isSeed || !isRefusal || refusal.Reason != crawl.SkipEmptySource {
		return nil
	}
	task := &store.Task{Key: refusal.Reason + " " + bad.Where, Request: components.Request{URL: bad.Where}, SeedNo: number, Skip: refusal.Reason}
	if u, err := weburl.Parse(bad.Where); err == nil {
		task.Site = u.SitePort()
	}
	return task
}
