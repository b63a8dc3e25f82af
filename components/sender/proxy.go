package sender

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	proxyCooldown  = 30 * time.Second // how long a dead proxy is left out
	maxProxyErrors = 3                // unexplained errors in a row that count as dead
)

type proxy struct {
	pick         func(*http.Request) (*url.URL, error) // as http.Transport.Proxy
	errorsInARow atomic.Int32
	downUntil    atomic.Int64 // Unix nanoseconds
}

var errProxyAuth = errors.New("it wants a user name and password, or other ones (407)")

func parseProxy(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		// Neither the text nor err is shown: they may hold a password.
		return nil, errors.New("want http://, https://, socks5:// or socks5h://, then [user:password@]host:port, with any punctuation in the password percent-encoded")
	}
	return u, nil
}

// checkEnvironment reports a proxy variable that cannot be used, which net/http
// would pass over to connect directly.
func checkEnvironment() error {
	env := httpproxy.FromEnvironment()
	check := func(name, text string) error {
		if _, err := parseProxy(text); text != "" && err != nil {
			return fmt.Errorf("the environment's %s: %w", name, err)
		}
		return nil
	}
	return errors.Join(check("HTTP_PROXY", env.HTTPProxy), check("HTTPS_PROXY", env.HTTPSProxy))
}

// proxiesOf returns the proxies of the options, or else one that picks among the environment's.
func proxiesOf(opts *Options) (proxies []*proxy) {
	for _, text := range opts.Proxies {
		u, _ := parseProxy(text) // checked with the options
		proxies = append(proxies, &proxy{pick: http.ProxyURL(u)})
	}
	if env := httpproxy.FromEnvironment(); proxies == nil && (env.HTTPProxy != "" || env.HTTPSProxy != "") {
		pick := env.ProxyFunc()
		return []*proxy{{pick: func(out *http.Request) (*url.URL, error) { return pick(out.URL) }}}
	}
	return proxies
}

// checkConnectResponse tells a proxy's own faults from its reports of the host's.
func checkConnectResponse(_ context.Context, _ *url.URL, _ *http.Request, in *http.Response) error {
	switch {
	case in.StatusCode == http.StatusOK:
		return nil
	case in.StatusCode == http.StatusProxyAuthRequired:
		return errProxyAuth
	case in.StatusCode == http.StatusTooManyRequests, in.StatusCode == http.StatusRequestTimeout:
		return crawl.Fail(string(fault.Proxy), fmt.Errorf("the proxy is too busy to connect to the host (%d)", in.StatusCode))
	case in.StatusCode >= 500:
		return unreachable(strconv.Itoa(in.StatusCode))
	}
	return &crawl.Refusal{Reason: "refused by proxy", Err: fmt.Errorf("the proxy would not connect to the host (%d)", in.StatusCode)}
}

// unreachable gives a proxy's report on the host the shape of a failure to connect.
func unreachable(report string) error {
	return &net.OpError{Op: "dial", Net: "tcp", Err: fmt.Errorf("the proxy could not reach the host (%s)", report)}
}

// isProxied reports whether out is to go through a proxy. The environment may exempt it.
func (p *pool) isProxied(out *http.Request) bool {
	if len(p.proxies) == 0 {
		return false
	}
	u, err := p.proxies[0].pick(out)
	return u != nil || err != nil
}

// viaProxies tries the proxies in turn until one takes the request. A dead one
// has passed nothing on, so even a POST may go to the next.
func (p *pool) viaProxies(out *http.Request, seedHost string) (*http.Response, error) {
	var failure error
	for _, x := range p.proxyOrder() {
		at, err := x.pick(out)
		if err != nil {
			return nil, err
		}
		// With socks5h the user asks that names be kept from the local resolver.
		if err := p.checkAddress(out, seedHost, at.Scheme != "socks5h"); err != nil {
			return nil, err
		}
		in, err := p.viaProxy(x, rewound(out), at)
		if err == nil {
			x.errorsInARow.Store(0)
			x.downUntil.Store(0)
			return in, nil
		}
		dead := isProxyFault(err)
		if dead || isUnexplained(out.Context(), err) && x.errorsInARow.Add(1) >= maxProxyErrors {
			x.downUntil.Store(time.Now().Add(proxyCooldown).UnixNano())
		}
		if !dead {
			return nil, fmt.Errorf("through proxy %s: %w", at.Host, err)
		}
		failure = fmt.Errorf("no proxy works; the last tried was %s: %w", at.Host, err)
	}
	return nil, &crawl.Refusal{Reason: string(fault.Proxy), Err: failure}
}

// proxyOrder returns the live proxies, starting with the one whose turn it is. If
// all are down, one of them gets another chance.
func (p *pool) proxyOrder() []*proxy {
	now, turn := time.Now().UnixNano(), p.nextProxy.Add(1)-1
	live := slices.DeleteFunc(slices.Clone(p.proxies), func(x *proxy) bool { return x.downUntil.Load() > now })
	if len(live) == 0 {
		return []*proxy{p.proxies[turn%uint64(len(p.proxies))]}
	}
	first := turn % uint64(len(live))
	return append(live[first:], live[:first]...)
}

func (p *pool) viaProxy(x *proxy, out *http.Request, at *url.URL) (*http.Response, error) {
	target := *out.URL
	weburl.ForProxy(&target, at)
	out.URL = &target
	relayed := target.Scheme == "http" && strings.HasPrefix(at.Scheme, "http")
	in, err := p.send(route{proxy: x, allowPrivate: true}, out) // it dials only the proxy, which may be private
	if err == nil && relayed && in.StatusCode == http.StatusProxyAuthRequired {
		in.Body.Close()
		return nil, errProxyAuth
	}
	// A SOCKS proxy's report on the host is the only error of these words.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "socks connect" {
		if report, ok := strings.CutPrefix(op.Err.Error(), "unknown error "); ok {
			return nil, unreachable(report)
		}
	}
	return in, err
}

func isProxyFault(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return errors.Is(err, errProxyAuth) || ok && (op.Op == "proxyconnect" || op.Op == "socks connect")
}

// isUnexplained reports whether err might be either the proxy's or the host's.
func isUnexplained(ctx context.Context, err error) bool {
	kind := fault.Of(err)
	return !errors.Is(context.Cause(ctx), context.Canceled) && (kind == fault.Timeout || kind == fault.Cut)
}
