package main

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/trawl/trawl/internal/boost"
	"github.com/trawl/trawl/internal/markup/maincontent"
)

// leastSites is how many sites must use a term for it to be learnt.
const leastSites = 8

// A termTable has the terms of blocks and pages, as numbers.
type termTable struct {
	terms []maincontent.Term
	ids   map[maincontent.Term]int32
	cases []termCase
}

type termCase struct {
	example       *example
	kind          maincontent.Kind // the page's, or the one that it is asked to be
	label, weight float32
	class         int // pageClass, or else by the block's length; each has a bias, which the terms should not take on
	terms         []termCount
}

const pageClass = 0

type termCount struct {
	term   int32
	amount float32
}

func (e *example) kind() maincontent.Kind {
	switch e.Kind {
	case "article", news:
		return maincontent.Article
	case "forum":
		return maincontent.Thread
	case "collection", "listing":
		return maincontent.Catalogue
	case "product":
		return maincontent.Product
	}
	return maincontent.Other
}

func newTermTable(examples []*example) *termTable {
	t := &termTable{ids: map[maincontent.Term]int32{}}
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range examples {
		const leastWeight = 0.01
		for i, weight := range e.sample(leastWeight, random) {
			class := 1 + bits.Len(uint(e.lengths[i]))
			t.add(termCase{example: e, kind: e.kind(), label: e.labels[i], weight: weight, class: class}, e.page.Terms(i))
		}
		for kind := range maincontent.Kinds {
			c := termCase{example: e, kind: kind, weight: 1, class: pageClass}
			if kind == e.kind() {
				c.label = 1
			}
			t.add(c, e.page.Signs())
		}
	}
	return t
}

func (t *termTable) add(c termCase, terms iter.Seq2[maincontent.Term, float32]) {
	for term, amount := range terms {
		id, ok := t.ids[term]
		if !ok {
			id = int32(len(t.terms))
			t.ids[term] = id
			t.terms = append(t.terms, term)
		}
		c.terms = append(c.terms, termCount{id, amount})
	}
	t.cases = append(t.cases, c)
}

// commonTerms says which terms enough of the cases' sites use.
func (t *termTable) commonTerms(cases []termCase) []bool {
	bySite := map[string][]termCase{}
	for _, b := range cases {
		bySite[b.example.site] = append(bySite[b.example.site], b)
	}
	sites, lastSite := make([]int, len(t.terms)), make([]string, len(t.terms))
	common := make([]bool, len(t.terms))
	for site, cases := range bySite {
		for _, b := range cases {
			for _, c := range b.terms {
				if lastSite[c.term] != site {
					lastSite[c.term] = site
					sites[c.term]++
					common[c.term] = sites[c.term] >= leastSites
				}
			}
		}
	}
	return common
}

// A parameter is fitted by AdaGrad.
type parameter struct{ value, squares float32 }

func (p *parameter) descend(gradient, rate float32) {
	const damping = 0.003
	p.squares += gradient * gradient
	p.value -= rate * gradient / float32(math.Sqrt(float64(p.squares)+damping))
}

// A term's weight is a part that all kinds of page share, and a part for each kind.
type termWeight struct {
	shared parameter
	byKind [maincontent.Kinds]parameter
}

func (w *termWeight) on(kind maincontent.Kind) float32 { return w.shared.value + w.byKind[kind].value }

// learn fits a logistic regression to the examples that it may use.
func (t *termTable) learn(use func(*example) bool) maincontent.Lexicon {
	const epochs, rate, kindRate = 4, 0.1, 0.07
	var cases []termCase
	for _, c := range t.cases {
		if use(c.example) {
			cases = append(cases, c)
		}
	}
	common := t.commonTerms(cases)
	weights := make([]termWeight, len(t.terms))
	var biases [maincontent.Kinds][bits.UintSize]parameter
	random := rand.New(rand.NewPCG(1, 2))
	for range epochs {
		for _, i := range random.Perm(len(cases)) {
			c := &cases[i]
			bias := &biases[c.kind][c.class]
			score := bias.value
			for _, count := range c.terms {
				score += count.amount * weights[count.term].on(c.kind)
			}
			gradient := c.weight * (boost.Probability(score) - c.label)
			if c.class != pageClass { // the kinds' log-odds are used as they are
				bias.descend(gradient, rate)
			}
			for _, count := range c.terms {
				switch w := &weights[count.term]; {
				case !common[count.term]:
				case c.class == pageClass:
					w.byKind[c.kind].descend(gradient*count.amount, rate)
				default:
					w.shared.descend(gradient*count.amount, rate)
					w.byKind[c.kind].descend(gradient*count.amount, kindRate)
				}
			}
		}
	}
	return t.round(weights)
}

func (t *termTable) round(weights []termWeight) maincontent.Lexicon {
	rounded := map[maincontent.Token]maincontent.Weights{}
	for id, term := range t.terms {
		entry := rounded[term.Token]
		for kind := range maincontent.Kinds {
			units := math.Round(float64(weights[id].on(kind) / maincontent.WeightUnit))
			entry[kind][term.Place] = int8(min(max(units, math.MinInt8), math.MaxInt8))
		}
		if entry != (maincontent.Weights{}) {
			rounded[term.Token] = entry
		}
	}
	return maincontent.NewLexicon(rounded)
}
