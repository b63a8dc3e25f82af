package archive

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/lenient"
)

// SkipNotArchived is the reason for which a link is skipped when the archive
// lacks its page. A seed, or a page that an item depends on, fails.
const SkipNotArchived = "not in the archive"

// ReplayOptions configure [Replay].
type ReplayOptions struct {
	MaxBody int64  // the most bytes in a decoded page: 32 MiB, or any if negative
	Charset string // overrides the one that the pages declare
}

// A Replayer is the sender that [Replay] returns.
type Replayer struct {
	path  string
	index func() (*index, error)
	// client decodes and limits bodies as it would a server's. Its transport is the file.
	client *sender.Client
}

// Replay returns a sender that answers from the archive at path, and makes no
// request. A request is known by its method, URL and body. Of several answers
// the latest counts, unless it is an error that may pass, such as a 503.
//
// The file is read through once, when it is first needed. opts may be nil.
func Replay(path string, opts *ReplayOptions) *Replayer {
	opts = cmp.Or(opts, &ReplayOptions{})
	return &Replayer{
		path:  path,
		index: sync.OnceValues(func() (*index, error) { return readIndex(path) }),
		client: sender.HTTP(&sender.Options{
			Transport: transport{path}, AllowPrivate: true, NoCookies: true, Timeout: -1, MaxBody: opts.MaxBody, Charset: opts.Charset,
		}),
	}
}

// Check reads the archive, and reports the place of any damage.
func (r *Replayer) Check() error {
	if _, err := r.index(); err != nil {
		return err
	}
	return r.client.Check()
}

// Open warns of pages that the archive mentions and does not hold.
func (r *Replayer) Open(ctx context.Context) error {
	x, err := r.index()
	if err == nil && x.revisits > 0 {
		crawl.Warn(ctx, fmt.Sprintf("archive %s: %d revisit records point to bodies kept elsewhere, and are left out", r.path, x.revisits))
	}
	return err
}

// Close releases what reading has held. The Replayer may be used again.
func (r *Replayer) Close() error { return r.client.Close() }

// Offline returns true, so that requests are not paced.
func (r *Replayer) Offline() bool { return true }

// Renders reports whether the archive has pages as a browser drew them.
func (r *Replayer) Renders() bool {
	x, err := r.index()
	return err == nil && x.rendered
}

// Pages yields the requests for the archive's HTML pages or, if it has none, for
// its data, such as JSON. It leaves out redirects, errors and downloads.
func (r *Replayer) Pages() components.Seeds {
	return r.seeds(isPage(components.PageContent), isPage(components.TextContent))
}

// Starts yields the seeds of the crawls that [Record] kept in the archive. For
// another program's archive it is [Replayer.Pages].
func (r *Replayer) Starts() components.Seeds {
	isSeed := func(c *capture) bool { return c.role == seedRole }
	return r.seeds(isSeed, isPage(components.PageContent), isPage(components.TextContent))
}

func isPage(class components.Content) func(*capture) bool {
	return func(c *capture) bool {
		whole := c.status/100 == 2 && c.status != http.StatusPartialContent && c.query.method != http.MethodHead
		return whole && c.role != downloadRole && !c.query.isRobots() && class.Admits(c.contentType)
	}
}

// seeds yields what is picked by the first of the choices that picks anything.
func (r *Replayer) seeds(choices ...func(*capture) bool) components.Seeds {
	return func(context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			x, err := r.index()
			if err != nil {
				yield(nil, err)
				return
			}
			i := slices.IndexFunc(choices, func(picks func(*capture) bool) bool { return slices.ContainsFunc(x.captures, picks) })
			if i < 0 {
				yield(nil, fmt.Errorf("archive %s holds no pages, only errors, redirects or files", r.path))
				return
			}
			for _, c := range x.captures {
				if choices[i](c) && !yield(c.query.request(), nil) {
					return
				}
			}
		}
	}
}

func (q query) request() *components.Request {
	req := &components.Request{Method: q.method, URL: q.target()}
	if q.body != "" {
		req.Body, req.Header = []byte(q.body), http.Header{"Content-Type": {q.contentType}}
	}
	return req
}

