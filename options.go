package trawl

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	// None turns a delay or a limit off.
	None = -1
	// Zero sets a limit on depth to 0, which the zero value cannot say.
	Zero = -2
)

// Options are a crawler's settings. The zero value, or nil, is safe and polite.
type Options struct {
	Concurrency  int           // pages at once, in all; 64 by default
	PerHost      int           // requests at once to one name and port; 4 by default
	Delay        time.Duration // between starts on a host; 100 ms by default
	IgnoreRobots bool

	// Scope says which links are followed, measured from where their seed's
	// redirects ended:
	//
	//	host        that host, with or without "www.", and hosts that routes name (the default)
	//	domain      its registrable domain
	//	subdomainN  that domain and the N labels before it
	//	directoryN  that host and its first N directories
	//	auto        its directory if it has one, else its subdomain, else its domain
	//	any         every link
	Scope string
	// ScopeFunc decides in place of Scope. It must be safe for concurrent use.
	ScopeFunc func(home, link string) bool
	// Allow and Deny are regular expressions. A link must match none of Deny
	// and, if there are any, one of Allow. Block is like Deny, for plain
	// substrings in any letter case.
	Allow, Deny, Block []string
	IgnoreParams       []string // parameters that do not make a URL another page
	DropQuery          bool     // take the query off every link

	// What lies beyond a limit is skipped. There are none by default.
	MaxPages          int
	MaxPagesPerSite   int // a site is a seed's host, with all that descends from it
	MaxDepth          int // links from the seed
	MaxDirectoryDepth int // directories in a link's path
	MaxTime           time.Duration

	// A run fails its checks, with [ErrCheckFailed], if an item lacks one of
	// the Require fields or there are fewer than MinItems. With a Store it also
	// does if its items or a field collapse against the last good run, unless
	// Accept is set. A database gets no items until the checks have passed;
	// without a Store they wait in memory.
	Require  []string
	MinItems int
	Accept   bool

	// Store makes the job survive a crash, and lets a run compare itself with
	// the last. One from package jetstream also shares it among many processes.
	Store Store
	// Job names what is crawled, and Version how pages are read. An unfinished
	// run resumes only if both are as they were; without a Job, its first seed
	// stands in. Setting a Version also lets a run reuse the items and links of
	// unchanged pages, so change it whenever a parser or processor changes.
	Job, Version string
	Fresh        bool // drop an unfinished run rather than resume it
	RetryFailed  bool // fetch only the last run's failed pages (not failed items or downloads), and complete its output
	// Changes receives a record for each item that was added, changed or removed
	// since the last good run. Items are matched by their Key fields.
	Changes components.Persister[components.Record]
	Key     []string

	Logger *slog.Logger // silent by default
	// Observer is told when the run starts and how each request ends. It gets
	// one call at a time, and the crawl waits for it.
	Observer func(Event)
}

// A Store keeps a job's queue and items. The packages under components/store
// make them; its methods are not for users, and may change.
type Store = store.Store

// config checks the options and fills in their defaults.
func (o *Options) config(order engine.Order, w engine.Wiring) (*engine.Config, error) {
	cfg := &engine.Config{
		Wiring: w, Order: order, IgnoreRobots: o.IgnoreRobots,
		Concurrency: cmp.Or(o.Concurrency, 64), PerHost: cmp.Or(o.PerHost, 4),
		Delay:    max(cmp.Or(o.Delay, 100*time.Millisecond), 0),
		MaxPages: int64(max(o.MaxPages, 0)), MaxPagesPerSite: int64(max(o.MaxPagesPerSite, 0)),
		MaxDepth: depth(o.MaxDepth), MaxTime: max(o.MaxTime, 0),
		Durable: o.Store != nil, Memos: o.Store != nil && o.Version != "", SameSeeds: o.Job == "",
	}
	if order == engine.OneByOne {
		cfg.Concurrency = 1
	}
	if cfg.PerHost < 0 {
		cfg.PerHost = cfg.Concurrency
	}
	var err error
	cfg.Rules, err = o.rules(w)
	return cfg, errors.Join(err, o.check())
}

func (o *Options) rules(w engine.Wiring) (engine.Rules, error) {
	scope, err := engine.ParseScope(o.Scope, w.Routed)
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
	rules := engine.Rules{
		Scope: scope, Allow: compile("allow", o.Allow), Deny: compile("deny", o.Deny),
		MaxDirectory: depth(o.MaxDirectoryDepth), IgnoreParams: o.IgnoreParams, DropQuery: o.DropQuery,
	}
	for _, part := range o.Block {
		if part != "" {
			rules.Block = append(rules.Block, strings.ToLower(part))
		}
	}
	return rules, err
}

func (o *Options) check() error {
	var errs []error
	refuse := func(when bool, why string) {
		if when {
			errs = append(errs, errors.New(why))
		}
	}
	_, remembers := o.Store.(store.Historian)
	changes := !components.IsNil(o.Changes)
	refuse(o.Concurrency < 0, "the concurrency must be at least 1")
	refuse(o.Scope != "" && o.ScopeFunc != nil, "set Scope or ScopeFunc, not both")
	refuse(o.RetryFailed && o.Store == nil, "retrying failures needs a store")
	refuse(o.RetryFailed && o.Fresh, "a fresh run has no failures to retry")
	refuse(changes && !remembers, "listing changes needs a store that keeps the last run")
	refuse(changes && len(o.Key) == 0, "listing changes needs a key: the fields that make an item the same item")
	return errors.Join(errs...)
}

// depth returns a limit on depth, negative for none.
func depth(limit int) int {
	if limit == Zero {
		return 0
	}
	return cmp.Or(limit, None)
}
