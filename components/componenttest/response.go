// Package componenttest helps to test components with no crawler and no
// network: responses from strings and files, a scripted sender, a fake crawl,
// recorded fixtures with golden items, and a conformance suite for persisters.
package componenttest

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/trawl/trawl/components"
)

// Response returns the 200 answer to a GET of url, as an HTML page. Its fields
// may be changed before use.
func Response(url, body string) *components.Response {
	return Page(body).response(&components.Request{URL: url})
}

// ResponseFromFile is like [Response], with a file's bytes as the body. A file
// named *.json, *.xml, *.csv or *.txt gets that Content-Type.
func ResponseFromFile(t testing.TB, url, path string) *components.Response {
	t.Helper()
	body, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	resp := Response(url, string(body))
	// Not package mime, whose answers depend on the machine.
	types := map[string]string{".json": "application/json", ".xml": "application/xml", ".csv": "text/csv", ".txt": "text/plain"}
	if contentType, ok := types[filepath.Ext(path)]; ok {
		resp.Header = http.Header{"Content-Type": {contentType}}
	}
	return resp
}
