package maincontent

import (
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// declared is what a page says of itself to programs.
type declared struct {
	types                          []string // those of OpenGraph and schema.org, each once
	address, title, description    string
	article, product, forum, index bool
}

func (d *declared) note(n *html.Node) {
	switch {
	case n.DataAtom == atom.Meta:
		d.noteMeta(n)
	case n.DataAtom == atom.Link && readable.Attr(n, "rel") == "canonical":
		d.address = readable.Attr(n, "href")
	case n.FirstChild == nil:
	case n.DataAtom == atom.Title && d.title == "":
		d.title = n.FirstChild.Data
	case n.DataAtom == atom.Script && readable.Attr(n, "type") == "application/ld+json":
		_, rest, found := strings.Cut(n.FirstChild.Data, `@type"`)
		for ; found; _, rest, found = strings.Cut(rest, `@type"`) {
			kind, _, _ := strings.Cut(strings.TrimLeft(rest, ": \n\t[\""), `"`)
			d.noteType(kind)
		}
	}
}

func (d *declared) noteMeta(n *html.Node) {
	switch property := readable.Attr(n, "property"); {
	case property == "og:type":
		kind := strings.ToLower(readable.Attr(n, "content"))
		d.noteType(kind)
		d.product = d.product || strings.HasSuffix(kind, "product")
	case property == "og:url" && d.address == "":
		d.address = readable.Attr(n, "content")
	case d.description == "" && (property == "og:description" || readable.Attr(n, "name") == "description"):
		d.description = readable.Attr(n, "content")
	}
}

func (d *declared) noteType(kind string) {
	const mostTypes = 20
	if len(d.types) < mostTypes && !slices.Contains(d.types, kind) {
		d.types = append(d.types, kind)
	}
	switch kind {
	case "article", "Article", "NewsArticle", "BlogPosting":
		d.article = true
	case "Product", "ProductGroup":
		d.product = true
	case "DiscussionForumPosting", "QAPage":
		d.forum = true
	case "CollectionPage", "ItemList":
		d.index = true
	}
}

// readSigns notes the words of the page's address, title, types and headline, and its sizes, which tell its kind.
func (p *Page) readSigns() {
	const wordsEach = 12
	start := len(p.tokens)
	d := &p.declared
	// A title ends with the site's name.
	ending := d.title[max(strings.LastIndexAny(d.title, "|-:"), 0):]
	for _, text := range [...]string{d.address, ending, strings.Join(d.types, " ")} {
		p.tokens = appendWords(p.tokens, text, len(p.tokens)+wordsEach)
	}
	if p.headline >= 0 {
		p.tokens = append(p.tokens, p.firstWords(&p.blocks[p.headline])...)
	}
	p.appendSizes()
	p.signs = span{int32(start), int32(len(p.tokens))}
	for i := start; i < len(p.tokens); i++ {
		p.tokens[i] *= hashPrime // to tell them from the same words in names
	}
}

// appendSizes adds a token for the order of magnitude of each of the page's measures.
func (p *Page) appendSizes() {
	const paragraph = 200 // letters
	var discussion, buttons, paragraphs int32
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.marks&isDiscussion != 0 {
			discussion += b.letters
		}
		if b.marks&inButton != 0 {
			buttons++
		}
		if b.letters > paragraph {
			paragraphs++
		}
	}
	whole, list := &p.totals[len(p.blocks)], p.sum(p.nodes[p.longestList].blocks)
	for i, size := range [...]int32{
		whole.freeProse / 100, whole.prices, whole.code / 100, whole.linkedHeadings, whole.headings, whole.pictures, paragraphs, buttons,
		int32(16 * ratio(discussion, whole.letters)), int32(32 * ratio(whole.links, whole.letters)), int32(32 * ratio(whole.repeats, whole.words)),
		list.prices(), list.linkedHeadings(), list.pictures(), int32(16 * ratio(list.letters(), whole.letters)),
		int32(strings.Count(p.declared.address, "/")), int32(strings.Count(p.declared.address, "-")),
	} {
		magnitude := bits.Len32(uint32(size))
		p.tokens = append(p.tokens, Token((i+1)<<8|magnitude)*hashPrime)
	}
}
