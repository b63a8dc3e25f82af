package selector

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
)

// MarkupFor returns a function like [Markup], whose documents serve only the
// given selectors. If each of those names the element that it matches, as h1 and
// //head/meta[@name='x'] do, a page is parsed only as far as the last such element.
func MarkupFor(selectors ...*Selector) func(*components.Response) (Node, error) {
	var names []string
	for _, s := range selectors {
		if s.plan == nil || s.plan.self != nil || s.mayLookAhead() {
			return Markup
		}
		for i, step := range s.plan.steps {
			if s.plan.last&(1<<i) == 0 {
				continue
			}
			if step.name == "" {
				return Markup
			}
			names = append(names, step.name)
		}
	}
	return func(resp *components.Response) (Node, error) {
		return markup(resp, func() (*html.Node, error) { return resp.HTMLThrough(names...) })
	}
}

var ownPredicate = lazyRegexp(`\[(\d+|@[\w-]+(\s*=\s*('[^']*'|"[^"]*"))?)\]`)

// mayLookAhead reports whether a match could depend on what comes after it.
func (s *Selector) mayLookAhead() bool {
	if s.language == CSS {
		return strings.Contains(strings.ReplaceAll(pieceOf(s.text, CSS).shape, "::", ""), ":")
	}
	return strings.Contains(ownPredicate().ReplaceAllString(s.text, ""), "[")
}
