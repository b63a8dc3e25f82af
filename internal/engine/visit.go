package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A visit takes one task to its outcome. Components reach it through their
// context, as a [crawl.Engine].
type visit struct {
	*queue
	ctx     context.Context
	task    *store.Task
	from    *host // the queue that the task was in; nil for the reading of the seeds
	url     weburl.URL
	page    store.Page
	resp    *components.Response
	offline bool

	turn        turn
	sending     atomic.Bool // the route's sender is running, so its exchanges need turns
	attempts    int
	stage       store.Stage // where a panic would be
	keys        []string    // of the item being processed
	sideFetched bool        // a component called Fetch, so the page alone does not decide its items
}

func (v *visit) run() {
	began, err := time.Now(), fault.ErrExited
	v.page.Task = v.task
	defer func() { v.end(began, err) }()
	err = fault.Guard(func() error { return v.work(crawl.With(v.ctx, v)) })
}

func (v *visit) end(began time.Time, err error) {
	if err != nil {
		v.fail(reasonOf(v.stage, err), err)
	}
	v.page.Took = time.Since(began)

	// What a page yields once its context has ended may be cut short.
	switch cause := context.Cause(v.ctx); {
	case cause == nil:
		v.finish(v, &v.page)
	case errors.Is(cause, errTimeUp):
		v.finish(v, &store.Page{Task: v.task, Outcome: store.Skipped, Reason: reasonTime})
	case errors.Is(cause, errLapsed): // the store discards it, and the host can then be released
		v.finish(v, &store.Page{Task: v.task, Outcome: store.Skipped, Reason: errLapsed.Reason})
	default:
		v.finish(v, nil)
	}
}

// work fills in the page. An error fails it, at the stage it has reached.
func (v *visit) work(ctx context.Context) (err error) {
	req := &v.task.Request
	v.stage = store.StageQueue
	if err := v.announce(ctx); err != nil {
		return err
	}
	if v.url, err = weburl.Parse(req.URL); err != nil {
		return err
	}
	route, err := v.Route(req.Label, v.url)
	if err != nil {
		return &crawl.Refusal{Reason: "no route", Err: err}
	}
	v.page.Route = route.Name

	for tries := new(crawl.Attempts); ; {
		v.stage = store.StageSend
		resp, err := v.fetchPage(ctx, route, tries)
		if err != nil {
			return v.unanswered(err)
		}
		err = v.handle(ctx, route, resp)
		if !errors.Is(err, components.ErrRetry) || tries.Made >= tries.Limit {
			return err
		}
		if err := v.pause(ctx, tries.Backoff(tries.Made)); err != nil {
			return err
		}
	}
}

// unanswered deals with a page that got no response.
func (v *visit) unanswered(err error) error {
	switch refusal, ok := errors.AsType[*crawl.Refusal](err); {
	case ok && refusal.Skip && !v.essential():
		v.skip(refusal.Reason)
	case v.task.Bare && v.fallBack(err):
	default:
		return err
	}
	return nil
}

// essential reports whether the user or an item depends on this very request,
// so that going without it is a failure.
func (v *visit) essential() bool {
	req := &v.task.Request
	return req.Depth == 0 && v.task.Home == "" || len(req.Payload) > 0
}

// handle deals with the page's response.
func (v *visit) handle(ctx context.Context, route *Route, resp *components.Response) error {
	status := resp.StatusCode
	v.page.Status, v.page.Bytes = status, len(resp.Body)
	if target, ok := resp.Redirect(); ok {
		return v.redirect(ctx, target, status)
	}
	switch ok := status/100 == 2; {
	case status == http.StatusNotModified && v.task.Memo != nil:
		return v.reuse()
	case ok && !v.task.Request.Expect.Admits(resp.Header.Get("Content-Type")):
		if len(v.task.Request.Payload) > 0 {
			return lostItem(reasonMedia, v.url)
		}
		v.skip(reasonMedia)
	case ok || route.Accepts(status):
		return v.parse(ctx, route, resp)
	case (status == http.StatusNotFound || status == http.StatusGone) && !v.essential():
		v.page.Outcome = store.Broken
	default:
		return statusError(status)
	}
	return nil
}

