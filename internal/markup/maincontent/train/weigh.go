package main

import (
	"iter"
	"math/rand/v2"
)

// weigh works out how much each block matters to the page's F1, given the chance
// that each is kept. Each page counts the same, so a word of a short text counts
// for more. A needless word costs little on a page that scores badly anyway, as
// one does whose label stops short, so such labels teach little that is wrong.
func (e *example) weigh(chance func(block int) float32) {
	const leastWords, usualF1 = 100, 0.8
	var kept, wanted, shared float32
	for i, words := range e.lengths {
		kept += words * chance(i)
		wanted += words * e.labels[i]
		shared += words * chance(i) * e.labels[i]
	}
	f1 := (2*shared + leastWords/5) / (kept + wanted + leastWords/5)
	perWord := e.importance / ((kept+wanted)/2 + leastWords)
	e.weights = e.weights[:0]
	for i, words := range e.lengths {
		cost := e.labels[i] + (1-e.labels[i])*f1/usualF1
		e.weights = append(e.weights, perWord*cost*min(words+1, wanted/3+leastWords))
	}
}

// sample yields the blocks that the model is asked about, with their weights. Of
// those that weigh too little, a few stand for the rest.
func (e *example) sample(leastWeight float32, random *rand.Rand) iter.Seq2[int, float32] {
	return func(yield func(int, float32) bool) {
		for i, weight := range e.weights {
			_, obvious := e.page.ScoreByRule(i)
			if !obvious && random.Float32()*leastWeight < weight && !yield(i, max(weight, leastWeight)) {
				return
			}
		}
	}
}
