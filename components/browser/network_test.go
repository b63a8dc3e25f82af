package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

// The page is on a public site, by a fake resolver, and the only real addresses
// that it names are this test's own listeners.
func TestAPageReachesNothingButThroughTheInnerSender(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	go func() {
		if conn, err := tcp.Accept(); err == nil {
			reached.Add(1)
			conn.Close()
		}
	}()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 2000)); err == nil {
			reached.Add(100)
		}
	}()

	s := newSite(t, map[string]string{
		"/sw.js": fmt.Sprintf(`fetch("http://%s/sw")`, tcp.Addr()),
		"/{$}": drawing(fmt.Sprintf(`const tcp = %q, udp = %q, url = "http://" + tcp + "/";
			const attempt = f => { try { Promise.resolve(f()).catch(() => {}) } catch {} };
			const script = URL.createObjectURL(new Blob(["fetch('" + url + "'); new WebSocket('ws://" + tcp + "')"]));
			attempt(() => new WebSocket("ws://" + tcp));
			attempt(() => new EventSource(url));
			attempt(() => new WebTransport("https://" + udp).ready);
			attempt(() => new Worker(script));
			attempt(() => new SharedWorker(script));
			attempt(() => navigator.serviceWorker.register("/sw.js"));
			attempt(() => navigator.sendBeacon(url));
			attempt(() => open(url));
			const iceServers = [{urls: "stun:" + udp}, {urls: "turn:" + tcp + "?transport=tcp", username: "a", credential: "b"}];
			const peers = window.peers = [];
			for (const realm of [() => window, () => open(""), () => document.body.appendChild(document.createElement("iframe")).contentWindow]) {
				attempt(async () => {
					const {RTCPeerConnection} = realm();
					const [caller, callee] = [new RTCPeerConnection({iceServers}), new RTCPeerConnection];
					peers.push(caller, callee);
					attempt(() => callee.setConfiguration({iceServers}));
					caller.createDataChannel("");
					await caller.setLocalDescription();
					await callee.setRemoteDescription(caller.localDescription);
					await callee.setLocalDescription();
					await callee.addIceCandidate({sdpMLineIndex: 0, candidate: "candidate:1 1 udp 1 " + udp.replace(":", " ") + " typ host"});
				});
			}
			document.body.insertAdjacentHTML("beforeend", "<iframe src=" + url + "></iframe><object data=" + url + "></object>" +
				"<iframe sandbox=allow-scripts srcdoc=\"<script>fetch('" + url + "')<\/script>\"></iframe>" +
				["prefetch", "preconnect", "prerender"].map(rel => "<link rel=" + rel + " href=" + url + ">").join(""));
			document.body.append(Object.assign(document.createElement("script"),
				{type: "speculationrules", text: JSON.stringify({prefetch: [{urls: [url]}], prerender: [{urls: [url]}]})}));
			const got = [await get(url), await get("http://inner.test/"), await get("/who"), await get("http://other.test/who", {headers: {"X-A": "b"}})];
			setTimeout(() => got.forEach(show), 1000)`, tcp.Addr(), udp.LocalAddr())),
	})
	s.HandleFunc("/who", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Content-Type", "application/json") // so that it is not rendered
		if r.URL.RawQuery != "" {
			w.Header().Set("Set-Cookie", "id="+r.URL.RawQuery)
		}
		fmt.Fprint(w, r.Host+" "+r.Header.Get("Cookie")+" "+r.Header.Get("Authorization"))
	})
	public, private := netip.MustParseAddr("93.184.216.34"), netip.MustParseAddr("10.0.0.1")
	inner := sender.HTTP(&sender.Options{
		Header: http.Header{"Authorization": {"key"}},
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			if host == "inner.test" {
				return []netip.Addr{private}, nil
			}
			return []netip.Addr{public}, nil
		},
		Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, public.String()) {
				reached.Add(10000)
				return nil, errors.New("not dialled")
			}
			return net.Dial(network, strings.TrimPrefix(s.URL, "http://"))
		},
	})
	for _, steps := range [][]browser.Step{nil, {browser.Wait("p")}} { // steps give a tab a window
		r := newRig(t, inner, browser.Options{WaitFor: "p", Steps: steps})
		r.get("http://shop.test/who?shop")
		r.get("http://other.test/who?other")
		assert.Equal(t, []string{"failed", "failed", "shop.test id=shop key", "other.test"}, texts(r.get("http://shop.test/"), "p"))
		assert.Contains(t, r.warned(), "WebSocket")
	}

	// A page on loopback is a secure context, which has more ways to try.
	plain := sender.HTTP(nil)
	loopback := newRig(t, components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		if !strings.HasPrefix(req.URL, s.URL+"/") {
			return nil, errors.New("not sent")
		}
		return plain.Send(ctx, req)
	}), browser.Options{WaitFor: "p"})
	assert.Len(t, texts(loopback.get(s.URL+"/"), "p"), 4)
	assert.Zero(t, reached.Load())
}
