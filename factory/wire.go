package factory

import (
	"fmt"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/web/weburl"
	"github.com/trawl/trawl/retry"
)

// wire turns the routes into what the engine runs.
func (f *Factory[U]) wire() pipeline.Wiring {
	rules := append(slices.Clone(f.routes), f.rest)
	var parts []any
	senders := make([]*pipeline.Sender, len(rules))
	for i, r := range rules {
		if r.sender == nil {
			parts = append(parts, f.rest.sender)
		} else {
			parts = append(parts, r.sender)
			senders[i] = withRetries(r.sender)
			if servesOneHost(r, rules) {
				senders[i].Trusts = r.match.takesHost
			}
		}
		parts = append(parts, r.parts...)
		rules[i].reader.Name = r.match.String()
	}

	return pipeline.Wiring{
		Layers: components.LayersOf(parts...),
		Route: func(label string, u weburl.URL) (pipeline.Route, error) {
			i := slices.IndexFunc(rules, func(r Rule[U]) bool { return r.match.takes(label, u) })
			if i < 0 {
				return pipeline.Route{}, fmt.Errorf("no route takes the label %q", label)
			}
			route := rules[i].reader
			if senders[i] == nil {
				i = slices.IndexFunc(rules, func(r Rule[U]) bool { return r.sender != nil && r.match.takes("", u) })
			}
			route.Sender = senders[i]
			return route, nil
		},
		Routed: func(u weburl.URL) bool {
			return slices.ContainsFunc(rules, func(r Rule[U]) bool { return r.match.host != "" && r.match.takesHost(u) })
		},
		Pace: paceOf(slices.Clone(f.paces)),
	}
}

// withRetries puts the default policy outermost, so that any layer can ask for
// a retry. A policy further in still decides.
func withRetries(sender components.HTTPSender) *pipeline.Sender {
	s := &pipeline.Sender{HTTP: sender}
	if _, ok := sender.(*retry.Sender); !ok {
		s.HTTP = retry.Wrap(sender, retry.Policy{})
	}
	if offline, ok := components.Find[components.OfflineSender](sender); ok {
		s.Offline = offline.Offline()
	}
	if named, ok := components.Find[components.UserAgentSender](sender); ok {
		s.UserAgent = named.UserAgent()
	}
	s.Resolver, _ = components.Find[components.ResolvingSender](sender)
	return s
}

// servesOneHost reports whether r names a host, and no part of its sender serves
// any other. Only then can the sender's headers be meant for that host alone.
func servesOneHost[U any](r Rule[U], rules []Rule[U]) bool {
	own := components.LayersOf(r.sender)
	return r.match.host != "" && !slices.ContainsFunc(rules, func(other Rule[U]) bool {
		apart := len(own) + len(components.LayersOf(other.sender))
		return other.match.host != r.match.host && len(components.LayersOf(r.sender, other.sender)) < apart
	})
}
