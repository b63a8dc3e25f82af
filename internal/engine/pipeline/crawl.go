package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A pageEngine answers package crawl for the components that work on one page.
// What concerns the whole crawl goes to the Engine that it embeds.
type pageEngine struct {
	crawl.Engine
	visit *visit
}

func (e pageEngine) Page() *components.Response { return e.visit.page }

func (e pageEngine) Idle() { e.visit.fetcher.permit.Idle() }

func (e pageEngine) Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	v := e.visit
	v.mu.Lock()
	v.sideFetched = true
	v.mu.Unlock()
	u, err := v.url.Resolve(req.URL)
	if err != nil {
		return nil, err
	}
	own := *req
	own.Seed, own.Referer = v.task.Request.Seed, v.task.Request.URL
	e.Idle()
	return v.pipeline.sideFetch(ctx, e, v.task.SeedNo, &own, u)
}

func (e pageEngine) WaitForHost(ctx context.Context, req *components.Request) error {
	e.Idle()
	return e.visit.pipeline.waitForHost(ctx, req)
}

func (e pageEngine) Unique(owner any, key string) bool {
	v := e.visit
	place := slices.Index(v.pipeline.Config.Wiring.Layers, owner)
	if place < 0 {
		e.Stop(errors.New("a Unique is in use that this crawler was not wired with; add it with processor.Chain"))
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.keys.set(itemKey{owner: v.pipeline.ownerName(place), key: key})
	return true
}

// ownerName names the layer at a place, to keep its keys apart from those of
// others. The place itself holds through a resume, but wrappers may come and go
// between the runs of an incremental job.
func (p *Pipeline) ownerName(place int) string {
	if !p.Config.Incremental || place < 0 {
		return strconv.Itoa(place)
	}
	layers, sameType := p.Config.Wiring.Layers, 0
	for _, earlier := range layers[:place] {
		if reflect.TypeOf(earlier) == reflect.TypeOf(layers[place]) {
			sameType++
		}
	}
	return fmt.Sprintf("%T#%d", layers[place], sameType)
}

func (e pageEngine) Matched(selector string, found bool) {
	v := e.visit
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.result.Matched == nil {
		v.result.Matched = map[string]bool{}
	}
	v.result.Matched[selector] = found || v.result.Matched[selector]
}

func (e pageEngine) Count(what string) {
	v := e.visit
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.result.Counts == nil {
		v.result.Counts = map[string]int64{}
	}
	v.result.Counts[what]++
}

func (e pageEngine) DownloadFailed(url string, err error) {
	e.visit.addFault(store.StageDownload, url, err)
}

func (e pageEngine) CutShort(why string) {
	e.visit.addFault(store.StageFollow, e.visit.task.Request.URL, errors.New(why))
}

// A senderEngine answers package crawl during one Send, whose exchanges need
// the fetcher's permit.
type senderEngine struct {
	crawl.Engine
	fetcher *fetcher
	sender  *Sender
	url     weburl.URL // that is being sent for
}

func (e senderEngine) Idle() { e.fetcher.permit.Idle() }

func (e senderEngine) Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	f := e.fetcher
	if !e.sender.Offline {
		if err := acquire(ctx, f.permit, req); err != nil {
			return nil, err
		}
	}
	before := f.exchanges
	resp, err := sender.Send(ctx, req)
	if f.exchanges == before { // else a policy further in has made the exchanges
		f.exchanges++
		if !e.sender.Offline {
			f.permit.Release(resp, err)
		}
	}
	return resp, err
}

func (e senderEngine) WaitForHost(ctx context.Context, req *components.Request) error {
	if e.sender.Offline {
		return nil
	}
	e.fetcher.permit.Release(nil, nil)
	return acquire(ctx, e.fetcher.permit, req)
}

func acquire(ctx context.Context, permit Permit, req *components.Request) error {
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return err
	}
	return permit.Acquire(ctx, u.HostPort(), req)
}

// waitForHost counts one exchange against a host's pace, for a component that
// makes it by itself.
func (p *Pipeline) waitForHost(ctx context.Context, req *components.Request) error {
	permit := p.NewPermit()
	defer permit.Idle()
	return acquire(ctx, permit, req)
}
