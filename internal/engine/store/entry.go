package store

import (
	"hash/fnv"
	"iter"
	"time"

	"github.com/trawl/trawl/internal/record/wire"
)

// An Entry of a run's log is the outcome of a task, or a link that was only recorded.
type Entry struct {
	// Task has its request's Header, Body, Vars and Payload only if it failed.
	Task             Task
	Outcome          Outcome
	Reason           string
	Status, Attempts int
	Items            int // that were kept
	Took             time.Duration
	Faults           []Fault
	ToURL, ToKey     string // where it was redirected to

	// Logs of format 1 lack the rest.

	Bytes      int
	Detail     bool // its request had a payload
	Look       Look
	Keys       []int64     // for each kept item a digest of its one key, or 0; nil if none has any
	Duplicates []Duplicate // the items that were dropped for their one key
}

// A Duplicate is an item that was dropped because an earlier one had its key.
type Duplicate struct {
	Key  int64
	Data []byte
}

// A Look is what a page that was parsed looked like.
type Look struct {
	// Found counts its items, kept or not, and its links to detail pages.
	Found int
	// Blank says what kind of page it is, if nothing was Found.
	Blank Blank
	// Size is that of its body when it was last sent, if it answered 304.
	Size int
	// Frame is a digest of its markup. A few pages of each site have one.
	Frame []byte
}

// Blank tells apart the pages on which nothing was found. Stored runs hold these numbers.
type Blank uint8

// The kinds of blank page.
const (
	NotExamined Blank = iota
	Foreign           // it does not look like the site's other pages
	Framed            // it does
	SaysEmpty         // it says that there is nothing, or is the site's list with no entry
)

// Size returns the size of the page's body, or 0 if that is not known.
func (e *Entry) Size() int { return max(e.Bytes, e.Look.Size) }

// Shrunk reports whether a page that had this size and this many items has lost
// about as much as they took up. An earlier size of 0 is not known.
func Shrunk(before, now, items int) bool {
	const leastItem = 100 // bytes
	return before == 0 || now <= before-before/10 || now <= before-leastItem*items
}

// Entries yields what a commit adds to the log. Each Entry is overwritten by the next.
func Entries(receipt *Receipt) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		e := new(Entry)
		skipped := func(tasks []*Task) bool {
			for _, t := range tasks {
				*e = Entry{Outcome: Skipped, Reason: t.Skip}
				e.setTask(t)
				if !yield(e) {
					return false
				}
			}
			return true
		}
		if !skipped(receipt.Seeds.Skipped) {
			return
		}
		for i := range receipt.Results {
			recorded := &receipt.Results[i]
			e.setResult(recorded)
			if !yield(e) || !skipped(recorded.Links.Skipped) {
				return
			}
		}
	}
}

func (e *Entry) setTask(t *Task) {
	e.Task, e.Detail = *t, len(t.Request.Payload) > 0
	e.Task.Cached = nil
	if e.Outcome != Failed { // only a failed request may be sent again
		req := &e.Task.Request
		req.Header, req.Body, req.Vars, req.Payload = nil, nil, nil, nil
	}
}

func (e *Entry) setResult(recorded *Recorded) {
	r := recorded.Result
	e.Outcome, e.Reason, e.Status, e.Attempts = r.Outcome, r.Reason, r.Status, r.Attempts
	e.Items, e.Took, e.Faults, e.Bytes, e.Look = len(recorded.Items), r.Took, r.Faults, r.Bytes, r.Look
	e.ToURL, e.ToKey, e.Keys, e.Duplicates = "", "", nil, nil
	e.setTask(r.Task)
	if r.Outcome == Redirected && len(r.Next) > 0 {
		e.ToURL, e.ToKey = r.Next[0].Request.URL, r.Next[0].Key
	}
	if r.Outcome == Done {
		e.setKeys(r.Items, recorded.Items)
	}
	if recorded.Known+recorded.OverLimit > 0 { // not all that were left out are duplicates
		e.Duplicates = nil
	}
}

// setKeys notes the keys of the kept items, and which of all were duplicates.
func (e *Entry) setKeys(all, kept []Item) {
	next := 0 // in kept, which is in the order of all
	for _, item := range all {
		key := keyDigest(item.Keys)
		isKept := next < len(kept) && key == keyDigest(kept[next].Keys)
		switch {
		case isKept && key != 0:
			if e.Keys == nil {
				e.Keys = make([]int64, len(kept))
			}
			e.Keys[next] = key
		case !isKept && key != 0:
			e.Duplicates = append(e.Duplicates, Duplicate{Key: key, Data: item.Data})
		}
		if isKept {
			next++
		}
	}
}

