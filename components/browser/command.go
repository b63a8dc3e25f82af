package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/trawl/trawl/components"
)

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
