package trawl_test

// This file holds the names that the first release's README, docs and examples
// show, with their types. It only has to compile. If it does not, a program
// that follows those docs may not either, so a change here needs an upgrade
// step in the changelog.
//
// A field is checked through its address, which fixes its exact type. An
// interface is checked both ways, since users both call and implement it.

import (
	"context"
	"crypto/tls"
	"database/sql"
	"encoding/json"
	"io"
	"iter"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"testing"
	"time"

	nethtml "golang.org/x/net/html"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/ledger"
	sqlitestore "github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/output"
	"github.com/trawl/trawl/persistence/parquet"
	"github.com/trawl/trawl/persistence/postgres"
	"github.com/trawl/trawl/persistence/sqldb"
	"github.com/trawl/trawl/persistence/sqlite"
	"github.com/trawl/trawl/persistence/xlsx"
	"github.com/trawl/trawl/retry"
)

// is compiles if its argument can be assigned to a V.
func is[V any](V) {}

// Package trawl.
func _[U any]() {
	is[error](trawl.ErrPagesFailed)
	is[int](trawl.None)
	{
		type methods interface {
			Run(context.Context, components.Seeds) ([]U, *trawl.Report, error)
			RunAndSave(context.Context, components.Seeds) (*trawl.Report, error)
			Stream(context.Context, components.Seeds) iter.Seq2[U, error]
		}
		is[methods](trawl.Crawler[U](nil))
		is[trawl.Crawler[U]](methods(nil))
	}
	_ = func(v trawl.Event) {
		is[*string](&v.URL)
		is[*int](&v.Status)
		is[*int](&v.Items)
	}
	_ = func(v trawl.ExecutorCrawler[U]) {
		is[func(context.Context, components.Seeds) ([]U, *trawl.Report, error)](v.Run)
		is[func(context.Context, components.Seeds) (*trawl.Report, error)](v.RunAndSave)
		is[func(context.Context, components.Seeds) iter.Seq2[U, error]](v.Stream)
	}
	_ = func(v trawl.Options) {
		is[*int](&v.Concurrency)
		is[*int](&v.PerHost)
		is[*time.Duration](&v.Delay)
		is[*string](&v.Scope)
		is[*[]string](&v.Allow)
		is[*[]string](&v.Deny)
		is[*int](&v.MaxPagesPerSite)
		is[*trawl.Store](&v.Store)
		is[*string](&v.Job)
		is[*string](&v.Version)
		is[*[]string](&v.Key)
		is[**slog.Logger](&v.Logger)
		is[*func(trawl.Event)](&v.Observer)
	}
	_ = func(v trawl.PageError) {
		is[*string](&v.URL)
		is[func() error](v.Unwrap)
	}
	_ = func(v trawl.PoolCrawler[U]) {
		is[func(context.Context, components.Seeds) ([]U, *trawl.Report, error)](v.Run)
		is[func(context.Context, components.Seeds) (*trawl.Report, error)](v.RunAndSave)
		is[func(context.Context, components.Seeds) iter.Seq2[U, error]](v.Stream)
	}
	_ = func(v trawl.Report) {
		is[*int](&v.Done)
		is[*int](&v.Items)
		is[*map[string]int](&v.FailedBy)
		is[*[]*trawl.PageError](&v.Failures)
		is[*[]trawl.BrokenLink](&v.BrokenLinks)
		is[*[]trawl.FillRate](&v.Fields)
	}
	_ = func(v trawl.SimpleCrawler[U]) {
		is[func(context.Context, components.Seeds) ([]U, *trawl.Report, error)](v.Run)
		is[func(context.Context, components.Seeds) (*trawl.Report, error)](v.RunAndSave)
		is[func(context.Context, components.Seeds) iter.Seq2[U, error]](v.Stream)
	}
	_ = func(v trawl.BrokenLink) {
		is[*string](&v.URL)
		is[*string](&v.Referer)
	}
	_ = func(v trawl.FillRate) {
		is[*string](&v.Route)
		is[*string](&v.Field)
		is[*int](&v.Items)
	}
}

