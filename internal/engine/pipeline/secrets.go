package pipeline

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

// seedSecrets keeps the seeds' headers and passwords out of the store and the
// reports. They are taken from each seed as it is read, and added to whatever
// descends from it and goes to its host. A resumed run reads them again.
type seedSecrets struct {
	mu   sync.RWMutex
	runs []secret // by seed number; neighbours with the same secret share one
}

type secret struct {
	from   int64
	seed   weburl.URL
	header http.Header
}

// take moves the secrets of the seed with this number out of req,
// and sets req.Seed.
func (s *seedSecrets) take(number int64, req *components.Request, u weburl.URL) {
	seed, err := weburl.Parse(req.Seed)
	if err != nil {
		seed = u
	}
	next := secret{from: number, seed: seed.WithoutUserinfo(), header: http.Header{}}
	req.Seed = next.seed.String()
	if user, password, ok := seed.Userinfo(); ok {
		next.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	var kept http.Header
	for name, values := range req.Header {
		if describesBody(name) {
			kept = merged(kept, http.Header{http.CanonicalHeaderKey(name): values})
		} else {
			next.header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
	req.Header = kept

	s.mu.Lock()
	defer s.mu.Unlock()
	var last secret
	if len(s.runs) > 0 {
		last = s.runs[len(s.runs)-1]
	}
	if !maps.EqualFunc(last.header, next.header, slices.Equal) || len(next.header) > 0 && last.seed.Origin() != next.seed.Origin() {
		s.runs = append(s.runs, next)
	}
}

// HasSecrets reports whether any seed that was read so far had headers or a password.
func (p *Pipeline) HasSecrets() bool {
	p.secrets.mu.RLock()
	defer p.secrets.mu.RUnlock()
	return len(p.secrets.runs) > 0
}

// header returns what to add to a request for u that descends from a seed.
func (s *seedSecrets) header(number int64, u weburl.URL) http.Header {
	s.mu.RLock()
	defer s.mu.RUnlock()
	i := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].from > number })
	if i == 0 || !weburl.MayShare(s.runs[i-1].seed, u) {
		return nil
	}
	return s.runs[i-1].header
}
