package sender_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

type request = components.Request

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t testing.TB, h http.HandlerFunc) *httptest.Server {
	srv := httptest.NewServer(h)
	t.Cleanup(srv.Close)
	return srv
}

// serveRaw answers every request with these bytes, and hangs up.
func serveRaw(t *testing.T, answer string) *httptest.Server {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, answer)
			conn.Close()
		}
	})
}

func client(t testing.TB, opts *sender.Options) *sender.Client {
	c := sender.HTTP(opts)
	t.Cleanup(func() { c.Close() })
	return c
}

func send(t testing.TB, s components.HTTPSender, req *request) *components.Response {
	t.Helper()
	resp, err := s.Send(t.Context(), req)
	require.NoError(t, err)
	return resp
}

func get(t testing.TB, s components.HTTPSender, url string) string {
	t.Helper()
	return string(send(t, s, &request{URL: url}).Body)
}

// fails requires an error of the given kind, and returns it.
func fails(t *testing.T, s components.HTTPSender, req *request, kind fault.Kind) error {
	t.Helper()
	_, err := s.Send(t.Context(), req)
	require.Error(t, err)
	require.Equal(t, kind, fault.Of(err), "%v", err)
	return err
}

// A web is a pretend internet. Its names resolve by a table, and whatever
// address is asked for, the connection goes to the test's own server.
type web struct {
	srv  *httptest.Server
	open atomic.Int32

	mu      sync.Mutex
	names   map[string]string // the rest are public
	dialled []string
}

func (w *web) options(o sender.Options) *sender.Options {
	o.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if addr, ok := w.names[host]; ok {
			return []netip.Addr{netip.MustParseAddr(addr)}, nil
		}
		return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
	}
	o.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		w.mu.Lock()
		w.dialled = append(w.dialled, address)
		w.mu.Unlock()
		conn, err := new(net.Dialer).DialContext(ctx, network, w.srv.Listener.Addr().String())
		if err != nil {
			return nil, err
		}
		w.open.Add(1)
		return &countedConn{conn, sync.OnceFunc(func() { w.open.Add(-1) })}, nil
	}
	return &o
}

func (w *web) point(host, addr string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.names[host] = addr
}

func (w *web) dials() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.dialled)
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func echoHeader(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Values(name)) }
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

// firstLines is a dialer whose every peer answers with the request's target and Host.
func firstLines(t *testing.T) func(context.Context, string, string) (net.Conn, error) {
	var peers sync.WaitGroup
	t.Cleanup(peers.Wait)
	return func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		peers.Go(func() {
			defer theirs.Close()
			r := textproto.NewReader(bufio.NewReader(theirs))
			line, _ := r.ReadLine()
			if h, err := r.ReadMIMEHeader(); err == nil {
				fmt.Fprintf(theirs, "HTTP/1.1 200 OK\r\n\r\n%s %s", strings.Fields(line)[1], h.Get("Host"))
			}
		})
		return ours, nil
	}
}
