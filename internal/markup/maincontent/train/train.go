package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trawl/trawl/internal/boost"
	"github.com/trawl/trawl/internal/markup/maincontent"
)

// folds is how many parts the sites are cut into. The trees learn from what a
// lexicon says of sites that it has not seen, as they will be asked in use.
const folds = 4

var (
	roughForest = boost.Options{Trees: 30, Rate: 0.3, Penalty: 0.3, Features: 0.15, Sample: 20_000}
	finalForest = boost.Options{Trees: 120, Rate: 0.09, Penalty: 0.3, Features: 0.15, Sample: 20_000}
)

// train returns a model of all the examples, and gives each example the scores
// of a model that did not learn from its fold. A rough model comes first, since
// its scores tell how much each block matters.
func train(examples []*example) *maincontent.Model {
	crossValidate(examples, roughForest)
	for _, e := range examples {
		e.weigh(func(block int) float32 { return boost.Probability(e.scores[block]) })
	}
	terms, cases := crossValidate(examples, finalForest)
	return &maincontent.Model{
		Lexicon:  terms.learn(func(*example) bool { return true }),
		Forest:   boost.Train(cases, finalForest),
		Features: len(cases[0].Features),
	}
}

// crossValidate scores each fold by the others, and returns all that there was to learn from.
func crossValidate(examples []*example, opts boost.Options) (*termTable, []boost.Case) {
	var byFold [folds][]*example
	for _, e := range examples {
		byFold[e.fold()] = append(byFold[e.fold()], e)
	}
	terms := newTermTable(examples)
	random := rand.New(rand.NewPCG(1, 2))
	var cases [folds][]boost.Case
	for fold, own := range byFold {
		lexicon := terms.learn(func(e *example) bool { return e.fold() != fold })
		for _, e := range own {
			e.page.ApplyLexicon(lexicon)
		}
		cases[fold] = casesOf(own, random)
	}
	for fold, own := range byFold {
		others := cases
		others[fold] = nil
		forest := boost.Train(slices.Concat(others[:]...), opts)
		for _, e := range own {
			e.scores = e.page.Scores(forest)
		}
	}
	return terms, slices.Concat(cases[:]...)
}

// casesOf returns the blocks to learn from. Most hardly matter, so one stands for each few of those.
func casesOf(examples []*example, random *rand.Rand) (cases []boost.Case) {
	const leastWeight = 0.006
	var row boost.Row
	for _, e := range examples {
		for i, weight := range e.sample(leastWeight, random) {
			features := blur(e.page.Features(row[:0], i), random)
			cases = append(cases, boost.Case{Features: features, Label: e.labels[i], Weight: weight})
		}
	}
	return cases
}

// blur returns features with noise added, other than to flags and small counts.
// The blocks of a page share many exact values, by which trees would learn the page by heart.
func blur(features []float32, random *rand.Rand) []float32 {
	const noise = 0.3
	const smallCount = 6
	blurred := slices.Clone(features)
	for f, value := range features {
		x := float64(value)
		if x == math.Trunc(x) && math.Abs(x) <= smallCount {
			continue
		}
		factor := math.Exp(noise * random.NormFloat64())
		blurred[f] = float32(x * factor)
		if 0 < x && x < 1 { // a share, whose odds are scaled
			blurred[f] /= float32(x*factor + 1 - x)
		}
	}
	return blurred
}
