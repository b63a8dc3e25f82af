package browser

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/trawl/trawl/components"
)

type dataKey struct{}

// OnData returns a context in which observe is shown each answer in JSON that a
// rendered page's scripts get. Its Request is what they asked, without cookies;
// making that request directly is far quicker than rendering. observe must be
// safe for concurrent use, and must not change the response.
func OnData(ctx context.Context, observe func(*components.Response)) context.Context {
	return context.WithValue(ctx, dataKey{}, observe)
}

// isData goes by the body, since JSON is often served under another type.
func isData(e *fetch.EventRequestPaused, resp *components.Response) bool {
	if isStatic(e.ResourceType) || e.ResourceType == network.ResourceTypeDocument || resp.StatusCode/100 != 2 {
		return false
	}
	text := strings.TrimSpace(resp.Text())
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text))
}
