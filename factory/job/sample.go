package job

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// maxSampledSeeds is how many of a job's seeds a sample is drawn from.
const maxSampledSeeds = 1000

// A sampler orders a crawl so that its first few pages differ as much as they
// can: routes and detail pages that are yet to be tried go first, and the parts
// of a site then take turns. The order depends only on the links that are met.
type sampler struct {
	route func(*components.Request) int

	mu       sync.Mutex
	met      map[[3]string]bool
	counts   map[pageKind]int
	expected []string // the names of the kinds of page that the job reads
	reached  map[string]bool
}

type pageKind struct {
	route     int
	detail    bool
	host, dir string
	depth     int
}

func newSampler(route func(*components.Request) int) *sampler {
	return &sampler{route: route, met: map[[3]string]bool{}, counts: map[pageKind]int{}, reached: map[string]bool{}}
}

// watch puts the sampler between a route's parser and the queue.
func (s *sampler) watch(r Route, inner recordParser) recordParser {
	p := &sampledParser{inner: inner, sampler: s, detail: "a detail page"}
	if name := r.match().String(); name != "" {
		p.route = "the route " + name
		s.expected, p.detail = append(s.expected, p.route), p.detail+" of "+p.route
	}
	if r.Detail != "" {
		s.expected = append(s.expected, p.detail)
	}
	return p
}

type sampledParser struct {
	inner         recordParser
	sampler       *sampler
	route, detail string
}

func (p *sampledParser) Unwrap() recordParser { return p.inner }

func (p *sampledParser) Parse(ctx context.Context, resp *components.Response) (components.Parsed[record], error) {
	parsed, err := p.inner.Parse(ctx, resp)
	s := p.sampler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reached[p.route] = true
	s.reached[p.detail] = s.reached[p.detail] || len(resp.Request.Payload) > 0
	for _, req := range parsed.Follow {
		s.rank(req)
	}
	return parsed, err
}

// seeds ranks the first of a job's seeds, all before any is fetched.
func (s *sampler) seeds(source components.Seeds) components.Seeds {
	return func(ctx context.Context) iter.Seq2[*components.Request, error] {
		return func(yield func(*components.Request, error) bool) {
			var all []*components.Request
			for req, err := range source(ctx) {
				if err != nil && !yield(nil, err) {
					return
				}
				if err == nil {
					all = append(all, req)
				}
				if len(all) == maxSampledSeeds {
					break
				}
			}
			for _, req := range all {
				s.rank(req)
			}
			slices.SortStableFunc(all, func(a, b *components.Request) int { return b.Priority - a.Priority })
			for _, req := range all {
				if !yield(req, nil) {
					return
				}
			}
		}
	}
}

func (s *sampler) rank(req *components.Request) {
	u, _, err := weburl.ParseTyped(req.URL)
	id := [3]string{req.URL, req.Label, req.Key}
	if err != nil || s.met[id] {
		return
	}
	s.met[id] = true

	segments := strings.Split(u.Path(), "/")
	route := pageKind{route: s.route(req), detail: len(req.Payload) > 0}
	part := route
	part.host, part.depth = u.HostPort(), len(segments)
	if len(segments) > 2 {
		part.dir = segments[1]
	}
	req.Priority = -s.counts[part]
	if s.counts[route] < 2 {
		req.Priority = 2 - s.counts[route]
	}
	s.counts[route]++
	s.counts[part]++
}

// missed names the kinds of page that the sample lacks.
func (s *sampler) missed() (warnings []string) {
	for _, name := range s.expected {
		if !s.reached[name] {
			warnings = append(warnings, fmt.Sprintf("the recorded pages do not reach %s; record more, or start from a page that leads there", name))
		}
	}
	return warnings
}
