package auto

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components/selector"
)

// mendPath returns the one path into JSON that gives most of a target's last good
// values, or "". JSON has no look to go by.
func (s *search) mendPath() string {
	scopes := []selector.Node{s.view.root}
	if s.view.inBlocks(s.target) {
		scopes = s.view.blocks[:min(len(s.view.blocks), maxRows)]
	}
	var paths []string
	for _, scope := range scopes {
		walkTexts(gjson.Parse(scope.Source()), func(path jsonPath, text string) {
			if s.target.isList() {
				path = path.toEvery()
			}
			digest := s.target.fingerprint(match{value: text})
			if slices.Contains(s.before.Values, digest) && !slices.Contains(paths, path.String()) {
				paths = append(paths, path.String())
			}
		})
	}
	var all []*candidate
	pathOf := map[*candidate]string{}
	for _, path := range paths[:min(len(paths), maxMatches)] {
		if c := s.judge(s.view.matches(s.target.with(path))); c != nil {
			all, pathOf[c] = append(all, c), path
		}
	}
	// Two paths with the same values may part on another page.
	if same := surest(all); len(same) == 1 {
		return pathOf[same[0]]
	}
	return ""
}
