package seeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/robots"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	defaultMaxSitemap = 100 << 20 // twice what the protocol allows
	maxIndexDepth     = 10
	maxSitemaps       = 200_000 // of one site
)

// SitemapOptions are the settings of [Sitemaps].
type SitemapOptions struct {
	Match *regexp.Regexp // if set, a page's URL must match it
	// Since leaves out the pages whose lastmod is earlier. Those that state
	// none are kept.
	Since time.Time
	// MaxSize is the most bytes in one sitemap, unpacked: 100 MiB if zero, any
	// number if negative.
	MaxSize int64
}

// Sitemaps yields the pages that the sitemaps of some sites list. Each of sites
// is the URL of a sitemap, or of a site, whose sitemaps are those that its
// robots.txt names, or else /sitemap.xml. A sitemap is XML, an index of others,
// a text list, RSS or Atom, and may be gzipped.
//
// It works only in a crawl, which fetches the sitemaps as it does pages. The
// pages descend from their site's request: they have its Vars, Label, Priority
// and headers, and must be in its scope. A site with no sitemap, or a sitemap
// that cannot be read, is a [*components.SeedError].
func Sitemaps(sites components.Seeds, opts *SitemapOptions) components.Seeds {
	o := *cmp.Or(opts, &SitemapOptions{})
	o.MaxSize = cmp.Or(o.MaxSize, defaultMaxSitemap)
	return source(func(ctx context.Context, out output) error {
		if !crawl.Running(ctx) {
			return errors.New("sitemaps are fetched by a crawler, and none is running")
		}
		return each(ctx, sites, out, func(seed *components.Request) error {
			u, bare, err := weburl.ParseTyped(seed.URL)
			if err != nil {
				return out(nil, &components.SeedError{Where: quote(seed.URL), Err: err})
			}
			w := &walk{SitemapOptions: o, out: out, seed: seed, home: u, seen: map[string]bool{}}
			return w.start(ctx, bare)
		})
	})
}

// A walk reads the sitemaps of one site. Its methods return only errors that
// end the seeds; the rest go to out.
type walk struct {
	SitemapOptions
	out  output
	seed *components.Request
	home weburl.URL // the seed's URL
	seen map[string]bool

	homeIsMap bool // the seed is a sitemap, not a site
	settled   bool // the crawler knows whether the site has moved
}

// request returns a request that descends from the seed. The crawler sends the
// headers, and a password in Seed, to the seed's host only.
func (w *walk) request(u weburl.URL) *components.Request {
	return &components.Request{URL: u.String(), Seed: cmp.Or(w.seed.Seed, w.home.String()), Header: w.seed.Header, Vars: w.seed.Vars}
}

func (w *walk) fail(u weburl.URL, err error) error {
	return w.out(nil, &components.SeedError{Where: u.WithoutUserinfo().String(), Err: err})
}

// start reads the seed as a sitemap if it may be one, and otherwise as a site.
func (w *walk) start(ctx context.Context, bare bool) error {
	first := w.site
	if w.home.RequestURI() != "/" && w.home.Path() != "/robots.txt" {
		first = func(ctx context.Context) (crawl.Fetched, error) { return w.read(ctx, w.home, 0) }
		w.homeIsMap = true
	}
	got, err := first(ctx)
	if err == nil && bare && unanswered(got) {
		w.home, _ = weburl.Parse("http" + strings.TrimPrefix(w.home.String(), "https"))
		clear(w.seen)
		got, err = first(ctx)
	}
	if errors.Is(got.Failure, errNotSitemap) && !slices.Contains([]string{".xml", ".gz", ".txt"}, path.Ext(w.home.Path())) {
		w.homeIsMap = false // it was one of the site's pages
		got, err = w.site(ctx)
	}
	if err != nil || got.Failure == nil {
		return err
	}
	return w.fail(w.home, got.Failure)
}

// site finds the site's sitemaps and reads them.
func (w *walk) site(ctx context.Context) (crawl.Fetched, error) {
	asked, _ := w.home.Resolve("/robots.txt")
	resp, err := crawl.Fetch(ctx, w.request(asked))
	if err != nil {
		if _, refused := errors.AsType[*crawl.Refusal](err); !refused {
			return crawl.Fetched{Failure: err}, context.Cause(ctx)
		}
		resp = &components.Response{} // a robots.txt that only redirects is none
	}
	base := w.answeredAt(resp, asked)
	if resp.StatusCode/100 == 2 {
		if named := robots.Parse(resp.Body, "").Sitemaps; len(named) > 0 {
			for _, ref := range named {
				if err := w.child(ctx, base, ref, 0); err != nil {
					return crawl.Fetched{}, err
				}
			}
			return crawl.Fetched{}, nil
		}
	}

	// A site that has moved may send every path to its new home page.
	got := crawl.Fetched{}
	for _, origin := range slices.Compact([]string{asked.Origin(), base.Origin()}) {
		usual, _ := weburl.Parse(origin + "/sitemap.xml")
		if got, err = w.read(ctx, usual, 0); err != nil || got.Failure == nil {
			return got, err
		}
		if !errors.Is(got.Failure, errNotSitemap) && (got.Response == nil || got.Response.StatusCode != http.StatusNotFound) {
			return crawl.Fetched{}, w.fail(usual, got.Failure)
		}
	}
	got.Failure = errors.New("no sitemap: robots.txt names none, and /sitemap.xml is not one; give the sitemap's own URL, or crawl by links")
	return got, nil
}

