package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A visit is one task on its way through the pipeline.
type visit struct {
	pipeline *Pipeline
	fetcher  fetcher
	task     *store.Task
	url      weburl.URL
	route    Route
	page     *components.Response // once it is being parsed
	stage    store.Stage          // where an error would be
	failure  error                // of the request, if it failed or is a broken link

	mu          sync.Mutex // for what components add below, perhaps from several goroutines
	result      store.Result
	keys        itemKeys
	sideFetched bool // a component called Fetch, so the page alone does not decide its items
}

// run fills in the result. An error fails it, at the stage it has reached.
func (v *visit) run(ctx context.Context) (err error) {
	req := &v.task.Request
	v.stage = store.StageQueue
	if v.url, err = weburl.Parse(req.URL); err != nil {
		return err
	}
	if v.route, err = v.pipeline.Config.Wiring.Route(req.Label, v.url); err != nil {
		return crawl.Fail("no route", err)
	}
	v.result.Route = v.route.Name
	if reason := v.trapSkip(); reason != "" {
		v.skip(reason)
		return nil
	}

	v.stage = store.StageSend
	if err = v.fetcher.checkRobots(ctx, v.route.Sender, req, v.url); err == nil {
		err = v.fetch(ctx)
	}

	if refusal, ok := errors.AsType[*crawl.Refusal](err); ok && refusal.Skip && !v.essential() {
		v.skip(refusal.Reason)
		return nil
	}
	if err != nil && v.task.NoScheme && v.result.Status == 0 && v.fallBack(err) {
		return nil
	}
	return err
}

// attempt has the route's sender, which retries, get the page, and handles the response.
func (v *visit) attempt(ctx context.Context, made int) error {
	f, req := &v.fetcher, &v.task.Request
	v.stage, v.page = store.StageSend, nil
	resp, err := v.sendConditionally(ctx, made)
	if err == nil {
		err = reserveBody(ctx, resp)
	}
	if err == nil {
		return v.handle(ctx, resp)
	}
	if kind := fault.Of(err); kind == fault.Timeout || kind == fault.Cut {
		f.permit.Unanswered(v.url.HostPort(), err, func() error {
			_, err := f.fetchRobots(ctx, v.route.Sender, req, v.url)
			return err
		})
	}
	return err
}

// essential reports whether the user or an item depends on this very request,
// so that going without it is a failure.
func (v *visit) essential() bool {
	req := &v.task.Request
	return req.Depth == 0 && v.task.Home == "" || len(req.Payload) > 0
}

func (v *visit) handle(ctx context.Context, resp *components.Response) error {
	status, req := resp.StatusCode, &v.task.Request
	v.result.Status, v.result.Bytes = status, len(resp.Body)
	if target, ok := resp.Redirect(); ok {
		if err := v.redirect(target+routeAfter(resp), status); err != nil {
			return err
		}
		return v.failAtGate(ctx)
	}
	if resp.URL != v.url.String() {
		if ended, err := v.followedRedirect(ctx, resp.URL); ended || err != nil {
			return err
		}
	}
	resp.URL += weburl.HashRoute(req.URL)
	ok := status/100 == 2
	switch {
	case status == http.StatusNotModified && v.task.Cached != nil:
		return v.reuseCached()
	case ok && !req.Expect.Admits(resp.Header.Get("Content-Type")):
		if len(req.Payload) > 0 {
			return lostItem(crawl.SkipMedia, v.url)
		}
		v.skip(crawl.SkipMedia)
	case ok || v.route.Accepts(status):
		return v.parse(ctx, resp)
	case (status == http.StatusNotFound || status == http.StatusGone) && !v.essential():
		if v.endsListingEarly() {
			return crawl.Fail(fault.StatusReason(status), fmt.Errorf("the next page of the listing is missing (HTTP %d)", status))
		}
		v.result.Outcome, v.failure = store.Broken, fault.StatusError(status)
	case fault.IsDenial(status):
		return v.denied(ctx, status)
	default:
		return fault.StatusError(status)
	}
	return nil
}

func (v *visit) skip(reason string) {
	v.result.Outcome, v.result.Reason = store.Skipped, reason
}

func (v *visit) fail(err error) {
	v.result.Outcome, v.result.Reason = store.Failed, reasonOf(v.stage, err)
	v.result.Items, v.result.Faults, v.failure = nil, nil, err
	v.addFault(v.stage, v.task.Request.URL, err)
}

func (v *visit) addFault(stage store.Stage, url string, err error) {
	f := store.Fault{Stage: stage, URL: weburl.Redact(url), Cause: err.Error(), Err: err}
	if p, ok := errors.AsType[*fault.Panic](err); ok {
		f.Stack = p.Stack
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.result.Faults = append(v.result.Faults, f)
}

// reasonOf names a page's failure in a few words.
func reasonOf(stage store.Stage, err error) string {
	if _, ok := errors.AsType[*fault.Panic](err); ok {
		return "panic"
	}
	if _, ok := errors.AsType[*crawl.Refusal](err); ok || stage == store.StageSend {
		return string(fault.Of(err))
	}
	return string(stage) + " error"
}
