package main

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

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
	label, weight float32
	class         int // 0 for a page, else by the block's length; each has a bias, which the terms should not take on
	terms         []termCount
}

type termCount struct {
	term   int32
	amount float32
}

// pageKinds has, for each sign of a page's kind, the kinds that it stands for.
var pageKinds = [...][]string{
	maincontent.OfThread:    {"forum"},
	maincontent.OfCatalogue: {"collection", "listing"},
	maincontent.OfProduct:   {"product"},
	maincontent.OfArticle:   {"article", news},
}

func newTermTable(examples []*example) *termTable {
	t := &termTable{ids: map[maincontent.Term]int32{}}
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range examples {
		texts := e.page.Texts()
		for i, weight := range e.weights {
			// Most blocks hardly matter: a few of them stand for the rest.
			const leastWeight = 0.01
			if random.Float32()*leastWeight < weight && !e.page.IsMenu(i) {
				t.add(termCase{example: e, label: e.labels[i], weight: max(weight, leastWeight), class: 1 + bits.Len(uint(len(texts[i])))}, e.page.Terms(i))
			}
		}
		for place := maincontent.OfThread; place < maincontent.Places; place++ {
			c := termCase{example: e, weight: 1}
			if slices.Contains(pageKinds[place], e.Kind) {
				c.label = 1
			}
			t.add(c, e.page.PageTerms(place))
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

// learn fits a logistic regression, by AdaGrad, to the examples that it may use.
func (t *termTable) learn(use func(*example) bool) maincontent.Lexicon {
	const epochs, rate, damping = 4, 0.1, 0.003
	var cases []termCase
	for _, b := range t.cases {
		if use(b.example) {
			cases = append(cases, b)
		}
	}
	common := t.commonTerms(cases)
	type parameter struct{ value, squares float32 }
	descend := func(p *parameter, gradient float32) {
		p.squares += gradient * gradient
		p.value -= float32(rate/math.Sqrt(float64(p.squares)+damping)) * gradient
	}
	weights := make([]parameter, len(t.terms))
	var biases [bits.UintSize]parameter
	random := rand.New(rand.NewPCG(1, 2))
	for range epochs {
		for _, i := range random.Perm(len(cases)) {
			b := &cases[i]
			score := biases[b.class].value
			for _, c := range b.terms {
				score += c.amount * weights[c.term].value
			}
			gradient := b.weight * (boost.Probability(score) - b.label)
			descend(&biases[b.class], gradient)
			for _, c := range b.terms {
				if common[c.term] {
					descend(&weights[c.term], gradient*c.amount)
				}
			}
		}
	}
	rounded := map[maincontent.Token]maincontent.Weights{}
	for id, term := range t.terms {
		if common[id] {
			entry := rounded[term.Token]
			entry[term.Place] = int8(min(max(math.Round(float64(weights[id].value/maincontent.WeightUnit)), math.MinInt8), math.MaxInt8))
			rounded[term.Token] = entry
		}
	}
	return maincontent.NewLexicon(rounded)
}
