package main

import (
	"errors"
	"fmt"
	"log/slog"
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

func addConsole(cmd *cobra.Command) *console {
	c := &console{cmd: cmd}
	cmd.Flags().BoolVarP(&c.quiet, "quiet", "q", false, "say nothing unless something goes wrong")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "log every request")
	cmd.Flags().StringVar(&c.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`, such as :9090; on loopback unless it names a host")
	return c
}

func (c *console) run(j *job.Job) error {
	stderr := c.cmd.ErrOrStderr()
	opts := &job.Options{Stdout: c.cmd.OutOrStdout(), Observer: func(e trawl.Event) {
		if e.Outcome == trawl.Started && e.Totals.Resumed && !c.quiet {
			fmt.Fprintf(stderr, "Resuming the job begun at %s: %s done, %d queued.\n",
				e.Totals.Began.Local().Format(time.DateTime), count(e.Totals.Done, "page"), e.Totals.Queued)
		}
	}}
	if c.verbose {
		opts.Logger = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	if c.metrics != "" {
		stop, err := serveMetrics(c.metrics, opts)
		if err != nil {
			return wrongUsage(fmt.Errorf("--metrics: %w", err))
		}
		defer stop()
	}
	runner, err := j.Prepare(opts)
	if err != nil {
		return wrongUsage(err)
	}

	report, err := runner.Run(c.cmd.Context())
	end := c.ending(report, err)
	if !report.Began.IsZero() && (!c.quiet || end.status != exitComplete) {
		summary{Report: report, status: end.status, written: runner.Written(), store: j.StorePath(), cluster: j.Name, stacks: c.verbose}.print(stderr)
	}
	return end
}

// ending picks the exit status of a run, and the error that its summary leaves untold.
func (c *console) ending(report *trawl.Report, err error) exit {
	untold := without(err, trawl.ErrPagesFailed, trawl.ErrCheckFailed)
	switch ctx := c.cmd.Context(); {
	case untold != nil && ctx.Err() != nil:
		return exit{status: exitInterrupted}
	case untold != nil:
		return exit{exitImpossible, untold}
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