// Package components.
func _[T, U any]() {
	is[components.Kind](components.Date)
	is[error](components.ErrDrop)
	is[error](components.ErrRetry)
	is[components.Kind](components.JSON)
	is[func(func(context.Context, *components.Response) (components.Parsed[T], error)) components.ResponseParser[T]](components.ParseFunc[T])
	is[func(func(context.Context, T) (U, error)) components.DataProcessor[T, U]](components.ProcessFunc[T, U])
	is[components.Kind](components.Text)
	_ = func(v components.Content) {
		is[uint8](uint8(v))
	}
	{
		type methods interface {
			Process(context.Context, T) (U, error)
		}
		is[methods](components.DataProcessor[T, U](nil))
		is[components.DataProcessor[T, U]](methods(nil))
	}
	_ = func(v components.Field) {
		is[*string](&v.Name)
	}
	{
		type methods interface {
			Send(context.Context, *components.Request) (*components.Response, error)
		}
		is[methods](components.HTTPSender(nil))
		is[components.HTTPSender](methods(nil))
	}
	_ = func(v components.Kind) {
		is[uint8](uint8(v))
	}
	_ = func(v components.Parsed[T]) {
		is[*[]T](&v.Items)
		is[*[]*components.Request](&v.Follow)
	}
	{
		type methods interface {
			Persist(context.Context, []U) error
		}
		is[methods](components.Persister[U](nil))
		is[components.Persister[U]](methods(nil))
	}
	_ = func(v components.Record) {
		is[[]components.Field]([]components.Field(v))
		is[func(string) any](v.Get)
	}
	_ = func(v components.Request) {
		is[*string](&v.Method)
		is[*string](&v.URL)
		is[*http.Header](&v.Header)
		is[*[]byte](&v.Body)
		is[*string](&v.Label)
		is[*string](&v.Key)
		is[*int](&v.Priority)
		is[*bool](&v.Again)
		is[*bool](&v.Idempotent)
		is[*map[string]string](&v.Vars)
		is[*string](&v.Referer)
		is[func(any) error](v.SetPayload)
	}
	_ = func(v *components.Response) {
		is[**components.Request](&v.Request)
		is[*string](&v.URL)
		is[*int](&v.StatusCode)
		is[*http.Header](&v.Header)
		is[*[]byte](&v.Body)
		is[func(string) *components.Request](v.Follow)
		is[func() (*nethtml.Node, error)](v.HTML)
		is[func() ([]components.Link, error)](v.Links)
		is[func() (string, bool)](v.Redirect)
		is[func(string) (string, error)](v.Resolve)
		is[func() string](v.Text)
		is[func() string](v.Title)
	}
	{
		type methods interface {
			Parse(context.Context, *components.Response) (components.Parsed[T], error)
		}
		is[methods](components.ResponseParser[T](nil))
		is[components.ResponseParser[T]](methods(nil))
	}
	_ = func(v components.SeedError) {
		is[func() error](v.Unwrap)
	}
	_ = func(v components.Seeds) {
		is[func(context.Context) iter.Seq2[*components.Request, error]](v)
	}
	_ = func(v components.Link) {
		is[*string](&v.URL)
		is[*bool](&v.NoFollow)
	}
}

// Package components/browser.
func _() {
	is[func(components.HTTPSender, *browser.Options) *browser.Sender](browser.Render)
	_ = func(v browser.Options) {
		is[*bool](&v.Auto)
		is[*func(*components.Response) int](&v.Missing)
		is[*string](&v.WaitFor)
		is[*string](&v.Click)
		is[*bool](&v.Scroll)
		is[*int](&v.MaxRepeats)
		is[*time.Duration](&v.Timeout)
		is[*string](&v.Path)
		is[*int](&v.Tabs)
	}
	_ = func(v *browser.Sender) {
		is[func() error](v.Check)
		is[func() error](v.Close)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
		is[func() components.HTTPSender](v.Unwrap)
	}
}

