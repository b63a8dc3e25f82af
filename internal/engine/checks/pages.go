package checks

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"net/http"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/changes"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/extsort"
	"github.com/trawl/trawl/internal/record/wire"
	"github.com/trawl/trawl/internal/web/paging"
)

// A pastPage is a page as earlier runs knew it.
type pastPage struct {
	Site          string
	Seed, Referer digest // zero if there is none
	// Age counts the good runs since it was read, or if it never was, since it was first missed.
	Age     int
	Excused bool // the user has accepted that it cannot be read

	Read         bool
	Items, Found int // kept, and as in [store.Look]
	Bytes        int
	Leads        bool // to other pages
	HasNext      bool // it led to a further page of its listing
	IsNext       bool // it is such a page
}

// productive reports whether the page gave items or led to other pages.
func (p *pastPage) productive() bool { return p.Read && (p.Found > 0 || p.Leads) }

func (p *pastPage) append(b []byte) []byte {
	b = wire.Int(wire.Int(wire.Text(b, p.Site), p.Seed), p.Referer)
	b = wire.Int(wire.Int(wire.Int(wire.Int(b, p.Age), p.Items), p.Found), p.Bytes)
	for _, flag := range [...]bool{p.Excused, p.Read, p.Leads, p.HasNext, p.IsNext} {
		b = wire.Bool(b, flag)
	}
	return b
}

func readPastPage(r *wire.Reader) pastPage {
	return pastPage{
		Site: r.Text(), Seed: digest(r.Int64()), Referer: digest(r.Int64()),
		Age: r.Int(), Items: r.Int(), Found: r.Int(), Bytes: r.Int(),
		Excused: r.Bool(), Read: r.Bool(), Leads: r.Bool(), HasNext: r.Bool(), IsNext: r.Bool(),
	}
}

// A status is what became of a page. Of several requests for one URL, the highest counts.
type status uint8

const (
	notMet     status = iota
	skipped           // not fetched or not parsed
	redirected        // to a page that the run had met already, or whose outcome is filed under this URL too
	missing           // it answered 404 or 410
	read
	cutShort   // read, but its pagination stopped
	partlyRead // some of its items failed
	failed
)

// A presentPage is what became of a page in this run.
type presentPage struct {
	Status       status
	Site         string
	Reason       string // of a skip or a failure; the URL that it was redirected to
	Items, Found int    // kept, and as in [store.Look]
	FailedItems  int
	Bytes        int
	Blank        store.Blank
	Detail       bool // it completes an item
	IsNext       bool
	Moved        bool // this is the outcome of the page that it was redirected to
}

func presentOf(e *store.Entry) presentPage {
	p := presentPage{
		Site: e.Task.Site, Reason: e.Reason, Items: e.Items, Found: max(e.Look.Found, e.Items), Bytes: e.Size(), Blank: e.Look.Blank,
		Detail: e.Detail || e.Task.Request.Detail, IsNext: isNext(e),
	}
	notFound := e.Status == http.StatusNotFound || e.Status == http.StatusGone
	switch e.Outcome {
	case store.Skipped:
		p.Status = skipped
	case store.Redirected:
		p.Status, p.Reason = redirected, e.ToURL
	case store.Broken:
		p.Status = missing
	case store.Failed:
		p.Status = failed
		if notFound && !e.Detail { // a listing that names a detail page still has its item
			p.Status = missing
		}
	case store.Done:
		p.Status = read
		p.addFaults(e.Faults)
	}
	return p
}

func (p *presentPage) addFaults(faults []store.Fault) {
	for _, f := range faults {
		switch f.Stage {
		case store.StageDownload:
		case store.StageFollow:
			p.Status = max(p.Status, cutShort)
		case store.StageSend: // the parser made up for it
			p.Status, p.Reason = failed, f.Cause
		default:
			p.Status = max(p.Status, partlyRead)
			p.FailedItems++
		}
	}
}

