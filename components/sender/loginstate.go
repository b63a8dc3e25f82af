package sender

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A loginState holds one login's cookies and headers, and the forms that it met.
// Each has a jar of its own, so a late answer to an old one cannot spoil a new one.
type loginState struct {
	jar    cookies.Jar
	header http.Header
	hosts  []weburl.URL // where the login went
	pages  []weburl.URL // what led to a password form
	forms  []string     // those forms, as passwordForms gives them
	direct bool         // it was made through Direct
	helped atomic.Bool  // it has opened a page that an earlier login could not
}

// learn reads the exchanges of a login. A form counts only if something was
// submitted after it was seen: the page that a login ends on may offer to
// change the password.
func (state *loginState) learn(responses []*components.Response) {
	var chain, pages []weburl.URL
	var forms []string
	for _, resp := range responses {
		req := resp.Request
		u, _ := weburl.Parse(req.URL)
		state.hosts = append(state.hosts, u)
		if req.RedirectedFrom == "" {
			state.pages, state.forms, chain = pages, forms, nil
		}
		chain = append(chain, u)
		if found := passwordForms(resp); len(found) > 0 {
			pages, forms = append(pages, chain...), append(forms, found...)
		}
	}
}

// covers reports whether u is on the site that the session is with.
func (state *loginState) covers(req *components.Request, u weburl.URL) bool {
	return len(state.header) > 0 && !state.direct && weburl.SameHost(seedOf(req, u), u) || state.visited(u)
}

// visited reports whether the login went to u's site.
func (state *loginState) visited(u weburl.URL) bool {
	return slices.ContainsFunc(state.hosts, func(h weburl.URL) bool { return h.Site() == u.Site() || h.Domain() == u.Domain() })
}

func (state *loginState) isLoginPage(u weburl.URL) bool {
	return slices.ContainsFunc(state.pages, func(page weburl.URL) bool {
		return weburl.SameHost(page, u) && strings.TrimSuffix(page.Path(), "/") == strings.TrimSuffix(u.Path(), "/")
	})
}

func (state *loginState) showsForm(resp *components.Response) bool {
	return len(state.forms) > 0 &&
		slices.ContainsFunc(passwordForms(resp), func(form string) bool { return slices.Contains(state.forms, form) })
}

// passwordForms describes each form that asks for a password by the names of
// its fields up to the last password, which tells a login from a sign-up or a
// change of password, and holds when a captcha is added below.
func passwordForms(resp *components.Response) (forms []string) {
	if !isPage(resp) || !mentionsPassword(resp.Body) {
		return nil
	}
	root, err := resp.HTML()
	if err != nil {
		return nil
	}
	// Inputs are read in document order, since in a table they are not their
	// form's descendants.
	var names, form string
	end := func() {
		if form != "" {
			forms = append(forms, form)
		}
		names, form = "", ""
	}
	for n := range root.Descendants() {
		switch {
		case n.Type != html.ElementNode:
		case n.Data == "form":
			end()
		case n.Data == "input":
			switch strings.ToLower(htmlquery.SelectAttr(n, "type")) {
			case "", "text", "email", "tel":
				names += htmlquery.SelectAttr(n, "name") + "&"
			case "password":
				names += htmlquery.SelectAttr(n, "name") + "&"
				form = names
			}
		}
	}
	end()
	return forms
}

// mentionsPassword is a quick test that saves parsing most pages.
func mentionsPassword(body []byte) bool {
	return bytes.Contains(body, []byte("assword")) || bytes.Contains(body, []byte("PASSWORD"))
}

func isPage(resp *components.Response) bool {
	return components.PageContent.Admits(resp.Header.Get("Content-Type"))
}
