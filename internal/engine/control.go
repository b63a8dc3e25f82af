package engine

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/secret"
)

// control answers package crawl for what concerns the whole run.
type control struct {
	crawl.NoEngine
	log      *slog.Logger
	cancel   context.CancelCauseFunc // of the run
	fresh    bool
	stopped  atomic.Bool // by a component, with an error
	finished atomic.Bool
	live     atomic.Bool

	mu       sync.Mutex
	warnings []string
}

func (c *control) Running() bool { return true }

func (c *control) Stop(err error) {
	c.stopped.Store(true)
	c.cancel(err)
}

func (c *control) Fresh() bool { return c.fresh }

func (c *control) Finish() { c.finished.Store(true) }

func (c *control) Live() { c.live.Store(true) }

func (c *control) Warn(message string) {
	message = secret.Hide(message)
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.warnings, message) {
		return
	}
	c.log.Warn(message)
	if len(c.warnings) < store.MaxSamples {
		c.warnings = append(c.warnings, message)
	}
}

func (c *control) allWarnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.warnings)
}
