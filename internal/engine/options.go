package engine

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Unless the user sets Concurrency, it starts at the one and may grow to the other.
const defaultConcurrency, maxDefaultConcurrency = 64, 512

// maxWorkersOf returns how far the concurrency may grow.
func maxWorkersOf(opts *trawl.Options, order Order) int {
	if order == OneByOne || opts != nil && opts.Concurrency != 0 {
		return 0
	}
	return maxDefaultConcurrency
}

// withDefaults returns a copy of the options with no zero left that means a default.
func withDefaults(opts *trawl.Options, order Order) trawl.Options {
	o := *cmp.Or(opts, &trawl.Options{})
	o.Concurrency = cmp.Or(o.Concurrency, defaultConcurrency)
	if order == OneByOne && o.Concurrency > 0 {
		o.Concurrency = 1
	}
	o.PerHost = cmp.Or(o.PerHost, 4)
	o.Delay = cmp.Or(o.Delay, 100*time.Millisecond)
	o.MaxMemory = cmp.Or(o.MaxMemory, memory.DefaultBudget)
	if o.MaxMemory < 0 {
		o.MaxMemory = math.MaxInt64
	}
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

// limitOf says how hard a request's host may be asked.
func (c *Crawler[U]) limitOf(req *components.Request) scheduler.Limit {
	const unlimited = 1 << 20
	var own scheduler.Limit
	if pace := c.pipeline.Wiring.Pace; pace != nil {
		own.Slots, own.Delay = pace(req)
	}
	limit := scheduler.Limit{Slots: cmp.Or(own.Slots, c.opts.PerHost), Delay: max(cmp.Or(own.Delay, c.opts.Delay), 0)}
	if limit.Slots < 0 {
		limit.Slots = unlimited
	}
	return limit
}

func rulesOf(o *trawl.Options, w pipeline.Wiring) (pipeline.Rules, error) {
	scope, err := pipeline.ParseScope(o.Scope, w.Routed)
	if o.ScopeFunc != nil {
		scope = func(home weburl.URL) func(weburl.URL) bool {
			return func(u weburl.URL) bool { return o.ScopeFunc(home.String(), u.String()) }
		}
	}
	compile := func(what string, patterns []string) (list []*regexp.Regexp) {
		for _, pattern := range patterns {
			re, bad := regexp.Compile(pattern)
			if bad != nil {
				err = errors.Join(err, fmt.Errorf("%s pattern %q: %w", what, pattern, bad))
			}
			list = append(list, re)
		}
		return list
	}
	rules := pipeline.Rules{
		Scope: scope, Allow: compile("allow", o.Allow), Deny: compile("deny", o.Deny),
		MaxDepth: limitValue(o.MaxDepth), MaxDirectory: limitValue(o.MaxDirectoryDepth), IgnoreParams: o.IgnoreParams, DropQuery: o.DropQuery,
		NoTrapCheck: o.NoTrapCheck, SkipNoIndex: o.SkipNoIndex,
	}
	for _, part := range o.Block {
		if part != "" {
			rules.Block = append(rules.Block, strings.ToLower(part))
		}
	}
	return rules, err
}

func checkOptions(o *trawl.Options, order Order) error {
	var errs []error
	refuse := func(when bool, why string) {
		if when {
			errs = append(errs, errors.New(why))
		}
	}
	_, remembers := o.Store.(store.History)
	changes := !components.IsNil(o.Changes)
	_, shared := o.Store.(driver.Driver)
	refuse(shared && order != AsFinished, "a cluster cannot keep pages in order; use the Pool crawler")
	errs = append(errs, components.LayersOf(o.Store).Check())
	refuse(o.Concurrency < 0, "the concurrency must be at least 1")
	refuse(o.Scope != "" && o.ScopeFunc != nil, "set Scope or ScopeFunc, not both")
	refuse(o.RetryFailed && o.Store == nil, "retrying failures needs a store")
	refuse(o.BatchSize < 0 || o.BatchAge < 0, "Options.BatchSize and Options.BatchAge cannot be negative")
	refuse(o.Incremental && o.Store == nil, "Options.Incremental needs a store, to remember what earlier runs got")
	refuse(o.Incremental && changes, "Options.Incremental gives only what is new, so there is nothing for Options.Changes to compare")
	refuse(o.MaxUnknown > 100, "Options.MaxUnknown is a percentage, and cannot be over 100")
	refuse(o.RetryFailed && o.Fresh, "Options.Fresh drops the run whose failures Options.RetryFailed would fetch; use one of them")
	refuse(changes && !remembers, "listing changes needs a store that keeps the last run")
	refuse(changes && len(o.Key) == 0, "listing changes needs a key: the fields that make an item the same item")
	return errors.Join(errs...)
}

// limitValue returns the number for an option that may be trawl.Zero, negative for no limit.
func limitValue(limit int) int {
	if limit == trawl.Zero {
		return 0
	}
	return cmp.Or(limit, trawl.None)
}
