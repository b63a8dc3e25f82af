package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// LoginOptions configure [Login].
type LoginOptions struct {
	// Headers are for a site whose page stores a token but does not send it during
	// the login. In a value, {KEY} stands for that entry of the local or session
	// storage, and {KEY.PATH} for a value within an entry that is JSON:
	// "Bearer {auth.token}".
	Headers map[string]string
	// Path and Timeout are as in [Options].
	Path    string
	Timeout time.Duration
}

// Login returns a login, for [sender.Session], that opens a page in a browser and
// takes steps there. It may pass through other sites. It has failed if a step
// does, or if the page still shows a password field that a step has filled.
//
// The session then has the login's cookies, and the Authorization and token
// headers that its last page sent to its own site, with no browser running.
// Pages that are rendered in it also start with the login's storage. opts may be nil.
func Login(pageURL string, steps []Step, opts *LoginOptions) sender.Login {
	opts = cmp.Or(opts, &LoginOptions{})
	return func(ctx context.Context, inner components.HTTPSender) (http.Header, error) {
		u, err := weburl.Parse(pageURL)
		if err != nil {
			return nil, err
		}
		s := Render(sender.Direct(inner), &Options{Steps: steps, Path: opts.Path, Timeout: opts.Timeout})
		if s.err != nil {
			return nil, s.err
		}
		p := newPage(s, &components.Request{URL: pageURL}, u)
		p.login = &loginRecord{tokens: map[string]http.Header{}}
		var stored cookies.Storage
		err = p.inTab(ctx, func(ctx context.Context, w *watcher) (err error) {
			stored, err = p.logIn(ctx, w)
			return err
		})
		if err := errors.Join(err, s.Close()); err != nil {
			return nil, err
		}
		header := without(p.login.tokens[p.location().Domain()])
		for name, template := range opts.Headers {
			value, err := expand(template, stored)
			if err != nil {
				return nil, fmt.Errorf("the header %s: %w", name, err)
			}
			header.Set(name, value)
		}
		return header, nil
	}
}

// logIn takes the steps, and returns what the page has then stored.
func (p *page) logIn(ctx context.Context, w *watcher) (none cookies.Storage, err error) {
	if w, err = p.takeSteps(ctx, w); err != nil {
		return none, p.login.explain(err)
	}
	result, err := w.wait(ctx, goal{met: func(tree *node) (bool, error) {
		answer, err := p.act(ctx, p.login.passwordFields(tree), "wait", "")
		return answer == unusable, err
	}})
	shown := p.shown.Load()
	switch status := shown.resp.StatusCode; {
	case err != nil:
		return none, err
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return none, fmt.Errorf("%s answered %d: %w", shown.url.WithoutQuery(), status, components.ErrRetry)
	case !result.met, fault.IsDenial(status):
		return none, p.login.explain(errors.New("the site asks for a login again; check the user name and password"))
	}
	if err := p.cookies.sync(ctx, shown.url); err != nil {
		return none, err
	}
	stored, err := p.tab.storage(ctx)
	if jar := p.cookies.jar.Load(); jar != nil {
		jar.SetStorage(shown.url.Origin(), stored)
	}
	return stored, err
}

// A loginRecord is what has been seen of a login so far.
type loginRecord struct {
	passwords []string // the names of the password fields that steps have filled

	mu      sync.Mutex
	tokens  map[string]http.Header // by the domain that they were sent to
	refusal string                 // the last of a request that was not a GET
}

// noteFill is told the elements that a step is about to fill.
func (l *loginRecord) noteFill(tree *node, targets []cdp.BackendNodeID) {
	tree.walk(func(n *node) {
		if isPassword(n) && slices.Contains(targets, n.id) {
			l.passwords = append(l.passwords, fieldName(n))
		}
	})
}

// passwordFields goes by names, since a refused form may be drawn anew, while the
// page that a login ends on may offer to change the password.
func (l *loginRecord) passwordFields(tree *node) (ids []cdp.BackendNodeID) {
	tree.walk(func(n *node) {
		if isPassword(n) && slices.Contains(l.passwords, fieldName(n)) {
			ids = append(ids, n.id)
		}
	})
	return ids
}

func isPassword(n *node) bool {
	return n.name == "input" && strings.EqualFold(n.attr("type"), "password")
}

func fieldName(n *node) string { return cmp.Or(n.attr("name"), n.attr("id")) }

// note is told each exchange with the page's own site.
func (l *loginRecord) note(req *components.Request, u weburl.URL, resp *components.Response) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if resp.StatusCode >= http.StatusBadRequest {
		if req.Method != http.MethodGet {
			l.refusal = fmt.Sprintf("%s answered %d", u.WithoutQuery(), resp.StatusCode)
		}
		return
	}
	if l.tokens[u.Domain()] == nil {
		l.tokens[u.Domain()] = http.Header{}
	}
	for name, values := range req.Header {
		if secret.IsHeader(name) {
			l.tokens[u.Domain()][name] = values
		}
	}
}

// explain adds to err the refusal that may have caused it.
func (l *loginRecord) explain(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal == "" {
		return err
	}
	return fmt.Errorf("%w (%s)", err, l.refusal)
}

var placeholder = lazy.Regexp(`\{[^{}]+\}`)

// expand fills in a value of [LoginOptions.Headers].
func expand(template string, stored cookies.Storage) (value string, err error) {
	entries := map[string]string{}
	maps.Copy(entries, stored.Session)
	maps.Copy(entries, stored.Local)
	value = placeholder().ReplaceAllStringFunc(template, func(match string) string {
		found := lookUp(entries, strings.Trim(match, "{}"))
		if found == "" {
			err = fmt.Errorf("the page stored nothing at %s; its keys are %q", match, slices.Sorted(maps.Keys(entries)))
		}
		return found
	})
	return value, err
}

// lookUp tries the longest key first, since keys may have dots of their own.
func lookUp(entries map[string]string, name string) string {
	if entry, ok := entries[name]; ok {
		if quoted := gjson.Parse(entry); quoted.Type == gjson.String {
			return quoted.Str
		}
		return entry
	}
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		if entry, ok := entries[name[:dot]]; ok {
			return gjson.Get(entry, name[dot+1:]).String()
		}
	}
	return ""
}