// Package components/componenttest.
func _[T any]() {
	is[func(error) componenttest.Answer](componenttest.Fail)
	is[func(testing.TB, string, []T)](componenttest.Golden[T])
	is[func(string) componenttest.Answer](componenttest.JSON)
	is[func() *componenttest.Sender](componenttest.NewSender)
	is[func(string) componenttest.Answer](componenttest.Page)
	is[func(string) componenttest.Answer](componenttest.Redirect)
	is[func(testing.TB, string, components.HTTPSender) components.HTTPSender](componenttest.Replay)
	is[func(string, string) *components.Response](componenttest.Response)
	is[func(testing.TB, string, string) *components.Response](componenttest.ResponseFromFile)
	is[func(int) componenttest.Answer](componenttest.Status)
	is[func(*testing.T, func(*testing.T) componenttest.Destination)](componenttest.TestPersister)
	_ = func(v componenttest.Answer) {
		is[*int](&v.Status)
		is[*http.Header](&v.Header)
		is[*string](&v.Body)
		is[*time.Duration](&v.Delay)
	}
	_ = func(v componenttest.Destination) {
		is[*func() components.Persister[components.Record]](&v.New)
	}
	_ = func(v *componenttest.Sender) {
		is[func(string, ...componenttest.Answer) *componenttest.Sender](v.On)
		is[func() []*components.Request](v.Requests)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
		is[func() []string](v.URLs)
	}
}

// Package components/extract.
func _() {
	is[func() []extract.Usage](extract.List)
	is[func(string) (extract.Field, error)](extract.Lookup)
	is[func(*components.Response) ([]components.Record, error)](extract.Tables)
	_ = func(v extract.Field) {
		is[*extract.Func](&v.Get)
	}
	_ = func(v extract.Func) {
		is[func(*components.Response) (any, error)](v)
	}
	var _ extract.Usage
}

// Package components/extract/content.
func _() {
	is[func() map[string]extract.Field](content.Fields)
}

// Package components/parser.
func _[T any]() {
	is[func(components.ResponseParser[T], map[int]components.ResponseParser[T]) parser.Parser[T]](parser.ByStatus[T])
	is[func(*parser.Options) parser.Parser[parser.Entry]](parser.Feed)
	is[func([]parser.Field, *parser.Options) parser.Parser[components.Record]](parser.Fields)
	is[func(*components.Response, string, url.Values) (*components.Request, error)](parser.Form)
	is[func(*parser.Options) parser.Parser[T]](parser.JSON[T])
	is[func(components.ResponseParser[T], *parser.LinkOptions) parser.Parser[T]](parser.Links[T])
	is[func(*parser.Options) parser.Parser[T]](parser.Struct[T])
	is[func(*parser.Options) parser.Parser[T]](parser.XML[T])
	_ = func(v parser.Entry) {
		is[*string](&v.Title)
		is[*string](&v.URL)
		is[*string](&v.ID)
		is[*string](&v.Summary)
		is[*string](&v.Content)
	}
	_ = func(v parser.Field) {
		is[*string](&v.Name)
		is[*string](&v.Selector)
		is[*string](&v.Type)
		is[*rune](&v.Decimal)
		is[*string](&v.Layout)
		is[*[]string](&v.Null)
	}
	_ = func(v parser.LinkOptions) {
		is[*string](&v.Selector)
		is[*bool](&v.NoFollow)
		is[*string](&v.Label)
	}
	_ = func(v parser.Options) {
		is[*string](&v.Each)
		is[*string](&v.Follow)
		is[*string](&v.Detail)
		is[*rune](&v.Decimal)
		is[*string](&v.Layout)
		is[*[]string](&v.Null)
		is[*map[string]extract.Field](&v.Extract)
	}
	{
		type methods interface {
			Check() error
			Parse(context.Context, *components.Response) (components.Parsed[T], error)
		}
		is[methods](parser.Parser[T](nil))
		is[parser.Parser[T]](methods(nil))
	}
}

// Package components/processor.
func _[T, U, V any]() {
	is[func(components.DataProcessor[T, U], components.DataProcessor[U, V]) components.DataProcessor[T, V]](processor.Chain[T, U, V])
	is[func(string, func(T) []string, func(T, []string) T, *processor.DownloadOptions) components.DataProcessor[T, T]](processor.Download[T])
	is[func(string, string, *processor.DownloadOptions) components.DataProcessor[components.Record, components.Record]](processor.DownloadField)
	is[func(func(T) bool) components.DataProcessor[T, T]](processor.Filter[T])
	is[func() components.DataProcessor[T, T]](processor.Identity[T])
	is[func(func(T) string) components.DataProcessor[T, T]](processor.Unique[T])
	is[func(...string) components.DataProcessor[components.Record, components.Record]](processor.UniqueFields)
	_ = func(v processor.DownloadOptions) {
		is[*int64](&v.MaxSize)
	}
}

