package sqlite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Step is what came of one request.
type Step struct {
	URL     string `json:"url"`
	Method  string `json:"method,omitempty"`
	Label   string `json:"label,omitempty"`
	Referer string `json:"referer,omitempty"` // the page that led to it
	Depth   int    `json:"depth"`
	// Outcome is "done", "skipped", "broken", "failed", "redirected" or, if there
	// is none yet, "queued".
	Outcome  string           `json:"outcome"`
	Reason   string           `json:"reason,omitempty"` // of a skip or a failure
	MovedTo  string           `json:"moved_to,omitempty"`
	Status   int              `json:"status,omitempty"`
	Attempts int              `json:"attempts,omitempty"`
	Seconds  float64          `json:"seconds,omitempty"`
	Items    int              `json:"items"`
	Failures []ledger.Failure `json:"failures,omitempty"`
}

// maxSteps bounds a trace, since a job may post to one URL a million times.
const maxSteps = 100

// Trace tells what became of a URL, which may lack a scheme: the steps of the
// requests for it, and then those of the redirects that followed, 100 at most.
// There are none if the run never met it.
func (l *Ledger) Trace(ctx context.Context, url string) ([]Step, error) {
	t := tracer{urls: spellings(url), targets: map[string]int{}}
	// A redirect may lead to a page that comes earlier in the log, so read it
	// again until no new target turns up.
	for range maxHops {
		known := len(t.targets)
		t.found = nil
		err := l.db.eachEntry(ctx, nextLog, func(e *store.Entry) bool { return t.visit(e, e.Outcome.String()) })
		if err == nil {
			err = l.db.eachQueued(ctx, func(task *store.Task) bool { return t.visit(&store.Entry{Task: *task}, "queued") })
		}
		if err != nil {
			return nil, err
		}
		if len(t.targets) == known {
			break
		}
	}
	slices.SortStableFunc(t.found, func(a, b foundStep) int { return cmp.Compare(a.hops, b.hops) })
	steps := make([]Step, len(t.found))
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
	step Step
	hops int // redirects from the URL asked for
}

func (t *tracer) visit(e *store.Entry, outcome string) bool {
	canonical, _, _ := strings.Cut(e.Task.Key, " ")
	hops, wanted := t.targets[e.Task.Key]
	if slices.Contains(t.urls, canonical) || slices.Contains(t.urls, e.Task.Request.URL) {
		hops, wanted = 0, true
	}
	if !wanted || len(t.found) == maxSteps {
		return len(t.found) < maxSteps
	}
	if _, known := t.targets[e.ToKey]; e.Outcome == store.Redirected && !known {
		t.targets[e.ToKey] = hops + 1
	}
	req := &e.Task.Request
	step := Step{
		URL: req.URL, Method: req.Method, Label: req.Label, Referer: req.Referer, Depth: req.Depth,
		Outcome: outcome, Reason: e.Reason, MovedTo: e.ToURL, Status: e.Status, Attempts: e.Attempts,
		Seconds: e.Took.Seconds(), Items: e.Items, Failures: failuresOf(e),
	}
	t.found = append(t.found, foundStep{step: step, hops: hops})
	return true
}
