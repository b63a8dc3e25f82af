package content

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// A clue is a kind of place where a date stands. A later one is trusted more.
type clue uint8

const (
	noClue        clue = iota
	aside              // in the site's boilerplate
	modified           // said to be of a later change
	shortLine          // in a short line of text
	inScript           // under a telling key in a script
	labelled           // in a time element, or one named for a date
	plainMeta          // in a meta tag that says only "date"
	announced          // in an element named for publication
	inAddress          // in the page's URL
	linkedData         // JSON-LD's datePublished
	publishedMeta      // in a meta tag named for publication
)

// A dateSearch keeps the first date of the best clue so far.
type dateSearch struct {
	format convert.Format
	latest time.Time
	clue   clue
	when   time.Time
}

func date(resp *components.Response, doc *html.Node) (any, error) {
	d := dateSearch{format: convert.Format{Lang: lookup(resp, "language")}, latest: resp.FetchedAt}
	if d.latest.IsZero() {
		d.latest = time.Now()
	}
	for n := range dom.All(doc, atom.Meta) {
		name := cmp.Or(readable.Attr(n, "property"), readable.Attr(n, "name"), readable.Attr(n, "itemprop"), readable.Attr(n, "http-equiv"))
		d.offer(metaClue(strings.ToLower(name)), readable.Attr(n, "content"))
	}
	if d.clue < linkedData {
		d.offer(linkedData, lookup(resp, "jsonld:datePublished"))
	}
	if d.clue < linkedData {
		d.searchPage(resp, doc)
	} else if _, offset := d.when.Zone(); offset == 0 && !d.when.Equal(dayOf(d.when)) {
		// A stamp in UTC may fall on the day beside the publisher's own, which the page shows.
		shown := dateSearch{format: d.format, latest: d.latest}
		shown.searchPage(resp, doc)
		west, east := d.when.Add(-10*time.Hour), d.when.Add(10*time.Hour)
		if day := dayOf(shown.when); shown.clue > modified && (day.Equal(dayOf(west)) || day.Equal(dayOf(east))) {
			return day, nil
		}
	}
	if d.clue == noClue {
		return nil, nil
	}
	return dayOf(d.when), nil
}

// dayOf returns the day of t in its own zone, as midnight in UTC.
func dayOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// searchPage offers the dates in the page's address and body.
func (d *dateSearch) searchPage(resp *components.Response, doc *html.Node) {
	for _, address := range []string{resp.URL, lookup(resp, "canonical"), lookup(resp, "og:url")} {
		if m := dateInAddress().FindStringSubmatch(address); m != nil {
			d.offer(inAddress, strings.ReplaceAll(m[1], "_", "-"))
		}
	}
	d.search(doc, announced)
}

const (
	yearPattern  = `(?:19|20)\d\d`
	dayPattern   = `\d\d?(?:\.|st|nd|rd|th|er|º)?`
	monthPattern = `\pL{3,12}\.?`
)

var (
	dateInAddress = lazy.Regexp(`[/_-](` + yearPattern + `(?:/\d\d?/\d\d?|-\d\d-\d\d|_\d\d_\d\d|[01]\d[0-3]\d))(?:[/_.-]|$)`)
	dateInScript  = lazy.Regexp(`^(?i:ublish|ubdate|ublication)\w*\\?["']?\s*[:=]\s*\\?["']([^"'\\]{8,40})`)
	dateInText    = lazy.Regexp(yearPattern + `(?:[-/.]\d\d?[-/.]|\s?[年년]\s?\d\d?\s?[月월]\s?)\d\d?` +
		`|\b\d\d?[-/.] ?\d\d?[-/.] ?` + yearPattern + `\b|\b\d\d[/.]\d\d[/.]\d\d\b` +
		`|\b` + dayPattern + `[ -]?(?:de |of )?` + monthPattern + `,?[ -](?:de )?` + yearPattern + `|` + monthPattern + ` ` + dayPattern + `,? ` + yearPattern)
)

