package maincontent

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// marksOf returns those of a block's marks that set it apart from the body of the content.
func (c *choice) marksOf(i int32) marks { return c.page.marksOf(i) &^ c.body.within }

// isFree reports whether a block's markup says nothing against it.
func (c *choice) isFree(i int32) bool {
	within := c.marksOf(i)
	if within&inPanel != 0 {
		within &^= isHidden
	}
	if within&inCallout != 0 {
		within &^= inAside
	}
	return within&(setApart|inAside|inForm) == 0 && c.chances[i] > 0
}

func (c *choice) keepsAny(blocks span) bool {
	return slices.Contains(c.keep[blocks.start:blocks.end], true)
}

func (b *block) isLink() bool { return 3*(b.links+b.anchorLinks) > 2*b.letters }

// opensPanel reports whether a click on the block shows the next.
func (b *block) opensPanel() bool { return b.marks&isToggle != 0 || b.tag == atom.Summary }

// keepPlainPage keeps all that is free, but for links outside the body. On a
// plain page the model has little to go by, and little is not content.
func (c *choice) keepPlainPage() {
	const leastChance = 0.05 // of a link
	p := c.page
	for i := int32(len(c.keep)) - 1; i >= 0; i-- {
		b, next := &p.blocks[i], i+1
		switch {
		case !c.isFree(i):
		case b.isLink():
			c.keep[i] = c.keep[i] || c.body.blocks.has(i) && c.chances[i] > leastChance
		case headingLevel(b.tag) > 1 && p.around(i).blocks.has(next) && p.blocks[next].isLink():
			c.keep[i] = c.keep[next] // it shares the fate of its list of links
		default:
			c.keep[i] = true
		}
	}
}

// keepManual keeps what is free in the body of a manual or a wiki, if that is what the page is.
func (c *choice) keepManual(scope scope) {
	const leastChance = 0.15 // in bare text, which is better without long lists of references
	p := c.page
	for at := int32(0); int(at) < len(p.nodes); at++ {
		n := &p.nodes[at]
		if n.own&inManual == 0 {
			continue
		}
		if 2*c.keptIn(n.blocks) > c.keptIn(p.nodes[0].blocks) {
			for i := n.blocks.start; i < n.blocks.end; i++ {
				c.keep[i] = c.keep[i] || c.isFree(i) && (scope == document || c.marksOf(i)&inList == 0 || c.chances[i] > leastChance)
			}
		}
		at = n.after - 1
	}
}

// fillGaps keeps the code, the call-outs and the like that stand within kept text.
func (c *choice) fillGaps(scope scope) {
	const reach = 4
	p := c.page
	keptOfGroup := make([]int32, len(p.groups))
	for i, keep := range c.keep {
		if keep {
			keptOfGroup[p.blocks[i].group] += p.blocks[i].letters
		}
	}
	for i := c.body.blocks.start; i < c.body.blocks.end; i++ {
		if c.keep[i] || !c.keepsAny(p.clamp(i-reach, i+2)) {
			continue
		}
		b, within := &p.blocks[i], c.marksOf(i)
		switch {
		case scope == document && within&(inFigure|inCaption) != 0, b.tag == atom.Pre, within&inCode != 0 && !b.isLink():
			c.keep[i] = within&(peripheral|inAside|inButton|isHidden|inNoscript) == 0
		case !c.isFree(i) || b.isLink():
		case within&inCallout != 0, within&inPanel != 0 && i > 0 && p.blocks[i-1].opensPanel():
			c.keep[i] = true
		default:
			likeKept := 4*keptOfGroup[b.group] > 3*p.groups[b.group].letters
			isBareSentence := b.last == '.' && b.links+b.italic+b.bold == 0
			c.keep[i] = likeKept && b.first == i && (isBareSentence || c.keepsAny(p.clamp(i+1, i+1+reach)))
		}
	}
}

