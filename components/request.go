package components

import (
	"encoding/json"
	"errors"
	"fmt"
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

	// Vars are a seed's constants, such as its row in a table. Every request
	// that descends from the seed shares them; they must not be changed.
	Vars map[string]string
	// Payload goes with this request alone. See [Request.SetPayload].
	Payload json.RawMessage

	// The crawler fills in the rest.

	Seed           string // the URL of the seed that it descends from
	Depth          int    // links followed since that seed
	Referer        string // the page that led to it
	RedirectedFrom string // the URL first asked for, if redirects led here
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

// SetPayload attaches v, as JSON, for [Payload] to read from the response. It
// typically carries a half-built item to its detail page. A request with a
// payload that cannot be fetched is a failure, never a mere broken link.
// Payloads do not tell requests apart: if items can share a detail page, give
// each request its own Key, or set Again.
func (r *Request) SetPayload(v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return fmt.Errorf("set payload: %w", err)
	}
	r.Payload = data
	return nil
}

// Payload returns the value that was attached to the response's request.
func Payload[T any](resp *Response) (T, error) {
	var v T
	if resp.Request == nil || len(resp.Request.Payload) == 0 {
		return v, errors.New("the request has no payload")
	}
	if err := json.Unmarshal(resp.Request.Payload, &v); err != nil {
		return v, fmt.Errorf("read payload: %w", err)
	}
	return v, nil
}
