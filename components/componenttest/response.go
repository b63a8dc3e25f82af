// Package componenttest helps to test components with no crawler and no
// network: responses from strings and files, a scripted sender, a fake crawl,
// recorded fixtures with golden items, and a conformance suite for persisters.
package componenttest

import (
	"net/http"
	"os"
	"testing"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/media"
)

// Response returns the 200 answer to a GET of url, as an HTML page. Its fields
// may be changed before use.
func Response(url, body string) *components.Response {
	return Page(body).response(&components.Request{URL: url})
}

// ResponseFromFile is like [Response], with a file's bytes as the body. A file
// named *.json, *.xml, *.csv, *.txt or the like gets that Content-Type.
func ResponseFromFile(t testing.TB, url, path string) *components.Response {
	t.Helper()
	body, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	resp := Response(url, string(body))
	if contentType := media.TypeOfFile(path); media.OfType(contentType) != media.Page {
		resp.Header = http.Header{"Content-Type": {contentType}}
	}
	return resp
}