// offer takes the date in text if its clue is the best yet and it is plausible.
func (d *dateSearch) offer(c clue, text string) {
	if c <= d.clue || text == "" || d.take(c, text) {
		return
	}
	for _, found := range dateInText().FindAllString(text, 3) {
		if d.take(c, found) {
			return
		}
	}
}

func (d *dateSearch) take(c clue, text string) bool {
	const firstYear = 1991 // of the web; anything earlier is a placeholder or a subject
	t, err := convert.Day(text, d.format)
	if err != nil || t.Year() < firstYear || t.After(d.latest.AddDate(0, 0, 2)) {
		return false
	}
	d.clue, d.when = c, t
	return true
}

func metaClue(name string) clue {
	switch {
	case dom.ContainsAny(name, "expir", "valid", "start", "end", "event", "publisher"):
		return noClue
	case dom.ContainsAny(name, "modif", "update", "revis", "lastmod"):
		return modified
	case dom.ContainsAny(name, "publish", "pubdate", "pub_date", "pub-date", "publication", "issued"):
		return publishedMeta
	case dom.ContainsAny(name, "date", "created", "timestamp"):
		return plainMeta
	}
	return noClue
}

// search offers the dates within n, trusting none more than most.
func (d *dateSearch) search(n *html.Node, most clue) {
	for c := range n.ChildNodes() {
		switch {
		case d.clue >= most:
			return
		case c.Type == html.TextNode:
			d.searchLine(c.Data, min(most, shortLine))
		case c.DataAtom == atom.Script && c.FirstChild != nil:
			d.searchScript(c.FirstChild.Data)
		case c.Type != html.ElementNode || among(c.DataAtom, atom.Style, atom.Pre, atom.Code, atom.Svg, atom.Select, atom.Template):
		case c.DataAtom == atom.Table && dom.First(c, atom.Thead) != nil: // its dates are its data
		default:
			d.searchElement(c, most)
		}
	}
}

func (d *dateSearch) searchElement(n *html.Node, most clue) {
	if most > aside && isApart(n) {
		most = aside
	}
	c := elementClue(n)
	if c == modified || c == aside {
		most = min(most, c)
	}
	c = min(c, most)
	if c > d.clue {
		d.offer(c, cmp.Or(readable.Attr(n, "datetime"), readable.Attr(n, "content"), readable.Attr(n, "title")))
		if isSmall(n) {
			d.searchLine(readable.Text(n), c)
		}
	}
	d.search(n, most)
}

func elementClue(n *html.Node) clue {
	names := strings.ToLower(readable.Attr(n, "class") + " " + readable.Attr(n, "id") + " " + readable.Attr(n, "itemprop"))
	switch {
	case dom.ContainsAny(names, "joined", "registered", "current-date", "currentdate", "today"):
		return aside
	case dom.ContainsAny(names, "publish", "pubdate", "posted", "entry-date", "post-date", "created") && !strings.Contains(names, "status-publish"):
		return announced
	case dom.ContainsAny(names, "modified", "updated"):
		return modified
	case n.DataAtom == atom.Time || dom.ContainsAny(names, "date", "datum", "fecha", "time", "byline", "meta", "submitted"):
		return labelled
	}
	return noClue
}

// searchLine offers the date in a text that is too short to be prose, or the
// one that opens a paragraph.
func (d *dateSearch) searchLine(text string, c clue) {
	const shortest, longest, intro = 6, 160, 24
	if text = strings.TrimSpace(text); len(text) > longest {
		text = text[:intro]
	}
	if c <= d.clue || len(text) < shortest || !strings.ContainsAny(text, "012") {
		return
	}
	lead := strings.ToLower(text[:strings.IndexAny(text, "0123456789")])
	if dom.ContainsAny(lead, "update", "modifi", "aktualis", "geändert", "mis à jour", "actualiz") {
		c = min(c, modified)
	}
	d.offer(c, readable.Fold(text))
}

func (d *dateSearch) searchScript(code string) {
	for d.clue < inScript {
		i := strings.Index(code, "ubli")
		if i < 0 {
			return
		}
		if m := dateInScript().FindStringSubmatch(code[i:min(i+100, len(code))]); m != nil {
			d.offer(inScript, m[1])
		}
		code = code[i+1:]
	}
}
