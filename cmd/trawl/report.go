package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/disk"
)

// A reportFormat writes the report of a job. Its writer keeps any error for later.
type reportFormat func(context.Context, *bufio.Writer, *storedJob) error

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [STORE]",
		Short: "Say what became of a job's pages",
		Args:  cobra.MaximumNArgs(1),
		Example: `  trawl report books.csv.trawl
  trawl report books.csv.trawl --why https://books.example/p/7
  trawl report books.csv.trawl -o report.html`,
	}
	flags := addJobFlags(cmd, namesCluster)
	path := cmd.Flags().StringP("output", "o", "", "write to `FILE`, as .html, .json or .txt")
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	why := cmd.Flags().String("why", "", "say only what became of this `URL`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ext := strings.ToLower(filepath.Ext(*path))
		format := map[string]reportFormat{"": textReport, ".txt": textReport, ".json": jsonReport, ".html": htmlReport, ".htm": htmlReport}[ext]
		switch {
		case format == nil:
			return wrongUsage(fmt.Errorf("cannot write a report as %s; use .html, .json or .txt, or trawl export for the items", ext))
		case *asJSON && ext != "" && ext != ".json":
			return wrongUsage(fmt.Errorf("--json cannot be written as %s", ext))
		case *why != "" && strings.HasPrefix(ext, ".htm"):
			return wrongUsage(errors.New("--why is answered as text or JSON, not as HTML"))
		case *why != "":
			format = trace(*why, *asJSON || ext == ".json")
		case *asJSON:
			format = jsonReport
		}
		j, err := flags.newJob()
		if err != nil {
			return err
		}
		stored, err := openStoredJob(cmd.Context(), args, j)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stored.ledger.Close()) }()

		write := func(out io.Writer) error {
			lines := &secretHider{out: out}
			w := bufio.NewWriter(lines)
			return errors.Join(format(cmd.Context(), w, stored), w.Flush(), lines.flush())
		}
		target := job.Path(*path)
		if target == "" || isStdout(target) {
			return write(cmd.OutOrStdout())
		}
		if sameFile(*path+".trawl", stored.Name) {
			return wrongUsage(fmt.Errorf("%s holds the job's items; write the report to another file", *path))
		}
		if err := stored.refuseSelf(target); err != nil {
			return err
		}
		return disk.Replace(*path, write)
	}
	return cmd
}

func textReport(ctx context.Context, w *bufio.Writer, stored *storedJob) (err error) {
	const maxSites = 50
	run := stored.Run
	fmt.Fprintf(w, "%s: a run begun at %s, %s\n", printable(stored.Name), run.Began.Local().Format(time.DateTime), stored.State())
	fmt.Fprintf(w, "%s from %s, %s\n", count(run.Items, "item"), count(run.Done, "page"), humanize.Bytes(uint64(run.Bytes)))

	for _, check := range stored.Findings.FailedChecks {
		fmt.Fprintln(w, "Check failed:", printable(check))
	}
	for _, doubt := range stored.Findings.Doubts {
		fmt.Fprintln(w, "In doubt:", printable(doubt))
	}

	outcomes := table{{"OUTCOME", "COUNT", "REASON", "EXAMPLE"}}
	for _, o := range stored.Outcomes() {
		outcomes.add(o.Outcome, o.Count, o.Reason, o.Example)
	}
	sites := table{{"SITE", "DONE", "FAILED", "BROKEN", "SKIPPED", "ITEMS"}}
	for i, s := range first(maxSites+1, stored.ledger.Sites(ctx), &err) {
		if i == maxSites {
			sites.add("(more with --json)")
			break
		}
		sites.add(s.Name, s.Done, s.Failed, s.Broken, s.Skipped, s.Items)
	}
	fields := table{{"FIELD", "FILLED", "LAST RUN", "EMPTY AT"}}
	for _, f := range stored.Fills() {
		fields.add(strings.TrimSpace(f.Route+" "+f.Name), percent(&f.FieldFill), percent(f.Last), f.EmptyAt)
	}
	for _, t := range []table{outcomes, sites, fields} {
		if len(t) > 1 {
			fmt.Fprintln(w)
			t.print(w, unstyled)
		}
	}
	for _, selector := range run.Unmatched {
		fmt.Fprintln(w, "Matched nothing:", printable(selector))
	}
	return errors.Join(err,
		section(w, "Failures", stored.ledger.Failures(ctx), func(f ledger.Failure) string { return fmt.Sprintf("%s %s: %s", f.Stage, f.URL, withFlags(f.Cause)) }),
		section(w, "Unknown items", stored.ledger.UnknownItems(ctx), func(u ledger.UnknownItem) string { return itemLine(u.Item.Record) + ": " + u.Why }),
		section(w, "Broken links", stored.ledger.BrokenLinks(ctx), func(b ledger.BrokenLink) string { return b.URL + ", on " + b.Referer }))
}

