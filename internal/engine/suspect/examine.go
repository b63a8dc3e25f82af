package suspect

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/paging"
)

// A Page is a response, and what the parser made of it.
type Page struct {
	Task     *store.Task
	Response *components.Response
	Items    int // those that failed included
	Follow   []*components.Request
	// Wait returns after a moment, in which other pages may be read. It reports
	// whether to go on.
	Wait func() bool
}

// A Finding says in plain words what is wrong with a page.
type Finding struct {
	Why string
	// IsGate says that the page wants a login or consent, as some of any site's pages do.
	IsGate bool
}

func (f *Finding) Error() string { return f.Why }

// An examination is the Inspector's work on one page.
type examination struct {
	*Page
	req     *components.Request
	before  earlierPage
	samples samples
	found   int
	heading string
	outline *outline // once it is needed
}

// Examine returns how a page looks, and a Finding if it is suspect.
func (in *Inspector) Examine(p *Page) (store.Look, *Finding) {
	x := examination{Page: p, req: &p.Task.Request, found: Found(p.Items, p.Follow)}
	look := store.Look{Found: x.found}
	if p.Response.StatusCode != http.StatusOK || x.req.Method == http.MethodHead {
		return look, nil // the parser asked for this status
	}
	var wanted bool
	x.samples, wanted = in.samplesOf(p.Task)
	if x.found <= 1 && !x.submitsForm() {
		x.before, x.heading = in.before(x.req), headingOf(p.Response.Body)
		var finding *Finding
		if x.found == 0 {
			look.Blank, finding = in.examineBlank(&x)
		} else {
			finding = in.examineSingle(&x)
		}
		if finding != nil {
			return store.Look{}, finding
		}
	}
	if wanted && x.found > 0 {
		features := frameOf(p.Response.Body)
		in.addSample(p.Task, sample{features: features, size: len(p.Response.Body)})
		look.Frame = encodeFrame(features)
	}
	return look, nil
}

// Found returns [store.Look.Found] for a page with these items and requests.
func Found(items int, follow []*components.Request) int {
	for _, req := range follow {
		if req != nil && isDetail(req) {
			items++
		}
	}
	return items
}

func isDetail(req *components.Request) bool { return req.Detail || len(req.Payload) > 0 }

// submitsForm reports whether the parser knows what to do with the page, be it a login.
func (x *examination) submitsForm() bool {
	return slices.ContainsFunc(x.Follow, func(req *components.Request) bool { return req != nil && len(req.Body) > 0 })
}

func (x *examination) read() *outline {
	if x.outline == nil {
		x.outline = outlineOf(x.Response.Body)
	}
	return x.outline
}

// examineSingle judges a page that gave one item, as any page does whose fields
// are its title or its text.
func (in *Inspector) examineSingle(x *examination) *Finding {
	const manyAddresses, surelyTheSites = 3, 200
	if finding := x.findGate(); finding != nil {
		return finding
	}
	size := len(x.Response.Body)
	repeats := 0
	if x.Items == 1 { // pages that hand an item on to each other share its heading
		repeats = in.repeats(x.Task.Site, x.heading, size)
	}
	shrank := size < int(x.before.size)/2 || x.before.size == 0 && isDetail(x.req) && size < x.siblingSize()/2
	// Once a heading has passed so often, a sample of its pages is enough.
	repeated := len(x.heading) > 1 && repeats >= manyAddresses && (repeats < surelyTheSites || repeats%surelyTheSites == 0 || !in.WorthRetrying(x.Task.Site))
	if !shrank && !repeated || len(x.samples) == 0 || !x.isShort() {
		return nil
	}
	o := x.read()
	if shrank && o.problem != "" {
		return &Finding{Why: fmt.Sprintf("the answer is an error: %.100s", o.problem)}
	}
	if o.isJSON || x.samples.kindOf(o) != store.Foreign {
		return nil
	}
	switch {
	case shrank && x.before.size > 0:
		return &Finding{Why: "the page has lost most of what it had, and does not look like the site's other pages"}
	case !x.samples.in(sectionOf(x.req)).haveFrame() || x.samples.shared(o.features) > 0:
		return nil
	case repeated:
		return &Finding{Why: "many addresses give this same page, which does not look like the site's other pages"}
	}
	return &Finding{Why: "the page is far smaller than the others of its kind, and does not look like them"}
}

// siblingSize returns the size of the smallest sample in the page's section, or 0.
func (x *examination) siblingSize() (size int) {
	section := sectionOf(x.req)
	for i := range x.samples {
		if s := &x.samples[i]; s.section == section && (size == 0 || s.size < size) {
			size = s.size
		}
	}
	return size
}

// isShort reports whether the page has too little text to be an article about what it says.
func (x *examination) isShort() bool {
	const maxBody, maxText = 1 << 20, 1500
	body := x.Response.Body
	return len(body) < maxBody && (isJSON(body) || !hasText(body, maxText))
}

