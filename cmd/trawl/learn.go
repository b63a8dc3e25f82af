package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/factory/job"
)

func learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn URL",
		Short: "Write a job file from a page and a few of its values",
		Long: `Write a job file from a page and a few of its values, and show its first rows.

Give each field one value that the page shows. If the values are from one record of a list, each
record becomes an item; otherwise the page does. A list field (NAME:[]text) may be given several.
With no examples, the job takes the page's main list.`,
		Args: cobra.ExactArgs(1),
		Example: `  trawl learn https://books.example/ -o books.yaml
  trawl learn https://books.example/ -e 'name=Sharp Objects' -e price:float=47.82 -o books.yaml
  trawl run books.yaml https://books.example/poetry`,
	}
	load, term := addFetchFlags(cmd), addConsole(cmd)
	specs := cmd.Flags().StringArrayP("example", "e", nil, "a field and one of its values, as `NAME[:TYPE]=VALUE`")
	file := cmd.Flags().StringP("output", "o", "", "write the job to `FILE` (default standard output)")
	force := cmd.Flags().Bool("force", false, "replace the file if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		examples, err := auto.ParseExamples(*specs...)
		if err != nil {
			return wrongUsage(err)
		}
		if _, err := os.Stat(*file); !*force && !errors.Is(err, fs.ErrNotExist) {
			return wrongUsage(fmt.Errorf("%s exists; choose another name, or replace it with --force", *file))
		}
		given, err := load()
		if err != nil {
			return err
		}
		j := &job.Job{Sources: job.Sources{URLs: args}, Pace: given.Pace, Fetching: given.Fetching, Sites: given.Sites}
		if len(given.URLs) == 0 || slices.Contains(given.URLs, args[0]) { // as for fetch, a job file's body is for its own URLs
			j.Method, j.Data, j.JSON = given.Method, given.Data, given.JSON
		}
		if err := term.learn(j, examples); err != nil {
			return err
		}
		if *file == "" || *file == "-" {
			_, err := fmt.Fprint(cmd.OutOrStdout(), j.YAML())
			return err
		}
		j.URLs = []string{job.URLIn(*file, args[0])}
		if err := os.WriteFile(*file, []byte(j.YAML()), 0o666); err != nil {
			return err
		}
		term.tell("Wrote %s. Next: trawl run %s", *file, shellQuote(*file))
		return nil
	}
	return cmd
}

// learn fills in how the job reads its page, and shows the items that this gives.
func (c *console) learn(j *job.Job, examples []auto.Example) error {
	ctx := c.cmd.Context()
	resp, err := c.fetch(ctx, j, j.URLs[0])
	if err != nil {
		return err
	}
	if resp.StatusCode/100 != 2 {
		return exit{status: exitImpossible}
	}
	if err := j.Learn(ctx, resp, examples); err != nil {
		return err
	}
	items, err := j.Items(ctx, resp)
	if len(items) == 0 {
		return errors.Join(errors.New("the selectors that were found give no item"), err)
	}
	if !c.quiet {
		showItems(c.cmd.ErrOrStderr(), items)
	}
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		c.tell("Note: some items fail, such as this one: %s", withFlags(first))
	}
	return nil
}
