package store

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// MaxSamples bounds each list of examples in a Tally.
const MaxSamples = 100

// MaxFields bounds the fields that are counted of one kind of item.
const MaxFields = 1000

// A Tally is a run's totals. Its size does not grow with the run.
type Tally struct {
	Seeds     int64  // read from the source
	FirstSeed string // the Key of the first
	Queued    int64  // tasks with no outcome yet

	Done, Broken int64
	Skipped      map[string]int64 // by reason
	Failed       map[string]int64 // by reason

	Items, Dropped, Duplicates int64
	Known                      int64 `json:",omitempty"` // items that an earlier run got
	FailedItems, FailedFiles   int64
	CutShort                   int64 `json:",omitempty"` // listings
	Retries, Reused, Bytes     int64

	Routes      map[string]*RouteTally
	Matched     map[string]bool   // by selector: whether it ever did
	Counts      map[string]int64  `json:",omitempty"` // of crawl.Count
	Examples    map[string]string // by reason for a skip: the first URL
	Faults      []Fault           // the first few
	BrokenLinks []BrokenLink      // the first few

	// Remembered is what components keep with the run, by key. It is only ever
	// replaced whole, so clones share it.
	Remembered map[string]Remembered `json:",omitempty"`

	// Pauses says, by host, when it may be asked again. Pauses that have ended
	// are dropped whenever one is added.
	Pauses map[string]time.Time `json:"Waits,omitempty"`
}

// Remembered is a value that a component gave to [crawl.Remember].
type Remembered struct {
	Value string
	Run   string // the ID of the run that it is from
}

// A RouteTally counts the items of one route.
type RouteTally struct {
	Items  int64
	Fields []FieldTally // in the order met; at most MaxFields
}

// A FieldTally counts the items that have a value for one field.
type FieldTally struct {
	Name    string
	Filled  int64
	EmptyAt string // a page on which it had none
	Zeros   int64  `json:",omitempty"` // of the filled ones, those with the float 0
	ZeroAt  string `json:",omitempty"`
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
	c.Counts = maps.Clone(t.Counts)
	c.Faults, c.BrokenLinks = slices.Clip(t.Faults), slices.Clip(t.BrokenLinks)
	c.Routes = make(map[string]*RouteTally, len(t.Routes))
	for name, route := range t.Routes {
		c.Routes[name] = &RouteTally{route.Items, slices.Clone(route.Fields)}
	}
	return &c
}

// Fetched returns how many pages count toward the page limits.
func (t *Tally) Fetched() int64 {
	n := t.Done + t.Broken - t.Failed[ReasonBadSeed]
	for _, failed := range t.Failed {
		n += failed
	}
	return n
}

// Add counts a batch, given what the store made of it.
func (t *Tally) Add(batch *Batch, receipt *Receipt) {
	if t.FirstSeed == "" && len(batch.Seeds) > 0 {
		t.FirstSeed = batch.Seeds[0].Key
	}
	t.Seeds = max(t.Seeds, batch.SeedsRead)
	t.addTasks(receipt.Seeds)
	for _, recorded := range receipt.Results {
		t.addResult(recorded)
	}
	t.addPauses(batch.Pauses)
	if batch.Remembered != nil {
		t.Remembered = batch.Remembered
	}
}

func (t *Tally) addResult(recorded Recorded) {
	r := recorded.Result
	t.addTasks(recorded.Links)
	t.addSeen(r.SeenLinks)
	wasQueued := r.Task.ID != 0 // a bad seed never was
	if wasQueued {
		t.Queued--
	}
	t.Retries += int64(max(r.Attempts-1, 0))
	t.Bytes += int64(r.Bytes)
	switch r.Outcome {
	case Done:
		t.addDone(recorded)
	case Skipped:
		t.addSkip(r.Reason, r.Task.Request.URL)
	case Broken:
		t.Broken++
		t.BrokenLinks = sample(t.BrokenLinks, BrokenLink{r.Task.Request.URL, r.Task.Request.Referer})
	case Failed:
		t.Failed[r.Reason]++
	}
	for _, f := range r.Faults {
		t.Faults = sample(t.Faults, f)
	}
}

func (t *Tally) addTasks(admitted Admitted) {
	t.Queued += int64(len(admitted.Queued))
	for _, task := range admitted.Skipped {
		t.addSkip(task.Skip, task.Request.URL)
	}
	t.addSeen(admitted.Seen)
}

