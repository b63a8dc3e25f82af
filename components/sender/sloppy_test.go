package sender_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http2"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

const (
	okLine     = "HTTP/1.1 200 OK\r\n"
	chunkedTea = "\r\n3\r\ntea\r\n0\r\n\r\n"
	noColon    = okLine + "no colon\r\n\r\ntea"
)

func writeRaw(w http.ResponseWriter, answer string) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = io.WriteString(conn, answer)
		conn.Close()
	}
}

func TestAnswersThatABrowserReadsAreRead(t *testing.T) {
	zipped := pack("gzip", "tea")
	for _, answer := range []string{
		noColon,
		okLine + " leading: space\r\nBad Name: x\r\n: empty\r\nX-Ctl: a\x01b\r\n\r\ntea",
		okLine + "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n" + chunkedTea,
		okLine + "Transfer-Encoding: chunked, chunked\r\nContent-Length: 1\r\n" + chunkedTea,
		okLine + "Transfer-Encoding: identity\r\n\r\ntea",
		okLine + "Transfer-Encoding: gzip, chunked\r\n\r\n" + fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(zipped), zipped),
		okLine + "Transfer-Encoding: chunked\r\n\r\n1 \nt\n2;x=y\nea\n0\n\n",
		okLine + "Transfer-Encoding: chunked\r\nTrailer: Content-Length\r\n" + chunkedTea,
		okLine + "Content-Length: 3, 3\r\n\r\ntea and more",
		okLine + "Content-Length: -1\r\n\r\ntea",
		okLine + "Content-Length: 3 bytes\r\n\r\ntea",
		okLine + "Content-Length:\r\n\r\ntea",
		"\r\n" + okLine + "\r\ntea",
		"\xEF\xBB\xBF" + okLine + "\r\ntea",
		"http/1.1 200OK\n\ntea",
		"HTTP/2 200\r\n\r\ntea",
		"HTTP/1.1\r\n\r\ntea",
		"HTTP/1.1 100 Continue\r\n\r\n" + noColon,
	} {
		resp, err := client(t, nil).Send(t.Context(), &request{URL: serveRaw(t, answer).URL})
		if assert.NoError(t, err, "%q", answer) {
			assert.Equal(t, "200 tea", fmt.Sprint(resp.StatusCode, " ", string(resp.Body)), "%q", answer)
		}
	}
	resp := send(t, client(t, nil), &request{URL: serveRaw(t, "HTTP/1.1 302 Found\r\nx\r\nlocation : /a\r\nX-Long: b\r\n\tc\r\n\r\n").URL})
	assert.Equal(t, http.Header{"Location": {"/a"}, "X-Long": {"b c"}}, resp.Header)
}

func TestWhatCannotBeReadFailsUnderItsTrueName(t *testing.T) {
	for answer, kind := range map[string]fault.Kind{
		"SSH-2.0-OpenSSH_9.2\r\n":                                      fault.Malformed,
		"HTTP/1.1 20 OK\r\n\r\n":                                       fault.Malformed,
		okLine + "Content-Length: 3\r\nContent-Length: 4\r\n\r\ntea":   fault.Malformed,
		okLine + "Transfer-Encoding: chunked\r\n\r\n<html>\r\n":        fault.Malformed,
		okLine + "Content-Ty":                                          fault.Cut,
		okLine + "x\r\nContent-Length: 9\r\n\r\ntea":                   fault.Cut,
		okLine + "x\r\nTransfer-Encoding: chunked\r\n\r\n3\r\ntea\r\n": fault.Cut,
		okLine + strings.Repeat("x\r\n", 100_000):                      "header limit",
	} {
		_ = fails(t, client(t, nil), &request{URL: serveRaw(t, answer).URL}, kind)
	}
}

