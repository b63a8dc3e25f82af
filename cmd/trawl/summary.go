package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/lazy"
)

// listed is how many examples of each kind the summary gives.
const listed = 5

// A summary is what the user is told when a run ends.
type summary struct {
	report *trawl.Report
	w      io.Writer
	stacks bool

	// What print needs, and problems does not.
	job     *job.Job
	found   trawl.Totals // when this process began on the run
	status  int
	written []string
}

func (s summary) say(format string, args ...any) {
	say(s.w, unstyled, "%s", withFlags(fmt.Sprintf(format, args...)))
}

func (s summary) print() {
	s.say("%s", s.headline())
	if s.report.Skipped > 0 {
		s.say("Skipped %s: %s", count(s.report.Skipped, "link"), byCount(s.report.SkippedBy))
	}
	if s.report.Broken > 0 {
		s.say("%s:", count(s.report.Broken, "broken link"))
		for _, link := range s.report.BrokenLinks[:min(len(s.report.BrokenLinks), listed)] {
			s.say("  %s, on %s", link.URL, link.Referer)
		}
	}
	s.problems()
	if len(s.written) > 0 {
		s.say("Wrote %s", strings.Join(s.written, ", "))
	}
	for _, advice := range s.advice() {
		s.say("%s", advice)
	}
}

func (s summary) headline() string {
	line := fmt.Sprintf("%s from %s in %s", count(s.report.Items, "item"), count(s.report.Done, "page"), s.report.Took.Round(10*time.Millisecond))
	var more []string
	for _, n := range []struct {
		n    int
		what string
	}{{s.report.Unchanged, "unchanged"}, {s.report.Retries, "retried"}, {s.report.Dropped, s.dropped()}, {s.report.Changes, "written to --changes"}} {
		if n.n > 0 {
			more = append(more, humanize.Comma(int64(n.n))+" "+n.what)
		}
	}
	if len(more) > 0 {
		line += " (" + strings.Join(more, ", ") + ")"
	}
	if s.status == exitInterrupted {
		return "Interrupted after " + line
	}
	return line
}

// dropped says why the job leaves items out.
func (s summary) dropped() string {
	switch filters := s.job.Where != "" || len(s.job.Routes) > 0 || len(s.job.Children) > 0; {
	case s.job.Where != "" && len(s.job.Key) == 0:
		return "left out by --where"
	case filters:
		return "left out, or dropped as repeats"
	}
	return "dropped as repeats"
}

// problems tells what went wrong, or looks as if it did.
func (s summary) problems() {
	s.failures()
	for _, what := range slices.Sorted(maps.Keys(s.report.Counts)) {
		s.say("%s: %s", what, humanize.Comma(int64(s.report.Counts[what])))
	}
	for _, selector := range s.report.Unmatched {
		s.say("Matched nothing: %s", selector)
	}
	for _, warning := range s.report.Warnings[:min(len(s.report.Warnings), 2*listed)] {
		s.say("Note: %s", warning)
	}
	if more := len(s.report.Warnings) - 2*listed; more > 0 {
		s.say("  and at least %d more; -v shows all", more)
	}
	for _, check := range s.report.FailedChecks {
		s.say("Check failed: %s", check)
	}
	for _, doubt := range s.report.Doubts {
		s.say("In doubt: %s", doubt)
	}
}

// variableParts is what sets apart failures that have one cause.
var variableParts = lazy.Regexp(`"(\\.|[^"])*"|item \d+: |host given up: `)

// failures lists the first failure of each cause.
func (s summary) failures() {
	if s.report.Failed > 0 {
		s.say("%s failed: %s", count(s.report.Failed, "page"), byCount(s.report.FailedBy))
	}
	if s.report.FailedItems > 0 {
		s.say("%s failed", count(s.report.FailedItems, "item"))
	}
	if s.report.FailedFiles > 0 {
		s.say("%s failed", count(s.report.FailedFiles, "download"))
	}
	if s.report.CutShort > 0 {
		s.say("%s not read whole", count(s.report.CutShort, "listing"))
	}
	told := map[string]int{}
	for _, f := range s.report.Failures {
		cause := variableParts().ReplaceAllString(f.Err.Error(), "")
		told[cause]++
		if told[cause] > 1 || len(told) > listed {
			continue
		}
		s.say("  %s", f)
		if s.stacks {
			for line := range strings.Lines(f.Stack) {
				s.say("    %s", strings.TrimSpace(line))
			}
		}
	}
}

