package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
)

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// shingles counts the runs of n words. A shorter text is one run.
func shingles(text string, n int) map[string]int {
	all := words(text)
	counts := map[string]int{}
	for i := 0; i < len(all) && i <= max(len(all)-n, 0); i++ {
		counts[strings.Join(all[i:min(i+n, len(all))], " ")]++
	}
	return counts
}

// overlap counts the runs of n words in both texts, and in each.
func overlap(got, want string, n int) (shared, found, wanted float64) {
	truth := shingles(want, n)
	for shingle, count := range shingles(got, n) {
		found += float64(count)
		shared += float64(min(count, truth[shingle]))
	}
	for _, count := range truth {
		wanted += float64(count)
	}
	return shared, found, wanted
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// report prints each set's own measure of the examples' scores. WCXB's is the
// mean of the pages' F1 over words. The article benchmark's is the F1 of the
// mean precision and recall over runs of four words.
func report(w io.Writer, title string, examples []*example) {
	byKind := map[string][]float64{}
	var precision, recall []float64
	for _, e := range examples {
		got := e.page.Text(e.scores)
		if e.Kind == news {
			shared, found, wanted := overlap(got, e.Text, 4)
			if found > 0 {
				precision = append(precision, shared/found)
			}
			recall = append(recall, shared/wanted)
			continue
		}
		f1 := 1.0
		if shared, found, wanted := overlap(strings.ToLower(got), strings.ToLower(e.Text), 1); found+wanted > 0 {
			f1 = 2 * shared / (found + wanted)
		}
		if e.manual == nil {
			byKind["all"] = append(byKind["all"], f1)
		}
		byKind[e.Kind] = append(byKind[e.Kind], f1)
	}
	fmt.Fprintf(w, "%s\n  WCXB:", title)
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		fmt.Fprintf(w, " %s %.4f (%d)", kind, mean(byKind[kind]), len(byKind[kind]))
	}
	p, r := mean(precision), mean(recall)
	fmt.Fprintf(w, "\n  article benchmark: %.4f (%d), precision %.3f, recall %.3f\n", 2*p*r/(p+r), len(recall), p, r)
}
