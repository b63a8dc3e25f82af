// Package lenient makes one HTTP/1 exchange with a server whose answers
// net/http rejects, and reads the answer as a browser does. The connection is
// never reused, so a wrong guess at where a body ends cannot spoil another.
//
// Web archives hold answers as their servers sent them, and use the same readers.
package lenient

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

// RoundTrip sends out with the dialer, proxy, TLS settings and header limit of t.
// wellFormed says that net/http could have read the answer's head.
func RoundTrip(t *http.Transport, out *http.Request) (in *http.Response, wellFormed bool, err error) {
	ctx := out.Context()
	var via *url.URL
	if t.Proxy != nil {
		if via, err = t.Proxy(out); err != nil {
			return nil, false, err
		}
	}
	raw, err := dial(ctx, t, out.URL, via)
	if err != nil {
		return nil, false, err
	}
	stop := context.AfterFunc(ctx, func() { raw.Close() })
	hangUp := func() {
		stop()
		raw.Close()
	}
	conn, err := send(t, raw, out, via)
	var body io.Reader
	if err == nil {
		in, body, wellFormed, err = readResponse(bufio.NewReader(conn), out, t.MaxResponseHeaderBytes)
	}
	if err != nil {
		hangUp()
		return nil, false, err
	}
	in.Body = closer{body, hangUp}
	return in, wellFormed, nil
}

type closer struct {
	io.Reader
	hangUp func()
}

func (c closer) Close() error {
	c.hangUp()
	return nil
}

// dial connects to the target, to its HTTP proxy, or through its SOCKS proxy.
func dial(ctx context.Context, t *http.Transport, target, via *url.URL) (net.Conn, error) {
	if !isSOCKS(via) {
		return t.DialContext(ctx, "tcp", address(cmp.Or(via, target)))
	}
	socks, err := proxy.FromURL(via, dialer(t.DialContext))
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address(target))
}

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

// send writes the request, within any tunnel and TLS that it needs, and returns
// the connection to read the answer from.
func send(t *http.Transport, conn net.Conn, out *http.Request, via *url.URL) (net.Conn, error) {
	last := *out
	last.Close = true
	if via != nil && !isSOCKS(via) {
		conn = secure(t, conn, via)
		if out.URL.Scheme == "http" {
			last.Header = withProxyAuth(out.Header.Clone(), via)
			return conn, last.WriteProxy(conn)
		}
		if err := tunnel(out.Context(), t, conn, address(out.URL), via); err != nil {
			return nil, err
		}
	}
	conn = secure(t, conn, out.URL)
	return conn, last.Write(conn)
}

func tunnel(ctx context.Context, t *http.Transport, conn net.Conn, target string, via *url.URL) error {
	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: withProxyAuth(http.Header{}, via)}
	if err := connect.Write(conn); err != nil {
		return err
	}
	// The buffer takes nothing of the tunnel's, in which the client speaks first.
	in, _, _, err := readResponse(bufio.NewReader(conn), connect, t.MaxResponseHeaderBytes) //nolint:bodyclose // it has none
	if err == nil && t.OnProxyConnectResponse != nil {
		err = t.OnProxyConnectResponse(ctx, via, connect, in)
	}
	if err == nil && in.StatusCode != http.StatusOK {
		err = errors.New("the proxy answers " + in.Status)
	}
	return err
}

// secure puts TLS on a connection to peer, if its scheme asks for that.
func secure(t *http.Transport, conn net.Conn, peer *url.URL) net.Conn {
	if peer.Scheme != "https" {
		return conn
	}
	config := cmp.Or(t.TLSClientConfig.Clone(), &tls.Config{})
	config.ServerName, config.NextProtos = cmp.Or(config.ServerName, peer.Hostname()), nil
	return tls.Client(conn, config)
}

func withProxyAuth(header http.Header, via *url.URL) http.Header {
	if via.User != nil {
		password, _ := via.User.Password()
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	return header
}

func isSOCKS(via *url.URL) bool { return via != nil && strings.HasPrefix(via.Scheme, "socks") }

func address(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}