// keepWholes completes each table, list and quotation of which most is kept, and each table within the text.
func (c *choice) keepWholes() {
	const leastChance = 0.1 // of a div in it
	p := c.page
	for at := int32(0); int(at) < len(p.nodes); at++ {
		n := &p.nodes[at]
		switch n.source.DataAtom {
		case atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote:
		default:
			continue
		}
		isLayout := n.source.DataAtom == atom.Table && n != c.body && n.blocks.covers(c.body.blocks)
		isMostlyKept := 2*c.keptIn(n.blocks) > p.sum(n.blocks).letters()
		if isLayout || !isMostlyKept && !c.isTableInText(n) {
			continue
		}
		for i := n.blocks.start; i < n.blocks.end; i++ {
			c.keep[i] = c.keep[i] || c.isFree(i) && (p.blocks[i].tag != atom.Div || c.chances[i] > leastChance)
		}
		at = n.after - 1
	}
}

// isTableInText reports whether n is a table of values between blocks that are kept.
func (c *choice) isTableInText(n *node) bool {
	p, blocks := c.page, n.blocks
	return n.source.DataAtom == atom.Table && blocks.len() > 1 && p.blocks[blocks.end-1].tag == atom.Tr &&
		c.keepsAny(p.clamp(blocks.start-2, blocks.start)) && c.keepsAny(p.clamp(blocks.end, blocks.end+2))
}

// keepProduct keeps a product's name, price and specifications, if the page
// has a price near its headline or says that it is a product's.
func (c *choice) keepProduct() {
	p := c.page
	if price := c.findPrice(); price >= 0 {
		c.keep[price], c.keep[p.headline] = true, true
	} else if !p.declared.product {
		return
	}
	for i := p.headline; int(i) < len(c.keep); i++ {
		c.keep[i] = c.keep[i] || c.isSpecification(i)
	}
}

// findPrice returns the first price after the headline, or -1.
func (c *choice) findPrice() int32 {
	const reach = 15
	p := c.page
	near := p.clamp(p.headline+1, p.headline+reach)
	for i := near.start; i < near.end; i++ {
		b := &p.blocks[i]
		isPrice := b.marks&inPrice != 0 || b.currency > 0 && !p.isArticle()
		if isPrice && b.digits > 0 && b.letters < sentence && c.marksOf(i)&(peripheral|isHidden) == 0 {
			return i
		}
	}
	return -1
}

func (c *choice) isSpecification(i int32) bool {
	const leastChance, leastInBody = 0.1, 0.02 // of a row that nothing names
	p := c.page
	b, within, chance := &p.blocks[i], c.marksOf(i), c.chances[i]
	if within&(peripheral|inAside|inButton) != 0 || chance == 0 || b.isLink() {
		return false
	}
	isNamed := within&inSpecs != 0 || b.heading >= 0 && p.namesSpecs(b.heading) && p.around(b.heading).blocks.has(i)
	if b.tag == atom.Tr || b.tag == atom.Dt || b.tag == atom.Dd {
		return isNamed || chance > leastChance || chance > leastInBody && c.body.blocks.has(i)
	}
	return isNamed && b.first == i
}

// namesSpecs reports whether a heading is that of a product's specifications.
func (p *Page) namesSpecs(heading int32) bool {
	return slices.ContainsFunc(p.tokensOf(p.blocks[heading].words), func(t Token) bool { return wordMarks().find(t).value == inSpecs })
}

// keepHeadings keeps a heading, a term or a question when the block under it is kept.
func (c *choice) keepHeadings() {
	p := c.page
	for i := int32(len(c.keep)) - 2; i >= 0; i-- {
		b := &p.blocks[i]
		isTitle := headingLevel(b.tag) > 1 || b.tag == atom.Dt || b.tag == atom.Summary || b.tag == atom.Caption ||
			b.opensPanel() && b.last == '?'
		if !isTitle || !c.keep[i+1] || i == p.headline {
			continue
		}
		section := p.around(i).blocks
		isSubtitle := p.isArticle() && section.start <= p.headline && !c.body.blocks.has(i)
		standsApart := c.marksOf(i)&^c.marksOf(i+1)&(peripheral|isHidden|isAuxiliary) != 0
		c.keep[i] = c.keep[i] || section.has(i+1) && !isSubtitle && !standsApart
	}
}
