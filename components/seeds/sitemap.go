package seeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/disk"
	"github.com/trawl/trawl/internal/markup/xmltree"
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
			r := &sitemapReader{opts: o, out: out, seed: seed, home: u, seen: map[string]bool{}}
			return r.start(ctx, bare)
		})
	})
}

// A sitemapReader reads the sitemaps of one site. Its methods return only errors that
// end the seeds; the rest go to out.
type sitemapReader struct {
	opts SitemapOptions
	out  output
	seed *components.Request
	home weburl.URL // the seed's URL
	seen map[string]bool

	homeIsMap   bool // the seed is a sitemap, not a site
	homeChecked bool // the crawler knows whether the site has moved
}

// request returns a request that descends from the seed. The crawler sends the
// headers, and a password in Seed, to the seed's host only.
func (r *sitemapReader) request(u weburl.URL) *components.Request {
	return &components.Request{URL: u.String(), Seed: cmp.Or(r.seed.Seed, r.home.String()), Header: r.seed.Header, Vars: r.seed.Vars}
}

func (r *sitemapReader) fail(u weburl.URL, err error) error {
	return r.out(nil, &components.SeedError{Where: u.WithoutUserinfo().String(), Err: err})
}

// start reads the seed as a sitemap if it may be one, and otherwise as a site.
func (r *sitemapReader) start(ctx context.Context, bare bool) error {
	first := r.site
	if r.home.RequestURI() != "/" && r.home.Path() != "/robots.txt" {
		first = func(ctx context.Context) (crawl.Fetched, error) { return r.read(ctx, r.home, 0) }
		r.homeIsMap = true
	}
	got, err := first(ctx)
	if err == nil && bare && isUnreachable(got) {
		r.home, _ = weburl.Parse("http" + strings.TrimPrefix(r.home.String(), "https"))
		clear(r.seen)
		got, err = first(ctx)
	}
	if errors.Is(got.Failure, errNotSitemap) && !slices.Contains([]string{".xml", ".gz", ".txt"}, path.Ext(r.home.Path())) {
		r.homeIsMap = false // it was one of the site's pages
		got, err = r.site(ctx)
	}
	if err != nil || got.Failure == nil {
		return err
	}
	return r.fail(r.home, got.Failure)
}

