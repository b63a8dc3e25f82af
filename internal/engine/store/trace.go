package store

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/web/weburl"
)

// maxSteps bounds a trace, since a job may post to one URL a million times.
const maxSteps = 100

// Trace tells what became of a URL, from a run's log and queue, which it may
// read several times.
func Trace(url string, log iter.Seq2[*Entry, error], queue iter.Seq2[*Task, error]) ([]ledger.Step, error) {
	const maxHops = 32 // redirects may form a loop
	t := tracer{urls: spellings(url), targets: map[string]int{}}
	// A redirect may lead to a page that comes earlier in the log, so read it
	// again until no new target turns up.
	for range maxHops {
		known := len(t.targets)
		t.found = nil
		if err := t.read(log, queue); err != nil {
			return nil, err
		}
		if len(t.targets) == known {
			break
		}
	}
	slices.SortStableFunc(t.found, func(a, b foundStep) int { return cmp.Compare(a.hops, b.hops) })
	steps := make([]ledger.Step, len(t.found))
	for i, h := range t.found {
		steps[i] = h.step
	}
	return steps, nil
}

// spellings returns the ways in which the log may hold a URL as it was typed.
func spellings(typed string) []string {
	typed = weburl.Trim(typed)
	all, candidates := []string{typed}, []string{typed}
	if _, err := weburl.Parse(typed); errors.Is(err, weburl.ErrScheme) {
		candidates = []string{"https://" + typed, "http://" + typed}
	}
	for _, candidate := range candidates {
		if u, err := weburl.Parse(candidate); err == nil {
			all = append(all, u.WithoutUserinfo().String(), u.Canonical(nil))
		}
	}
	return all
}

// A tracer collects the steps of one URL from the log and the queue.
type tracer struct {
	urls    []string
	targets map[string]int // the keys that redirects lead to, and after how many
	found   []foundStep
}

type foundStep struct {
	step ledger.Step
	hops int // redirects from the URL asked for
}

func (t *tracer) read(log iter.Seq2[*Entry, error], queue iter.Seq2[*Task, error]) error {
	for e, err := range log {
		if err != nil || !t.visit(e, e.Outcome.String()) {
			return err
		}
	}
	for task, err := range queue {
		if err != nil || !t.visit(&Entry{Task: *task}, "queued") {
			return err
		}
	}
	return nil
}

func (t *tracer) visit(e *Entry, outcome string) bool {
	canonical, _, _ := strings.Cut(e.Task.Key, " ")
	hops, wanted := t.targets[e.Task.Key]
	if slices.Contains(t.urls, canonical) || slices.Contains(t.urls, e.Task.Request.URL) {
		hops, wanted = 0, true
	}
	if !wanted || len(t.found) == maxSteps {
		return len(t.found) < maxSteps
	}
	if _, known := t.targets[e.ToKey]; e.Outcome == Redirected && !known {
		t.targets[e.ToKey] = hops + 1
	}
	req := &e.Task.Request
	step := ledger.Step{
		URL: req.URL, Method: req.Method, Label: req.Label, Referer: req.Referer, Depth: req.Depth,
		Outcome: outcome, Reason: e.Reason, MovedTo: e.ToURL, Status: e.Status, Attempts: e.Attempts,
		Seconds: e.Took.Seconds(), Items: e.Items, Failures: e.failures(),
	}
	t.found = append(t.found, foundStep{step: step, hops: hops})
	return true
}

// failures returns the entry's faults as a ledger tells them.
func (e *Entry) failures() (failures []ledger.Failure) {
	for i, fault := range e.Faults {
		f := ledger.Failure{
			Of: "item", URL: fault.URL, Site: e.Task.Site, Referer: e.Task.Request.Referer,
			Stage: string(fault.Stage), Cause: fault.Cause, Stack: fault.Stack,
		}
		switch {
		case i == 0 && e.Outcome == Failed:
			f.Of, f.Reason, f.Status, f.Attempts = "page", e.Reason, e.Status, e.Attempts
		case fault.Stage == StageDownload:
			f.Of, f.Referer = "download", e.Task.Request.URL
		case fault.Stage == StageFollow:
			f.Of = "listing"
		}
		failures = append(failures, f)
	}
	return failures
}

// Failures yields the failures among some entries.
func Failures(entries iter.Seq2[*Entry, error]) iter.Seq2[ledger.Failure, error] {
	return Sequence(func(yield func(ledger.Failure) bool) error {
		for e, err := range entries {
			if err != nil {
				return err
			}
			for _, f := range e.failures() {
				if !yield(f) {
					return nil
				}
			}
		}
		return nil
	})
}

// BrokenLinks yields the broken links among some entries.
func BrokenLinks(entries iter.Seq2[*Entry, error]) iter.Seq2[ledger.BrokenLink, error] {
	return Sequence(func(yield func(ledger.BrokenLink) bool) error {
		for e, err := range entries {
			if err != nil {
				return err
			}
			req := &e.Task.Request
			link := ledger.BrokenLink{URL: req.URL, RedirectedFrom: req.RedirectedFrom, Referer: req.Referer, Status: e.Status}
			if e.Outcome == Broken && !yield(link) {
				break
			}
		}
		return nil
	})
}
