package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/web/weburl"
)

type parsed = components.Parsed[components.Record]

// Parser returns a parser that yields the records of each page's main list, as
// [FindList] finds it; [parser.Options.Each] is ignored. Given fields, it reads
// those in each record instead of the columns that it finds.
//
// It decides once for each kind of page on a host, and reads all others of that
// kind with the same selectors. The crawl's warnings say which it chose, and
// name a page that has no list.
func Parser(fields []parser.Field, opts *parser.Options) parser.Parser[components.Record] {
	p := &listParser{fields: fields, opts: *cmp.Or(opts, &parser.Options{}), hosts: map[string]*host{}}
	standIn := Layout{Each: "*", Fields: fields}
	if strings.HasPrefix(p.opts.Detail, "path:") || every(fields, func(f parser.Field) bool { return !isMarkupSelector(f.Selector) }) {
		standIn.Each = "path:@this"
	}
	p.anyList = standIn.parser(p.opts)
	p.noList = components.ParseFunc(func(context.Context, *components.Response) (parsed, error) { return parsed{}, nil })
	if p.opts.Follow != "" {
		p.noList = parser.Links(p.noList, &parser.LinkOptions{Selector: p.opts.Follow})
	}
	return p
}

type listParser struct {
	fields  []parser.Field
	opts    parser.Options
	anyList parser.Parser[components.Record]             // checks the options, and reads detail pages
	noList  components.ResponseParser[components.Record] // only follows links

	mu    sync.Mutex
	hosts map[string]*host
}

// A host holds what has been decided about one site's pages.
type host struct {
	mu        sync.Mutex // held while deciding, so that pages that come together agree
	readers   []*listReader
	byPattern map[string]*listReader
	listless  string // the first page that had no list
}

const (
	maxKinds    = 32   // of list on one host
	maxPatterns = 1000 // of address that are remembered for one host
)

func (p *listParser) Check() error { return p.anyList.Check() }

// FetchTimes names the fields that a list of changes leaves out of its comparison.
func (p *listParser) FetchTimes() []string { return p.anyList.(components.FetchTimer).FetchTimes() }

func (p *listParser) Parse(ctx context.Context, resp *components.Response) (parsed, error) {
	if p.Check() != nil || p.opts.Detail != "" && resp.Request != nil && len(resp.Request.Payload) > 0 {
		return p.anyList.Parse(ctx, resp)
	}
	r, err := p.readerFor(ctx, resp)
	crawl.Matched(ctx, "each (auto)", r != nil)
	switch {
	case err != nil:
		return parsed{}, err
	case r == nil:
		return p.noList.Parse(ctx, resp)
	}
	crawl.Warn(ctx, r.announcement)
	return r.parse(ctx, resp)
}

// readerFor returns the reader for a page's kind, or nil if it has no list.
func (p *listParser) readerFor(ctx context.Context, resp *components.Response) (*listReader, error) {
	name, pattern := addressPattern(resp.URL)
	h := p.host(name)
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.byPattern[pattern]
	if r == nil && p.opts.Follow != "" && resp.Request != nil && resp.Request.Referer != "" {
		_, before := addressPattern(resp.Request.Referer)
		r = h.byPattern[before] // Follow leads to pages of the same kind, even empty ones
	}
	if r == nil {
		if i := slices.IndexFunc(h.readers, func(known *listReader) bool { return known.fits(resp) }); i >= 0 {
			r = h.readers[i]
		}
	}
	if r == nil {
		layout, err := FindList(resp)
		if errors.Is(err, ErrNoList) {
			h.listless = cmp.Or(h.listless, weburl.Redact(resp.URL))
			crawl.Warn(ctx, "found no list on "+h.listless)
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		r = p.newReader(layout, weburl.Redact(resp.URL))
		if len(h.readers) < maxKinds {
			h.readers = append(h.readers, r)
		}
	}
	if len(h.byPattern) == maxPatterns {
		clear(h.byPattern)
	}
	h.byPattern[pattern] = r
	return r, nil
}

func (p *listParser) host(name string) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts[name] == nil {
		p.hosts[name] = &host{byPattern: map[string]*listReader{}}
	}
	return p.hosts[name]
}

// addressPattern returns a URL's host, and the rest of it without the digits that number pages.
func addressPattern(url string) (host, pattern string) {
	u, err := weburl.Parse(url)
	if err != nil {
		return "", ""
	}
	return u.HostPort(), strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, u.String())
}

func (p *listParser) newReader(layout Layout, url string) *listReader {
	r := &listReader{layout: layout}
	if len(p.fields) > 0 {
		r.layout.Fields = p.fields
		layout.Fields = nil
	} else {
		r.untyped = layout.untyped().parser(p.opts)
	}
	r.typed = r.layout.parser(p.opts)
	r.announcement = fmt.Sprintf("for pages like %s, chose %s", url, layout)
	return r
}

func isMarkupSelector(text string) bool {
	kind, _, _ := strings.Cut(text, ":")
	return text != "" && !slices.Contains([]string{"path", "extract", "column"}, kind)
}
