package browser

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxAssetBytes = 32 << 20
	maxAssetAge   = 10 * time.Minute
)

// assets keeps scripts and style sheets, so that a site is not asked for them
// with every page. When it is full it starts anew.
type assets struct {
	mu    sync.Mutex
	kept  map[string]asset
	bytes int
}

type asset struct {
	resp  *components.Response
	until time.Time
}

// assetKey includes the seed's site, since what one seed may reach another may
// not, and the origin, which the answer may name.
func assetKey(req *components.Request) string {
	seed, _ := weburl.Parse(req.Seed)
	return seed.Origin() + " " + req.Header.Get("Origin") + " " + req.URL
}

func (a *assets) get(req *components.Request) *components.Response {
	a.mu.Lock()
	defer a.mu.Unlock()
	if found := a.kept[assetKey(req)]; time.Now().Before(found.until) {
		return found.resp
	}
	return nil
}

func (a *assets) put(req *components.Request, resp *components.Response) {
	const overhead = 2 << 10
	life := lifetime(resp.Header)
	if resp.StatusCode != http.StatusOK || life <= 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	size := len(resp.Body) + len(req.URL) + overhead
	a.bytes += size
	if a.kept == nil || a.bytes > maxAssetBytes {
		a.kept, a.bytes = map[string]asset{}, size
	}
	a.kept[assetKey(req)] = asset{resp, time.Now().Add(life)}
}

func (a *assets) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.kept, a.bytes = nil, 0
}

var maxAge = lazy.Regexp(`max-age=(\d{1,9})`)

// variesByPage matches a Vary header that names what one page sends and another may not.
var variesByPage = lazy.Regexp(`(?i)\*|cookie|authorization|referer`)

// lifetime returns how much longer a response stays fresh, by RFC 9111, section 4.2.
func lifetime(h http.Header) time.Duration {
	control := strings.ToLower(strings.Join(h["Cache-Control"], ","))
	if strings.Contains(control, "no-") || slices.ContainsFunc(h["Vary"], variesByPage().MatchString) {
		return 0
	}
	var left time.Duration
	if m := maxAge().FindStringSubmatch(control); m != nil {
		seconds, _ := strconv.Atoi(m[1])
		age, _ := strconv.ParseUint(h.Get("Age"), 10, 31) // the time already spent in other caches
		left = time.Duration(seconds-int(age)) * time.Second
	} else if h["Expires"] != nil {
		expires, _ := http.ParseTime(h.Get("Expires"))
		left = time.Until(expires)
	} else if modified, err := http.ParseTime(h.Get("Last-Modified")); err == nil {
		left = time.Since(modified) / 10
	}
	return min(left, maxAssetAge)
}
