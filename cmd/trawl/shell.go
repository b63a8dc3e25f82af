package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

const shellHelp = `  SELECTOR           list its matches: CSS, XPath or path:JSON.PATH
  find TEXT          suggest selectors for a value on the page
  each SELECTOR      look within each of these blocks from now on
  each               look at the whole page again
  -f FIELD ...       show the items that these fields give; --each too
  markup SELECTOR    show the source of its matches
  fields             list the ready-made fields
  open URL|FILE      go to another page; a link may be relative
  help, quit`

func shellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shell URL|FILE",
		Short: "Try selectors on a page, and have some suggested",
		Long: "Try selectors on a page of HTML, XML or JSON, and have some suggested.\n\n" +
			"Lines are typed at a prompt, piped in, or given with -c. With - for FILE the page is piped in.\n\n" + shellHelp,
		Args: cobra.ExactArgs(1),
		Example: `  trawl shell https://books.example/
  trawl shell https://books.example/ -c 'find £51.77'
  trawl shell page.html -c 'each article' -c '-f name=h3 -f price:float=.price'`,
	}
	load, term := addFetchFlags(cmd), addConsole(cmd)
	lines := cmd.Flags().StringArrayP("command", "c", nil, "run this `LINE` instead of reading any; repeatable")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j, err := load()
		if err != nil {
			return err
		}
		if args[0] == "-" && len(*lines) == 0 {
			return wrongUsage(errors.New("a page on standard input needs -c"))
		}
		s := &shell{console: term, job: j, out: cmd.OutOrStdout()}
		if err := s.open(cmd.Context(), args[0]); err != nil {
			return err
		}
		if len(*lines) > 0 {
			return s.run(cmd.Context(), readLines(strings.NewReader(strings.Join(*lines, "\n"))))
		}
		if p := newPrompt(cmd.InOrStdin(), s.out); p != nil {
			defer p.close()
			s.screen = p.screen
			say(s.out, faint, "Type a selector, find TEXT, or help. Ctrl-D leaves.")
			return s.run(cmd.Context(), func() (string, error) { return p.readLine(s.each) })
		}
		return s.run(cmd.Context(), readLines(cmd.InOrStdin()))
	}
	return cmd
}

// A shell is a session on one page at a time.
type shell struct {
	console *console
	job     *job.Job
	out     io.Writer
	screen  *terminal // if someone is typing at it

	page *components.Response
	data []*components.Response // the JSON that its scripts got
	home string                 // the first URL, whose host alone gets the job's credentials
	each string
}

func readLines(r io.Reader) func() (string, error) {
	lines := bufio.NewReader(r)
	return func() (string, error) {
		line, err := lines.ReadString('\n')
		if line != "" {
			return strings.TrimPrefix(line, "\uFEFF"), nil
		}
		return "", err
	}
}

// run executes lines until they end. Unless they are typed, the last that fails
// sets the exit status.
func (s *shell) run(ctx context.Context, next func() (string, error)) error {
	status := exitComplete
	for {
		line, err := await(ctx, next)
		if line = strings.TrimSpace(line); errors.Is(err, io.EOF) || line == "quit" || line == "exit" {
			return exit{status: status}
		} else if err != nil {
			return err
		}
		if err := s.execute(ctx, line); err != nil && ctx.Err() == nil {
			for text := range strings.SplitSeq(withFlags(err.Error()), "\n") {
				say(s.console.cmd.ErrOrStderr(), red, "%s", text)
			}
			if e, ok := errors.AsType[exit](err); ok && s.screen == nil {
				status = e.status
			} else if s.screen == nil {
				status = exitImpossible
			}
		}
	}
}

// await gives up on a read when ctx ends. Nothing can cancel the read itself,
// so it is left to the end of the process.
func await[T any](ctx context.Context, read func() (T, error)) (none T, err error) {
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	var got T
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (s *shell) execute(ctx context.Context, line string) error {
	word, rest, _ := strings.Cut(line, " ")
	switch rest = unquote(strings.TrimSpace(rest)); word {
	case "", "#":
	case "help", "?":
		fmt.Fprintln(s.out, shellHelp)
	case "fields":
		for _, field := range extract.List() {
			say(s.out, unstyled, "  %-18s %s", field.Spec, field.Help)
		}
	case "open":
		return s.open(ctx, rest)
	case "each":
		return s.scope(ctx, rest)
	case "find":
		return s.find(rest)
	case "markup":
		return s.list(rest, true)
	default:
		return s.query(ctx, line)
	}
	return nil
}

// open goes to a file, if there is one of that name, or else to a URL.
func (s *shell) open(ctx context.Context, where string) (err error) {
	var page *components.Response
	var data pageData
	ctx = data.record(ctx)
	onWeb := s.page != nil && strings.HasPrefix(s.page.URL, "http")
	switch info, absent := os.Stat(where); {
	case where == "":
		return wrongUsage(errors.New("open needs a URL or a file"))
	case where == "-" && s.page == nil, absent == nil && (!info.IsDir() || !onWeb):
		page, err = s.readFile(ctx, where)
	case onWeb:
		if where, err = s.page.Resolve(where); err == nil {
			page, err = s.visit(ctx, where)
		}
	case looksLikeFile(where):
		err = wrongUsage(fmt.Errorf("there is no file %s; a URL starts with https://", where))
	default:
		page, err = s.visit(ctx, where)
	}
	if err == nil {
		s.page, s.data = page, data.answers
	}
	return err
}

func (s *shell) visit(ctx context.Context, url string) (*components.Response, error) {
	j := *s.job
	if s.home != "" && !mayShare(s.home, url) {
		j.Headers, j.Login = nil, nil
	}
	page, err := s.console.fetch(ctx, &j, url)
	if err == nil && s.home == "" {
		s.home = page.Request.Seed
	}
	return page, err
}

func mayShare(a, b string) bool {
	from, bad := weburl.Parse(a)
	to, worse := weburl.Parse(b)
	return bad == nil && worse == nil && weburl.MayShare(from, to)
}

func looksLikeFile(name string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
	known := media.TypeOfFile(name) != ""
	return filepath.IsAbs(name) || strings.HasPrefix(name, ".") || known && (first == name || !strings.ContainsAny(first, ".:"))
}

func (s *shell) readFile(ctx context.Context, path string) (page *components.Response, err error) {
	if archive.IsArchive(path) {
		return nil, wrongUsage(fmt.Errorf("%s is an archive of many pages; try selectors on it with trawl scrape -i", path))
	}
	page = &components.Response{URL: path, StatusCode: http.StatusOK, Header: http.Header{}, Request: &components.Request{URL: path}}
	if kind := media.TypeOfFile(path); kind != "" {
		page.Header.Set("Content-Type", kind)
	}
	page.Body, err = await(ctx, func() ([]byte, error) {
		if path == "-" {
			return io.ReadAll(s.console.cmd.InOrStdin())
		}
		return os.ReadFile(path)
	})
	return page, err
}

// unquote takes off the quotes that a shell would, where they enclose all of text.
func unquote(text string) string {
	switch last := len(text) - 1; {
	case last < 1 || text[0] != text[last]:
	case text[0] == '\'':
		return strings.ReplaceAll(text[1:last], `'\''`, "'")
	case text[0] == '"':
		return strings.ReplaceAll(text[1:last], `\"`, `"`)
	}
	return text
}
