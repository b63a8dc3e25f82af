package trawl

import (
	"log/slog"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/politeness"
	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// None turns a delay or a limit off.
	None = -1
	// Zero sets a limit on depth, or MaxUnknown, to 0, which the zero value cannot say.
	Zero = -2
)

// Options are a crawler's settings. The zero value, or nil, is safe and polite.
type Options struct {
	// Concurrency is how many pages are worked on at once, in all. By default it
	// starts at 64, and grows to 512 while pages take under a second.
	Concurrency  int
	PerHost      int           // requests at once to one server; 4 by default
	Delay        time.Duration // between starts on a host; 100 ms by default
	IgnoreRobots bool
	// MaxMemory is about the most bytes that the bodies, trees, links and items of
	// a run's pages in flight take together: 512 MiB by default. Pages wait for room.
	MaxMemory int64
	// Politeness, if set, makes the crawlers that have the same one keep to each
	// host's limits together, and share its robots.txt. The calls of one crawler
	// that overlap always do.
	Politeness *Politeness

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
	// NoTrapCheck follows links even where pages no longer bring anything new,
	// and takes every parameter, a session's id too, to make another page.
	NoTrapCheck bool
	SkipNoIndex bool // take no items from pages marked noindex; their links are still followed

	// What lies beyond a limit is skipped. There are none by default.
	MaxItems          int // in the run, exactly
	MaxPages          int
	MaxPagesPerSite   int // a site is a seed's host, with all that descends from it
	MaxDepth          int // links from the seed
	MaxDirectoryDepth int // directories in a link's path
	MaxTime           time.Duration

	// Drain is how long the pages in progress may take to finish once the
	// context is cancelled. By default they are cancelled with it.
	Drain time.Duration

	// BatchSize is how many items each Persist gets, and BatchAge the longest
	// that an item waits for its batch to fill. With neither, the persister gets
	// what each commit brings, or more if it is a [components.BatchPersister]. The
	// last batch of a run may be smaller.
	BatchSize int
	BatchAge  time.Duration

	// A run fails its checks, with [ErrCheckFailed], if an item lacks one of
	// the Require fields or there are fewer than MinItems. RunAndSave needs one
	// item, unless MinItems is [None]. A persister gets no items until the checks
	// have passed, unless it is a [components.ProvisionalPersister]; without a
	// Store they wait in memory.
	Require  []string
	MinItems int
	// With a Store, a run also fails if its items or a field collapse against the
	// recent good runs, or if more than MaxUnknown percent of the last one's items
	// were neither seen again nor found to be gone. That is 10 by default, and may
	// be [Zero] or [None]. Accept turns these comparisons off.
	MaxUnknown int
	Accept     bool

	// Store makes the job survive a crash, and lets a run compare itself with
	// the last.
	Store Store
	// Job names what is crawled, and Version how pages are read. An unfinished
	// run resumes only if both are as they were; without a Job, its first seed
	// stands in. Setting a Version also lets a run reuse the items and links of
	// unchanged pages, so change it whenever a parser or processor changes.
	Job, Version string
	Fresh        bool // drop an unfinished run rather than resume it, and reuse no unchanged page
	RetryFailed  bool // fetch only the last run's failed pages (not failed items or downloads), and complete its output
	// Incremental leaves out what the job's earlier incremental runs got, if they
	// were good: items, by their Unique keys or else by all their fields, and the
	// pages of requests marked Detail. A run with nothing new is good.
	Incremental bool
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

// Politeness is what crawlers know of their hosts. Make one with new.
type Politeness = politeness.Shared
