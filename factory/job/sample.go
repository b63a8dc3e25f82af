package job

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/weburl"
)

// maxSampledSeeds is how many of a job's seeds a sample is drawn from.
const maxSampledSeeds = 1000

// A sampler orders a crawl so that its first few pages differ as much as they
// can: routes and detail pages that are yet to be tried go first, and the parts
// of a site then take turns. The order depends only on the links that are met.
type sampler struct {
	routes []Route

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

func newSampler(routes []Route) *sampler {
	return &sampler{routes: routes, met: map[[3]string]bool{}, counts: map[pageKind]int{}, reached: map[string]bool{}}
}

// factory is the job's, with the sampler between its parsers and the queue.
func (s *sampler) factory(j *Job, sender components.HTTPSender) *factory.Factory[record] {
	process, top := j.processors(), j.topReading()
	f := factory.New(sender, s.parser(j, top, ""), process(top), nil)
	for _, r := range j.Routes {
		var match factory.Match
		if r.Host != "" {
			match = factory.Host(r.Host)
		}
		if r.Path != "" {
			match = match.Path(r.Path)
		}
		match = match.Label(r.Label)
		f.Add(factory.Route(match, nil, s.parser(j, r.Reading, "the route "+match.String()), process(r.Reading)))
	}
	return f
}

func (s *sampler) parser(j *Job, r Reading, route string) recordParser {
	p := &sampledParser{inner: j.parser(r), sampler: s, route: route, detail: "a detail page"}
	if route != "" {
		s.expected, p.detail = append(s.expected, route), p.detail+" of "+route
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
	u, err := weburl.Parse(req.URL)
	if err != nil {
		u, err = weburl.Parse("https://" + req.URL) // a seed may name no scheme
	}
	id := [3]string{req.URL, req.Label, req.Key}
	if err != nil || s.met[id] {
		return
	}
	s.met[id] = true

	segments := strings.Split(u.Path(), "/")
	route := pageKind{detail: len(req.Payload) > 0}
	route.route = slices.IndexFunc(s.routes, func(r Route) bool { return r.takes(req.Label, u) })
	part := route
	if part.host, part.depth = u.HostPort(), len(segments); len(segments) > 2 {
		part.dir = segments[1]
	}
	if req.Priority = -s.counts[part]; s.counts[route] < 2 {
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
