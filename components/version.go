package components

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/trawl/trawl"

// Version returns the release of trawl that the program was built with, such as "1.2.0".
func Version() string { return release() }

var release = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			// v0.0.0-… is what Go makes up for a checkout with no tag.
			if v, ok := strings.CutPrefix(m.Version, "v"); ok && m.Path == module && !strings.HasPrefix(v, "0.0.0") {
				return v
			}
		}
	}
	return "0.1.0-dev"
})
