package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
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
	key     string // of the pages that it may serve

	storageScript cdppage.ScriptIdentifier // gives each document the storage of a login

	mu       sync.Mutex
	listener func(event any)                     // the page's; nil between pages
	frames   map[runtime.ExecutionContextID]bool // the scripts' contexts in child frames
	framed   bool                                // the tab has had a child frame
	closed   bool
	handlers sync.WaitGroup
}

var (
	errNoAnswer = errors.New("no answer in time")
	// errRejected marks a command that the browser would not carry out, typically
	// since its document or element has gone.
	errRejected = errors.New("command rejected")
)

// browserError is the error for a browser that failed, which the next attempt
// may not meet. The cause stays out of the chain, where a context's error would
// read as the caller's.
func browserError(cause error) error {
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("it exited")
	}
	return fmt.Errorf("the browser failed (%s): %w", cause.Error(), components.ErrRetry)
}

// call sends one command.
func call[P, R any](ctx context.Context, t *tab, to cdp.Session, command cdp.Command[P, R], params P) (R, error) {
	limited, cancel := context.WithTimeoutCause(ctx, t.timeout, errNoAnswer)
	defer cancel()
	result, err := cdp.Call(limited, to, command, params)
	switch _, rejected := errors.AsType[*cdproto.Error](err); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case rejected:
		return result, fmt.Errorf("%w: %w", errRejected, browserError(err))
	case limited.Err() != nil:
		err = errNoAnswer
	}
	return result, browserError(err)
}

// A task is a command whose result is not needed.
type task func(context.Context, *tab) error

func onPage[P, R any](command cdp.Command[P, R], params P) task {
	return func(ctx context.Context, t *tab) error {
		_, err := call(ctx, t, t.target, command, params)
		return err
	}
}

func onBrowser[P, R any](command cdp.Command[P, R], params P) task {
	return func(ctx context.Context, t *tab) error {
		_, err := call(ctx, t, t.browser.session, command, params)
		return err
	}
}

// do runs tasks in order, up to the first that fails.
func (t *tab) do(ctx context.Context, tasks ...task) error {
	for _, task := range tasks {
		if err := task(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// open makes the tab, which must be closed even after an error.
func (t *tab) open(ctx context.Context) error {
	t.opened, t.frames = time.Now(), map[runtime.ExecutionContextID]bool{}
	made, err := call(ctx, t, t.browser.session, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	t.profile = made.BrowserContextID
	tabCtx, detach := chromedp.NewContext(t.browser.ctx,
		chromedp.WithExistingBrowserContext(t.profile), chromedp.WithRuntimeDisabled(), chromedp.WithListener(t.listen))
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
		// chromedp would keep a copy of the tree, which nothing here reads.
		onPage(css.Disable, cdp.Empty{}),
		onPage(dom.Disable, cdp.Empty{}),
		onPage(cdplog.Disable, cdp.Empty{}),
		onPage(cdppage.SetLifecycleEventsEnabled, cdppage.SetLifecycleEventsEnabledParams{}),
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
	// Should one of these fail, so does the page's next command.
	start := func(task task) {
		if !t.closed {
			t.handlers.Go(func() { _ = task(t.browser.ctx, t) })
		}
	}
	switch e := event.(type) {
	case *cdppage.EventJavascriptDialogOpening:
		start(onPage(cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}))
	case *fetch.EventRequestPaused:
		if t.listener == nil {
			start(abort(e))
		}
	case *cdppage.EventFrameAttached:
		// Only now, since it also has the browser report all that scripts log.
		if !t.framed {
			t.framed = true
			start(onPage(runtime.Enable, cdp.Empty{}))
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

// abort fails a request. Unlike any other reason, this one leaves no error page
// in a document's place.
func abort(e *fetch.EventRequestPaused) task {
	return onPage(fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
}

// empty ends the page's scripts, and removes all that its origin has stored.
func (t *tab) empty(ctx context.Context, origin string) error {
	halted, err := evaluate[bool](ctx, t, jsWatcher+".halt()")
	if err == nil && !halted { // only leaving is sure to end them, which costs as much as a small page
		err = t.do(ctx, onPage(cdppage.Navigate, cdppage.NavigateParams{URL: "about:blank"}))
	}
	if err != nil {
		return err
	}
	return t.do(ctx,
		onPage(storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "all"}),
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

// evaluate returns the value of a JavaScript expression in the tab's own document.
func evaluate[T any](ctx context.Context, t *tab, expression string) (T, error) {
	return evaluateIn[T](ctx, t, 0, expression)
}

// evaluateInFrames returns an expression's value in each child frame.
func evaluateInFrames[T any](ctx context.Context, t *tab, expression string) ([]T, error) {
	t.mu.Lock()
	frames := slices.Sorted(maps.Keys(t.frames))
	t.mu.Unlock()
	var values []T
	for _, frame := range frames {
		value, err := evaluateIn[T](ctx, t, frame, expression)
		switch {
		case errors.Is(err, errRejected): // it has gone, or may run no scripts
			t.mu.Lock()
			delete(t.frames, frame)
			t.mu.Unlock()
		case err != nil:
			return nil, err
		default:
			values = append(values, value)
		}
	}
	return values, nil
}

func evaluateIn[T any](ctx context.Context, t *tab, frame runtime.ExecutionContextID, expression string) (value T, err error) {
	out, err := call(ctx, t, t.target, runtime.Evaluate,
		runtime.EvaluateParams{Expression: expression, ContextID: frame, ReturnByValue: new(true), AwaitPromise: new(true)})
	if err != nil {
		return value, err
	}
	return decodeResult[T](out.Result, out.ExceptionDetails)
}

func decodeResult[T any](result *runtime.RemoteObject, thrown *runtime.ExceptionDetails) (value T, err error) {
	if thrown != nil {
		return value, fmt.Errorf("%w: %w", errRejected, browserError(&chromedp.ExceptionError{ExceptionDetails: thrown}))
	}
	if err := json.Unmarshal(result.Value, &value); err != nil {
		return value, browserError(err)
	}
	return value, nil
}
