package store

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
)

// MaxSamples bounds each list of examples in a Tally.
const MaxSamples = 100

// A Tally is a run's totals. Its size does not grow with the run.
type Tally struct {
	Seeds     int64  // read from the source
	FirstSeed string // the Key of the first
	Queued    int64  // tasks with no outcome yet

	Done, Broken int64
	Skipped      map[string]int64 // by reason
	Failed       map[string]int64 // by reason

	Items, Dropped, Duplicates int64
	FailedItems, FailedFiles   int64
	Retries, Reused, Bytes     int64

	Routes      map[string]*RouteTally
	Matched     map[string]bool   // by selector: whether it ever did
	Examples    map[string]string // by reason for a skip: the first URL
	Faults      []Fault           // the first few
	BrokenLinks []BrokenLink      // the first few

	// Waits says, by host, when it may be asked again. Those that are over go
	// as others come. A Shared store keeps its own.
	Waits map[string]time.Time `json:",omitempty"`
}

// A RouteTally counts the items of one route.
type RouteTally struct {
	Items  int64
	Failed int64        // pages
	Fields []FieldTally // in the order met; at most 1,000
}

// A FieldTally counts the items that have a value for one field.
type FieldTally struct {
	Name    string
	Filled  int64
	EmptyAt string // a page on which it had none
}

// A BrokenLink is a link that answered 404 or 410.
type BrokenLink struct {
	URL, Referer string
}

// NewTally returns an empty Tally.
func NewTally() *Tally {
	return &Tally{
		Skipped: map[string]int64{}, Failed: map[string]int64{},
		Routes: map[string]*RouteTally{}, Matched: map[string]bool{}, Examples: map[string]string{},
	}
}

// Clone returns a copy that can be added to without changing t.
func (t *Tally) Clone() *Tally {
	c := *t
	c.Skipped, c.Failed = maps.Clone(t.Skipped), maps.Clone(t.Failed)
	c.Matched, c.Examples = maps.Clone(t.Matched), maps.Clone(t.Examples)
	c.Faults, c.BrokenLinks = slices.Clip(t.Faults), slices.Clip(t.BrokenLinks)
	c.Routes = make(map[string]*RouteTally, len(t.Routes))
	for name, route := range t.Routes {
		c.Routes[name] = &RouteTally{route.Items, route.Failed, slices.Clone(route.Fields)}
	}
	return &c
}

// Add counts a page whose tasks and items the store has judged.
func (t *Tally) Add(p *Page) {
	t.addNext(p)
	if p.Outcome == Seeded {
		t.Seeds = max(t.Seeds, p.Seeds)
		t.addWaits(p.Waits)
		return
	}
	if p.Task.Seen {
		return
	}
	if p.Task.ID != 0 {
		t.Queued--
	}
	t.Retries += int64(max(p.Attempts-1, 0))
	t.Bytes += int64(p.Bytes)
	url := p.Task.Request.URL
	switch p.Outcome {
	case Done:
		t.addDone(p)
	case Skipped:
		t.skip(p.Reason, url)
	case Broken:
		t.Broken++
		t.BrokenLinks = sample(t.BrokenLinks, BrokenLink{url, p.Task.Request.Referer})
	case Failed:
		if t.Failed[p.Reason]++; p.Task.ID != 0 {
			t.route(p.Route).Failed++
		}
	}
	for _, f := range p.Faults {
		t.Faults = sample(t.Faults, f)
	}
}

func (t *Tally) addNext(p *Page) {
	seen := int64(p.Seen)
	for _, next := range p.Next {
		if p.Outcome == Seeded && t.FirstSeed == "" {
			t.FirstSeed = next.Key
		}
		switch {
		case next.Seen && p.Outcome == Seeded && next.SeedNo < t.Seeds:
		case next.Seen:
			seen++
		case next.Skip != "":
			t.skip(next.Skip, next.Request.URL)
		default:
			t.Queued++
		}
	}
	if seen > 0 {
		t.Skipped[ReasonSeen] += seen
	}
}