// site finds the site's sitemaps and reads them.
func (r *sitemapReader) site(ctx context.Context) (crawl.Fetched, error) {
	asked, _ := r.home.Resolve("/robots.txt")
	resp, err := crawl.Fetch(ctx, r.request(asked))
	if err != nil {
		if _, refused := errors.AsType[*crawl.Refusal](err); !refused {
			return crawl.Fetched{Failure: err}, context.Cause(ctx)
		}
		resp = &components.Response{} // a robots.txt that only redirects is none
	}
	base := r.finalURL(resp, asked)
	if resp.StatusCode/100 == 2 {
		if named := robots.Parse(resp.Body, "").Sitemaps; len(named) > 0 {
			for _, ref := range named {
				if err := r.child(ctx, base, ref, 0); err != nil {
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
		if got, err = r.read(ctx, usual, 0); err != nil || got.Failure == nil {
			return got, err
		}
		if !errors.Is(got.Failure, errNotSitemap) && (got.Response == nil || got.Response.StatusCode != http.StatusNotFound) {
			return crawl.Fetched{}, r.fail(usual, got.Failure)
		}
	}
	got.Failure = errors.New("no sitemap: robots.txt names none, and /sitemap.xml is not one; give the sitemap's own URL, or crawl by links")
	return got, nil
}

// child reads a sitemap that robots.txt or an index names.
func (r *sitemapReader) child(ctx context.Context, base weburl.URL, ref string, depth int) error {
	u, err := base.Resolve(ref)
	switch {
	case err != nil:
		return r.out(nil, &components.SeedError{Where: quote(ref), Err: fmt.Errorf("named as a sitemap by %s: %w", base.WithoutUserinfo(), err)})
	case depth > maxIndexDepth:
		return r.fail(u, fmt.Errorf("sitemap indexes are nested deeper than the limit of %d", maxIndexDepth))
	}
	got, err := r.read(ctx, u, depth)
	if err != nil || got.Failure == nil {
		return err
	}
	return r.fail(u, got.Failure)
}

// read fetches a sitemap that it has not seen, and passes on what that lists.
// The body waits in a file, since the crawl may take hours to want all of it.
func (r *sitemapReader) read(ctx context.Context, u weburl.URL, depth int) (crawl.Fetched, error) {
	if !r.markSeen(u) {
		return crawl.Fetched{}, nil
	}
	file, err := disk.NewTemp("sitemap")
	if err != nil {
		return crawl.Fetched{}, err
	}
	defer file.Remove()

	got, err := crawl.FetchToFile(ctx, r.request(u), file.File, r.opts.MaxSize)
	if err != nil || got.Failure != nil {
		return got, err
	}
	base := r.finalURL(got.Response, u)
	if base.Canonical(nil) != u.Canonical(nil) && !r.markSeen(base) {
		return got, nil
	}
	entries, bad := 0, 0
	got.Failure = readSitemap(file.File, r.opts.MaxSize, func(e entry) bool {
		entries++
		e.loc = xmltree.Rebase(base.String(), e.bases, e.loc)
		switch page, invalid := base.Resolve(e.loc); {
		case e.index && len(r.seen) >= maxSitemaps:
			err = r.fail(base, fmt.Errorf("the site has more than the limit of %d sitemaps", maxSitemaps))
			return false
		case e.loc == "" || invalid != nil:
			bad++
		case e.index:
			err = r.child(ctx, base, e.loc, depth+1)
		default:
			err = r.page(ctx, page, e.modified)
		}
		return err == nil
	})
	if where := base.WithoutUserinfo(); bad > 0 {
		crawl.Warn(ctx, fmt.Sprintf("sitemap %s: %d of its %d entries have no usable URL", where, bad, entries))
	} else if entries == 0 && got.Failure == nil {
		crawl.Warn(ctx, fmt.Sprintf("sitemap %s is empty", where))
		err = r.fail(u, crawl.Skip(crawl.SkipEmptySource))
	}
	return got, err
}

func (r *sitemapReader) page(ctx context.Context, u weburl.URL, modified string) error {
	if r.opts.Match != nil && !r.opts.Match.MatchString(u.String()) || !r.opts.Since.IsZero() && before(modified, r.opts.Since) {
		return nil
	}
	req := r.request(u)
	switch folder, _ := path.Split(r.home.Path()); {
	case !weburl.SameHost(r.home, u):
		r.checkHomeRedirect(ctx)
	case r.homeIsMap && r.seed.Seed == "" && !strings.HasPrefix(u.Path(), folder):
		// The folder is only where sitemaps are kept, so it must not limit the scope.
		req.Seed = r.root().String()
	}
	req.Label, req.Priority, req.Expect = r.seed.Label, r.seed.Priority, components.PageContent
	return r.out(req, nil)
}

func (r *sitemapReader) root() weburl.URL {
	u, _ := r.home.Resolve("/")
	return u
}

// checkHomeRedirect asks once for the home page. If that leads to another host, the crawler
// takes note, and the pages there are in scope.
func (r *sitemapReader) checkHomeRedirect(ctx context.Context) {
	if !r.homeChecked {
		r.homeChecked = true
		_, _ = crawl.Fetch(ctx, r.request(r.root())) // without an answer, the scope stands
	}
}

// markSeen records a sitemap, and reports whether it is new.
func (r *sitemapReader) markSeen(u weburl.URL) bool {
	key := u.Canonical(nil)
	first := !r.seen[key]
	r.seen[key] = true
	return first
}

// finalURL returns where a request's redirects ended.
func (r *sitemapReader) finalURL(resp *components.Response, asked weburl.URL) weburl.URL {
	if u, err := weburl.Parse(resp.URL); err == nil {
		r.homeChecked = r.homeChecked || weburl.SameHost(r.home, asked) && !weburl.SameHost(r.home, u)
		return u
	}
	return asked.WithoutUserinfo()
}

// isUnreachable reports whether a failure is one that trying http might fix.
func isUnreachable(got crawl.Fetched) bool {
	if got.Failure == nil || got.Response != nil {
		return false
	}
	kind := fault.Of(got.Failure)
	return kind.Transient() || kind == fault.TLS || kind == fault.Other
}
