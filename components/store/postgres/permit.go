package postgres

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A permit is this process's own permit, which counts its workers and learns
// from the hosts' answers, with a slot from the limiter added for each exchange.
type permit struct {
	pipeline.Permit
	worker *worker
	slot   atomic.Pointer[hostSlot]
}

type hostSlot struct {
	host   string
	number int32
	// The name and slot of the host's server, if other hosts may share it.
	server       string
	serverNumber int32
}

func (w *worker) newPermit() pipeline.Permit {
	return &permit{Permit: w.scheduler.NewPermit(), worker: w}
}

func (p *permit) Acquire(ctx context.Context, host string, req *components.Request) error {
	if held := p.slot.Load(); held != nil && held.host == host {
		return p.Permit.Acquire(ctx, host, req)
	}
	p.releaseSlot()
	if err := p.Permit.Acquire(ctx, host, req); err != nil {
		return err
	}
	slot, err := p.acquireSlot(ctx, host, req)
	p.slot.Store(slot)
	if err != nil {
		p.Release(nil, nil)
		return err
	}
	return p.Permit.Acquire(ctx, host, req) // so that the wait does not count as the host's time
}

// acquireSlot returns what it has got, even with an error. The host comes last,
// so that nothing delays the exchange once its turn has come.
func (p *permit) acquireSlot(ctx context.Context, host string, req *components.Request) (slot *hostSlot, err error) {
	limiter, limit := p.worker.limiter, p.worker.work.LimitOf(req)
	slot = &hostSlot{host: host, number: noSlot, server: p.worker.sharedServer(ctx, host, req), serverNumber: noSlot}
	if slot.server != "" {
		if slot.serverNumber, err = limiter.acquire(ctx, slot.server, limit); err != nil {
			return slot, err
		}
	}
	limit.Delay = p.worker.scheduler.Gap(host, limit.Delay)
	slot.number, err = limiter.acquire(ctx, host, limit)
	return slot, err
}

// sharedServer returns the name under which the subdomains on one server share
// a limit, or "" for a host that is no subdomain.
func (w *worker) sharedServer(ctx context.Context, host string, req *components.Request) string {
	const maxKept = 10_000
	w.mu.Lock()
	server, known := w.servers[host]
	w.mu.Unlock()
	if known {
		return server
	}
	if u, err := weburl.Parse(req.URL); err == nil && u.Site() != u.Domain() {
		server = w.pipeline.ServerOf(ctx, req)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.servers) >= maxKept {
		clear(w.servers)
	}
	w.servers[host] = server
	return server
}

func (p *permit) Release(resp *components.Response, err error) {
	p.Permit.Release(resp, err)
	_, pauses := p.worker.scheduler.Collect(false)
	for host, until := range pauses {
		p.worker.limiter.pause(host, until)
	}
	refusal, refused := errors.AsType[*crawl.Refusal](err)
	if held := p.slot.Load(); held != nil && refused && refusal.GiveUpFor > 0 {
		p.worker.limiter.giveUp(held.host, refusal)
	}
	p.releaseSlot()
}

func (p *permit) Idle() {
	p.releaseSlot()
	p.Permit.Idle()
}

func (p *permit) releaseSlot() {
	if held := p.slot.Swap(nil); held != nil {
		p.worker.limiter.release(held.host, held.number)
		p.worker.limiter.release(held.server, held.serverNumber)
	}
}

// shareRobots returns the robots.txt that a worker has got from an origin
// within a day, and else fetches it for all.
func (w *worker) shareRobots(ctx context.Context, origin string, fetch func() (*components.Response, error)) (*components.Response, error) {
	stored, err := query(ctx, w.db, func(row pgx.CollectableRow) (*components.Response, error) {
		resp := &components.Response{}
		return resp, row.Scan(&resp.StatusCode, &resp.Body)
	}, `SELECT status, body FROM robots WHERE origin = $1 AND fetched > now() - interval '1 day'`, origin)
	if err != nil {
		w.fail(err)
		return nil, errors.New("the store has failed")
	}
	if len(stored) > 0 {
		return stored[0], nil
	}
	resp, err := fetch()
	if err == nil && resp.StatusCode < 500 && resp.StatusCode != http.StatusTooManyRequests {
		var body []byte
		if resp.StatusCode < 300 {
			body = resp.Body
		}
		w.fail(w.db.exec(ctx, `INSERT INTO robots (origin, status, body) VALUES ($1, $2, $3)
			ON CONFLICT (origin) DO UPDATE SET fetched = now(), status = excluded.status, body = excluded.body`, origin, resp.StatusCode, body))
	}
	return resp, err
}