// Package components/seeds.
func _() {
	is[func(...components.Seeds) components.Seeds](seeds.Concat)
	is[func(string, time.Time, time.Time, *seeds.DateOptions) seeds.Var](seeds.Dates)
	is[func(string, *seeds.FileOptions) components.Seeds](seeds.File)
	is[func(...string) components.Seeds](seeds.Glob)
	is[func(string, ...string) seeds.Var](seeds.List)
	is[func(string, map[string]string) seeds.Var](seeds.Pairs)
	is[func(string, int, int, *seeds.RangeOptions) seeds.Var](seeds.Range)
	is[func(string, io.Reader, *seeds.FileOptions) components.Seeds](seeds.Reader)
	is[func(...*components.Request) components.Seeds](seeds.Requests)
	is[func(components.Seeds, *seeds.SitemapOptions) components.Seeds](seeds.Sitemaps)
	is[func(string, ...seeds.Var) components.Seeds](seeds.Template)
	is[func(...string) components.Seeds](seeds.URLs)
	_ = func(v seeds.DateOptions) {
		is[*string](&v.Layout)
	}
	_ = func(v seeds.FileOptions) {
		is[*string](&v.Column)
		is[*[]string](&v.Keep)
	}
	var _ seeds.RangeOptions
	_ = func(v seeds.SitemapOptions) {
		is[**regexp.Regexp](&v.Match)
		is[*time.Time](&v.Since)
		is[*int64](&v.MaxSize)
	}
	var _ seeds.Var
}

// Package components/selector.
func _() {
	is[func(string) (*selector.Selector, error)](selector.Compile)
	is[func(string) (selector.Node, error)](selector.Fragment)
	is[func(string) (selector.Node, error)](selector.JSON)
	is[func(...selector.Query) func(*components.Response) (selector.Node, error)](selector.MarkupFor)
	is[selector.Language](selector.Path)
	is[func(string) (selector.Node, error)](selector.XML)
	_ = func(v selector.Language) {
		is[string](string(v))
	}
	_ = func(v selector.Node) {
		is[func(string) (string, bool)](v.Attr)
		is[func() json.RawMessage](v.JSON)
		is[func() string](v.Text)
	}
	_ = func(v selector.Query) {
		is[**selector.Selector](&v.Selector)
		is[*bool](&v.All)
	}
	_ = func(v selector.Selector) {
		is[func(selector.Node) ([]selector.Node, error)](v.All)
		is[func(*components.Response) ([]selector.Node, error)](v.Find)
		is[func(selector.Node) (selector.Node, bool, error)](v.First)
	}
}

// Package components/sender.
func _() {
	is[func(components.HTTPSender, string, *sender.CacheOptions) *sender.CacheSender](sender.Cache)
	is[func(string, string, url.Values) sender.Login](sender.FormLogin)
	is[func(*sender.Options) *sender.Client](sender.HTTP)
	is[func(components.HTTPSender, sender.Login, *sender.SessionOptions) *sender.SessionSender](sender.Session)
	_ = func(v sender.CacheOptions) {
		is[*bool](&v.Offline)
	}
	_ = func(v sender.CacheSender) {
		is[func() error](v.Check)
		is[func() bool](v.Offline)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
		is[func() components.HTTPSender](v.Unwrap)
	}
	_ = func(v *sender.Client) {
		is[func() error](v.Check)
		is[func() error](v.Close)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
	}
	_ = func(v sender.Login) {
		is[func(context.Context, components.HTTPSender) (http.Header, error)](v)
	}
	_ = func(v sender.Options) {
		is[*time.Duration](&v.Timeout)
		is[*int64](&v.MaxBody)
		is[*int64](&v.MaxHeader)
		is[*int](&v.MaxIdleConns)
		is[*string](&v.UserAgent)
		is[*http.Header](&v.Header)
		is[*bool](&v.NoCookies)
		is[*string](&v.Charset)
		is[*[]string](&v.Proxies)
		is[*bool](&v.AllowPrivate)
		is[**tls.Config](&v.TLS)
		is[*func(context.Context, string) ([]netip.Addr, error)](&v.Resolve)
		is[*func(context.Context, string, string) (net.Conn, error)](&v.Dial)
		is[*http.RoundTripper](&v.Transport)
	}
	_ = func(v sender.SessionOptions) {
		is[*func(*components.Response) bool](&v.Expired)
		is[*func(*components.Request) bool](&v.Logout)
	}
	_ = func(v *sender.SessionSender) {
		is[func() error](v.Check)
		is[func() error](v.Close)
		is[func(context.Context) error](v.Open)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
		is[func() components.HTTPSender](v.Unwrap)
	}
}

