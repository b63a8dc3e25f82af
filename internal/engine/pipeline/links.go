package pipeline

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxURL         = 8 << 10
	maxDirectories = 32 // in a link's path
)

// follow turns a page's requests into tasks.
func (v *visit) follow(requests []*components.Request) {
	parent := v.task
	home := cmp.Or(parent.Home, parent.Request.URL)
	var inScope func(weburl.URL) bool
	for i, req := range requests {
		if req == nil {
			continue
		}
		if err := req.Err(); err != nil {
			v.addFault(store.StageParse, parent.Request.URL, err)
			continue
		}
		if isPlain(req) && v.pipeline.Known(req.URL, false) {
			v.result.SeenLinks++ // as most links are; they cost no more than this
			continue
		}
		if inScope == nil {
			inScope = v.pipeline.Config.Rules.scope(home)
		}
		task := &store.Task{Request: *req, Site: parent.Site, Home: home, SeedNo: parent.SeedNo}
		r := &task.Request
		r.Seed, r.Depth, r.Referer, r.RedirectedFrom = parent.Request.Seed, parent.Request.Depth+1, parent.Request.URL, ""
		if r.Vars == nil {
			r.Vars = parent.Request.Vars
		}
		v.applyRules(task, i, inScope)
		if v.pipeline.Known(task.Key, false) || task.Skip != "" && v.pipeline.Known(task.Key, true) {
			v.result.SeenLinks++
		} else {
			v.result.Next = append(v.result.Next, task)
		}
	}
}

// applyRules gives the page's i-th request its address and, if any, its reason to be skipped.
func (v *visit) applyRules(task *store.Task, i int, inScope func(weburl.URL) bool) {
	req, rules := &task.Request, &v.pipeline.Config.Rules
	u, err := weburl.Parse(req.URL)
	if err != nil {
		u, err = v.url.Resolve(req.URL)
	}
	if err != nil || len(u.String()) > maxURL {
		req.URL = weburl.Redact(req.URL)
		req.URL = strings.ToValidUTF8(req.URL[:min(len(req.URL), 256)], "")
		task.Key, task.Skip = req.URL, crawl.SkipNotWeb
		if err == nil {
			task.Skip, err = crawl.SkipLongURL, errLongURL
		}
		if len(req.Payload) > 0 {
			v.addFault(store.StageQueue, v.task.Request.URL, fmt.Errorf("the item's link %q: %w", req.URL, err))
		}
		return
	}
	u = u.WithoutUserinfo()
	if rules.DropQuery {
		u = u.WithoutQuery()
	}
	v.pipeline.address(task, u, v.task.Key, int64(i))

	detail := len(req.Payload) > 0 // it completes an item that is within the limits
	task.Skip = rules.skips(inScope, task, u)
	switch {
	case detail:
		if err := lostItem(task.Skip, u); err != nil {
			v.addFault(store.StageQueue, v.task.Request.URL, err)
		}
	case task.Skip != "":
	case rules.MaxDepth >= 0 && req.Depth > rules.MaxDepth:
		task.Skip = crawl.SkipDepth
	case directories(u) > maxDirectories:
		task.Skip = crawl.SkipTrap
	}
}

var errLongURL = fmt.Errorf("the URL is longer than the limit of %d bytes", maxURL)

// lostItem returns the error for an item whose detail page, u, is skipped for
// this reason. It is nil if the user asked for the skip, by a pattern or a limit.
func lostItem(skip string, u weburl.URL) error {
	var why string
	switch skip {
	case crawl.SkipScope:
		why = "is out of scope; widen the scope"
	case crawl.SkipMedia:
		why = "is not of the content that its request expects"
	default:
		return nil
	}
	return &crawl.Refusal{Reason: skip, Err: fmt.Errorf("the page that completes the item, %s, %s", u.WithoutUserinfo(), why)}
}

// address sets a task's URL, key and queue. Where it came from tells apart
// requests that are to be fetched Again, in a way that a restart repeats.
func (p *Pipeline) address(task *store.Task, u weburl.URL, parentKey string, position int64) {
	req := &task.Request
	route := p.hashRoute(req.URL)
	req.URL = u.String() + route
	req.Method = cmp.Or(strings.ToUpper(req.Method), http.MethodGet)
	if rules := &p.Config.Rules; rules.NoTrapCheck {
		task.Key = u.Canonical(rules.IgnoreParams) + route
	} else {
		task.Key = u.CanonicalWithoutSession(rules.IgnoreParams) + route
	}
	if !isPlain(req) {
		if !req.Again {
			parentKey, position = "", 0
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %s", req.Method, req.Label, req.Key, parentKey, position, req.Body))
		task.Key = fmt.Sprintf("%s %x", task.Key, sum[:16])
	}
	if !p.Config.OneQueue {
		task.Host = u.HostPort()
	}
}

// isPlain reports whether req is told from others by its URL alone.
func isPlain(req *components.Request) bool {
	return (req.Method == "" || req.Method == http.MethodGet) && len(req.Body) == 0 && req.Label == "" && req.Key == "" && !req.Again
}
