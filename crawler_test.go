package trawl_test

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/retry"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// dialOnly returns a dialer that takes every name under .test to server, and refuses all else.
func dialOnly(server *httptest.Server) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasSuffix(address, ".test:80") {
			return nil, fmt.Errorf("the test does not dial %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
}

func TestEveryPageOfAManualIsFetchedOnceAndNoRequestLeavesIt(t *testing.T) {
	for dir, pages := range map[string]int{"python3.11": 526, "postgresql-doc-15": 1169} {
		t.Run(dir, func(t *testing.T) {
			root := "/usr/share/doc/" + dir + "/html"
			if _, err := os.Stat(root + "/index.html"); err != nil {
				testenv.Missing(t, "Debian's manual in "+root)
			}
			var asked sync.Map
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, again := asked.LoadOrStore(r.URL.Path, true)
				assert.False(t, again, r.URL)
				assert.Equal(t, "manual.test", r.Host)
				http.FileServer(http.Dir(root)).ServeHTTP(w, r)
			})
			items, _, err := crawl(t, sender.HTTP(&sender.Options{Dial: dialOnly(server)}),
				&trawl.Options{Delay: trawl.None, PerHost: 32}, "http://manual.test/index.html")
			require.NoError(t, err)
			assert.InDelta(t, pages, len(items), float64(pages)/50, "a new release may add a page")
		})
	}
}

func TestChaosLosesAndDoublesNothing(t *testing.T) {
	const pages = 300
	for _, kind := range []string{"pool", "executor"} {
		var mu sync.Mutex
		asked := map[string]int{}
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			asked[r.URL.Path]++
			nth := asked[r.URL.Path]
			mu.Unlock()
			dice := fnv.New32a()
			fmt.Fprint(dice, "seed", nth, r.URL.Path, kind)
			n, _ := strconv.Atoi(r.URL.Path[1:])
			body := fmt.Sprintf(`<html><a href="/%d">a</a> <a href="/%d">b</a> <a href="/%d">c</a>`, (2*n+1)%pages, (2*n+2)%pages, n/3)
			switch roll := dice.Sum32() >> 8 % 100; {
			case roll >= 30 || nth > 3:
				fmt.Fprint(w, body)
			case roll < 9:
				conn, _, _ := http.NewResponseController(w).Hijack()
				assert.NoError(t, errors.Join(conn.(*net.TCPConn).SetLinger(0), conn.Close()))
			case roll < 18:
				w.WriteHeader(http.StatusServiceUnavailable)
			case roll < 27:
				w.Header().Set("Content-Length", strconv.Itoa(len(body)))
				fmt.Fprint(w, body[:20])
			default:
				<-r.Context().Done()
			}
		})
		// A busy machine may add timeouts of its own, hence the spare attempts.
		s := retry.Wrap(sender.HTTP(&sender.Options{Timeout: 300 * time.Millisecond}), retry.Constant(8, time.Millisecond))
		items, report, err := build(t, wire(s), kind, &trawl.Options{Delay: trawl.None, PerHost: 16}).Run(t.Context(), seeds.URLs(server.URL+"/0"))
		require.NoError(t, err)
		assert.ElementsMatch(t, numbered(server.URL+"/%d", pages), items)
		assert.Greater(t, report.Retries, pages/5)
	}
}

func TestAnEndlessBodyDoesNotHoldTheOnlyWorker(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for r.URL.Path == "/radio" && r.Context().Err() == nil {
			fmt.Fprint(w, ".")
			assert.NotErrorIs(t, http.NewResponseController(w).Flush(), http.ErrNotSupported)
			time.Sleep(20 * time.Millisecond)
		}
	})
	s := retry.Wrap(sender.HTTP(&sender.Options{Timeout: time.Second}), retry.None())
	items, report, _ := build(t, wire(s), "simple", fast()).Run(t.Context(), seeds.URLs(server.URL+"/radio", server.URL+"/ok"))
	assert.Equal(t, []string{server.URL + "/ok"}, items)
	assert.Equal(t, map[string]int{"timeout": 1}, report.FailedBy)
}

