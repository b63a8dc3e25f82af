package crawl

import (
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/memory"
)

// An Engine answers the functions of this package, each by the method of the
// same name. A crawler puts one in every context that it hands out. To write
// one, as a test or a trial reading of a page may, embed [NoEngine] and
// replace the methods of interest; later releases may add more.
type Engine interface {
	Running() bool
	Fetch(ctx context.Context, req *components.Request) (*components.Response, error)
	Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error)
	Subrequest(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error)
	WaitForHost(ctx context.Context, req *components.Request) error
	Idle()
	Page() *components.Response
	Warn(message string)
	Stop(err error)
	Finish()
	Live()
	Fresh() bool
	Matched(selector string, found bool)
	Count(what string)
	Unique(owner any, key string) bool
	DownloadFailed(url string, err error)
	CutShort(why string)
}

type engineKey struct{}

// With returns a context in which e answers.
func With(ctx context.Context, e Engine) context.Context {
	return context.WithValue(ctx, engineKey{}, e)
}

func engineOf(ctx context.Context) Engine {
	if e, ok := ctx.Value(engineKey{}).(Engine); ok {
		return e
	}
	return NoEngine{}
}

// OnWarning returns a context whose warnings go to warn.
func OnWarning(ctx context.Context, warn func(message string)) context.Context {
	return With(ctx, warningEngine{engineOf(ctx), warn})
}

type warningEngine struct {
	Engine
	warn func(string)
}

func (e warningEngine) Warn(message string) { e.warn(message) }

// Detach returns a context for exchanges that are no part of the current
// request, such as a login. They are not paced, have attempts of their own and
// return their bodies whole. Warnings still reach the crawl.
func Detach(ctx context.Context) context.Context {
	ctx = memory.With(ctx, nil) // many pages may be waiting for these
	return WithAttempts(WithSink(With(ctx, warningEngine{NoEngine{}, engineOf(ctx).Warn}), nil), nil)
}

// NoEngine is the [Engine] outside a crawl.
type NoEngine struct{}

// Running returns false.
func (NoEngine) Running() bool { return false }

// Fetch returns [ErrNoCrawl].
func (NoEngine) Fetch(context.Context, *components.Request) (*components.Response, error) {
	return nil, ErrNoCrawl
}

// Exchange sends at once.
func (NoEngine) Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	return sender.Send(ctx, req)
}

// Subrequest sends at once.
func (NoEngine) Subrequest(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	return sender.Send(ctx, req)
}

// WaitForHost returns at once.
func (NoEngine) WaitForHost(context.Context, *components.Request) error { return nil }

// Idle does nothing.
func (NoEngine) Idle() {}

// Page returns nil.
func (NoEngine) Page() *components.Response { return nil }

// Warn does nothing.
func (NoEngine) Warn(string) {}

// Stop does nothing.
func (NoEngine) Stop(error) {}

// Finish does nothing.
func (NoEngine) Finish() {}

// Live does nothing.
func (NoEngine) Live() {}

// Fresh returns false.
func (NoEngine) Fresh() bool { return false }

// Matched does nothing.
func (NoEngine) Matched(string, bool) {}

// Unique returns false.
func (NoEngine) Unique(any, string) bool { return false }

// DownloadFailed does nothing.
func (NoEngine) DownloadFailed(string, error) {}

// Count does nothing.
func (NoEngine) Count(string) {}

// CutShort does nothing.
func (NoEngine) CutShort(string) {}