func (v *visit) parse(ctx context.Context, route *Route, resp *components.Response) error {
	v.stage, v.resp = store.StageParse, resp
	parsed, err := route.Parse(ctx, resp)
	if errors.Is(err, components.ErrRetry) {
		return err
	}
	if bad, ok := errors.AsType[components.ItemErrors](err); ok {
		for _, err := range bad {
			v.fault(store.StageParse, v.task.Request.URL, err)
		}
		err = nil
	}
	v.follow(parsed.Follow)
	if err != nil {
		return err
	}
	v.page.Items = make([]store.Item, 0, parsed.Items)
	for i := range parsed.Items {
		switch err := fault.Guard(func() error { return v.process(ctx, parsed, i) }); {
		case errors.Is(err, components.ErrDrop):
			v.page.Dropped++
		case err != nil:
			v.fault(store.StageProcess, v.task.Request.URL, err)
		}
	}
	v.page.Outcome = store.Done
	v.remember(resp, parsed.Follow)
	return nil
}

func (v *visit) process(ctx context.Context, parsed Parsed, i int) error {
	v.keys = nil
	value, err := parsed.Process(ctx, i)
	if err != nil {
		return err
	}
	item, err := v.Encode(value)
	if err != nil {
		return err
	}
	item.Keys = v.keys
	v.page.Items = append(v.page.Items, item)
	return nil
}

func (v *visit) skip(reason string) {
	v.page.Outcome, v.page.Reason = store.Skipped, reason
}

func (v *visit) fail(reason string, err error) {
	v.page.Outcome, v.page.Reason, v.page.Items, v.page.Faults = store.Failed, reason, nil, nil
	v.fault(v.stage, v.task.Request.URL, err)
}

func (v *visit) fault(stage store.Stage, url string, err error) {
	f := store.Fault{Stage: stage, URL: weburl.Redact(url), Cause: err.Error(), Err: err}
	if p, ok := errors.AsType[*fault.Panic](err); ok {
		f.Stack = p.Stack
	}
	v.page.Faults = append(v.page.Faults, f)
}

// Unique implements [crawl.Engine]. An owner's place among the layers keeps its
// keys apart from those of others, in this process and the next.
func (v *visit) Unique(owner any, key string) bool {
	place := slices.Index(v.Layers, owner)
	if place < 0 {
		v.abort(errors.New("a Unique is in use that this crawler was not wired with; add it with processor.Chain"))
	}
	v.keys = append(v.keys, strconv.Itoa(place)+":"+key)
	return true
}

// Matched implements [crawl.Engine].
func (v *visit) Matched(selector string, found bool) {
	if v.page.Matched == nil {
		v.page.Matched = map[string]bool{}
	}
	v.page.Matched[selector] = found || v.page.Matched[selector]
}

func (v *visit) Running() bool { return true }

func (v *visit) Page() *components.Response { return v.resp }

func (v *visit) Stop(err error) { v.abort(err) }

func (v *visit) Warn(message string) { crawl.Warn(v.queue.ctx, message) }

func (v *visit) Idle() { v.Rest() }

func (v *visit) WaitForHost(ctx context.Context, req *components.Request) error {
	v.Leave(nil, nil)
	return v.Enter(ctx, req, 0)
}

func (v *visit) Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	if v.offline {
		return sender.Send(ctx, req)
	}
	if err := v.Enter(ctx, req, 0); err != nil {
		return nil, err
	}
	resp, err := sender.Send(ctx, req)
	v.Leave(resp, err)
	return resp, err
}

// DownloadFailed implements [crawl.Engine].
func (v *visit) DownloadFailed(url string, err error) { v.fault(store.StageDownload, url, err) }
