package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/paging"
	"github.com/trawl/trawl/internal/web/weburl"
)

// inspect notes how a parsed page looks. If it is suspect, the error is a
// [*suspect.Finding], or a skip for a link that merely leads to a login.
func (v *visit) inspect(ctx context.Context, resp *components.Response, parsed Parsed) error {
	const moment = 200 * time.Millisecond
	look, finding := v.pipeline.Inspector.Examine(&suspect.Page{
		Task: v.task, Response: resp, Items: parsed.Items + len(v.result.Faults), Follow: parsed.Follow,
		Wait: func() bool { return v.fetcher.sleep(ctx, moment) == nil },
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

// fetch gets and handles the page. One that is suspect is asked for again, after
// longer waits than other failures, and fails if it stays so.
func (v *visit) fetch(ctx context.Context) error {
	const maxRetries, slower = 2, 2
	attempts, err := v.fetcher.repeat(ctx, v.attempt)
	v.result.Attempts = attempts.Made
	_, isSuspect := errors.AsType[*suspect.Finding](err)
	if !isSuspect {
		return err
	}
	req, inspector := &v.task.Request, v.pipeline.Inspector
	repeatable := req.Method == http.MethodGet || req.Idempotent
	for retry := 1; isSuspect && repeatable && retry <= maxRetries && v.result.Attempts < attempts.Limit && inspector.WorthRetrying(v.task.Site); retry++ {
		if err := v.fetcher.sleep(ctx, slower*attempts.Backoff(retry)); err != nil {
			return err
		}
		v.result.Attempts++
		v.result.Faults, v.task.Cached = nil, nil
		err = v.fetchAgain(ctx)
		_, isSuspect = errors.AsType[*suspect.Finding](err)
	}
	inspector.Retried(v.task.Site, !isSuspect)
	switch {
	case !isSuspect:
		return err
	case req.RedirectedFrom != "":
		return crawl.Fail(crawl.FailSuspect, fmt.Errorf("%s redirects here, and %w", weburl.Redact(req.RedirectedFrom), err))
	}
	return crawl.Fail(crawl.FailSuspect, err)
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
		return fault.StatusError(resp.StatusCode)
	}
	v.url, v.sideFetched = from, true
	return v.parse(ctx, resp)
}
