package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch URL",
		Short: "Show a page as the crawler sees it",
		Long: `Show a page as the crawler sees it, after robots.txt, retries and redirects.

The body goes to standard output, with text as UTF-8; each hop and its status go to standard error.
With --render, so do the addresses from which the page got JSON.`,
		Args: cobra.ExactArgs(1),
		Example: `  trawl fetch https://books.example/ > page.html
  trawl fetch https://books.example/ --show-headers > /dev/null
  trawl fetch https://books.example/account --job-file books.yaml`,
	}
	load, term := addFetchFlags(cmd), addConsole(cmd)
	headers := cmd.Flags().Bool("show-headers", false, "show the response's headers too")
	raw := cmd.Flags().Bool("raw", false, "leave text in the charset that it came in")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j, err := load()
		if err != nil {
			return err
		}
		var data pageData
		resp, err := term.fetch(data.record(cmd.Context()), j, args[0])
		if err != nil {
			return err
		}
		if !term.quiet {
			defer data.list(cmd.ErrOrStderr())
		}
		if *headers {
			showHeaders(cmd.ErrOrStderr(), resp.Header)
		}
		if err := showBody(cmd.OutOrStdout(), resp, *raw); err != nil {
			return err
		}
		if resp.StatusCode/100 != 2 {
			return exit{status: exitImpossible}
		}
		return nil
	}
	return cmd
}

// addFetchFlags gives cmd the flags that bear on a single page, and returns
// the function that makes a job of them.
func addFetchFlags(cmd *cobra.Command) func() (*job.Job, error) {
	flags := addJobFlags(cmd, func(s job.Setting) bool {
		return s.Group == "How to fetch" || s.Group == "Pages drawn by scripts" || slices.Contains([]string{"timeout", "attempts", "max-body", "method", "data", "json"}, s.Key)
	})
	file := cmd.Flags().String("job-file", "", "fetch as the job in `FILE` does, with its login and headers")
	return func() (*job.Job, error) {
		if *file != "" {
			return flags.load(*file, outputKeys...)
		}
		return flags.newJob()
	}
}

// fetch gets one page, and tells of each hop.
func (c *console) fetch(ctx context.Context, j *job.Job, url string) (*components.Response, error) {
	stderr, opts := c.cmd.ErrOrStderr(), c.options()
	var last trawl.Event
	opts.Observer = func(e trawl.Event) {
		last = e
		if e.Outcome == trawl.Redirected && !c.quiet {
			say(stderr, faint, "%s", hop(e))
		}
	}
	resp, report, err := j.Fetch(ctx, url, opts)
	for _, warning := range report.Warnings {
		c.tell("Note: %s", withFlags(warning))
	}
	switch {
	case err != nil && report.Began.IsZero():
		return nil, wrongUsage(err)
	case err != nil:
		return nil, err
	case resp.StatusCode/100 != 2:
		say(stderr, red, "%s", hop(last))
	case !c.quiet:
		kind := media.Essence(resp.Header.Get("Content-Type"))
		say(stderr, faint, "%s (%s, %s)", hop(last), cmp.Or(kind, "no type"), humanize.Bytes(uint64(len(resp.Body))))
	}
	return resp, nil
}

func hop(e trawl.Event) string {
	line := fmt.Sprintf("%d %s %s", e.Status, http.StatusText(e.Status), weburl.Redact(e.URL))
	if e.Status == 0 {
		line = "No answer from " + weburl.Redact(e.URL)
	}
	if e.Attempts > 1 {
		line += fmt.Sprintf(", after %d attempts", e.Attempts)
	}
	return line
}

func showHeaders(w io.Writer, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if cookie, _, _ := strings.Cut(value, "="); name == "Set-Cookie" {
				value = cookie + "=…" // it may be the session's
			}
			say(w, unstyled, "%s: %s", name, value)
		}
	}
}

func showBody(w io.Writer, resp *components.Response, raw bool) (err error) {
	kind := resp.Header.Get("Content-Type")
	if kind == "" {
		kind = http.DetectContentType(resp.Body)
	}
	isText := components.TextContent.Admits(kind) || strings.HasPrefix(kind, "text/") || strings.Contains(kind, "javascript")
	switch _, onTerminal := w.(*terminal); {
	case !isText && onTerminal:
		return errors.New("the body is not text; send it to a file with > FILE")
	case isText && !raw:
		_, err = io.WriteString(w, resp.Text())
	default:
		_, err = w.Write(resp.Body)
	}
	return err
}
