package traps

import (
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxParams = 64      // of one site
	maxCopies = 200_000 // pages whose text is remembered
)

// A param is what a site's pages have shown of one query parameter.
type param struct {
	// matters says that two pages which differed only in it differed in text.
	matters bool
	// alike holds the texts of the first pages that it made no difference to.
	alike []uint64
}

// ignorable reports whether p has made no difference to several different pages.
func (p *param) ignorable() bool { return !p.matters && len(p.alike) >= 2 }

// A pageCopy is the first page that was read at an address, one parameter aside.
type pageCopy struct {
	url, text uint64
	confirmed bool // it was read again with another value, and was the same
}

func (s *site) param(name string) *param {
	p := s.params[name]
	if p == nil {
		p = &param{}
		if len(s.params) < maxParams {
			s.params[name] = p
		}
	}
	return p
}

// params yields the names and values in the query of an address.
func params(address string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_, query, _ := strings.Cut(address, "?")
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(pair, "="); name != "" && !yield(name, value) {
				return
			}
		}
	}
}

func unescape(text string) string {
	for range 4 { // an address within an address is escaped again at each step
		plain, err := url.QueryUnescape(text)
		if err != nil || plain == text {
			break
		}
		text = plain
	}
	return text
}

// reissuedParams returns the parameters that a page gives to all of several
// links with one value, which is not that of its own address. A session's id
// is the only kind that does so page after page.
func reissuedParams(u weburl.URL, links []*store.Task) (names []string) {
	if len(links) < 2 {
		return nil
	}
	for name, value := range params(links[0].Request.URL) {
		lacksIt := func(link *store.Task) bool { return !hasParam(link.Request.URL, name, value) }
		if !hasParam(u.String(), name, value) && !slices.ContainsFunc(links[1:], lacksIt) {
			names = append(names, name)
		}
	}
	return names
}

func hasParam(address, name, value string) bool {
	for n, v := range params(address) {
		if n == name {
			return v == value
		}
	}
	return false
}

// learnParams compares a page with those whose addresses differ only in a
// reissued parameter. It reports whether the page is a copy of one.
func (d *Detector) learnParams(p Page, links []*store.Task, warn func(string)) (isCopy bool) {
	task, candidates := p.Result.Task, reissuedParams(p.URL, links)
	if candidates == nil && p.URL.Query() == "" || !isPlainLink(task) || len(p.Response.Body) > maxExamined {
		return false
	}
	d.mu.Lock()
	s := d.site(task.Site)
	for name := range params(p.URL.String()) {
		if s.param(name).ignorable() && !slices.Contains(candidates, name) {
			candidates = append(candidates, name)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(name string) bool { return s.param(name).matters })
	d.mu.Unlock()
	if len(candidates) == 0 {
		return false
	}

	texts, pictures := readPage(p.Response)
	for _, item := range p.Result.Items {
		texts = append(texts, itemText(item, &task.Request))
	}
	own := pageCopy{url: hash(task.Site, p.URL.String()), text: hash(task.Site, strings.Join(append(texts, pictures...), "\n"))}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, name := range candidates {
		param, key := s.param(name), copyKey(task, p.URL, name)
		first, seen := d.copies.Get(key, maxCopies)
		switch {
		case !seen:
			d.copies.Put(key, own, maxCopies)
		case first.url == own.url:
		case first.text != own.text:
			param.matters = true
		default:
			isCopy, first.confirmed = task.Request.Depth > 0, true
			d.copies.Put(key, first, maxCopies)
			if !param.ignorable() && !slices.Contains(param.alike, own.text) {
				param.alike = append(param.alike, own.text)
			}
			if param.ignorable() {
				warn(fmt.Sprintf("the parameter %.50s makes no difference to the pages of %s, so each is taken once; "+
					"trawl.Options.NoTrapCheck takes them with every value", name, task.Site))
			}
		}
	}
	return isCopy
}

// isCopy reports whether a page was read at u but for a parameter that makes no difference.
func (d *Detector) isCopy(s *site, task *store.Task, u weburl.URL) bool {
	for name := range params(u.String()) {
		if p := s.params[name]; p != nil && p.ignorable() && isPlainLink(task) && task.Request.Depth > 0 {
			if first, _ := d.copies.Get(copyKey(task, u, name), maxCopies); first.confirmed && first.url != hash(task.Site, u.String()) {
				return true
			}
		}
	}
	return false
}

// isPlainLink reports whether a task is told from others by its URL and label alone.
func isPlainLink(task *store.Task) bool {
	r := &task.Request
	return len(r.Body)+len(r.Payload) == 0 && r.Key == "" && !r.Again
}

func copyKey(task *store.Task, u weburl.URL, without string) uint64 {
	return hash(task.Site, without+" "+task.Request.Label+" "+u.Canonical([]string{without}))
}
