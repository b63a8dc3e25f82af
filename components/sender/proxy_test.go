package sender_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

// proxies dials the test's servers by name, and counts. Other names are dead.
type proxies struct {
	at    map[string]string
	mu    sync.Mutex
	dials map[string]int
}

func (p *proxies) client(t *testing.T, urls ...string) *sender.Client {
	p.dials = map[string]int{}
	return client(t, &sender.Options{
		Proxies: urls, AllowPrivate: true, TLS: &tls.Config{InsecureSkipVerify: true},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			name, _, _ := strings.Cut(address, ".")
			p.mu.Lock()
			p.dials[name]++
			p.mu.Unlock()
			if p.at[name] == "" {
				return nil, errors.New("connection refused")
			}
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(p.at[name], "http://"))
		},
	})
}

func namedProxy(t *testing.T, name string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, name, string(body))
	}).URL
}

func TestProxiesRotateOverKeptConnectionsAndTheDeadAreDropped(t *testing.T) {
	p := &proxies{at: map[string]string{"a": namedProxy(t, "a"), "b": namedProxy(t, "b")}}
	c := p.client(t, "dead.test", "a.test", "b.test")
	served := map[string]int{}
	for range 20 {
		served[string(send(t, c, &request{Method: "POST", URL: "http://shop.test/", Body: []byte("!")}).Body)]++
	}
	assert.InDelta(t, 10, served["a!"], 1)
	assert.Equal(t, 20, served["a!"]+served["b!"])
	assert.Equal(t, map[string]int{"a": 1, "b": 1, "dead": 1}, p.dials)
}

func TestADeadProxyIsNotADeadHost(t *testing.T) {
	status := func(code int) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }).URL
	}
	p := &proxies{at: map[string]string{"locked": status(407), "lost": status(502), "strict": status(403)}}
	for _, url := range []string{"http://shop.test/", "https://shop.test/"} {
		for _, proxy := range []string{"http://ann:hunter2@dead.test", "socks5://dead.test", "http://ann:hunter2@locked.test"} {
			assert.NotContains(t, fails(t, p.client(t, proxy), &request{URL: url}, "proxy").Error(), "hunter2")
		}
	}
	_ = fails(t, p.client(t, "lost.test"), &request{URL: "https://shop.test/"}, fault.Unreachable)
	_ = fails(t, p.client(t, "strict.test"), &request{URL: "https://shop.test/"}, "refused by proxy")
}

func TestAProxyThatHangsUpIsDropped(t *testing.T) {
	p := &proxies{at: map[string]string{"a": namedProxy(t, "a"), "rude": serveRaw(t, "").URL}}
	c := p.client(t, "a.test", "rude.test")
	for range 20 {
		_, _ = c.Send(t.Context(), &request{URL: "http://shop.test/"})
	}
	assert.Equal(t, 3, p.dials["rude"])
}

func TestEachProxyTunnelsItsOwnHTTP2(t *testing.T) {
	site, _ := serveH2(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, r.RemoteAddr) })
	tunnel := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", site.Listener.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}).URL
	c := (&proxies{at: map[string]string{"a": tunnel, "b": tunnel}}).client(t, "a.test", "b.test")
	first, second := get(t, c, "https://shop.test/"), get(t, c, "https://shop.test/")
	assert.Contains(t, first, "HTTP/2")
	assert.NotEqual(t, first, second)
	assert.Equal(t, first, get(t, c, "https://shop.test/"))
}

func TestEnvironmentProxiesApply(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://a.test")
	t.Setenv("NO_PROXY", "direct.test")
	c := (&proxies{at: map[string]string{"a": namedProxy(t, "proxied"), "direct": namedProxy(t, "direct")}}).client(t)
	assert.Equal(t, "proxied", get(t, c, "http://shop.test/"))
	assert.Equal(t, "direct", get(t, c, "http://direct.test/"))
}

// socks5 starts a proxy (RFC 1928 and 1929) that lets in ann, and takes her to
// site when she asks for shop.test:80 by name.
func socks5(t *testing.T, site net.Addr) string {
	const (
		greeting = "\x05\x02\x00\x02"
		login    = "\x01\x03ann\x07hunter2"
		connect  = "\x05\x01\x00\x03\x09shop.test\x00\x50"
		bound    = "\x00\x01\x00\x00\x00\x00\x00\x00"
	)
	relay := func(near net.Conn) {
		defer near.Close()
		expect := func(want, yes, no string) bool {
			got := make([]byte, len(want))
			if _, _ = io.ReadFull(near, got); string(got) != want {
				fmt.Fprint(near, no)
				return false
			}
			fmt.Fprint(near, yes)
			return true
		}
		if !expect(greeting, "\x05\x02", "\x05\xff") || !expect(login, "\x01\x00", "\x01\x01") || !expect(connect, "\x05\x00"+bound, "\x05\x04"+bound) {
			return
		}
		if far, err := net.Dial("tcp", site.String()); assert.NoError(t, err) {
			defer far.Close()
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go relay(near)
		}
	}()
	return l.Addr().String()
}

func TestASOCKS5ProxyCarriesRequests(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, r.RequestURI) })
	p := &proxies{at: map[string]string{"socks": socks5(t, site.Listener.Addr())}}
	for _, scheme := range []string{"socks5", "socks5h"} {
		c := p.client(t, scheme+"://ann:hunter2@socks.test")
		assert.Equal(t, "shop.test/tea?page=2", get(t, c, "http://shop.test/tea?page=2"))
		assert.Equal(t, "shop.test/", get(t, c, "http://shop.test/"))
		assert.Equal(t, map[string]int{"socks": 1}, p.dials)
		_ = fails(t, c, &request{URL: "http://gone.test/"}, fault.Unreachable)
	}
	err := fails(t, p.client(t, "socks5://ann:hunter3@socks.test"), &request{URL: "http://shop.test/"}, "proxy")
	assert.NotContains(t, err.Error(), "hunter3")
}

func TestAProxysPasswordIsNeverTakenForItsAddress(t *testing.T) {
	for _, mark := range []string{"/", "?", "#"} {
		err := sender.HTTP(&sender.Options{Proxies: []string{"http://ann:2468" + mark + "x@a.test:8080"}}).Check()
		require.ErrorContains(t, err, "percent-encoded")
		assert.NotContains(t, err.Error(), "2468")
	}
}
