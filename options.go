package trawl

import (
	"log/slog"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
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
	// the last.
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
