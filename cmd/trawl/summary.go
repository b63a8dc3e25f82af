package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl"
)

// listed is how many examples of each kind the summary gives.
const listed = 5

// A summary is what the user is told when a run ends.
type summary struct {
	*trawl.Report
	status  int
	written []string
	store   string // its file
	cluster string // the job's name there
	stacks  bool
}

func (s summary) print(w io.Writer) {
	say := func(format string, args ...any) { fmt.Fprintln(w, printable(fmt.Sprintf(format, args...))) }
	say("%s", s.headline())
	if s.Skipped > 0 {
		say("Skipped %s: %s", count(s.Skipped, "link"), byCount(s.SkippedBy))
	}
	if url := s.SkippedAt["trap"]; url != "" {
		say("  a path that grows without end: %s", url)
	}
	if s.Broken > 0 {
		say("%s:", count(s.Broken, "broken link"))
		for _, link := range s.BrokenLinks[:min(len(s.BrokenLinks), listed)] {
			say("  %s, on %s", link.URL, link.Referer)
		}
	}
	s.failures(say)
	for _, selector := range s.Unmatched {
		say("Matched nothing: %s", selector)
	}
	for _, warning := range s.Warnings[:min(len(s.Warnings), 2*listed)] {
		say("Note: %s", warning)
	}
	if more := len(s.Warnings) - 2*listed; more > 0 {
		say("  and at least %d more; -v shows all", more)
	}
	for _, check := range s.FailedChecks {
		say("Check failed: %s", check)
	}
	if len(s.written) > 0 {
		say("Wrote %s", strings.Join(s.written, ", "))
	}
	for _, advice := range s.advice() {
		say("%s", advice)
	}
}

func (s summary) headline() string {
	line := fmt.Sprintf("%s from %s in %s", count(s.Items, "item"), count(s.Done, "page"), s.Took.Round(10*time.Millisecond))
	var more []string
	for _, n := range []struct {
		n    int
		what string
	}{{s.Unchanged, "unchanged"}, {s.Retries, "retried"}, {s.Dropped, "dropped as repeats"}, {s.Changes, "changed"}} {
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

// particulars is what sets apart failures that have one cause.
var particulars = regexp.MustCompile(`"(\\.|[^"])*"|item \d+: |host given up: `)

// failures lists the first failure of each cause.
func (s summary) failures(say func(string, ...any)) {
	if s.Failed > 0 {
		say("%s failed: %s", count(s.Failed, "page"), byCount(s.FailedBy))
	}
	if s.FailedItems > 0 {
		say("%s failed", count(s.FailedItems, "item"))
	}
	if s.FailedFiles > 0 {
		say("%s failed", count(s.FailedFiles, "download"))
	}
	told := map[string]int{}
	for _, f := range s.Failures {
		cause := particulars.ReplaceAllString(f.Err.Error(), "")
		if told[cause]++; told[cause] == 1 && len(told) <= listed {
			if say("  %s", f); s.stacks {
				for line := range strings.Lines(f.Stack) {
					say("    %s", strings.TrimSpace(line))
				}
			}
		}
	}
}

func (s summary) advice() (lines []string) {
	stopped := s.status == exitInterrupted || s.Queued > 0
	switch {
	case stopped && (s.store != "" || s.cluster != ""):
		return []string{"Run the same command again to resume."}
	case stopped:
		return nil
	case s.status == exitCheck:
		lines = append(lines, "Any earlier output is unchanged.")
		if s.Failed == 0 && slices.ContainsFunc(s.FailedChecks, func(check string) bool { return !strings.Contains(check, " required") }) {
			lines = append(lines, "If the site has changed for good, run again with --accept.")
		}
	case !s.Good && s.Done > 0:
		lines = append(lines, "Any earlier output is unchanged: only a run with items, and more pages done than failed, replaces it.")
	}
	if s.cluster != "" && len(s.written) == 0 && s.Items > 0 {
		lines = append(lines, "For the items: trawl export --cluster URL --job "+s.cluster+" -o FILE")
	}
	if s.store != "" && s.Failed+s.FailedItems+s.FailedFiles+s.Broken > listed {
		lines = append(lines, "For the whole list: trawl report "+shellQuote(s.store))
	}
	if s.store != "" && s.Failed > s.FailedBy["bad seed"] && s.Done > 0 {
		lines = append(lines, "To fetch only the failed pages, run again with --retry-failed.")
	}
	if s.FailedFiles > 0 {
		lines = append(lines, "The next run, without --retry-failed, fetches the files that are missing.")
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

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// printable spells out the characters of scraped text that a terminal would obey.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// shellQuote returns arg as it would be typed.
func shellQuote(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\n'\"\\$`&|;<>()[]{}*?!#~") {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}
