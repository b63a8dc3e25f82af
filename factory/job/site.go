package job

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/factory"
)

// A Site gives the requests for one host, path or label a pace of their own,
// and a host its own headers.
type Site struct {
	Host    string    `key:"host"`
	Path    string    `key:"path"`
	Label   string    `key:"label"`
	PerHost int       `key:"per-host"`
	Delay   *Duration `key:"delay"`
	Headers []Header  `key:"headers"`
}

// setPaces gives a factory the sites' paces.
func (j *Job) setPaces(f *factory.Factory[record]) {
	for _, s := range j.Sites {
		if s.PerHost != 0 || s.Delay != nil {
			match := Route{Host: s.Host, Path: s.Path, Label: s.Label}.match()
			f.Pace(match, factory.Pace{PerHost: s.PerHost, Delay: time.Duration(orNone(s.Delay))})
		}
	}
}

func (j *Job) hostHeaders() map[string]http.Header {
	byHost := map[string]http.Header{}
	for _, s := range j.Sites {
		for _, h := range s.Headers {
			if byHost[s.Host] == nil {
				byHost[s.Host] = http.Header{}
			}
			byHost[s.Host].Add(h.Name, h.Value)
		}
	}
	return byHost
}

func (j *Job) checkSites() error {
	var errs []error
	for i, s := range j.Sites {
		if len(s.Headers) > 0 && (s.Host == "" || s.Path != "" || s.Label != "") {
			errs = append(errs, fmt.Errorf("site %d: headers go to a whole host, so give them an entry with a host, and no path or label", i+1))
		}
	}
	return errors.Join(errs...)
}
