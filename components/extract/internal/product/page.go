package product

import (
	"cmp"
	"math"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// A page is what a document shows, in order, with the product's heading found.
type page struct {
	resp        *components.Response
	doc         *html.Node
	format      convert.Format
	tags        map[string]string // meta tags, by their names in lower case
	elements    []*element
	texts       []text
	topHeadings []*element // its h1 elements
	heading     *element   // nil if there is none
}

type element struct {
	node     *html.Node
	parent   *element
	names    dom.Names
	position int // how many texts come before it
	size     int // bytes of text within it
	count    int // elements within it

	hasLink, hasPicture, hasDigit bool

	holdsHeading bool
	isAside      bool // in a menu, a basket, a list of other products or the like
	isStruck     bool
}

// A text is a text node that is not blank.
type text struct {
	words string
	in    *element
}

func readPage(resp *components.Response, doc *html.Node) *page {
	p := &page{resp: resp, doc: doc, tags: map[string]string{}}
	for n := range dom.All(doc, atom.Meta) {
		name := strings.ToLower(cmp.Or(readable.Attr(n, "property"), readable.Attr(n, "name")))
		if p.tags[name] == "" {
			p.tags[name] = readable.Fold(readable.Attr(n, "content"))
		}
	}
	p.format.Page = &convert.Page{Source: resp}
	if root := dom.First(doc, atom.Html); root != nil {
		p.format.Lang = cmp.Or(readable.Attr(root, "lang"), p.tags["og:locale"])
	}
	if body := dom.First(doc, atom.Body); body != nil {
		p.add(body, &element{node: doc})
	}
	return p
}

func (p *page) add(n *html.Node, parent *element) {
	e := &element{node: n, parent: parent, position: len(p.texts), hasPicture: n.DataAtom == atom.Img}
	if n.DataAtom != atom.Body {
		e.names = dom.NamesOf(n)
	}
	e.hasLink = n.DataAtom == atom.A && leadsAway(readable.Attr(n, "href"))
	e.isStruck = parent.isStruck || isStruck(e)
	p.elements = append(p.elements, e)
	if n.DataAtom == atom.H1 {
		p.topHeadings = append(p.topHeadings, e)
	}
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			if words := strings.TrimSpace(c.Data); words != "" {
				p.texts = append(p.texts, text{words, e})
				e.size += len(words)
				e.hasDigit = e.hasDigit || strings.ContainsAny(words, digits)
			}
		case c.Type == html.ElementNode && isShown(c):
			p.add(c, e)
		}
	}
	parent.size += e.size
	parent.count += e.count + 1
	parent.hasLink = parent.hasLink || e.hasLink
	parent.hasPicture = parent.hasPicture || e.hasPicture
	parent.hasDigit = parent.hasDigit || e.hasDigit
}

const digits = "0123456789"

func leadsAway(href string) bool {
	return href != "" && href[0] != '#' && !strings.HasPrefix(href, "javascript:")
}

func isShown(n *html.Node) bool {
	if readable.IsUnread(n) || readable.IsHidden(n) || n.DataAtom == atom.Select || n.DataAtom == atom.Svg {
		return false
	}
	// A class such as md:block shows it again on wider screens.
	class := readable.Attr(n, "class")
	for name := range strings.FieldsSeq(class) {
		if name == "hidden" || name == "hide" || name == "d-none" || name == "ng-hide" || name == "is-hidden" {
			return strings.Contains(class, ":") || strings.Contains(class, "-block") || strings.Contains(class, "-flex")
		}
	}
	return true
}

// isStruck is stricter than [readable.StrikesOut], for which a class such as
// old-price is enough. Here that is weaker evidence: see [isNamedFormer].
func isStruck(e *element) bool {
	name := e.node.DataAtom
	return name == atom.Del || name == atom.S || name == atom.Strike ||
		strings.Contains(readable.Attr(e.node, "style"), "line-through") || e.names.Has("strike", "line through", "crossed")
}

// isShort reports whether the element has some text, of at most so many bytes, and is quick to read.
func (e *element) isShort(most int) bool { return e.size > 0 && e.size <= most && e.count < 100 }

