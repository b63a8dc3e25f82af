// Package seeds holds ready-made sources of the requests that a crawl starts
// from: URLs, files of URLs, URL templates and sitemaps.
package seeds

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// URLs yields a GET request for each URL. One with no scheme, such as
// example.com, is tried over https, then http. A bad URL stops the crawl before
// any request.
func URLs(urls ...string) components.Seeds {
	requests := make([]*components.Request, len(urls))
	for i, url := range urls {
		requests[i] = &components.Request{URL: url}
	}
	return Requests(requests...)
}

// Requests yields a copy of each request. A bad URL stops the crawl before any
// request.
func Requests(requests ...*components.Request) components.Seeds {
	return source(func(_ context.Context, out output) error {
		for i, req := range requests {
			if req == nil {
				return fmt.Errorf("seed %d is nil", i+1)
			}
			if _, _, err := weburl.ParseTyped(req.URL); err != nil {
				return fmt.Errorf("seed %s: %w", quote(req.URL), err)
			}
		}
		for _, req := range requests {
			own := *req
			if err := out(&own, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// Concat yields the seeds of each source in turn.
func Concat(sources ...components.Seeds) components.Seeds {
	return source(func(ctx context.Context, out output) error {
		for _, from := range sources {
			if err := each(ctx, from, out, func(req *components.Request) error { return out(req, nil) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// An output passes on a request or the failure of one seed. After it returns
// an error, the source must return that error.
type output func(*components.Request, *components.SeedError) error

var errStopped = errors.New("no more seeds are wanted")

// source makes Seeds of a function. The error that it returns is yielded last.
func source(produce func(context.Context, output) error) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			err := produce(ctx, func(req *components.Request, failure *components.SeedError) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if failure != nil && yield(nil, failure) || failure == nil && yield(req, nil) {
					return nil
				}
				return errStopped
			})
			if err != nil && !errors.Is(err, errStopped) {
				yield(nil, err)
			}
		}
	}
}

// each calls use for the requests of from, and passes its failures on to out.
func each(ctx context.Context, from components.Seeds, out output, use func(*components.Request) error) error {
	if from == nil {
		return errors.New("a source of seeds is nil")
	}
	for req, err := range from(ctx) {
		if err == nil {
			err = use(req)
		} else if failure, ok := errors.AsType[*components.SeedError](err); ok {
			err = out(nil, failure)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// quote shows what was given as a URL, shortened and without its password.
func quote(raw string) string {
	if strings.ContainsAny(raw, ":/") { // else it has none, and may be an e-mail address
		raw = weburl.Redact(raw)
	}
	return fmt.Sprintf("%.200q", raw)
}
