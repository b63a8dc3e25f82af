package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/internal/shop"
)

// demoPort is where the guides and a new job file look for the shop.
const demoPort = 8765

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Crawl a built-in practice shop into products.csv",
		Args:    cobra.NoArgs,
		Example: "  trawl demo\n  trawl demo --serve --port 8080",
	}
	serve := cmd.Flags().Bool("serve", false, "crawl nothing, but keep the shop up to practise on")
	port := cmd.Flags().Int("port", 0, fmt.Sprintf("the shop's port on 127.0.0.1 (default %d with --serve, if it is free)", demoPort))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		stderr, usual := cmd.ErrOrStderr(), *serve && !cmd.Flags().Changed("port")
		if usual {
			*port = demoPort
		}
		url, stop, err := shop.Start(fmt.Sprint(":", *port))
		if err != nil && usual {
			fmt.Fprintf(stderr, "Port %d is taken, so the shop has another.\n", demoPort)
			url, stop, err = shop.Start("")
		}
		if err != nil {
			return err
		}
		defer stop()
		args := []string{
			"scrape", url + "/", "--each", "article", "--follow", "li.next a", "--detail", "h3 a",
			"-f", "name=h3 a::attr(title)", "-f", "price:float=.price", "-f", "stock:int=.stock", "-f", "url", "-o", "products.csv",
		}
		if !*serve { // the shop will be gone, so there is nothing to resume
			args = append(args, "--no-state")
		}
		line := "trawl"
		for _, arg := range args {
			line += " " + shellQuote(arg)
		}
		line = strings.Replace(line, " -f ", " \\\n      -f ", 1)

		if *serve {
			fmt.Fprintf(stderr, "The practice shop is at %s/ until Ctrl-C. In another terminal, try:\n\n  %s\n\n", url, line)
			<-cmd.Context().Done()
			return nil
		}
		fmt.Fprintf(stderr, "Crawling the practice shop, at a polite ten pages a second, with:\n\n  %s\n\n", line)
		status := run(cmd.Context(), args, cmd.InOrStdin(), cmd.OutOrStdout(), stderr)
		fmt.Fprintln(stderr, "\nTo keep the shop up and try commands of your own: trawl demo --serve")
		return exit{status: status}
	}
	return cmd
}