// Package components/store/ledger.
func _() {
	_ = func(v ledger.Item) {
		is[*components.Record](&v.Record)
		is[*string](&v.URL)
	}
	_ = func(v ledger.Run) {
		is[*string](&v.ID)
		is[*int64](&v.Seeds)
		is[*int64](&v.Done)
		is[*int64](&v.Items)
		is[*[]ledger.FieldFill](&v.Fields)
	}
	_ = func(v ledger.FieldFill) {
		is[*string](&v.Route)
		is[*string](&v.Name)
		is[*int64](&v.Items)
	}
}

// Package components/store/sqlite.
func _() {
	is[error](sqlitestore.ErrOtherJob)
	is[func(string) *sqlitestore.Store](sqlitestore.New)
	is[func(string) (*sqlitestore.Ledger, error)](sqlitestore.OpenLedger)
	_ = func(v sqlitestore.Ledger) {
		is[func(context.Context) iter.Seq2[ledger.BrokenLink, error]](v.BrokenLinks)
		is[func() error](v.Close)
		is[func(context.Context) iter.Seq2[ledger.Failure, error]](v.Failures)
		is[func(context.Context) iter.Seq2[ledger.Item, error]](v.Items)
		is[func(context.Context) iter.Seq2[sqlitestore.Site, error]](v.Sites)
		is[func() sqlitestore.Summary](v.Summary)
		is[func(context.Context, int) ([]sqlitestore.Period, error)](v.Throughput)
		is[func(context.Context, string) ([]sqlitestore.Step, error)](v.Trace)
	}
	_ = func(v sqlitestore.Period) {
		is[*time.Time](&v.Start)
		is[*int64](&v.Items)
	}
	_ = func(v sqlitestore.Site) {
		is[*string](&v.Name)
		is[*int64](&v.Done)
		is[*int64](&v.Items)
	}
	_ = func(v sqlitestore.Step) {
		is[*string](&v.URL)
		is[*string](&v.Method)
		is[*string](&v.Label)
		is[*string](&v.Referer)
		is[*int](&v.Status)
		is[*int](&v.Items)
		is[*[]ledger.Failure](&v.Failures)
	}
	is[trawl.Store](sqlitestore.New(""))
	_ = func(v sqlitestore.Summary) {
		is[*ledger.Run](&v.Run)
		is[**ledger.Run](&v.Last)
	}
}

// Package factory.
func _[T, U any]() {
	is[func(string) factory.Match](factory.Host)
	is[func(string) factory.Match](factory.Label)
	is[func(components.HTTPSender, components.ResponseParser[T], components.DataProcessor[T, U], components.Persister[U]) *factory.Factory[U]](factory.New[T, U])
	is[func(string) factory.Match](factory.Path)
	is[func(factory.Match, components.HTTPSender, components.ResponseParser[T], components.DataProcessor[T, U]) factory.Rule[U]](factory.Route[T, U])
	_ = func(v factory.Factory[U]) {
		is[func(...factory.Rule[U])](v.Add)
		is[func(*trawl.Options) (*trawl.ExecutorCrawler[U], error)](v.Executor)
		is[func(*trawl.Options) (*trawl.PoolCrawler[U], error)](v.Pool)
		is[func(*trawl.Options) (*trawl.SimpleCrawler[U], error)](v.Simple)
	}
	_ = func(v factory.Match) {
		is[func(string) factory.Match](v.Label)
		is[func(string) factory.Match](v.Path)
	}
	var _ factory.Rule[U]
}

