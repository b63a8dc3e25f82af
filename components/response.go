package components

import (
	"net/http"
	"time"
)

// A Response is a server's whole answer to one request. A struct literal is a
// valid Response, so a parser can be tested with no crawler and no network.
type Response struct {
	Request    *Request
	URL        string
	StatusCode int
	Header     http.Header
	Body       []byte // decompressed
	FetchedAt  time.Time
}
