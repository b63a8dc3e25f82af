package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/secret"
)

func pageError(f store.Fault) *trawl.PageError {
	if f.Err == nil { // from before a resume
		f.Err = errors.New(f.Cause)
	}
	return &trawl.PageError{Stage: string(f.Stage), URL: secret.Hide(f.URL), Err: withoutSecrets(f.Err), Stack: f.Stack}
}

// withoutSecrets returns err, wrapped if its message has a secret in a URL.
func withoutSecrets(err error) error {
	if err == nil {
		return nil
	}
	if message := secret.Hide(err.Error()); message != err.Error() {
		return &rewordedError{message, err}
	}
	return err
}

type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }

func (e *rewordedError) Unwrap() error { return e.cause }

// hideSecrets returns the lines without the secrets in their URLs.
func hideSecrets(lines []string) (hidden []string) {
	for _, line := range lines {
		hidden = append(hidden, secret.Hide(line))
	}
	return hidden
}

func totals(run *store.Run) trawl.Totals {
	t := run.Tally
	return trawl.Totals{
		Began: run.Began, Resumed: run.Resumed,
		Done: int(t.Done), Skipped: sum(t.Skipped), Broken: int(t.Broken), Failed: sum(t.Failed), Queued: int(t.Queued),
		Items: int(t.Items), Bytes: t.Bytes,
	}
}

// fillReport brings the report up to date with the run's tally, less the secrets in its URLs.
func fillReport(r *trawl.Report, run *store.Run) {
	t := run.Tally
	r.Totals, r.Took = totals(run), time.Since(run.Began)
	r.SkippedBy, r.FailedBy, r.SkippedAt = counts(t.Skipped), counts(t.Failed), map[string]string{}
	for reason, url := range t.Examples {
		r.SkippedAt[reason] = secret.Hide(url)
	}
	r.Dropped, r.FailedItems, r.FailedFiles = int(t.Dropped+t.Duplicates), int(t.FailedItems), int(t.FailedFiles)
	r.CutShort = int(t.CutShort)
	r.Counts = counts(t.Counts)
	r.Retries, r.Unchanged, r.Known = int(t.Retries), int(t.Reused), int(t.Known)

	r.Failures, r.BrokenLinks, r.Fields = nil, nil, nil
	for _, f := range t.Faults {
		r.Failures = append(r.Failures, pageError(f))
	}
	for _, link := range t.BrokenLinks {
		r.BrokenLinks = append(r.BrokenLinks, trawl.BrokenLink{URL: secret.Hide(link.URL), Referer: secret.Hide(link.Referer)})
	}
	for _, route := range slices.Sorted(maps.Keys(t.Routes)) {
		for _, f := range t.Routes[route].Fields {
			r.Fields = append(r.Fields, trawl.FillRate{
				Route: route, Field: f.Name, Filled: int(f.Filled), Items: int(t.Routes[route].Items), EmptyAt: secret.Hide(f.EmptyAt),
			})
		}
	}
	r.Unmatched = t.Unmatched(run.Last)
}

// failuresError returns the error of a finished run in which something failed, or nil.
func failuresError(r *trawl.Report) error {
	n := r.Failed + r.FailedItems + r.FailedFiles + r.CutShort
	switch {
	case n == 0 && len(r.Doubts) > 0:
		return fmt.Errorf("%w: %s", trawl.ErrPagesFailed, strings.Join(r.Doubts, "; "))
	case n == 0 || r.Queued > 0:
		return nil
	case len(r.Failures) == 0:
		return trawl.ErrPagesFailed
	}
	return fmt.Errorf("%w (%d in all), first %s", trawl.ErrPagesFailed, n, r.Failures[0].Error())
}

func checksError(r *trawl.Report) error {
	if len(r.FailedChecks) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", trawl.ErrCheckFailed, strings.Join(r.FailedChecks, "; "))
}

func sum(by map[string]int64) (n int) {
	for _, count := range by {
		n += int(count)
	}
	return n
}

func counts(by map[string]int64) map[string]int {
	out := make(map[string]int, len(by))
	for reason, n := range by {
		out[reason] = int(n)
	}
	return out
}
