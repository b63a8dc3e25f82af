package job

import (
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/web/curl"
)

// ownHeaders are set by the sender. Those that ask whether a page has changed
// would make the server leave it out.
var ownHeaders = []string{"accept-encoding", "connection", "content-length", "host", "te", "if-none-match", "if-modified-since"}

// FromCurl returns the job that makes the request of a curl command, such as a
// browser's "copy as cURL" gives. Nothing in the command is run.
func FromCurl(command string) (*Job, error) {
	c, err := curl.Parse(command)
	if err != nil {
		return nil, err
	}
	j := &Job{}
	j.URLs, j.Insecure, j.Proxies, j.Cookies = []string{seeds.EscapeURL(c.URL)}, c.Insecure, c.Proxies, Path(c.CookieFile)
	isJSON := false
	for _, line := range c.Headers {
		var h Header
		if err := h.UnmarshalText([]byte(line)); err != nil {
			return nil, err
		}
		switch name := strings.ToLower(h.Name); {
		case name == "user-agent":
			j.UserAgent = h.Value
		case name == "content-type" && h.Value == "application/json" && c.Body != "":
			isJSON = true
		case !slices.Contains(ownHeaders, name):
			j.Headers = append(j.Headers, h)
		}
	}
	implied := http.MethodPost
	switch body := Body(seeds.EscapeBody(c.Body)); {
	case isJSON:
		j.JSON = body
	case body != "":
		j.Data = []Body{body}
	default:
		implied = http.MethodGet
	}
	if c.Method != implied {
		j.Method = c.Method
	}
	return j, nil
}