// child reads a sitemap that robots.txt or an index names.
func (w *walk) child(ctx context.Context, base weburl.URL, ref string, depth int) error {
	u, err := base.Resolve(ref)
	switch {
	case err != nil:
		return w.out(nil, &components.SeedError{Where: quote(ref), Err: fmt.Errorf("named as a sitemap by %s: %w", base.WithoutUserinfo(), err)})
	case depth > maxIndexDepth:
		return w.fail(u, fmt.Errorf("sitemap indexes are nested deeper than the limit of %d", maxIndexDepth))
	}
	got, err := w.read(ctx, u, depth)
	if err != nil || got.Failure == nil {
		return err
	}
	return w.fail(u, got.Failure)
}

// read fetches a sitemap that it has not seen, and passes on what that lists.
// The body waits in a file, since the crawl may take hours to want all of it.
func (w *walk) read(ctx context.Context, u weburl.URL, depth int) (crawl.Fetched, error) {
	if !w.firstSight(u) {
		return crawl.Fetched{}, nil
	}
	file, err := os.CreateTemp("", "trawl-sitemap-")
	if err != nil {
		return crawl.Fetched{}, err
	}
	if os.Remove(file.Name()) != nil { // Windows removes no open file
		defer os.Remove(file.Name())
	}
	defer file.Close()

	got, err := crawl.FetchToFile(ctx, w.request(u), file, w.MaxSize)
	if err != nil || got.Failure != nil {
		return got, err
	}
	base := w.answeredAt(got.Response, u)
	if base.Canonical(nil) != u.Canonical(nil) && !w.firstSight(base) {
		return got, nil
	}
	entries, bad := 0, 0
	got.Failure = readSitemap(file, w.MaxSize, func(e entry) bool {
		entries++
		switch page, invalid := base.Resolve(e.loc); {
		case e.index && len(w.seen) >= maxSitemaps:
			err = w.fail(base, fmt.Errorf("the site has more than the limit of %d sitemaps", maxSitemaps))
			return false
		case e.loc == "" || invalid != nil:
			bad++
		case e.index:
			err = w.child(ctx, base, e.loc, depth+1)
		default:
			err = w.page(ctx, page, e.modified)
		}
		return err == nil
	})
	if where := base.WithoutUserinfo(); bad > 0 {
		crawl.Warn(ctx, fmt.Sprintf("sitemap %s: %d of its %d entries have no usable URL", where, bad, entries))
	} else if entries == 0 && got.Failure == nil {
		crawl.Warn(ctx, fmt.Sprintf("sitemap %s is empty", where))
	}
	return got, err
}

func (w *walk) page(ctx context.Context, u weburl.URL, modified string) error {
	if w.Match != nil && !w.Match.MatchString(u.String()) || !w.Since.IsZero() && before(modified, w.Since) {
		return nil
	}
	req := w.request(u)
	switch folder, _ := path.Split(w.home.Path()); {
	case !weburl.SameHost(w.home, u):
		w.settle(ctx)
	case w.homeIsMap && w.seed.Seed == "" && !strings.HasPrefix(u.Path(), folder):
		// The folder is only where sitemaps are kept, and no measure of scope.
		req.Seed = w.root().String()
	}
	req.Label, req.Priority, req.Expect = w.seed.Label, w.seed.Priority, components.PageContent
	return w.out(req, nil)
}

func (w *walk) root() weburl.URL {
	u, _ := w.home.Resolve("/")
	return u
}

// settle asks once for the home page. If that leads to another host, the crawler
// takes note, and the pages there are in scope.
func (w *walk) settle(ctx context.Context) {
	if !w.settled {
		w.settled = true
		_, _ = crawl.Fetch(ctx, w.request(w.root())) // without an answer, the scope stands
	}
}

func (w *walk) firstSight(u weburl.URL) bool {
	key := u.Canonical(nil)
	first := !w.seen[key]
	w.seen[key] = true
	return first
}

// answeredAt returns where a request's redirects ended.
func (w *walk) answeredAt(resp *components.Response, asked weburl.URL) weburl.URL {
	if u, err := weburl.Parse(resp.URL); err == nil {
		w.settled = w.settled || weburl.SameHost(w.home, asked) && !weburl.SameHost(w.home, u)
		return u
	}
	return asked.WithoutUserinfo()
}

// unanswered reports whether a failure is one that trying http might mend.
func unanswered(got crawl.Fetched) bool {
	if got.Failure == nil || got.Response != nil {
		return false
	}
	kind := fault.Of(got.Failure)
	return kind.Transient() || kind == fault.TLS || kind == fault.Other
}
