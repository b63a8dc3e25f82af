package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/factory/job"
)

// A console runs jobs, and keeps the user informed on standard error.
type console struct {
	cmd            *cobra.Command
	quiet, verbose bool
	metrics        string
}

// addConsole gives cmd the flags for how much it says.
func addConsole(cmd *cobra.Command) *console {
	c := &console{cmd: cmd}
	cmd.Flags().BoolVarP(&c.quiet, "quiet", "q", false, "say nothing unless something goes wrong")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "log every request")
	return c
}

// tell writes a line, unless the user asked for quiet.
func (c *console) tell(format string, args ...any) {
	if !c.quiet {
		say(c.cmd.ErrOrStderr(), unstyled, format, args...)
	}
}

func (c *console) options() *job.Options {
	opts := &job.Options{Stdout: c.cmd.OutOrStdout(), Observer: func(trawl.Event) {}}
	if c.verbose {
		opts.Logger = slog.New(slog.NewTextHandler(c.cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: logFlags}))
	}
	return opts
}

// observe adds an observer to the one in opts.
func observe(opts *job.Options, observer func(trawl.Event)) {
	other := opts.Observer
	opts.Observer = func(e trawl.Event) {
		observer(e)
		other(e)
	}
}

// watch adds p to the observer in opts, and shows it until stop is called.
func (c *console) watch(p *progress, opts *job.Options, live bool) (stop func()) {
	if c.quiet {
		return func() {}
	}
	observe(opts, p.observe)
	return p.show(c.cmd.ErrOrStderr(), live)
}

// sharesScreen reports whether the job's items may reach the terminal by a way
// that does not clear a live line first: a pipe to another program.
func (c *console) sharesScreen(j *job.Job) bool {
	if writesTo(j, "/dev/fd/") {
		return true
	}
	f, ok := c.cmd.OutOrStdout().(*os.File)
	if !ok || len(j.Output) > 0 && !slices.ContainsFunc(j.Targets(), isStdout) {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func (c *console) run(j *job.Job) error {
	if err := refuseTerminals(j.Targets()...); err != nil {
		return err
	}
	opts := c.options()
	var found trawl.Totals // what the store held
	observe(opts, func(e trawl.Event) {
		if e.Outcome == trawl.Started {
			found = e.Totals
			c.announce(j, found)
		}
	})
	if c.metrics != "" {
		stop, err := serveMetrics(c.metrics, opts)
		if err != nil {
			return wrongUsage(fmt.Errorf("--metrics: %w", err))
		}
		defer stop()
	}
	stop := c.watch(&progress{maxPages: j.MaxPages, maxTime: time.Duration(j.MaxTime)}, opts, !c.sharesScreen(j))
	runner, err := j.Prepare(opts)
	if err != nil {
		stop()
		return wrongUsage(err)
	}
	if _, absent := os.Stat(j.StorePath()); j.Accept && j.Cluster == "" && absent != nil {
		c.tell("There is no earlier run to compare with, so --accept changes nothing.")
	}

	started := time.Now()
	report, err := runner.Run(c.cmd.Context())
	stop()
	end := c.exitFor(report, err)
	isOld := found.Resumed && found.Done > 0 && started.Sub(found.Began) > time.Hour
	if !report.Began.IsZero() && (!c.quiet || isOld || end.status != exitComplete || !report.Good) {
		summary{report: report, w: c.cmd.ErrOrStderr(), stacks: c.verbose, job: j, found: found, status: end.status, written: runner.Written()}.print()
	}
	return end
}

// announce says so if the run is one that had begun before.
func (c *console) announce(j *job.Job, found trawl.Totals) {
	verb := "Resuming"
	switch {
	case !found.Resumed:
		return
	case j.Cluster != "":
		verb = "Joining"
	case found.Done == 0 && found.Queued == 0: // the last try did not get as far as its seeds
		return
	case j.Accept && found.Queued == 0:
		verb = "Accepting the data of"
	case j.RetryFailed:
		verb = "Retrying the failed pages of"
	}
	c.tell("%s the job begun at %s: %s done, %d queued.", verb, found.Began.Local().Format(time.DateTime), count(found.Done, "page"), found.Queued)
}

// exitFor picks the exit status of a run, and the error that its summary leaves out.
func (c *console) exitFor(report *trawl.Report, err error) exit {
	unreported := without(err, trawl.ErrPagesFailed, trawl.ErrCheckFailed)
	switch ctx := c.cmd.Context(); {
	case unreported != nil && ctx.Err() != nil:
		return exit{status: exitInterrupted}
	case unreported != nil:
		return exit{exitImpossible, unreported}
	case report.Done == 0:
		return exit{status: exitImpossible}
	case errors.Is(err, trawl.ErrCheckFailed):
		return exit{status: exitCheck}
	case err != nil:
		return exit{status: exitFailures}
	}
	return exit{status: exitComplete}
}

// without returns the errors joined in err that are none of the targets.
func without(err error, targets ...error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var rest []error
		for _, e := range joined.Unwrap() {
			rest = append(rest, without(e, targets...))
		}
		return errors.Join(rest...)
	}
	for _, target := range targets {
		if errors.Is(err, target) {
			return nil
		}
	}
	return err
}
