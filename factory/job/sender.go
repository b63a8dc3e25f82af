package job

import (
	"crypto/tls"
	"net/http"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/sender/cookiefile"
	"github.com/trawl/trawl/retry"
)

// sender builds the job's sender, from the socket outward.
func (j *Job) sender() components.HTTPSender {
	if j.ReadsArchive() {
		return j.replayer()
	}
	opts := &sender.Options{
		Timeout: time.Duration(orNone(j.Timeout)), MaxBody: int64(orNone(j.MaxBody)),
		UserAgent: j.UserAgent, Proxies: j.Proxies, Charset: j.Charset, AllowPrivate: j.AllowPrivate, Header: http.Header{},
		HostHeaders: j.hostHeaders(),
	}
	for _, h := range j.Headers {
		opts.Header.Add(h.Name, h.Value)
	}
	if j.Insecure {
		opts.TLS = &tls.Config{InsecureSkipVerify: true}
	}
	s := j.withFiles(sender.HTTP(opts))
	if j.Cookies != "" {
		s = cookiefile.Send(s, string(j.Cookies))
	}

	if j.Login != nil {
		s = sender.Session(s, j.login(), nil)
	}
	s = j.rendered(s) // within the cache, so that a replay needs no browser
	if j.Cache != "" {
		s = sender.Cache(s, string(j.Cache), &sender.CacheOptions{Offline: j.Offline})
	}
	if j.Archive != "" {
		s = archive.Record(s, string(j.Archive))
	}
	return retry.Wrap(s, retry.Policy{Attempts: j.Attempts})
}

// orNone gives the library's spelling of a setting for which 0 means none:
// unset is the default, and 0 is [trawl.None].
func orNone[N ~int64](n *N) N {
	switch {
	case n == nil:
		return 0
	case *n == 0:
		return trawl.None
	}
	return *n
}
