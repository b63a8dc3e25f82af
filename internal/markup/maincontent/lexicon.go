package maincontent

import (
	"iter"
	"math"
	"strings"
)

// A Place is where a token stands, seen from a block.
type Place uint8

// The places.
const (
	NearName    Place = iota // in the names around it, the nearest counting most
	AnyName                  // in the names around it
	Wording                  // among its first words
	InHeading                // among those of the heading before it
	OfThread                 // in any name or among the words that the page declares, as a sign that the page is a forum's thread
	OfCatalogue              // likewise, a list of products or of other pages
	OfProduct
	OfArticle
	Places
)

// A Lexicon says how much each token, in each place, speaks for a block being
// content, or for a page being of a kind.
type Lexicon struct{ weights table[Weights] }

// Weights are those of one token, in units of [WeightUnit].
type Weights [Places]int8

// WeightUnit is the step in log-odds from one weight to the next.
const WeightUnit = 1.0 / 32

// NewLexicon returns a lexicon of these tokens.
func NewLexicon(weights map[Token]Weights) Lexicon { return Lexicon{newTable(weights)} }

// A Term is a token in a place.
type Term struct {
	Token Token
	Place Place
}

const (
	firstWords = 12  // how many of a block's words are looked up
	signShare  = 2   // what each word that a page declares counts for
	fading     = 0.6 // how much of a NearName's weight passes from a node to its child
)

// A name is a tag, or the value of an attribute such as class.
type name struct {
	tokens         span
	marks          marks
	first          Token // of its first class
	near, anywhere float32
}

// An opinion is what the lexicon makes of the names of a node and its ancestors.
type opinion struct{ near, sum, lowest, highest float32 }

// readMarkup notes an element's names and marks.
func (p *Page) readMarkup(e *node) {
	e.names.start = int32(len(p.refs))
	e.path = (e.path ^ uint32(p.refer(e.source.Data).first)) * hashPrime
	e.own = marksOf(e.source, func(key, names string) marks {
		n := p.refer(names)
		if key == "class" {
			e.path = (e.path ^ uint32(n.first)) * hashPrime
		}
		return n.marks
	})
	e.names.end = int32(len(p.refs))
}

// refer adds a name to those of the element being read. Pages repeat their
// names, so each is worked out once.
func (p *Page) refer(text string) *name {
	i, ok := p.nameIndex[text]
	if !ok {
		first, _, _ := strings.Cut(text, " ")
		n := name{first: tokenOf(first)}
		n.tokens.start = int32(len(p.tokens))
		n.marks = marksOfNames(text, func(t Token) { p.tokens = append(p.tokens, t) })
		if int(n.tokens.start) == len(p.tokens) {
			p.tokens = append(p.tokens, n.first)
		}
		n.tokens.end = int32(len(p.tokens))
		i = int32(len(p.names))
		p.names = append(p.names, n)
		p.nameIndex[text] = i
	}
	p.refs = append(p.refs, i)
	return &p.names[i]
}

// readWords notes the first words of each block.
func (p *Page) readWords() {
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.depth > 0 || i == 0 || n.blocks.len() == 0 { // only texts have no depth
			continue
		}
		b := &p.blocks[n.blocks.start]
		if b.words.len() == 0 {
			b.words = span{int32(len(p.tokens)), int32(len(p.tokens))}
		}
		p.tokens = appendWords(p.tokens, n.source.Data, int(b.words.start)+firstWords)
		b.words.end = int32(len(p.tokens))
	}
}

func (p *Page) tokensOf(s span) []Token { return p.tokens[s.start:s.end] }

// share is what each of n tokens counts for, so that a long list does not shout.
func share(n int32) float32 { return 3 / float32(2+n) }

// isWrapper reports whether n holds so much of the page that its names set nothing apart.
func (p *Page) isWrapper(n *node) bool {
	return 10*p.sum(n.blocks).letters() > 9*p.totals[len(p.blocks)].letters
}

