package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
)

// A Batch is what one call of [Store.Commit] records.
type Batch struct {
	Seeds []*Task
	// SeedsRead is how many seeds have been read in all, counting those in
	// Seeds and BadSeeds. It is 0 if the batch brings none.
	SeedsRead int64
	// BadSeeds are seeds that could not be made into tasks. Each URL is counted
	// as a failure once, and is not queued by Job.RetryFailed.
	BadSeeds []Fault

	Results []*Result
	Pauses  map[string]time.Time // until when hosts have asked to be left alone
	// Remembered, unless it is nil, replaces the tally's.
	Remembered map[string]Remembered
}

// Empty reports whether there is nothing to record.
func (b *Batch) Empty() bool {
	return b.SeedsRead == 0 && b.Remembered == nil && len(b.Seeds)+len(b.BadSeeds)+len(b.Results)+len(b.Pauses) == 0
}

// AddBadSeed adds a seed that could not be made into a task.
func (b *Batch) AddBadSeed(bad *components.SeedError) {
	b.BadSeeds = append(b.BadSeeds, Fault{Stage: StageSeed, URL: bad.Where, Cause: bad.Err.Error(), Err: bad.Err})
}

// A Result is everything that came of one task.
type Result struct {
	Task    *Task
	Outcome Outcome
	Reason  string // of a skip or a failure, in a few words that many pages share
	Route   string

	Status   int
	Bytes    int
	Attempts int
	Took     time.Duration
	Reused   bool // the answer was 304, and the items and links came from Task.Cached

	Next      []*Task
	SeenLinks int    // links left out of Next, since the engine knew that they were seen
	Items     []Item // kept only if the outcome is Done
	Dropped   int
	Faults    []Fault
	Matched   map[string]bool  // by selector
	Counts    map[string]int64 // of crawl.Count
	Look      Look
	Cached    *CachedPage // for the next run
}

// Fetched reports whether the result counts toward the page limits.
func (r *Result) Fetched() bool { return r.Outcome.Fetched() }

// WindDown is for a page that began after a component had finished the crawl.
// Its links are skipped, or requests with payloads could go on for ever. A
// redirect goes on, and so does the one link that carries a half-built item.
func (r *Result) WindDown() {
	carriers := 0
	for _, link := range r.Next {
		if len(link.Request.Payload) > 0 {
			carriers++
		}
	}
	if r.Outcome == Redirected || carriers == 1 && len(r.Items)+r.Dropped == 0 {
		return
	}
	for _, link := range r.Next {
		link.Skip = cmp.Or(link.Skip, crawl.SkipFinished)
	}
}

// SkippedResult returns the result of a task that is not run.
func SkippedResult(task *Task, reason string) *Result {
	return &Result{Task: task, Outcome: Skipped, Reason: reason}
}

// FailedResult returns the result of a task that failed outside its pipeline.
func FailedResult(task *Task, reason string, err error) *Result {
	cause := Fault{Stage: StageQueue, URL: task.Request.URL, Cause: err.Error(), Err: err}
	return &Result{Task: task, Outcome: Failed, Reason: reason, Faults: []Fault{cause}}
}

// ExitedResult returns the result of a task whose goroutine a component ended.
func ExitedResult(task *Task) *Result { return FailedResult(task, "panic", fault.ErrExited) }

// A Receipt says what a store made of a [Batch].
type Receipt struct {
	// Seeds were admitted before the results' links. A resumed run reads its
	// seeds again, so one whose SeedNo is below Tally.Seeds is not counted as Seen.
	Seeds Admitted
	// Results holds a Failed result for each bad seed that was not counted
	// before, whose Task has an ID of 0, and then the batch's results in order.
	Results []Recorded
}

// Queued returns all the tasks that were queued, in the order of their IDs.
func (r *Receipt) Queued() []*Task {
	tasks := slices.Clone(r.Seeds.Queued)
	for _, recorded := range r.Results {
		tasks = append(tasks, recorded.Links.Queued...)
	}
	return tasks
}

// Admitted says what became of some new tasks.
type Admitted struct {
	Queued  []*Task // in their original order, and now with their IDs
	Skipped []*Task // recorded as skipped, for the first time
	// Seen counts the tasks that were dropped because their keys were seen. A
	// key whose task was Redirected is seen by links, but lets in one task with
	// Hops > 0, since sites do redirect back to where they started.
	Seen int
}

// Recorded says what was kept of one result.
type Recorded struct {
	Result *Result
	Links  Admitted // from Result.Next
	Items  []Item   // Result.Items without the duplicates; none unless the outcome is Done
	// Known counts the items left out because an earlier run got them, and
	// OverLimit those beyond Job.MaxItems.
	Known, OverLimit int
}

// ReasonBadSeed is the reason of the failure that stands for a bad seed.
const ReasonBadSeed = "bad seed"

// An Outcome is how a task ended.
type Outcome uint8

// The outcomes. Stored runs hold these numbers.
const (
	Done       Outcome = iota + 1 // parsed, items handed on
	Skipped                       // not fetched or not parsed, for a Reason
	Broken                        // a link that answered 404 or 410
	Failed                        // anything else; Faults[0] says what
	Redirected                    // the request goes on as Next[0], and is not yet counted
)

func (o Outcome) String() string {
	switch o {
	case Done:
		return "done"
	case Skipped:
		return "skipped"
	case Broken:
		return "broken"
	case Failed:
		return "failed"
	case Redirected:
		return "redirected"
	}
	return "unknown"
}

// Fetched reports whether the outcome counts toward the page limits.
func (o Outcome) Fetched() bool { return o == Done || o == Broken || o == Failed }

// An Item is one processed item.
type Item struct {
	Kind   string   // in a crawl of several types of item, which it is; not stored
	Value  any      // the U itself; not stored
	Data   []byte   // its encoding by package codec; nil with the memory store
	Fields []Fill   // what the Tally counts; not stored
	Keys   []string // it is a duplicate if an earlier kept item had any of these
}

// A Stage is the step at which something failed.
type Stage string

// The stages.
const (
	StageSeed     Stage = "seed"
	StageQueue    Stage = "queue"
	StageSend     Stage = "send"
	StageParse    Stage = "parse"
	StageProcess  Stage = "process"
	StageDownload Stage = "download"
	StageFollow   Stage = "follow" // a listing was cut short
)

// A Fault is the failure of a page or, on a Done page, of an item or a download.
type Fault struct {
	Stage Stage
	URL   string
	Cause string
	Stack string `json:",omitempty"` // of a panic
	Err   error  `json:"-"`          // the cause itself, in the process where it arose
}
