// Package archive keeps a crawl's exchanges in a web archive, a WARC file, and
// answers a later crawl from one. [Record] writes, and [Replay] reads what it
// or another program, such as wget, has written.
package archive

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Our own fields of a response record. Other readers ignore them.
const (
	roleField    = "Trawl-Role"
	seedRole     = "seed"     // the crawl started here
	downloadRole = "download" // a file or a sitemap, and no page
)

// renderedField marks the answers of a sender that runs pages' scripts.
const renderedField = "Trawl-Rendered"

// IsArchive reports whether path names an archive: it ends in .warc or .warc.gz,
// in any letter case, or it is a file that begins with a WARC record, as a
// download that was renamed to "a.warc (1).gz" does.
func IsArchive(path string) bool { return hasArchiveName(path) || beginsWithRecord(path) }

func beginsWithRecord(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = readRecord(file, place{})
	return err == nil
}

func hasArchiveName(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".warc")
}

// A query is what an archive knows a request by. It holds no credentials.
type query struct {
	method      string
	url         weburl.URL
	route       string // the fragment by which scripts tell pages apart
	body        string
	contentType string
}

func queryOf(req *components.Request) (query, error) {
	target := secret.Redact(req.URL)
	u, err := weburl.Parse(target)
	if err != nil {
		return query{}, err
	}
	return query{
		method: cmp.Or(req.Method, http.MethodGet), url: u.WithoutUserinfo(), route: weburl.HashRoute(target),
		body: secret.Redact(string(req.Body)), contentType: req.Header.Get("Content-Type"),
	}, nil
}

func (q query) target() string { return q.url.String() + q.route }

func (q query) isRobots() bool { return q.url.RequestURI() == "/robots.txt" }

type key [16]byte

func (q query) key() key {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s%s %s", q.method, q.url.Canonical(nil), q.route, q.body))
	return key(sum[:])
}