func TestASloppyHostIsAskedTwiceOnlyOnceAndNeverForAPost(t *testing.T) {
	var requests atomic.Int32
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/tidy" {
			fmt.Fprint(w, r.RemoteAddr)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		writeRaw(w, noColon)
	})
	c, post := client(t, nil), &request{Method: http.MethodPost, URL: srv.URL, Body: []byte("x")}
	for range 3 {
		assert.Equal(t, "tea", get(t, c, srv.URL))
	}
	assert.Equal(t, "tea", string(send(t, c, post).Body))
	assert.EqualValues(t, 5, requests.Swap(0))

	_ = fails(t, client(t, nil), post, fault.Malformed)
	assert.EqualValues(t, 1, requests.Load())

	get(t, c, srv.URL+"/tidy")
	first, second := get(t, c, srv.URL+"/tidy"), get(t, c, srv.URL+"/tidy")
	assert.Equal(t, first, second, "connections are reused again")
}

func TestTheSecondTryKeepsToTheProxy(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { writeRaw(w, noColon) }))
	t.Cleanup(site.Close)
	p := &proxies{at: map[string]string{"relay": serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Basic YW5uOnB3", r.Header.Get("Proxy-Authorization"))
		if r.Method != http.MethodConnect {
			assert.Equal(t, "http://shop.test/", r.RequestURI)
			writeRaw(w, noColon)
			return
		}
		ours, _, _ := http.NewResponseController(w).Hijack()
		defer ours.Close()
		theirs, err := new(net.Dialer).DialContext(t.Context(), "tcp", site.Listener.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		defer theirs.Close()
		fmt.Fprint(ours, okLine+"\r\n")
		go func() { _, _ = io.Copy(theirs, ours) }()
		_, _ = io.Copy(ours, theirs)
	}).URL}}
	c := p.client(t, "http://ann:pw@relay.test")
	assert.Equal(t, "tea", get(t, c, "http://shop.test/"))
	assert.Equal(t, "tea", get(t, c, "https://shop.test/"))
	assert.Equal(t, map[string]int{"relay": 4}, p.dials)
}

func TestASwitchOfProtocolsIsNotWaitedFor(t *testing.T) {
	srv := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		_, _ = io.Copy(io.Discard, conn)
	})
	assert.Equal(t, http.StatusSwitchingProtocols, send(t, client(t, nil), &request{URL: srv.URL}).StatusCode)
}

func TestABusyProxyIsWorthAnotherTry(t *testing.T) {
	p := &proxies{at: map[string]string{"busy": serveRaw(t, "HTTP/1.1 429 Too Many Requests\r\n\r\n").URL}}
	err := fails(t, p.client(t, "busy.test"), &request{URL: "https://shop.test/"}, fault.Proxy)
	assert.True(t, fault.Of(err).Transient())
}

func TestAnUnusableProxyVariableIsRefused(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://ann:50%off@relay.test:1")
	err := sender.HTTP(nil).Check()
	require.ErrorContains(t, err, "HTTP_PROXY")
	assert.NotContains(t, err.Error(), "50%off")
	assert.NoError(t, sender.HTTP(&sender.Options{Proxies: []string{"relay.test"}}).Check())
}

func TestAServerThatRequiresHTTP1GetsIt(t *testing.T) {
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
	srv.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	srv.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		_ = framer.WriteSettings()
		for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
			if frame.Header().Type == http2.FrameHeaders {
				_ = framer.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeHTTP11Required)
			}
		}
	}}
	srv.StartTLS()
	t.Cleanup(srv.Close)
	assert.Equal(t, "HTTP/1.1", get(t, client(t, &sender.Options{TLS: &tls.Config{InsecureSkipVerify: true}}), srv.URL))
}

func TestAServerWithOnlyRSAKeyExchangeIsRead(t *testing.T) {
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "tea") }))
	srv.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}}
	srv.StartTLS()
	t.Cleanup(srv.Close)
	roots := srv.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	assert.Equal(t, "tea", get(t, client(t, &sender.Options{TLS: &tls.Config{RootCAs: roots}}), srv.URL))
}
