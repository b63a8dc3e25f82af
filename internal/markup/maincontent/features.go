package maincontent

import (
	"golang.org/x/net/html/atom"
)

// The model's trees refer to features by their position, so any change in this
// file or in records.go needs a new model.

func ratio(part, whole int32) float32 { return float32(part) / float32(max(whole, 1)) }

func flag(is bool) float32 {
	if is {
		return 1
	}
	return 0
}

// ScoreByRule returns the log-odds of a block that the model need not be asked about.
// That is a large share of all blocks.
func (p *Page) ScoreByRule(index int) (score float32, ok bool) {
	const menuScore, textScore = -7, 5
	b := &p.blocks[index]
	switch {
	case p.isMenuLink(b):
		return menuScore, true
	case p.isPlainText(b):
		return textScore, true
	}
	return 0, false
}

func (p *Page) isMenuLink(b *block) bool {
	within := p.nodes[b.owner].within
	return b.isLink() && within&(isNavigation|isFooter) != 0 && (within&inLandmark != 0 || within&(inMain|inArticle) == 0)
}

// isPlainText reports whether a block is a manual's paragraph or is on a plain page,
// where little is not content, and neither its links nor its markup speak against it.
func (p *Page) isPlainText(b *block) bool {
	within := p.nodes[b.owner].within
	if b.isLink() || within&(setApart|inAside|inForm) != 0 {
		return false
	}
	return p.isPlain() && !p.declared.article || within&inManual != 0 && (b.tag == atom.P || b.tag == atom.Pre)
}

// Features appends to row what the model knows of a block.
func (p *Page) Features(row []float32, index int) []float32 {
	i := int32(index)
	row = p.textFeatures(row, i)
	row = p.markupFeatures(row, i)
	row = p.neighbourFeatures(row, i)
	row = p.ancestorFeatures(row, i)
	row = p.recordFeatures(row, i)
	return p.pageFeatures(row, i)
}

func (p *Page) textFeatures(row []float32, i int32) []float32 {
	b := &p.blocks[i]
	each := 1 / float32(max(b.letters, 1))
	return append(row,
		float32(b.letters), float32(b.pieces),
		each*float32(b.links), each*float32(b.anchorLinks), each*float32(b.bold), each*float32(b.italic), each*float32(b.code),
		each*float32(b.capitals), each*float32(b.digits), each*float32(b.stops), each*float32(b.commas), float32(b.currency),
		flag(b.startsWithLink), flag(b.trailsOff), flag(b.last == '.'), flag(b.last == ':'), flag(b.last == '?'),
		float32(p.blocks[b.first].copies), float32(i-b.first), b.wording,
		float32(b.pictures), float32(b.controls), ratio(b.inTitle, int32(len(p.firstWords(b)))),
		ratio(b.onTopic, b.longWords), b.repeatShare(), ratio(b.longWords, b.words.len()),
	)
}

// reported are the marks that are features.
var reported = [...]marks{
	inList, inTable, inQuote, inMain, inArticle, inBody, inPrice, inHeader, inFigure, inForm, inAside, inNoscript, inButton,
	inPanel, inCallout, isHidden, isAuxiliary, isBoilerplate, isDiscussion, isNavigation, isFooter | isConsent, peripheral | inAside,
}

func (p *Page) markupFeatures(row []float32, i int32) []float32 {
	b := &p.blocks[i]
	n := &p.nodes[b.owner]
	for _, mark := range &reported {
		row = append(row, flag(n.within&mark != 0))
	}
	g := &p.groups[b.group]
	return append(row,
		flag(b.tag == atom.P), flag(b.tag == atom.Div), flag(b.tag == atom.Tr), float32(headingLevel(b.tag)),
		n.near, n.sum, n.lowest, n.highest, p.lexiconScore(i),
		float32(g.blocks), ratio(g.letters, g.blocks), ratio(g.links, g.letters), ratio(g.prose, p.totals[len(p.blocks)].prose),
		ratio(g.onTopic, g.longWords), ratio(g.repeats, g.words),
	)
}

// lexiconScore returns all that the lexicon makes of a block.
func (p *Page) lexiconScore(i int32) float32 {
	b := &p.blocks[i]
	n := &p.nodes[b.owner]
	sum := n.near + n.sum + b.wording
	if b.heading >= 0 {
		sum += p.blocks[b.heading].asHeading
	}
	return sum
}

