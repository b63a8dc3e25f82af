package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trawl/trawl/components/extract"
)

// commonFlags are those that most jobs need, each with a line that says the
// least about it. They come first in the help; their groups below say the rest.
var commonFlags = []struct{ name, summary string }{
	{"each", "make an item of each match; auto finds the page's list"},
	{"field", "a column: NAME=SELECTOR, NAME:float=SELECTOR, or a ready-made NAME"},
	{"follow", "go on to the links that this picks; auto finds the next page"},
	{"detail", "the link to the page that has the rest of an item's fields"},
	{"output", "write a .csv, .xlsx, .json, .parquet, .db or other file"},
	{"input", "read the URLs from a list, a CSV or an XLSX"},
	{"key", "the fields that identify an item, to drop repeats"},
	{"header", "send a header, such as 'Authorization: Bearer TOKEN'"},
	{"render", "run the page's scripts in Chromium: always or auto"},
	{"max-pages", "stop after N pages, as for a first try"},
	{"delay", "wait this long between requests to a host (default 100ms)"},
	{"fresh", "start anew, instead of resuming an interrupted run"},
}

// A flagGroup is a section of a command's help.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

func addToGroup(groups []flagGroup, title string, flag *pflag.Flag) []flagGroup {
	i := slices.IndexFunc(groups, func(g flagGroup) bool { return g.title == title })
	if i < 0 {
		i = len(groups)
		groups = append(groups, flagGroup{title, &pflag.FlagSet{}})
	}
	groups[i].flags.AddFlag(flag)
	return groups
}

func (g flagGroup) print(w io.Writer) {
	fmt.Fprintf(w, "\n%s:\n%s", g.title, g.flags.FlagUsagesWrapped(100))
}

// commonFlagsOf returns the common flags that cmd has, with their summaries.
func commonFlagsOf(cmd *cobra.Command) *pflag.FlagSet {
	flags := &pflag.FlagSet{}
	for _, common := range commonFlags {
		if flag := cmd.Flags().Lookup(common.name); flag != nil {
			short := *flag
			short.Usage = common.summary
			flags.AddFlag(&short)
		}
	}
	return flags
}

// setUsage makes cmd's help list a job's flags by group. A command that runs a
// job leads with the common flags and ends with the syntax of fields; any other
// leads with its own flags.
func setUsage(cmd *cobra.Command, groups []flagGroup, runsJob bool) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		own := &pflag.FlagSet{}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, ofJob := flag.Value.(*jobFlag); !ofJob {
				own.AddFlag(flag)
			}
		})
		sections := slices.Concat([]flagGroup{{"Flags", own}}, groups)
		if runsJob {
			sections = slices.Concat([]flagGroup{{"Flags that most jobs need", commonFlagsOf(cmd)}}, groups, []flagGroup{{"Other flags", own}})
		}
		out := cmd.OutOrStderr()
		fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, section := range sections {
			section.print(out)
		}
		if runsJob {
			fmt.Fprint(out, "\n", fieldHelp(), "\n")
		}
		return nil
	})
}

// setRootUsage makes the help of trawl itself lead with the common flags.
func setRootUsage(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd != root {
			return usage(cmd)
		}
		scrape, _, err := root.Find([]string{"scrape"})
		if err != nil {
			return err
		}
		out := cmd.OutOrStderr()
		fmt.Fprintf(out, "Usage:\n  trawl COMMAND [flags]\n\nExamples:\n%s\n", root.Example)
		flagGroup{"Flags that most jobs need, for scrape, crawl and run", commonFlagsOf(scrape)}.print(out)
		for _, group := range root.Groups() {
			fmt.Fprintf(out, "\n%s\n", group.Title)
			for _, sub := range root.Commands() {
				if sub.GroupID == group.ID {
					fmt.Fprintf(out, "  %-8s %s\n", sub.Name(), sub.Short)
				}
			}
		}
		fmt.Fprint(out, "\n'trawl COMMAND --help' lists all of a command's flags, 'trawl completion --help' sets up Tab\n"+
			"completion, and 'trawl --version' prints the version.\n")
		return nil
	})
}

func fieldHelp() string {
	var help strings.Builder
	help.WriteString(`Selectors and types:
  A SELECTOR is XPath if it starts with /, ./, ( or @, a JSON path after path:, and otherwise CSS,
  with ::text and ::attr(name). A field's TYPE is text, int, float, bool, date, url, html, json,
  lines or markdown for the first match, or [] and one of those for every match.
  A URL may hold [1-100], {a,b} or [2025-01-01..2025-01-31].

Ready-made fields:`)
	for _, field := range extract.List() {
		fmt.Fprintf(&help, "\n  %-18s %s", field.Spec, field.Help)
	}
	return help.String()
}
