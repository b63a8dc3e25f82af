package components

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/trawl/trawl/internal/web/media"
)

// A Request is one page to fetch. It is plain data, so that it survives a
// restart. Two requests are the same, and only the first is fetched, when
// their Method, canonical URL, Body, Label and Key are.
type Request struct {
	Method string // GET when empty
	URL    string // a seed with no scheme is tried over https, then http
	Header http.Header
	Body   []byte

	Label    string  // picks a route
	Key      string  // tells apart requests that are otherwise the same
	Priority int     // within a host, higher goes first; then lower Depth
	Expect   Content // anything else is skipped as media
	Again    bool    // fetch it even if the same request was seen
	// Idempotent marks a POST or PATCH as safe to repeat after any fault.
	Idempotent bool
	// Detail marks the page of one item, which an incremental job fetches in
	// only one of its runs.
	Detail bool

	// Vars are a seed's constants, such as its row in a table. Every request
	// that descends from the seed shares them; they must not be changed.
	Vars map[string]string
	// Payload goes with this request alone. See [Request.WithState].
	Payload json.RawMessage

	// The crawler fills in the rest.

	Seed           string // the URL of the seed that it descends from
	Depth          int    // links followed since that seed
	Referer        string // the page that led to it
	RedirectedFrom string // the URL first asked for, if redirects led here
	// Trusted, if set, is a URL whose host may get the sender's own headers in
	// place of the seed's. A route sets it for a sender that serves one host.
	Trusted string

	err error // of WithState
}

// Clone returns a copy that can be changed without changing r. Its Header is
// never nil. Vars are still shared.
func (r *Request) Clone() *Request {
	c := *r
	c.Header, c.Body, c.Payload = r.Header.Clone(), bytes.Clone(r.Body), bytes.Clone(r.Payload)
	if c.Header == nil {
		c.Header = http.Header{}
	}
	return &c
}

// Content is a class of responses.
type Content uint8

// The classes, from the widest to the narrowest.
const (
	AnyContent  Content = iota
	TextContent         // pages, and data such as JSON, XML, CSV and plain text
	PageContent         // HTML, XHTML, and responses that state no type
)

// Admits reports whether a response with this Content-Type is in the class.
func (c Content) Admits(contentType string) bool {
	return c == AnyContent || media.OfType(contentType) >= media.Class(c)
}
