package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/trawl/trawl/components/crawl"
)

// locate returns the browser's program.
func locate(path string) (string, error) {
	if path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("the browser (browser.Options.Path) cannot be run: %w", err)
		}
		return found, nil
	}
	places := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge"}
	switch home, _ := os.UserHomeDir(); runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			app := "/Applications/" + name + ".app/Contents/MacOS/" + name
			places = append(places, app, home+app)
		}
	case "windows":
		for _, exe := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				places = append(places, filepath.Join(os.Getenv(root), exe))
			}
		}
	}
	for _, place := range places {
		if found, err := exec.LookPath(place); err == nil {
			return found, nil
		}
	}
	return "", errors.New("rendering needs Chromium, Chrome or Edge, and none was found; install one, or give its path with browser.Options.Path")
}

// flags are Chromium's switches. chromedp adds no-sandbox for root alone.
func flags(opts *Options, windowless bool) []string {
	all := []string{
		// No way out: no name or address resolves, and WebRTC may not use UDP.
		"host-resolver-rules=MAP * ~NOTFOUND", "no-proxy-server", "disable-quic",
		"webrtc-ip-handling-policy=disable_non_proxied_udp", "force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		"disable-background-networking", "disable-component-update", "disable-sync", "block-new-web-contents",

		"headless", "disable-gpu", "mute-audio", fmt.Sprintf("window-size=%d,%d", tabWidth, tabHeight),
		fmt.Sprint("blink-settings=imagesEnabled=", opts.Screenshots != ""),
		"no-first-run", "no-default-browser-check", "disable-field-trial-config", "disable-default-apps", "disable-extensions", "disable-breakpad",
		"disable-component-extensions-with-background-pages", "disable-dev-shm-usage", "password-store=basic", "use-mock-keychain",
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
		"disable-features=MediaRouter,WebRtcHideLocalIpsWithMdns,Translate,OptimizationHints,BackForwardCache," +
			// A page's address is the crawl's to choose, and its frames must share its process to be read.
			"HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,HttpsFirstModeV2ForEngagedSites,IsolateSandboxedIframes,OriginKeyedProcessesByDefault,OriginAgentCluster," +
			// It would build a tab's frame and compositor anew for every page.
			"RenderDocument," +
			// Each of these would start a process for every tab.
			"SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI",
	}
	if windowless {
		all = append(all, windowlessFlags...)
	}
	return all
}

// A chromium is one running browser.
type chromium struct {
	ctx     context.Context // ends when the browser does
	session cdp.Session
	stop    func() error // ends it, and removes its files; it may be called again

	windowless bool // it was started for tabs that have no window
}

func start(ctx context.Context, opts *Options, windowless bool) (*chromium, error) {
	path := opts.Path
	dir, err := os.MkdirTemp("", "trawl-")
	if err != nil {
		return nil, fmt.Errorf("make the browser's folder: %w", err)
	}
	watchdog := newWatchdog(dir)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(dir), chromedp.ModifyCmdFunc(isolate),
		chromedp.Env("TMPDIR="+dir, "XDG_CONFIG_HOME="+dir), // for its socket and its crash reports
	}
	for _, flag := range flags(opts, windowless) {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	process, kill := chromedp.NewExecAllocator(context.Background(), options...)
	browserCtx, _ := chromedp.NewContext(process, chromedp.WithLogf(func(string, ...any) {})) // kill ends it too
	c := &chromium{ctx: browserCtx, windowless: windowless, stop: sync.OnceValue(func() error {
		kill()
		defer watchdog.stop()
		return remove(dir)
	})}

	startCtx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("it did not answer in a minute"))
	defer cancel()
	defer context.AfterFunc(startCtx, kill)()
	if _, err := chromedp.CallBrowser(browserCtx, browser.GetVersion, cdp.Empty{}); err != nil {
		if startCtx.Err() != nil {
			err = context.Cause(startCtx)
		}
		return nil, &crawl.Refusal{Reason: "browser", Err: errors.Join(fmt.Errorf("start %s (browser.Options.Path can name another): %s", path, strings.TrimRight(err.Error(), ":\n")), c.stop())}
	}
	b := chromedp.FromContext(browserCtx).Browser
	c.session = b
	watchdog.watch(b.Process().Pid)
	context.AfterFunc(browserCtx, func() { _ = c.stop() }) // Close reports the error
	return c, nil
}

// remove removes a folder in which dying processes may still be writing.
func remove(dir string) (err error) {
	for range 50 {
		if err = os.RemoveAll(dir); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}
