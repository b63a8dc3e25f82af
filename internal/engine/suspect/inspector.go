// Package suspect tells, as pages are fetched, which of them answered with
// something else than they should: a challenge, a login, an error, or a page
// that is nothing like its site. It compares a page with its siblings in this
// run and in the last good one. Most pages cost it a look at their title.
package suspect

import (
	"cmp"
	"hash/maphash"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/paging"
)

const (
	// maxEarlierPages bounds the pages that are remembered of the last good run.
	// Package checks judges the rest, when the run has ended.
	maxEarlierPages = 100_000
	maxSites        = 20_000
)

// An Inspector examines the pages of one run. The zero value knows no earlier
// run. After LoadLastRun it is safe for concurrent use.
type Inspector struct {
	earlier    map[uint64]earlierPage // by the hash of the URL; nil on a first run
	incomplete bool                   // the last good run had more

	mu    sync.RWMutex
	sites map[string]*site

	// headings counts the pages by site, heading and size, in few enough slots to
	// forget those that do not repeat.
	headings [1024]atomic.Uint64
}

// An earlierPage is a page that the last good run read.
type earlierPage struct {
	found, size int32
	frame       []byte
}

var seed = maphash.MakeSeed()

// LoadLastRun reads the start of the last good run's log.
func (in *Inspector) LoadLastRun(log iter.Seq2[*store.Entry, error]) error {
	in.earlier = map[uint64]earlierPage{}
	read := 0
	for e, err := range log {
		if err != nil {
			return err
		}
		read++
		in.incomplete = read > maxEarlierPages
		if in.incomplete {
			break
		}
		if e.Outcome != store.Done {
			continue
		}
		page := earlierPage{found: int32(max(e.Look.Found, e.Items)), size: int32(e.Size())}
		if len(e.Look.Frame) > 0 {
			page.frame = append(page.frame, e.Look.Frame...)
			in.addSample(&e.Task, sample{features: decodeFrame(page.frame), size: e.Size(), earlier: true})
		}
		in.earlier[maphash.String(seed, firstURL(&e.Task.Request))] = page
	}
	return nil
}

// firstURL returns the URL that was asked for, before any redirect.
func firstURL(req *components.Request) string { return cmp.Or(req.RedirectedFrom, req.URL) }

// A section is the pages of a site that are of one kind.
type section struct {
	label, folder string
	detail        bool
}

func sectionOf(req *components.Request) section {
	return section{label: req.Label, folder: paging.Section(req.URL), detail: isDetail(req)}
}

func (in *Inspector) before(req *components.Request) earlierPage {
	if in.earlier == nil {
		return earlierPage{}
	}
	return in.earlier[maphash.String(seed, firstURL(req))]
}

// IsFirstRun reports whether there is no earlier run to go by.
func (in *Inspector) IsFirstRun() bool { return in.earlier == nil }

// Unchanged returns the look of a page that is as the last good run had it.
func (in *Inspector) Unchanged(task *store.Task, found int) store.Look {
	before := in.before(&task.Request)
	return store.Look{Found: found, Size: int(before.size), Frame: before.frame}
}

// siteOf returns a site, and makes it if it is new. The caller holds the lock.
func (in *Inspector) siteOf(name string) *site {
	if in.sites == nil {
		in.sites = map[string]*site{}
	}
	if in.sites[name] == nil {
		if len(in.sites) == maxSites {
			for other := range in.sites {
				delete(in.sites, other)
				break
			}
		}
		in.sites[name] = &site{}
	}
	return in.sites[name]
}

func (in *Inspector) addSample(task *store.Task, s sample) {
	in.mu.Lock()
	defer in.mu.Unlock()
	s.section = sectionOf(&task.Request)
	if site := in.siteOf(task.Site); len(site.samples) < 2*samplesPerSection*maxSections {
		site.samples = append(site.samples, s)
	}
}

// samplesOf returns a site's samples, which are only ever appended to, and
// whether it wants one more from the task's section.
func (in *Inspector) samplesOf(task *store.Task) (all samples, wanted bool) {
	in.mu.RLock()
	defer in.mu.RUnlock()
	site := in.sites[task.Site]
	if site == nil {
		return nil, true
	}
	return site.samples, site.wants(sectionOf(&task.Request))
}

// mayWait reports whether a page of a site without samples should wait for one.
// Once a wait has been in vain, no other page does.
func (in *Inspector) mayWait(name string, waited bool) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	site := in.siteOf(name)
	site.waited = site.waited || waited
	return !site.waited
}

// WorthRetrying reports whether a site's suspect pages may be better when they are asked for again.
func (in *Inspector) WorthRetrying(name string) bool {
	const maxInVain = 8
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.siteOf(name).suspects < maxInVain
}

// Retried takes note of whether asking again for a suspect page has helped.
func (in *Inspector) Retried(name string, helped bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	site := in.siteOf(name)
	site.suspects++
	if helped {
		site.suspects = 0
	}
}

// repeats counts a page, and returns how many of its site have had the same
// heading and about its size.
func (in *Inspector) repeats(name, heading string, size int) int {
	const countBits = 16
	const maxCount = 1<<countBits - 1
	hash := maphash.String(seed, name) ^ maphash.Comparable(seed, size/64) ^ maphash.String(seed, heading)<<1
	slot, tag := &in.headings[hash%uint64(len(in.headings))], hash&^maxCount
	count := uint64(1)
	if old := slot.Load(); old&^maxCount == tag {
		count = min(old&maxCount+1, maxCount)
	}
	slot.Store(tag | count) // of two at once, one may go uncounted
	return int(count)
}
