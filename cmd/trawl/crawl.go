package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/factory/job"
)

func scrapeCommand() *cobra.Command {
	return urlsCommand(false, &cobra.Command{
		Use:   "scrape [URL...]",
		Short: "Get items from these pages, and from those that --follow picks",
		Example: `  trawl scrape https://books.example/ --each auto --follow auto -o books.xlsx
  trawl scrape https://books.example/ --each article --follow 'li.next a' \
      -f 'name=h3 a::attr(title)' -f price:float=.price -o books.csv
  trawl scrape 'https://api.example/items?page=[1-20]' --each path:items -o items.xlsx
  trawl scrape -i companies.csv --keep name -f url -f title -f description`,
	})
}

func crawlCommand() *cobra.Command {
	return urlsCommand(true, &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Get items from these pages and every link in scope",
		Example: `  trawl crawl https://docs.example/ -f url -f title -f h1=h1 -o pages.csv
  trawl crawl https://docs.example/guide/ --scope auto -o 'docs/{path}.md'
  trawl crawl -i domains.txt --max-pages-per-site 200 -f url -f text -o 'out/{site}.csv'`,
	})
}

// addRunFlags gives cmd the flags of a command that runs whole jobs.
func addRunFlags(cmd *cobra.Command) (jobFlags, *console) {
	term := addConsole(cmd)
	cmd.Flags().StringVar(&term.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`, such as :9090; on loopback unless it names a host")
	return addJobFlags(cmd, nil), term
}

// urlsCommand completes a command whose job is its arguments and flags.
func urlsCommand(crawl bool, cmd *cobra.Command) *cobra.Command {
	flags, term := addRunFlags(cmd)
	printJob := cmd.Flags().Bool("print-job", false, "print these settings as a job file, and do nothing else")
	cmd.RunE = func(cmd *cobra.Command, urls []string) error {
		j, err := flags.newJob()
		if err != nil {
			return err
		}
		j.Crawl = crawl
		if len(urls) > 0 {
			j.URLs = urls
		}
		if *printJob {
			_, err := fmt.Fprint(cmd.OutOrStdout(), j.YAML())
			return err
		}
		return term.run(j)
	}
	return cmd
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run JOB.yaml [URL...]",
		Short: "Run a job file; URLs and flags override it",
		Args:  cobra.MinimumNArgs(1),
		Example: `  trawl run prices.yaml
  trawl run prices.yaml --max-pages 5 --no-state -o -`,
	}
	flags, term := addRunFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var replaced []string
		if len(args) > 1 || flags.given("input") && !slices.ContainsFunc(flags["input"].texts, archive.IsArchive) {
			replaced = []string{"urls", "input"}
		}
		j, err := flags.load(args[0], replaced...)
		if err != nil {
			return err
		}
		if replaced != nil {
			j.URLs = nil
			for _, typed := range args[1:] {
				j.URLs = append(j.URLs, job.URLIn(args[0], typed))
			}
			if !flags.given("input") {
				j.Input = ""
			}
		}
		return term.run(j)
	}
	return cmd
}
