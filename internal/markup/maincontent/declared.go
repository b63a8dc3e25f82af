package maincontent

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// declared is what a page says of itself to programs.
type declared struct {
	title, description             string
	article, product, forum, index bool
}

func (d *declared) note(n *html.Node) {
	switch {
	case n.DataAtom == atom.Meta:
		d.noteMeta(n)
	case n.FirstChild == nil:
	case n.DataAtom == atom.Title && d.title == "":
		d.title = n.FirstChild.Data
	case n.DataAtom == atom.Script && attr(n, "type") == "application/ld+json":
		for rest, more := n.FirstChild.Data, true; more; {
			_, rest, more = strings.Cut(rest, `@type"`)
			kind, _, _ := strings.Cut(strings.TrimLeft(rest, ": \n\t[\""), `"`)
			d.noteType(kind)
		}
	}
}

func (d *declared) noteMeta(n *html.Node) {
	switch property := attr(n, "property"); {
	case property == "og:type":
		kind := strings.ToLower(attr(n, "content"))
		d.article = d.article || kind == "article"
		d.product = d.product || strings.HasSuffix(kind, "product")
	case d.description == "" && (property == "og:description" || attr(n, "name") == "description"):
		d.description = attr(n, "content")
	}
}

// noteType takes a type of schema.org.
func (d *declared) noteType(kind string) {
	switch kind {
	case "Article", "NewsArticle", "BlogPosting":
		d.article = true
	case "Product", "ProductGroup":
		d.product = true
	case "DiscussionForumPosting", "QAPage":
		d.forum = true
	case "CollectionPage", "ItemList":
		d.index = true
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
