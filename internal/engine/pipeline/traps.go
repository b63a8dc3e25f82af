package pipeline

import (
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A trap is a directory below which paths grow without end, or "".
//
// Such a site answers any path with the same relative links. The sign of it is
// a page whose own directory ends in three steps that it offers again, as
// /wiki/a/b/a/ does if it links to a/ and b/. Numbers do not count, since
// dates and map tiles repeat them.
type trap string

func findTrap(page weburl.URL, requests []*components.Request) trap {
	if directories(page) < 3 {
		return ""
	}
	dir := page.Origin() + directory(page.Path())
	steps := map[string]bool{}
	for _, req := range requests {
		if req == nil {
			continue
		}
		if below, ok := strings.CutPrefix(req.URL, dir); ok {
			below, _, _ = strings.Cut(below, "?")
			if step := directory(below); strings.Trim(step, "0123456789/") != "" {
				steps[step] = true
			}
		}
	}
	if endsInSteps(directory(page.Path()), steps, 3) {
		return trap(dir)
	}
	return ""
}

func directory(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }

func endsInSteps(dir string, steps map[string]bool, n int) bool {
	const longestStep = 8 // directories
	rest := dir
	for range longestStep {
		if n == 0 || len(rest) <= 1 {
			break
		}
		rest = directory(rest[:len(rest)-1])
		if steps[dir[len(rest):]] && endsInSteps(rest, steps, n-1) {
			return true
		}
	}
	return n == 0
}

// holds reports whether u leads deeper into the trap, or has a path deeper
// than any real site's.
func (t trap) holds(u weburl.URL) bool {
	const deepest = 32
	below, ok := strings.CutPrefix(u.WithoutQuery().String(), string(t))
	return t != "" && ok && strings.Contains(below, "/") || directories(u) > deepest
}