// clamp returns the part of a range of blocks that exists.
func (p *Page) clamp(start, end int32) span {
	return span{max(start, 0), min(end, int32(len(p.blocks)))}
}

func (p *Page) neighbourFeatures(row []float32, i int32) []float32 {
	b := &p.blocks[i]
	for _, j := range [...]int32{i - 1, i + 1} {
		if j < 0 || int(j) == len(p.blocks) {
			row = append(row, 0, 0, 0, 0, 0)
			continue
		}
		o := &p.blocks[j]
		row = append(row, float32(o.letters), ratio(o.links, o.letters), p.lexiconScore(j), float32(headingLevel(o.tag)),
			float32(p.nodes[o.owner].depth-p.nodes[b.owner].depth))
	}
	const window = 5
	for _, blocks := range [...]span{p.clamp(i-window, i), p.clamp(i+1, i+1+window)} {
		m := p.sum(blocks)
		row = append(row, float32(m.freeProse()), ratio(m.links(), m.letters()))
	}
	if b.heading < 0 {
		return append(row, 0, 0, 0, b.asHeading)
	}
	h := &p.blocks[b.heading]
	return append(row, float32(i-b.heading), h.asHeading, ratio(h.links, h.letters), b.asHeading)
}

// around returns the innermost element that holds a block and others.
func (p *Page) around(i int32) *node {
	n := &p.nodes[p.blocks[i].owner]
	if n.blocks.len() > 1 {
		return n
	}
	return &p.nodes[n.wider]
}

func (p *Page) ancestorFeatures(row []float32, i int32) []float32 {
	const levels = 3
	whole := &p.totals[len(p.blocks)]
	n := p.around(i)
	row = append(row, ratio(i-n.blocks.start, n.blocks.len()-1), float32(n.blocks.end-i))
	for range levels {
		m := p.sum(n.blocks)
		row = append(row, float32(n.blocks.len()), ratio(m.letters(), n.blocks.len()), ratio(m.links(), m.letters()),
			ratio(m.prose(), whole.prose), float32(m.linkedHeadings()), flag(n.blocks.has(p.headline))+2*flag(n.blocks.has(p.summary)),
			ratio(m.onTopic(), m.longWords()), ratio(m.repeats(), m.words()), ratio(m.pictures(), n.blocks.len()), ratio(m.prices(), n.blocks.len()))
		n = &p.nodes[n.wider]
	}
	return row
}

// distance returns how many blocks i stands after a range, or before it if negative.
func distance(i int32, blocks span) float32 {
	return float32(i - min(max(i, blocks.start), blocks.end-1))
}

func (p *Page) pageFeatures(row []float32, i int32) []float32 {
	whole, before := &p.totals[len(p.blocks)], &p.totals[i]
	densest := &p.nodes[p.densest]
	dense := p.sum(densest.blocks)
	const far = 1000
	fromSummary := i - p.summary
	if p.summary < 0 {
		fromSummary = far
	}
	atHeadline := &p.totals[max(p.headline, 0)]
	return append(row,
		ratio(before.letters, whole.letters), ratio(before.freeProse, whole.freeProse),
		float32(whole.freeProse-p.totals[i+1].freeProse),
		float32(i-p.headline), float32(before.prose-atHeadline.prose), flag(i == p.headline), float32(fromSummary),
		distance(i, densest.blocks), float32(p.nodes[p.blocks[i].owner].depth-densest.depth),
		ratio(dense.freeProse(), whole.freeProse), ratio(dense.prose(), dense.letters()), ratio(dense.prose(), dense.headings()),
		float32(whole.freeProse), ratio(whole.freeProse, whole.prose), ratio(whole.prices, int32(len(p.blocks))), ratio(whole.code, whole.letters),
		float32(p.markingNames), ratio(whole.links, whole.letters), ratio(whole.linkedHeadings, whole.headings),
		p.kinds[Thread], p.kinds[Catalogue], p.kinds[Product], p.kinds[Article], p.kinds[Other],
		flag(p.declared.article), flag(p.declared.product), flag(p.declared.forum), flag(p.declared.index),
	)
}
