package auto

import (
	"cmp"
	"context"
	"encoding/json"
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
	decisions []decision
	readers   []*listReader // for each decision
	byPattern map[string]*listReader
	listless  string // the first page that had no list
}

// A decision is kept with the run, so that a resumed run has the same columns.
type decision struct {
	Layout Layout
	URL    string // of the page that it was made on
}

const decisionsKey = "lists v1 "

const (
	maxKinds    = 32   // of list on one host
	maxPatterns = 1000 // of address that are remembered for one host
)

func (p *listParser) Check() error { return p.anyList.Check() }

// FetchTimes names the fields that differ each time a page is fetched.
func (p *listParser) FetchTimes() []string { return p.anyList.(components.FetchTimer).FetchTimes() }

// Accepts lets a parser that counts pages see the answer to one past the last.
func (p *listParser) Accepts(status int) bool {
	return p.anyList.(components.StatusAccepter).Accepts(status)
}

func (p *listParser) Parse(ctx context.Context, resp *components.Response) (parsed, error) {
	if p.Check() != nil || p.Accepts(resp.StatusCode) || p.opts.Detail != "" && resp.Request != nil && resp.Request.Detail {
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
	h := p.host(ctx, name)
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.byPattern[pattern]
	if r == nil && (p.opts.Follow != "" || p.opts.Page != "") && resp.Request != nil && resp.Request.Referer != "" {
		_, before := addressPattern(resp.Request.Referer)
		r = h.byPattern[before] // paging leads to pages of the same kind, even empty ones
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
		decided := decision{layout, weburl.Redact(resp.URL)}
		r = p.newReader(decided)
		if len(h.readers) < maxKinds {
			h.readers, h.decisions = append(h.readers, r), append(h.decisions, decided)
			data, _ := json.Marshal(h.decisions) // only strings, numbers and their containers
			crawl.Remember(ctx, decisionsKey+name, string(data))
		}
	}
	if len(h.byPattern) == maxPatterns {
		clear(h.byPattern)
	}
	h.byPattern[pattern] = r
	return r, nil
}

func (p *listParser) host(ctx context.Context, name string) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if h := p.hosts[name]; h != nil {
		return h
	}
	h := &host{byPattern: map[string]*listReader{}}
	if kept, thisRun := crawl.Recall(ctx, decisionsKey+name); thisRun && json.Unmarshal([]byte(kept), &h.decisions) == nil {
		for _, d := range h.decisions {
			_, pattern := addressPattern(d.URL)
			h.byPattern[pattern] = p.newReader(d)
			h.readers = append(h.readers, h.byPattern[pattern])
		}
	}
	p.hosts[name] = h
	return h
}

// Open forgets what an earlier run of the same crawler decided.
func (p *listParser) Open(context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.hosts)
	return nil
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

func (p *listParser) newReader(d decision) *listReader {
	layout := d.Layout
	r := &listReader{layout: layout}
	if len(p.fields) > 0 {
		r.layout.Fields = p.fields
		layout.Fields = nil
	} else {
		for _, looser := range []Layout{layout.retyped("int"), layout.retyped("float"), layout.untyped()} {
			r.looser = append(r.looser, looser.parser(p.opts))
		}
	}
	r.typed = r.layout.parser(p.opts)
	r.announcement = fmt.Sprintf("for pages like %s, chose %s", d.URL, layout)
	return r
}

func isMarkupSelector(text string) bool {
	kind, _, _ := strings.Cut(text, ":")
	return text != "" && !slices.Contains([]string{"path", "extract", "column"}, kind)
}
