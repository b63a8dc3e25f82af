package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/store/sqlite"
)

// A Repair is a proposal for one of a job's selectors.
type Repair struct {
	auto.Proposal
	Route string // as the report names it, or "" for the job's own keys
	route int    // its place in allRoutes
}

// File returns the path that the job was loaded from, or "".
func (j *Job) File() string { return j.file }

// watched has a route's parser keep what a repair needs, if it has selectors.
func watched(r Route, p recordParser) recordParser {
	w := auto.Watch(r.match().String(), p)
	if w.Check() != nil {
		return p
	}
	return w
}

// Mend fetches a few of the pages that the job's last good run saw, and returns a
// repair for each selector that is broken on them, as [auto.Watcher.Mend] does.
// It changes nothing; [Job.WriteRepairs] does.
func (j *Job) Mend(ctx context.Context, opts *Options) ([]Repair, error) {
	kept, err := j.remembered()
	if err != nil {
		return nil, err
	}
	sender := components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		resp, _, err := j.Fetch(ctx, req.URL, opts)
		return resp, err
	})
	var repairs []Repair
	outcome := auto.ErrNothingKept
	for i, r := range j.allRoutes() {
		w, ok := watched(r, j.pageParser(r)).(*auto.Watcher[record])
		if !ok {
			continue
		}
		proposals, err := w.Mend(ctx, sender, kept)
		if errors.Is(err, auto.ErrNothingKept) {
			continue
		} else if err != nil {
			return nil, err
		}
		outcome = nil
		for _, p := range proposals {
			repairs = append(repairs, Repair{p, r.match().String(), i})
		}
	}
	return repairs, outcome
}

func (j *Job) remembered() (map[string]string, error) {
	path := j.StorePath()
	if path == "" {
		return nil, fmt.Errorf("%w: the job has no store on this machine", auto.ErrNothingKept)
	}
	ledger, err := sqlite.OpenLedger(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: there is no %s", auto.ErrNothingKept, path)
	} else if err != nil {
		return nil, err
	}
	defer ledger.Close()
	return ledger.Remembered(), nil
}