// addWaits replaces the map, so that clones can share it.
func (t *Tally) addWaits(hosts []Host) {
	if len(hosts) == 0 {
		return
	}
	waits, now := map[string]time.Time{}, time.Now()
	maps.Copy(waits, t.Waits)
	for _, h := range hosts {
		waits[h.Name] = h.NotBefore
	}
	maps.DeleteFunc(waits, func(_ string, until time.Time) bool { return until.Before(now) })
	t.Waits = waits
}

func (t *Tally) skip(reason, url string) {
	if t.Skipped[reason]++; t.Skipped[reason] == 1 {
		t.Examples[reason] = url
	}
}

func (t *Tally) addDone(p *Page) {
	t.Done++
	t.Dropped += int64(p.Dropped)
	if p.Reused {
		t.Reused++
	}
	for selector, found := range p.Matched {
		t.Matched[selector] = found || t.Matched[selector]
	}
	for _, f := range p.Faults {
		if f.Stage == StageDownload {
			t.FailedFiles++
		} else {
			t.FailedItems++
		}
	}
	for _, item := range p.Items {
		if item.Duplicate {
			t.Duplicates++
			continue
		}
		t.Items++
		t.route(p.Route).add(item.Fields, p.Task.Request.URL)
	}
}

func (t *Tally) route(name string) *RouteTally {
	if t.Routes[name] == nil {
		t.Routes[name] = &RouteTally{}
	}
	return t.Routes[name]
}

// SameJob reports whether t, of a run under one Job.Name, counts the same job as
// other, of a run under another. Jobs with no name go by their first seeds.
func (t *Tally) SameJob(name string, other *Tally, otherName string) bool {
	return name == otherName && (name != "" || t.FirstSeed == other.FirstSeed)
}

// Inherit readies t to replace the same job's earlier tally as what runs are
// compared with. A route that failures left without most of its items keeps its
// earlier figures, or a change that came with the outage would go unnoticed.
func (t *Tally) Inherit(earlier *Tally) {
	for name, was := range earlier.Routes {
		if is := t.route(name); len(t.Failed) > 0 && 2*is.Items < was.Items {
			*is = *was
		}
	}
}

func (r *RouteTally) add(item []Fill, url string) {
	const maxFields = 1000
	r.Items++
	for i, f := range item {
		if i >= len(r.Fields) || r.Fields[i].Name != f.Name {
			i = slices.IndexFunc(r.Fields, func(known FieldTally) bool { return known.Name == f.Name })
		}
		if i < 0 {
			if i = len(r.Fields); i == maxFields {
				continue
			}
			r.Fields = append(r.Fields, FieldTally{Name: f.Name})
		}
		if field := &r.Fields[i]; f.Filled {
			field.Filled++
		} else if field.EmptyAt == "" {
			field.EmptyAt = url
		}
	}
}

// A Fill says whether one of an item's fields has a value.
type Fill struct {
	Name   string
	Filled bool
}

// FillOf returns the fill of each field, as like itself if that is the same.
func FillOf(item components.Record, like []Fill) []Fill {
	if slices.EqualFunc(item, like, func(f components.Field, was Fill) bool { return was == Fill{f.Name, filled(f.Value)} }) {
		return like
	}
	fills := make([]Fill, len(item))
	for i, f := range item {
		fills[i] = Fill{f.Name, filled(f.Value)}
	}
	return fills
}

func filled(value any) bool {
	switch v := value.(type) {
	case string:
		return v != ""
	case []any:
		return len(v) > 0
	case json.RawMessage:
		return !slices.Contains([]string{"", "null", "[]", "{}", `""`}, string(v[:min(len(v), 5)]))
	}
	return value != nil
}

func sample[E any](list []E, e E) []E {
	if len(list) < MaxSamples {
		return append(list, e)
	}
	return list
}
