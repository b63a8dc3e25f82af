package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/local"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

// Fetch gets one page as the job would: with its login, headers and retries,
// past robots.txt and through redirects, which the observer is told of. It
// returns the last response, whatever its status, and uses no output or store.
// If the settings are at fault no request is made, and the report's Began is zero.
func (j *Job) Fetch(ctx context.Context, url string, opts *Options) (*components.Response, *trawl.Report, error) {
	opts = cmp.Or(opts, &Options{})
	page, one := &responseRecorder{}, *j.withReplayer()
	if !slices.Contains(j.URLs, url) {
		url = URLIn(j.file, url)
	}
	one.URLs = []string{url}
	if !j.ReadsArchive() {
		one.Input = ""
	}
	seed, badBody := seeds.URLs(url), error(nil)
	if path := one.localPath(url); path != "" {
		seed = local.Seeds(path)
	} else if len(j.URLs) == 0 || slices.Contains(j.URLs, url) {
		seed, badBody = j.sent(seed)
	}
	req, badSeed := firstSeed(seed)
	c, err := factory.New(one.sender(), page, processor.Identity[record](), nil).Simple(&trawl.Options{
		Delay: time.Duration(orNone(j.Delay)), IgnoreRobots: j.IgnoreRobots, Logger: opts.Logger, Observer: opts.Observer,
	})
	if err := errors.Join((&Job{Fetching: j.Fetching}).check(), one.checkRenderedArchive(), badBody, badSeed, err); err != nil {
		return nil, &trawl.Report{}, err
	}
	_, report, err := c.Run(ctx, seeds.Requests(req))
	switch {
	case report.FailedBy[crawl.FailSuspect] > 0 && page.resp != nil: // the user wants to see it all the same
		report.Warnings, err = append(report.Warnings, report.Failures[0].Err.Error()), nil
	case len(report.Failures) > 0:
		err = report.Failures[0]
	case err == nil && page.resp == nil:
		err = fmt.Errorf("the page was skipped: %v", report.SkippedAt)
	}
	return page.resp, report, err
}

// A responseRecorder keeps the response that it is given.
type responseRecorder struct{ resp *components.Response }

func (*responseRecorder) Accepts(int) bool { return true }

func (c *responseRecorder) Parse(_ context.Context, resp *components.Response) (components.Parsed[record], error) {
	c.resp = resp
	return components.Parsed[record]{}, nil
}

// Items returns the items that the job's Fields and Each make of one page. It
// follows no link, not even to a detail page. Items that fail are left out, and
// the error is then a [components.ItemErrors].
func (j *Job) Items(ctx context.Context, resp *components.Response) ([]components.Record, error) {
	parsed, err := j.items(Reading{Fields: j.Fields, Each: j.Each}).Parse(ctx, resp)
	return parsed.Items, err
}
