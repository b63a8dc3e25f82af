package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

// parse takes a response through the parser and the processor.
func (v *visit) parse(ctx context.Context, resp *components.Response) error {
	v.stage, v.page = store.StageParse, resp
	ctx = crawl.WithAttempts(ctx, nil) // a sender of the parser's own counts for itself
	parsed, err := v.route.Parse(ctx, resp)
	if errors.Is(err, components.ErrRetry) {
		return err
	}
	if bad, ok := errors.AsType[components.ItemErrors](err); ok {
		for _, err := range bad {
			v.addFault(store.StageParse, v.task.Request.URL, err)
		}
		err = nil
	}
	if err == nil {
		if err := v.inspect(ctx, resp, parsed); err != nil {
			return err
		}
	}
	reserve(ctx, len(parsed.Follow), taskCost)
	v.follow(parsed.Follow)
	if err != nil {
		return err
	}
	if v.pipeline.Config.Rules.SkipNoIndex && !v.essential() && resp.NoIndex() {
		v.skip(crawl.SkipNoIndex)
	} else {
		v.process(ctx, parsed)
	}
	if mayBeTrap := v.observeTraps(resp); v.result.Outcome == store.Done && !mayBeTrap {
		v.cache(resp, parsed.Follow)
	}
	return nil
}

// parseFailure lets the parser make up for a request that failed for good. If
// it does, the page counts as done, so that it is not fetched again and its
// items are kept, and the failure stays on it as a fault.
func (v *visit) parseFailure(ctx context.Context) {
	req := v.task.Request.Clone()
	if v.page == nil {
		v.page = &components.Response{Request: req, URL: req.URL, StatusCode: v.result.Status}
	}
	var parsed Parsed
	err := fault.Guard(func() (err error) {
		parsed, err = v.route.ParseFailure(ctx, req, v.failure)
		return err
	})
	if err != nil && !errors.Is(err, v.failure) {
		v.addFault(store.StageParse, req.URL, fmt.Errorf("after the request failed: %w", err))
	}
	if err == nil && parsed.Items+len(parsed.Follow) > 0 {
		v.result.Reason = ""
		v.follow(parsed.Follow)
		v.process(ctx, parsed)
	}
}

// process makes the result's items of the parsed ones.
func (v *visit) process(ctx context.Context, parsed Parsed) {
	reserve(ctx, parsed.Items, itemCost)
	v.result.Outcome, v.result.Items = store.Done, make([]store.Item, 0, parsed.Items)
	keep := v.keep
	for i := range parsed.Items {
		v.keys = v.keys[:0]
		err := fault.Guard(func() error {
			parsed.Process(ctx, i, keep)
			return nil
		})
		if err != nil {
			keep(nil, err)
		}
	}
}

// keep takes one result of the processor.
func (v *visit) keep(value any, err error) {
	var item store.Item
	if err == nil {
		item, err = v.pipeline.Config.Encode(value)
	}
	switch {
	case errors.Is(err, components.ErrDrop):
		v.result.Dropped++
	case err != nil:
		v.addFault(store.StageProcess, v.task.Request.URL, err)
	default:
		item.Keys = v.keys.next()
		v.result.Items = append(v.result.Items, item)
	}
}

// itemKeys holds the latest key from each owner, while one parsed item is
// processed. If the item is expanded after that, the key goes to all its parts.
type itemKeys []itemKey

type itemKey struct {
	owner string
	key   string
	uses  int
}

func (keys *itemKeys) set(key itemKey) {
	*keys = slices.DeleteFunc(*keys, func(old itemKey) bool { return old.owner == key.owner })
	*keys = append(*keys, key)
}

// next returns the keys of the item that has just been made.
func (keys itemKeys) next() (all []string) {
	for i, k := range keys {
		key := ":" + k.key
		if k.uses > 0 {
			key = "." + strconv.Itoa(k.uses) + key
		}
		keys[i].uses++
		all = append(all, k.owner+key)
	}
	return all
}
