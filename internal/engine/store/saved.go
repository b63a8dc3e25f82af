package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/internal/record/codec"
)

// ErrNothingToRetry is Open's error for Job.RetryFailed when there is no run.
var ErrNothingToRetry = errors.New("it holds no run whose failures could be retried; run the job without Options.RetryFailed")

// A SavedRun is a run as a store keeps it, the durable ones in JSON.
type SavedRun struct {
	No                      int64 // from 1
	ID                      string
	Name, Version, ItemType string
	Settings                []string `json:",omitempty"`
	Began, Ended            time.Time
	Good                    bool
	Accepted                bool `json:",omitempty"` // it was opened with Accept
	CountSites              bool // its sites' pages are being counted
	LastTask                int64
	Tally                   *Tally
}

// Resumes reports whether the job goes on with the latest run, which may be
// nil, rather than begin a new one.
func (job Job) Resumes(latest *SavedRun) (bool, error) {
	switch r := latest; {
	case r == nil && job.RetryFailed:
		return false, ErrNothingToRetry
	case r == nil || job.Fresh:
	case r.IsOf(job):
		return !r.Finished() || job.RetryFailed || job.Accept && r.acceptable(), nil
	case job.RetryFailed || !r.Finished() && (r.HasAnswers() || len(r.Tally.Failed) > 0):
		return false, fmt.Errorf("%w (it began %s)", ErrOtherJob, r.Began.Format("2006-01-02 15:04"))
	}
	return false, nil
}

// NewRun returns the run that follows the latest, which may be nil.
func (job Job) NewRun(latest *SavedRun) SavedRun {
	r := SavedRun{No: 1, ID: rand.Text(), Name: job.Name, Version: job.Version, ItemType: job.ItemType, Settings: job.Settings, Began: time.Now(), Tally: NewTally()}
	if latest != nil {
		r.No = latest.No + 1
	}
	return r
}

// Reopen notes that the job is at work on the run.
func (r *SavedRun) Reopen(job Job) {
	r.Ended, r.Good = time.Time{}, false
	r.CountSites, r.Accepted = job.CountSites, job.Accept
}

// Run returns the run as the engine sees it. last is the last good one before it, or nil.
func (r *SavedRun) Run(resumed bool, last *SavedRun) *Run {
	run := &Run{ID: r.ID, Began: r.Began, Resumed: resumed, Tally: r.Tally}
	if last != nil {
		run.Last = last.Tally
	}
	return run
}

// Finished reports whether the run has ended.
func (r *SavedRun) Finished() bool { return !r.Ended.IsZero() }

// acceptable reports whether checking the run again with Accept could make it good.
func (r *SavedRun) acceptable() bool { return !r.Good && !r.Accepted && r.Tally.Items > 0 }

// IsOf reports whether this job may go on with the run: it is the one that the
// run was started for, but may have gained settings and optional fields.
func (r *SavedRun) IsOf(job Job) bool {
	lacks := func(setting string) bool { return !slices.Contains(job.Settings, setting) }
	return r.Name == asStored(job.Name) && r.Version == asStored(job.Version) &&
		codec.Extends(asStored(job.ItemType), r.ItemType) && !slices.ContainsFunc(r.Settings, lacks)
}

// HasSameFields reports whether the run read its pages as this job does. One
// that has no Settings is taken at its Version's word.
func (r *SavedRun) HasSameFields(job Job) bool {
	return r.Version == asStored(job.Version) && r.ItemType == asStored(job.ItemType) &&
		(r.Settings == nil || slices.Equal(r.Settings, job.Settings))
}

// asStored returns s as JSON gives it back, with invalid UTF-8 replaced.
func asStored(s string) string { return string([]rune(s)) }

// HasAnswers reports whether any page of the run was done or found broken.
func (r *SavedRun) HasAnswers() bool { return r.Tally.Done+r.Tally.Broken > 0 }

// BeginRetry comes before [SavedRun.Retry] is given every entry with a failure of any kind.
func (r *SavedRun) BeginRetry() {
	r.Tally.Faults = nil
}

// Retry returns the task to queue in place of a failed page's entry, or nil if
// the entry stays in the log. The attempts and bytes that it cost stay counted.
func (r *SavedRun) Retry(e *Entry) *Task {
	tally := r.Tally
	isBadSeed := e.Task.ID == 0
	if e.Outcome != Failed || isBadSeed {
		for _, f := range e.Faults {
			tally.Faults = sample(tally.Faults, f)
		}
		return nil
	}
	tally.Failed[e.Reason]--
	if tally.Failed[e.Reason] == 0 {
		delete(tally.Failed, e.Reason)
	}
	tally.Queued++
	r.LastTask++
	task := e.Task
	task.ID = r.LastTask
	return &task
}

// Digests returns a short digest of each setting, sorted and without repeats.
func Digests(settings []string) (digests []string) {
	for _, setting := range settings {
		sum := sha256.Sum256([]byte(setting))
		digests = append(digests, hex.EncodeToString(sum[:6]))
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}
