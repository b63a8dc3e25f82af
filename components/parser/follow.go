package parser

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// followAuto is the value of [Options.Follow] that follows the ready-made field next_page.
const followAuto = "auto"

// pages is where a page's pagination leads.
type pages struct {
	requests []*components.Request
	repeats  bool // the page itself is one that came before, and yields nothing
}

// add adds req, if there is one, or fails the page.
func (p *pages) add(pg *page, req *components.Request, err error) {
	if err != nil {
		pg.fail(fmt.Errorf("%s: %w", pg.model.follow.label, err))
	} else if req != nil {
		p.requests = append(p.requests, req)
	}
}

// request returns the page's own request, which a Response made by hand may lack.
func (pg *page) request() *components.Request {
	if pg.resp.Request == nil {
		return &components.Request{URL: pg.resp.URL}
	}
	return pg.resp.Request
}

// sameRequest returns a new request like the page's own.
func (pg *page) sameRequest() *components.Request {
	from := pg.request()
	return &components.Request{
		URL: pg.resp.URL, Method: from.Method, Header: from.Header.Clone(), Body: from.Body,
		Idempotent: from.Idempotent, Label: from.Label, Expect: components.TextContent,
	}
}

// paginate returns the requests for what the model follows or counts. content
// gives the digest of the page's blocks.
func (pg *page) paginate(content func() string) pages {
	switch {
	case pg.model.follow != nil:
		return pg.follow(LinkOptions{}, content)
	case pg.model.counter != nil && pg.err == nil:
		return pg.nextCountedPage(content())
	}
	return pages{}
}

// follow returns the requests for what the follow source picks. Links that get
// a label lead to pages of another kind, so all are followed; the others are
// the page's pagination.
func (pg *page) follow(opts LinkOptions, content func() string) (next pages) {
	switch s := pg.model.follow; {
	case s.isTemplate():
		next.requests = pg.followTemplate()
	case s.place != nil:
		next = pg.cursorPages(pg.wholeCursor(pg.followMatches()), content(), opts.Label == "")
		if len(next.requests) == 0 && pg.model.each != nil && content() == "" {
			pg.fail(apiError(pg.resp))
		}
	default:
		next = pg.linkedPages(pg.followMatches(), opts, content)
	}
	for _, req := range next.requests {
		req.Label, req.Expect = cmp.Or(opts.Label, pg.request().Label), components.TextContent
		if opts.Label != "" {
			req.Vars = varsWithoutHistory(pg.request())
		}
	}
	return next
}

// followMatches returns what the follow source picks in the whole page.
func (pg *page) followMatches() []match {
	matches, err := pg.all(pg.model.follow, wholePage)
	pg.fail(err)
	return matches
}

// wholeCursor returns an array as one cursor if it is to go in a JSON body, as
// the sort values of a search do. Otherwise each element is a cursor.
func (pg *page) wholeCursor(elements []match) []match {
	if !pg.model.follow.place.inBody || !isJSON(pg.request().Body) {
		return elements
	}
	if m, found, _ := pg.first(pg.model.follow, wholePage); found && m.node.JSON() != nil { // all has given the error
		return []match{m}
	}
	return elements
}

func (pg *page) linkedPages(matches []match, opts LinkOptions, content func() string) (next pages) {
	var noFollow map[string]bool
	if opts.NoFollow && len(matches) > 0 {
		noFollow = pg.noFollowLinks()
	}
	var postbacks []postback
	picksForms := false
	links := make([]string, 0, len(matches))
	for _, m := range matches {
		link, err := pg.followLink(m)
		next.add(pg, nil, err)
		if link != "" {
			if !noFollow[link] {
				links = append(links, link)
			}
		} else if p, ok := pg.postbackOf(m); ok {
			postbacks = append(postbacks, p)
		} else if submitsForm(m.node.Element()) {
			picksForms = true
		}
	}
	if picksForms {
		postbacks = append(postbacks, pg.pickedForms()...)
	}
	next.requests = requestsFor(links)
	switch {
	case opts.Label != "":
		for _, p := range postbacks {
			req, err := pg.postbackRequest(p)
			next.add(pg, req, err)
		}
	case postbacks != nil || len(next.requests) == 0 && isPostback(pg.request()):
		pg.postbackPages(postbacks, content(), &next)
	case len(next.requests) == 0:
		pg.noteScripts(matches)
	}
	return next
}

// noteScripts notes a link or a button that only a browser could follow. One that
// does nothing is how many last pages show their "next", so it counts only on a seed.
func (pg *page) noteScripts(matches []match) {
	for _, m := range matches {
		element := m.node.Element()
		offeredBySeed := pg.request().Depth == 0 && !readable.LooksDisabled(element)
		if element != nil && is(element, "button") && offeredBySeed {
			pg.cutShort = pg.model.follow.label + " picks a button of no form, which only a browser can click"
		}
		script, isScript := strings.CutPrefix(strings.ToLower(strings.TrimSpace(m.text(typeURL))), "javascript:")
		idle := strings.Trim(strings.Replace(script, "void", "", 1), "0(); ") == ""
		if isScript && (!idle || offeredBySeed) {
			pg.cutShort = pg.model.follow.label + " picks a javascript: link, which only a browser can click"
		}
	}
}

// followLink returns the address that a match of the follow source leads to, or "".
func (pg *page) followLink(m match) (string, error) {
	if raw := m.node.JSON(); raw != nil && string(raw) != "false" {
		if text := m.text(typeText); raw[0] != '"' || !isAddress(strings.TrimSpace(text)) {
			return "", fmt.Errorf("%.60q is not a link; if it is a cursor or a page number, "+
				"end the selector with ::param(NAME) or ::body(PATH), naming the place that takes it", text)
		}
	}
	return pg.link(m)
}

var (
	addressMarks = lazy.Regexp(`(?i)^$|^(#|https?:|mailto:|tel:|javascript:)|[/?]|\.[a-z]{2,5}$`)
	base64Text   = lazy.Regexp(`^[A-Za-z0-9+/]{8,}={0,2}$`)
)

// isAddress tells a URL, even a relative or an empty one, from a cursor.
func isAddress(s string) bool {
	encoded := base64Text().MatchString(s) && (s[len(s)-1] == '=' || s[0] != '/' && s != strings.ToLower(s))
	return !encoded && addressMarks().MatchString(s)
}
