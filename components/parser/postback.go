package parser

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A postback is a link or a button that submits a form. An ASP.NET page has one
// form for them all, which says which was clicked.
type postback struct {
	target, argument string
	action           string // where the form goes instead, if anywhere
	button           string // the name of a submit button, in place of the above
	text             string // as shown
	form             *form  // an ordinary form with its button pressed, in place of all but text
}

const scriptArgument = `\s*\\?['"]([^'"\\]*)\\?['"]\s*`

var postbackCall = lazy.Regexp(`(?:__doPostBack|WebForm_PostBackOptions)\(` + scriptArgument + `,` + scriptArgument + `(?:,\s*\w+\s*,` + scriptArgument + `,` + scriptArgument + `)?`)

// scriptedPostback reads the postback that an element's link or click makes.
func scriptedPostback(href string, element *html.Node) (postback, bool) {
	script, err := url.PathUnescape(href)
	if err != nil {
		script = href
	}
	if element != nil {
		script += readable.Attr(element, "onclick")
	}
	call := postbackCall().FindStringSubmatch(script)
	if call == nil {
		return postback{}, false
	}
	return postback{target: call[1], argument: call[2], action: call[4]}, true
}

func isButton(n *html.Node) bool { return n != nil && is(n, "input", "button") && isSubmit(n) }

// postbackOf returns what a click on a match would post, if anything.
func (pg *page) postbackOf(m match) (p postback, ok bool) {
	element := m.node.Element()
	switch {
	case readable.LooksDisabled(element):
	case isButton(element):
		p = postback{button: readable.Attr(element, "name"), text: readable.Attr(element, "value") + m.node.Text()}
		ok = p.button != "" && pg.postbackForm() != nil
	default:
		if p, ok = scriptedPostback(m.text(typeURL), element); ok && element != nil {
			p.text = m.node.Text()
		}
	}
	return p, ok
}

func submitsForm(n *html.Node) bool { return n != nil && (is(n, "form") || isButton(n)) }

// pickedForms returns the ordinary forms that the follow selector picks, or
// whose buttons it does. It selects again in the whole tree, since the first
// matches may lie in an excerpt that lacks the forms' other controls.
func (pg *page) pickedForms() (picked []postback) {
	doc, err := pg.resp.HTML()
	if err != nil {
		pg.fail(err)
		return nil
	}
	nodes, err := pg.model.follow.selector.All(selector.HTML(doc))
	pg.fail(err)
	for _, node := range nodes {
		element := node.Element()
		if !submitsForm(element) || readable.LooksDisabled(element) {
			continue
		}
		owner := formOf(pg.allForms(), element)
		if owner == nil || owner == pg.postbackForm() {
			continue
		}
		pressed := *owner
		pressed.button = pressed.pickButton(element, nil)
		if pressed.button != nil {
			label := cmp.Or(selector.HTML(pressed.button).Text(), readable.Attr(pressed.button, "value"))
			picked = append(picked, postback{form: &pressed, text: label})
		}
	}
	return picked
}

func (pg *page) allForms() []*form {
	if pg.forms == nil {
		doc, err := pg.resp.HTML()
		if err != nil {
			pg.fail(err)
			return nil
		}
		pg.forms = append([]*form{}, findForms(doc)...)
	}
	return pg.forms
}

// postbackForm returns the form that holds an ASP.NET page's state, or nil.
func (pg *page) postbackForm() *form {
	for _, f := range pg.allForms() {
		if f.control("__VIEWSTATE") != nil || f.control("__EVENTTARGET") != nil {
			return f
		}
	}
	return nil
}

func (f *form) control(name string) *html.Node {
	for _, c := range f.controls {
		if readable.Attr(c, "name") == name {
			return c
		}
	}
	return nil
}

// post returns the request of a click on p.
func (f form) post(resp *components.Response, p postback, given url.Values) (*components.Request, error) {
	values := url.Values{}
	if p.button == "" {
		values = url.Values{"__EVENTTARGET": {p.target}, "__EVENTARGUMENT": {p.argument}}
	} else {
		f.button = f.control(p.button)
	}
	maps.Copy(values, given)
	req, err := f.request(resp, f.entries(values))
	if err == nil && p.action != "" {
		req.URL = resp.Follow(p.action).URL
	}
	return req, err
}

// postbackRequest is for a link, which only reads and so may be repeated.
func (pg *page) postbackRequest(p postback) (req *components.Request, err error) {
	switch f := pg.postbackForm(); {
	case p.form != nil:
		req, err = p.form.request(pg.resp, p.form.entries(nil))
	case f != nil:
		req, err = f.post(pg.resp, p, nil)
	default:
		err = errors.New("the link is a postback, but the page has no ASP.NET form")
	}
	if err == nil {
		req.Idempotent = true
	}
	return req, err
}

func isPostback(req *components.Request) bool {
	return req.Vars[historyVar] != "" && bytes.Contains(req.Body, []byte("__VIEWSTATE"))
}

// postbackPages follows a pager's postbacks. Each carries the page's whole
// state, so the crawler cannot tell that two lead to the same page.
func (pg *page) postbackPages(pager []postback, content string, next *pages) {
	from := pg.request()
	h := historyOf(from)
	content = cmp.Or(content, digestOf(pg.visibleText()))
	if slices.Contains(h.Contents, content) {
		next.repeats = true
		return
	}
	h.Pages, h.Contents = h.Pages+1, withDigest(h.Contents, content)
	for _, p := range linksToPage(pager, h.Pages+1) {
		req, err := pg.postbackRequest(p)
		if err == nil {
			h.attach(req, from)
		}
		next.add(pg, req, err)
	}
}

func (pg *page) visibleText() string {
	if f := pg.postbackForm(); f != nil {
		return selector.HTML(f.element).Text()
	}
	doc, err := pg.resp.HTML()
	if err != nil {
		return ""
	}
	return selector.HTML(doc).Text()
}

// linksToPage picks the links that lead to page n: the one that says so if the
// pager has numbers, and otherwise one for each text.
func linksToPage(pager []postback, n int) (picked []postback) {
	numbered := false
	for _, p := range pager {
		number, err := strconv.Atoi(cmp.Or(p.page(), p.text))
		if number == n || p.page() == "Next" {
			return []postback{p}
		}
		numbered = numbered || err == nil
		if !slices.ContainsFunc(picked, func(q postback) bool { return q.text == p.text }) && !slices.Contains([]string{"First", "Prev", "Last"}, p.page()) {
			picked = append(picked, p)
		}
	}
	if !numbered {
		return picked
	}
	// The next range of numbers is behind the link that follows them, such as "...".
	for i, p := range slices.Backward(pager) {
		if number, err := strconv.Atoi(cmp.Or(p.page(), p.text)); err == nil {
			if number < n && i+1 < len(pager) && pager[i+1].page() == "" {
				return pager[i+1 : i+2]
			}
			break
		}
	}
	return nil
}

// page returns what a grid's postback asks for: a number, or a word such as Next.
func (p postback) page() string {
	if page, ok := strings.CutPrefix(p.argument, "Page$"); ok {
		return page
	}
	return ""
}
