// Package driver is where a cluster meets the engine. A store that several
// processes share hands out the tasks itself, in place of the engine's loop.
// All that comes before and after the loop is the same as on one machine.
package driver

import (
	"context"
	"sync/atomic"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/memory"
)

// A Driver is a store that runs the crawl.
type Driver interface {
	delivery.SharedLog
	// Drive does this process's share of the open run, and keeps the run's Tally
	// up to date with what all have done. It returns nil once every request has
	// its outcome. Nothing is left running when it returns.
	Drive(ctx context.Context, work *Work) error
}

// Work is what the engine's loop, or a driver, needs of the crawler.
type Work struct {
	Inspector *suspect.Inspector
	Options   *trawl.Options // with their defaults
	Pipeline  *pipeline.Config
	Crawl     crawl.Engine
	// What components have said through Crawl, by Live, Finish and Stop.
	Live, Finished, Stopped *atomic.Bool

	Seeds   components.Seeds
	Hosts   *scheduler.Hosts
	Memory  *memory.Budget
	LimitOf func(*components.Request) scheduler.Limit
	// Remember sets a batch's Remembered, if this process's components have changed it.
	Remember func(*store.Batch)
	// Deliver takes what this process has committed, and now and then an empty
	// receipt. It is called on Drive's goroutine, and its error ends the crawl.
	Deliver func(*store.Receipt) error
}