// Send implements [components.HTTPSender]. The response's FetchedAt is the time
// of its capture.
func (r *Replayer) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	x, err := r.index()
	if err != nil {
		return nil, unreadable(err)
	}
	q, err := queryOf(req)
	if err != nil {
		return nil, err
	}
	c := x.byKey[q.key()]
	switch {
	case c == nil:
		return r.miss(x, req, q)
	case c.truncated && req.Expect.Admits(c.contentType):
		return nil, crawl.Fail(SkipNotArchived, fmt.Errorf("archive %s does not hold the whole body", r.path))
	}
	l := &lookup{place: c.place}
	resp, err := r.client.Send(context.WithValue(ctx, lookupKey{}, l), req)
	if err != nil {
		return nil, err
	}
	resp.FetchedAt = l.date
	return resp, nil
}

// miss answers a request that the archive lacks.
func (r *Replayer) miss(x *index, req *components.Request, q query) (*components.Response, error) {
	resp := &components.Response{Request: req, URL: q.target(), StatusCode: http.StatusNotFound, Header: http.Header{}}
	if q.isRobots() { // its rules are for requests, and none is made
		return resp, nil
	}
	// A seed with no scheme is tried over https first, though the site may have had only http.
	if rest, secure := strings.CutPrefix(q.target(), "https://"); secure && isSeed(req) {
		plain, err := queryOf(&components.Request{Method: req.Method, URL: "http://" + rest, Body: req.Body})
		if c := x.byKey[plain.key()]; err == nil && c != nil && (c.status/100 == 2 || c.role == seedRole) {
			resp.StatusCode = http.StatusTemporaryRedirect
			resp.Header.Set("Location", plain.target())
			return resp, nil
		}
	}
	return nil, &crawl.Refusal{Reason: SkipNotArchived, Skip: true, Err: fmt.Errorf("%s %s", SkipNotArchived, r.path)}
}

func unreadable(err error) error { return crawl.Fail("unreadable archive", err) }

// A lookup tells the transport which record to read, and learns its date.
type lookup struct {
	place place
	date  time.Time
}

type lookupKey struct{}

// A transport gives the client an archived response as its server sent it.
type transport struct{ path string }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	file, err := os.Open(t.path)
	if err != nil {
		return nil, unreadable(err)
	}
	resp, err := readResponse(file, req.Context().Value(lookupKey{}).(*lookup))
	if err != nil {
		file.Close()
		return nil, unreadable(fmt.Errorf("archive %s has changed since it was opened: %w", t.path, err))
	}
	resp.Request = req
	return resp, nil
}

// readResponse returns a response whose Body closes file.
func readResponse(file *os.File, l *lookup) (*http.Response, error) {
	r, err := readRecord(file, l.place)
	if err != nil {
		return nil, err
	}
	l.date, _ = time.Parse(time.RFC3339, r.header.Get("WARC-Date")) // a page is of use without it
	in := bufio.NewReader(r.block)
	resp, err := lenient.ReadResponseHead(in, maxHeader)
	if err != nil {
		return nil, err
	}
	resp.ContentLength = r.block.N + int64(in.Buffered())
	var body io.Reader = in
	stated, unstated := strconv.ParseInt(resp.Header.Get("Content-Length"), 10, 64)
	switch chunked := strings.EqualFold(resp.Header.Get("Transfer-Encoding"), "chunked"); {
	case chunked && startsWithChunk(in): // some programs join the chunks, and keep the header
		body, resp.ContentLength = lenient.NewChunkReader(in), -1
	case !chunked && unstated == nil && stated > resp.ContentLength: // the connection broke
		body = io.MultiReader(in, cutShort{})
	}
	resp.Header.Del("Transfer-Encoding")
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, file}
	return resp, nil
}

var chunkSize = lazy.Regexp(`^[[:xdigit:]]+ *(;|\r?\n)`)

func startsWithChunk(in *bufio.Reader) bool {
	start, _ := in.Peek(32)
	return chunkSize().Match(start)
}

type cutShort struct{}

func (cutShort) Read([]byte) (int, error) {
	return 0, crawl.Fail(SkipNotArchived, fmt.Errorf("the archived body is shorter than its Content-Length: %w", io.ErrUnexpectedEOF))
}
