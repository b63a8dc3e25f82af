package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/record/wire"
	"github.com/trawl/trawl/internal/web/reuse"
)

// inputsSize is the length of the digest that a cached page's Output starts with.
const inputsSize = 8

// inputs returns a digest of what a page's items depend on, apart from the page
// itself. With place, that includes the way by which the crawl came to it.
func (v *visit) inputs(variant string, place bool) []byte {
	req := &v.task.Request
	data := wire.Text(wire.Text(make([]byte, 0, 128), v.task.Site), req.Payload)
	if len(req.Vars) > 0 {
		data = fmt.Appendf(data, "%q", req.Vars)
	}
	data = append(data, variant...)
	if place {
		data = fmt.Appendf(data, " %d %s", req.Depth, req.Referer)
	}
	sum := sha256.Sum256(data)
	return sum[:inputsSize]
}

// sendConditionally asks for the page, unless it is as an earlier run cached it.
// The answer is a 304 only if the cached page can be used.
func (v *visit) sendConditionally(ctx context.Context, attemptsMade int) (*components.Response, error) {
	f, req, cached := &v.fetcher, &v.task.Request, v.task.Cached
	if cached != nil && v.pipeline.Config.ReusePages && attemptsMade == 0 && !v.pipeline.Crawl.Fresh() {
		conditions := reuse.Validators{ETag: cached.ETag, LastModified: cached.LastModified}.Header()
		resp, err := f.send(ctx, v.route.Sender, req, v.url, conditions)
		if err != nil || resp.StatusCode != http.StatusNotModified || v.stillHolds(cached, resp) {
			return resp, err
		}
	}
	v.task.Cached = nil
	return f.send(ctx, v.route.Sender, req, v.url, nil)
}

// stillHolds reports whether a 304 confirms a cached page. Its variant is among its inputs.
func (v *visit) stillHolds(cached *store.CachedPage, resp *components.Response) bool {
	madeFrom := func(place bool) bool { return bytes.HasPrefix(cached.Output, v.inputs(resp.Variant, place)) }
	return reuse.Confirms(resp, resp.Variant) && (madeFrom(false) || madeFrom(true))
}

// cache keeps what a faultless page gave, if its server can tell whether it changes.
func (v *visit) cache(resp *components.Response, follow []*components.Request) {
	if !v.pipeline.Config.ReusePages || v.sideFetched || len(v.result.Faults) > 0 || v.task.Request.Method != http.MethodGet {
		return
	}
	if validators := reuse.ValidatorsOf(resp); validators != (reuse.Validators{}) {
		output := store.AppendOutput(v.inputs(resp.Variant, v.itemsTellTheirPlace()), v.result.Items, follow)
		v.result.Cached = &store.CachedPage{ETag: validators.ETag, LastModified: validators.LastModified, Output: output}
	}
}

// itemsTellTheirPlace reports whether the page's items seem to hold its depth or
// the page that led to it, which can change while the page does not.
func (v *visit) itemsTellTheirPlace() bool {
	req, items := &v.task.Request, v.result.Items
	return len(items) > 0 && slices.ContainsFunc(row.Of[any]()(items[0].Value), func(f components.Field) bool {
		n, isInt := f.Value.(int64)
		text, _ := f.Value.(string)
		return isInt && n == int64(req.Depth) || text != "" && text == req.Referer
	})
}

// reuseCached takes an unchanged page's items and links from the last run.
func (v *visit) reuseCached() error {
	v.stage = store.StageParse
	items, follow, err := store.DecodeOutput(v.task.Cached.Output[inputsSize:])
	if err != nil {
		return err
	}
	for i, saved := range items {
		if items[i], err = v.pipeline.Config.Decode(saved.Data); err != nil {
			return err
		}
		items[i].Keys = saved.Keys
	}
	v.follow(follow)
	v.result.Look = v.pipeline.Inspector.Unchanged(v.task, suspect.Found(len(items), follow))
	v.result.Outcome, v.result.Items, v.result.Reused, v.result.Cached = store.Done, items, true, v.task.Cached
	return nil
}
