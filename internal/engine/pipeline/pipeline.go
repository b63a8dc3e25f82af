// Package pipeline takes one task to its result: robots.txt, the sender, then a
// redirect or the parser and the processor, and last the page's links, which
// become tasks by the rules of scope. It also makes tasks of seeds. It knows
// nothing of queues or the store, and waits for hosts only through a [Permit].
package pipeline

import (
	"context"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/engine/traps"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Config is what a crawler's pipelines have in common.
type Config struct {
	Wiring       Wiring
	Rules        Rules
	IgnoreRobots bool
	OneQueue     bool // all tasks go into the queue named "", not their hosts'
	Incremental  bool // items' keys must hold from one run to the next
	ReusePages   bool // unchanged pages may be taken from the last run

	// Encode makes a processed value into an item, and Decode remakes one from its Data.
	Encode func(value any) (store.Item, error)
	Decode func(data []byte) (store.Item, error)
}

// Wiring is the components of a crawler, up to the persister.
type Wiring struct {
	// Route picks the components for a request.
	Route func(label string, u weburl.URL) (Route, error)
	// Routed reports whether a route names u's host.
	Routed func(u weburl.URL) bool
	// Pace, if not nil, gives a request's own limits, as factory.Pace describes them.
	Pace func(*components.Request) (perHost int, delay time.Duration)
	// Layers lists every component, in the same order in each process of a job.
	Layers components.Layers
}

// A Route is a sender, a parser and a processor, with their types erased.
type Route struct {
	Name    string
	Sender  *Sender
	Accepts func(status int) bool
	Parse   func(context.Context, *components.Response) (Parsed, error)
	// ParseFailure is nil unless the parser is a components.FailureParser.
	ParseFailure func(ctx context.Context, req *components.Request, cause error) (Parsed, error)
}

// A Sender is a route's way to the web.
type Sender struct {
	HTTP      components.HTTPSender      // retries included
	Offline   bool                       // it asks no host, so it needs no slot
	UserAgent string                     // that it sends, if it says
	Resolver  components.ResolvingSender // nil unless it can tell its hosts' addresses
	// Trusts, if not nil, reports whether u's host is the one that the sender serves.
	Trusts func(u weburl.URL) bool
}

// Parsed is a page's parsed items, ready to be processed, and its requests.
type Parsed struct {
	Items int
	// Process calls keep with each item, or error, that the processor makes of one.
	Process func(ctx context.Context, item int, keep func(any, error))
	Follow  []*components.Request
}

// A Permit is a hold on a worker and on a host, as the scheduler's describes.
type Permit interface {
	Acquire(ctx context.Context, host string, req *components.Request) error
	Release(resp *components.Response, err error)
	Idle()
	RobotsRead(host string, crawlDelay time.Duration)
	Unanswered(host string, cause error, probe func() error)
	Denied(host string, cause error, probe func(url string) (denied bool))
}

// A Pipeline runs the tasks of one crawl. It is safe for concurrent use once
// its fields are set.
type Pipeline struct {
	Config *Config
	Robots *RobotsCache
	// Crawl takes the components' warnings, and their calls to stop.
	Crawl crawl.Engine
	// NewPermit returns a permit for exchanges that have no task of their own.
	NewPermit func() Permit
	// Known reports whether the store is sure to drop a link with this key, as
	// one that was queued or, if skipped is set, as one that was skipped.
	Known func(key string, skipped bool) bool
	// Inspector finds the pages that are suspect.
	Inspector *suspect.Inspector
	// EarlierSeeds is how many seeds earlier processes have read in this run.
	EarlierSeeds int64

	traps   traps.Detector
	secrets seedSecrets
}

// Run takes a task to its result. If ctx has ended by then, the result may be
// cut short, and must not be kept.
func (p *Pipeline) Run(ctx context.Context, task *store.Task, permit Permit) *store.Result {
	began := time.Now()
	v := &visit{pipeline: p, task: task, result: store.Result{Task: task}}
	v.fetcher = fetcher{pipeline: p, permit: permit, seedNo: task.SeedNo, engine: pageEngine{p.Crawl, v}}
	ctx = crawl.With(ctx, v.fetcher.engine)
	if err := fault.Guard(func() error { return v.run(ctx) }); err != nil {
		v.fail(err)
	}
	if v.failure != nil && v.route.ParseFailure != nil && ctx.Err() == nil {
		v.parseFailure(ctx)
	}
	v.releasePage(ctx)
	v.result.Took = time.Since(began)
	// The visit lives on in its context, which an idle connection may keep.
	result := v.result
	v.result, v.page = store.Result{}, nil
	return &result
}
