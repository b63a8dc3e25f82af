// Package politeness holds what crawls share in order to be polite together.
package politeness

import (
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
)

// Shared is each host's slots, pace and robots.txt. The zero value is ready to use.
type Shared struct {
	hosts  scheduler.Hosts
	robots pipeline.RobotsCache
}

// Parts returns what s holds. It is no method, since users have the type.
func Parts(s *Shared) (*scheduler.Hosts, *pipeline.RobotsCache) { return &s.hosts, &s.robots }