// Package factory/job.
func _() {
	is[func(string, ...string) (*job.Job, error)](job.Load)
	_ = func(v job.Download) {
		is[*string](&v.Field)
	}
	_ = func(v job.Field) {
		is[*string](&v.Name)
		is[*string](&v.Selector)
		is[*string](&v.Type)
		is[*job.Mark](&v.Decimal)
		is[*string](&v.Layout)
		is[*[]string](&v.Null)
	}
	_ = func(v job.Header) {
		is[*string](&v.Name)
	}
	_ = func(v job.Job) {
		is[*[]string](&v.URLs)
		is[*string](&v.Column)
		is[*[]string](&v.Keep)
		is[*bool](&v.Sitemap)
		is[*[]job.Field](&v.Fields)
		is[*job.Selector](&v.Each)
		is[*job.Selector](&v.Follow)
		is[*job.Selector](&v.Detail)
		is[*job.Mark](&v.Decimal)
		is[*[]string](&v.Null)
		is[*map[string]job.Selector](&v.Links)
		is[*[]job.Path](&v.Output)
		is[*job.Names](&v.Key)
		is[*[]job.Download](&v.Download)
		is[*string](&v.Table)
		is[*int](&v.Batch)
		is[*bool](&v.Crawl)
		is[*string](&v.Scope)
		is[*[]string](&v.Allow)
		is[*[]string](&v.Deny)
		is[*bool](&v.NoFollow)
		is[*int](&v.MaxPagesPerSite)
		is[*int](&v.Concurrency)
		is[*int](&v.PerHost)
		is[**job.Duration](&v.Delay)
		is[**job.Duration](&v.Timeout)
		is[**job.Size](&v.MaxBody)
		is[*string](&v.UserAgent)
		is[*[]string](&v.Proxies)
		is[*string](&v.Charset)
		is[*bool](&v.AllowPrivate)
		is[*job.Path](&v.Cache)
		is[*bool](&v.Offline)
		is[**job.Login](&v.Login)
		is[*job.RenderMode](&v.Render)
		is[*job.Selector](&v.WaitFor)
		is[*job.Selector](&v.Click)
		is[*bool](&v.Scroll)
		is[*int](&v.MaxRepeats)
		is[*int](&v.Tabs)
		is[*job.Path](&v.Store)
		is[*string](&v.Name)
		is[func(context.Context, *components.Response) ([]components.Record, error)](v.Items)
		is[func(io.Writer) components.Persister[components.Record]](v.Persister)
		is[func(*job.Options) (*job.Runner, error)](v.Prepare)
		is[func(context.Context, string, int, *job.Options) (*trawl.Report, error)](v.Record)
		is[func(context.Context, string, *job.Options) (*trawl.Report, error)](v.Replay)
	}
	_ = func(v job.Login) {
		is[*string](&v.URL)
		is[*job.Selector](&v.Form)
		is[*map[string]string](&v.Values)
	}
	_ = func(v job.Mark) {
		is[rune](rune(v))
	}
	_ = func(v job.Names) {
		is[[]string]([]string(v))
	}
	_ = func(v job.Options) {
		is[*io.Writer](&v.Stdout)
		is[**slog.Logger](&v.Logger)
		is[*func(trawl.Event)](&v.Observer)
	}
	_ = func(v job.Path) {
		is[string](string(v))
	}
	_ = func(v job.RenderMode) {
		is[string](string(v))
	}
	_ = func(v job.Runner) {
		is[func(context.Context) (*trawl.Report, error)](v.Run)
	}
	_ = func(v job.Selector) {
		is[string](string(v))
	}
	_ = func(v job.Size) {
		is[int64](int64(v))
	}
	_ = func(v job.Duration) {
		is[int64](int64(v))
	}
}

