package maincontent

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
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
	case n.DataAtom == atom.Link && attr(n, "rel") == "canonical":
		d.address = attr(n, "href")
	case n.FirstChild == nil:
	case n.DataAtom == atom.Title && d.title == "":
		d.title = n.FirstChild.Data
	case n.DataAtom == atom.Script && attr(n, "type") == "application/ld+json":
		_, rest, found := strings.Cut(n.FirstChild.Data, `@type"`)
		for ; found; _, rest, found = strings.Cut(rest, `@type"`) {
			kind, _, _ := strings.Cut(strings.TrimLeft(rest, ": \n\t[\""), `"`)
			d.noteType(kind)
		}
	}
}

func (d *declared) noteMeta(n *html.Node) {
	switch property := attr(n, "property"); {
	case property == "og:type":
		kind := strings.ToLower(attr(n, "content"))
		d.noteType(kind)
		d.product = d.product || strings.HasSuffix(kind, "product")
	case property == "og:url" && d.address == "":
		d.address = attr(n, "content")
	case d.description == "" && (property == "og:description" || attr(n, "name") == "description"):
		d.description = attr(n, "content")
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

// readSigns notes the words of the page's address, title and types, which tell its kind.
func (p *Page) readSigns() {
	const wordsEach = 12
	start := len(p.tokens)
	d := &p.declared
	// A title ends with the site's name.
	ending := d.title[max(strings.LastIndexAny(d.title, "|-:"), 0):]
	for _, text := range [...]string{d.address, ending, strings.Join(d.types, " ")} {
		p.tokens = appendWords(p.tokens, text, len(p.tokens)+wordsEach)
	}
	p.signs = span{int32(start), int32(len(p.tokens))}
	for i := start; i < len(p.tokens); i++ {
		p.tokens[i] *= hashPrime // to tell them from the same words in names
	}
}

// findHeadline counts the words of the page's title in each block, and picks
// the heading that is most like it.
func (p *Page) findHeadline() {
	const mostWords = 30
	var title wordSet
	for _, word := range appendWords(make([]Token, 0, mostWords), p.declared.title, mostWords) {
		title.add(word)
	}
	p.headline = -1
	var best int32
	for i := range p.blocks {
		b := &p.blocks[i]
		b.onTopic = title.count(p.tokensOf(b.words))
		if level := headingLevel(b.tag); level == 0 || level > 3 {
			continue
		}
		score := 2*b.onTopic - b.words.len() - 2
		if b.tag == atom.H1 {
			score = max(score+6, 1)
		}
		if score > best {
			p.headline, best = int32(i), score
		}
	}
}

// findSummary picks the longest block that starts as the page's description does.
func (p *Page) findSummary() {
	const leastWords = 6
	start := appendWords(make([]Token, 0, leastWords), p.declared.description, leastWords)
	p.summary = -1
	var longest int32
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.letters > longest && b.words.len() >= leastWords && slices.Equal(p.tokensOf(b.words)[:leastWords], start) {
			p.summary, longest = int32(i), b.letters
		}
	}
}
