package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory/job"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check JOB.yaml",
		Short: "Test a job offline, on a few recorded pages",
		Long: `Test a job offline, on a few recorded pages.

With --update it records the pages and their items. Without, it makes no request, and compares the
job's items with the recorded ones; the exit status is 4 if they differ. The job's outputs,
downloads and store are never touched.`,
		Args: cobra.ExactArgs(1),
		Example: `  trawl check books.yaml --fixtures testdata/books --update
  trawl check books.yaml --fixtures testdata/books`,
	}
	term := addConsole(cmd)
	fixtures := cmd.Flags().String("fixtures", "", "keep the pages and their items in `DIR` (default JOB.fixtures)")
	update := cmd.Flags().Bool("update", false, "fetch the pages, and record them and their items anew")
	pages := cmd.Flags().Uint("max-pages", 0, "record `N` pages at most (default as last time, else 8 and 4 for each route)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := cmp.Or(*fixtures, strings.TrimSuffix(args[0], filepath.Ext(args[0]))+".fixtures")
		switch {
		case *update:
			return term.record(args[0], dir, int(*pages))
		case *pages > 0:
			return wrongUsage(errors.New("--max-pages needs --update; a check takes all the pages that were recorded"))
		}
		return term.replay(args[0], dir)
	}
	return cmd
}

func (c *console) record(file, dir string, pages int) error {
	j, err := job.Load(file, outputKeys...)
	if err != nil {
		return wrongUsage(err)
	}
	opts := c.options()
	stop := c.watch(&progress{}, opts, true)
	report, err := j.Record(c.cmd.Context(), dir, pages, opts)
	stop()
	if report.Began.IsZero() {
		return wrongUsage(err)
	}
	c.problems(report, err)
	if err == nil {
		c.tell("Recorded %s from %s in %s", count(report.Items, "item"), count(report.Done, "page"), dir)
		return nil
	}
	end := c.exitFor(report, err)
	if end.status != exitInterrupted {
		end.err = errors.Join(end.err, errors.New("nothing was recorded; mend the job, or keep it from a page that always fails with deny"))
	}
	return end
}

func (c *console) replay(file, dir string) error {
	j, err := job.Load(file, slices.Concat(outputKeys, requestKeys)...)
	if err != nil {
		return wrongUsage(err)
	}
	report, err := j.Replay(c.cmd.Context(), dir, c.options())
	if report.Began.IsZero() {
		if errors.Is(err, fs.ErrNotExist) && strings.Contains(err.Error(), "fixtures.json") {
			return exit{exitCheck, fmt.Errorf("%s has no fixtures; record them with --update", dir)}
		}
		return wrongUsage(err)
	}
	for _, f := range report.Failures {
		if errors.Is(f.Err, sender.ErrNotCached) {
			f.Err = errors.New("it has no fixture")
		}
	}
	c.problems(report, err)
	if err == nil {
		c.tell("OK: %s from %s, as recorded in %s", count(report.Items, "item"), count(report.Done, "page"), dir)
		return nil
	}
	switch unreported := without(err, trawl.ErrPagesFailed, trawl.ErrCheckFailed); {
	case errors.Is(unreported, job.ErrMismatch):
		for line := range strings.Lines(unreported.Error()) {
			say(c.cmd.OutOrStdout(), map[byte]style{'-': red, '+': green, '@': faint}[line[0]], "%s", strings.TrimSuffix(line, "\n"))
		}
	case unreported != nil:
		return unreported
	}
	return exit{exitCheck, errors.New("the check failed; if the job is right, record it again with --update")}
}

// problems tells what went wrong in a sample, or looks as if it did.
func (c *console) problems(report *trawl.Report, err error) {
	if c.quiet && err == nil {
		return
	}
	summary{report: report, w: c.cmd.ErrOrStderr(), stacks: c.verbose}.problems()
}
