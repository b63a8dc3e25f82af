package trawl_test

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A web is a sender that answers from a function, with no network, and keeps a log.
type web struct {
	answer func(req *components.Request, nth int) (*components.Response, error) // nth counts requests for the URL, from 1
	robots string
	takes  time.Duration

	mu     sync.Mutex
	log    []hit
	counts map[string]int
}

type hit struct {
	*components.Request
	at time.Time
}

// site returns a web of fixed answers; any other URL is missing.
func site(pages map[string]*components.Response) *web {
	return &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
		if resp, ok := pages[req.URL]; ok {
			return resp, nil
		}
		return status(404), nil
	}}
}

// everywhere returns a web with an empty page at every URL.
func everywhere() *web {
	return &web{answer: func(*components.Request, int) (*components.Response, error) { return page(), nil }}
}

func (w *web) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if strings.HasSuffix(req.URL, "/robots.txt") && w.robots != "answer" {
		return &components.Response{StatusCode: 200, Body: []byte(w.robots)}, nil
	}
	copied := *req
	w.mu.Lock()
	if w.counts == nil {
		w.counts = map[string]int{}
	}
	w.counts[req.URL]++
	nth := w.counts[req.URL]
	w.log = append(w.log, hit{&copied, time.Now()})
	w.mu.Unlock()
	if w.takes > 0 {
		select {
		case <-time.After(w.takes):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return w.answer(req, nth)
}

// hits returns the logged requests whose URL contains part.
func (w *web) hits(part string) []hit {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.log), func(h hit) bool { return !strings.Contains(h.URL, part) })
}

func gaps(hits []hit) (between []time.Duration) {
	for i := 1; i < len(hits); i++ {
		between = append(between, hits[i].at.Sub(hits[i-1].at))
	}
	return between
}

func page(links ...string) *components.Response {
	var body strings.Builder
	for _, link := range links {
		fmt.Fprintf(&body, `<a href="%s">link</a>`, link)
	}
	return html(body.String())
}

func html(body string) *components.Response {
	resp := status(200, "Content-Type", "text/html")
	resp.Body = []byte(body)
	return resp
}

func status(code int, header ...string) *components.Response {
	resp := &components.Response{StatusCode: code, Header: http.Header{}}
	for pair := range slices.Chunk(header, 2) {
		resp.Header.Set(pair[0], pair[1])
	}
	return resp
}

func moved(to string) *components.Response { return status(302, "Location", to) }

// urlAndLinks yields a page's URL as its item, and follows its links.
func urlAndLinks(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
	parsed := components.Parsed[string]{Items: []string{resp.URL}}
	links, err := resp.Links()
	for _, link := range links {
		parsed.Follow = append(parsed.Follow, &components.Request{URL: link.URL, Expect: components.PageContent})
	}
	return parsed, err
}

func wire(sender components.HTTPSender) *factory.Factory[string] {
	return wireWith(sender, urlAndLinks)
}

func wireWith(sender components.HTTPSender, parse func(context.Context, *components.Response) (components.Parsed[string], error)) *factory.Factory[string] {
	return factory.New(sender, components.ParseFunc(parse), processor.Identity[string](), nil)
}

var kinds = []string{"simple", "pool", "executor"}

func build[U any](t require.TestingT, f *factory.Factory[U], kind string, opts *trawl.Options) (c trawl.Crawler[U]) {
	var err error
	switch kind {
	case "simple":
		c, err = f.Simple(opts)
	case "pool":
		c, err = f.Pool(opts)
	default:
		c, err = f.Executor(opts)
	}
	require.NoError(t, err)
	return c
}

// crawl runs a pool over the sender, and returns the URLs of the pages done.
func crawl(t *testing.T, sender components.HTTPSender, opts *trawl.Options, urls ...string) ([]string, *trawl.Report, error) {
	return build(t, wire(sender), "pool", opts).Run(t.Context(), seeds.URLs(urls...))
}

func fast() *trawl.Options { return &trawl.Options{Delay: trawl.None} }

func numbered(format string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(format, i)
	}
	return list
}

// endless yields URLs for ever, and counts them.
func endless(format string, read *int) components.Seeds {
	return func(context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			for yield(&components.Request{URL: fmt.Sprintf(format, *read)}, nil) {
				*read++
			}
		}
	}
}
