package page

import (
	"slices"
	"strings"
)

// agent is the name by which a page's robots directives may address us.
const agent = "trawl"

// Asks reports whether the page gives us a directive, "noindex" or "nofollow",
// in a meta element or in robotsTags, the values of its X-Robots-Tag header.
func (p *Page) Asks(directive string, robotsTags []string) bool {
	asks := func(list string) bool { return hasDirective(list, directive) }
	return slices.ContainsFunc(robotsTags, asks) || slices.ContainsFunc(p.linkTags().robots, asks)
}

// hasDirective reads a list such as "noindex, nofollow". The directives after
// another crawler's name ("otherbot: nofollow") are not for us.
func hasDirective(list, wanted string) bool {
	forUs := true
	for directive := range strings.SplitSeq(strings.ToLower(list), ",") {
		if name, rest, ok := strings.Cut(directive, ":"); ok {
			name = strings.TrimSpace(name)
			if strings.HasPrefix(name, "max-") || name == "unavailable_after" || strings.Contains(name, " ") {
				continue // a directive with a value, or the rest of its date
			}
			forUs, directive = name == agent, rest
		}
		if forUs && (hasWord(directive, wanted) || hasWord(directive, "none")) {
			return true
		}
	}
	return false
}