// isNext reports whether a parser picked the page as a further one of its referer's listing.
func isNext(e *store.Entry) bool {
	req := &e.Task.Request
	if e.Detail || req.Detail || req.Referer == "" || req.Expect == components.PageContent && !paging.IsPaged(req.URL) {
		return false
	}
	return paging.IsPaged(req.URL) || paging.Listing(req.URL) == paging.Listing(req.Referer)
}

func (p *presentPage) append(b []byte) []byte {
	b = wire.Text(wire.Text(wire.Int(b, p.Status), p.Site), p.Reason)
	for _, n := range [...]int{p.Items, p.Found, p.FailedItems, p.Bytes, int(p.Blank)} {
		b = wire.Int(b, n)
	}
	return wire.Bool(wire.Bool(wire.Bool(b, p.Detail), p.IsNext), p.Moved)
}

func readPresentPage(r *wire.Reader) presentPage {
	return presentPage{
		Status: status(r.Int()), Site: r.Text(), Reason: r.Text(), Items: r.Int(), Found: r.Int(), FailedItems: r.Int(), Bytes: r.Int(),
		Blank: store.Blank(r.Int()), Detail: r.Bool(), IsNext: r.Bool(), Moved: r.Bool(),
	}
}

// A page is all that is known of one URL.
type page struct {
	url   string
	known bool // to earlier runs
	past  pastPage
	now   presentPage

	wasSeed, isSeed bool
}

// lists reports whether the page is one of a listing, between whose pages items move.
func (p *page) lists() bool {
	return p.past.Found > 1 || p.past.HasNext || p.past.IsNext || p.now.IsNext || paging.IsPaged(p.url)
}

// A pageTable joins, by URL, the facts about any number of pages.
type pageTable struct {
	sorted     extsort.Sorter
	key, value []byte

	// What was added last, since most pages repeat it.
	lastSeed, lastReferer string
	lastFact              fact
}

// A fact is a kind of record in a pageTable. Those of one URL are sorted in this order.
type fact uint8

const (
	factRead    fact = iota // a pastPage from the last log
	factCarried             // a pastPage from the last notes
	factLeads
	factHasNext
	factWasSeed
	factIsSeed
	factNow  // a presentPage
	factItem // an earlier item that was on the page
)

func (t *pageTable) add(url string, kind fact, value []byte) {
	t.key = binary.BigEndian.AppendUint64(t.key[:0], maphash.String(sortSeed, url))
	t.key = append(t.key, byte(kind))
	t.sorted.Add(t.key, value)
	t.value = value[:0]
}

var sortSeed = maphash.MakeSeed()

// start begins the value of a record that names its URL.
func (t *pageTable) start(url string) []byte { return wire.Text(t.value[:0], url) }

func (t *pageTable) addCarried(url string, past pastPage) {
	t.add(url, factCarried, past.append(t.start(url)))
}

// addPast adds an entry of the last good run's log.
func (t *pageTable) addPast(e *store.Entry) {
	req := &e.Task.Request
	t.addSeed(e, factWasSeed)
	then := presentOf(e)
	if then.Status == skipped && !isMissedSeed(then.Reason) || then.Status == redirected {
		return
	}
	past := pastPage{
		Site: e.Task.Site, Seed: digestOf(seedOf(e)), Referer: digestOf(req.Referer), IsNext: then.IsNext,
		Read: then.Status >= read && then.Status != failed, Items: e.Items, Found: then.Found, Bytes: then.Bytes,
	}
	if req.Seed == "" { // from a store of format 1, which did not keep what led where
		past.Leads, past.HasNext = true, past.Found > 1
	}
	if !past.Read {
		past.Age = 1
	}
	for _, url := range urlsOf(e) {
		t.add(url, factRead, past.append(t.start(url)))
	}
	kind := factLeads
	if past.IsNext {
		kind = factHasNext
	}
	if req.Referer != "" && past.Read && (req.Referer != t.lastReferer || kind != t.lastFact) {
		t.lastReferer, t.lastFact = req.Referer, kind
		t.add(req.Referer, kind, t.start(""))
	}
}

