package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/value"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxGatheredPages = 10_000 // for one item
	gatherersPerPage = 8
)

// A gathering reads one item's children into one of its fields.
type gathering struct {
	parser      components.ResponseParser[components.Record]
	queue       []*components.Request
	item, field int

	children []components.Record
	failed   []error // of single children
	err      error   // why the list is not whole
}

// gatherAll fills in the items' lists. An item for which a page could not be
// read fails, as a part of a list would pass for all of it.
func gatherAll(ctx context.Context, lists []*gathering, items []components.Record) (whole []components.Record, failed []error) {
	var group errgroup.Group
	group.SetLimit(gatherersPerPage)
	for _, g := range lists {
		group.Go(func() error {
			g.err = g.run(ctx)
			return nil
		})
	}
	_ = group.Wait() // each keeps its own errors
	itemErrs := make([]error, len(items))
	for _, g := range lists {
		itemErrs[g.item] = cmp.Or(itemErrs[g.item], g.err)
		list, _ := value.Marshal(append([]components.Record{}, g.children...)) // a record always can be
		items[g.item][g.field].Value = list
		failed = append(failed, g.failed...)
	}
	for i, item := range items {
		if itemErrs[i] != nil {
			failed = append(failed, itemErrs[i])
			continue
		}
		whole = append(whole, item)
	}
	return whole, failed
}

func (g *gathering) run(ctx context.Context) error {
	for _, req := range g.queue {
		req.Label, req.Key = "", "" // no route reads them, and a link back to one is the same page
	}
	seen := map[string]bool{}
	for ; len(g.queue) > 0 && ctx.Err() == nil; g.queue = g.queue[1:] {
		req := g.queue[0]
		id := digestOf(req.URL, string(req.Body), req.Key)
		if seen[id] {
			continue
		}
		if len(seen) == maxGatheredPages {
			return fmt.Errorf("one item has more than the limit of %d pages to gather", maxGatheredPages)
		}
		seen[id] = true
		if err := fault.Guard(func() error { return g.read(ctx, req) }); err != nil {
			return fmt.Errorf("gathering %s: %w", weburl.Redact(req.URL), err)
		}
	}
	return nil
}

func (g *gathering) read(ctx context.Context, req *components.Request) error {
	resp, err := crawl.Fetch(ctx, req)
	if err != nil {
		return err
	}
	if status := resp.StatusCode; status/100 != 2 && !accepts(g.parser, status) {
		return fault.StatusError(status)
	}
	parsed, err := g.parser.Parse(ctx, resp)
	for _, next := range parsed.Follow {
		if next.Vars == nil {
			next.Vars = req.Vars
		}
		g.queue = append(g.queue, next)
	}
	bad, onlyItems := errors.AsType[components.ItemErrors](err)
	if err != nil && !onlyItems {
		return err
	}
	for _, err := range bad {
		g.failed = append(g.failed, fmt.Errorf("%s: %w", resp.URL, err))
	}
	g.children = append(g.children, parsed.Items...)
	return nil
}
