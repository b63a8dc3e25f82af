package main

import (
	"cmp"
	"slices"
	"strings"
)

// label works out which blocks the wanted text was taken from.
func (e *example) label() {
	var a alignment
	a.want = words(strings.ToLower(e.Text))
	starts := []int{0}
	for _, text := range e.page.Texts() {
		a.have = append(a.have, words(strings.ToLower(text))...)
		starts = append(starts, len(a.have))
	}
	a.found, a.used = make([]bool, len(a.have)), make([]bool, len(a.want))
	a.matchRuns()
	a.matchShortBlocks(starts)

	found := 0
	for i := range e.page.Len() {
		block := a.found[starts[i]:starts[i+1]]
		wanted := 0
		for _, is := range block {
			if is {
				wanted++
			}
		}
		found += wanted
		e.lengths = append(e.lengths, float32(len(block)))
		e.labels = append(e.labels, float32(wanted)/float32(max(len(block), 1)))
	}
	switch {
	case 2*found <= len(a.want): // the text is not from this page's markup
	case e.Kind == news: // there are few, and people labelled them
		e.importance = 2
	default:
		e.importance = 1
	}
	const guessedChance = 0.1 // that a needless block is kept
	e.weigh(func(block int) float32 { return max(e.labels[block], guessedChance) })
}

// An alignment pairs the words of a page with those of its wanted text, each at most once.
type alignment struct {
	have, want  []string
	found, used []bool // by the words of have and of want
}

// leastRun is how many words in a row are no coincidence.
const leastRun = 3

// matchRuns pairs the runs of words that both texts have, the longest first.
func (a *alignment) matchRuns() {
	places := map[[leastRun]string][]int{}
	for j := 0; j+leastRun <= len(a.want); j++ {
		key := [leastRun]string(a.want[j:])
		places[key] = append(places[key], j)
	}
	type run struct{ have, want, length int }
	var runs []run
	for i := 0; i+leastRun <= len(a.have); i++ {
		for _, j := range places[[leastRun]string(a.have[i:])] {
			if i > 0 && j > 0 && a.have[i-1] == a.want[j-1] {
				continue
			}
			n := leastRun
			for i+n < len(a.have) && j+n < len(a.want) && a.have[i+n] == a.want[j+n] {
				n++
			}
			runs = append(runs, run{i, j, n})
		}
	}
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	for _, r := range runs {
		free := 0
		for k := 0; k <= r.length; k++ {
			if k < r.length && !a.found[r.have+k] && !a.used[r.want+k] {
				free++
				continue
			}
			if free >= leastRun {
				a.pair(r.have+k-free, r.want+k-free, free)
			}
			free = 0
		}
	}
}

// matchShortBlocks pairs the blocks that are too short for a run, if they stand near paired words.
func (a *alignment) matchShortBlocks(starts []int) {
	const near = 15
	for i, start := range starts[:len(starts)-1] {
		end := starts[i+1]
		if end == start || end-start >= leastRun || slices.Contains(a.found[start:end], true) ||
			!slices.Contains(a.found[max(start-near, 0):min(end+near, len(a.found))], true) {
			continue
		}
		for j, n := 0, end-start; j+n <= len(a.want); j++ {
			if !a.used[j] && !a.used[j+n-1] && slices.Equal(a.want[j:j+n], a.have[start:end]) {
				a.pair(start, j, n)
				break
			}
		}
	}
}

func (a *alignment) pair(have, want, length int) {
	for k := range length {
		a.found[have+k], a.used[want+k] = true, true
	}
}