// Terms yields the terms of a block, with how much each counts. The sum of
// their weights is what [Page.Consult] makes of the block.
func (p *Page) Terms(index int) iter.Seq2[Term, float32] {
	return func(yield func(Term, float32) bool) {
		more := true
		offer := func(tokens span, place Place, amount float32) {
			for _, token := range p.tokensOf(tokens) {
				more = more && yield(Term{token, place}, amount*share(tokens.len()))
			}
		}
		b := &p.blocks[index]
		offer(b.words, Wording, 1)
		if b.heading >= 0 {
			offer(p.blocks[b.heading].words, InHeading, 1)
		}
		nearness := float32(1)
		for n := &p.nodes[b.owner]; !p.isWrapper(n); n = &p.nodes[n.parent] {
			for _, ref := range p.refs[n.names.start:n.names.end] {
				offer(p.names[ref].tokens, NearName, nearness)
				offer(p.names[ref].tokens, AnyName, 1)
			}
			nearness *= fading
		}
	}
}

// kind returns the log-odds that the page is of a kind, from OfThread on.
func (p *Page) kind(of Place) float32 { return p.kinds[of-OfThread] }

// nameShare is what each of the page's names counts for, as a sign of its kind.
func (p *Page) nameShare() float32 { return 2 / float32(math.Sqrt(float64(len(p.names)))) }

// PageTerms yields the terms that tell whether the page is of one kind, with how much each counts.
func (p *Page) PageTerms(kind Place) iter.Seq2[Term, float32] {
	return func(yield func(Term, float32) bool) {
		for _, token := range p.tokensOf(p.signs) {
			if !yield(Term{token, kind}, signShare) {
				return
			}
		}
		for _, n := range p.names {
			for _, token := range p.tokensOf(n.tokens) {
				if !yield(Term{token, kind}, share(n.tokens.len())*p.nameShare()) {
					return
				}
			}
		}
	}
}

// Consult looks the page's tokens up in a lexicon, for [Page.Features].
func (p *Page) Consult(lexicon Lexicon) {
	p.kinds = [len(p.kinds)]float32{}
	for _, token := range p.tokensOf(p.signs) {
		for kind, weight := range lexicon.weights.find(token).value[OfThread:] {
			p.kinds[kind] += WeightUnit * signShare * float32(weight)
		}
	}
	for i := range p.names {
		n := &p.names[i]
		var near, anywhere int32
		var kinds [len(p.kinds)]int32
		for _, token := range p.tokensOf(n.tokens) {
			weights := &lexicon.weights.find(token).value
			near += int32(weights[NearName])
			anywhere += int32(weights[AnyName])
			for kind := range kinds {
				kinds[kind] += int32(weights[int(OfThread)+kind])
			}
		}
		unit := WeightUnit * share(n.tokens.len())
		n.near, n.anywhere = unit*float32(near), unit*float32(anywhere)
		for kind, sum := range kinds {
			p.kinds[kind] += unit * p.nameShare() * float32(sum)
		}
	}
	for i := range p.blocks {
		b := &p.blocks[i]
		var wording, asHeading int32
		for _, token := range p.tokensOf(b.words) {
			weights := &lexicon.weights.find(token).value
			wording += int32(weights[Wording])
			asHeading += int32(weights[InHeading])
		}
		unit := WeightUnit * share(b.words.len())
		b.wording, b.asHeading = unit*float32(wording), unit*float32(asHeading)
	}
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.depth == 0 || n.blocks.len() == 0 || p.isWrapper(n) {
			continue
		}
		var near, own float32
		for _, ref := range p.refs[n.names.start:n.names.end] {
			near += p.names[ref].near
			own += p.names[ref].anywhere
		}
		above := p.nodes[n.parent].opinion
		n.opinion = opinion{near + fading*above.near, own + above.sum, min(own, above.lowest), max(own, above.highest)}
	}
}
