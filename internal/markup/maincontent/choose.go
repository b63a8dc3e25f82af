package maincontent

import (
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/boost"
)

// A choice is the blocks of a page that are kept so far.
type choice struct {
	page    *Page
	chances []float32
	keep    []bool
	likely  []int32 // how many letters the model keeps before each block, and in all
	body    *node   // the innermost element that holds nearly all that the model keeps
}

// choose says which blocks to keep, given their log-odds of being content.
func (p *Page) choose(scores []float32, scope scope) []bool {
	if len(scores) == 0 {
		return nil
	}
	n := len(scores)
	c := choice{page: p, chances: make([]float32, n), keep: make([]bool, n), likely: make([]int32, n+1)}
	for i, score := range scores {
		c.chances[i] = boost.Probability(score)
	}
	if p.isThread() {
		c.favourReplies()
	}
	c.doubtRepeats()
	c.ruleOut()
	c.keepLikely()
	c.findBody()

	// The labels count words, so the model cares little for a short block that a reader would miss.
	if p.isPlain() && !p.isArticle() {
		c.keepPlainPage()
	}
	c.keepManual(scope)
	c.fillGaps(scope)
	c.keepWholes()
	if p.headline >= 0 {
		c.settleHeadline(scope)
		c.keepProduct()
	}
	c.keepHeadings()

	if !slices.Contains(c.keep, true) {
		c.keepLikely()
	}
	return c.keep
}

// isArticle reports whether the page says that it is one, and nothing else.
func (p *Page) isArticle() bool {
	return p.declared.article && !p.declared.product && !p.isThread()
}

// isPlain reports whether the page has as little markup as a manual's or a home-made one.
func (p *Page) isPlain() bool {
	const mostNames = 60
	return p.markingNames <= mostNames
}

func (p *Page) marksOf(block int32) marks { return p.nodes[p.blocks[block].owner].within }

func (p *Page) isThread() bool { return p.declared.forum || !p.isPlain() && p.kinds[Thread] > 0 }

// favourReplies overrules the model where a thread's replies are marked up as
// comments, which it has learnt to drop from articles.
func (c *choice) favourReplies() {
	const likely = 0.6
	p := c.page
	for i := range int32(len(c.chances)) {
		b := &p.blocks[i]
		isReply := p.marksOf(i)&(peripheral|inAside|inForm|isHidden) == isDiscussion
		g := &p.groups[b.group]
		if isReply && b.first == i && !b.isLink() && g.prose > sentence*g.blocks {
			c.chances[i] = max(c.chances[i], likely)
		}
	}
}

// doubtRepeats halves the chances of blocks that only repeat earlier words, as a reply's
// quotation or a copy for small screens does. In an article the first may be the teaser.
func (c *choice) doubtRepeats() {
	const leastWords, nearlyAll = 9, 0.95
	p := c.page
	if p.isPlain() || p.likeliestKind() == Article {
		return
	}
	for i := range p.blocks {
		if b := &p.blocks[i]; b.words.len() >= leastWords && b.repeatShare() > nearlyAll {
			c.chances[i] /= 2
		}
	}
}

// hasOwnText reports whether a page has a text apart from its comments, as a thread has not.
func (p *Page) hasOwnText() bool {
	const unlikely, doubtful = -2.5, -1 // log-odds; a plain page gives fewer signs of its kind
	enough := int32(6 * sentence)
	if p.isArticle() || p.headline >= 0 && p.marksOf(p.headline)&inArticle != 0 {
		enough = 2 * sentence
	}
	noThread := p.kinds[Thread] < unlikely && (p.isArticle() || p.kinds[Article] > 0)
	if p.isPlain() {
		noThread = p.kinds[Thread] < doubtful
	}
	return noThread && !p.declared.forum && p.totals[len(p.blocks)].freeProse > enough
}

// ruleOut takes the chances of what is surely not content, on a page that has anything else.
func (c *choice) ruleOut() {
	unwanted := isConsent | inLandmark
	if c.page.hasOwnText() {
		unwanted |= isDiscussion
	}
	isUnwanted := func(i int) bool {
		within := c.page.marksOf(int32(i))
		return within&unwanted != 0 || within&(isUnseen|inPanel) == isUnseen
	}
	hasOther := false
	for i := range c.chances {
		hasOther = hasOther || !isUnwanted(i)
	}
	for i := range c.chances {
		if hasOther && isUnwanted(i) {
			c.chances[i] = 0
		}
	}
}

// keepLikely keeps the blocks that give the best expected F1, which are those
// whose chance is over half of that F1. So the less sure the model is of a
// page, the more of it is kept.
func (c *choice) keepLikely() {
	const rounds = 4
	var threshold float32
	// On some kinds of page a doubtful block is mostly a teaser or a signature.
	strictness := [Kinds]float32{Article: 1.25, Thread: 1.25, Product: 1.15, Catalogue: 1, Other: 1}[c.page.likeliestKind()]
	for range rounds {
		var right, kept, wanted float32
		for i, chance := range c.chances {
			letters := float32(c.page.blocks[i].letters)
			wanted += chance * letters
			if chance > threshold {
				right += chance * letters
				kept += letters
			}
		}
		threshold = strictness * right / (kept + wanted + 1)
	}
	for i, chance := range c.chances {
		c.keep[i] = chance > threshold
		c.likely[i+1] = c.likely[i]
		if c.keep[i] {
			c.likely[i+1] += c.page.blocks[i].letters
		}
	}
}

// keptIn returns how many letters of these blocks the model itself keeps.
func (c *choice) keptIn(blocks span) int32 { return c.likely[blocks.end] - c.likely[blocks.start] }

func (c *choice) findBody() {
	p := c.page
	c.body = &p.nodes[0]
	all := c.keptIn(c.body.blocks)
	for i := range p.nodes {
		if n := &p.nodes[i]; n.blocks.len() > 1 && c.keptIn(n.blocks) >= max(all-all/10, 1) {
			c.body = n
		}
	}
}

// settleHeadline keeps the headline, but not in an article's bare text.
func (c *choice) settleHeadline(scope scope) {
	switch p := c.page; {
	case scope == document:
		c.keep[p.headline] = true
	case p.blocks[p.headline].tag == atom.H1:
		c.keep[p.headline] = !p.isArticle()
	}
}