// examineBlank judges a page on which nothing was found.
func (in *Inspector) examineBlank(x *examination) (store.Blank, *Finding) {
	if finding := x.findGate(); finding != nil {
		return 0, finding
	}
	hadItems, leads := x.before.found > 0, x.leadsOn()
	shrank := len(x.Response.Body) < int(x.before.size)/2 && x.samples.haveFrame()
	if leads && !hadItems && !shrank && !in.incomplete {
		return store.NotExamined, nil
	}
	o := x.read()
	if o.problem != "" && emptyTexts.in(o.texts) == "" {
		return 0, &Finding{Why: fmt.Sprintf("the answer is an error: %.100s", o.problem)}
	}
	picked := x.req.Depth > 0 && x.req.Expect == components.TextContent || paging.IsPaged(x.req.URL)
	if len(x.samples) == 0 && picked && in.IsFirstRun() {
		in.awaitSample(x)
	}
	kind := x.samples.kindOf(o)
	if !hadItems && o.tags+len(o.features) == 0 && !x.samples.haveFrame() && picked {
		kind = store.Framed // as the fragment or the object past a listing's end may be
	}
	siblings := x.samples.in(sectionOf(x.req))
	expected := hadItems || !leads && (picked && len(x.samples) > 0 || siblings.haveFrame() || o.isJSON && len(siblings) > 0)
	message := errorTexts.in(x.samples.ownTexts(o))
	switch {
	case message != "" && (kind != store.SaysEmpty || o.isJSON) && (expected || !leads && x.req.Depth == 0 && x.isShort()):
		return 0, &Finding{Why: fmt.Sprintf("the page gives no items, and says %.100q", message)}
	case kind != store.Foreign || leads || !expected:
		return kind, nil
	case hadItems:
		return 0, &Finding{Why: "the page gave items in the last good run, and now has none and does not look like the site's other pages"}
	case x.before.size > 0: // it has always been so
		return kind, nil
	}
	return 0, &Finding{Why: "the page gives no items, and does not look like the pages beside it that do"}
}

// awaitSample gives the pages that were asked for together with this one time to arrive.
func (in *Inspector) awaitSample(x *examination) {
	const maxWaits = 5
	for i := 0; len(x.samples) == 0 && in.mayWait(x.Task.Site, i == maxWaits) && x.Wait(); i++ {
		x.samples, _ = in.samplesOf(x.Task)
	}
}

// leadsOn reports whether the page leads to another on its host.
func (x *examination) leadsOn() bool {
	origin := x.req.URL
	if _, rest, ok := strings.Cut(origin, "://"); ok {
		origin = origin[:len(origin)-len(rest)+strings.IndexByte(rest+"/", '/')]
	}
	return slices.ContainsFunc(x.Follow, func(req *components.Request) bool {
		return req != nil && req.URL != x.req.URL && (strings.HasPrefix(req.URL, origin) || !strings.Contains(req.URL, "://") || req.Expect != components.PageContent)
	})
}

// findGate finds the pages that say what they are: challenges, logins and consent forms.
func (x *examination) findGate() *Finding {
	header, body := x.Response.Header, x.Response.Body
	if len(header["Cf-Mitigated"])+len(header["X-Amzn-Waf-Action"]) > 0 {
		return &Finding{Why: "the page is a bot check"}
	}
	sentToGate := x.req.RedirectedFrom != "" && paging.IsGate(x.Response.URL) && !paging.IsGate(x.req.RedirectedFrom)
	challenge, login, consent := challengeHeadings.start(x.heading), loginHeadings.start(x.heading), consentHeadings.start(x.heading)
	marked := x.hasOddSize() && containsAny(body, "aptcha", "human", "a robot", "your browser", "unusual traffic", "been blocked")
	if !sentToGate && !challenge && !login && !consent && !marked {
		return nil
	}
	o := x.read()
	isOwn := func() bool { return len(x.samples) > 0 && x.samples.kindOf(o) == store.Framed }
	asked := paging.IsGate(firstURL(x.req)) // the page is what its link promised
	switch {
	case o.isJSON && x.found > 0:
	case x.isShort() && challengeTexts.in(x.samples.ownTexts(o)) != "" && (x.found == 0 || challenge || sentToGate || !isOwn()):
		return &Finding{Why: "the page is a bot check", IsGate: asked || o.password}
	case challenge && x.isShort() && len(x.Follow) < 5 && !isOwn() && (x.found == 0 || sentToGate || x.isBare()):
		return &Finding{Why: "the page is a bot check", IsGate: asked}
	case asked:
	case sentToGate && (o.password || loginTexts.in(o.texts) != ""), login && o.password && x.isUnexpected():
		return &Finding{Why: "the page asks for a login", IsGate: true}
	case sentToGate && consentTexts.in(o.texts) != "", consent && x.isShort() && !isOwn():
		return &Finding{Why: "the page asks for consent", IsGate: true}
	}
	return nil
}

// hasOddSize reports whether the page is small, and not of its siblings' size.
// Only such a page is worth searching for a challenge's words.
func (x *examination) hasOddSize() bool {
	const small = 4 << 10
	size := len(x.Response.Body)
	if size > small {
		return false
	}
	usual := x.siblingSize()
	return x.found == 0 || usual == 0 || 4*size < 3*usual || size > 2*usual && size < small/4
}

// isBare reports whether the page's heading is hardly more than a challenge's
// phrase, and its text a line or two.
func (x *examination) isBare() bool {
	const maxText = 400
	title, h1, _ := strings.Cut(x.heading, "\n")
	isPhrase := func(line string) bool {
		line, _, _ = strings.Cut(line, "|")
		return slices.Contains(challengeHeadings, strings.TrimRight(line, ".…!? "))
	}
	return (isPhrase(title) || isPhrase(h1)) && !hasText(x.Response.Body, maxText)
}

// isUnexpected reports whether a login form stands where something else should be.
func (x *examination) isUnexpected() bool {
	return x.req.RedirectedFrom != "" || x.found == 0 || isDetail(x.req) || len(x.Response.Body) < int(x.before.size)/2
}
