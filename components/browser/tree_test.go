package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

// shopURL is an invented public name, which browsers treat otherwise than loopback.
const shopURL = "http://www.trawl-test-shop.com"

// viaProxy returns a sender whose every request goes to s, as to a proxy.
func viaProxy(t *testing.T, s *site) *sender.Client {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !assert.NotEqual(t, http.MethodConnect, r.Method, "moved to https") {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return sender.HTTP(&sender.Options{Proxies: []string{proxy.URL}, Resolve: resolvePublic, Dial: dialOnly(proxy.Listener.Addr())})
}

func linksOf(t *testing.T, resp *components.Response) (urls []string) {
	links, err := resp.Links()
	require.NoError(t, err)
	for _, link := range links {
		urls = append(urls, link.URL)
	}
	return urls
}

func TestTheTreeIsTheBrowsers(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{
		"/data":    "data",
		"/app.js":  `show("from " + location.protocol)`,
		"/plain":   drawing("") + `<script src=/app.js></script>`,
		"/preload": `<link rel=preload as=fetch crossorigin href=/data>` + drawing(`await new Promise(r => setTimeout(r, 100)); show(await get("/data"))`),
		"/nested": drawing(`const add = (parent, name, props) => parent.appendChild(Object.assign(document.createElement(name), props));
			const card = add(document.body, "a", {className: "card"});
			add(card, "a", {textContent: "seller"});
			add(add(card, "p"), "div", {textContent: "9.99"});
			add(add(card, "table"), "tr", {textContent: "row"})`),
		"/parts": drawing(`show("drawn")`) + `<noscript><p>drawn</p></noscript><style>li::before {content: "x"}</style><ul><li>one</ul>
			<template id=row><b>{{name}}</b></template><details><summary>more</summary><i>folded</i></details>
			<select><option>tea<option>rum</select><textarea>a &lt; b</textarea><input value=x><svg viewBox="0 0 1 1"><title>icon</title></svg>
			<script type=application/ld+json>{"a": "<&>"}</script>`,
		"/moved":  drawing(`history.replaceState(null, "", "/tea/green/"); show(1)`) + `<a href=sencha>`,
		"/routes": drawing(`show(location.hash)`) + `<a href="#/b"></a><a href="#top"></a>`,
		"/shadow": drawing(`for (const mode of ["open", "closed"]) {
				const card = document.body.appendChild(document.createElement("x-card"));
				card.innerHTML = "<b>Tea</b>";
				const root = card.attachShadow({mode});
				setTimeout(() => root.innerHTML = "<p>" + mode + " <slot></slot>!</p>", 50);
			}`) + `<div><template shadowrootmode=open><p>declared</p></template></div>`,
		"/framed": drawing(`show("outer")`) + `<iframe id=own src=/inner/page></iframe><iframe src=//cdn.trawl-test-shop.com/inner/page></iframe>
			<iframe sandbox src=/inner/still></iframe><iframe src=//trawl-test-ads.com/ad></iframe><iframe srcdoc="<p>inline"></iframe>`,
		"/inner/page":  drawing(`setTimeout(async () => show(location.host[0] + await get("/data")), 400)`) + `<a href=next>`,
		"/inner/still": "<p>still",
		"/legacy.js":   "show('\xD7\xE0\xE9')",
	})
	s.HandleFunc("/cp1251", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=windows-1251")
		fmt.Fprint(w, drawing("")+"<script src=/legacy.js></script><a href='/find?q=\xD7'>")
	})
	r := newRig(t, viaProxy(t, s), browser.Options{})

	for name, test := range map[string]func(t *testing.T){
		"a public http site stays on http": func(t *testing.T) {
			assert.Equal(t, []string{"from http:"}, texts(r.get(shopURL+"/plain"), "p"))
		},
		"preloaded data": func(t *testing.T) {
			assert.Equal(t, []string{"data"}, texts(r.get(shopURL+"/preload"), "p"))
		},
		"nesting that markup cannot give, and through a cache": func(t *testing.T) {
			dir, req := t.TempDir(), &components.Request{URL: shopURL + "/nested"}
			for _, offline := range []bool{false, true} {
				resp, err := sender.Cache(r, dir, &sender.CacheOptions{Offline: offline}).Send(t.Context(), req)
				require.NoError(t, err)
				assert.Equal(t, []string{"seller", "9.99", "row"}, texts(resp, ".card > a, .card > p > div, .card > table > tr"))
			}
		},
		"noscript is empty, and the rest is as written": func(t *testing.T) {
			resp := r.get(shopURL + "/parts")
			assert.Equal(t, []string{"drawn"}, texts(resp, "p"))
			for _, part := range []string{
				`<ul><li>one</li></ul>`, `<template id="row"><b>{{name}}</b></template>`, `<details><summary>more</summary><i>folded</i></details>`,
				`<select><option>tea</option><option>rum</option></select><textarea>a &lt; b</textarea><input value="x"><svg viewBox=`, `{"a": "<&>"}`,
			} {
				assert.Contains(t, resp.Text(), part)
			}
			assert.Empty(t, resp.Title())
		},
		"links follow replaceState": func(t *testing.T) {
			assert.Equal(t, []string{shopURL + "/tea/green/sencha"}, linksOf(t, r.get(shopURL+"/moved")))
		},
		"a script has its page's charset": func(t *testing.T) {
			resp := r.get(shopURL + "/cp1251")
			assert.Equal(t, []string{"Чай"}, texts(resp, "p"))
			assert.Equal(t, []string{shopURL + "/find?q=%D7"}, linksOf(t, resp))
		},
		"a route in the fragment": func(t *testing.T) {
			for _, route := range []string{"#/a", "#/b"} {
				resp := r.get(shopURL + "/routes" + route)
				assert.Equal(t, []string{route}, texts(resp, "p"))
				assert.Equal(t, []string{shopURL + "/routes#/b", shopURL + "/routes"}, linksOf(t, resp))
			}
		},
		"shadow roots": func(t *testing.T) {
			assert.Equal(t, []string{"open Tea!", "closed Tea!", "declared"}, texts(r.get(shopURL+"/shadow"), "p"))
		},
		"the site's own frames": func(t *testing.T) {
			resp := r.get(shopURL + "/framed")
			assert.Equal(t, []string{"outer", "wdata", "cdata", "still", "inline"}, texts(resp, "p"))
			assert.Equal(t, []string{"wdata"}, texts(resp, "#own + div p"))
			assert.Subset(t, linksOf(t, resp), []string{shopURL + "/inner/next", "http://cdn.trawl-test-shop.com/inner/next"})
			assert.Zero(t, s.count("/ad"))
		},
	} {
		t.Run(name, test)
	}
}

