package componenttest

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// A Crawl stands in for the crawl that a component reaches through package
// [crawl], and records what it is told. It has no robots.txt, pacing or retries,
// and never waits. It is safe for concurrent use.
type Crawl struct {
	sender components.HTTPSender

	mu         sync.Mutex
	page       *components.Response
	warnings   []string
	matches    map[string]bool
	counts     map[string]int
	waits      []string
	idles      int
	keys       map[uniqueKey]bool
	duplicates []string
	downloads  map[string]error
	cutShort   []string
	finished   bool
	err        error
}

type uniqueKey struct {
	owner any
	key   string
}

// NewCrawl returns a Crawl that answers [crawl.Fetch] from sender, which it
// neither opens nor closes. With a nil sender every URL is a 404.
func NewCrawl(sender components.HTTPSender) *Crawl {
	if components.IsNil(sender) {
		sender = NewSender()
	}
	return &Crawl{sender: sender, matches: map[string]bool{}, keys: map[uniqueKey]bool{}, downloads: map[string]error{}}
}

// Context returns the context to give to the component under test.
func (c *Crawl) Context(parent context.Context) context.Context {
	return crawl.With(parent, fakeEngine{c: c})
}

// SetPage sets what [crawl.Page] returns, and so the URL against which
// [crawl.Fetch] resolves a relative one. It returns c.
func (c *Crawl) SetPage(page *components.Response) *Crawl {
	defer c.lock()()
	c.page = page
	return c
}

// Warnings returns the messages of [crawl.Warn], in order and without repeats.
func (c *Crawl) Warnings() []string {
	defer c.lock()()
	return slices.Clone(c.warnings)
}

// Matches returns the selectors given to [crawl.Matched], and whether each ever
// found anything.
func (c *Crawl) Matches() map[string]bool {
	defer c.lock()()
	return maps.Clone(c.matches)
}

// Counts returns what was counted with [crawl.Count].
func (c *Crawl) Counts() map[string]int {
	defer c.lock()()
	return maps.Clone(c.counts)
}

// Waits returns the URL of each call to [crawl.WaitForHost] or [crawl.Exchange].
func (c *Crawl) Waits() []string {
	defer c.lock()()
	return slices.Clone(c.waits)
}

// Idles returns how often [crawl.Idle] was called.
func (c *Crawl) Idles() int {
	defer c.lock()()
	return c.idles
}

// Duplicates returns a key for each item that [crawl.Unique] would have had
// dropped. As in a real crawl, the processor itself is not told.
func (c *Crawl) Duplicates() []string {
	defer c.lock()()
	return slices.Clone(c.duplicates)
}

// FailedDownloads returns the errors given to [crawl.DownloadFailed], by URL.
func (c *Crawl) FailedDownloads() map[string]error {
	defer c.lock()()
	return maps.Clone(c.downloads)
}

// CutShort returns the reasons given to [crawl.CutShort].
func (c *Crawl) CutShort() []string {
	defer c.lock()()
	return slices.Clone(c.cutShort)
}

// Finished reports whether [crawl.Finish] was called.
func (c *Crawl) Finished() bool {
	defer c.lock()()
	return c.finished
}

// Err returns the first error given to [crawl.Stop], which does nothing more.
func (c *Crawl) Err() error {
	defer c.lock()()
	return c.err
}

func (c *Crawl) lock() (unlock func()) {
	c.mu.Lock()
	return c.mu.Unlock
}

// A fakeEngine is the side of a Crawl that components see.
type fakeEngine struct {
	crawl.NoEngine
	c *Crawl
}

func (fakeEngine) Running() bool { return true }

func (e fakeEngine) Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	if err := e.WaitForHost(ctx, req); err != nil {
		return nil, err
	}
	return sender.Send(ctx, req)
}

func (e fakeEngine) WaitForHost(ctx context.Context, req *components.Request) error {
	defer e.c.lock()()
	e.c.waits = append(e.c.waits, req.URL)
	return ctx.Err()
}

func (e fakeEngine) Idle() {
	defer e.c.lock()()
	e.c.idles++
}

func (e fakeEngine) Page() *components.Response {
	defer e.c.lock()()
	return e.c.page
}

func (e fakeEngine) Warn(message string) {
	defer e.c.lock()()
	if !slices.Contains(e.c.warnings, message) {
		e.c.warnings = append(e.c.warnings, message)
	}
}

func (e fakeEngine) Stop(err error) {
	defer e.c.lock()()
	e.c.err = cmp.Or(e.c.err, err)
}

func (e fakeEngine) Matched(selector string, found bool) {
	defer e.c.lock()()
	e.c.matches[selector] = e.c.matches[selector] || found
}

func (e fakeEngine) Count(what string) {
	defer e.c.lock()()
	if e.c.counts == nil {
		e.c.counts = map[string]int{}
	}
	e.c.counts[what]++
}

func (e fakeEngine) Unique(owner any, key string) bool {
	if owner != nil && !reflect.ValueOf(owner).Comparable() { // it cannot be a map's key
		owner = reflect.TypeOf(owner)
	}
	defer e.c.lock()()
	if e.c.keys[uniqueKey{owner, key}] {
		e.c.duplicates = append(e.c.duplicates, key)
	}
	e.c.keys[uniqueKey{owner, key}] = true
	return true
}

func (e fakeEngine) DownloadFailed(url string, err error) {
	defer e.c.lock()()
	e.c.downloads[url] = err
}

func (e fakeEngine) CutShort(why string) {
	defer e.c.lock()()
	e.c.cutShort = append(e.c.cutShort, why)
}

func (e fakeEngine) Finish() {
	defer e.c.lock()()
	e.c.finished = true
}
