// Trawl gets data out of websites. Run "trawl help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// The exit statuses.
const (
	exitComplete    = 0
	exitImpossible  = 1
	exitUsage       = 2
	exitFailures    = 3
	exitCheck       = 4
	exitInterrupted = 130
)

// An exit is an error with its exit status. With no err, the user has been told.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

// wrongUsage marks an error, if there is one, as the user's.
func wrongUsage(err error) error {
	if err == nil {
		return nil
	}
	return exit{exitUsage, err}
}

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole command, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var shared screen
	stdout, stderr = shared.guard(stdout), shared.guard(stderr)
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	refuseUnknownTopics(root)
	root.SetFlagErrorFunc(explainRetired)
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteContextC(ctx)
	endLine(stdout)
	e, marked := errors.AsType[exit](err)
	switch {
	case err == nil:
		return exitComplete
	case marked:
	case !parsed:
		e = exit{exitUsage, fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())}
	case ctx.Err() != nil:
		e = exit{status: exitInterrupted}
	default:
		e = exit{exitImpossible, err}
	}
	if e.err != nil {
		text := withFlags(secret.Hide(e.err.Error()))
		for _, arg := range args { // a URL in the wrong place is quoted as a file's name, or a command's
			if strings.Contains(arg, "://") {
				text = strings.ReplaceAll(text, arg, weburl.Redact(arg))
			}
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				fmt.Fprintln(stderr, "trawl:", printable(line))
			}
		}
	}
	return e.status
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "trawl",
		Short:   "Get data out of websites",
		Version: components.Version(),
		Example: `  trawl demo
  trawl scrape https://books.example/ --each auto --follow auto -o books.xlsx
  trawl scrape https://books.example/ --each article -f name=h3 -f price:float=.price -o books.csv
  trawl crawl https://docs.example/ -o 'docs/{path}.md'`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Get data:", []*cobra.Command{demoCommand(), scrapeCommand(), crawlCommand(), runCommand()}},
		{"Write a job:", []*cobra.Command{learnCommand(), fetchCommand(), shellCommand(), newCommand(), checkCommand()}},
		{"After a run:", []*cobra.Command{reportCommand(), mendCommand(), exportCommand(), deleteCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			addCompletions(cmd)
			root.AddCommand(cmd)
		}
	}
	root.Flags().Bool("version", false, "print the version") // so that -v does not mean it here
	setRootUsage(root)
	return root
}

// refuseUnknownTopics makes wrong usage of what cobra answers with help and success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args)
				return cobra.NoArgs(topic, rest)
			}
		case "completion": // its arguments are checked only if it can run
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}