// counted is a connection that is counted while it is open.
type counted struct {
	net.Conn
	closed func()
}

func (c counted) Close() error {
	c.closed()
	return c.Conn.Close()
}

func TestSocketsDoNotPileUp(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/1":
			http.NotFound(w, r)
		case "/2":
			http.Redirect(w, r, "/new", http.StatusFound)
		case "/3":
			fmt.Fprint(w, strings.Repeat("big ", 2000))
		}
	})
	var open, tooMany atomic.Int64
	s := sender.HTTP(&sender.Options{MaxBody: 1000, MaxIdleConns: 32, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialOnly(server)(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if open.Add(1) > 128 {
			tooMany.Add(1)
		}
		return counted{conn, sync.OnceFunc(func() { open.Add(-1) })}, nil
	}})
	var urls []string
	for host := range 200 {
		urls = append(urls, numbered(fmt.Sprintf("http://h%d.test/%%d", host), 5)...)
	}
	items, report, _ := crawl(t, s, &trawl.Options{Delay: trawl.None, Concurrency: 8}, urls...)
	assert.Len(t, items, 600)
	assert.Equal(t, map[string]int{"HTTP 404": 200, "body limit": 200}, report.FailedBy)
	assert.Zero(t, tooMany.Load())
	assert.Eventually(t, func() bool { return open.Load() == 0 }, 10*time.Second, time.Millisecond)
}

func TestOddLinksGoOnTheWireAsABrowserSendsThem(t *testing.T) {
	want := []string{"/a", "/sale", "/green%20tea", "/deals/50%-off", "/find?q=100%", "/i.php?/topic/7/&z=1&a=2", "/svc?wsdl", "/band/up%252Fdown", "/new/dir/two"}
	var got []string
	listener, err := net.Listen("tcp", "127.0.0.1:0") // net/http's server would refuse the bare %
	require.NoError(t, err)
	var served sync.WaitGroup
	served.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			head := make([]byte, 4096)
			n, _ := conn.Read(head)
			answer := "200 OK\r\nConnection: close\r\n\r\n"
			switch target := strings.Fields(string(head[:n]) + " ? ?")[1]; target {
			case "/old":
				answer = "302 Found\r\nConnection: close\r\nLocation: /new/dir/\r\n\r\n"
			case "/new/dir/":
				answer += string(page("  //"+listener.Addr().String()+"/a \n", "/sa\n\tle", "/green tea", want[3], want[4], want[5], want[6], want[7], "two").Body)
			default:
				got = append(got, target)
			}
			fmt.Fprint(conn, "HTTP/1.1 "+answer)
			conn.Close()
		}
	})
	_, _, err = build(t, wire(sender.HTTP(nil)), "simple", &trawl.Options{Delay: trawl.None, IgnoreRobots: true}).
		Run(t.Context(), seeds.URLs("http://"+listener.Addr().String()+"/old"))
	listener.Close()
	served.Wait()
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

// public is a connection to the test's server that passes for one to a public address.
type public struct{ net.Conn }

func (public) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(93, 184, 216, 34), Port: 80} }

func TestAPublicSiteCannotLeadToAPrivateAddress(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, string(page("http://intranet.test/", "http://10.0.0.1/", "/out").Body))
		case "/out":
			http.Redirect(w, r, "http://intranet.test/secret", http.StatusFound)
		}
	})
	s := sender.HTTP(&sender.Options{
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			if host == "shop.test" {
				return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("10.0.0.2")}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) { // it only ever reaches server
			assert.Equal(t, "93.184.216.34:80", address)
			conn, err := dialOnly(server)(ctx, network, "shop.test:80")
			return public{conn}, err
		},
	})
	items, report, _ := crawl(t, s, &trawl.Options{Delay: trawl.None, Scope: "any"}, "http://shop.test/")
	assert.Equal(t, []string{"http://shop.test/"}, items)
	assert.Equal(t, map[string]int{"private address": 3}, report.FailedBy)
}
