package browser

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/trawl/trawl/components"
)

// A tab serves one page at a time. It has a profile of its own, in memory, which
// is emptied between pages, so that no page sees what another stored.
type tab struct {
	browser *chromium
	profile cdp.BrowserContextID
	target  *chromedp.Target
	detach  func()
	timeout time.Duration // of one command
	opened  time.Time
	key     tabKey // of the pages that it may serve

	storageScript cdppage.ScriptIdentifier // gives each document the storage of a login

	mu       sync.Mutex
	listener func(event any)                     // the page's; nil between pages
	frames   map[runtime.ExecutionContextID]bool // the scripts' contexts in child frames
	framed   bool                                // the tab has had a child frame
	closed   bool
	handlers sync.WaitGroup
}

// The size of a tab, in pixels.
const tabWidth, tabHeight = 1280, 1024

// open makes the tab, which must be closed even after an error.
func (t *tab) open(ctx context.Context) error {
	t.opened, t.frames = time.Now(), map[runtime.ExecutionContextID]bool{}
	made, err := call(ctx, t, t.browser.session, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	t.profile = made.BrowserContextID
	if t.browser.windowless {
		return t.openWindowless(ctx)
	}
	return t.attach(ctx, chromedp.WithExistingBrowserContext(t.profile))
}

// attach connects to the tab that which names or makes, and sets it up.
func (t *tab) attach(ctx context.Context, which chromedp.ContextOption) error {
	tabCtx, detach := chromedp.NewContext(t.browser.ctx, which, chromedp.WithRuntimeDisabled(), chromedp.WithListener(t.listen))
	t.detach = detach

	// The context that attaches must last as long as the tab, so it takes no deadline.
	limited, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	keep := context.AfterFunc(limited, detach)
	if err := chromedp.Do(tabCtx); !keep() {
		return browserError(errNoAnswer)
	} else if err != nil {
		return browserError(err)
	}
	t.target = chromedp.FromContext(tabCtx).Target

	return t.do(ctx,
		// chromedp asks for news of the tree and of other tabs, which nothing here reads.
		onPage(css.Disable, cdp.Empty{}),
		onPage(dom.Disable, cdp.Empty{}),
		onPage(cdplog.Disable, cdp.Empty{}),
		onPage(cdppage.SetLifecycleEventsEnabled, cdppage.SetLifecycleEventsEnabledParams{}),
		onPage(target.SetDiscoverTargets, target.SetDiscoverTargetsParams{}),

		// Each tab is to run, and to take keys, as if it were in front.
		onPage(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		onBrowser(browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: t.profile}),
		onPage(cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: jsWatch}),
		onPage(fetch.Enable, fetch.EnableParams{}),
	)
}

// setListener has events go to listener. Once it returns, the one before gets no more.
func (t *tab) setListener(listener func(event any)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listener = listener
}

// listen runs in the loop that reads the tab's messages, so it must not wait.
func (t *tab) listen(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *cdppage.EventJavascriptDialogOpening:
		t.start(onPage(cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}))
	case *fetch.EventRequestPaused:
		if t.listener == nil {
			t.start(abort(e))
		}
	case *cdppage.EventFrameAttached:
		// Only now, since it also has the browser report all that scripts log.
		if !t.framed {
			t.framed = true
			t.start(onPage(runtime.Enable, cdp.Empty{}))
		}
	case *runtime.EventExecutionContextCreated:
		var about struct {
			IsDefault bool
			FrameID   target.ID
		}
		if json.Unmarshal(e.Context.AuxData, &about) == nil && about.IsDefault && about.FrameID != t.target.TargetID {
			t.frames[e.Context.ID] = true
		}
	case *runtime.EventExecutionContextsCleared:
		clear(t.frames)
	}
	if t.listener != nil {
		t.listener(event)
	}
}

// start runs a task for a listener, which holds mu and must not wait. Should the
// task fail, so does the page's next command.
func (t *tab) start(task task) {
	if !t.closed {
		t.handlers.Go(func() { _ = task(t.browser.ctx, t) })
	}
}

// abort fails a request. Unlike any other reason, this one leaves no error page
// in a document's place.
func abort(e *fetch.EventRequestPaused) task {
	return onPage(fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
}

// showBlank loads an empty page, whose address watch.js knows. It is on the tab's
// origin, so that the tab keeps its process. The tab must have no listener.
func (t *tab) showBlank(ctx context.Context) error {
	blank := &components.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte("<!doctype html><body>")}
	const path = "/trawl-between-pages"
	t.setListener(func(event any) {
		switch e, isRequest := event.(*fetch.EventRequestPaused); {
		case !isRequest:
		case strings.HasSuffix(e.Request.URL, path):
			t.start(fulfil(e, blank))
		default:
			t.start(abort(e))
		}
	})
	defer t.setListener(nil)
	went, err := call(ctx, t, t.target, cdppage.Navigate, cdppage.NavigateParams{URL: t.key.origin + path})
	if err == nil && went.ErrorText != "" {
		return browserError(errors.New(went.ErrorText))
	}
	return err
}

// empty ends the page's scripts, and removes all that its origin has stored.
func (t *tab) empty(ctx context.Context) error {
	halted, err := evaluate[bool](ctx, t, jsWatcher+".halt()")
	if err == nil && !halted { // only leaving is sure to end them, which costs as much as a small page
		err = t.showBlank(ctx)
	}
	if err != nil {
		return err
	}
	return t.do(ctx,
		onPage(storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: t.key.origin, StorageTypes: "all"}),
		onBrowser(storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: t.profile}),
	)
}

// close frees the tab. A browser that cannot do that is hung, and is ended.
func (t *tab) close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	last := onBrowser(target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.profile})
	if t.profile == "" {
		last = onBrowser(browser.GetVersion, cdp.Empty{})
	}
	if last(t.browser.ctx, t) != nil {
		_ = t.browser.stop() // Close reports the error
	}
	if t.detach != nil {
		t.detach()
	}
	t.handlers.Wait()
}
