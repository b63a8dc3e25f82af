package pipeline

import (
	"errors"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/paging"
)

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
