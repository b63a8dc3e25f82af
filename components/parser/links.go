package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/markup/xmltree"
	"github.com/trawl/trawl/internal/record/row"
)

// LinkOptions say which of a page's links to follow.
type LinkOptions struct {
	// Selector picks the links, which may then lead to data as well as to pages.
	// Without it, every link to a page is followed. It may take the forms of
	// [Options.Follow], and like it, it is not applied to detail pages. A url:
	// template makes a link of each item instead, wherever that is completed.
	Selector string
	// NoFollow leaves alone the links that the page marks nofollow.
	NoFollow bool
	// Label is given to the requests. When empty they keep the page's own.
	Label string
	// Page counts pages as [Options.Page] does, until Selector picks nothing or
	// the same links again.
	Page string
}

// Links returns a parser that yields what inner does, and follows the page's
// links too, even if inner fails. The crawler decides which are in scope.
func Links[T any](inner components.ResponseParser[T], opts *LinkOptions) Parser[T] {
	opts = cmp.Or(opts, &LinkOptions{})
	p := &linkParser[T]{inner: inner, opts: *opts, model: newModel(&Options{Page: opts.Page})}
	if p.opts.Selector != "" {
		p.model.follow = p.model.linkSource("follow", p.opts.Selector)
		if p.opts.Label != "" { // so that the report tells these links from the pagination
			p.model.follow.label = "links " + p.opts.Label + strings.TrimPrefix(p.model.follow.label, "follow")
		}
		p.model.limitParsing()
	}
	if p.opts.Page != "" && (p.model.follow == nil || p.model.follow.selector == nil) {
		p.model.addError("page", errors.New("it needs a selector of links, to tell when a page is empty"))
	}
	if p.model.follow.isTemplate() {
		p.row = row.Of[T]()
		if names := namesOf(FieldsOf(inner)); len(names) > 0 {
			p.model.addError("links", p.model.follow.template.check(names))
		}
	}
	if components.IsNil(inner) {
		p.model.addError("parser.Links", errors.New("the inner parser is nil"))
	}
	return p
}

type linkParser[T any] struct {
	inner components.ResponseParser[T]
	opts  LinkOptions
	model *model
	row   func(T) components.Record // for a template
}

func (p *linkParser[T]) Fields() components.Record { return FieldsOf(p.inner) }

func (p *linkParser[T]) Unwrap() components.ResponseParser[T] { return p.inner }

func (p *linkParser[T]) Check() error { return errors.Join(p.model.errs...) }

func (p *linkParser[T]) Parse(ctx context.Context, resp *components.Response) (components.Parsed[T], error) {
	if p.model.errs != nil {
		return components.Parsed[T]{}, p.Check()
	}
	// The inner parser goes first: if it builds a tree, the links are read from that.
	parsed, err := p.inner.Parse(ctx, resp)
	if _, detail := partialItemOf(resp); errors.Is(err, components.ErrRetry) || detail && p.opts.Selector != "" && p.row == nil {
		return parsed, err
	}
	pg := &page{model: p.model, resp: resp}
	defer pg.report(ctx)
	if p.row != nil {
		for _, item := range parsed.Items {
			pg.items = append(pg.items, p.row(item))
		}
	}
	switch found := p.pages(pg); {
	case found.repeats:
		return components.Parsed[T]{}, nil
	case len(parsed.Follow) == 0:
		parsed.Follow = found.requests
	default:
		parsed.Follow = slices.Concat(parsed.Follow, found.requests)
	}
	if _, keepsPage := errors.AsType[components.ItemErrors](err); pg.err != nil && (err == nil || keepsPage) {
		err = pg.err
	}
	return parsed, err
}

func (p *linkParser[T]) pages(pg *page) pages {
	if pg.model.follow == nil {
		return pages{requests: p.everyLink(pg)}
	}
	found := pg.follow(p.opts, func() string { return "" })
	if pg.model.counter != nil && pg.err == nil {
		next := pg.nextCountedPage(contentOf(pg.followMatches()))
		found = pages{requests: append(found.requests, next.requests...), repeats: next.repeats}
	}
	return found
}

func (p *linkParser[T]) everyLink(pg *page) []*components.Request {
	links, err := pg.resp.Links()
	pg.fail(err)
	label := cmp.Or(p.opts.Label, pg.request().Label)
	backing := make([]components.Request, len(links)) // one allocation for them all
	requests := make([]*components.Request, 0, len(links))
	for i, link := range links {
		if !link.NoFollow || !p.opts.NoFollow {
			req := &backing[i]
			req.URL, req.Label, req.Expect = link.URL, label, components.PageContent
			requests = append(requests, req)
		}
	}
	return requests
}

// noFollowLinks returns the addresses that the page links to only with nofollow.
func (pg *page) noFollowLinks() map[string]bool {
	links, err := pg.resp.Links()
	pg.fail(err)
	noFollow := map[string]bool{}
	for _, link := range links {
		noFollow[link.URL] = link.NoFollow
	}
	return noFollow
}

// requestsFor makes a request for each link, all in one allocation.
func requestsFor(links []string) []*components.Request {
	backing, requests := make([]components.Request, len(links)), make([]*components.Request, len(links))
	for i, link := range links {
		backing[i].URL = link
		requests[i] = &backing[i]
	}
	return requests
}

// link returns the web page that a match leads to, or "" if it leads to none.
func (pg *page) link(m match) (string, error) {
	href, element := strings.TrimSpace(m.text(typeURL)), m.node.Element()
	switch {
	case isButton(element) && href == strings.TrimSpace(readable.Attr(element, "value")) && len(pg.allForms()) > 0:
		return "", nil // its value is its label, or what it sends
	case m.node.IsNumber():
		return "", fmt.Errorf("%s is a number, not a link", href)
	case href == "", href[0] == '#', href == "false" && m.node.JSON() != nil:
		return "", nil
	}
	if scheme, _, ok := strings.Cut(strings.ToLower(href), ":"); ok && scheme != "http" && scheme != "https" && !strings.ContainsAny(scheme, "/?#") {
		return "", nil
	}
	return pg.resp.Follow(xmltree.Rebase(pg.resp.URL, m.node.Bases(), href)).URL, nil // the crawler reports one that is no URL
}
