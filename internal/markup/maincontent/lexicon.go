package maincontent

import (
	"iter"
	"math"
	"slices"
)

// A Kind is a sort of page. A name may mean content in one and not in another,
// as "comment" and "product-card" do.
type Kind uint8

// The kinds.
const (
	Article   Kind = iota
	Thread         // of a forum
	Catalogue      // a list of products or of other pages
	Product
	Other // such as a manual's page or a company's
	Kinds
)

// A Place is where a token stands, seen from a block.
type Place uint8

// The places.
const (
	NearName  Place = iota // in the names around it, the nearest counting most
	AnyName                // in the names around it
	Wording                // among its first words
	InHeading              // among those of the heading before it
	InPage                 // in any name or among the words that the page declares, as a sign of the page's kind
	Places
)

// A Lexicon says how much each token speaks for a page being of a kind and,
// on a page of that kind, for a block being content.
type Lexicon struct{ weights table[Weights] }

// Weights are those of one token, in units of [WeightUnit].
type Weights [Kinds][Places]int8

// WeightUnit is the step in log-odds from one weight to the next.
const WeightUnit = 1.0 / 32

// NewLexicon returns a lexicon of these tokens.
func NewLexicon(weights map[Token]Weights) Lexicon { return Lexicon{newTable(weights)} }

// weigh returns what some tokens say in two places, on a page of one kind.
func (l Lexicon) weigh(tokens []Token, kind Kind, first, second Place) (inFirst, inSecond float32) {
	var a, b int32
	for _, token := range tokens {
		weights := &l.weights.find(token).value[kind]
		a += int32(weights[first])
		b += int32(weights[second])
	}
	unit := WeightUnit * share(tokens)
	return unit * float32(a), unit * float32(b)
}

// A Term is a token in a place.
type Term struct {
	Token Token
	Place Place
}

const nearDecay = 0.6 // how much of a NearName's weight passes from a node to its child

// nameScores are what the lexicon makes of the names of a node and its ancestors.
type nameScores struct{ near, sum, lowest, highest float32 }

// share is what each of some tokens counts for, so that a long list does not outweigh a short one.
func share(tokens []Token) float32 { return 3 / float32(2+len(tokens)) }

// isWrapper reports whether n holds so much of the page that its names set nothing apart.
func (p *Page) isWrapper(n *node) bool {
	return 10*p.sum(n.blocks).letters() > 9*p.totals[len(p.blocks)].letters
}

// Terms yields the terms of a block, with how much each counts. The sum of
// their weights is what [Page.ApplyLexicon] makes of the block.
func (p *Page) Terms(index int) iter.Seq2[Term, float32] {
	return func(yield func(Term, float32) bool) {
		more := true
		offer := func(tokens []Token, place Place, amount float32) {
			for _, token := range tokens {
				more = more && yield(Term{token, place}, amount*share(tokens))
			}
		}
		b := &p.blocks[index]
		offer(p.firstWords(b), Wording, 1)
		if b.heading >= 0 {
			offer(p.firstWords(&p.blocks[b.heading]), InHeading, 1)
		}
		nearness := float32(1)
		for n := &p.nodes[b.owner]; !p.isWrapper(n); n = &p.nodes[n.parent] {
			for _, ref := range p.refs[n.names.start:n.names.end] {
				offer(p.tokensOf(p.names[ref].tokens), NearName, nearness)
				offer(p.tokensOf(p.names[ref].tokens), AnyName, 1)
			}
			nearness *= nearDecay
		}
	}
}

// Signs yields the terms that tell the page's kind, with how much each counts.
func (p *Page) Signs() iter.Seq2[Term, float32] {
	return func(yield func(Term, float32) bool) {
		const declaredShare = 2
		for _, token := range p.tokensOf(p.signs) {
			if !yield(Term{token, InPage}, declaredShare) {
				return
			}
		}
		nameShare := 2 / float32(math.Sqrt(float64(len(p.names))))
		for _, n := range p.names {
			tokens := p.tokensOf(n.tokens)
			for _, token := range tokens {
				if !yield(Term{token, InPage}, nameShare*share(tokens)) {
					return
				}
			}
		}
	}
}

// likeliestKind is known after [Page.ApplyLexicon].
func (p *Page) likeliestKind() Kind { return Kind(slices.Index(p.kinds[:], slices.Max(p.kinds[:]))) }

// ApplyLexicon looks the page's tokens up in a lexicon, for [Page.Features].
func (p *Page) ApplyLexicon(lexicon Lexicon) {
	p.kinds = [Kinds]float32{}
	for sign, amount := range p.Signs() {
		weights := &lexicon.weights.find(sign.Token).value
		for kind := range Kinds {
			p.kinds[kind] += WeightUnit * amount * float32(weights[kind][InPage])
		}
	}
	kind := p.likeliestKind()
	for i := range p.names {
		n := &p.names[i]
		n.near, n.anywhere = lexicon.weigh(p.tokensOf(n.tokens), kind, NearName, AnyName)
	}
	for i := range p.blocks {
		b := &p.blocks[i]
		b.wording, b.asHeading = lexicon.weigh(p.firstWords(b), kind, Wording, InHeading)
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
		above := p.nodes[n.parent].nameScores
		n.nameScores = nameScores{near + nearDecay*above.near, own + above.sum, min(own, above.lowest), max(own, above.highest)}
	}
}
