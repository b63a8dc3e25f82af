package componenttest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

const maxRedirects = 20 // as in a real crawl

func (e fakeEngine) Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	hop := *req
	var base weburl.URL
	if page := e.Page(); page != nil {
		base, _ = weburl.Parse(page.URL) // without it, an absolute URL still resolves
		hop.Referer = page.URL
	}
	for redirects := range maxRedirects + 1 {
		u, err := base.Resolve(hop.URL)
		if err != nil {
			return nil, err
		}
		if redirects > 0 && !weburl.SameHost(base, u) {
			hop.Header = nil // they were meant for the first host
		}
		hop.URL = u.WithoutUserinfo().String()
		resp, err := e.send(ctx, hop)
		if err != nil || resp.StatusCode/100 != 3 {
			return resp, err
		}
		target, ok := resp.Redirect()
		if !ok {
			return resp, nil
		}
		if becomesGet(hop.Method, resp.StatusCode) {
			hop.Method, hop.Body = http.MethodGet, nil
		}
		hop.RedirectedFrom = cmp.Or(hop.RedirectedFrom, hop.URL)
		base, hop.URL = u, target
	}
	return nil, crawl.Fail("redirects", fmt.Errorf("more than the limit of %d redirects", maxRedirects))
}

func becomesGet(method string, status int) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodHead
	}
	return method == http.MethodPost && (status == http.StatusMovedPermanently || status == http.StatusFound)
}

// send makes one exchange. A 2xx body goes to the context's sink, if there is
// one, even when the sender knows nothing of sinks.
func (e fakeEngine) send(ctx context.Context, req components.Request) (*components.Response, error) {
	sink, streamed := crawl.SinkFrom(ctx), false
	if sink != nil {
		ctx = crawl.WithSink(ctx, func(resp *components.Response) (io.Writer, error) {
			streamed = true
			return sink(resp)
		})
	}
	resp, err := e.c.sender.Send(ctx, &req)
	if err != nil {
		return nil, err
	}
	resp.Request, resp.URL = &req, cmp.Or(resp.URL, req.URL)
	if sink == nil || streamed || resp.StatusCode/100 != 2 {
		return resp, nil
	}
	body := resp.Body
	resp.Body = nil
	w, err := sink(resp)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(body); err != nil {
		return nil, err
	}
	return resp, nil
}
