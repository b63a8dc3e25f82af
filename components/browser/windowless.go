package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Most of what a page costs in a window is spent on the window and on pixels. A
// tab without one lays its pages out and animates them, but paints nothing.

// needsWindow reports whether pages need all of a browser: its pixels, or what
// it does about forms and passwords.
func needsWindow(opts *Options) bool { return opts.Screenshots != "" || len(opts.Steps) > 0 }

// With no display to keep time, a tab must make its own frames. Only those of the
// main thread then stay at 60 a second, so animations must run there.
var windowlessFlags = []string{"disable-frame-rate-limit", "disable-threaded-animation"}

// The switch that keeps WebRTC off the network does not reach a tab without a
// window, so each answer has this header. Frames and popups inherit it.
const (
	allowlistHeader = "Connection-Allowlist"
	allButWebRTC    = `("*://*:*"); redirects=allow; webrtc=block`
)

// openWindowless fails in a browser that needs a window for each tab.
func (t *tab) openWindowless(ctx context.Context) error {
	made, err := call(ctx, t, t.browser.session, target.CreateTarget,
		target.CreateTargetParams{URL: "about:blank", BrowserContextID: t.profile, Hidden: new(true), Background: new(true)})
	if err != nil {
		return err
	}
	if err := t.attach(ctx, chromedp.WithTargetID(made.TargetID)); err != nil {
		return err
	}
	err = t.do(ctx, onPage(emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: tabWidth, Height: tabHeight, ScreenWidth: tabWidth, ScreenHeight: tabHeight, DeviceScaleFactor: 1, DontSetVisibleSize: new(true),
	}))
	if err != nil {
		return err
	}
	return t.checkWindowless(ctx)
}

// checkWindowless sees that the browser heeds the header and makes frames. Not
// every version does.
func (t *tab) checkWindowless(ctx context.Context) error {
	// A connection that is blocked drops its servers. This one is never started.
	const check = `(async () => {
		const peer = new RTCPeerConnection({iceServers: [{urls: "stun:stun.invalid"}]});
		const blocked = peer.getConfiguration().iceServers.length === 0;
		peer.close();
		return blocked && await new Promise(done => {
			requestAnimationFrame(() => done(true));
			setTimeout(done, 10000, false);
		});
	})()`
	if err := t.showBlank(ctx); err != nil {
		return err
	}
	works, err := evaluate[bool](ctx, t, check)
	if err == nil && !works {
		return browserError(errors.New("its tabs need a window"))
	}
	return err
}
