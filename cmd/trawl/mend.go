package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/factory/job"
)

func mendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mend JOB.yaml",
		Short: "Find a job's selectors again after a redesign",
		Long: `Find a job's selectors again after a redesign.

It fetches a few pages that the last good run saw, and looks for each broken selector's values: by
what they were, or else by their look and surroundings. It declines when unsure, and the exit status
is then 4. The file is changed only with --write.`,
		Args: cobra.ExactArgs(1),
		Example: `  trawl mend books.yaml
  trawl mend books.yaml --write`,
	}
	flags := addJobFlags(cmd, func(s job.Setting) bool { return s.Key == "state" || s.Key == "output" })
	term := addConsole(cmd)
	write := cmd.Flags().Bool("write", false, "put the new selectors in the job file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j, err := flags.load(args[0])
		if err != nil {
			return err
		}
		repairs, err := j.Mend(cmd.Context(), term.options())
		if errors.Is(err, auto.ErrNothingKept) {
			return fmt.Errorf("%w\nmend needs a run of these selectors from before the redesign; to start afresh, use trawl learn", err)
		} else if err != nil {
			return err
		}
		found := 0
		for _, r := range repairs {
			showRepair(cmd.OutOrStdout(), r)
			if r.New != "" {
				found++
			}
		}
		switch {
		case len(repairs) == 0:
			term.tell("No selector is broken on the pages that the last good run saw.")
		case found > 0 && *write:
			if err := j.WriteRepairs(repairs); err != nil {
				return err
			}
			term.tell("Changed %s in %s", count(found, "selector"), args[0])
		case found > 0:
			term.tell("If the values are right, run again with --write.")
		}
		if found < len(repairs) {
			return exit{exitCheck, fmt.Errorf("unsure of %s; trawl shell and its find can help", count(len(repairs)-found, "selector"))}
		}
		return nil
	}
	return cmd
}

func showRepair(w io.Writer, r job.Repair) {
	const columns = 100
	title := cmp.Or(r.Name, string(r.Part))
	if r.Part == auto.Links {
		title = "links to " + title
	}
	if r.Route != "" {
		title += " on route " + r.Route
	}
	say(w, bold, "%s", title)
	show := func(s style, sign, selector string, values []string) {
		say(w, s, "  %s %s", sign, selector)
		say(w, faint, "      %s", shorten(printable(strings.Join(values, " | ")), columns))
	}
	show(red, "-", r.Old, r.Before)
	if r.New == "" {
		say(w, unstyled, "  ? nothing on the page is surely the same")
		return
	}
	show(green, "+", r.New, r.After)
}