// namesUp returns the names of the element and of those around it, short of the
// one that also holds the heading.
func (e *element) namesUp(levels int) (names dom.Names) {
	for ; e != nil && levels > 0 && !e.holdsHeading; e, levels = e.parent, levels-1 {
		names += e.names
	}
	return names
}

// longestName is the most bytes in a product's name.
const longestName = 400

// findHeading picks the element that names the product.
func (p *page) findHeading(declared string) {
	titles := []string{declared, p.tags["og:title"], p.resp.Title()}
	most, topScore := 1.0, 1.5
	if len(p.topHeadings) > 3 { // the page heads each of its parts so
		topScore = 0.4
	}
	for _, e := range p.elements {
		var score float64
		switch name := e.node.DataAtom; {
		case !e.isShort(longestName):
			continue
		case name == atom.H1:
			score = topScore
		case e.names.Has("product name", "product title", "productname", "producttitle") || readable.Attr(e.node, "itemprop") == "name":
			score = 0.4
		case name == atom.H2 || name == atom.H3:
			score = 0.3
		default:
			continue
		}
		if e.hasLink || e.parent.node.DataAtom == atom.A || e.namesUp(4).Has("logo", "breadcrumb", "modal", "sticky") {
			score--
		}
		words := readable.Text(e.node)
		score += 3 * max(likeness(words, titles[0]), likeness(words, titles[1]), likeness(words, titles[2]))
		if score > most {
			p.heading, most = e, score
		}
	}
	for e := p.heading; e != nil; e = e.parent {
		e.holdsHeading = true
	}
}

func (p *page) headingText() string {
	if p.heading == nil {
		return ""
	}
	return readable.Text(p.heading.node)
}

// likeness is the share of their words that two names have in common, from 0 to 1.
func likeness(a, b string) float64 {
	if a == "" || b == "" || len(a) > longestName || len(b) > longestName {
		return 0
	}
	a, b = dom.Plain(a), dom.Plain(b)
	words, padded := strings.Fields(a), " "+b+" "
	shared := 0
	for _, word := range words {
		if strings.Contains(padded, " "+word+" ") {
			shared++
		}
	}
	return min(1, 2*float64(shared)/float64(len(words)+strings.Count(b, " ")+1))
}

// markLists sets aside the parts of the page that are not about its product.
func (p *page) markLists() {
	type look struct {
		parent *element
		name   atom.Atom
		class  string
	}
	lookOf := func(e *element) (look, bool) {
		class, _, _ := strings.Cut(strings.TrimSpace(readable.Attr(e.node, "class")), " ")
		name := e.node.DataAtom
		isCard := e.hasLink && e.hasDigit && e.size < 600 && !e.holdsHeading && class != "row" &&
			(name == atom.Article || e.hasPicture && (class != "" || name == atom.Li))
		return look{e.parent, name, class}, isCard
	}
	cards := map[look]int{}
	for _, e := range p.elements {
		if l, isCard := lookOf(e); isCard {
			cards[l]++
		}
	}
	for _, e := range p.elements {
		l, isCard := lookOf(e)
		name := e.node.DataAtom
		isNamed := name == atom.Nav || name == atom.Footer || e.names.Has(asideNames...)
		// With no heading, a wrapper of the whole page could be taken for its menu.
		isMost := e.size > p.elements[0].size/2 && p.heading == nil
		e.isAside = !e.holdsHeading && !isMost && (e.parent.isAside || isNamed || isCard && cards[l] > 1)
	}
}

// remoteness is 0 beside the heading, and grows by 1 as the texts between them double.
func (p *page) remoteness(e *element) float64 {
	if p.heading == nil {
		return 2
	}
	between := e.position - p.heading.position
	if between < 0 {
		between *= -3 // facts mostly follow the heading
	}
	return math.Log2(1 + float64(between)/12)
}

// plainAt returns the words of a short text, or "" if it is long or absent.
func (p *page) plainAt(i int) string {
	const longest = 80
	if i < 0 || i >= len(p.texts) || len(p.texts[i].words) > longest {
		return ""
	}
	return dom.Plain(p.texts[i].words)
}
