// Package version knows which release of trawl a program was built with.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/trawl/trawl"

// String returns the release, such as "1.2.0".
func String() string { return release() }

// UserAgent returns the default User-Agent header.
func UserAgent() string { return "trawl/" + release() }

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
