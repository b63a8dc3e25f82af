package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

func TestAListThatFillsInTwoStepsComesWhole(t *testing.T) {
	t.Parallel()
	secondSteps := map[string]string{
		"timer":    `setTimeout(more, 1200)`,
		"chain":    `await get("/slow"); setTimeout(async () => { await get("/slow?2"); more() }, 100)`,
		"xhr":      `const x = new XMLHttpRequest; x.onload = more; x.open("GET", "/slow"); x.send()`,
		"interval": `let n = 0; const id = setInterval(() => { if (++n == 4) { clearInterval(id); more() } }, 150)`,
		"frames":   `let n = 0; const tick = () => ++n < 20 ? requestAnimationFrame(tick) : more(); tick()`,
		"idle":     `let n = 0; const tick = () => ++n < 6 ? requestIdleCallback(tick) : more(); tick()`,
		"messages": `const c = new MessageChannel; let n = 0; c.port1.onmessage = () => ++n < 500 ? c.port2.postMessage(0) : more(); c.port2.postMessage(0)`,
		"import":   `await get("/slow"); await import("/chunk.js"); more()`,
		"script":   `await get("/slow"); document.head.append(Object.assign(document.createElement("script"), {src: "/chunk.js?2", onload: more}))`,
		"in-view":  `await get("/slow"); new IntersectionObserver(more).observe(document.body)`,
		"large":    `await get("/slow"); await import("/outer.js"); more()`,
		"view":     `document.startViewTransition(() => requestAnimationFrame(more))`,
		"blocked":  `let n = 0; const id = setInterval(() => { if (++n == 1) for (const end = Date.now() + 1100; Date.now() < end;); if (n == 4) { clearInterval(id); more() } }, 100)`,
		"fade":     `document.body.animate({opacity: [0, 1]}, 150).finished.then(more)`,
		"resized":  `await get("/slow"); new ResizeObserver(more).observe(document.querySelector("p"))`,
		"crypto":   `await crypto.subtle.generateKey({name: "ECDSA", namedCurve: "P-521"}, false, ["sign"]); more()`,
	}
	pages := map[string]string{
		"/chunk.js": "window.chunk = 1",
		"/outer.js": `import "/large.js"`,
		"/large.js": strings.Repeat("(function () { window.a = [1, 2].map(function (n) { return 2 * n }) })();\n", 2000), // compiled on another thread
	}
	for name, script := range secondSteps {
		pages["/"+name] = drawing(`show(1); const more = () => show(2);` + script)
	}
	s := newSite(t, pages)
	s.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) })
	r := newRig(t, sender.HTTP(nil), browser.Options{WaitFor: "p"})
	for name := range secondSteps {
		assert.Equal(t, []string{"1", "2"}, texts(r.get(s.URL+"/"+name), "p"), name)
	}
}

func TestAPageThatNeverRestsIsRead(t *testing.T) {
	t.Parallel()
	pages := map[string]string{
		"/interval":  drawing(`show(1); setInterval(() => document.title = Date.now() % 10, 20)`),
		"/frames":    drawing(`show(1); const tick = () => requestAnimationFrame(tick); tick()`),
		"/spinner":   drawing(`show(1); document.body.animate({rotate: ["0deg", "360deg"]}, {duration: 500, iterations: Infinity})`),
		"/long-poll": drawing(`show(1); for (;;) await get("/held")`),
	}
	s := newSite(t, pages)
	s.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r := newRig(t, sender.HTTP(&sender.Options{Timeout: -1}), browser.Options{WaitFor: "p", Timeout: -1})
	var all sync.WaitGroup
	for path := range pages {
		all.Go(func() {
			resp, err := r.send(&components.Request{URL: s.URL + path})
			if assert.NoError(t, err, path) {
				assert.Equal(t, []string{"1"}, texts(resp, "p"), path)
			}
		})
	}
	all.Wait()
}

func TestAPageSeesNothingThatAnotherStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"/": drawing(`
		const databases = await indexedDB.databases();
		show([localStorage.length, sessionStorage.length, databases.length, (await caches.keys()).length, window.name, window.left, document.cookie].join());
		const store = onpagehide = () => localStorage.a = sessionStorage.a = window.name = window.left = "x";
		const unwatched = () => { store(); (window.signal = AbortSignal.timeout(1)).onabort = unwatched };
		unwatched();
		document.cookie = "a=1";
		await caches.open("c");
		setInterval(store, 1);
		if (location.hash == "#1") await new Promise(done => indexedDB.open("d").onsuccess = done)`),
		"/popup": drawing(`const popup = open("", "named") ?? {}; show(popup.left ?? "nothing"); popup.left = "x"`)})
	// Where the sender has no jar, only the tab could pass a cookie on.
	r := newRig(t, components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		return sender.HTTP(nil).Send(t.Context(), req)
	}), browser.Options{})
	for i := range 3 {
		assert.Equal(t, []string{"0,0,0,0,,,"}, texts(r.get(fmt.Sprint(s.URL, "/#", i)), "p"))
	}
	for range 2 {
		assert.Equal(t, []string{"nothing"}, texts(r.get(s.URL+"/popup"), "p"))
	}
}
