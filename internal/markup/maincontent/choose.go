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
	body    *node // the innermost element that holds nearly all that the model keeps
}

// Choose says which blocks to keep, given their log-odds of being content.
func (p *Page) Choose(scores []float32, scope Scope) []bool {
	if len(scores) == 0 {
		return nil
	}
	c := choice{page: p, chances: make([]float32, len(scores)), keep: make([]bool, len(scores))}
	for i, score := range scores {
		c.chances[i] = boost.Probability(score)
	}
	c.ruleOut()
	c.keepLikely()
	c.findBody()

	// The labels count words, so the model cares little for a short block that a reader would miss.
	if p.isPlain() && !p.isArticle() {
		c.keepPlainPage()
	}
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
	return p.declared.article && !p.declared.product && !p.declared.forum
}

// isPlain reports whether the page has as little markup as a manual's or a home-made one.
func (p *Page) isPlain() bool {
	const mostNames = 60
	return len(p.names) <= mostNames
}

func (p *Page) marksOf(block int32) marks { return p.nodes[p.blocks[block].owner].within }

// hasOwnText reports whether a page has a text apart from its comments, as a thread has not.
func (p *Page) hasOwnText() bool {
	const unlikely = -1.5
	enough := int32(6 * sentence)
	if p.isArticle() || p.headline >= 0 && p.marksOf(p.headline)&inArticle != 0 {
		enough = 2 * sentence
	}
	noThread := !p.declared.forum && (p.isPlain() || p.kind(OfThread) < unlikely)
	return noThread && p.totals[len(p.blocks)].freeProse > enough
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
		threshold = right / (kept + wanted + 1)
	}
	for i, chance := range c.chances {
		c.keep[i] = chance > threshold
	}
}

// keptLetters returns how many letters are kept before each block, and in all.
func (c *choice) keptLetters() []int32 {
	sums := make([]int32, len(c.keep)+1)
	for i, keep := range c.keep {
		sums[i+1] = sums[i]
		if keep {
			sums[i+1] += c.page.blocks[i].letters
		}
	}
	return sums
}

func (c *choice) findBody() {
	p, kept := c.page, c.keptLetters()
	most := kept[len(c.keep)] - kept[len(c.keep)]/10
	c.body = &p.nodes[0]
	for i := range p.nodes {
		if n := &p.nodes[i]; n.blocks.len() > 1 && kept[n.blocks.end]-kept[n.blocks.start] >= max(most, 1) {
			c.body = n
		}
	}
}

// settleHeadline keeps the headline, but not in an article's bare text.
func (c *choice) settleHeadline(scope Scope) {
	switch p := c.page; {
	case scope == Document:
		c.keep[p.headline] = true
	case p.blocks[p.headline].tag == atom.H1:
		c.keep[p.headline] = !p.isArticle()
	}
}
