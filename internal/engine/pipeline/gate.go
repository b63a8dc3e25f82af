package pipeline

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/paging"
	"github.com/trawl/trawl/internal/web/weburl"
)

// failAtGate fails a request that has just been redirected to a login or a bot
// check, where the hop could not fail in its place. When a session ends, many
// requests go to one address, and all hops but the first would be skipped as
// seen. A POST's hop has lost the body that a retry needs.
func (v *visit) failAtGate(ctx context.Context) error {
	if len(v.result.Next) == 0 {
		return nil
	}
	asked, hop := &v.task.Request, v.result.Next[0]
	isWanted := v.essential() || asked.Expect != components.PageContent
	if !isWanted || hop.Skip != "" || !paging.IsGate(hop.Request.URL) || paging.IsGate(hop.Request.RedirectedFrom) {
		return nil
	}
	var err error
	switch {
	case asked.Idempotent && hop.Request.Method != asked.Method:
		err = &suspect.Finding{Why: "the page asks for a login or a check", IsGate: true}
	case hop.Request.Method == http.MethodGet && !strings.Contains(hop.Request.URL, "?"):
		// A query sets a hop apart from the others, and may hold a code that works only once.
		err = v.tryHop(ctx, hop)
	}
	if err == nil {
		return nil
	}
	v.result.Outcome, v.result.Next = 0, nil
	return fmt.Errorf("redirected to %s: %w", weburl.Redact(hop.Request.URL), err)
}

// tryHop reads a hop's page on the spot, and returns what stands in its way, if
// anything. Whatever else it finds is left for the hop's own visit.
func (v *visit) tryHop(ctx context.Context, hop *store.Task) error {
	to, err := weburl.Parse(hop.Request.URL)
	if err != nil {
		return err
	}
	v.fetcher.permit.Idle() // the fetch needs a worker of its own, and there may be only one
	resp, err := v.pipeline.sideFetch(ctx, v.fetcher.engine, hop.SeedNo, hop.Request.Clone(), to)
	switch {
	case err != nil:
		return err
	case fault.IsDenial(resp.StatusCode):
		return fault.StatusError(resp.StatusCode)
	case resp.StatusCode != http.StatusOK:
		return nil
	}
	route, err := v.pipeline.Config.Wiring.Route(hop.Request.Label, to)
	if err != nil {
		return nil //nolint:nilerr // the hop fails for that
	}
	parsed, _ := route.Parse(crawl.WithAttempts(ctx, nil), resp) // a gate seldom parses
	page := &suspect.Page{Task: hop, Response: resp, Items: parsed.Items, Follow: parsed.Follow, Wait: func() bool { return false }}
	if _, finding := v.pipeline.Inspector.Examine(page); finding != nil {
		return finding
	}
	return nil
}