func (s summary) advice() (lines []string) {
	store, cluster, notFresh := s.job.StorePath(), s.job.Name, ""
	if s.job.Fresh { // which would throw away what this run has got
		notFresh = " (leave out --fresh)"
	}
	unchanged := "Any earlier output is unchanged"
	if slices.ContainsFunc(s.written, func(name string) bool { return job.Path(name).IsDatabase() }) {
		unchanged = "The database keeps the rows that it got, but any other earlier output is unchanged"
	}
	if kept := s.report.KeptSites; len(kept) > 0 {
		unchanged = fmt.Sprintf("The earlier files of %s are kept (%s), and the others replaced", count(len(kept), "site"), strings.Join(kept[:min(len(kept), listed)], ", "))
	}
	stopped := s.status == exitInterrupted || s.report.Queued > 0
	switch {
	case stopped && (store != "" || cluster != ""):
		return []string{"Run the same command again to resume" + notFresh + "."}
	case stopped:
		return nil
	case s.status == exitCheck || len(s.report.KeptSites) > 0:
		lines = append(lines, unchanged+".")
		lines = append(lines, s.afterFailedChecks()...)
	case !s.report.Good && s.report.Done > 0 && len(s.job.Output) > 0:
		lines = append(lines, unchanged+": only a run with items, and more pages done than failed, replaces it.")
	}
	if cluster != "" && len(s.job.Output) == 0 && s.report.Items > 0 {
		lines = append(lines, "For the items: trawl export --cluster URL --job "+cluster+" -o FILE")
	}
	if store != "" && (s.report.Unknown > 0 || s.report.Failed+s.report.FailedItems+s.report.FailedFiles+s.report.Broken > listed) {
		lines = append(lines, "For the whole list: trawl report "+shellQuote(store))
	}
	if store != "" && s.report.Failed > s.report.FailedBy["bad seed"] && s.report.Done > 0 && !s.job.RetryFailed {
		lines = append(lines, "To fetch only the failed pages, run again with --retry-failed"+notFresh+".")
	}
	if store != "" && s.report.FailedItems+s.report.FailedFiles > 0 {
		lines = append(lines, "--retry-failed does not retry failed items or downloads; a new run, without it, does.")
	}
	return lines
}

// afterFailedChecks suggests what fits the likely cause.
func (s summary) afterFailedChecks() (lines []string) {
	r := s.report
	limited := r.SkippedBy[crawl.SkipMaxPages]+r.SkippedBy[crawl.SkipMaxSitePages]+r.SkippedBy[crawl.SkipMaxItems]+r.SkippedBy[crawl.SkipMaxTime] > 0
	selectorsFail := len(r.Unmatched) > 0 || r.FailedItems > 0
	pagesMissed := r.Failed > 0 || limited
	// Any other check compares this run with a good one.
	compared := slices.ContainsFunc(r.FailedChecks, func(check string) bool { return !strings.Contains(check, " required") })

	if r.Items == 0 && len(r.Unmatched) > 0 && !compared && s.job.Render == "" {
		lines = append(lines, "Try the selectors with trawl shell URL. If a script draws the page, add --render auto.")
	}
	if s.job.StorePath() != "" && s.job.File() != "" && (selectorsFail || !pagesMissed) {
		lines = append(lines, "If the site has a new design: trawl mend "+shellQuote(s.job.File()))
	}
	switch {
	case s.job.Accept || !compared:
	case limited && r.Unknown > 0:
		lines = append(lines, "This run stopped at a limit. If it is to replace the fuller output, run again with --accept.")
	default:
		lines = append(lines, "Look at the pages named above. If the site has changed for good, run again with --accept.")
	}
	return lines
}

// byCount lists reasons, the commonest first.
func byCount(counts map[string]int) string {
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, reason := range reasons {
		reasons[i] = humanize.Comma(int64(counts[reason])) + " " + reason
	}
	return strings.Join(reasons, ", ")
}