func keyDigest(keys []string) int64 {
	if len(keys) != 1 {
		return 0
	}
	return Digest(keys[0])
}

// Digest returns the 64-bit FNV-1a hash of text. Stored runs hold these.
func Digest(text string) int64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return int64(h.Sum64())
}

// The optional parts of an encoded entry, in the bits above its outcome.
const (
	outcomeMask = 7
	partLook    = 8
	flagPayload = 16
	partFrame   = 32
	partKeys    = 64
	partSize    = 128
)

// An EntryWriter encodes a list of entries, each as its difference from the one before.
type EntryWriter struct {
	Data []byte

	prev       Task
	prevReason string
}

// Add appends e to Data.
func (w *EntryWriter) Add(e *Entry) {
	parts := bit(e.Bytes != 0 || e.Look.Found != 0 || e.Look.Blank != 0, partLook) | bit(e.Detail, flagPayload) |
		bit(e.Look.Size > 0, partSize) | bit(len(e.Look.Frame) > 0, partFrame) | bit(len(e.Keys)+len(e.Duplicates) > 0, partKeys)
	url := e.Task.Request.URL
	b := AppendTask(w.Data, &e.Task, &w.prev)
	b = wire.Int(b, int(e.Outcome)|parts)
	b = wire.Delta(b, e.Reason, w.prevReason)
	for _, n := range [...]int{e.Status, e.Attempts, e.Items, int(e.Took.Milliseconds()), len(e.Faults)} {
		b = wire.Int(b, n)
	}
	for _, f := range e.Faults {
		b = wire.Text(b, f.Stage)
		b = wire.Delta(b, f.URL, url)
		b = wire.Text(b, f.Cause)
		b = wire.Text(b, f.Stack)
	}
	if e.Outcome == Redirected {
		b = wire.Delta(b, e.ToURL, url)
		b = wire.Delta(b, e.ToKey, e.ToURL)
	}
	if parts&partLook != 0 {
		b = wire.Int(wire.Int(wire.Int(b, e.Bytes), e.Look.Found), e.Look.Blank)
	}
	if parts&partSize != 0 {
		b = wire.Int(b, e.Look.Size)
	}
	if parts&partFrame != 0 {
		b = wire.Text(b, e.Look.Frame)
	}
	if parts&partKeys != 0 {
		b = appendKeys(b, e)
	}
	w.Data = b
	w.prev, w.prevReason = e.Task, e.Reason
}

func appendKeys(b []byte, e *Entry) []byte {
	b = wire.Int(b, len(e.Keys))
	for _, key := range e.Keys {
		b = wire.Int(b, key)
	}
	b = wire.Int(b, len(e.Duplicates))
	for _, d := range e.Duplicates {
		b = wire.Text(wire.Int(b, d.Key), d.Data)
	}
	return b
}

// ReadEntries reads what an EntryWriter wrote, until r fails. Each Entry is
// overwritten by the next, and its byte slices are parts of r's data.
func ReadEntries(r *wire.Reader) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for e := new(Entry); r.More(); {
			readEntry(r, e)
			if r.Err() != nil || !yield(e) {
				return
			}
		}
	}
}

// readEntry turns e, the entry before, into the next one.
func readEntry(r *wire.Reader, e *Entry) {
	*e = Entry{Task: e.Task, Reason: e.Reason}
	ReadTask(r, &e.Task)
	url, parts := e.Task.Request.URL, r.Int()
	e.Outcome, e.Detail = Outcome(parts&outcomeMask), parts&flagPayload != 0 || len(e.Task.Request.Payload) > 0
	e.Reason = r.Delta(e.Reason)
	e.Status, e.Attempts, e.Items = r.Int(), r.Int(), r.Int()
	e.Took = time.Duration(r.Int()) * time.Millisecond
	for range r.Count() {
		e.Faults = append(e.Faults, Fault{Stage: Stage(r.Text()), URL: r.Delta(url), Cause: r.Text(), Stack: r.Text()})
	}
	if e.Outcome == Redirected {
		e.ToURL = r.Delta(url)
		e.ToKey = r.Delta(e.ToURL)
	}
	if parts&partLook != 0 {
		e.Bytes, e.Look.Found, e.Look.Blank = r.Int(), r.Int(), Blank(r.Int())
	}
	if parts&partSize != 0 {
		e.Look.Size = r.Int()
	}
	if parts&partFrame != 0 {
		e.Look.Frame = r.Bytes()
	}
	if parts&partKeys != 0 {
		for range r.Count() {
			e.Keys = append(e.Keys, r.Int64())
		}
		for range r.Count() {
			e.Duplicates = append(e.Duplicates, Duplicate{Key: r.Int64(), Data: r.Bytes()})
		}
	}
}
