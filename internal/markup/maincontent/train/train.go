package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trawl/trawl/internal/boost"
	"github.com/trawl/trawl/internal/markup/maincontent"
)

// folds is how many parts the sites are cut into. Each step of the model learns
// from what the step before says of sites that it has not seen, as it will in use.
const folds = 4

var (
	firstPass  = boost.Options{Trees: 32, Rate: 0.25, Penalty: 1, Features: 0.35, Sample: 20_000}
	secondPass = boost.Options{Trees: 100, Rate: 0.06, Penalty: 2, Features: 0.35, Sample: 20_000}
)

// train returns a model of all the examples, and gives each example the scores
// of models that did not learn from its fold.
func train(examples []*example) *maincontent.Model {
	model := new(maincontent.Model)
	terms := newTermTable(examples)
	model.Lexicon = terms.learn(func(*example) bool { return true })
	for fold := range folds {
		lexicon := terms.learn(func(e *example) bool { return e.fold() != fold })
		for _, e := range examples {
			if e.fold() == fold {
				e.page.Consult(lexicon)
			}
		}
	}

	var row boost.Row
	var first, second pass
	for _, e := range examples {
		e.scores = make([]float32, e.page.Len())
		for i := range e.scores {
			if e.page.IsMenu(i) {
				e.scores[i] = maincontent.MenuScore
			} else {
				first.add(e, i, e.page.Features(row[:0], i))
			}
		}
	}
	model.First = first.learn(firstPass)

	for _, e := range examples {
		context := e.page.Context(e.scores)
		for i := range e.scores {
			if !context.IsSettled(i) {
				second.add(e, i, context.Features(e.page.Features(row[:0], i), i))
			}
		}
	}
	model.Second = second.learn(secondPass)
	return model
}

// A pass is the blocks that one forest judges, by fold.
type pass struct {
	cases  [folds][]boost.Case
	scores [folds][]*float32
}

func (p *pass) add(e *example, block int, features []float32) {
	fold := e.fold()
	c := boost.Case{Features: slices.Clone(features), Label: e.labels[block], Weight: e.weights[block], Prior: e.scores[block]}
	p.cases[fold] = append(p.cases[fold], c)
	p.scores[fold] = append(p.scores[fold], &e.scores[block])
}

// learn returns a forest of all the cases, and adds to each block's score what
// a forest of the other folds says.
func (p *pass) learn(opts boost.Options) boost.Forest {
	var row boost.Row
	random := rand.New(rand.NewPCG(1, 2))
	var lessons [folds][]boost.Case
	for fold, cases := range p.cases {
		lessons[fold] = blur(thin(cases), random)
	}
	for fold, cases := range p.cases {
		others := lessons
		others[fold] = nil
		forest := boost.Train(slices.Concat(others[:]...), opts)
		for i, c := range cases {
			copy(row[:], c.Features)
			*p.scores[fold][i] += forest.Score(&row)
		}
	}
	return boost.Train(slices.Concat(lessons[:]...), opts)
}

// thin lets one case stand for each few that hardly matter.
func thin(cases []boost.Case) (kept []boost.Case) {
	const leastWeight = 0.006
	var owed float32
	for _, c := range cases {
		if c.Weight < leastWeight {
			owed += c.Weight
			if owed < leastWeight {
				continue
			}
			owed -= leastWeight
			c.Weight = leastWeight
		}
		kept = append(kept, c)
	}
	return kept
}

// blur adds noise to the cases' features, other than flags and small counts.
// The blocks of a page share many exact values, by which trees would learn the page by heart.
func blur(cases []boost.Case, random *rand.Rand) []boost.Case {
	const noise = 0.4
	const smallCount = 6
	for i := range cases {
		features := slices.Clone(cases[i].Features)
		for f, value := range features {
			x, factor := float64(value), math.Exp(noise*random.NormFloat64())
			switch {
			case x == math.Trunc(x) && math.Abs(x) <= smallCount:
			case 0 < x && x < 1: // a share, whose odds are scaled
				features[f] = float32(x * factor / (x*factor + 1 - x))
			default:
				features[f] = float32(x * factor)
			}
		}
		cases[i].Features = features
	}
	return cases
}
