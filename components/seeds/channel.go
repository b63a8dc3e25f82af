package seeds

import (
	"context"
	"iter"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// Channel yields the requests that come from a channel, until it is closed. It
// is for a service: the crawl takes each as it needs one, and [crawl.Live] says
// what else follows from their coming only once. A bad URL fails that seed alone.
func Channel(requests <-chan *components.Request) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			crawl.Live(ctx)
			for ctx.Err() == nil {
				select {
				case req, open := <-requests:
					if !open || !yield(req, nil) {
						return
					}
				case <-ctx.Done():
				}
			}
		}
	}
}