// itemLine returns the start of an item, to know it by.
func itemLine(item components.Record) string {
	const fields = 3
	var parts []string
	for _, f := range item[:min(len(item), fields)] {
		parts = append(parts, fmt.Sprintf("%s=%.60s", f.Name, cell(item, f.Name)))
	}
	return strings.Join(parts, " ")
}

// percent rounds down, so that 100% means every item.
func percent(f *ledger.FieldFill) string {
	if f == nil {
		return "-"
	}
	return fmt.Sprintf("%d%%", 100*f.Filled/max(f.Items, 1))
}

func section[E any](w io.Writer, title string, seq iter.Seq2[E, error], line func(E) string) error {
	title = "\n" + title + ":\n"
	for e, err := range seq {
		if err != nil {
			return err
		}
		fmt.Fprint(w, title, "  ", printable(line(e)), "\n")
		title = ""
	}
	return nil
}

func jsonReport(ctx context.Context, w *bufio.Writer, stored *storedJob) error {
	head, err := json.Marshal(map[string]any{"run": stored.Run, "last": stored.Last, "workers": stored.Workers, "findings": stored.Findings})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s", head[:len(head)-1])
	defer fmt.Fprintln(w, "}")
	l := stored.ledger
	return errors.Join(jsonList(w, "sites", l.Sites(ctx)), jsonList(w, "failures", l.Failures(ctx)),
		jsonList(w, "broken_links", l.BrokenLinks(ctx)), jsonList(w, "unknown_items", l.UnknownItems(ctx)))
}

// jsonList streams one more member of an object.
func jsonList[E any](w io.Writer, name string, seq iter.Seq2[E, error]) error {
	fmt.Fprintf(w, ",\n%q:[", name)
	defer fmt.Fprint(w, "]")
	separator := "\n"
	for e, err := range seq {
		data, bad := json.Marshal(e)
		if err := errors.Join(err, bad); err != nil {
			return err
		}
		fmt.Fprintf(w, "%s%s", separator, data)
		separator = ",\n"
	}
	return nil
}

// trace returns the format that tells what became of one URL.
func trace(url string, asJSON bool) reportFormat {
	return func(ctx context.Context, w *bufio.Writer, stored *storedJob) error {
		steps, err := stored.ledger.Trace(ctx, url)
		switch {
		case err != nil:
			return err
		case asJSON:
			return json.NewEncoder(w).Encode(append([]ledger.Step{}, steps...))
		case len(steps) == 0 && stored.Run.State == ledger.Unfinished:
			fmt.Fprintln(w, "The run has not met that URL yet; it is unfinished.")
		case len(steps) == 0:
			fmt.Fprintln(w, "The run never met that URL: it was no seed, and no link that was picked for following leads to it.")
		}
		for _, s := range steps {
			fmt.Fprintln(w, printable(describe(s)))
			for _, f := range s.Failures {
				fmt.Fprintf(w, "  %s: %s\n", f.Stage, printable(withFlags(f.Cause)))
			}
		}
		return nil
	}
}

func describe(s ledger.Step) string {
	line := s.URL + ": " + s.Outcome
	switch {
	case s.MovedTo != "":
		line += " to " + s.MovedTo
	case s.Reason != "":
		line += " (" + s.Reason + ")"
	case s.Outcome == "done":
		line += " with " + count(s.Items, "item")
	}
	if s.Referer != "" {
		line += fmt.Sprintf("; found on %s, at depth %d", s.Referer, s.Depth)
	}
	return line
}
