// Package jetstream shares one job among any number of workers, through a NATS
// server with JetStream. Give each worker's Pool crawler a [Store] with the
// same job name, and call RunAndSave.
//
// The workers are equal. Each appends what it does to the job's stream, and
// each reads the stream and applies the same rules to it, so all agree on what
// was seen, which items are kept and who holds which host. The server's order
// and timestamps decide every race.
package jetstream

// The package, from the bottom up:
//
//	conn.go    the stream, and values of any size in it; log.go, a run's entries
//	entry.go   what is appended; page.go, the part that is pages and items
//	state.go   the rules that turn entries into the job's state, with
//	           hosts.go for queues and shares, and lease.go for lives and deaths
//	run.go     how runs begin and end
//	seat.go    joining a run and leaving it
//	worker.go  one process's part in a run; queue.go, its hosts and tasks
//	ledger.go  reading a job from outside

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// Options are a store's settings. The zero value, or nil, is safe.
type Options struct {
	// Credentials is the path of a NATS credentials file. A user and password,
	// or a token, go in the URL instead.
	Credentials string
	// TLS is for a private authority or a client certificate. A tls:// URL alone
	// verifies the server by the system's authorities.
	TLS *tls.Config
	// Replicas is how many servers keep the job: 1 by default, and 3 to survive
	// the loss of one. It is fixed when the job is first run.
	Replicas int
	// Lease is how long a worker may be silent before its hosts go to the
	// others; 10 seconds by default. The worker that begins a run sets it for all.
	Lease time.Duration
}

// A Store is one worker's access to a job. Give each crawler its own.
type Store struct {
	sealed
	url, job string
	opts     Options
}

// sealed holds the methods that are for the crawler alone. Embedding them as an
// interface keeps them out of the package's documentation.
type sealed = store.Shared

// New returns the store of the named job on the server at url, such as
// "nats://10.0.0.1:4222". The URL may list several servers of one cluster,
// separated by commas. Nothing is connected until the store is used.
func New(url, job string, opts *Options) *Store {
	s := &Store{url: url, job: job, opts: *cmp.Or(opts, &Options{})}
	s.opts.Replicas, s.opts.Lease = cmp.Or(s.opts.Replicas, 1), cmp.Or(s.opts.Lease, 10*time.Second)
	s.sealed = &seat{owner: s}
	return s
}

const minLease = 500 * time.Millisecond

// Check reports a bad setting.
func (s *Store) Check() error {
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9_-]{1,100}$`, s.job); !ok {
		return fmt.Errorf("the job name %q must be 1 to 100 letters, digits, hyphens or underscores", s.job)
	}
	if s.opts.Replicas < 1 || s.opts.Replicas > 5 {
		return errors.New("a job has from 1 to 5 replicas")
	}
	if s.opts.Lease < minLease {
		return fmt.Errorf("the lease must be at least %s", minLease)
	}
	_, err := s.servers()
	return err
}

// servers returns the URL as it may be shown, without credentials.
func (s *Store) servers() (string, error) {
	var hosts []string
	for server := range strings.SplitSeq(s.url, ",") {
		var split bool // by a comma in a password, whose start was taken for a server
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			split = len(hosts) > 0 && strings.Contains(server, "@")
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if split || err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errors.New("the cluster's URL must be like nats://host:4222 or tls://user:password@host:4222, with any punctuation in the password percent-encoded")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ","), nil
}
