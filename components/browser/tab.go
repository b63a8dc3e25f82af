package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/trawl/trawl/components"
)

// A tab serves one page. It has a profile of its own, in memory, so that no
// page sees what another stored, and closing it frees all that the page used.
type tab struct {
	browser *chromium
	profile cdp.BrowserContextID
	target  *chromedp.Target
	detach  func()
	timeout time.Duration // of one command
}

var errNoAnswer = errors.New("no answer in time")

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
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case limited.Err() != nil:
		err = errNoAnswer
	}
	return result, browserError(err)
}

// open makes the tab, which must be closed even after an error.
func (t *tab) open(ctx context.Context, listen func(event any)) error {
	made, err := call(ctx, t, t.browser.session, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	t.profile = made.BrowserContextID
	tabCtx, detach := chromedp.NewContext(t.browser.ctx,
		chromedp.WithExistingBrowserContext(t.profile), chromedp.WithRuntimeDisabled(), chromedp.WithListener(listen))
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

	// chromedp would keep a copy of the tree, which nothing here reads.
	if _, err = call(ctx, t, t.target, css.Disable, cdp.Empty{}); err == nil {
		_, err = call(ctx, t, t.target, dom.Disable, cdp.Empty{})
	}
	if err == nil {
		_, err = call(ctx, t, t.browser.session, browser.SetDownloadBehavior,
			browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: t.profile})
	}
	if err == nil {
		_, err = call(ctx, t, t.target, fetch.Enable, fetch.EnableParams{})
	}
	return err
}

// close frees the tab. A browser that cannot do that is hung, and is ended.
func (t *tab) close() {
	var err error
	if ctx := t.browser.ctx; t.profile == "" {
		_, err = call(ctx, t, t.browser.session, browser.GetVersion, cdp.Empty{})
	} else {
		_, err = call(ctx, t, t.browser.session, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.profile})
	}
	if err != nil {
		_ = t.browser.stop() // Close reports the error
	}
	if t.detach != nil {
		t.detach()
	}
}

// evaluate calls a JavaScript function in the page.
func evaluate[T any](ctx context.Context, t *tab, function string, argument any) (value T, err error) {
	encoded, _ := json.Marshal(argument) // numbers, and lists of them
	out, err := call(ctx, t, t.target, runtime.Evaluate,
		runtime.EvaluateParams{Expression: fmt.Sprintf("(%s)(%s)", function, encoded), ReturnByValue: new(true), AwaitPromise: new(true)})
	switch {
	case err != nil:
		return value, err
	case out.ExceptionDetails != nil:
		return value, browserError(&chromedp.ExceptionError{ExceptionDetails: out.ExceptionDetails})
	}
	if err := json.Unmarshal(out.Result.Value, &value); err != nil {
		return value, browserError(err)
	}
	return value, nil
}
