package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
)

// LinkOptions say which of a page's links to follow.
type LinkOptions struct {
	// Selector picks the links, which may then lead to data as well as to pages.
	// Without it, every link to a page is followed. It may end in ::param(NAME),
	// as [Options.Follow] may, and like it, it is not applied to detail pages.
	Selector string
	// NoFollow leaves alone the links that the page marks nofollow.
	NoFollow bool
	// Label is given to the requests. When empty they keep the page's own.
	Label string
}

// Links returns a parser that yields what inner does, and follows the page's
// links too, even if inner fails. The crawler decides which are in scope.
func Links[T any](inner components.ResponseParser[T], opts *LinkOptions) Parser[T] {
	p := &linkParser[T]{inner: inner, opts: *cmp.Or(opts, &LinkOptions{}), model: newModel(nil)}
	if p.opts.Selector != "" {
		p.model.follow = p.model.linkSource("follow", p.opts.Selector)
		p.model.limitParsing()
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
}

func (p *linkParser[T]) Unwrap() components.ResponseParser[T] { return p.inner }

func (p *linkParser[T]) Check() error { return errors.Join(p.model.errs...) }

func (p *linkParser[T]) Parse(ctx context.Context, resp *components.Response) (components.Parsed[T], error) {
	if p.model.errs != nil {
		return components.Parsed[T]{}, p.Check()
	}
	// The inner parser goes first: if it builds a tree, the links are read from that.
	parsed, err := p.inner.Parse(ctx, resp)
	if _, detail := partialItemOf(resp); errors.Is(err, components.ErrRetry) || detail && p.opts.Selector != "" {
		return parsed, err
	}
	pg := &page{model: p.model, resp: resp}
	defer pg.reportMatches(ctx)
	if found := p.requests(pg); len(parsed.Follow) == 0 {
		parsed.Follow = found
	} else {
		parsed.Follow = slices.Concat(parsed.Follow, found)
	}
	if _, keepsPage := errors.AsType[components.ItemErrors](err); pg.err != nil && (err == nil || keepsPage) {
		err = pg.err
	}
	return parsed, err
}

func (p *linkParser[T]) requests(pg *page) []*components.Request {
	if pg.model.follow != nil {
		return pg.pickedRequests(p.opts)
	}
	links, err := pg.resp.Links()
	pg.fail(err)
	batch := newRequestBatch(len(links), pg.resp, p.opts.Label, components.PageContent)
	for _, link := range links {
		if !link.NoFollow || !p.opts.NoFollow {
			batch.add(link.URL)
		}
	}
	return batch.requests
}

// pickedRequests returns a request for each link that the follow source picks.
func (pg *page) pickedRequests(opts LinkOptions) []*components.Request {
	matches, err := pg.all(pg.model.follow, wholePage)
	pg.fail(err)
	var noFollow map[string]bool
	if opts.NoFollow && len(matches) > 0 {
		noFollow = pg.noFollowLinks()
	}
	batch := newRequestBatch(len(matches), pg.resp, opts.Label, components.TextContent)
	for _, m := range matches {
		link, err := pg.followLink(m)
		if err != nil {
			pg.fail(fmt.Errorf("%s: %w", pg.model.follow.label, err))
		}
		if link != "" && !noFollow[link] {
			batch.add(link)
		}
	}
	if from := pg.resp.Request; from != nil && pg.model.follow.param != "" {
		for _, req := range batch.requests {
			req.Method, req.Header, req.Body, req.Idempotent = from.Method, from.Header.Clone(), from.Body, from.Idempotent
		}
	}
	return batch.requests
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

// A requestBatch makes a page's requests in one allocation.
type requestBatch struct {
	label    string
	expect   components.Content
	backing  []components.Request
	requests []*components.Request
}

func newRequestBatch(most int, from *components.Response, label string, expect components.Content) requestBatch {
	if label == "" && from.Request != nil {
		label = from.Request.Label
	}
	return requestBatch{label, expect, make([]components.Request, most), make([]*components.Request, 0, most)}
}

func (s *requestBatch) add(url string) {
	req := &s.backing[len(s.requests)]
	req.URL, req.Label, req.Expect = url, s.label, s.expect
	s.requests = append(s.requests, req)
}

// link returns the web page that a match leads to, or "" if it leads to none.
func (pg *page) link(m match) (string, error) {
	href := strings.TrimSpace(m.text(typeURL))
	switch {
	case m.node.IsNumber():
		return "", fmt.Errorf("%s is a number, not a link", href)
	case href == "", href[0] == '#', href == "false" && m.node.JSON() != nil:
		return "", nil
	}
	if scheme, _, ok := strings.Cut(strings.ToLower(href), ":"); ok && scheme != "http" && scheme != "https" && !strings.ContainsAny(scheme, "/?#") {
		return "", nil
	}
	return pg.resp.Follow(href).URL, nil // the crawler reports one that is no URL
}
