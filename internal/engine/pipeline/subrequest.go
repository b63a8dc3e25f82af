package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	// maxSlotTime is how long a subrequest keeps its slot. Pages hold requests open
	// to hear of news, and those must not keep the host's other requests waiting.
	maxSlotTime = 5 * time.Second
	// maxSubrequestPause is the longest Retry-After of another host that subrequests wait out.
	// That of the page's own host is for its sender to pass on to the retry policy.
	maxSubrequestPause = time.Minute
)

// Subrequest has a permit of its own, so that several can run at once, and the
// page gives up its own, which may be the host's only one.
func (e senderEngine) Subrequest(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	page := e.fetcher
	page.permit.Idle()
	f := &fetcher{pipeline: page.pipeline, permit: page.pipeline.NewPermit(), engine: page.engine, seedNo: page.seedNo}
	defer f.permit.Idle()
	ctx = crawl.With(ctx, senderEngine{e.Engine, f, e.sender, e.url})
	if err := f.checkRobots(ctx, e.sender, req, u); err != nil {
		return nil, err
	}
	if e.sender.Offline {
		return sender.Send(ctx, req)
	}
	if err := acquire(ctx, f.permit, req); err != nil {
		return nil, err
	}
	defer time.AfterFunc(maxSlotTime, f.permit.Idle).Stop()
	resp, err := sender.Send(ctx, req)
	if ctx.Err() != nil { // the page has ended, which says nothing of the host
		return nil, context.Cause(ctx)
	}
	if err == nil && resp.StatusCode >= 300 && !weburl.SameHost(e.url, u) {
		if wait := fault.RetryAfter(resp.Header); wait > maxSubrequestPause {
			resp, err = nil, &crawl.Refusal{Reason: "Retry-After too long", GiveUpFor: wait, Err: fmt.Errorf("HTTP %d with a Retry-After of %s", resp.StatusCode, wait)}
		}
	}
	f.permit.Release(resp, err)
	return resp, err
}
