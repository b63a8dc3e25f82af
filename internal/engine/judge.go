package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
)

// defaultMaxUnknown is the default of Options.MaxUnknown.
const defaultMaxUnknown = 10

// checksConfig returns what a run is judged by, as far as that is known before it.
func (c *Crawler[U]) checksConfig() *checks.Config {
	o := &c.opts
	config := &checks.Config{
		Require: o.Require, MinItems: o.MinItems, MaxUnknown: limitValue(cmp.Or(o.MaxUnknown, defaultMaxUnknown)), Accept: o.Accept,
		Key: o.Key, FetchTimes: c.fetchTimes(), ListChanges: !components.IsNil(o.Changes),
		Incremental: o.Incremental, Unordered: c.order == AsFinished && !o.Incremental,
		Limits: map[string]int{
			crawl.SkipMaxItems: o.MaxItems, crawl.SkipMaxPages: o.MaxPages, crawl.SkipMaxSitePages: o.MaxPagesPerSite,
			crawl.SkipDepth: limitValue(o.MaxDepth) + 1, crawl.SkipDirectoryDepth: limitValue(o.MaxDirectoryDepth) + 1,
		},
	}
	maps.DeleteFunc(config.Limits, func(_ string, limit int) bool { return limit <= 0 })
	job := c.job()
	config.Version = store.Digests([]string{fmt.Sprint(job.Version, job.ItemType, job.Settings)})[0]
	return config
}

// fetchTimes names the fields that differ each time a page is fetched.
func (c *Crawler[U]) fetchTimes() []string {
	names := []string{"fetched_at", "expires"}
	for _, layer := range c.pipeline.Wiring.Layers {
		if timer, ok := layer.(components.FetchTimer); ok {
			names = append(names, timer.FetchTimes()...)
		}
	}
	return names
}

// newInspector returns the run's inspector, which knows the last good run unless that is not to count.
func (c *Crawler[U]) newInspector(ctx context.Context, st store.Store, run *store.Run) (*suspect.Inspector, error) {
	inspector := new(suspect.Inspector)
	history, ok := st.(store.History)
	switch {
	case !ok || run.Last == nil:
		return inspector, nil
	case c.opts.Accept:
		return inspector, inspector.LoadLastRun(store.Nothing[*store.Entry])
	}
	_, last := history.Logs(ctx)
	return inspector, inspector.LoadLastRun(last.Entries)
}

// finish judges a run that has reached its end, and has the receiver and the store act on that.
func (c *Crawler[U]) finish(ctx context.Context, st store.Store, run *store.Run, control *control, receiver delivery.Receiver, report *trawl.Report) error {
	fillReport(report, run)
	_, collects := receiver.(delivery.Func)
	// Such a run is not meant to get all that the last one did, and may rightly get nothing.
	mayBeEmpty := control.live.Load() || control.finished.Load() || report.Known+report.SkippedBy[crawl.SkipKnown] > 0
	config := c.checksConfig()
	config.Partial = mayBeEmpty || c.opts.Incremental
	config.NeedsItems = !collects && !mayBeEmpty && c.opts.MinItems >= 0
	config.BySite = !collects && components.LayersOf(c.persister).BySite()

	judged, err := checks.Judge(ctx, config, st, run)
	if err != nil {
		return err
	}
	defer judged.Close()
	report.FailedChecks, report.Doubts, report.Unknown = hideSecrets(judged.FailedChecks), hideSecrets(judged.Doubts), judged.Unknown
	// Sites that are judged one by one have answered for their own failures.
	mostlyDone := report.Done > report.Failed || report.Failed == 0 || len(judged.KeptSites) > 0
	good := judged.Passed && (report.Items > 0 || mayBeEmpty) && mostlyDone
	if report.Changes, err = receiver.Finish(ctx, judged, good); err != nil {
		return err
	}
	report.Good = good
	if good {
		report.KeptSites = judged.KeptSites
	}
	return errors.Join(st.Finish(context.WithoutCancel(ctx), good), checksError(report))
}

// warnOfAge says how old a resumed run's earlier pages are, once that may matter.
func warnOfAge(run *store.Run, control *control) {
	if age := time.Since(run.Began); run.Resumed && run.Tally.Done > 0 && age > time.Hour {
		control.Warn(fmt.Sprintf("this run was resumed, and %d of its items are from pages fetched up to %.0f hours ago; set Options.Fresh to fetch all anew",
			run.Tally.Items, age.Hours()))
	}
}