func TestAListThatRecyclesItsRowsComesWhole(t *testing.T) {
	t.Parallel()
	const list = `<div class=count></div><div id=view style="height: 600px; overflow: auto"><div id=rows style="height: 3000px; position: relative"></div></div>`
	const cells = `const cells = i => "<b>" + i + "</b><span>" + (i % 2 ? "in stock" : "sold") + "</span>";
		const first = () => Math.min(Math.floor(view.scrollTop / 30), 76);`
	s := newSite(t, map[string]string{
		"/redrawn": list + drawing(cells+`(view.onscroll = () => {
			document.querySelector(".count").textContent = "from " + first();
			rows.innerHTML = Array.from({length: 24}, (_, n) => n + first())
				.map(i => "<p style='position: absolute; margin: 0; top: " + 30 * i + "px'>" + cells(i)).join("");
		})()`),
		"/reused": list + drawing(cells+`rows.innerHTML = "<p style='position: absolute; margin: 0'>".repeat(24);
		(view.onscroll = () => setTimeout(() => {
			for (let i = first(); i < first() + 24; i++) {
				rows.children[i % 24].innerHTML = cells(i);
				rows.children[i % 24].style.transform = "translateY(" + 30 * i + "px)";
			}
		}, 20))()`),
	})
	var want []string
	for i := range 100 {
		want = append(want, strconv.Itoa(i)+strings.Split("sold,in stock", ",")[i%2])
	}
	r := newRig(t, viaProxy(t, s), browser.Options{Scroll: true})
	for _, path := range []string{"/redrawn", "/reused"} {
		resp := r.get(shopURL + path)
		assert.Equal(t, want, texts(resp, "p"), path)
		assert.Len(t, texts(resp, ".count"), 1)
	}
	assert.Empty(t, r.warned())
}

func resolvePublic(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
}

// dialOnly returns a dialer that refuses any other address.
func dialOnly(only net.Addr) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		if address != only.String() {
			return nil, errors.New("not dialled: " + address)
		}
		return net.Dial(network, address)
	}
}
