package pipeline

import (
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/traps"
)

// checksTraps reports whether endless spaces are to be looked for. Under a limit
// on depth there are none, and links must keep their order.
func (r *Rules) checksTraps() bool { return !r.NoTrapCheck && r.MaxDepth < 0 }

// trapSkip returns the reason not to fetch a page that is in a trap or a copy, or "".
func (v *visit) trapSkip() string {
	if !v.pipeline.Config.Rules.checksTraps() {
		return ""
	}
	return v.pipeline.traps.Skips(v.task, v.url, v.pipeline.Crawl.Warn)
}

// observeTraps shows a parsed page to the detector, and skips it if it is only a
// copy of another.
func (v *visit) observeTraps(resp *components.Response) (mayBeTrap bool) {
	if !v.pipeline.Config.Rules.checksTraps() {
		return false
	}
	isCopy, mayBeTrap := v.pipeline.traps.Observe(traps.Page{URL: v.url, Response: resp, Result: &v.result}, v.pipeline.Crawl.Warn)
	if isCopy {
		v.skip(crawl.SkipCopy)
		v.result.Items, v.result.Next, v.result.Faults = nil, nil, nil
	}
	return mayBeTrap
}

// Advise warns if much of the crawl went to pages that the user may not want.
func (p *Pipeline) Advise() {
	if advice := p.traps.Advice(); advice != "" {
		p.Crawl.Warn(advice)
	}
}
