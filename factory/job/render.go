package job

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/selector"
)

// A RenderMode says which pages go through the browser.
type RenderMode string

// The modes.
const (
	RenderAuto   RenderMode = "auto"   // those in which the job's selectors come back empty
	RenderAlways RenderMode = "always" // all that have a script
)

// UnmarshalText checks the mode.
func (m *RenderMode) UnmarshalText(text []byte) error {
	*m = RenderMode(strings.ToLower(string(text)))
	if *m != RenderAuto && *m != RenderAlways {
		return fmt.Errorf("%q is neither auto nor always", text)
	}
	return nil
}

// Renders reports whether any of the job's pages may go through a browser.
func (j *Job) Renders() bool { return j.effectiveRendering().Render != "" }

// effectiveRendering returns the settings that bear on what a page shows, with
// those that others imply.
func (j *Job) effectiveRendering() Rendering {
	r := j.Rendering
	if r.Screenshots == "" && slices.ContainsFunc(j.allRoutes(), func(r Route) bool { return slices.ContainsFunc(r.Fields, Field.isScreenshot) }) {
		r.Screenshots = Path("screenshots").within(filepath.Dir(j.file))
	}
	if len(r.Steps) > 0 || r.WaitFor != "" || r.Click != "" || r.Scroll || r.Screenshots != "" {
		r.Render = cmp.Or(r.Render, RenderAlways)
	}
	r.RenderTimeout, r.Browser, r.Tabs = nil, "", 0
	return r
}

func (f Field) isScreenshot() bool {
	return f.Selector == "extract:screenshot" || f.Selector == "" && f.Name == "screenshot"
}

// rendered puts a browser around s, if the job asks for one.
func (j *Job) rendered(s components.HTTPSender) components.HTTPSender {
	effect := j.effectiveRendering()
	if effect.Render == "" {
		return s
	}
	return browser.Render(s, &browser.Options{
		Auto: effect.Render == RenderAuto, Missing: j.missing(), Steps: browserSteps(j.Steps), Screenshots: string(effect.Screenshots),
		WaitFor: string(j.WaitFor), Click: string(j.Click), Scroll: j.Scroll, MaxRepeats: j.MaxRepeats,
		Timeout: time.Duration(orNone(j.RenderTimeout)), Path: j.Browser, Tabs: j.Tabs,
	})
}

// missing returns the function that counts what a page lacks, by its route.
func (j *Job) missing() func(*components.Response) int {
	routes, route := j.allRoutes(), j.router()
	parsers := make([]recordParser, len(routes))
	for i, r := range routes {
		parsers[i] = j.pageParser(r)
	}
	return func(resp *components.Response) int {
		i := route(resp.Request)
		if i < 0 {
			return 0
		}
		return j.countMissing(routes[i], parsers[i], resp)
	}
}

// countMissing parses a page, and counts the selectors that match nothing and
// the fields that have no value in any item.
func (j *Job) countMissing(r Route, p recordParser, resp *components.Response) (n int) {
	seen := &matchRecorder{matched: map[string]bool{}}
	parsed, err := p.Parse(crawl.With(context.Background(), seen), resp)
	details := slices.ContainsFunc(parsed.Follow, func(req *components.Request) bool { return len(req.Payload) > 0 })
	if (len(r.Fields) > 0 || r.Each != "") && len(parsed.Items) == 0 && !details {
		n = 1000 // worse than any number of gaps within items
	}
	for _, found := range seen.matched {
		n += count(!found)
	}
	for _, f := range r.Fields {
		n += count(len(parsed.Items) > 0 && !f.isScreenshot() && !slices.ContainsFunc(parsed.Items, func(item record) bool {
			return item.Get(f.Name) != nil && item.Get(f.Name) != ""
		}))
	}
	if len(seen.matched) == 0 { // with no selector to go by, a page that says next to nothing lacks its text
		const little = 500
		root, _ := selector.Markup(resp)
		n += count(len(root.Text()) < little)
	}
	return n + count(err != nil) + count(j.followsAll(r) && len(parsed.Follow) == 0)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A matchRecorder stands in for the crawl while a page is parsed only to see
// what it lacks, so that the report does not count it.
type matchRecorder struct {
	crawl.NoEngine
	matched map[string]bool
}

func (m *matchRecorder) Matched(selector string, found bool) {
	if !strings.Contains(selector, " (extract:") { // a ready-made field is judged by its value
		m.matched[selector] = found || m.matched[selector]
	}
}
