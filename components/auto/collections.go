package auto

import "slices"

func count[T any](list []T, test func(T) bool) (n int) {
	for _, item := range list {
		if test(item) {
			n++
		}
	}
	return n
}

// every reports whether a list has items, and all pass a test.
func every[T any](list []T, test func(T) bool) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

func hasAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return slices.Contains(wanted, word) })
}

// spread returns up to n places from all over a list. They are not evenly apart,
// or they could all fall on one kind of block in a pattern that repeats.
func spread(length, n int) []int {
	places := make([]int, min(length, n))
	for i := range places {
		places[i] = i*length/len(places) + i*i%(length/len(places))
	}
	return places
}

func median(values []int) int { return slices.Sorted(slices.Values(values))[len(values)/2] }

func setOf(list []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range list {
		set[item] = true
	}
	return set
}

func letterPairs(text string) map[string]bool {
	pairs := map[string]bool{}
	for i := 2; i <= len(text); i++ {
		pairs[text[i-2:i]] = true
	}
	return pairs
}

// common returns how many members two sets share.
func common[K comparable](a, b map[K]bool) (n int) {
	for member := range a {
		if b[member] {
			n++
		}
	}
	return n
}

// overlap returns the share of two sets' members that they have in common, from 0 to 1.
func overlap[K comparable](a, b map[K]bool) float64 {
	return float64(2*common(a, b)) / float64(max(len(a)+len(b), 1))
}
