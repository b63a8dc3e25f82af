// Package components defines the four parts of a crawler and the data that
// passes between them:
//
//	Seeds → HTTPSender → ResponseParser[T] → DataProcessor[T, U] → Persister[U]
//
// Its subpackages hold ready-made components, and package factory wires any
// four into a crawler.
//
// # Optional methods
//
// Any component may also be a [Checker], an [Opener] or a [Closer]. Further:
//
//   - a sender may be an [OfflineSender], a [Renderer], a [UserAgentSender] or a [ResolvingSender];
//   - a parser a [StatusAccepter], a [FailureParser], a [Describer] or a [FetchTimer];
//   - a processor a [ManyProcessor], a [Describer] or a [FetchTimer];
//   - a persister a [Committer], a [Resumer], a [ProvisionalPersister], a [BatchPersister],
//     a [Rewinder], a [SitePersister], a [GoneListener] or a [WrittenReporter].
//
// Package crawl lets a component reach the running crawl.
//
// A component that wraps others has an Unwrap method, which returns the inner
// component or a slice of them. Check, Open, Close and Commit then run on
// every layer, so a wrapper does not pass them on. Offline, Accepts,
// ParseFailure, Resume and Provisional are asked of the outermost layer that
// has them.
package components

import (
	"context"
	"errors"
	"iter"
)

// An HTTPSender makes one HTTP exchange. It returns every status as a
// Response, a 3xx included, and an error only when there is no whole answer.
// Workers share one, so Send must be safe for concurrent use. It must not
// change req.
type HTTPSender interface {
	Send(ctx context.Context, req *Request) (*Response, error)
}

// A ResponseParser finds the items and the further requests in a page.
// Workers share one, so Parse must be safe for concurrent use, and after a
// crash it may see a page again.
//
// Returning [ErrRetry] fetches the page again. Returning [ItemErrors] keeps
// the page and its good items. Any other error fails the page and its items;
// requests returned beside it are still followed.
type ResponseParser[T any] interface {
	Parse(ctx context.Context, resp *Response) (Parsed[T], error)
}

// A DataProcessor turns a parsed item into the item to keep.
// Workers share one, so Process must be safe for concurrent use.
// Returning [ErrDrop] discards the item; any other error fails that item only.
type DataProcessor[T, U any] interface {
	Process(ctx context.Context, item T) (U, error)
}

// A Persister stores items. It gets one call at a time, and a slow one slows
// the fetching. An error stops the crawl.
type Persister[U any] interface {
	Persist(ctx context.Context, items []U) error
}

// Parsed is what one page yields.
type Parsed[T any] struct {
	Items  []T
	Follow []*Request
}

// Seeds yields the requests that a crawl starts from. It is read only as fast
// as the crawl needs, is read again from the start when a job resumes, and
// must return when ctx ends. A [*SeedError] fails one seed; any other error
// stops the crawl.
type Seeds func(ctx context.Context) iter.Seq2[*Request, error]

// SendFunc makes an HTTPSender of a function.
func SendFunc(f func(context.Context, *Request) (*Response, error)) HTTPSender {
	return sendFunc(f)
}

// ParseFunc makes a ResponseParser of a function.
func ParseFunc[T any](f func(context.Context, *Response) (Parsed[T], error)) ResponseParser[T] {
	return parseFunc[T](f)
}

// ProcessFunc makes a DataProcessor of a function.
func ProcessFunc[T, U any](f func(context.Context, T) (U, error)) DataProcessor[T, U] {
	return processFunc[T, U](f)
}

// PersistFunc makes a Persister of a function.
func PersistFunc[U any](f func(context.Context, []U) error) Persister[U] {
	return persistFunc[U](f)
}

type (
	sendFunc              func(context.Context, *Request) (*Response, error)
	parseFunc[T any]      func(context.Context, *Response) (Parsed[T], error)
	processFunc[T, U any] func(context.Context, T) (U, error)
	persistFunc[U any]    func(context.Context, []U) error
)

func (f sendFunc) Send(ctx context.Context, req *Request) (*Response, error) { return f(ctx, req) }

func (f parseFunc[T]) Parse(ctx context.Context, resp *Response) (Parsed[T], error) {
	return f(ctx, resp)
}

func (f processFunc[T, U]) Process(ctx context.Context, item T) (U, error) { return f(ctx, item) }

func (f persistFunc[U]) Persist(ctx context.Context, items []U) error { return f(ctx, items) }

var (
	// ErrRetry is how a parser or a sender asks for the page again. It uses up
	// one of the retry policy's attempts.
	ErrRetry = errors.New("the page should be fetched again")

	// ErrDrop is how a processor discards an item without counting a failure.
	ErrDrop = errors.New("item dropped")
)

// ItemErrors is a parser's error for a page on which some items could not be
// read, one error for each. The items returned beside it are kept.
type ItemErrors []error

func (e ItemErrors) Error() string { return errors.Join(e...).Error() }

func (e ItemErrors) Unwrap() []error { return e }

// A SeedError reports one seed that cannot be used, such as a bad line in a
// list. The crawl counts a failure and goes on.
type SeedError struct {
	Where string // a file and line, or a URL
	Err   error
}

func (e *SeedError) Error() string { return e.Where + ": " + e.Err.Error() }

func (e *SeedError) Unwrap() error { return e.Err }
