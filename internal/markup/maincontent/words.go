package maincontent

import "slices"

func (p *Page) tokensOf(s span) []Token { return p.tokens[s.start:s.end] }

// firstWords returns those of a block's words that are looked up in the lexicon.
func (p *Page) firstWords(b *block) []Token {
	const lookedUp = 12
	return p.tokensOf(b.words)[:min(b.words.len(), lookedUp)]
}

// readWords notes the first words of each block, unless it is content whatever they are.
func (p *Page) readWords() {
	const mostWords = 60
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.depth > 0 || i == 0 || n.blocks.len() == 0 { // only texts have no depth
			continue
		}
		b := &p.blocks[n.blocks.start]
		if p.isPlainText(b) && headingLevel(b.tag) == 0 {
			continue
		}
		if b.words.len() == 0 {
			b.words = span{int32(len(p.tokens)), int32(len(p.tokens))}
		}
		p.tokens = appendWords(p.tokens, n.source.Data, int(b.words.start)+mostWords)
		b.words.end = int32(len(p.tokens))
	}
}

// findHeadline picks the heading that is most like the page's title.
func (p *Page) findHeadline() {
	const mostWords = 30
	var title wordSet
	title.add(appendWords(make([]Token, 0, mostWords), p.declared.title, mostWords))
	p.headline = -1
	var best int32
	for i := range p.blocks {
		b := &p.blocks[i]
		words := p.firstWords(b)
		b.inTitle = title.count(words)
		if level := headingLevel(b.tag); level == 0 || level > 3 {
			continue
		}
		score := 2*b.inTitle - int32(len(words)) - 2
		if headingLevel(b.tag) == 1 {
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

// findTopic counts each block's long words, and those that the page's title or description has too.
func (p *Page) findTopic() {
	const mostWords = 60
	var topic wordSet
	topic.add(appendWords(make([]Token, 0, mostWords), p.declared.title+" "+p.declared.description, mostWords))
	if p.headline >= 0 {
		topic.add(p.firstWords(&p.blocks[p.headline]))
	}
	for i := range p.blocks {
		b := &p.blocks[i]
		for _, word := range p.tokensOf(b.words) {
			if word.isLong() {
				b.longWords++
				if topic.has(word) {
					b.onTopic++
				}
			}
		}
	}
}

// repeatShare is the share of the block's runs of three words that the page has had before.
func (b *block) repeatShare() float32 { return ratio(b.repeats, b.words.len()-2) }

// findRepeats counts each block's runs of three words that the page has had before, as a quotation's are.
func (p *Page) findRepeats() {
	const spread = 2654435761 // Knuth's, to mix the low bits into the high ones
	for i := range p.blocks {
		b := &p.blocks[i]
		words := p.tokensOf(b.words)
		for j := 2; j < len(words); j++ {
			run := ((words[j-2]*hashPrime^words[j-1])*hashPrime ^ words[j]) * spread
			at, bit := run>>21, uint64(1)<<(run>>15%64)
			if p.runs[at]&bit != 0 {
				b.repeats++
			}
			p.runs[at] |= bit
		}
	}
}
