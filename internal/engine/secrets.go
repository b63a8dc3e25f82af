package engine

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"sort"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A vault keeps the seeds' headers and passwords out of the store and the
// reports. They are lifted from each seed as it is read, and added to whatever
// descends from it and goes to its host. A resumed run reads them again.
type vault struct {
	mu   sync.RWMutex
	runs []secret // by seed number; neighbours with the same secret share one
}

type secret struct {
	from   int64
	seed   weburl.URL
	header http.Header
}

// lift moves the secrets of the seed with this number from req to the vault,
// and sets req.Seed.
func (v *vault) lift(number int64, req *components.Request, u weburl.URL) {
	seed, err := weburl.Parse(req.Seed)
	if err != nil {
		seed = u
	}
	s := secret{from: number, seed: seed.WithoutUserinfo(), header: http.Header{}}
	req.Seed = s.seed.String()
	if user, password, ok := seed.Userinfo(); ok {
		s.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	var kept http.Header
	for name, values := range req.Header {
		if describesBody(name) {
			kept = merged(kept, http.Header{http.CanonicalHeaderKey(name): values})
		} else {
			s.header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
	req.Header = kept

	v.mu.Lock()
	defer v.mu.Unlock()
	var last secret
	if len(v.runs) > 0 {
		last = v.runs[len(v.runs)-1]
	}
	if !maps.EqualFunc(last.header, s.header, slices.Equal) || len(s.header) > 0 && last.seed.Origin() != s.seed.Origin() {
		v.runs = append(v.runs, s)
	}
}

// header returns what to add to a request for u that descends from a seed.
func (v *vault) header(number int64, u weburl.URL) http.Header {
	v.mu.RLock()
	defer v.mu.RUnlock()
	i := sort.Search(len(v.runs), func(i int) bool { return v.runs[i].from > number })
	if i == 0 || !mayShare(v.runs[i-1].seed, u) {
		return nil
	}
	return v.runs[i-1].header
}
