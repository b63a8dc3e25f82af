package componenttest

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// An Answer is one step in a [Sender]'s script.
type Answer struct {
	Status int // 200 when zero
	Header http.Header
	Body   string
	Delay  time.Duration // how long the answer takes
	Err    error         // if set, it is returned in place of a response
}

// Page answers 200 with HTML.
func Page(html string) Answer {
	return Answer{Header: http.Header{"Content-Type": {"text/html"}}, Body: html}
}

// JSON answers 200 with JSON.
func JSON(text string) Answer {
	return Answer{Header: http.Header{"Content-Type": {"application/json"}}, Body: text}
}

// Status answers with a status and no body.
func Status(code int) Answer { return Answer{Status: code} }

// Redirect answers 302.
func Redirect(location string) Answer {
	return Answer{Status: http.StatusFound, Header: http.Header{"Location": {location}}}
}

// Fail gives an error in place of a response.
func Fail(err error) Answer { return Answer{Err: err} }

func (a Answer) response(req *components.Request) *components.Response {
	resp := &components.Response{
		Request: req, URL: req.URL, StatusCode: a.Status,
		Header: a.Header.Clone(), Body: []byte(a.Body), FetchedAt: time.Now(),
	}
	if resp.StatusCode == 0 {
		resp.StatusCode = http.StatusOK
	}
	if resp.Header == nil {
		resp.Header = http.Header{}
	}
	return resp
}

// A Sender is an HTTPSender that answers from a script and records what it is
// asked. A URL with no script is a 404. The zero value is ready, and safe for
// concurrent use.
type Sender struct {
	mu       sync.Mutex
	scripts  map[string][]Answer
	requests []*components.Request
}

// NewSender returns a Sender with an empty script.
func NewSender() *Sender { return &Sender{} }

// On sets the answers for exactly this URL, which are given in turn. The last
// one repeats. It returns s.
func (s *Sender) On(url string, answers ...Answer) *Sender {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts == nil {
		s.scripts = map[string][]Answer{}
	}
	if u, err := weburl.Parse(url); err == nil {
		s.scripts[u.String()] = answers // as a crawler spells it
	}
	s.scripts[url] = answers
	return s
}

// Send records req and gives the next answer for its URL.
func (s *Sender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	answer := s.next(req)
	if answer.Delay > 0 {
		select {
		case <-time.After(answer.Delay):
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if answer.Err != nil {
		return nil, answer.Err
	}
	return answer.response(req), nil
}

func (s *Sender) next(req *components.Request) Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := *req
	record.Header = req.Header.Clone()
	s.requests = append(s.requests, &record)
	script := s.scripts[req.URL]
	if len(script) == 0 {
		return Status(http.StatusNotFound)
	}
	if len(script) > 1 {
		s.scripts[req.URL] = script[1:]
	}
	return script[0]
}

// Requests returns copies of the requests so far, in order.
func (s *Sender) Requests() []*components.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// URLs returns the URLs of the requests so far, in order.
func (s *Sender) URLs() []string {
	var urls []string
	for _, req := range s.Requests() {
		urls = append(urls, req.URL)
	}
	return urls
}