// Package persistence.
func _[U any]() {
	is[func(*persistence.CSVOptions) persistence.Format](persistence.AsCSV)
	is[func(string) persistence.Format](persistence.AsText)
	is[func(string) *persistence.Output[U]](persistence.CSV[U])
	is[func(...components.Persister[U]) components.Persister[U]](persistence.FanOut[U])
	is[func(string, persistence.Format) *persistence.Output[U]](persistence.File[U])
	is[func(string, persistence.Format, *persistence.FilesOptions) *persistence.Output[U]](persistence.Files[U])
	is[func(string) *persistence.Output[U]](persistence.JSON[U])
	is[func(string) *persistence.Output[U]](persistence.JSONLines[U])
	is[func(string) *persistence.Output[U]](persistence.TSV[U])
	is[func(io.Writer, persistence.Format) *persistence.Output[U]](persistence.Writer[U])
	is[func(string) *persistence.Output[U]](persistence.XML[U])
	_ = func(v persistence.CSVOptions) {
		is[*rune](&v.Separator)
		is[*bool](&v.NoHeader)
		is[*string](&v.Null)
		is[*bool](&v.BOM)
		is[*bool](&v.Raw)
		is[*[]string](&v.Columns)
	}
	_ = func(v persistence.FilesOptions) {
		is[*int](&v.Batch)
	}
	var _ persistence.Format
	_ = func(v *persistence.Memory[U]) {
		is[func() []U](v.Items)
		is[func(context.Context) error](v.Open)
		is[func(context.Context, []U) error](v.Persist)
	}
	_ = func(v persistence.Output[U]) {
		is[func() error](v.Check)
		is[func() error](v.Close)
		is[func(context.Context) error](v.Commit)
		is[func(context.Context) error](v.Open)
		is[func(context.Context, []U) error](v.Persist)
	}
}

// Package persistence/output.
func _[U any]() {
	is[func(string, *output.Options) components.Persister[U]](output.New[U])
	_ = func(v output.Options) {
		is[*io.Writer](&v.Stdout)
		is[*string](&v.Table)
		is[*[]string](&v.Key)
		is[*int](&v.Batch)
		is[*persistence.CSVOptions](&v.CSV)
	}
}

// Package persistence/parquet.
func _[U any]() {
	is[func() persistence.Format](parquet.AsParquet)
	is[func(string) *persistence.Output[U]](parquet.File[U])
}

// Package persistence/postgres.
func _[U any]() {
	is[func(string, *postgres.Options) *sqldb.Persister[U]](postgres.New[U])
	_ = func(v postgres.Options) {
		is[*string](&v.Table)
		is[*[]string](&v.Key)
	}
}

// Package persistence/sqldb.
func _[U any]() {
	is[func(sqldb.Database, *sqldb.Options) *sqldb.Persister[U]](sqldb.New[U])
	_ = func(v sqldb.Database) {
		is[*string](&v.Name)
		is[*func(context.Context) (*sql.DB, error)](&v.Open)
		is[*func() error](&v.Check)
		is[*func(string) string](&v.Column)
		is[*bool](&v.UpdateFrom)
	}
	_ = func(v sqldb.Options) {
		is[*string](&v.Table)
		is[*[]string](&v.Key)
	}
	_ = func(v sqldb.Persister[U]) {
		is[func() error](v.Check)
		is[func() error](v.Close)
		is[func(context.Context) error](v.Open)
		is[func(context.Context, []U) error](v.Persist)
		is[func(context.Context, string) (int64, error)](v.Resume)
	}
}

// Package persistence/sqlite.
func _[U any]() {
	is[func(string, *sqlite.Options) *sqldb.Persister[U]](sqlite.New[U])
	_ = func(v sqlite.Options) {
		is[*string](&v.Table)
		is[*[]string](&v.Key)
	}
}

// Package persistence/xlsx.
func _[U any]() {
	is[func() persistence.Format](xlsx.AsXLSX)
	is[func(string) *persistence.Output[U]](xlsx.File[U])
}

// Package retry.
func _() {
	is[func(int, time.Duration) retry.Policy](retry.Constant)
	is[func(int, time.Duration, time.Duration) retry.Policy](retry.Exponential)
	is[func() retry.Policy](retry.None)
	is[func(components.HTTPSender, retry.Policy) *retry.Sender](retry.Wrap)
	_ = func(v retry.Policy) {
		is[*time.Duration](&v.MaxRetryAfter)
	}
	_ = func(v retry.Sender) {
		is[func() error](v.Check)
		is[func(context.Context, *components.Request) (*components.Response, error)](v.Send)
		is[func() components.HTTPSender](v.Unwrap)
	}
}
