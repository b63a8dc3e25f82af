package seeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

// FileOptions are the settings of [File] and [Reader]. A column is given by its
// name in the header, in any letter case, or by its number from 1.
type FileOptions struct {
	Column string   // holds the URLs; found by its content when empty
	Keep   []string // go in each request's Vars, under the names as given here
}

// File yields the URLs in a file, or on standard input if path is "-". The file
// is a list with one URL a line, or a table whose cells are separated by commas,
// semicolons, tabs or bars; it is streamed. Blank lines, # comments and whatever
// is above the header are passed over. A bad line is a [*components.SeedError];
// a file with no clear URL column stops the crawl before any request.
func File(path string, opts *FileOptions) components.Seeds {
	if path == "-" {
		return Reader("standard input", os.Stdin, opts)
	}
	return source(func(ctx context.Context, out output) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return fmt.Errorf("%s is a folder; name a file of URLs", path)
		}
		return readURLs(ctx, path, file, !info.Mode().IsRegular(), opts, out)
	})
}

// Reader is [File] for a reader, which messages call by the given name. It can
// be crawled once. If the context ends while r is blocked, the seeds end at
// once, and that one Read is left to return when it will.
func Reader(name string, r io.Reader, opts *FileOptions) components.Seeds {
	var used atomic.Bool
	return source(func(ctx context.Context, out output) error {
		if used.Swap(true) {
			return fmt.Errorf("%s has been read already; to crawl it again, put it in a file", name)
		}
		return readURLs(ctx, name, r, true, opts, out)
	})
}

// readURLs reads a list or a table. If live is set, r is a pipe or a terminal,
// whose reads may block.
func readURLs(ctx context.Context, name string, r io.Reader, live bool, opts *FileOptions, out output) error {
	if live {
		r = &cancellable{ctx: ctx, r: r}
	}
	text := newLines(asText(r))
	t, err := detectTable(text, name, live, *cmp.Or(opts, &FileOptions{}))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if t == nil {
		crawl.Warn(ctx, name+" holds no URLs")
		return nil
	}
	empty, firstEmpty := 0, 0
	for row := range t.rows(text) {
		switch req, err := t.request(row.cells); {
		case errors.Is(err, errNoURL):
			empty, firstEmpty = empty+1, cmp.Or(firstEmpty, row.line)
		case err != nil:
			if err := out(nil, &components.SeedError{Where: fmt.Sprintf("%s:%d", name, row.line), Err: err}); err != nil {
				return err
			}
		case req != nil:
			if err := out(req, nil); err != nil {
				return err
			}
		}
	}
	if empty > 0 {
		crawl.Warn(ctx, fmt.Sprintf("%s: rows with an empty URL cell were passed over: %d, the first at line %d", name, empty, firstEmpty))
	}
	if text.err != nil {
		return fmt.Errorf("%s: %w", name, text.err)
	}
	return nil
}

var (
	errNoURL   = errors.New("the row has no URL")
	errNotUTF8 = errors.New(`the text is not UTF-8; save the file as UTF-8, or "CSV UTF-8" in Excel`)
)

// request makes a row into a request. It returns none for a repeated header.
func (t *table) request(cells []string) (*components.Request, error) {
	url := urlIn(cell(cells, t.column))
	switch {
	case url == "":
		return nil, errNoURL
	case strings.EqualFold(url, cell(t.header, t.column)):
		return nil, nil
	case t.header != nil && len(cells) > len(t.header) && filled(cells[len(t.header):]) > 0:
		return nil, fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds a %q", len(cells), len(t.header), t.sep)
	case !utf8.ValidString(url):
		return nil, errNotUTF8
	case hasTextAfterURL(url):
		return nil, errors.New("the line holds more than a URL; write one URL a line, or give the table a header")
	}
	if _, _, err := weburl.ParseTyped(url); err != nil {
		return nil, fmt.Errorf("%s: %w", quote(url), err)
	}
	req := &components.Request{URL: url}
	if len(t.keep) > 0 {
		req.Vars = make(map[string]string, len(t.keep))
	}
	for name, i := range t.keep {
		req.Vars[name] = cell(cells, i)
		if !utf8.ValidString(req.Vars[name]) {
			return nil, errNotUTF8
		}
	}
	return req, nil
}

// urlIn returns a cell without a comment after its URL, or marks around it.
func urlIn(cell string) string {
	for i := 1; i < len(cell); i++ {
		if cell[i] == '#' && (cell[i-1] == ' ' || cell[i-1] == '\t') {
			cell = trim(cell[:i])
		}
	}
	if n := len(cell); n > 2 && slices.Contains([]string{"<>", "''", `""`}, cell[:1]+cell[n-1:]) {
		return cell[1 : n-1]
	}
	return cell
}

// hasTextAfterURL reports whether a URL is followed by another, or by further cells,
// which would otherwise pass for the rest of its path.
func hasTextAfterURL(url string) bool {
	if strings.ContainsFunc(url, func(r rune) bool { return r < ' ' }) {
		return true
	}
	for rest := url; ; {
		var before string
		var found bool
		if before, rest, found = strings.Cut(rest, "://"); !found {
			return false
		}
		before = strings.TrimRight(before, "htpsHTPS")
		if strings.HasSuffix(before, " ") {
			return true
		}
		if strings.Contains(before, "?") {
			return false
		}
		if strings.HasSuffix(before, ",") || strings.HasSuffix(before, ";") {
			return true
		}
	}
}

// A cancellable is a reader that gives up when its context ends.
type cancellable struct {
	ctx context.Context
	r   io.Reader
	buf []byte // a Read that was given up must not write to its caller's
}

func (c *cancellable) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, c.ctx.Err()
	}
	c.buf = slices.Grow(c.buf[:0], len(p))[:len(p)]
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = c.r.Read(c.buf)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, c.buf[:n]), err
	case <-c.ctx.Done():
		return 0, c.ctx.Err()
	}
}