func (t *Tally) addSeen(n int) {
	if n > 0 {
		t.Skipped[crawl.SkipSeen] += int64(n)
	}
}

// addPauses replaces the map, so that clones can share it.
func (t *Tally) addPauses(added map[string]time.Time) {
	if len(added) == 0 {
		return
	}
	pauses := map[string]time.Time{}
	maps.Copy(pauses, t.Pauses)
	maps.Copy(pauses, added)
	now := time.Now()
	maps.DeleteFunc(pauses, func(_ string, until time.Time) bool { return until.Before(now) })
	t.Pauses = pauses
}

func (t *Tally) addSkip(reason, url string) {
	t.Skipped[reason]++
	if t.Skipped[reason] == 1 {
		t.Examples[reason] = url
	}
}

func (t *Tally) addDone(recorded Recorded) {
	r, kept := recorded.Result, recorded.Items
	t.Done++
	t.Dropped += int64(r.Dropped)
	t.Known += int64(recorded.Known)
	if r.Reused {
		t.Reused++
	}
	for what, n := range r.Counts {
		if t.Counts == nil {
			t.Counts = map[string]int64{}
		}
		t.Counts[what] += n
	}
	for selector, found := range r.Matched {
		t.Matched[selector] = found || t.Matched[selector]
	}
	for _, f := range r.Faults {
		switch f.Stage {
		case StageDownload:
			t.FailedFiles++
		case StageFollow:
			t.CutShort++
		default:
			t.FailedItems++
		}
	}
	t.Items += int64(len(kept))
	t.Duplicates += int64(len(r.Items) - len(kept) - recorded.Known - recorded.OverLimit)
	for _, item := range kept {
		t.route(Group(r.Route, item.Kind)).add(item.Fields, r.Task.Request.URL)
	}
}

// Group returns the name in Routes of a route's items of one kind, whose fields are counted together.
func Group(route, kind string) string {
	if kind == "" {
		return route
	}
	return strings.TrimSpace(route + " (" + kind + ")")
}

// IsOfKind reports whether a name from [Group] names a kind.
func IsOfKind(group string) bool { return strings.HasSuffix(group, ")") }

func (t *Tally) route(name string) *RouteTally {
	if t.Routes[name] == nil {
		t.Routes[name] = &RouteTally{}
	}
	return t.Routes[name]
}

func (r *RouteTally) add(item []Fill, url string) {
	r.Items++
	for i, fill := range item {
		if field := r.field(fill.Name, i); field != nil {
			field.Add(fill, url)
		}
	}
}

// Add counts the field of an item from the page at url.
func (f *FieldTally) Add(fill Fill, url string) {
	if !fill.Filled {
		f.EmptyAt = cmp.Or(f.EmptyAt, url)
		return
	}
	f.Filled++
	if fill.Zero {
		f.Zeros++
		f.ZeroAt = cmp.Or(f.ZeroAt, url)
	}
}

// field finds or adds a field, which is most likely at the given index. It
// returns nil if there is no room for another.
func (r *RouteTally) field(name string, likely int) *FieldTally {
	if likely < len(r.Fields) && r.Fields[likely].Name == name {
		return &r.Fields[likely]
	}
	if i := slices.IndexFunc(r.Fields, func(f FieldTally) bool { return f.Name == name }); i >= 0 {
		return &r.Fields[i]
	}
	if len(r.Fields) == MaxFields {
		return nil
	}
	r.Fields = append(r.Fields, FieldTally{Name: name})
	return &r.Fields[len(r.Fields)-1]
}

// A Fill says whether one of an item's fields has a value.
type Fill struct {
	Name   string
	Filled bool
	Zero   bool // the value is the float 0, which is how a struct's field is left empty
}

// FillOfField says whether a field has a value.
func FillOfField(f components.Field) Fill {
	number, isFloat := f.Value.(float64)
	return Fill{Name: f.Name, Filled: filled(f.Value), Zero: isFloat && number == 0}
}

// FillOf says which of an item's fields have values. If the answer equals
// previous, it returns that slice, so that most items allocate nothing.
func FillOf(item components.Record, previous []Fill) []Fill {
	if slices.EqualFunc(item, previous, func(f components.Field, was Fill) bool { return was == FillOfField(f) }) {
		return previous
	}
	fills := make([]Fill, len(item))
	for i, f := range item {
		fills[i] = FillOfField(f)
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

// sample appends e unless the list is full.
func sample[E any](list []E, e E) []E {
	if len(list) < MaxSamples {
		return append(list, e)
	}
	return list
}