// addPresent adds an entry of this run's log.
func (t *pageTable) addPresent(e *store.Entry) {
	t.addSeed(e, factIsSeed)
	now := presentOf(e)
	for _, url := range urlsOf(e) {
		now.Moved = url != e.Task.Request.URL
		t.add(url, factNow, now.append(t.start(url)))
	}
}

func (t *pageTable) addSeed(e *store.Entry, kind fact) {
	if seed := seedOf(e); seed != t.lastSeed {
		t.lastSeed = seed
		t.add(seed, kind, t.start(seed))
		if kind == factIsSeed && seed != e.Task.Site {
			t.add(e.Task.Site, kind, t.start(e.Task.Site))
		}
	}
}

// seedOf returns the URL of an entry's seed. Where a store of format 1 has not
// kept that, the site stands in.
func seedOf(e *store.Entry) string {
	if seed := e.Task.Request.Seed; seed != "" {
		return seed
	}
	return e.Task.Site
}

// urlsOf returns the URLs that an entry is filed under.
func urlsOf(e *store.Entry) []string {
	req := &e.Task.Request
	return slices.Compact(slices.DeleteFunc([]string{req.URL, req.RedirectedFrom}, func(url string) bool { return url == "" }))
}

// addItem adds an earlier item, as a pastItem.
func (t *pageTable) addItem(it *changes.Item, place int64) {
	t.add(it.URL, factItem, it.Append(wire.Int(t.value[:0], place)))
}

// A pastItem is an earlier item, and its place in the order of the keys.
type pastItem struct {
	changes.Item
	place int64
}

// all yields each page with a nil item, and then again with each item that was
// added for it. Both are overwritten by the next.
func (t *pageTable) all() iter.Seq2[*page, *pastItem] {
	return func(yield func(*page, *pastItem) bool) {
		var p page
		var hash []byte
		pending := false
		for key, value := range t.sorted.All() {
			kind, isNew := fact(key[8]), !bytes.Equal(key[:8], hash)
			if pending && isNew && !yield(&p, nil) {
				return
			}
			if isNew {
				p, hash, pending = page{}, append(hash[:0], key[:8]...), true
			}
			r := wire.NewReader(value)
			if kind != factItem {
				p.learn(kind, r)
				continue
			}
			if pending && !yield(&p, nil) {
				return
			}
			pending = false
			if !yield(&p, &pastItem{place: r.Int64(), Item: changes.ReadItem(r)}) {
				return
			}
		}
		if pending {
			yield(&p, nil)
		}
	}
}

func (p *page) learn(kind fact, r *wire.Reader) {
	if url := r.Bytes(); p.url == "" {
		p.url = string(url)
	}
	switch kind {
	case factRead:
		if past := readPastPage(r); !p.past.Read || past.Found > p.past.Found {
			p.past, p.known = past, true
		}
	case factCarried:
		p.past, p.known = readPastPage(r), true
	case factLeads:
		p.past.Leads = true
	case factHasNext:
		p.past.Leads, p.past.HasNext = true, true
	case factWasSeed:
		p.wasSeed = true
	case factIsSeed:
		p.isSeed = true
	case factNow:
		if now := readPresentPage(r); now.outranks(&p.now) {
			p.now = now
		}
	}
}

// outranks reports whether p tells more about a URL than another request for it does.
func (p *presentPage) outranks(other *presentPage) bool {
	switch {
	case p.Moved && other.Status == redirected:
		return true
	case other.Moved && p.Status == redirected:
		return false
	}
	return p.Status > other.Status || p.Status == other.Status && p.Found > other.Found
}

// A digest stands for a URL. Stored runs hold these.
type digest int64

// digestOf returns the digest of a URL, or 0 for none.
func digestOf(url string) digest {
	if url == "" {
		return 0
	}
	return digest(store.Digest(url))
}
