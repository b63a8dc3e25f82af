package sender

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/trawl/trawl/components"
)

// Options configure [HTTP]. Zero means the default, and a negative number
// turns a limit off.
type Options struct {
	// Timeout bounds an exchange, body included: 30 s. Connecting gets a third
	// of it. For a download it bounds silence instead.
	Timeout time.Duration
	// MaxBody is the most bytes in a decoded body: 32 MiB.
	MaxBody int64
	// MaxHeader is the most bytes in a response's headers: 256 KiB.
	MaxHeader int64
	// MaxIdleConns is how many connections are kept for reuse, over all hosts: 1,024,
	// or a quarter of the limit on open files if that is less.
	MaxIdleConns int

	// UserAgent goes to every host: "trawl/VERSION".
	UserAgent string
	// Header, which may hold Cookie and Authorization, goes only to the host
	// of a request's seed, and never over http if the seed is https. If the
	// sender serves only the routes of one host, it goes to that host instead.
	Header http.Header
	// HostHeaders holds headers by the host that gets them, whatever the seed:
	// "api.example", with or without "www.", and with its port if that is unusual.
	// They go over http only if the seed is http, or the key starts with http://.
	HostHeaders map[string]http.Header
	// Jar is a cookie jar of your own. Its cookies are sent beside the sender's,
	// and it is given those that servers set.
	Jar http.CookieJar
	// NoCookies ignores the cookies that servers set.
	NoCookies bool
	// Charset overrides the one that servers declare for text.
	Charset string

	// Proxies are http, https, socks5 or socks5h URLs, used in turn. With none,
	// HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.
	Proxies []string
	// AllowPrivate lets a crawl that starts at a public site reach private addresses.
	AllowPrivate bool
	// TLS sets root or client certificates, or turns verification off.
	TLS *tls.Config
	// Resolve replaces the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial replaces the system's dialer. It is given what Resolve returned, or
	// the host's name if Resolve is nil; then a private peer is found out
	// after connecting, before anything is sent.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Transport replaces the whole connection layer, and with it MaxHeader,
	// MaxIdleConns, Proxies, TLS and Dial. The guard on private addresses can
	// then only look a name up beforehand.
	Transport http.RoundTripper
}

func (o Options) withDefaults() Options {
	o.Timeout = limit(o.Timeout, 30*time.Second, 1<<62)
	o.MaxBody = limit(o.MaxBody, 32<<20, 1<<62)
	o.MaxHeader = limit(o.MaxHeader, 256<<10, 1<<30)
	o.MaxIdleConns = limit(o.MaxIdleConns, 1024, 1<<28)
	o.UserAgent = cmp.Or(o.UserAgent, "trawl/"+components.Version())
	o.Header = canonical(o.Header)
	return o
}

// canonical returns a copy of header with its names spelt as net/http does.
func canonical(header http.Header) http.Header {
	spelt := http.Header{}
	for name, values := range header {
		for _, value := range values {
			spelt.Add(name, value)
		}
	}
	return spelt
}

func checkHeader(header http.Header) error {
	var errs []error
	for name, values := range header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				errs = append(errs, fmt.Errorf("header %q has a character that HTTP does not allow", name))
			}
		}
	}
	return errors.Join(errs...)
}

func limit[N ~int | ~int64](n, usual, none N) N {
	if n < 0 {
		return none
	}
	return cmp.Or(n, usual)
}

func (o *Options) check() error {
	errs := []error{checkHeader(o.Header)}
	if !httpguts.ValidHeaderFieldValue(o.UserAgent) {
		errs = append(errs, fmt.Errorf("user agent %q has a character that HTTP does not allow", o.UserAgent))
	}
	if o.Charset != "" {
		if _, err := htmlindex.Get(o.Charset); err != nil {
			errs = append(errs, fmt.Errorf("unknown charset %q; use a name such as utf-8 or windows-1251", o.Charset))
		}
	}
	for i, text := range o.Proxies {
		if _, err := parseProxy(text); err != nil {
			errs = append(errs, fmt.Errorf("proxy %d: %w", i+1, err))
		}
	}
	if o.Transport == nil && len(o.Proxies) == 0 {
		errs = append(errs, checkEnvironment())
	}
	if o.Transport != nil && (len(o.Proxies) > 0 || o.TLS != nil || o.Dial != nil) {
		errs = append(errs, errors.New("with a Transport of your own, set proxies, TLS and the dialer on it, not in sender.Options"))
	}
	return errors.Join(errs...)
}
